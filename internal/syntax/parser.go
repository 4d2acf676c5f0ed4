package syntax

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// parser descends recursively and never backtracks: where the grammar is ambiguous it looks ahead, stepping over
// brackets in constant time. After an error it stands at the end of the logical line, where every rule
// returns quietly, and it starts afresh with the next.
type parser struct {
	file   *source.File
	tokens []Token
	index  int
	tok    Token      // tokens[index]
	cut    source.Pos // where the stars end that were last cut from a "*="

	errors, warnings diag.List
	failed           bool // the rest of this line was skipped
	unfinished       bool // this line has a dot without a name, so an editor needs its tree
	lost             bool // an earlier line failed, and it may have been the header that this one belongs to

	depth  int // of recursion
	height int // of the tallest chain in the expression being parsed

	inAnnotation, inPattern, inType bool

	names    slab[Name]
	ints     slab[smallInt]
	binaries slab[Binary]
	calls    slab[Call]
	attrs    slab[Attr]
	exprs    stack[Expr]
	args     stack[Arg]
	stmts    stack[Stmt]
}

// Parse returns the tree of a file. Text that it reports as an error becomes BadExpr or BadStmt.
func Parse(file *source.File, diagnostics *diag.List) *File {
	p := &parser{file: file}
	tree := &File{Source: file}
	p.tokens, tree.Comments = Scan(file, &p.errors)
	lexical := p.errors.Items
	p.errors.Items = nil
	p.seek(0)
	tree.Body = p.statements()

	all := slices.Concat(lexical, p.errors.Items)
	slices.SortStableFunc(all, func(a, b *diag.Diagnostic) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	if len(all) > MaxErrors {
		all = all[:MaxErrors]
		all[MaxErrors-1].Hint("only the first %d syntax errors of a file are shown", MaxErrors)
	}
	diagnostics.Items = append(append(diagnostics.Items, all...), p.warnings.Items...)
	return tree
}

func (p *parser) seek(index int) { p.index, p.tok = index, p.tokens[index] }

func (p *parser) next() Token {
	t := p.tok
	if t.Kind != EOF {
		p.seek(p.index + 1)
	}
	return t
}

func (p *parser) at(kind Kind) bool { return p.tok.Kind == kind }

// peek returns the kind of the token n places ahead.
func (p *parser) peek(n int) Kind { return p.tokens[min(p.index+n, len(p.tokens)-1)].Kind }

// skip returns the distance to the token after the one n places ahead, or after the bracket that closes it.
func (p *parser) skip(n int) int { return int(p.tokens[p.index+n].Match) + 1 - p.index }

// spaced reports whether there is space before the token n places ahead.
func (p *parser) spaced(n int) bool { return p.tokens[p.index+n-1].End < p.tokens[p.index+n].Start }

// word returns the name n places ahead, or "" if the token there is something else.
func (p *parser) word(n int) string {
	if p.peek(n) != Ident {
		return ""
	}
	return p.spelled(p.tokens[p.index+n])
}

func (p *parser) accept(kind Kind) bool {
	if p.tok.Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptWord(word string) bool { return p.word(0) == word && p.accept(Ident) }

func (p *parser) expect(kind Kind) {
	if !p.accept(kind) {
		p.expected("'" + spelling[kind] + "'")
	}
}

func (p *parser) textOf(span source.Span) string {
	return p.file.Text[span.Start-p.file.Base : span.End-p.file.Base]
}

func (p *parser) spelled(t Token) string { return p.textOf(t.Span) }

// spanFrom runs from start to the end of the last token consumed.
func (p *parser) spanFrom(start source.Pos) source.Span {
	return source.Span{Start: start, End: max(start, p.cut, p.tokens[max(p.index-1, 0)].End)}
}

func (p *parser) exprFrom(start source.Pos) ExprNode { return ExprNode{p.spanFrom(start)} }
func (p *parser) stmtFrom(start source.Pos) StmtNode { return StmtNode{p.spanFrom(start)} }

// name parses an identifier. After an error the result is empty.
func (p *parser) name() *Name {
	if p.at(Ident) {
		return p.takeName()
	}
	missing := &Name{ExprNode: p.exprFrom(p.tok.Start)}
	if p.tok.Kind.IsKeyword() {
		p.fail(p.tok.Span, "expected a name, found the keyword '%s'", p.spelled(p.tok))
	} else {
		p.expected("a name")
	}
	return missing
}

func (p *parser) takeName() *Name {
	n := p.names.new()
	n.Span = p.next().Span
	if n.ID = p.textOf(n.Span); !isASCII(n.ID) {
		n.ID = norm.NFKC.String(n.ID)
	}
	return n
}

// errorf reports a fault that does not stop the line from being parsed.
func (p *parser) errorf(span source.Span, format string, args ...any) *diag.Diagnostic {
	if p.failed || len(p.errors.Items) > MaxErrors {
		return &diag.Diagnostic{}
	}
	return p.errors.Errorf(errorCode, span, format, args...)
}

func (p *parser) warnf(span source.Span, format string, args ...any) *diag.Diagnostic {
	if len(p.warnings.Items) >= MaxErrors {
		return &diag.Diagnostic{}
	}
	return p.warnings.Warnf(errorCode, span, format, args...)
}

// fail skips the rest of the line, and reports why unless the scanner has a better explanation.
func (p *parser) fail(span source.Span, format string, args ...any) *diag.Diagnostic {
	p.skipLine()
	p.failed = p.failed || p.tok.faulty || p.unfinished
	d := p.errorf(span, format, args...)
	p.failed = true
	return d
}

func (p *parser) skipLine() {
	for !p.at(Newline) && !p.at(EOF) {
		p.next()
	}
}

// endLine moves to the next line, and reports whether this one was sound.
func (p *parser) endLine() bool {
	if !p.at(Newline) {
		p.expected("the end of the line")
	}
	sound := !p.next().faulty && !p.failed
	p.failed, p.unfinished = false, false
	return sound
}

func (p *parser) expected(what string) *diag.Diagnostic {
	t := p.tok
	found := fmt.Sprintf("'%s'", clip(p.spelled(t)))
	switch t.Kind {
	case Newline, EOF:
		found = "the end of the line"
	case String, FStart:
		found = "a string"
	}
	hint := p.habit()
	d := p.fail(t.Span, "expected %s, found %s", what, found)
	if hint != "" {
		d.Hint("%s", hint)
	}
	return d
}

// clip shortens a token for a message.
func clip(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		return short + "…"
	}
	return text
}

// bad stands for the text from start, which has been reported.
func (p *parser) bad(start source.Pos) Expr { return &BadExpr{p.exprFrom(start)} }

// enter counts a level of recursion. Past the limit the line fails, which ends the descent.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fail(p.tok.Span, "the code is nested more than %d deep", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// link counts a node that a loop puts on top of the expression so far.
func (p *parser) link() {
	p.height++
	p.checkChain()
}

func (p *parser) checkChain() {
	if p.height > MaxChain {
		p.fail(p.tok.Span, "the expression chains more than %d operations", MaxChain).
			Hint("split it into several statements")
	}
}

// slab allocates the commonest nodes many at a time.
type slab[T any] struct{ free []T }

func (s *slab[T]) new() *T { return &s.take(1)[0] }

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.free = make([]T, max(n, 128))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

// stack collects the items of nested lists, so that each list is allocated once, at its final size.
type stack[T any] struct {
	items []T
	store slab[T]
}

func (s *stack[T]) mark() int   { return len(s.items) }
func (s *stack[T]) push(item T) { s.items = append(s.items, item) }

// since removes and returns what was pushed after mark.
func (s *stack[T]) since(mark int) []T {
	if mark == len(s.items) {
		return nil
	}
	list := s.store.take(len(s.items) - mark)
	copy(list, s.items[mark:])
	s.items = s.items[:mark]
	return list
}
