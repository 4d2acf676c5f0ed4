package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds the implicit conversions.

// convert converts a value implicitly, or reports why it cannot.
func (c *context) convert(e typed.Expr, to types.Type) typed.Expr {
	span := e.Range()
	if to == types.Invalid || isHole(to) {
		return c.bad(span)
	}
	if e = c.asValue(e, to); isBad(e) || e.Type() == to && !isLiteral(e) {
		return e
	}
	if wide := c.widened[e]; wide != nil && (objectType(wide.Type()) == objectType(to) && (!isWrapper(wide.Type()) || isWrapper(to)) || !c.converts(e, to) && c.converts(wide, to)) {
		e = wide
	}
	if converted := c.coerce(e, to); converted != nil {
		return converted
	}
	if rebuilt := c.narrowedLengths(e, to); rebuilt != nil {
		return rebuilt
	}
	if v := c.inferredVariable(e); v != nil && c.differsByText(v.typ, objectType(to)) {
		c.settle(v, objectType(to))
	}
	c.retypeLengths(e, objectType(to))
	c.mismatch(e, to)
	return c.bad(span)
}

// converts reports whether convert would succeed.
func (c *context) converts(e typed.Expr, to types.Type) bool {
	if _, isHole := e.(*holeRef); isHole {
		return false
	}
	var converted typed.Expr
	return c.quietly(func() { converted = c.coerce(c.asValue(e, to), to) }) && converted != nil
}

func (c *context) mismatch(e typed.Expr, to types.Type) {
	from, span := e.Type(), e.Range()
	for _, t := range []types.Type{from, to} {
		if n := c.named[objectType(t)]; n != nil && n.faulty || elemOf(t) == types.Invalid {
			return
		}
	}
	k, _ := e.(*typed.Const)
	iface, _ := objectType(to).(*types.Interface)
	derived, base := recordOf(objectType(from), types.Class), recordOf(objectType(to), types.Class)
	switch {
	case k != nil && k.Int != nil && types.IsInteger(from) && types.IsInteger(to):
		shown := k.Int.String()
		if len(shown) > 40 {
			shown = shown[:20] + "…"
		}
		c.errorf("type", span, "the constant %s does not fit %s", shown, to).Hint("%s(…) truncates it", to)
	case iface != nil && !isWrapper(from) || iface != nil && !c.isA(objectType(from), iface):
		d := c.errorf("interface", span, "%s does not satisfy %s: %s", objectType(from), to, strings.Join(c.unsatisfied(objectType(from), iface, iface), "; "))
		c.mendUnsatisfied(d, objectType(from), iface)
	case derived != nil && derived != base && objectType(to) == base && !types.IsAddress(to) && derived.Inherits(base):
		d := c.errorf("type", span, "a %s does not fit in storage for its base %s", derived, base)
		d.Hint("declare it 'shared class %s', or store a %s* and make the object with new", base, base)
		c.Share(d, base)
	default:
		d := c.errorf("type", span, "expected %s, but this is %s", to, from)
		c.mendMismatch(d, e, to)
		switch {
		case isNumeric(from) && isNumeric(to) && c.augmented == span:
			d.Hint("convert the right side, or the whole result, with %s(…)", to)
		case k != nil && from == types.Str, c.inLibrary(span):
		case recordOf(from, types.Closure) != nil && recordOf(to, types.Closure) != nil:
			d.Hint("each function has a type of its own: to mix them, declare a Callable, as in list[Callable[[int], int]]")
		case c.scope.module.isPrompt && from.String() == to.String():
			d.Hint("one of the two is an earlier definition of that name")
		case isDefaultDict(from) && types.RoleOf(objectType(to)) == types.Dict:
			d.Hint("declare it as a defaultdict to keep the default, or make a plain copy with dict(…)")
		case isNumeric(from) && isNumeric(to):
			d.Replace(span, fmt.Sprintf("%s(%s)", to, c.Files.Text(span)), fmt.Sprintf("convert it with %s(…)", to))
		case heldArray(from) && typed.QualifiersOf(e).Const && isDataPointer(to) && elemOf(to) == from.(types.Array).Elem:
			d.Hint("it is const: copy it to a variable, which may be changed")
		case isVolatile(e) && isDataPointer(to) && !isVolatileType(to):
			d.Hint("declare it 'volatile %s'", to)
		case isInterface(from) || derived != nil && base != nil && base.Inherits(derived):
			d.Hint("test it with .as(%s), or insist with .expect(%s)", objectType(to), objectType(to))
		case isDataPointer(to) && types.Identical(elemOf(to), from):
			d.Hint("take its address with &")
		case isDataPointer(from) && types.Identical(elemOf(from), to):
			d.Hint("read what it points to with *")
		case isDataPointer(from) && isDataPointer(to):
			d.Hint("cast it, as in (%s)(p)", to)
		}
	}
}

