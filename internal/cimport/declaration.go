package cimport

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// declaration reads one declaration or function definition at file level.
func (p *parser) declaration() {
	if p.skipOther() {
		return
	}
	start := p.at
	spec := p.specifiers()
	for more := !p.accept(";"); more; {
		attrs := spec.attributes
		name, build := p.declarator(&attrs)
		if name == "" {
			p.unexpected("a name")
		}
		e := &entity{name: name, static: spec.static}
		if p.attributes(&attrs); p.keyword() == "asm" {
			p.next()
			p.expect("(")
			e.label = p.stringLiteral().text
			p.expect(")")
			p.attributes(&attrs)
		}
		e.typ, e.noReturn, e.threadLocal = p.apply(attrs, spec.typ, build), attrs.noReturn, attrs.threadLocal
		e.returnsTwice = attrs.returnsTwice
		switch {
		case spec.typedef:
			p.typedef(e, attrs)
		case p.peek() == "{":
			p.group("{", "}")
			e.definition = p.tokens[start:p.at]
			p.declare(e)
			return
		case p.accept("="):
			p.initialise(e, p.until(",", ";"))
			e.definition = p.tokens[start:p.at]
			fallthrough
		default:
			p.declare(e)
		}
		if more = p.accept(","); !more {
			p.expect(";")
		}
	}
}

// skipOther passes over what may stand in a list of declarations but declares nothing.
func (p *parser) skipOther() bool {
	for p.accept("__extension__") {
	}
	if word := p.keyword(); word == "_Static_assert" || word == "asm" {
		p.until(";")
		p.expect(";")
		return true
	}
	return p.accept(";")
}

func (p *parser) typedef(e *entity, attrs attributes) {
	if r := e.typ.record; e.typ.kind == tagged {
		r.transparent = r.transparent || attrs.transparent
		if r.tag == "" && r.alias == "" {
			r.alias = e.name
			// The record has no other name, so the typedef's alignment can be its own.
			if s := r.shape; s != nil && attrs.aligned > s.Align && s.Size%attrs.aligned == 0 {
				s.Aligned, s.Align, s.Demanded = attrs.aligned, attrs.aligned, attrs.aligned
			}
		}
	}
	if e.typ.enum != nil && e.typ.enum.Name == "" {
		e.typ.enum.Name = e.name
	}
	if attrs.aligned > 0 {
		e.typ = e.typ.clone()
		e.typ.aligned = attrs.aligned
	}
	e.kind, p.names[e.name] = typedef, e
}

// declare adds a variable or function, with what earlier declarations said of it.
func (p *parser) declare(e *entity) {
	if old := p.names[e.name]; old != nil && old.kind == object {
		e.static, e.noReturn = e.static || old.static, e.noReturn || old.noReturn
		e.returnsTwice = e.returnsTwice || old.returnsTwice
		if e.label == "" {
			e.label = old.label
		}
		if e.definition == nil {
			e.definition, e.value = old.definition, old.value
		}
		if old.typ.kind == broken || e.typ.kind == array && e.typ.length == types.Flexible || detail(old.typ) > detail(e.typ) {
			e.typ = old.typ
		}
	}
	p.names[e.name] = e
}

// detail scores how much a declaration says of a function's parameters.
func detail(t *ctype) int {
	score := len(t.params)
	for _, p := range t.params {
		if p.name != "" {
			score++
		}
	}
	return score
}

// initialise takes from an initialiser the length of an array, or the value of a constant.
func (p *parser) initialise(e *entity, tokens []token) {
	if e.typ.kind == array {
		if old := p.names[e.name]; old != nil && old.kind == object && old.typ.kind == array && e.typ.length == types.Flexible {
			e.typ = old.typ // which may have the length
		}
		e.typ = p.completed(e.typ, tokens)
		return
	}
	var v value
	err := p.within(tokens, func(q *parser) {
		v = q.conditional()
		if v.isText() {
			v.typ = e.typ
		} else {
			v = q.convert(q.load(v), e.typ)
		}
	})
	if err == nil && v.typ != nil && v.why == nil && e.typ.isConst && !e.typ.isVolatile && (!v.isText() || e.typ.kind == pointer) {
		e.value = &v
	}
}

