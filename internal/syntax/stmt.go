package syntax

// statements parses lines up to the end of the block.
func (p *parser) statements() []Stmt {
	mark := p.stmts.mark()
	for !p.at(EOF) && !p.accept(Dedent) {
		if p.accept(Indent) {
			p.strayBlock()
		} else {
			p.line()
		}
	}
	return p.stmts.since(mark)
}

// strayBlock parses an indented block that has no header. Its statements join the enclosing block.
func (p *parser) strayBlock() {
	if !p.tokens[p.index+p.lineEnd()].faulty {
		p.errorf(p.tok.Span, "unexpected indentation")
	}
	p.lost = true
	for _, s := range p.statements() {
		p.stmts.push(s)
	}
	p.lost = true
}

// line pushes a compound statement, or the simple statements of one line.
func (p *parser) line() {
	if s := p.compound(); s != nil {
		p.stmts.push(s)
		return
	}
	p.simpleStatements()
	p.finishLine()
}

// finishLine ends a line that opens no block. If it failed it may have been meant to, so that block is dropped.
func (p *parser) finishLine() {
	p.lost = !p.endLine()
	if p.lost && p.accept(Indent) {
		p.statements()
		p.lost = true
	}
}

func (p *parser) simpleStatements() {
	for {
		start := p.tok.Start
		s := p.simple()
		if !p.at(Semicolon) && !p.at(Newline) {
			p.expected("the end of the statement")
		}
		if p.failed && !p.unfinished {
			s = salvage(s, p.stmtFrom(start))
		}
		p.stmts.push(s)
		if !p.accept(Semicolon) || p.at(Newline) {
			return
		}
	}
}

// salvage keeps of a failed statement only the names that it binds, so that later stages have nothing to add.
func salvage(s Stmt, node StmtNode) Stmt {
	bad := &BadExpr{ExprNode(node)}
	switch s := s.(type) {
	case *Assign:
		s.Value = bad
	case *AnnAssign:
		if s.Value == nil {
			s.Type = bad
		}
		s.Value = bad
	case *Return:
		s.Value = bad
	case *Yield:
		s.Value = bad
	case *Define:
		s.Type, s.Value = nil, bad
	case *Typedef:
		s.Type = bad
	default:
		return &BadStmt{node}
	}
	return s
}

func (p *parser) simple() Stmt {
	start := p.tok.Start
	switch p.tok.Kind {
	case Ident:
		if s := p.softSimple(); s != nil {
			return s
		}
	case KwJump, KwBreak:
		word := p.spelled(p.next())
		if word == "break" && (p.at(KwFor) || p.at(KwWhile)) {
			word += " " + p.spelled(p.next())
		}
		return &Jump{p.stmtFrom(start), word}
	case KwReturn:
		p.next()
		var value Expr
		if !p.endsStatement(0) {
			value = p.exprList()
		}
		return &Return{p.stmtFrom(start), value}
	case KwYield:
		return p.yield()
	case KwRaise:
		return p.raise()
	case KwAssert:
		p.next()
		s := &Assert{Cond: p.namedExpr()}
		if p.accept(Comma) {
			s.Message = p.expr()
		}
		s.StmtNode = p.stmtFrom(start)
		return s
	case KwDel:
		p.next()
		targets := []Expr{p.expr()}
		for p.accept(Comma) && !p.endsStatement(0) {
			targets = append(targets, p.expr())
		}
		return &Del{p.stmtFrom(start), targets}
	case KwScope:
		word := p.spelled(p.next())
		names := p.separatedNames(Comma)
		return &Scope{p.stmtFrom(start), word, names}
	case KwImport:
		return p.importStmt()
	case KwFrom:
		return p.fromImport()
	}
	return p.assignment(nil)
}

func (p *parser) endsStatement(n int) bool { return p.peek(n) == Newline || p.peek(n) == Semicolon }

// softSimple parses a simple statement that starts with a soft keyword, or returns nil if the word is a name here.
func (p *parser) softSimple() Stmt {
	start, next := p.tok.Start, p.peek(1)
	switch word := p.word(0); {
	case word == "fallthrough" && p.endsStatement(1) && !p.inType:
		p.next()
		return &Jump{p.stmtFrom(start), word}
	case word == "defer" && (p.startsArgument(1) || next == Star || next == KwFrom || next.statementOnly()):
		p.next()
		p.enter()
		body := []Stmt{p.simple()}
		p.leave()
		return &Defer{p.stmtFrom(start), body}
	case word == "cimport" && (next == String || next == Ident):
		return p.cimport()
	case next != Ident:
		return nil
	case word == "typedef", word == "type":
		return p.typedef()
	case word == "define":
		return p.define()
	case word == "module":
		return p.module()
	case isPrefix(word) && word != "comptime":
		return p.assignment(p.prefixes(p.countPrefixes()))
	}
	return nil
}

