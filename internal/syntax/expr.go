package syntax

import "github.com/viper/viper/internal/source"

// Precedence says how tightly an infix operator binds.
type Precedence uint8

// The precedences, loosest first.
const (
	NotInfix Precedence = iota
	OrPrecedence
	AndPrecedence
	notPrecedence
	ComparePrecedence
	pipePrecedence
	caretPrecedence
	ampPrecedence
	shiftPrecedence
	sumPrecedence
	productPrecedence
)

var precedences = [KwWith + 1]Precedence{
	KwOr: OrPrecedence, KwAnd: AndPrecedence,
	Relation: ComparePrecedence, KwIn: ComparePrecedence, KwIs: ComparePrecedence, KwNot: ComparePrecedence,
	Pipe: pipePrecedence, Caret: caretPrecedence, Amp: ampPrecedence, Shift: shiftPrecedence,
	Sign: sumPrecedence, Star: productPrecedence, Slash: productPrecedence, At: productPrecedence,
}

// Precedence is that of k between two operands. The power operator, which binds like a prefix, has none.
func (k Kind) Precedence() Precedence { return precedences[k] }

// startsOperand reports whether k can start an expression and cannot continue one.
func (k Kind) startsOperand() bool {
	switch k {
	case Ident, Int, Float, String, FStart, Constant, LBrace, Ellipsis, Tilde, KwLambda, KwAwait, KwYield:
		return true
	}
	return false
}

func (k Kind) startsExpr() bool {
	switch k {
	case LParen, LBracket, Sign, Star, StarStar, Amp, KwNot:
		return true
	}
	return k.startsOperand()
}

// exprList parses an expression, or a tuple without parentheses.
func (p *parser) exprList() Expr { return p.listOf((*parser).namedExpr) }

// target parses what a for loop binds, which stops before "in".
func (p *parser) target() Expr {
	return p.listOf(func(p *parser) Expr { return p.binary(pipePrecedence) })
}

func (p *parser) listOf(item func(*parser) Expr) Expr {
	start := p.tok.Start
	x := item(p)
	if !p.at(Comma) {
		return x
	}
	mark := p.exprs.mark()
	p.exprs.push(x)
	for p.accept(Comma) && p.tok.Kind.startsExpr() {
		p.exprs.push(item(p))
	}
	return &Tuple{p.exprFrom(start), p.exprs.since(mark)}
}

func (p *parser) namedExpr() Expr {
	if !p.at(Ident) || p.peek(1) != ColonEquals {
		return p.expr()
	}
	name := p.name()
	p.next()
	value := p.expr()
	return &Walrus{p.exprFrom(name.Start), name, value}
}

// annotation parses a type that "=" may follow, so that "*=" is a star and an equals sign.
func (p *parser) annotation() Expr {
	outer := p.inAnnotation
	p.inAnnotation = true
	x := p.expr()
	p.inAnnotation = outer
	return x
}

func (p *parser) expr() Expr {
	p.enter()
	defer p.leave()
	if p.at(KwLambda) {
		return p.lambda()
	}
	start := p.tok.Start
	x := p.binary(OrPrecedence)
	switch {
	case p.inPattern && p.accept(KwAs):
		name := p.name()
		return &AsPattern{p.exprFrom(start), x, name}
	case !p.inPattern && p.accept(KwIf):
		cond := p.binary(OrPrecedence)
		p.expect(KwElse)
		otherwise := p.expr()
		return &Conditional{p.exprFrom(start), cond, x, otherwise}
	}
	return x
}

func (p *parser) lambda() Expr {
	start := p.next().Start
	params := p.params(Colon)
	body := p.expr()
	return &Lambda{p.exprFrom(start), params, body}
}

// binary parses operators that bind at least as tightly as lowest.
func (p *parser) binary(lowest Precedence) Expr {
	start, outer := p.tok.Start, p.height
	p.height = 0
	var x Expr
	if p.at(KwNot) && lowest <= notPrecedence {
		p.next()
		p.enter()
		x = p.binary(notPrecedence)
		p.leave()
		x = &Unary{p.exprFrom(start), "not", x}
	} else {
		x = p.unary()
	}
	for precedence := p.tok.Kind.Precedence(); precedence >= lowest; precedence = p.tok.Kind.Precedence() {
		if precedence == ComparePrecedence {
			x = p.comparison(start, x)
		} else {
			op := p.spelled(p.next())
			x = p.newBinary(start, op, x, p.binary(precedence+1))
		}
		p.link()
	}
	p.height = max(p.height, outer)
	return x
}

func (p *parser) newBinary(start source.Pos, op string, x, y Expr) Expr {
	b := p.binaries.new()
	*b = Binary{p.exprFrom(start), op, x, y}
	return b
}

func (p *parser) comparison(start source.Pos, first Expr) Expr {
	var ops []string
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.tok.Kind.Precedence() == ComparePrecedence {
		op := p.spelled(p.next())
		if op == "not" {
			p.expect(KwIn)
			op = "not in"
		} else if op == "is" && p.accept(KwNot) {
			op = "is not"
		}
		ops = append(ops, op)
		p.exprs.push(p.binary(pipePrecedence))
	}
	return &Compare{p.exprFrom(start), ops, p.exprs.since(mark)}
}

