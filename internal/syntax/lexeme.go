package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

func startsName(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) }

func continuesName(r rune) bool {
	return startsName(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

// lexeme scans the token that starts with c.
func (s *scanner) lexeme(c byte) {
	switch {
	case isLetter(c):
		s.word()
	case isDigit(c), c == '.' && isDigit(s.peek(1)):
		s.number()
	case isQuote(c):
		s.quoted(s.at)
	case c < utf8.RuneSelf:
		s.punctuation(c)
	default:
		if r, _ := utf8.DecodeRuneInString(s.text[s.at:]); startsName(r) {
			s.word()
		} else {
			s.strayCharacter()
		}
	}
}

// wordEnd returns the end of the run of letters and digits at i.
func (s *scanner) wordEnd(i int) int {
	for i < len(s.text) && (isLetter(s.text[i]) || isDigit(s.text[i])) {
		i++
	}
	if i < len(s.text) && s.text[i] >= utf8.RuneSelf {
		return s.unicodeWordEnd(i)
	}
	return i
}

func (s *scanner) unicodeWordEnd(i int) int {
	if n := strings.IndexFunc(s.text[i:], func(r rune) bool { return !continuesName(r) }); n >= 0 {
		return i + n
	}
	return len(s.text)
}

func (s *scanner) word() {
	start := s.at
	s.at = s.wordEnd(start)
	word := s.text[start:s.at]
	if len(word) <= 2 && isQuote(s.peek(0)) {
		switch strings.ToLower(word) {
		case "r", "u", "b", "f", "br", "rb", "fr", "rf", "l", "lr", "rl":
			s.quoted(start)
			return
		}
	}
	kind := wordKind(word)
	if kind != Ident && s.namesMember(start) {
		kind = Ident
	}
	s.emit(kind, start)
}

// namesMember reports whether the word at start touches the dot after an operand. It may then be a keyword, since C
// has functions and fields such as raise and from.
func (s *scanner) namesMember(start int) bool {
	n := len(s.tokens)
	return n >= 2 && s.tokens[n-1].Kind == Dot && s.text[start-1] == '.' && (s.tokens[n-2].Kind == Ident || s.tokens[n-2].Kind.Closes())
}

// number takes everything that looks like part of a number; the parser judges the digits.
func (s *scanner) number() {
	start, kind := s.at, Int
	digits := func() {
		for isDigit(s.peek(0)) || s.peek(0) == '_' {
			s.at++
		}
	}
	if s.peek(0) == '0' && strings.IndexByte("xob", s.peek(1)|0x20) >= 0 {
		s.at = s.wordEnd(s.at)
		s.emit(Int, start)
		return
	}
	digits()
	if s.peek(0) == '.' {
		s.at++
		kind = Float
		digits()
	}
	if s.peek(0)|0x20 == 'e' && (isDigit(s.peek(1)) || (s.peek(1) == '+' || s.peek(1) == '-') && isDigit(s.peek(2))) {
		s.at += 2
		kind = Float
		digits()
	}
	if end := s.wordEnd(s.at); !wordKind(s.text[s.at:end]).IsKeyword() { // Python allows 1if x else 2
		s.at = end
	}
	s.emit(kind, start)
}

var single = [utf8.RuneSelf]Kind{
	'(': LParen, '[': LBracket, '{': LBrace, ')': RParen, ']': RBracket, '}': RBrace,
	',': Comma, ':': Colon, ';': Semicolon, '.': Dot, '!': Bang, '=': Equals, '<': Relation, '>': Relation,
	'|': Pipe, '^': Caret, '&': Amp, '+': Sign, '-': Sign, '/': Slash, '%': Slash, '@': At, '*': Star, '~': Tilde,
}

func (s *scanner) punctuation(c byte) {
	kind, next, n := single[c], s.peek(1), 1
	switch {
	case kind == EOF:
		s.strayCharacter()
		return
	case kind.Opens():
		s.take(kind, 1)
		s.push(bracket{})
		return
	case kind.Closes():
		s.closeBracket(kind)
		return
	case c == ':' && len(s.open) > 0 && s.open[len(s.open)-1].mode == inField:
		s.open[len(s.open)-1].mode = inSpec
	case c == '.' && next == '.' && s.peek(2) == '.':
		kind, n = Ellipsis, 3
	case c == '-' && next == '>':
		kind, n = Arrow, 2
	case c == ':' && next == '=':
		kind, n = ColonEquals, 2
	case next == '=' && (kind == Relation || c == '=' || c == '!'):
		kind, n = Relation, 2
	case next == c && kind == Relation:
		kind, n = Shift, 2
	case next == c && c == '*':
		kind, n = StarStar, 2
	case next == c && c == '/':
		n = 2
	case next == c && (c == '&' || c == '|'):
		s.at += 2
		word := map[byte]string{'&': "and", '|': "or"}[c]
		s.illegal(s.at-2, "'%c%c' is written '%s'", c, c, word).Replace(s.last().Span, word, "use '"+word+"'")
		return
	}
	if Pipe <= kind && kind <= StarStar && s.peek(n) == '=' {
		kind, n = OpEquals, n+1
	}
	s.take(kind, n)
}

func (s *scanner) strayCharacter() {
	r, n := utf8.DecodeRuneInString(s.text[s.at:])
	s.at += n
	d := s.illegal(s.at-n, "invalid character %#U", r)
	switch {
	case strings.ContainsRune("“”‘’`", r):
		d.Hint(`strings are quoted with " or '`)
	case unicode.IsSpace(r):
		d.Replace(s.last().Span, " ", "use an ordinary space")
	}
}

// openingQuote returns the one or three quotes that start text.
func openingQuote(text string) string {
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}

// quoted scans a string whose prefix runs from start to the current place.
func (s *scanner) quoted(start int) {
	prefix, quote := s.text[start:s.at], openingQuote(s.text[s.at:])
	s.at += len(quote)
	if strings.ContainsAny(prefix, "fF") {
		s.emit(FStart, start)
		s.push(bracket{mode: inText, quote: quote, raw: strings.ContainsAny(prefix, "rR")})
		return
	}
	opening := s.span(start, s.at)
	for s.at < len(s.text) && (len(quote) == 3 || !isLineEnd(s.text[s.at])) {
		switch c := s.text[s.at]; {
		case c == quote[0] && strings.HasPrefix(s.text[s.at:], quote):
			s.at += len(quote)
			s.emit(String, start)
			return
		case c == '\\':
			s.skipEscape()
		default:
			s.at++
		}
	}
	if n := len(s.open); n > 0 && s.open[n-1].mode == inField {
		s.abandonFString() // the quote was meant to end it
	}
	s.errorf(opening, "unterminated string")
	s.emit(Illegal, start)
}

// skipEscape passes a backslash and the character that it protects.
func (s *scanner) skipEscape() {
	if s.at++; s.at < len(s.text) {
		s.skipLineEnd()
	}
}

// formatText scans the literal text of an f-string or a format specification, and the token that ends it.
func (s *scanner) formatText() {
	b, start := s.open[len(s.open)-1], s.at
	s.skipFormatText(b)
	if s.at > start {
		s.emit(FText, start)
	}
	switch c := s.peek(0); {
	case c == '{':
		s.take(LBrace, 1)
		b.mode = inField
		s.push(b)
	case c == '}' && b.mode == inSpec:
		s.take(RBrace, 1)
		s.pop()
	case c == '}':
		s.at++
		s.illegal(s.at-1, "a single '}' is not allowed in an f-string").Replace(s.last().Span, "}}", "double it")
	case isQuote(c) && b.mode == inText:
		s.take(FEnd, len(b.quote))
		s.pop()
	default:
		s.abandonFString()
		if isQuote(c) {
			s.at += len(b.quote)
		}
	}
}

func (s *scanner) skipFormatText(b bracket) {
	for s.at < len(s.text) {
		switch c, next := s.text[s.at], s.peek(1); {
		case c == '{' || c == '}':
			if next != c || b.mode == inSpec {
				return
			}
			s.at += 2
		case c == b.quote[0] && strings.HasPrefix(s.text[s.at:], b.quote), isLineEnd(c) && len(b.quote) == 1:
			return
		case c == '\\' && next == 'N' && s.peek(2) == '{' && !b.raw:
			for s.at += 3; isLetter(s.peek(0)) || isDigit(s.peek(0)) || s.peek(0) == ' ' || s.peek(0) == '-'; {
				s.at++
			}
			if s.peek(0) == '}' {
				s.at++
			}
		case c == '\\' && next != '{' && next != '}':
			s.skipEscape()
		default:
			s.at++
		}
	}
}

// abandonFString reports the innermost field or f-string, and leaves the f-string.
func (s *scanner) abandonFString() {
	s.neverClosed()
	n := len(s.open) - 1
	for s.open[n].mode != inText {
		n--
	}
	s.open = s.open[:n]
}
