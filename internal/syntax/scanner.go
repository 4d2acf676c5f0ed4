package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

const errorCode = "syntax"

// scanner splits a file into logical lines of tokens. It reports one error at most for each.
type scanner struct {
	text     string
	base     source.Pos
	at       int
	tokens   []Token
	comments []source.Span
	errors   diag.List

	levels   []level
	open     []bracket
	unclosed map[source.Pos]bool // the brackets that turned out to have no partner
	faulty   bool                // this logical line has an error
	refused  bool                // the file is past a limit
}

// level is the indentation of a block, measured twice to catch a meaning that depends on the width of a tab.
type level struct {
	column, characters int
	stray              int // a smaller column that was reported and now counts as this one, or 0
}

// bracket is an open bracket, f-string or replacement field.
type bracket struct {
	token int
	mode  mode
	quote string // of the enclosing f-string
	raw   bool
}

type mode uint8

const (
	inBrackets mode = iota
	inField         // the expression of a replacement field
	inText          // an f-string's literal text
	inSpec          // a field's format specification
)

// Scan returns a file's tokens, which end with EOF, and its comments.
func Scan(file *source.File, diagnostics *diag.List) ([]Token, []source.Span) {
	s := scan(file, map[source.Pos]bool{})
	if len(s.unclosed) > 0 && !s.refused {
		// Knowing which brackets never close, a second pass can end their lines where the author meant to.
		s = scan(file, s.unclosed)
	}
	diagnostics.Items = append(diagnostics.Items, s.errors.Items...)
	if s.refused {
		return []Token{{Span: s.span(0, 0)}}, nil
	}
	return s.tokens, s.comments
}

func scan(file *source.File, unclosed map[source.Pos]bool) *scanner {
	s := &scanner{text: file.Text, base: file.Base, levels: []level{{}}, unclosed: unclosed}
	if s.checkEncoding(); s.refused {
		return s
	}
	s.tokens = make([]Token, 0, len(s.text)/2+8)
	for s.skipBlankLines() && !s.refused {
		s.logicalLine()
	}
	for range s.levels[1:] {
		s.mark(Dedent)
	}
	s.mark(EOF)
	return s
}

func (s *scanner) checkEncoding() {
	text := s.text
	switch nul := strings.IndexByte(text, 0); {
	case len(text) > MaxFileSize:
		s.refuse(0, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	case strings.HasPrefix(text, "\xFF\xFE"), strings.HasPrefix(text, "\xFE\xFF"),
		0 <= nul && nul < 2 && len(text) > nul+2 && text[nul+2] == 0 && text[nul+1] != 0:
		s.refuse(0, "the file is encoded as UTF-16; save it as UTF-8")
	case nul >= 0:
		s.refuse(nul, "the file holds a NUL byte, so it is not source text")
	case !utf8.ValidString(text):
		for i, r := range text {
			if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
				s.refuse(i, "byte 0x%02X is not valid UTF-8; save the file as UTF-8", text[i])
				return
			}
		}
	}
}

func (s *scanner) span(start, end int) source.Span {
	return source.Span{Start: s.base + source.Pos(start), End: s.base + source.Pos(end)}
}

func (s *scanner) spelled(t Token) string { return s.text[t.Start-s.base : t.End-s.base] }

// peek returns the byte n places ahead, or 0 past the end.
func (s *scanner) peek(n int) byte {
	if s.at+n < len(s.text) {
		return s.text[s.at+n]
	}
	return 0
}

// emit adds the token that runs from start to the current place.
func (s *scanner) emit(kind Kind, start int) {
	s.tokens = append(s.tokens, Token{Span: s.span(start, s.at), Match: int32(len(s.tokens)), Kind: kind})
}

// take adds the token of n bytes that starts here.
func (s *scanner) take(kind Kind, n int) {
	s.at += n
	s.emit(kind, s.at-n)
}

// mark adds an empty token at the end of the last one.
func (s *scanner) mark(kind Kind) {
	end := s.base
	if n := len(s.tokens); n > 0 {
		end = s.tokens[n-1].End
	}
	s.tokens = append(s.tokens, Token{Span: source.Span{Start: end, End: end}, Match: int32(len(s.tokens)), Kind: kind})
}

func (s *scanner) last() *Token { return &s.tokens[len(s.tokens)-1] }

func (s *scanner) errorf(span source.Span, format string, args ...any) *diag.Diagnostic {
	if s.faulty || len(s.errors.Items) > MaxErrors {
		s.faulty = true
		return &diag.Diagnostic{}
	}
	s.faulty = true
	return s.errors.Errorf(errorCode, span, format, args...)
}

// illegal reports the text from start to the current place, and makes it a token that no rule accepts.
func (s *scanner) illegal(start int, format string, args ...any) *diag.Diagnostic {
	s.emit(Illegal, start)
	return s.errorf(s.last().Span, format, args...)
}

