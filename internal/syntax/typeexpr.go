package syntax

import "github.com/viper/viper/internal/source"

// This file holds the expressions that Python lacks, and the look-ahead that tells them from Python's own.

// qualified parses an operand with its postfix operators, or a form that starts with a soft keyword or an array length.
func (p *parser) qualified() Expr {
	start := p.tok.Start
	switch p.word(0) {
	case "const", "volatile", "bigend", "littlend":
		if p.startsType(1) {
			word := p.spelled(p.next())
			x := p.nested((*parser).qualified)
			return &Qualified{p.exprFrom(start), word, x}
		}
	case "__attribute__":
		if p.peek(1) == LParen && p.startsType(p.skip(1)) {
			return p.nested((*parser).attributed)
		}
	case "new":
		if p.startsType(1) {
			return p.postfix(start, p.nested((*parser).allocation), false)
		}
	case "comptime":
		if p.startsArgument(1) {
			p.next()
			x := p.nested((*parser).unary)
			return &Comptime{p.exprFrom(start), x}
		}
	}
	if p.startsArray(0) {
		return p.nested((*parser).arrayType)
	}
	x := p.operand()
	if paren, ok := x.(*Paren); ok && p.startsCastOperand() {
		if _, ok := paren.X.(*PointerType); ok {
			value := p.nested((*parser).unary)
			return &Cast{p.exprFrom(start), paren.X, value}
		}
	}
	return p.postfix(start, x, false)
}

// startsArgument reports whether the token n places ahead is the operand of a soft keyword before it.
// Only the space tells "comptime (a + b)" from a call of something named comptime.
func (p *parser) startsArgument(n int) bool {
	kind := p.peek(n)
	return kind.startsOperand() || (kind == LParen || kind == LBracket) && p.spaced(n)
}

func (p *parser) startsCastOperand() bool {
	return p.tok.Kind.startsExpr() && !p.at(LParen) && !p.at(KwNot) && p.pointerSuffix() == 0
}

// startsType reports whether a type starts n places ahead, where Python would allow no operand.
// Without a space, new[int](3) calls a generic function named new.
func (p *parser) startsType(n int) bool {
	if p.peek(n) == LBracket && !p.spaced(n) && p.peek(p.skip(n)) == LParen {
		return false
	}
	return p.peek(n) == Ident || p.peek(n) == String || p.startsArray(n)
}

// startsArray tells [2][3]T and [4](T*) from the lists in [1, 2][0] and [f, g][0](x).
func (p *parser) startsArray(n int) bool {
	lengths := 0
	for ; p.peek(n) == LBracket && lengths <= MaxNesting; lengths++ {
		n = p.skip(n)
	}
	if lengths == 0 {
		return false
	}
	if p.peek(n) == LParen {
		last := p.peek(p.skip(n) - 2)
		return lengths == 1 || last == Star || last == StarStar
	}
	return p.peek(n) == Ident || p.peek(n) == String
}

func (p *parser) arrayType() Expr {
	start := p.next().Start
	var length Expr
	if !p.at(RBracket) {
		length = p.expr()
	}
	p.expect(RBracket)
	elem := p.starred()
	return &ArrayType{p.exprFrom(start), length, elem}
}

func (p *parser) attributed() Expr {
	start := p.next().Start
	p.next()
	attrs := p.items(p.expr(), RParen)
	x := p.binary(pipePrecedence)
	return &Attributed{p.exprFrom(start), attrs, x}
}

func (p *parser) allocation() Expr {
	start := p.next().Start
	n := &New{}
	for {
		switch word := p.word(0); {
		case (word == "heap" || word == "stack" || word == "hlife" || word == "slife") && p.startsType(1):
			n.Words = append(n.Words, p.name())
		case word == "memgr" && n.Allocator == nil && p.peek(1) == LParen && p.startsType(p.skip(1)):
			p.seek(p.index + 2)
			n.Allocator = p.expr()
			p.accept(Comma)
			p.expect(RParen)
		default:
			n.X = p.allocatedType()
			n.ExprNode = p.exprFrom(start)
			return n
		}
	}
}

func (p *parser) allocatedType() Expr {
	if p.startsArray(0) || p.at(Ident) && p.peek(1) == Ident {
		return p.starred()
	}
	start := p.tok.Start
	return p.stars(start, p.postfix(start, p.operand(), true))
}

// pointerSuffix counts the tokens of a run of stars that no operand follows.
func (p *parser) pointerSuffix() int {
	n := 0
	for (p.peek(n) == Star || p.peek(n) == StarStar) && n <= MaxNesting {
		n++
	}
	switch p.peek(n) {
	case RParen, RBracket, RBrace, Comma, Equals, Colon, Pipe, Newline, Semicolon, Relation,
		KwIf, KwElse, KwFor, KwAs, KwIs, KwIn, KwAnd, KwOr:
		return n
	case OpEquals:
		if p.inAnnotation && p.spelled(p.tokens[p.index+n])[0] == '*' {
			return n + 1
		}
	}
	return 0
}

func (p *parser) stars(start source.Pos, x Expr) Expr {
	if !p.at(Star) && !p.at(StarStar) && !p.at(OpEquals) {
		return x
	}
	for range p.pointerSuffix() {
		stars := p.tok.Span
		if p.at(OpEquals) { // leave its equals sign behind
			stars.End--
			p.tok.Kind, p.tok.Start, p.cut = Equals, stars.End, stars.End
		} else {
			p.next()
		}
		for end := stars.Start + 1; end <= stars.End; end++ {
			x = &PointerType{ExprNode{source.Span{Start: start, End: end}}, x}
			p.height++
		}
	}
	p.checkChain()
	return x
}