// unary parses signs and powers. As in Python -x ** 2 is -(x ** 2), but *p ** 2 is (*p) ** 2.
func (p *parser) unary() Expr {
	start := p.tok.Start
	if p.at(Sign) || p.at(Tilde) {
		op := p.spelled(p.next())
		x := p.nested((*parser).unary)
		return &Unary{p.exprFrom(start), op, x}
	}
	x := p.indirection()
	if p.accept(StarStar) {
		return p.newBinary(start, "**", x, p.nested((*parser).unary))
	}
	return x
}

func (p *parser) nested(rule func(*parser) Expr) Expr {
	p.enter()
	defer p.leave()
	if p.failed { // the token that chose the rule is gone
		return p.bad(p.tok.Start)
	}
	return rule(p)
}

func (p *parser) indirection() Expr {
	switch t := p.tok; t.Kind {
	case Star, Amp, KwAwait:
		p.next()
		x := p.nested((*parser).indirection)
		return &Unary{p.exprFrom(t.Start), p.spelled(t), x}
	case StarStar:
		p.next()
		p.enter()
		x := p.nested((*parser).indirection)
		p.leave()
		return &Unary{p.exprFrom(t.Start), "*", &Unary{p.exprFrom(t.Start + 1), "*", x}}
	case Sign, Tilde:
		return p.unary()
	}
	return p.starred()
}

// starred parses an operand with its postfix operators and pointer stars.
func (p *parser) starred() Expr {
	start, outer := p.tok.Start, p.height
	p.height = 0
	x := p.stars(start, p.qualified())
	p.height = max(p.height, outer)
	return x
}

// postfix parses what follows the operand x, up to and including the first call if once is set.
func (p *parser) postfix(start source.Pos, x Expr, once bool) Expr {
	for {
		switch p.tok.Kind {
		case Dot:
			x = p.attribute(start, x)
		case LBracket:
			x = p.subscript(start, x)
		case LParen:
			args := p.arguments()
			call := p.calls.new()
			*call = Call{p.exprFrom(start), x, args}
			if x = call; once {
				return x
			}
		default:
			return x
		}
		p.link()
	}
}

func (p *parser) attribute(start source.Pos, x Expr) Expr {
	dot := p.next()
	var name *Name
	switch {
	case p.at(Ident), p.at(KwAs):
		name = p.takeName()
	case p.tok.Kind.IsKeyword() && !p.spaced(0):
		name = p.name()
	default:
		name = &Name{ExprNode: p.exprFrom(dot.End)}
		if !p.at(Illegal) {
			p.errorf(dot.Span, "expected a name after '.'")
		}
		p.unfinished = true
	}
	a := p.attrs.new()
	*a = Attr{p.exprFrom(start), x, name}
	return a
}

func (p *parser) subscript(start source.Pos, x Expr) Expr {
	p.next()
	mark := p.exprs.mark()
	for more := true; more; more = p.more(RBracket) {
		p.exprs.push(p.slice())
	}
	return &Index{p.exprFrom(start), x, p.exprs.since(mark)}
}

func (p *parser) slice() Expr {
	start := p.tok.Start
	var low Expr
	if !p.at(Colon) {
		if low = p.namedExpr(); !p.at(Colon) {
			return low
		}
	}
	s := &Slice{Low: low}
	for _, part := range []*Expr{&s.High, &s.Step} {
		if p.accept(Colon) && p.tok.Kind.startsExpr() {
			*part = p.expr()
		}
	}
	s.ExprNode = p.exprFrom(start)
	return s
}

// more consumes what follows an item of a list, and reports whether another item comes before closer.
func (p *parser) more(closer Kind) bool {
	if p.accept(Comma) {
		return !p.accept(closer)
	}
	if !p.accept(closer) {
		gap, forgotten := p.spanFrom(p.tokens[p.index-1].End), p.tok.Kind.startsOperand()
		if d := p.expected("',' or '" + spelling[closer] + "'"); forgotten {
			d.Replace(gap, ",", "add a comma")
		}
	}
	return false
}

func (p *parser) arguments() []Arg {
	p.next()
	mark, named := p.args.mark(), false
	for more := !p.accept(RParen); more; more = p.more(RParen) {
		var arg Arg
		if p.peek(1) == Equals && (p.at(Ident) || p.tok.Kind.IsKeyword()) {
			arg.Name, named = p.name(), true
			p.accept(Equals)
		}
		start, spread := p.tok.Start, p.at(Star) || p.at(StarStar)
		arg.Value = p.namedExpr()
		if p.atClause() {
			arg.Value = p.comprehension(start, "generator", nil, arg.Value, EOF)
			if arg.Name != nil || p.args.mark() > mark || p.at(Comma) {
				p.errorf(arg.Value.Range(), "a generator expression needs parentheses unless it is the only argument")
			}
		}
		if named && arg.Name == nil && !spread {
			p.errorf(arg.Value.Range(), "a positional argument cannot follow a keyword argument")
			named = false
		}
		p.args.push(arg)
	}
	return p.args.since(mark)
}
