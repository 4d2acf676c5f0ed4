package syntax

import "github.com/viper/viper/internal/source"

// compound parses a statement that has a block, or returns nil if none starts here.
func (p *parser) compound() Stmt {
	switch p.tok.Kind {
	case KwIf:
		return p.ifStmt(false)
	case KwWhile:
		return p.while()
	case KwFor:
		return p.forStmt(p.tok.Start, false)
	case KwTry:
		return p.try()
	case KwWith:
		return p.with()
	case At:
		return p.decorated()
	case KwDef, KwClass:
		return p.declaration(nil)
	case KwAsync:
		return p.asyncStmt()
	case KwElif, KwElse, KwExcept, KwFinally:
		return p.strayClause()
	case Ident:
		return p.softCompound()
	}
	return nil
}

// asyncStmt parses async def, async for or async with.
func (p *parser) asyncStmt() Stmt {
	start := p.tok.Start
	switch p.peek(1) {
	case KwDef:
		return p.declaration(nil)
	case KwFor:
		p.next()
		s := p.forStmt(start, false).(*For)
		s.Async = true
		return s
	case KwWith:
		p.next()
		s := p.with().(*With)
		s.Start, s.Async = start, true
		return s
	}
	p.fail(p.tok.Span, strayAsync)
	return p.dropLine(start)
}

func (p *parser) softCompound() Stmt {
	start := p.tok.Start
	switch word := p.word(0); {
	case (word == "match" || word == "switch") && p.startsHeader(false):
		return p.match()
	case word == "cif" && p.startsHeader(true):
		return p.ifStmt(true)
	case (word == "celif" || word == "case") && p.startsHeader(false),
		(word == "celse" || word == "default") && p.peek(1) == Colon && p.peek(2) == Newline:
		return p.strayClause()
	case word == "comptime" && p.peek(1) == KwFor:
		p.next()
		return p.forStmt(start, true)
	case word == "comptime" && p.peek(1) == KwIf && p.endsInColon():
		words := source.Span{Start: start, End: p.tokens[p.index+1].End}
		p.fail(words, "'comptime if' is written 'cif'").Replace(words, "cif", "use 'cif'")
		return p.dropLine(start)
	case word == "defer" && p.defersCompound():
		p.next()
		body := []Stmt{p.compound()}
		return &Defer{p.stmtFrom(start), body}
	case word == "defer" && p.peek(1) == Colon && p.defersBlock():
		p.next()
		body := p.block()
		return &Defer{p.stmtFrom(start), body}
	}
	return p.declaration(nil)
}

// startsHeader reports whether the soft keyword here starts a header, rather than an expression such as match(x).
// A statement may follow the colon on the same line if inline is set.
func (p *parser) startsHeader(inline bool) bool {
	next := p.peek(1)
	if next.startsOperand() || next == KwNot && p.peek(2) != KwIn {
		return true
	}
	if !next.startsExpr() {
		return false
	}
	for n := 1; ; n = p.skip(n) {
		switch p.peek(n) {
		case Colon:
			return p.peek(n+1) == Newline || inline && next != LBracket
		case Newline:
			return p.peek(n+1) == Indent
		case Equals, Semicolon, KwLambda, EOF:
			return false
		}
	}
}

// lineEnd returns the distance to the end of the logical line.
func (p *parser) lineEnd() int {
	n := 0
	for p.peek(n) != Newline && p.peek(n) != EOF {
		n = p.skip(n)
	}
	return n
}

func (p *parser) endsInColon() bool { return p.peek(p.lineEnd()-1) == Colon }

// defersCompound tells "defer if p: free(p)" from the expression "defer if p else q".
func (p *parser) defersCompound() bool {
	switch p.peek(1) {
	case KwFor, KwWhile, KwTry, KwWith:
		return true
	case KwIf:
		n := 2
		for p.peek(n) != Colon && p.peek(n) != KwElse && !p.endsStatement(n) {
			n = p.skip(n)
		}
		return p.peek(n) == Colon
	}
	return false
}