// coerce converts a value implicitly, or returns nil.
func (c *context) coerce(e typed.Expr, to types.Type) typed.Expr {
	from := e.Type()
	switch {
	case from == types.Invalid:
		return e
	case isNumeric(from) && isNumeric(to):
		return c.coerceNumber(e, to)
	case from == to:
		return e
	case types.Identical(from, to):
		return retype(e, to)
	case c.hasEnumTrait(from, python.Text) && c.isText(to):
		return c.coerce(c.asText(e), to)
	}
	if isWrapper(from) || isWrapper(to) || types.IsHandle(to) {
		return c.coerceWrapped(e, to)
	}
	if text := c.coerceText(e, to); text != nil {
		return text
	}
	if older := c.olderValue(e, to); older != nil {
		return older
	}
	switch to := to.(type) {
	case *types.Interface:
		return c.coerceInterface(e, to)
	case types.Array:
		return c.coerceArray(e, to)
	case types.Slice:
		return c.coerceSlice(e, to)
	case *types.Record:
		if to.Role == types.Vector {
			return c.coerceVector(e, to)
		}
		return c.coerceRecord(e, to)
	case *types.Callable:
		return c.coerceCallable(e, to)
	}
	if isDataPointer(to) {
		return c.coercePointer(e, to)
	} else if char := characterFor(e, to); char != e {
		return char
	}
	return nil
}

func (c *context) coerceNumber(e typed.Expr, to types.Type) typed.Expr {
	from := e.Type()
	k, _ := e.(*typed.Const)
	_, fromEnum := from.(*types.Enum)
	enum, _ := to.(*types.Enum)
	switch {
	case from == to && !isLiteral(e):
		return e
	case from != to && c.isOpaque(e):
		return nil
	case types.IsFloat(to):
		if from == types.Float64 && to == types.Float32 && k == nil {
			return nil
		}
		return c.operand(e, to)
	case types.IsFloat(from), enum != nil && c.named[enum] != nil:
		return nil
	case to == types.Bool:
		if isLiteral(e) && k.Int.Sign() >= 0 && k.Int.BitLen() <= 1 {
			return boolConst(k.Int.Sign() != 0, k.Span)
		}
		return nil
	case k != nil && fitsWidth(k.Int, to):
		return wrapped(k.Int, to, k.Span)
	case k != nil:
		return nil
	case fromEnum || enum != nil: // C's enums are its integers
		return retype(e, to)
	}
	return c.narrowedInt(e, to)
}

// decayed returns an array as a pointer to its first element, and any other value as it is.
func (c *context) decayed(e typed.Expr) typed.Expr { return c.decayedFor(e, nil) }

func (c *context) decayedFor(e typed.Expr, want types.Type) typed.Expr {
	array, ok := e.Type().(types.Array)
	if !ok {
		return e
	}
	q := typed.QualifiersOf(e)
	if p, ok := want.(types.Pointer); ok && p.Elem == types.Void {
		return retype(addr(e), types.Pointer{Elem: types.Void, Const: q.Const, Volatile: q.Volatile})
	} else if array.BigEndian {
		return c.fail("address", e.Range(), "the elements of '%s' are stored with their bytes swapped, so a pointer or a slice would read them wrongly", c.text(e.Range()))
	}
	p := c.address(e, nil, e.Range())
	if isBad(p) {
		return p
	}
	return retype(p, types.Pointer{Elem: array.Elem, Const: q.Const, Volatile: q.Volatile, Atomic: q.Atomic, Raw: types.AlwaysRaw})
}

