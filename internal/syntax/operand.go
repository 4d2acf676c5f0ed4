package syntax

import "github.com/viper/viper/internal/source"

func (p *parser) operand() Expr {
	t := p.tok
	switch t.Kind {
	case Ident:
		return p.takeName()
	case Int, Float:
		return p.number()
	case String, FStart:
		return p.stringRun()
	case Constant, Ellipsis:
		p.next()
		return &Keyword{ExprNode{t.Span}, p.spelled(t)}
	case LParen:
		return p.parenthesized()
	case LBracket:
		return p.list()
	case LBrace:
		return p.braces()
	case KwYield:
		p.fail(t.Span, "'yield' is a statement, and has no value").
			Hint("a generator has no send(): give it an object that both sides can change")
	case KwAsync:
		p.fail(t.Span, strayAsync)
	default:
		p.expected("an expression")
	}
	return p.bad(t.Start)
}

const strayAsync = "'async' must be followed by 'def', 'for' or 'with'"

func (p *parser) parenthesized() Expr {
	start := p.next().Start
	if p.accept(RParen) {
		return &Tuple{ExprNode: p.exprFrom(start)}
	}
	x := p.namedExpr()
	switch {
	case p.accept(RParen):
		return &Paren{p.exprFrom(start), x}
	case p.atClause():
		return p.comprehension(start, "generator", nil, x, RParen)
	}
	items := p.items(x, RParen)
	return &Tuple{p.exprFrom(start), items}
}

// items parses the rest of a bracketed list.
func (p *parser) items(first Expr, closer Kind) []Expr {
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.more(closer) {
		if closer != RBrace || !p.rejectUnpacking() {
			p.exprs.push(p.namedExpr())
		}
	}
	return p.exprs.since(mark)
}

func (p *parser) list() Expr {
	start := p.next().Start
	if p.accept(RBracket) {
		return &List{ExprNode: p.exprFrom(start)}
	}
	x := p.namedExpr()
	if p.atClause() {
		return p.comprehension(start, "list", nil, x, RBracket)
	}
	items := p.items(x, RBracket)
	return &List{p.exprFrom(start), items}
}

func (p *parser) rejectUnpacking() bool {
	if !p.at(StarStar) {
		return false
	}
	p.fail(p.tok.Span, "Viper has no '**' unpacking in a dict").Hint("copy the dict and call update()")
	return true
}

func (p *parser) braces() Expr {
	start := p.next().Start
	if p.accept(RBrace) {
		return &Dict{ExprNode: p.exprFrom(start)}
	}
	p.rejectUnpacking()
	x := p.namedExpr()
	if p.atClause() {
		return p.comprehension(start, "set", nil, x, RBrace)
	}
	if !p.accept(Colon) {
		items := p.items(x, RBrace)
		return &Set{p.exprFrom(start), items}
	}
	value := p.expr()
	if p.atClause() {
		return p.comprehension(start, "dict", x, value, RBrace)
	}
	d := &Dict{Keys: []Expr{x}, Values: []Expr{value}}
	for p.more(RBrace) && !p.rejectUnpacking() {
		d.Keys = append(d.Keys, p.expr())
		p.expect(Colon)
		d.Values = append(d.Values, p.expr())
	}
	d.ExprNode = p.exprFrom(start)
	return d
}

func (p *parser) atClause() bool { return p.at(KwFor) || p.at(KwAsync) }

// comprehension parses the clauses and the closing bracket, which is EOF if the brackets are a call's.
func (p *parser) comprehension(start source.Pos, kind string, key, item Expr, closer Kind) Expr {
	c := &Comprehension{Kind: kind, Key: key, Item: item}
	p.enter()
	defer p.leave()
	for p.atClause() {
		t := p.next()
		if t.Kind == KwAsync {
			p.expect(KwFor)
		}
		if len(c.Clauses) == MaxNesting {
			p.fail(t.Span, "a comprehension may have %d loops at most", MaxNesting)
		}
		clause := Clause{Target: p.target(), Async: t.Kind == KwAsync}
		p.expect(KwIn)
		clause.Iter = p.binary(OrPrecedence)
		for p.accept(KwIf) {
			clause.Ifs = append(clause.Ifs, p.binary(OrPrecedence))
		}
		c.Clauses = append(c.Clauses, clause)
	}
	if closer != EOF {
		p.expect(closer)
	}
	c.ExprNode = p.exprFrom(start)
	return c
}