// defersBlock tells "defer: close(f)" from the annotation of a variable named defer.
func (p *parser) defersBlock() bool {
	n := 2
	for ; !p.endsStatement(n); n = p.skip(n) {
		if p.peek(n) == Equals {
			return false
		}
	}
	return n == 2 || !p.inType && (p.peek(2).statementOnly() || p.peek(n-1) == RParen)
}

// dropLine skips the rest of a line that has been reported, and its block.
func (p *parser) dropLine(start source.Pos) Stmt {
	p.skipLine()
	p.failed = true
	p.finishLine()
	return &BadStmt{p.stmtFrom(start)}
}

var clauseOwners = map[string]string{
	"elif": "an 'if'", "else": "an 'if', a loop or a 'try'", "except": "a 'try'", "finally": "a 'try'",
	"celif": "a 'cif'", "celse": "a 'cif'", "case": "a 'match' or 'switch'", "default": "a 'switch'",
}

func (p *parser) strayClause() Stmt {
	t := p.tok
	if word := p.spelled(t); !p.lost {
		p.fail(t.Span, "this '%s' does not belong to %s", word, clauseOwners[word])
	}
	return p.dropLine(t.Start)
}

// colon ends a header.
func (p *parser) colon() {
	switch {
	case p.accept(Colon):
	case p.at(Newline):
		p.expected("':'").Replace(p.tok.Span, ":", "add a colon")
	case p.at(Equals):
		equals := p.tok.Span
		p.expected("':'").Replace(equals, "==", "to compare, use '=='")
	default:
		p.expected("':'")
	}
}

// indented ends a header's line and enters its block, if there is one.
func (p *parser) indented() bool {
	colon := p.tokens[p.index-1].Span
	sound := p.endLine()
	p.lost = !sound
	if p.accept(Indent) {
		return true
	}
	if sound {
		p.errorf(colon, "expected an indented block after ':'").Hint("an empty block is written 'pass'")
		p.lost = true
	}
	return false
}

// block parses a colon and the statements that it governs. The result is never empty.
func (p *parser) block() []Stmt {
	p.colon()
	if !p.at(Newline) {
		mark := p.stmts.mark()
		p.simpleStatements()
		p.finishLine()
		return p.stmts.since(mark)
	}
	start := p.tok.Start
	if p.indented() {
		return p.statements()
	}
	return []Stmt{&BadStmt{p.stmtFrom(start)}}
}

// header parses the expression before a block's colon. If the header is faulty the result is a BadExpr.
func (p *parser) header(rule func(*parser) Expr) Expr {
	start := p.tok.Start
	x := rule(p)
	if !p.unfinished && (p.failed || !p.at(Colon) && !p.at(Newline)) {
		return p.bad(start)
	}
	return x
}

func (p *parser) elseBlock() []Stmt {
	if p.accept(KwElse) {
		return p.block()
	}
	return nil
}

func (p *parser) ifStmt(comptime bool) Stmt {
	start := p.tok.Start
	s := &If{Comptime: comptime}
	for more := true; more; more = p.atElif(comptime) {
		armStart := p.next().Start
		cond := p.header((*parser).namedExpr)
		body := p.block()
		s.Arms = append(s.Arms, Arm{p.spanFrom(armStart), cond, body})
	}
	if p.at(KwElse) || p.word(0) == "celse" && p.peek(1) == Colon && (comptime || p.peek(2) == Newline) {
		p.checkArmWord(comptime, "else")
		p.next()
		s.Else = p.block()
	}
	s.StmtNode = p.stmtFrom(start)
	return s
}

// atElif reports whether another arm follows. One that is misspelled is reported and taken.
func (p *parser) atElif(comptime bool) bool {
	switch {
	case p.at(KwElse) && p.peek(1) == KwIf:
		start := p.next().Start
		words := source.Span{Start: start, End: p.tok.End}
		p.errorf(words, "'else if' is written 'elif'").Replace(words, "elif", "use 'elif'")
	case p.at(KwElif), p.word(0) == "celif" && p.startsHeader(true):
		p.checkArmWord(comptime, "elif")
	default:
		return false
	}
	return true
}