func (c *context) coercePointer(e typed.Expr, to types.Type) typed.Expr {
	from, span, elem := e.Type(), e.Range(), elemOf(to)
	target, _ := to.(types.Pointer)
	_, isText := constText(e)
	_, isSlice := from.(types.Slice)
	switch {
	case from == types.None:
		return retype(e, to)
	case types.IsText(from) && (elem == types.Char || elem == types.Void && target.Const):
		return retype(c.callMethod(e, "__view__", span), to)
	case from == types.Char && to == types.Str:
		e = c.arrayOf([]typed.Expr{e}, types.Array{Elem: types.Char, Len: 2}, span)
	case types.IsClass(from):
		c.linter().HeaderAsPointer(e, to)
		e = c.objectAddress(e)
	case isText && isCharacter(elem):
		return retype(e, to)
	case constantArray(e) != nil && (isCharacter(elem) || elem == types.Void), isSlice && elem == types.Void:
		c.noteReinterpreted(from)
		return retype(c.sliceData(e), to)
	}
	if e = c.decayedFor(e, to); isBad(e) {
		return e
	} else if !isDataPointer(e.Type()) {
		return nil
	}
	if heldArray(from) && c.standsForObject(to) && c.accepts(elem, "__add__", number(1, span)) {
		c.warnf("python", span, "adding to this %s will call the __add__ of %s, and not move through the array", to, elem).
			Hint("declare it as a slice[%s] or a rawptr[%s]", elem, elem)
	}
	p, _ := e.Type().(types.Pointer)
	have := elemOf(e.Type())
	if elem != types.Void && c.isA(have, elem) {
		c.noteReference(e, elem)
	}
	isBytesAsText := to == types.Str && have == types.Char
	if have == types.Void || elem == types.Void || isBytesAsText {
		c.noteReinterpreted(have, elem)
	}
	switch derived, base := recordOf(have), recordOf(elem); {
	case have == types.Void && elem != types.Void:
		c.noteUnsafe(lint.Cast, span)
	case elem == types.Void && p.Volatile && !target.Volatile:
		c.warnf("type", span, "what this points to is volatile, and accesses through a %s will not be", to).
			Hint("declare that 'volatile void*', or cast it to say that you mean it")
	case elem == types.Void, isBytesAsText:
	case losesQualifier(p, target) && !c.scope.module.Library:
		return nil
	case derived != nil && base != nil && derived != base && c.link(derived) != nil && derived.Inherits(base):
		e = c.upcast(e, base)
	case have == types.Uint8 && elem == types.Char && !heldArray(from): // as in C, it must lead to a NUL
		c.noteReinterpreted(have, elem)
		c.noteUnsafe(lint.Cast, span)
	case !sameTarget(have, elem):
		return nil
	}
	return retype(e, to)
}

// sameTarget reports whether two pointers lead to the same thing, where str is any pointer to char.
func sameTarget(a, b types.Type) bool {
	if (a == types.Str || b == types.Str) && isDataPointer(a) && isDataPointer(b) {
		return elemOf(a) == elemOf(b)
	}
	return types.Identical(a, b)
}

// objectAddress is addr for an object that may be changed through the result, as a constant may not.
func (c *context) objectAddress(e typed.Expr) typed.Expr {
	if static, ok := e.(*typed.Static); ok && !static.Writable {
		e = &typed.Copy{Node: static.Node, X: e}
	}
	return addr(e)
}

// upcast converts a pointer to a class to one to a base. None stays None.
func (c *context) upcast(p typed.Expr, base *types.Record) typed.Expr {
	r, to := recordOf(elemOf(p.Type())), types.Pointer{Elem: base, Volatile: isVolatileType(p.Type())}
	if r == nil || r == base || base.Virtual {
		return retype(p, to)
	}
	i := slices.IndexFunc(c.fields(r), func(f *types.Field) bool { return f.Base && f.Type.(*types.Record).Inherits(base) })
	switch {
	case i < 0: // an empty base that is not stored
		return retype(p, to)
	case i == 0 && !r.Virtual:
		return c.upcast(retype(p, types.Pointer{Elem: r.Fields[0].Type, Volatile: to.Volatile}), base)
	}
	inside := func(p typed.Expr) typed.Expr { return c.upcast(addr(c.follow(trusted(p), r.Fields[i:i+1])), base) }
	if d, ok := deref(p).(*typed.Deref); !ok || d.Trusted {
		return inside(p)
	}
	var s steps
	p = c.once(&s, p)
	return s.then(choose(isNull(p), null(to, p.Range()), inside(p)))
}

func (c *context) coerceArray(e typed.Expr, to types.Array) typed.Expr {
	span := e.Range()
	text, isText := constText(e)
	if inner := constantArray(e); inner != nil {
		if data, ok := inner.(*typed.Static).X.(*typed.Bytes); ok {
			text = string(data.Data[:len(data.Data)-1])
			if to.Len == types.Flexible {
				to.Len = int64(len(text))
			}
			isText = true
		}
	}
	if isText && isCharacter(to.Elem) {
		if to.Len == types.Flexible {
			to.Len = int64(len(text)) + 1
		} else if int64(len(text)) > to.Len {
			return c.fail("type", span, "this text has %s, and does not fit %s", plural(len(text), "byte"), to)
		}
		if int64(len(text))+4096 < to.Len {
			return c.padded(text, to, span)
		}
		return &typed.Bytes{Node: at(to, span), Data: append([]byte(text), make([]byte, to.Len-int64(len(text)))...)}
	}
	from, ok := e.Type().(types.Array)
	switch {
	case !ok || !types.Identical(from.Elem, to.Elem) || from.Len != to.Len && to.Len != types.Flexible:
		return nil
	case from.BigEndian == to.BigEndian:
		return e
	}
	var s steps
	e, to.Len = c.hold(&s, e), from.Len
	return s.then(c.filled(to, span, func(i typed.Expr) typed.Expr { return c.element(e, i, span) }))
}

