package cimport

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/types"
)

var (
	integerLiteral = regexp.MustCompile(`^(0x[0-9a-f]+|0b[01]+|[0-9]+)(u?)(ll?|i8|i16|i32|i64)?(u?)$`)
	floatLiteral   = regexp.MustCompile(`^(0x[0-9a-f.]+p[-+]?[0-9]+|[0-9.]+(?:e[-+]?[0-9]+)?)(|f|l|f32|f64|f32x)$`)
	escape         = regexp.MustCompile(`\\([0-7]{1,3}|x[0-9A-Fa-f]+|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)`)
)

func (p *parser) number() value {
	text := strings.ToLower(p.peek())
	if parts := integerLiteral.FindStringSubmatch(text); parts != nil {
		n, ok := new(big.Int).SetString(parts[1], 0)
		unsigned := parts[2]+parts[4] != ""
		size := max(4, map[string]int64{"l": p.target.LongSize, "ll": 8, "i64": 8}[parts[3]])
		for ; ok && size <= 8; size *= 2 {
			// Only a decimal constant stays signed for as long as some signed type holds it.
			for _, signed := range []bool{true, false} {
				allowed := signed != unsigned || !signed && (text[0] == '0' || size == 8)
				if b := types.IntOf(size, signed); allowed && fits(n, b) {
					p.next()
					return integer(basic(b), n)
				}
			}
		}
	} else if parts := floatLiteral.FindStringSubmatch(text); parts != nil {
		t := basic(types.Float64)
		switch parts[2] {
		case "f", "f32":
			t = basic(types.Float32)
		case "l":
			t = p.longDouble
		}
		if f, err := strconv.ParseFloat(parts[1], t.basic.Bits()); err == nil || errors.Is(err, strconv.ErrRange) {
			p.next()
			return floating(t, f)
		}
	}
	p.fail("%s is not a number that Viper has a type for", p.peek())
	return value{}
}

// unquote returns the prefix of a string or character literal, and its bytes.
func (p *parser) unquote() (prefix, text string) {
	literal := p.next()
	open := strings.IndexAny(literal, `"'`)
	if open == len(literal)-1 {
		p.fail("a quote is not closed")
	}
	prefix = literal[:open]
	return prefix, escape.ReplaceAllStringFunc(literal[open+1:len(literal)-1], func(s string) string {
		digits, base := s[2:], 16
		if s[1] >= '0' && s[1] <= '7' {
			digits, base = s[1:], 8
		}
		n, err := strconv.ParseUint(digits, base, 31)
		switch i := strings.IndexByte("abefnrtv", s[1]); {
		case i >= 0:
			return "\a\b\x1b\f\n\r\t\v"[i : i+1]
		case err != nil:
			return s[1:]
		case s[1] == 'u' || s[1] == 'U' || prefix != "" && prefix != "u8":
			return string(rune(n))
		}
		return string([]byte{byte(n)})
	})
}

func (p *parser) stringLiteral() value {
	if !strings.HasSuffix(p.peek(), `"`) {
		p.unexpected("a string")
	}
	var all strings.Builder
	start, isWide := p.at, false
	for strings.HasSuffix(p.peek(), `"`) {
		prefix, text := p.unquote()
		isWide = isWide || prefix == "L"
		all.WriteString(text)
	}
	if wide := p.names["wchar_t"]; isWide && wide != nil {
		length := p.lengthOfValue(arrayOf(wide.typ, types.Flexible), p.tokens[start:p.at])
		return value{typ: arrayOf(wide.typ.qualified(true, false), length), why: errRuntime}
	} else if isWide {
		p.fail("it is a wide string, and the header has no wchar_t")
	}
	return value{typ: arrayOf(p.char, int64(all.Len())+1), text: all.String(), literal: true}
}

func (p *parser) character() value {
	t := basic(types.Int32)
	switch prefix, text := p.unquote(); {
	case text == "":
		p.fail("a character constant is empty")
	case prefix != "":
		return integer(t, big.NewInt(int64([]rune(text)[0])))
	case len(text) == 1:
		return p.convert(integer(p.char, big.NewInt(int64(text[0]))), t)
	default:
		return integer(t, new(big.Int).SetBytes([]byte(text)))
	}
	return value{}
}