func (p *parser) checkArmWord(comptime bool, want string) {
	first := "if"
	if comptime {
		first, want = "cif", "c"+want
	}
	if got := p.spelled(p.tok); got != want {
		p.errorf(p.tok.Span, "'%s' continues with '%s', not '%s'", first, want, got).
			Replace(p.tok.Span, want, "use '"+want+"'")
	}
}

func (p *parser) while() Stmt {
	start := p.next().Start
	s := &While{Cond: p.header((*parser).namedExpr), Body: p.block(), Else: p.elseBlock()}
	s.StmtNode = p.stmtFrom(start)
	return s
}

func (p *parser) forStmt(start source.Pos, comptime bool) Stmt {
	p.next()
	s := &For{Comptime: comptime, Target: p.target()}
	p.expect(KwIn)
	s.Iter, s.Body, s.Else = p.header((*parser).exprList), p.block(), p.elseBlock()
	s.StmtNode = p.stmtFrom(start)
	return s
}

func (p *parser) try() Stmt {
	keyword := p.next()
	s := &Try{Body: p.block()}
	for p.at(KwExcept) {
		start := p.next().Start
		if p.at(Star) {
			p.errorf(p.next().Span, "Viper has no 'except*': exception groups are not part of the language")
		}
		h := &Handler{}
		if !p.at(Colon) && !p.at(Newline) {
			if h.Type, h.Name = p.expr(), p.alias(); p.at(Comma) {
				p.fail(p.tok.Span, "several exception types need parentheses")
			}
		}
		h.Body = p.block()
		h.Span = p.spanFrom(start)
		s.Handlers = append(s.Handlers, h)
	}
	if s.Handlers != nil {
		s.Else = p.elseBlock()
	}
	if p.accept(KwFinally) {
		s.Finally = p.block()
	} else if s.Handlers == nil && !p.lost {
		p.errorf(keyword.Span, "a 'try' needs an 'except' or a 'finally'")
		p.lost = true
	}
	s.StmtNode = p.stmtFrom(keyword.Start)
	return s
}

func (p *parser) with() Stmt {
	start := p.next().Start
	s := &With{}
	bracketed := p.bracketsItems() && p.accept(LParen)
	for more := true; more; more = bracketed && p.more(RParen) || !bracketed && p.accept(Comma) {
		item := WithItem{X: p.namedExpr()}
		if p.accept(KwAs) {
			item.Target = p.binary(pipePrecedence)
		}
		s.Items = append(s.Items, item)
	}
	s.Body = p.block()
	s.StmtNode = p.stmtFrom(start)
	return s
}

// bracketsItems tells "with (a as x, b):" from an expression in parentheses.
func (p *parser) bracketsItems() bool {
	end := p.skip(0)
	if !p.at(LParen) || p.peek(end) != Colon {
		return false
	}
	for n := 1; n < end-1 && p.peek(n) != KwFor && p.peek(n) != KwLambda; n = p.skip(n) {
		if p.peek(n) == Comma || p.peek(n) == KwAs && p.peek(n-1) != Dot {
			return true
		}
	}
	return false
}

func (p *parser) match() Stmt {
	keyword := p.next()
	s := &Match{Switch: p.spelled(keyword) == "switch", Subject: p.header((*parser).exprList)}
	if p.colon(); p.indented() {
		for !p.at(EOF) && !p.accept(Dedent) {
			if c := p.caseClause(); c != nil {
				s.Cases = append(s.Cases, c)
			}
		}
	}
	s.StmtNode = p.stmtFrom(keyword.Start)
	return s
}

func (p *parser) caseClause() *Case {
	start := p.tok.Start
	c := &Case{}
	switch {
	case p.accept(Indent):
		mark := p.stmts.mark()
		p.strayBlock()
		p.stmts.since(mark)
		return nil
	case p.acceptWord("default"):
	case p.acceptWord("case"):
		p.inPattern = true
		c.Pattern = p.exprList()
		p.inPattern = false
		if p.failed && !p.unfinished {
			c.Pattern = p.bad(start)
		}
		if p.accept(KwIf) {
			c.Guard = p.header((*parser).namedExpr)
		}
	default:
		if !p.lost {
			p.expected("'case'")
		}
		p.dropLine(start)
		return nil
	}
	c.Body = p.block()
	c.Span = p.spanFrom(start)
	return c
}