// specifiers is the part of a declaration that its declarators share.
type specifiers struct {
	attributes
	typ             *ctype
	typedef, static bool
}

func (p *parser) specifiers() (s specifiers) {
	defer p.nest()()
	var words []string
	var isConst, isVolatile, atomic bool
	for {
		p.attributes(&s.attributes)
		word := p.keyword()
		switch word {
		case "struct", "union":
			s.typ = p.record()
		case "enum":
			s.typ = p.enum()
		case "typeof":
			p.next()
			s.typ = p.typeOf(p.group("(", ")"))
		case "_Atomic":
			atomic = true
			if p.next(); p.peek() == "(" {
				s.typ = p.typeOf(p.group("(", ")"))
			}
		case "void", "char", "short", "int", "long", "__int64", "__int128", "float", "double", "_Bool", "signed", "unsigned", "_Complex":
			words = append(words, word)
			p.next()
		case "const", "volatile", "typedef", "static", "ignored":
			isConst, isVolatile = isConst || word == "const", isVolatile || word == "volatile"
			s.typedef, s.static = s.typedef || word == "typedef", s.static || word == "static"
			p.next()
		default:
			named := slices.ContainsFunc(words, func(w string) bool { return w != "_Complex" })
			if s.typ == nil && !named && (words == nil || p.startsType(0)) {
				s.typ = p.namedType()
				continue
			}
			s.typ = p.combine(s.typ, words).qualified(isConst, isVolatile || atomic).atomic(atomic)
			if size, align, _ := measure(p.target, s.typ); atomic && size > align && size <= 16 && size&(size-1) == 0 {
				s.typ.aligned = size
			}
			return s
		}
	}
}

func (p *parser) namedType() *ctype {
	name := p.peek()
	switch e := p.names[name]; {
	case e != nil && e.kind == typedef:
		p.next()
		return e.typ
	case !isName(name):
		p.unexpected("a type")
	case p.skipped[name] != nil:
		p.next()
		return brokenBy(p.skipped[name])
	case name != "_BitInt" && !strings.HasPrefix(name, "__builtin_"):
		p.fail("unknown type name '%s'", name)
	}
	t := brokenBy(p.errorf("Viper has no type like %s", name))
	if p.next() == "_BitInt" {
		p.group("(", ")")
	}
	return t
}

// combine gives the type that keywords such as `unsigned long int` spell.
func (p *parser) combine(named *ctype, words []string) *ctype {
	has := func(word string) bool { return slices.Contains(words, word) }
	t, size := named, int64(4)
	switch first := slices.Index(words, "long"); {
	case named != nil && len(words) > 0 && !has("_Complex"):
		p.fail("two types in one declaration; is a ';' missing?")
	case named != nil:
	case has("void"):
		t = basic(types.Void)
	case has("_Bool"):
		t = basic(types.Bool)
	case has("float"):
		t = basic(types.Float32)
	case has("double") && first >= 0:
		t = p.longDouble
	case has("double"), has("_Complex") && len(words) == 1:
		t = basic(types.Float64)
	case has("__int128"):
		t = standIn("__int128", 16, 16)
	case has("char") && !has("signed") && !has("unsigned"):
		t = p.char
	case has("char"):
		size = 1
	case has("short"):
		size = 2
	case has("__int64"), first >= 0 && slices.Contains(words[first+1:], "long"):
		size = 8
	case first >= 0:
		size = p.target.LongSize
	}
	if t == nil {
		t = basic(types.IntOf(size, !has("unsigned")))
	}
	if has("_Complex") {
		size, align, err := measure(p.target, t)
		check(err)
		return standIn("_Complex", 2*size, align)
	}
	return t
}

// startsType reports whether a type name begins at a coming token.
func (p *parser) startsType(ahead int) bool {
	text := p.look(ahead)
	switch keywords[text] {
	case "":
		return p.names[text] != nil && p.names[text].kind == typedef
	case "sizeof", "_Alignof", "__alignof__", "asm":
		return false
	}
	return text != "__extension__"
}

