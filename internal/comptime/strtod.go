package comptime

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ir"
)

var numberNatives = map[string]*native{
	"strtod":   {2, func(t *thread, a []uint64) uint64 { return t.readFloat(a[0], a[1], ir.F64) }},
	"strtof":   {2, func(t *thread, a []uint64) uint64 { return t.readFloat(a[0], a[1], ir.F32) }},
	"atof":     {1, func(t *thread, a []uint64) uint64 { return t.readFloat(a[0], 0, ir.F64) }},
	"strtol":   {3, func(t *thread, a []uint64) uint64 { return t.readInteger(a[0], a[1], a[2], t.target.LongSize, true) }},
	"strtoul":  {3, func(t *thread, a []uint64) uint64 { return t.readInteger(a[0], a[1], a[2], t.target.LongSize, false) }},
	"strtoll":  {3, func(t *thread, a []uint64) uint64 { return t.readInteger(a[0], a[1], a[2], 8, true) }},
	"strtoull": {3, func(t *thread, a []uint64) uint64 { return t.readInteger(a[0], a[1], a[2], 8, false) }},
	"atoi":     {1, atol},
	"atol":     {1, atol},
	"atoll":    {1, atol},
}

func atol(t *thread, a []uint64) uint64 { return t.readInteger(a[0], 0, 10, 8, true) }

// parseCost is the steps that reading a float takes.
const parseCost = 200

var floatPrefix = regexp.MustCompile(
	`^(?i:inf(?:inity)?|nan(?:\(\w*\))?|0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)`)

// afterSign skips the spaces and the sign that may start a number.
func afterSign(text []byte) (rest []byte, negative bool) {
	rest = bytes.TrimLeft(text, " \t\n\v\f\r")
	if len(rest) > 0 && (rest[0] == '-' || rest[0] == '+') {
		return rest[1:], rest[0] == '-'
	}
	return rest, false
}

// setEnd tells the caller of strtod or its kin where the number ended, unless end is null.
func (t *thread) setEnd(end, address uint64) {
	if end != 0 {
		t.storeBits(end, t.sizeOf(ir.Ptr), address)
	}
}

func (t *thread) readFloat(address, end uint64, of ir.Class) uint64 {
	text := t.cString(address)
	rest, negative := afterSign(text)
	number := strings.ToLower(string(floatPrefix.Find(rest)))
	t.spend(parseCost + nativeCost*int64(len(number)))
	if number == "" {
		t.setEnd(end, address)
		return 0
	}
	t.setEnd(end, address+uint64(len(text)-len(rest)+len(number)))

	x := quietNaN
	if !strings.HasPrefix(number, "nan") {
		if strings.HasPrefix(number, "0x") && !strings.Contains(number, "p") {
			number += "p0"
		}
		var err error
		if x, err = strconv.ParseFloat(number, int(8*t.sizeOf(of))); err != nil {
			t.setErrno(errRange)
		}
	}
	return convert(of, math.Copysign(x, choose(negative, -1.0, 1)))
}

func digitValue(text []byte, i int) uint64 {
	switch {
	case i >= len(text):
	case text[i] >= '0' && text[i] <= '9':
		return uint64(text[i] - '0')
	case text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z':
		return uint64(text[i]|0x20-'a') + 10
	}
	return math.MaxUint64
}

func (t *thread) readInteger(address, end, base uint64, size int64, signed bool) uint64 {
	if base == 1 || base > 36 {
		t.setErrno(errInvalid)
		return 0
	}
	text := t.cString(address)
	rest, negative := afterSign(text)
	switch {
	case (base == 0 || base == 16) && digitValue(rest, 2) < 16 && rest[0] == '0' && rest[1]|0x20 == 'x':
		base, rest = 16, rest[2:]
	case base == 0:
		base = choose[uint64](digitValue(rest, 0) == 0, 8, 10)
	}
	var value, overflow uint64
	n := 0
	for ; digitValue(rest, n) < base; n++ {
		high, low := bits.Mul64(value, base)
		sum, carry := bits.Add64(low, digitValue(rest, n), 0)
		value, overflow = sum, overflow|high|carry
	}
	t.spend(int64(n))
	t.setEnd(end, choose(n == 0, address, address+uint64(len(text)-len(rest)+n)))

	largest := uint64(1)<<(8*size) - 1
	if signed {
		largest = largest>>1 + truth(negative)
	}
	if overflow != 0 || value > largest {
		t.setErrno(errRange)
		value, negative = largest, negative && signed
	}
	return choose(negative, -value, value)
}
