package syntax

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"

	"github.com/viper/viper/internal/source"
)

// smallInt lets a literal, its value and the value's one word share an allocation.
type smallInt struct {
	literal IntLit
	value   big.Int
	word    [1]big.Word
}

func (p *parser) number() Expr {
	t := p.next()
	text, node := p.spelled(t), ExprNode{t.Span}
	switch {
	case len(text) > MaxDigits:
		p.errorf(t.Span, "a number may have %d digits at most", MaxDigits)
		return &BadExpr{node}
	case t.Kind == Float:
		if value, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
			return &FloatLit{node, value}
		}
	case text[0] == '0' && strings.Trim(text, "0123456789_") == "" && strings.Trim(text, "0_") != "":
		p.errorf(t.Span, "a decimal integer cannot start with 0").Hint("an octal number starts with 0o")
		return &BadExpr{node}
	default:
		if value, err := strconv.ParseUint(text, 0, 32); err == nil {
			n := p.ints.new()
			n.word[0] = big.Word(value)
			n.literal = IntLit{node, n.value.SetBits(n.word[:])}
			return &n.literal
		}
		if value, ok := new(big.Int).SetString(text, 0); ok {
			return &IntLit{node, value}
		}
	}
	if _, err := strconv.ParseFloat(text[:len(text)-1], 64); err == nil && text[len(text)-1]|0x20 == 'j' {
		p.errorf(t.Span, "Viper has no complex numbers")
	} else {
		p.errorf(t.Span, "invalid number '%s'", clip(text))
	}
	return &BadExpr{node}
}

// quoting is how the text of a string is to be read.
type quoting struct{ raw, bytes, wide, braces bool }

// opening reads a string's prefix, and returns its length and that of the quotes.
func opening(text string) (q quoting, prefix, quotes int) {
	for ; !isQuote(text[prefix]); prefix++ {
		q.raw = q.raw || text[prefix]|0x20 == 'r'
		q.bytes = q.bytes || text[prefix]|0x20 == 'b'
		q.wide = q.wide || text[prefix]|0x20 == 'l'
	}
	return q, prefix, len(openingQuote(text[prefix:]))
}

// partList joins neighbouring pieces of text in linear time.
type partList struct {
	parts   []FPart
	pending []string
}

func (l *partList) text(s string) { l.pending = append(l.pending, s) }

func (l *partList) flush() []FPart {
	if text := strings.Join(l.pending, ""); text != "" {
		l.parts = append(l.parts, FPart{Text: text})
	}
	l.pending = l.pending[:0]
	return l.parts
}

// stringRun parses adjacent string literals.
func (p *parser) stringRun() Expr {
	start := p.tok.Start
	first, _, _ := opening(p.spelled(p.tok))
	var list partList
	formatted, mixed, wide := false, false, false
	for p.at(String) || p.at(FStart) {
		t := p.next()
		q, prefix, quotes := opening(p.spelled(t))
		mixed, wide = mixed || q.bytes != first.bytes, wide || q.wide
		if t.Kind == String {
			list.text(p.decode(source.Span{Start: t.Start + source.Pos(prefix+quotes), End: t.End - source.Pos(quotes)}, q))
			continue
		}
		formatted, q.braces = true, true
		p.formatParts(&list, q)
		if !p.accept(FEnd) {
			p.expected("the end of the f-string")
		}
	}
	node := p.exprFrom(start)
	switch {
	case mixed:
		p.errorf(node.Span, "cannot join a bytes literal and a text literal")
		return &BadExpr{node}
	case formatted && wide:
		p.errorf(node.Span, "cannot join a UTF-16 literal and an f-string")
		return &BadExpr{node}
	case wide:
		return &WideLit{node, strings.Join(list.pending, "")}
	case formatted:
		return &FString{node, list.flush()}
	}
	return &StringLit{node, strings.Join(list.pending, ""), first.bytes}
}

func (p *parser) formatParts(list *partList, q quoting) {
	for {
		switch p.tok.Kind {
		case FText:
			list.text(p.decode(p.next().Span, q))
		case LBrace:
			p.field(list, q)
		default:
			return
		}
	}
}

