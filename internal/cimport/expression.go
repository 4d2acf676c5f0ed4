package cimport

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, "<=": 7, ">": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

// count evaluates a length, a width or an alignment.
func (p *parser) count(tokens []token) (n int64, err error) {
	err = p.within(tokens, func(q *parser) {
		v := q.integerConstant()
		if n = v.n.Int64(); !v.n.IsInt64() || n < 0 || n > layout.MaxObjectSize {
			q.fail("%d is out of range here", v.n)
		}
	})
	return n, err
}

func (p *parser) integerConstant() value {
	v := p.load(p.conditional())
	if v.why == errRuntime || !v.typ.isInteger() { //nolint:errorlint // only the bare reason lacks a position
		p.fail("expected an integer constant")
	}
	check(v.why)
	return v
}

func (p *parser) expression() value {
	v := p.assignment()
	for p.accept(",") {
		why := p.load(v).why
		v = p.load(p.assignment())
		v.why = cmp.Or(why, v.why)
	}
	return v
}

func (p *parser) conditional() value {
	defer p.nest()()
	test := p.binary(1)
	if !p.accept("?") {
		return test
	}
	test = p.needScalar(p.load(test))
	yes := test
	if p.peek() != ":" {
		yes = p.expression()
	}
	p.expect(":")
	no := p.conditional()
	chosen := no
	if test.isTrue() {
		chosen = yes
	}
	if test.why == nil && chosen.isText() {
		return chosen
	}
	a, b := p.load(yes).typ, p.load(no).typ
	switch {
	case a.isVoid() || b.isVoid():
		a = basic(types.Void)
	case b.kind == pointer && (a.kind != pointer || p.load(yes).isNull()):
		a = b
	case a.isInteger() || a.isFloat():
		a = p.common(a, b)
	}
	chosen = p.convert(p.load(chosen), a)
	chosen.why = cmp.Or(test.why, chosen.why)
	return chosen
}

func (p *parser) binary(lowest int) value {
	left := p.unary()
	for precedence[p.peek()] >= lowest {
		op := p.next()
		right := p.load(p.binary(precedence[op] + 1))
		if op == "&" && right.why == nil && right.typ.isInteger() && right.n.Sign() >= 0 {
			left = p.pass(left, p.common(right.typ, right.typ)) // as in S_ISDIR: the mask leaves no other bits
		}
		left = p.operate(op, p.load(left), right)
	}
	return left
}

func (p *parser) unary() value {
	defer p.nest()()
	switch op := cmp.Or(p.keyword(), p.peek()); {
	case p.accept("__extension__"):
		return p.unary()
	case op == "sizeof", op == "_Alignof", op == "__alignof__":
		return p.sizeof()
	case op == "(" && p.startsType(1):
		return p.cast()
	case p.accept("*"):
		return p.dereference(p.unary())
	case p.accept("&"):
		v := p.unary()
		if !v.place && v.typ.kind != function {
			p.fail("it takes the address of something that has none")
		}
		p.noteAddress(v)
		p.noteChange(v, "takes its address")
		return value{typ: pointerTo(v.typ), n: v.n, why: v.why}
	case p.accept("++"), p.accept("--"):
		return p.stepped(p.unary())
	case p.accept("!"):
		v := p.needScalar(p.load(p.unary()))
		return truth(!v.isTrue(), v.why)
	case op == "+", op == "-", op == "~":
		p.next()
		v := p.load(p.unary())
		v = p.convert(v, p.common(v.typ, v.typ))
		if op == "+" {
			return v
		}
		return p.operate(map[string]string{"-": "*", "~": "^"}[op], v, integer(basic(types.Int32), big.NewInt(-1)))
	}
	return p.postfix(p.primary())
}

func (p *parser) sizeof() value {
	op := keywords[p.next()]
	var t *ctype
	if p.peek() == "(" && p.startsType(1) {
		t = p.typeOf(p.group("(", ")"))
	} else {
		t = p.unary().typ
	}
	p.checkMeasured(t)
	size, align, err := measure(p.target, t)
	check(err)
	switch elem := t.innermost(); {
	case op == "sizeof" && (size > layout.Limit(p.target) || t.kind == array && t.length == types.Flexible):
		p.fail("it takes the size of an array that has no length or is too large")
	case op == "sizeof":
	case op == "__alignof__" && elem.kind == scalar && t.typedefAlign() == 0: // what gcc prefers, outside a record
		size = layout.Size(p.target, elem.basic)
	default:
		size = align
	}
	return integer(p.size, big.NewInt(size))
}

func (p *parser) cast() value {
	t := p.typeOf(p.group("(", ")"))
	if p.peek() == "{" {
		return p.postfix(p.compoundLiteral(t))
	}
	v := p.unary()
	p.checkCast(v, t)
	switch {
	case t.kind == pointer && v.isText() && t.elem.plainChar:
		v.typ = t
		return v
	case t.kind == pointer:
		return p.convert(p.pass(v, pointerTo(basic(types.Void).qualified(t.elem.isConst, false))), t)
	}
	return p.convert(p.pass(v, t), t)
}

func (p *parser) compoundLiteral(t *ctype) value {
	start := p.at
	for _, word := range p.group("{", "}") {
		if e := p.names[word.Text]; p.use == nil && e != nil && (e.kind == object || e.kind == argument) {
			p.fail("its initialiser is not constant")
		}
	}
	t = p.completed(t, p.tokens[start:p.at])
	if p.use != nil {
		p.initialised(t, p.tokens[start:p.at])
	}
	return value{typ: t, place: true, literal: true, why: errRuntime, root: &entity{isLocal: true}}
}

