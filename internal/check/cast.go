package check

import (
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// cast checks T(x) for a type that is not a record.
func (c *context) cast(e typed.Expr, to types.Type, span source.Span) typed.Expr {
	if to == types.Invalid {
		return c.bad(span)
	}
	if _, isCallable := to.(*types.Callable); isCallable || !isDataPointer(to) {
		e = c.asValue(e, to)
	}
	if e = c.asValue(e, nil); isBad(e) {
		return e
	}
	if to != types.Bool && !isInterface(to) {
		e = c.unwrapped(e)
	}
	var result typed.Expr
	switch {
	case to == types.Bool:
		return c.truth(e)
	case isNumeric(to):
		result = c.castToNumber(e, to, span)
	case types.IsAddress(to):
		c.noteUnsafeCast(e, to, span)
		c.noteReinterpreted(e.Type(), to)
		result = c.castToAddress(e, to)
	default:
		return c.convert(e, to)
	}
	if result == nil {
		return c.fail("type", span, "cannot convert %s to %s", e.Type(), to)
	}
	return result
}

func (c *context) castToNumber(e typed.Expr, to types.Type, span source.Span) typed.Expr {
	dunder := pick(types.IsFloat(to), "__float__", "__int__")
	if to != c.word(false) && c.definesAny(objectType(e.Type()), dunder, "__index__") { // uintptr_t(p) is the address
		e = c.operandObject(e)
	} else if to != c.word(false) && types.IsText(objectType(e.Type())) {
		e = c.object(e) // an optional's text, and not its address
	}
	from := e.Type()
	_, isEnum := to.(*types.Enum)
	c.linter().Cast(e, to, span)
	switch {
	case c.isOpaque(e) && c.method(from, dunder) == nil:
		return c.notANumber(span)
	case isNumeric(from) && (c.method(from, dunder) == nil || isEnum || c.scope.module.Library):
		if _, isConst := e.(*typed.Const); from == to && !isConst {
			return &typed.Convert{Node: at(to, span), X: e} // no longer a place, or a promoted result
		}
		return renumber(e, to, false)
	case to == types.Char && characterFor(e, to) != e:
		return characterFor(e, to)
	case from == types.Str && to == types.Uint64: // its address
	case c.isText(from) && !isEnum:
		return c.parsed(to, arguments(e), span)
	case c.method(from, dunder) != nil:
		number := c.callMethod(e, dunder, span)
		if c.method(objectType(number.Type()), dunder) != nil {
			return c.fail("type", span, "the %s of %s gives a %s, not a number", dunder, from, number.Type())
		}
		return c.cast(number, to, span)
	case c.method(from, "__index__") != nil:
		c.noteUndispatched(from, span, dunder)
		return c.cast(c.asIndex(e), to, span)
	}
	if e = c.decayedFor(e, types.VoidPointer); types.IsAddress(e.Type()) && types.IsInteger(to) {
		c.noteUnsafe(lint.Cast, span)
		c.noteReinterpreted(e.Type())
		return &typed.Convert{Node: at(to, span), X: e}
	}
	return nil
}

func (c *context) parsed(to types.Type, args []syntax.Arg, span source.Span) typed.Expr {
	parse, ok := c.libraryName("_parse", "parse", span).(*funcRef)
	if !ok {
		return c.bad(span)
	}
	parse.typeArgs = []typed.Expr{typeAt(to, span)}
	return c.apply(parse, args, span, nil)
}

func (c *context) castToAddress(e typed.Expr, to types.Type) typed.Expr {
	from, span := e.Type(), e.Range()
	_, isSlice := from.(types.Slice)
	switch k, isConst := constInt(e); {
	case isConst && isNumeric(from):
		return &typed.Const{Node: at(to, span), Int: wrapped(k, c.word(false), span).Int}
	case c.hasHeaderlessBase(elemOf(from), elemOf(to)):
		return retype(c.upcast(e, recordOf(elemOf(to))), to)
	case c.hasHeaderlessBase(elemOf(to), elemOf(from)):
		return c.downcast(e, to)
	case types.IsAddress(from) || types.IsInteger(types.Underlying(from)):
		return retype(e, to)
	case heldArray(from):
		return retype(addr(e), to)
	case isSlice:
		return retype(c.sliceData(e), to)
	case isInterface(from):
		return retype(part(e, dataField(types.VoidPointer)), to)
	case types.IsText(from) && isCharacter(elemOf(to)) && isDataPointer(to):
		return retype(c.convert(e, types.Str), to)
	case recordOf(from, types.Closure) != nil:
		return c.coerce(e, to)
	}
	c.linter().HeaderAsPointer(e, to)
	if c.hasHeaderlessBase(from, elemOf(to)) || c.hasHeaderlessBase(elemOf(to), from) {
		return c.castToAddress(addr(e), to)
	}
	return olderCast(e, to)
}

// hasHeaderlessBase reports whether a class derives from one that is not virtual, and so may lie anywhere in it.
func (c *context) hasHeaderlessBase(class, base types.Type) bool {
	r, b := recordOf(class, types.Class), recordOf(base, types.Class)
	if r == nil || b == nil || r == b || c.link(r) == nil {
		return false
	}
	return r.Inherits(b) && !b.Virtual
}

// offsetOfBase returns where a base without a header lies in an object of exactly some class.
func (c *context) offsetOfBase(r, base *types.Record) int64 {
	if r == base || !c.place(r) {
		return 0
	}
	for _, f := range r.Fields {
		if inner := recordOf(f.Type); f.Base && inner.Inherits(base) {
			return f.Offset + c.offsetOfBase(inner, base)
		}
	}
	return 0 // it is empty, and is not stored
}

// downcast undoes upcast, for a base without a header. None stays None.
func (c *context) downcast(p typed.Expr, to types.Type) typed.Expr {
	r, base, span := recordOf(elemOf(to)), recordOf(elemOf(p.Type())), p.Range()
	offset := c.offsetOfBase(r, base)
	if offset == 0 {
		return retype(p, to)
	}
	var s steps
	if r.Virtual {
		s.add(eval(c.requireOffset(r, base, offset, span)))
	}
	p = c.once(&s, p)
	start := binary("+", retype(p, pointerTo(types.Uint8)), intConst(c.word(true), -offset, span))
	return s.then(choose(isNull(p), null(to, span), retype(start, to)))
}

// requireOffset asks of each subclass that the program makes whether it has a base where r does. The base itself cannot
// say which class it is in, so a cast is refused if one differs.
func (c *context) requireOffset(r, base *types.Record, offset int64, span source.Span) typed.Expr {
	later := c.later(span)
	q := c.query("offset of "+base.Name, c.keyOf(r, base, span), r, func(t types.Type) typed.Expr {
		if later.offsetOfBase(recordOf(t), base) != offset {
			later.errorf("type", span, "a cast cannot find the start of this %s, since its subclass %s has its %s elsewhere", r, t, base).
				Hint("list %s first among the bases of %s, or let the %s keep a pointer to its object", r, t, base)
		}
		return nil
	})
	return &typed.Test{Node: at(types.Bool, span), Query: q, Number: intConst(types.Uint32, 0, span)}
}

// textOf checks str(x) and String(x).
func (c *context) textOf(e typed.Expr, to types.Type, span source.Span) typed.Expr {
	if from := e.Type(); to == types.Str && isDataPointer(from) && (isCharacter(elemOf(from)) || elemOf(from) == types.Void) {
		c.noteUnsafe(lint.Cast, span)
		c.noteReinterpreted(from, to)
		return retype(e, to)
	}
	c.linter().TextOfBytes(e, to, span)
	var s steps
	text := c.convert(c.joined(c.pieces(&s, nil, ready(e)), span), c.stringType(span))
	return s.then(text)
}