func (p *parser) field(list *partList, q quoting) {
	open := p.next()
	part := FPart{X: p.exprList()}
	echo := p.accept(Equals)
	if echo && p.tok.Start >= open.End {
		list.text(p.decode(source.Span{Start: open.End, End: p.tok.Start}, quoting{raw: true}))
	}
	if p.accept(Bang) {
		if word := p.word(0); word == "r" || word == "s" || word == "a" {
			part.Conversion = word[0]
			p.next()
		} else {
			p.expected("'r', 's' or 'a' after '!'")
		}
	}
	if p.accept(Colon) {
		var spec partList
		p.formatParts(&spec, quoting{raw: q.raw})
		part.Spec = spec.flush()
	} else if echo && part.Conversion == 0 {
		part.Conversion = 'r'
	}
	p.expect(RBrace)
	list.parts = append(list.flush(), part)
}

// decode returns the value of the text between a string's quotes.
func (p *parser) decode(span source.Span, q quoting) string {
	text := p.textOf(span)
	if q.bytes && !isASCII(text) {
		p.errorf(span, "a bytes literal holds only ASCII characters").Hint(`write other bytes as \xNN`)
	}
	if !strings.ContainsAny(text, "\\\r{}") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !q.raw && i+1 < len(text):
			var n int
			out, n = p.escape(out, text[i:], span.Start+source.Pos(i), q.bytes)
			i += n - 1
		case c == '\r':
			if !strings.HasPrefix(text[i+1:], "\n") {
				out = append(out, '\n')
			}
		case q.braces && (c == '{' || c == '}'):
			out = append(out, c)
			i++
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// escape appends the value of the escape that starts text, and returns its length.
func (p *parser) escape(out []byte, text string, at source.Pos, bytes bool) ([]byte, int) {
	span := func(n int) source.Span { return source.Span{Start: at, End: at + source.Pos(n)} }
	c := text[1]
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		return append(out, "\\'\"\a\b\f\n\r\t\v"[i]), 2
	}
	var value uint64
	n := 2
	switch {
	case strings.HasPrefix(text, "\\\r\n"):
		return out, 3
	case isLineEnd(c):
		return out, 2
	case '0' <= c && c <= '7':
		for n = 1; n < min(4, len(text)) && '0' <= text[n] && text[n] <= '7'; n++ {
			value = value*8 + uint64(text[n]-'0')
		}
	case c == 'x', !bytes && c|0x20 == 'u':
		n += map[byte]int{'x': 2, 'u': 4, 'U': 8}[c]
		var err error
		if value, err = strconv.ParseUint(text[2:min(n, len(text))], 16, 32); err != nil || n > len(text) {
			p.errorf(span(2), `\%c needs %d hexadecimal digits`, c, n-2)
			return out, 2
		}
	case c == 'N' && !bytes:
		name, _, closed := strings.Cut(text[2:min(len(text), 128)], "}")
		r, known := runesByName()[strings.ToUpper(strings.TrimPrefix(name, "{"))]
		if !closed || !known || name[0] != '{' {
			p.errorf(span(2), `\N needs the name of a Unicode character in braces`)
			return out, 2
		}
		value, n = uint64(r), len(name)+3
	default:
		r, size := utf8.DecodeRuneInString(text[1:])
		p.warnf(span(1+size), `unknown escape '\%c' keeps its backslash`, r).Mend(span(1), `\\`, "double the backslash")
		return append(out, '\\'), 1
	}
	switch {
	case bytes && value <= 0xFF:
		return append(out, byte(value)), n
	case bytes || value > unicode.MaxRune || !utf8.ValidRune(rune(value)):
		p.errorf(span(n), "the escape '%s' is out of range", text[:n])
	}
	return utf8.AppendRune(out, rune(value)), n
}

var runesByName = sync.OnceValue(func() map[string]rune {
	runes := map[string]rune{}
	for r := range rune(unicode.MaxRune) {
		if name := runenames.Name(r); name != "" && name[0] != '<' {
			runes[name] = r
		}
	}
	return runes
})

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