func (s *scanner) refuse(at int, format string, args ...any) {
	s.errors.Errorf(errorCode, s.span(at, at), format, args...)
	s.refused = true
	s.at, s.open = len(s.text), nil
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// skipBlankLines moves to the start of the next line that has a token, and reports whether there is one.
func (s *scanner) skipBlankLines() bool {
	for start := s.at; s.at < len(s.text); {
		switch s.text[s.at] {
		case ' ', '\t', '\f':
			s.at++
		case '\n', '\r':
			s.at++
			start = s.at
		case '#':
			s.comment()
		default:
			s.at = start
			return true
		}
	}
	return false
}

func (s *scanner) comment() {
	start := s.at
	for s.at < len(s.text) && !isLineEnd(s.text[s.at]) {
		s.at++
	}
	s.comments = append(s.comments, s.span(start, s.at))
}

// measure consumes a line's indentation.
func (s *scanner) measure() (l level) {
	for ; ; s.at++ {
		switch s.peek(0) {
		case ' ':
			l.column++
			l.characters++
		case '\t':
			l.column += 8 - l.column%8
			l.characters++
		case '\f':
			l = level{}
		default:
			return l
		}
	}
}

func (s *scanner) indent(l level) {
	n := len(s.levels) - 1
	for ; n > 0 && l.column <= s.levels[n-1].column; n-- {
		s.mark(Dedent)
	}
	s.levels = s.levels[:n+1]
	top, here := &s.levels[n], s.span(s.at, s.at)
	switch {
	case l.column < top.column:
		if l.column != top.stray {
			s.errorf(here, "this line's indentation matches no enclosing block")
		}
		top.stray, s.faulty = l.column, true
		return
	case l.column == top.column && l.characters != top.characters, l.column > top.column && l.characters <= top.characters:
		s.errorf(here, "the indentation mixes tabs and spaces inconsistently")
	}
	if l.column > top.column {
		if n >= MaxNesting {
			s.refuse(s.at, "blocks are nested more than %d deep", MaxNesting)
		}
		s.levels = append(s.levels, l)
		s.mark(Indent)
	}
}

func (s *scanner) logicalLine() {
	s.indent(s.measure())
	for s.at < len(s.text) {
		if n := len(s.open); n > 0 && s.open[n-1].mode >= inText {
			s.formatText()
			continue
		}
		switch c := s.text[s.at]; c {
		case ' ', '\t', '\f':
			s.at++
		case '#':
			s.comment()
		case '\\':
			s.continuation()
		case '\n', '\r':
			if len(s.open) == 0 || !s.continuesInBrackets() {
				s.endLine()
				return
			}
		default:
			s.lexeme(c)
		}
	}
	s.endLine()
}

func (s *scanner) continuation() {
	s.at++
	switch {
	case strings.TrimLeft(s.text[s.at:min(s.at+3, len(s.text))], "\r\n") == "" && s.at+2 >= len(s.text):
		s.illegal(s.at-1, "the file ends after a line continuation")
	case isLineEnd(s.peek(0)):
		s.skipLineEnd()
	default:
		s.illegal(s.at-1, "a backslash continues a line only as its last character")
	}
}

func (s *scanner) skipLineEnd() {
	if s.peek(0) == '\r' && s.peek(1) == '\n' {
		s.at++
	}
	s.at++
}

// continuesInBrackets moves to the next line, unless that looks like a new statement after a forgotten bracket.
func (s *scanner) continuesInBrackets() bool {
	if !s.skipBlankLines() {
		return false
	}
	start := s.at
	column := s.measure().column
	ends := wordKind(s.text[s.at:s.wordEnd(s.at)]).statementOnly()
	opener := s.open[len(s.open)-1].token
	if top := s.tokens[opener]; s.unclosed[top.Start] {
		afterHeader := len(s.open) == 1 && opener > 0 && s.tokens[opener-1].Kind == Colon
		outdented := column <= s.levels[len(s.levels)-1].column && !strings.ContainsRune(")]}", rune(s.peek(0)))
		ends = ends || outdented || afterHeader || s.last().Kind == Colon && top.Kind != LBrace
	}
	if ends {
		s.at = start
	}
	return !ends
}

func (s *scanner) endLine() {
	if len(s.open) > 0 {
		for _, b := range s.open {
			s.unclosed[s.tokens[b.token].Start] = true
		}
		s.neverClosed()
		s.open = s.open[:0]
	}
	s.mark(Newline)
	s.last().faulty, s.faulty = s.faulty, false
}

// neverClosed reports the innermost open bracket.
func (s *scanner) neverClosed() {
	opener := s.tokens[s.open[len(s.open)-1].token]
	if opener.Kind == FStart {
		s.errorf(opener.Span, "unterminated f-string")
	} else {
		s.errorf(opener.Span, "'%s' is never closed", s.spelled(opener))
	}
	s.mark(Illegal)
}

// push opens the token that was just added.
func (s *scanner) push(b bracket) {
	b.token = len(s.tokens) - 1
	s.open = append(s.open, b)
	if len(s.open) > MaxNesting {
		s.refuse(s.at-1, "brackets are nested more than %d deep", MaxNesting)
	}
}

// pop closes the innermost bracket with the token that was just added.
func (s *scanner) pop() {
	n := len(s.open) - 1
	s.tokens[s.open[n].token].Match = int32(len(s.tokens) - 1)
	s.open = s.open[:n]
}

func (s *scanner) closeBracket(kind Kind) {
	n := len(s.open) - 1
	partner := n
	for partner >= 0 && s.open[partner].mode == inBrackets && s.tokens[s.open[partner].token].Kind.closer() != kind {
		partner--
	}
	if partner >= 0 && s.tokens[s.open[partner].token].Kind.closer() == kind {
		if partner < n {
			s.neverClosed()
			s.open = s.open[:partner+1]
		}
		s.take(kind, 1)
		s.pop()
		return
	}
	s.at++
	if n < 0 || s.open[n].mode != inBrackets {
		s.illegal(s.at-1, "unmatched '%s'", spelling[kind])
		return
	}
	opener := s.tokens[s.open[n].token]
	s.illegal(s.at-1, "'%s' does not match the opening '%s'", spelling[kind], s.spelled(opener)).
		Note(opener.Span, "it was opened here")
	s.pop()
}