// pass loads a value that is wanted as type t. A macro's argument learns its type from this.
func (p *parser) pass(v value, t *ctype) value {
	e := v.entity
	if e == nil || e.kind != argument {
		return p.load(v)
	}
	if e.typ != nil && (e.typ.kind != t.kind || e.typ.basic != t.basic || e.typ.record != t.record) {
		p.fail("it uses its parameter %s as two types", e.name)
	}
	e.typ = cmp.Or(e.typ, t)
	return value{typ: t, why: errRuntime}
}

func (p *parser) dereference(v value) value {
	address := p.load(v)
	if address.typ.kind != pointer {
		p.fail("it follows something that is not a pointer")
	}
	result := value{typ: address.typ.elem, n: address.n, why: address.why, place: true}
	if !v.place {
		result.getter = v.getter
	}
	return result
}

func (p *parser) postfix(v value) value {
	for {
		switch {
		case p.accept("["):
			v = p.dereference(p.operate("+", p.load(v), p.load(p.expression())))
			p.expect("]")
		case p.accept("->"):
			v = p.member(p.dereference(v))
		case p.accept("."):
			v = p.member(v)
		case p.accept("("):
			v = p.call(v)
		case p.accept("++"), p.accept("--"):
			v = p.stepped(v)
		default:
			return v
		}
	}
}

func (p *parser) member(v value) value {
	_, err := v.typ.shape()
	check(err)
	name := p.name()
	if p.names[name] != nil && p.names[name].given != nil {
		p.failArgument(p.names[name].given, `names a member, so it must be a literal such as "next"`)
	}
	t, offset, width := findMember(v.typ, name)
	if t == nil && v.typ.kind == tagged && v.typ.record.viper != nil {
		p.fail("it uses a member %s, and C sees only the plain fields of %s", name, v.typ)
	} else if t == nil {
		p.fail("it uses a member %s that is not there", name)
	}
	bitField := width > 0
	if bitField && width < 32 && t.basic != types.Bool {
		t = basic(types.Int32).qualified(t.isConst, t.isVolatile) // which C promotes it to
	}
	result := value{typ: t.qualified(v.typ.isConst, v.typ.isVolatile), place: v.place && !bitField, why: v.why}
	result.bitField, result.root = v.place && bitField, v.root
	if bitField || !v.place {
		result.why = errRuntime
	} else if v.why == nil {
		result.n = new(big.Int).Add(v.n, big.NewInt(offset))
	}
	return result
}

// findMember returns a member's type, or nil. Only a bit-field has a width.
func findMember(t *ctype, name string) (found *ctype, offset int64, width int) {
	if t.kind != tagged {
		return nil, 0, 0
	}
	for i, f := range t.record.shape.Fields {
		if f.Name == name {
			return t.record.members[i], f.Offset, f.Width
		}
		if f.Embedded {
			if found, offset, width = findMember(t.record.members[i], name); found != nil {
				return found, f.Offset + offset, width
			}
		}
	}
	return nil, 0, 0
}

func (p *parser) call(callee value) value {
	f := p.load(callee).typ.elem
	if f == nil || f.kind != function {
		p.fail("it calls something that is not a function")
	}
	count := 0
	for more := p.peek() != ")"; more; more = p.accept(",") {
		if v := p.assignment(); count < len(f.params) {
			p.checkAssignable(p.pass(v, f.params[count].typ), f.params[count].typ)
			if v.entity != nil && v.entity.kind == argument {
				v.entity.isPassed = true
			}
		} else {
			p.load(v)
		}
		count++
	}
	p.expect(")")
	if count < len(f.params) || count > len(f.params) && !f.variadic {
		p.fail("it passes %d arguments to a function that takes %d", count, len(f.params))
	}
	p.noteAction()
	result := value{typ: f.elem, why: errRuntime, returned: true}
	if count == 0 && callee.typ.kind == function {
		result.getter = callee.entity
	}
	return result
}

func (p *parser) primary() value {
	switch text := p.peek(); {
	case text == "(" && p.look(1) == "{" && p.use != nil:
		return p.statementExpression()
	case text == "_Generic":
		return p.generic()
	case p.accept("("):
		v := p.expression()
		p.expect(")")
		return v
	case strings.HasSuffix(text, `"`):
		return p.stringLiteral()
	case strings.HasSuffix(text, "'"):
		return p.character()
	case text != "" && text[0] >= '0' && text[0] <= '9', len(text) > 1 && text[0] == '.' && text != "...":
		return p.number()
	case isBuiltin(text) && p.names[text] == nil:
		return p.builtin()
	case !isName(text):
		p.unexpected("a value")
	}
	e := p.names[p.peek()]
	if e == nil || e.kind == typedef {
		p.fail("%s is not a value that the header declares", p.peek())
	}
	p.next()
	switch e.kind {
	case enumerator:
		return *e.value
	case argument:
		return value{typ: brokenBy(p.errorf("nothing says what type its parameter %s has", e.name)), entity: e}
	}
	if e.given != nil {
		p.noteMention(e.given)
	}
	return value{typ: e.typ, entity: e, root: e, place: e.typ.kind != function, why: errRuntime}
}