func (p *parser) typeName() *ctype {
	spec := p.specifiers()
	name, build := p.declarator(&spec.attributes)
	if name != "" {
		p.fail("unexpected '%s'", name)
	}
	return p.apply(spec.attributes, spec.typ, build)
}

// typeOf gives the type that tokens name, or that of the expression that they form.
func (p *parser) typeOf(tokens []token) (t *ctype) {
	if err := p.within(tokens, func(q *parser) {
		if q.startsType(0) {
			t = q.typeName()
		} else {
			t = q.expression().typ
		}
	}); err != nil {
		return brokenBy(err)
	}
	return t
}

// declarator reads a declarator, which may lack a name. Its type is build applied to that of the specifiers.
func (p *parser) declarator(attrs *attributes) (name string, build func(*ctype) *ctype) {
	defer p.nest()()
	isConst, isVolatile, isAtomic := false, false, false
	isPointer := p.accept("*") || p.accept("^")
	for {
		p.attributes(attrs)
		word := p.keyword()
		if word != "const" && word != "volatile" && word != "_Atomic" && word != "ignored" {
			break
		}
		isConst, isVolatile = isConst || word == "const", isVolatile || word == "volatile" || word == "_Atomic"
		isAtomic = isAtomic || word == "_Atomic"
		p.next()
	}
	if isPointer || p.peek() == "*" {
		name, inner := p.declarator(attrs)
		if !isPointer {
			return name, inner
		}
		return name, func(t *ctype) *ctype { return inner(pointerTo(t).qualified(isConst, isVolatile).atomic(isAtomic)) }
	}

	inner := func(t *ctype) *ctype { return t }
	if isName(p.peek()) {
		name = p.next()
	} else if p.peek() == "(" && p.opensDeclarator() {
		p.next()
		name, inner = p.declarator(attrs)
		p.expect(")")
	}
	var suffixes []func(*ctype) *ctype
	for p.peek() == "(" || p.peek() == "[" && p.look(1) != "[" {
		defer p.nest()()
		if p.peek() == "(" {
			suffixes = append(suffixes, p.parameters())
		} else {
			suffixes = append(suffixes, p.dimension())
		}
	}
	return name, func(t *ctype) *ctype {
		for _, suffix := range slices.Backward(suffixes) {
			t = suffix(t)
		}
		return inner(t)
	}
}

// opensDeclarator tells `(*name)` from a list of parameters.
func (p *parser) opensDeclarator() bool {
	start := p.at
	defer func() { p.at = start }()
	p.next()
	for p.attributes(new(attributes)); p.keyword() == "ignored"; {
		p.next()
	}
	return p.peek() != ")" && p.peek() != "..." && !p.startsType(0)
}

func (p *parser) dimension() func(*ctype) *ctype {
	tokens := p.group("[", "]")
	length, err := int64(types.Flexible), error(nil)
	if len(tokens) > 0 {
		length, err = p.count(tokens)
	}
	return func(elem *ctype) *ctype {
		if err != nil { // as a parameter it is still a pointer
			return &ctype{kind: broken, why: err, elem: elem}
		}
		return arrayOf(elem, length)
	}
}

func (p *parser) parameters() func(*ctype) *ctype {
	var f ctype
	p.expect("(")
	for more := p.peek() != ")"; more; more = p.accept(",") {
		if f.variadic = p.accept("..."); f.variadic {
			break
		}
		spec := p.specifiers()
		name, build := p.declarator(&spec.attributes)
		p.attributes(&spec.attributes)
		switch t := p.apply(spec.attributes, spec.typ, build); {
		case t.isVoid():
		case t.kind == array, t.kind == broken && t.elem != nil:
			f.params = append(f.params, param{name, pointerTo(t.elem)})
		case t.kind == function:
			f.params = append(f.params, param{name, pointerTo(t)})
		case t.kind == tagged && t.record.transparent && len(t.record.members) > 0:
			f.params = append(f.params, param{name, t.record.members[0]})
		default:
			f.params = append(f.params, param{name, t})
		}
	}
	p.expect(")")
	return func(result *ctype) *ctype {
		return &ctype{kind: function, elem: result, params: f.params, variadic: f.variadic}
	}
}
