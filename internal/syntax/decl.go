package syntax

import (
	"slices"

	"github.com/viper/viper/internal/source"
)

func isPrefix(word string) bool {
	switch word {
	case "export", "extern", "static", "inline", "virtual", "novirtual", "comptime", "thread_local":
		return true
	}
	return false
}

// countPrefixes returns the number of prefix words here. The x in "static x = 1" may itself be spelled like one.
func (p *parser) countPrefixes() int {
	n := 0
	for p.isPrefixAt(n) {
		n++
	}
	return n
}

func (p *parser) isPrefixAt(n int) bool {
	word, next := p.word(n), p.peek(n+1)
	if p.peek(n) == KwAsync {
		return next == KwDef
	}
	return (isPrefix(word) || word == "shared") && (next == Ident || next == KwDef || next == KwClass || next == KwAsync)
}

func (p *parser) prefixes(n int) []*Name {
	var names []*Name
	for range n {
		if p.at(KwAsync) {
			names = append(names, &Name{ExprNode: ExprNode{p.next().Span}, ID: "async"})
		} else {
			names = append(names, p.name())
		}
	}
	return names
}

func (p *parser) checkPrefixes(prefixes []*Name, what string, allowed ...string) {
	for i, prefix := range prefixes {
		if !slices.Contains(allowed, prefix.ID) {
			p.errorf(prefix.Span, "'%s' does not apply to %s", prefix.ID, what)
			return
		}
		if slices.ContainsFunc(prefixes[:i], func(n *Name) bool { return n.ID == prefix.ID }) {
			p.errorf(prefix.Span, "'%s' is repeated", prefix.ID)
			return
		}
	}
}

// declaration parses a function or a type, or returns nil if neither starts here.
func (p *parser) declaration(decorators []Expr) Stmt {
	start, n := p.tok.Start, p.countPrefixes()
	word := p.word(n)
	if kind := p.peek(n); kind == KwDef || kind == KwClass {
		word = p.spelled(p.tokens[p.index+n])
	} else if p.peek(n+1) != Ident {
		return nil
	}
	switch word {
	case "define":
		if p.peek(n+2) == LParen || p.peek(n+2) == LBracket {
			return p.function(start, decorators, p.prefixes(n+1))
		}
	case "def", "fn", "fun", "func", "function":
		prefixes := p.prefixes(n)
		p.checkPrefixes(prefixes, "a function", "export", "extern", "static", "inline", "virtual", "novirtual", "comptime", "async")
		p.next()
		return p.function(start, decorators, prefixes)
	case "class", "struct", "union", "enum", "renum", "interface":
		return p.typeDecl(start, decorators, p.prefixes(n))
	}
	return nil
}

func (p *parser) decorated() Stmt {
	start := p.tok.Start
	var decorators []Expr
	for p.accept(At) {
		x := p.namedExpr()
		if p.endLine() {
			decorators = append(decorators, x)
		}
	}
	if s := p.declaration(decorators); s != nil {
		return s
	}
	if n := p.countPrefixes(); p.peek(n) != Ident || p.peek(n+1) != Colon {
		if decorators != nil {
			p.errorf(decorators[len(decorators)-1].Range(), "a decorator must be followed by a function, a type or a variable")
		}
		return &BadStmt{p.stmtFrom(start)}
	}
	s := p.assignment(p.prefixes(p.countPrefixes()))
	if variable, ok := s.(*AnnAssign); ok {
		variable.Decorators = decorators
	}
	p.finishLine()
	return s
}

func (p *parser) function(start source.Pos, decorators []Expr, prefixes []*Name) Stmt {
	f := &FuncDecl{Decorators: decorators, Prefixes: prefixes, Name: p.name(), TypeParams: p.typeParams()}
	if p.expect(LParen); !p.failed {
		f.Params = p.params(RParen)
	}
	if p.accept(Arrow) {
		f.Result = p.expr()
	}
	if !p.at(Colon) && !p.at(Newline) {
		p.expected("'->' or ':'")
	}
	if f.Broken = p.failed; f.Broken {
		f.Result = p.bad(start)
	}
	if p.at(Newline) && p.peek(1) != Indent && !p.failed {
		p.finishLine()
	} else {
		f.Body = p.blockOf(false)
	}
	f.StmtNode = p.stmtFrom(start)
	if f.Name.ID == "" {
		return &BadStmt{f.StmtNode}
	}
	return f
}

// blockOf parses the body of a type or of a function.
func (p *parser) blockOf(isType bool) []Stmt {
	outer := p.inType
	p.inType = isType
	body := p.block()
	p.inType = outer
	return body
}