func (c *context) padded(text string, to types.Array, span source.Span) typed.Expr {
	values := make([]typed.Expr, len(text))
	for i := range values {
		values[i] = characterFor(textConst(text[i:i+1], span), to.Elem)
	}
	return c.arrayOf(values, to, span)
}

func (c *context) coerceSlice(e typed.Expr, to types.Slice) typed.Expr {
	span := e.Range()
	if e = c.object(e); types.RoleOf(e.Type()) == types.List {
		e = c.callMethod(e, "__slice__", span)
	}
	switch from := e.Type().(type) {
	case types.Slice:
		if types.Identical(from.Elem, to.Elem) && (to.Const || !from.Const || c.scope.module.Library) {
			return retype(e, to)
		}
	case types.Array:
		if static, ok := e.(*typed.Static); ok && !static.Writable && !to.Const {
			e = &typed.Copy{Node: static.Node, X: e}
		}
		if types.Identical(from.Elem, to.Elem) && from.Len != types.Flexible && (to.Const || !typed.QualifiersOf(e).Const) {
			e = c.referredAs(e, to)
			return c.makeSlice(to, c.decayed(e), intConst(c.word(true), from.Len, span))
		}
	}
	return nil
}

func (c *context) coerceRecord(e typed.Expr, to *types.Record) typed.Expr {
	from, span := e.Type(), e.Range()
	switch r := recordOf(from, types.Tuple); {
	case to.Kind == types.Class && objectType(from) == to:
		return deref(e)
	case types.IsText(to) && from == types.Char:
		return c.stringFor(e)
	case types.IsText(to) && isDataPointer(from) && elemOf(from) == types.Char:
		return c.callLibrary("_string", "from_text", span, e)
	case types.IsText(to) && heldArray(from) && from.(types.Array).Elem == types.Char:
		return c.terminated(e)
	case types.RoleOf(to) == types.List && heldArray(from) && typed.IsConstant(e): // as a list from compile time is
		return c.construct(to, arguments(e), span)
	case r != nil && to.Kind == types.Tuple && len(r.Fields) == len(to.Fields):
		var s steps
		var parts []typed.Expr
		if made, ok := e.(*typed.Composite); ok && len(made.Items) == len(r.Fields) {
			for _, item := range made.Items {
				parts = append(parts, item.Value)
			}
		} else {
			parts, _ = c.elementsOf(c.hold(&s, e))
		}
		for i, p := range parts {
			if !c.converts(p, to.Fields[i].Type) {
				return nil
			}
		}
		return s.then(c.tupleOf(parts, to, span))
	}
	return nil
}

// objectFor readies a value for a name of type t. For a class that is an object, a pointer or None.
func (c *context) objectFor(e typed.Expr, t types.Type) typed.Expr {
	e = c.asValue(e, t)
	class := recordOf(t, types.Class)
	if class == nil {
		return e
	}
	fits := func(e typed.Expr) bool {
		r := recordOf(objectType(e.Type()))
		return r != nil && c.link(r) != nil && r.Inherits(class)
	}
	if wide := c.widened[e]; wide != nil && !fits(e) {
		e = wide
	}
	if isWrapper(e.Type()) && fits(e) {
		return addr(c.unwrapped(e))
	}
	if p, ok := e.Type().(types.Pointer); fits(e) || e.Type() == types.None || ok && p.Elem == types.Void {
		return e
	}
	return c.convert(e, t)
}

// reference returns the pointer that a name of type t holds, when it is bound to what objectFor gave.
func (c *context) reference(e typed.Expr, t types.Type) typed.Expr {
	if isBad(e) {
		return e
	}
	if !types.IsAddress(e.Type()) {
		e = c.objectAddress(e)
	}
	if class := recordOf(t, types.Class); class != nil {
		c.noteReference(e, class)
		return c.upcast(e, class)
	}
	return e
}

// losesQualifier reports whether one pointer lacks a const or a volatile that another has. An atomic counts as volatile.
func losesQualifier(from, to types.Pointer) bool {
	losesVolatile := from.Volatile && !to.Volatile && !to.Atomic
	return from.Const && !to.Const || losesVolatile
}
