package comptime

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// formatter is one call of the printf family.
type formatter struct {
	*thread
	rest []byte // of the format
	args []uint64
	out  []byte

	// The conversion at hand.
	flags            string
	width, precision int // the precision is negative if there is none
	size             uint64
}

// format returns what printf would write.
func (t *thread) format(format uint64, args []uint64) []byte {
	f := &formatter{thread: t, rest: t.cString(format), args: args}
	for {
		literal, rest, more := bytes.Cut(f.rest, []byte("%"))
		f.out, f.rest = append(f.out, literal...), rest
		if !more {
			t.spend(int64(len(f.out)))
			return f.out
		}
		t.spend(outputCost)
		f.convert(f.specification())
	}
}

func (f *formatter) next() uint64 {
	if len(f.args) == 0 {
		fail("a printf format needs more arguments than it was given")
	}
	arg := f.args[0]
	f.args = f.args[1:]
	return arg
}

// take consumes the longest prefix of the format that is made of the given bytes.
func (f *formatter) take(set string) string {
	n := len(f.rest) - len(bytes.TrimLeft(f.rest, set))
	taken := string(f.rest[:n])
	f.rest = f.rest[n:]
	return taken
}

// count reads a width or a precision.
func (f *formatter) count() int {
	n := 0
	if f.take("*") != "" {
		n = int(int32(f.next()))
	}
	for _, digit := range f.take("0123456789") {
		n = min(10*n+int(digit-'0'), math.MaxInt32/16)
	}
	return n
}

// specification reads what follows a %, and returns the conversion's letter.
func (f *formatter) specification() byte {
	f.flags, f.precision = f.take("-+ #0'"), -1
	if f.width = f.count(); f.width < 0 {
		f.flags, f.width = f.flags+"-", -f.width
	}
	if f.take(".") != "" {
		f.precision = f.count()
	}
	f.afford(uint64(len(f.out)) + uint64(f.width))
	switch length := f.take("hljztL"); length {
	case "hh":
		f.size = 1
	case "h":
		f.size = 2
	case "":
		f.size = 4
	case "l":
		f.size = uint64(f.target.LongSize)
	case "ll", "j":
		f.size = 8
	case "z", "t":
		f.size = f.sizeOf(ir.Ptr)
	default:
		failForeign("use the printf length '%s'", length)
	}
	if len(f.rest) == 0 {
		fail("a printf format ends in the middle of a conversion")
	}
	letter := f.rest[0]
	f.rest = f.rest[1:]
	return letter
}

func (f *formatter) has(flag string) bool { return strings.Contains(f.flags, flag) }

func (f *formatter) convert(letter byte) {
	switch letter {
	case '%':
		f.out = append(f.out, '%')
	case 'c':
		f.pad("", string([]byte{byte(f.next())}), false)
	case 's':
		text := f.text(f.next(), choose(f.precision < 0, math.MaxUint64, uint64(f.precision)))
		f.pad("", string(text), false)
	case 'p':
		address := f.next()
		f.pad("", choose(address == 0, "(nil)", "0x"+strconv.FormatUint(address, 16)), false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		f.integer(letter, f.next())
	case 'e', 'E', 'f', 'F', 'g', 'G':
		f.float(letter, math.Float64frombits(f.next()))
	default:
		failForeign("use the printf conversion %q", "%"+string(rune(letter)))
	}
}

func (f *formatter) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case f.has("+"):
		return "+"
	case f.has(" "):
		return " "
	}
	return ""
}

func (f *formatter) integer(letter byte, value uint64) {
	f.afford(uint64(max(f.precision, 0)))
	signed := signExtend(value, f.size)
	value &= 1<<(8*f.size) - 1
	base, prefix := 10, ""
	switch letter {
	case 'd', 'i':
		prefix, value = f.sign(signed < 0), uint64(choose(signed < 0, -signed, signed))
	case 'o':
		base = 8
	case 'x', 'X':
		base, prefix = 16, choose(f.has("#") && value != 0, "0"+string(letter), "")
	}
	digits := choose(value == 0 && f.precision == 0, "", strconv.FormatUint(value, base))
	digits = strings.Repeat("0", max(0, f.precision-len(digits))) + digits
	if letter == 'o' && f.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	f.pad(prefix, choose(letter == 'X', strings.ToUpper(digits), digits), f.precision < 0)
}

func (f *formatter) float(letter byte, x float64) {
	f.afford(uint64(max(f.precision, 0)))
	var text string
	switch {
	case math.IsNaN(x):
		text = "nan"
	case math.IsInf(x, 0):
		text = "inf"
	default:
		text = f.finite(letter|0x20, math.Abs(x))
	}
	if letter < 'a' {
		text = strings.ToUpper(text)
	}
	f.pad(f.sign(math.Signbit(x)), text, x-x == 0)
}

// finite formats a number that is not negative, for the letter e, f or g.
func (f *formatter) finite(letter byte, x float64) string {
	precision, trim := choose(f.precision < 0, 6, f.precision), letter == 'g' && !f.has("#")
	if letter == 'g' {
		letter, precision = 'e', max(precision, 1)-1
		_, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if exponent, err := strconv.Atoi(power); err == nil && exponent >= -4 && exponent <= precision {
			letter, precision = 'f', precision-exponent
		}
	}
	digits, power, scientific := strings.Cut(strconv.FormatFloat(x, letter, precision, 64), "e")
	switch {
	case trim && precision > 0:
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	case f.has("#") && precision == 0:
		digits += "."
	}
	return digits + choose(scientific, "e", "") + power
}

// pad writes a field. Zeros, where the conversion allows them, go between the prefix and the body.
func (f *formatter) pad(prefix, body string, zerosAllowed bool) {
	room := max(0, f.width-len(prefix)-len(body))
	switch {
	case f.has("-"):
		body += strings.Repeat(" ", room)
	case f.has("0") && zerosAllowed:
		prefix += strings.Repeat("0", room)
	default:
		prefix = strings.Repeat(" ", room) + prefix
	}
	f.out = append(append(f.out, prefix...), body...)
}