func (p *parser) typeParams() []TypeParam {
	var params []TypeParam
	for more := p.accept(LBracket); more; more = p.more(RBracket) {
		if p.at(Star) || p.at(StarStar) {
			p.errorf(p.next().Span, "Viper has no variadic type parameters")
		}
		param := TypeParam{Name: p.name()}
		if p.accept(Colon) {
			param.Bound = p.expr()
		}
		if p.at(Equals) {
			p.errorf(p.next().Span, "Viper has no defaults for type parameters")
			p.expr()
		}
		params = append(params, param)
	}
	return params
}

// params parses parameters and closer, which is the colon of a lambda or a parenthesis.
func (p *parser) params(closer Kind) []*Param {
	var params []*Param
	var star Token // the * or *args that has been passed
	defaults := false
	for more := !p.accept(closer); more; more = p.more(closer) {
		t := p.tok
		switch {
		case t.Kind == Slash && p.spelled(t) == "/":
			p.errorf(p.next().Span, "Viper has no positional-only parameters").Hint("remove the '/'")
			continue
		case t.Kind == StarStar && star.Kind == Star && closer == RParen:
			p.next()
			param := p.param(closer)
			param.Start, param.Keywords, param.KeywordOnly = t.Start, true, true
			params = append(params, param)
			continue
		case t.Kind == StarStar:
			p.errorf(p.next().Span, "Viper has no '**kwargs' parameters").Hint("name each parameter, or take a dict")
			p.param(closer)
			continue
		case t.Kind == Star || t.Kind == Ellipsis:
			if p.next(); star.Kind != EOF {
				p.errorf(t.Span, "a parameter list may have only one '*' or '...'")
			}
			star = t
		}
		var param *Param
		switch {
		case t.Kind == Ellipsis:
			param = &Param{Span: t.Span, Variadic: true}
			if p.peek(0) != closer && p.peek(1) != closer {
				p.errorf(t.Span, "'...' must be the last parameter")
			}
		case t.Kind == Star && !p.at(Ident):
			if !p.at(Comma) || p.peek(1) == closer {
				p.errorf(t.Span, "a named parameter must follow a bare '*'")
			}
			continue
		case t.Kind == Star:
			param = p.param(closer)
			if param.Start, param.Variadic = t.Start, true; param.Default != nil {
				p.errorf(param.Default.Range(), "a variadic parameter cannot have a default")
			}
		default:
			param = p.param(closer)
			param.KeywordOnly = star.Kind != EOF
			if defaults && param.Default == nil && !param.KeywordOnly {
				p.errorf(param.Span, "a parameter without a default cannot follow one with a default")
			}
			defaults = param.Default != nil
		}
		params = append(params, param)
	}
	return params
}

func (p *parser) param(closer Kind) *Param {
	start := p.tok.Start
	param := &Param{Move: p.peek(1) == Ident && p.acceptWord("move"), Name: p.name()}
	if closer != Colon && p.accept(Colon) {
		param.Type = p.annotation()
	}
	if p.accept(Equals) {
		param.Default = p.expr()
	}
	param.Span = p.spanFrom(start)
	return param
}

func (p *parser) typeDecl(start source.Pos, decorators []Expr, prefixes []*Name) Stmt {
	p.checkPrefixes(prefixes, "a type", "virtual", "novirtual", "shared", "static", "export")
	d := &TypeDecl{Decorators: decorators, Prefixes: prefixes, KeywordAt: p.tok.Start}
	d.Keyword = p.spelled(p.next())
	d.Name, d.TypeParams = p.name(), p.typeParams()
	if p.at(LParen) {
		for _, arg := range p.arguments() {
			if arg.Name != nil {
				p.errorf(arg.Name.Span, "Viper has no class keywords such as '%s='", clip(arg.Name.ID))
			} else {
				d.Bases = append(d.Bases, arg.Value)
			}
		}
	}
	if p.failed {
		d.Bases = []Expr{p.bad(start)}
	}
	d.Body = p.blockOf(true)
	d.StmtNode = p.stmtFrom(start)
	if d.Name.ID == "" {
		return &BadStmt{d.StmtNode}
	}
	return d
}

func (p *parser) typedef() Stmt {
	start := p.next().Start
	name := p.name()
	if p.at(LBracket) {
		p.fail(p.tok.Span, "a type alias cannot have type parameters")
	}
	p.expect(Equals)
	aliased := p.expr()
	return &Typedef{p.stmtFrom(start), name, aliased}
}

func (p *parser) define() Stmt {
	start := p.next().Start
	d := &Define{Name: p.name()}
	if p.accept(Colon) {
		d.Type = p.annotation()
	}
	p.expect(Equals)
	d.Value = p.exprList()
	d.StmtNode = p.stmtFrom(start)
	return d
}

func (p *parser) module() Stmt {
	start := p.next().Start
	m := &ModuleDecl{Name: p.name(), TypeParams: p.typeParams()}
	if p.accept(LParen) {
		m.Params = p.params(RParen)
	}
	if p.acceptWord("extends") {
		m.Extends = p.expr()
	}
	m.StmtNode = p.stmtFrom(start)
	return m
}
