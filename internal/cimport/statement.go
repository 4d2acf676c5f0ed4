package cimport

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/types"
)

// This file reads the statements of a macro's expansion. It only checks them: the C compiler runs them.

func noValue() value { return value{typ: basic(types.Void), why: errRuntime} }

// statementExpression reads GNU C's ({ … }), whose value is that of its last statement.
func (p *parser) statementExpression() value {
	p.expect("(")
	v := p.block()
	p.expect(")")
	return value{typ: v.typ, why: errRuntime, returned: v.returned}
}

func (p *parser) block() value {
	defer p.enterScope()()
	p.expect("{")
	last := noValue()
	for !p.accept("}") {
		last = p.statement()
	}
	loaded := p.load(last)
	loaded.returned = last.returned
	return loaded
}

// enterScope makes what is declared last until its result is called.
func (p *parser) enterScope() func() {
	outer := p.use.hidden
	p.use.hidden = map[string]*entity{}
	return func() {
		maps.Copy(p.names, p.use.hidden)
		p.use.hidden = outer
	}
}

func (p *parser) startsDeclaration() bool {
	ahead := 0
	for p.look(ahead) == "__extension__" {
		ahead++
	}
	return p.look(ahead) == "__auto_type" || p.startsType(ahead)
}

// statement reads one statement, and gives its value if it is an expression.
func (p *parser) statement() value {
	defer p.nest()()
	switch word := p.peek(); {
	case word == "{":
		p.block()
	case word == "return", word == "goto":
		p.fail("it has a %s, which would leave the function that uses it", word)
	case word == "break", word == "continue":
		if p.use.breakable == 0 {
			p.fail("it has a %s, which is for a loop around it", word)
		}
		p.next()
		p.expect(";")
	case p.accept("if"):
		p.test()
		p.statement()
		if p.accept("else") {
			p.statement()
		}
	case p.accept("switch"):
		p.test()
		p.loopBody()
	case word == "case", word == "default":
		p.until(":")
		p.expect(":")
	case word == "while", word == "do", word == "for":
		p.loop()
	case p.keyword() == "asm":
		p.assembly()
	case p.accept(";"), p.keyword() == "_Static_assert" && p.skipOther():
	case p.startsDeclaration():
		p.localDeclaration()
	default:
		v := p.expression()
		p.expect(";")
		return v
	}
	return noValue()
}

func (p *parser) test() value {
	p.expect("(")
	v := p.needScalar(p.load(p.expression()))
	p.expect(")")
	return v
}

func (p *parser) loopBody() {
	if p.at == len(p.tokens)-1 {
		p.fail("it is only the head of a loop, and a call cannot give it a body")
	}
	p.use.breakable++
	p.statement()
	p.use.breakable--
}

// loop reads a loop, and notes the arguments that it evaluates again and again.
func (p *parser) loop() {
	defer p.enterScope()()
	first, repeats := len(p.use.mentions), true
	switch p.next() {
	case "while":
		p.test()
		p.loopBody()
	case "do":
		p.loopBody()
		p.expect("while")
		repeats = !p.test().isNull()
		p.expect(";")
	default:
		p.expect("(")
		p.statement()
		first = len(p.use.mentions)
		p.statement()
		if p.peek() != ")" {
			p.expression()
		}
		p.expect(")")
		p.loopBody()
	}
	for _, given := range p.use.mentions[first:] {
		if repeats && !given.IsFixed {
			p.needVariable(given, "evaluates it in a loop")
		}
	}
}

// assembly reads an asm statement, whose operands stand in parentheses.
func (p *parser) assembly() {
	p.until("(")
	p.expect("(")
	const outputs = 1
	for section := 0; !p.accept(")"); {
		switch p.peek() {
		case ":", "::":
			section += len(p.next())
		case "(":
			v := p.primary()
			p.noteAddress(v) // it may be wanted in memory
			if section == outputs {
				p.store(v, p.load(v))
			}
		default:
			p.next()
		}
	}
	p.noteAction()
	p.expect(";")
}

func (p *parser) localDeclaration() {
	for p.accept("__extension__") {
	}
	var spec specifiers
	if !p.accept("__auto_type") {
		spec = p.specifiers()
	}
	for more := p.peek() != ";"; more; more = p.accept(",") {
		attrs := spec.attributes
		name, build := p.declarator(&attrs)
		p.attributes(&attrs)
		if p.keyword() == "asm" { // a register's name
			p.next()
			p.group("(", ")")
		}
		var initialiser []token
		if p.accept("=") {
			initialiser = p.until(",", ";")
		}
		e := &entity{name: name, isLocal: !spec.static}
		if spec.typ == nil {
			e.typ = p.load(p.evaluate(initialiser)).typ.unqualified()
		} else {
			e.typ = p.completed(p.apply(attrs, spec.typ, build), initialiser)
		}
		if spec.typedef {
			e.kind = typedef
		}
		p.declareLocal(e)
		if initialiser != nil {
			p.initialised(e.typ, initialiser)
		}
	}
	p.expect(";")
}

func (p *parser) declareLocal(e *entity) {
	if _, isHidden := p.use.hidden[e.name]; !isHidden {
		p.use.hidden[e.name] = p.names[e.name]
	}
	p.names[e.name] = e
}

// expansion reads all of a macro's expansion, which ends in a semicolon. It gives a value if that is one expression.
func (p *parser) expansion() value {
	defer p.enterScope()()
	var values []value
	declares := false
	for p.peek() != "" {
		if !p.accept(";") {
			declares = p.startsDeclaration()
			values = append(values, p.statement())
		}
	}
	if declares {
		p.fail("it is a type or a declaration, which a call cannot give")
	}
	if len(values) != 1 {
		return noValue()
	}
	return values[0]
}

// hasStatic reports whether an expansion declares a variable that each use must have for itself.
func hasStatic(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.Text == "static" })
}