func (p *parser) yield() Stmt {
	start := p.next().Start
	s := &Yield{From: p.accept(KwFrom)}
	if s.From || !p.endsStatement(0) {
		s.Value = p.exprList()
	}
	s.StmtNode = p.stmtFrom(start)
	return s
}

func (p *parser) raise() Stmt {
	start := p.next().Start
	s := &Raise{}
	if !p.endsStatement(0) {
		if s.Value = p.expr(); p.accept(KwFrom) {
			s.Cause = p.expr()
		}
	}
	s.StmtNode = p.stmtFrom(start)
	return s
}

// assignment parses a statement that starts with an expression.
func (p *parser) assignment(prefixes []*Name) Stmt {
	start := p.tok.Start
	if prefixes != nil {
		start = prefixes[0].Start
		p.checkPrefixes(prefixes, "a variable", "export", "extern", "static", "thread_local")
	}
	x := p.listOf((*parser).expr)
	switch {
	case p.accept(Colon):
		s := &AnnAssign{Prefixes: prefixes, Target: x}
		if p.at(Newline) && p.peek(1) == Indent {
			p.fail(x.Range(), "'%s' does not start a block", clip(p.textOf(x.Range())))
			return &BadStmt{p.stmtFrom(start)}
		}
		if s.Type = p.annotation(); p.accept(Equals) {
			s.Value = p.exprList()
		}
		s.StmtNode = p.stmtFrom(start)
		return s
	case p.at(Equals):
		mark := p.exprs.mark()
		for p.accept(Equals) {
			p.exprs.push(x)
			x = p.exprList()
		}
		return &Assign{p.stmtFrom(start), prefixes, p.exprs.since(mark), x}
	case prefixes != nil:
		p.expected("':' or '='")
	case p.at(OpEquals):
		op := p.spelled(p.next())
		value := p.exprList()
		return &AugAssign{p.stmtFrom(start), op[:len(op)-1], x, value}
	}
	return &ExprStmt{p.stmtFrom(start), x}
}

func (p *parser) separatedNames(separator Kind) []*Name {
	names := []*Name{p.name()}
	for p.accept(separator) {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) alias() *Name {
	if p.accept(KwAs) {
		return p.name()
	}
	return nil
}

func (p *parser) importStmt() Stmt {
	start := p.next().Start
	var items []ImportItem
	for more := true; more; more = p.accept(Comma) {
		items = append(items, ImportItem{p.separatedNames(Dot), p.alias()})
	}
	return &Import{p.stmtFrom(start), items}
}

func (p *parser) fromImport() Stmt {
	start := p.next().Start
	s := &FromImport{}
	for p.at(Dot) || p.at(Ellipsis) {
		s.Dots += len(p.spelled(p.next()))
	}
	if s.Dots == 0 || !p.at(KwImport) {
		s.Path = p.separatedNames(Dot)
	}
	p.expect(KwImport)
	s.Star = p.accept(Star)
	bracketed := !s.Star && p.accept(LParen)
	for more := !s.Star; more; more = bracketed && p.more(RParen) || !bracketed && p.accept(Comma) {
		s.Items = append(s.Items, ImportItem{[]*Name{p.name()}, p.alias()})
	}
	s.StmtNode = p.stmtFrom(start)
	return s
}

func (p *parser) cimport() Stmt {
	start := p.next().Start
	s := &CImport{Header: p.plainString("a header's name in quotes"), Alias: p.alias()}
	for more := p.acceptWord("link"); more; more = p.accept(Comma) || p.acceptWord("link") {
		s.Libraries = append(s.Libraries, p.plainString("a library's name in quotes"))
	}
	s.StmtNode = p.stmtFrom(start)
	return s
}

func (p *parser) plainString(what string) *StringLit {
	if p.at(String) {
		if s, ok := p.stringRun().(*StringLit); ok && !s.Bytes {
			return s
		}
	}
	p.expected(what)
	return &StringLit{}
}
