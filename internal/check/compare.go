package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/python"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) comparison(x *syntax.Compare) typed.Expr {
	if e := c.comparedClasses(x); e != nil {
		return e
	}
	result := typed.Expr(boolConst(true, x.Span))
	var hint types.Type
	if _, isTuple := x.Operands[0].(*syntax.Tuple); isTuple && strings.HasSuffix(x.Ops[0], "in") {
		hint = c.itemType(objectType(c.peek(x.Operands[1]).Type()), x.Span)
	}
	left := c.expr(x.Operands[0], hint)
	for i, op := range x.Ops {
		var s steps
		var link typed.Expr
		if op == "in" || op == "not in" {
			link = c.membership(c.asValue(left, nil), x.Operands[i+1], x.Span)
			if op == "not in" && !isBad(link) {
				link = not(link)
			}
			if i+1 < len(x.Ops) {
				return c.fail("type", x.Span, "'%s' must end a chain of comparisons", op)
			}
		} else {
			comparing := c.comparing
			c.comparing = true
			right := c.expr(x.Operands[i+1], c.comparedWith(left, op))
			c.comparing = comparing
			if i+1 < len(x.Ops) {
				left = c.snapshot(&s, c.asValue(left, nil))
				right = c.snapshot(&s, c.asValue(right, nil))
			}
			if right.Type() == types.None {
				left = cmp.Or(c.widened[left], left)
			}
			isLowerBound := op == "<=" && i == 0 && len(x.Ops) > 1 // as in 0 <= i < n, which does no harm
			if !isLowerBound && !c.isInstanceOfGeneric() {
				c.linter().Comparison(op, left, right, x.Span)
				c.linter().Comparison(cmp.Or(mirrored[op], op), right, left, x.Span)
			}
			link, left = c.compared(op, left, right, x.Span), right
			if len(x.Ops) > 1 { // a method may give anything, as a simd's gives a mask
				link = c.truth(link)
			}
		}
		result = c.both(result, s.then(link))
	}
	return result
}

// comparedWith returns the type to expect of what e is compared with.
func (c *context) comparedWith(e typed.Expr, op string) types.Type {
	t := e.Type()
	if isOptionalType(t) && c.isText(objectType(t)) {
		return nil
	}
	if _, isRef := t.(marker); isRef || op == "in" || op == "not in" || c.isText(t) || isLiteral(e) {
		return nil
	}
	return t
}

var (
	comparisonDunders = map[string]string{"==": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
	mirrored          = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
)

// compared relates two operands, which need not be values yet.
func (c *context) compared(op string, x, y typed.Expr, span source.Span) typed.Expr {
	if op == "in" || op == "not in" {
		return c.comparison(&syntax.Compare{ExprNode: syntax.ExprNode{Span: span}, Ops: []string{op}, Operands: readyAll([]typed.Expr{x, y})})
	}
	_, byHole := x.(*holeRef)
	if _, also := y.(*holeRef); byHole || also {
		return c.bad(span)
	}
	x = c.asValue(x, c.comparedWith(y, op))
	if y = c.asValue(y, c.comparedWith(x, op)); isBad(x, y) {
		return c.bad(span)
	}
	x, y = c.comparable(x, y.Type()), c.comparable(y, x.Type())
	a, b := x.Type(), y.Type()
	isEquality := op == "==" || op == "!="
	switch {
	case op == "is" || op == "==" && (a == types.None || b == types.None):
		return c.identical(x, y, span)
	case op == "is not" || op == "!=" && (a == types.None || b == types.None):
		return c.negation(c.identical(x, y, span))
	case isWrapper(a) || isWrapper(b):
		return c.comparedWrappers(op, x, y, span)
	case op == "==" && (types.IsHandle(a) || types.IsHandle(b)):
		return c.sameFunction(x, y, true, span)
	}
	if e := c.comparedThroughPointers(op, x, y, span); e != nil {
		return e
	}
	if types.IsAddress(a) && types.IsAddress(b) && !types.IsClass(elemOf(a)) {
		c.linter().LookupAsAddress(x, y)
	}
	if types.IsClass(a) != types.IsClass(b) {
		if e := c.bytesOperator(comparisonDunders[op], x, y, span); e != nil {
			return e
		}
	}
	operator := comparisonOperator(op)
	hasMethod := c.hasComparison(op, x, y)
	switch {
	case isNumeric(a) && isNumeric(b) && !hasMethod, a == types.Meta && b == types.Meta && isEquality:
		return c.comparedNumbers(op, x, y, span)
	case c.isTextual(a, b) && c.isTextual(b, a):
		return c.comparedText(op, x, y, span)
	case types.IsAddress(a) && (types.IsAddress(crossing(b)) && c.method(b, comparisonDunders[mirrored[op]]) == nil || isLiteral(y)),
		types.IsAddress(b) && (types.IsAddress(crossing(a)) && c.method(a, comparisonDunders[op]) == nil || isLiteral(x)):
		c.linter().AddressOfText(span, x, y)
		return c.comparedAddresses(op, x, y, span)
	}
	if e := c.operatorCall(operator, x, y, span); e != nil {
		return e
	}
	byDefault := func(c *context, x, y typed.Expr) typed.Expr {
		if op == "!=" {
			return c.negation(c.compared("==", x, y, span))
		}
		return c.identical(x, y, span)
	}
	switch {
	case isEquality && types.IsClass(a) && types.IsClass(b):
		if e := c.bySubclasses(operator, x, y, span, byDefault); e != nil {
			return e
		}
		return byDefault(c, x, y)
	case op == "!=":
		return byDefault(c, x, y)
	case op == "==" && (isInterface(a) || isInterface(b)):
		return c.equalInterfaces(x, y, span)
	case types.IsAggregate(a) && types.IsAggregate(b) && !types.IsClass(a) && (op == "==" || recordOf(a) == nil || recordOf(a, types.Tuple) != nil):
		return c.comparedValues(op, x, y, span)
	}
	return c.noOperator(op, x, y, span)
}

// comparable returns a one-character literal or a function as the type that it is compared with.
func (c *context) comparable(e typed.Expr, other types.Type) typed.Expr {
	if _, isCallable := other.(*types.Callable); isCallable && isFunction(e) {
		return c.convert(e, other)
	}
	return characterFor(e, other)
}

func (c *context) negation(e typed.Expr) typed.Expr {
	if e = c.truth(e); isBad(e) {
		return e
	}
	return not(e)
}

func (c *context) comparedNumbers(op string, x, y typed.Expr, span source.Span) typed.Expr {
	a, _ := constInt(x)
	b, _ := constInt(y)
	first, isEnum := x.Type().(*types.Enum)
	if second, also := y.Type().(*types.Enum); isEnum && also && first != second && c.named[first] != nil {
		return c.noOperator(op, x, y, span)
	} else if x.Type() != y.Type() && (c.hasEnumTrait(x.Type(), python.Opaque) || c.hasEnumTrait(y.Type(), python.Opaque)) {
		return c.notANumber(span)
	} else if op != "==" && op != "!=" && c.isOpaque(x) {
		return c.notANumber(span)
	} else if a != nil && b != nil {
		return boolConst(holds(op, a.Cmp(b)), span)
	} else if x.Type() == types.Meta {
		return compare(op, x, y)
	}
	s, t := promoted(x.Type()), promoted(y.Type())
	if isLiteral(x) && a != nil {
		s = exactInt(a, span).T
	} else if isLiteral(y) && b != nil {
		t = exactInt(b, span).T
	}
	switch {
	case types.IsFloat(s) || types.IsFloat(t):
		s = operandType(x, y)
		t = s
	case a != nil && inRange(a, t):
		s = t
	case b != nil && inRange(b, s):
		t = s
	case types.IsSigned(s) == types.IsSigned(t):
		s = commonType(s, t)
		t = s
	case s == types.Uint64:
		t = types.Int64
	case t == types.Uint64:
		s = types.Int64
	default:
		s, t = types.Int64, types.Int64
	}
	if x, y = c.operand(x, s), c.operand(y, t); isBad(x, y) {
		return c.bad(span)
	}
	return &typed.Compare{Node: at(types.Bool, span), Op: op, X: x, Y: y}
}

// isTextual reports whether a value of type t compares as text with one of another type.
func (c *context) isTextual(t, other types.Type) bool {
	leadsToChars := isDataPointer(crossingArray(t)) && elemOf(crossingArray(t)) == types.Char
	isBytes := isDataPointer(t) && elemOf(t) == types.Uint8
	return c.isText(t) || c.isText(other) && (t == types.Char || leadsToChars || isBytes)
}

func (c *context) comparedText(op string, x, y typed.Expr, span source.Span) typed.Expr {
	a, isConst := constText(x)
	if b, also := constText(y); isConst && also {
		return boolConst(holds(op, strings.Compare(a, b)), span)
	}
	if op == "!=" {
		return c.negation(c.comparedText("==", x, y, span))
	}
	plain := func(e typed.Expr) typed.Expr {
		if types.IsText(e.Type()) || e.Type() == types.Char || heldArray(e.Type()) {
			return e
		}
		return c.convert(e, types.Str)
	}
	x, y = plain(x), plain(y)
	if types.IsText(x.Type()) || types.IsText(y.Type()) {
		return c.operatorCall(comparisonOperator(op), x, y, span)
	} else if op == "==" {
		return c.callLibrary("_text", "equal", span, c.terminated(x), c.terminated(y))
	}
	return c.compared(op, c.callLibrary("_text", "compare", span, c.terminated(x), c.terminated(y)), exactInt(zero, span), span)
}

// terminated returns text that ends in a NUL, which a full array of characters lacks.
func (c *context) terminated(e typed.Expr) typed.Expr {
	if heldArray(e.Type()) {
		return c.joined([]piece{{value: e}}, e.Range())
	}
	return e
}

func (c *context) comparedAddresses(op string, x, y typed.Expr, span source.Span) typed.Expr {
	pointer := func(e typed.Expr) typed.Expr {
		if types.IsClass(e.Type()) {
			return addr(e)
		}
		return c.decayed(e)
	}
	if isLiteral(y) {
		c.linter().UsedAsNumber(x)
	}
	p, q := pointer(x), pointer(y)
	if isBad(p, q) {
		return c.bad(span)
	}
	a, b := recordOf(objectType(p.Type())), recordOf(objectType(q.Type()))
	if a != nil && b != nil && a.Virtual && b.Virtual || isDataPointer(p.Type()) && isDataPointer(q.Type()) && types.Identical(elemOf(p.Type()), elemOf(q.Type())) {
		return compare(op, p, retype(q, p.Type()))
	} else if types.IsAddress(p.Type()) && c.converts(q, p.Type()) {
		return compare(op, p, c.convert(q, p.Type()))
	} else if types.IsAddress(q.Type()) && c.converts(p, q.Type()) {
		return compare(op, c.convert(p, q.Type()), q)
	}
	return c.noOperator(op, x, y, span)
}

// identical returns x is y.
func (c *context) identical(x, y typed.Expr, span source.Span) typed.Expr {
	a, b := x.Type(), y.Type()
	switch {
	case b == types.None:
		return c.after(y, not(c.isPresent(x)))
	case a == types.None:
		return c.after(x, not(c.isPresent(y)))
	case isWrapper(a) || isWrapper(b):
		return c.comparedWrappers("is", x, y, span)
	case types.IsHandle(a) || types.IsHandle(b):
		return c.sameFunction(x, y, false, span)
	case isInterface(a) || isInterface(b):
		var s steps
		x, y = c.snapshot(&s, c.convert(x, c.any)), c.snapshot(&s, c.convert(y, c.any))
		same := func(f *types.Field) typed.Expr { return compare("==", part(x, f), part(y, f)) }
		return s.then(and(same(typed.NumberField), same(dataField(types.Uint64))))
	case types.RoleOf(objectType(a)) == types.Proxy:
		return c.fail("type", span, "'is' compares addresses, and a copy of a %s is the same one at another address: use ==", objectType(a))
	case types.IsAddress(crossing(a)) && types.IsAddress(crossing(b)):
		return c.comparedAddresses("==", x, y, span)
	case isNumeric(a) && isNumeric(b), a == types.Meta:
		return c.compared("==", x, y, span)
	}
	return c.fail("type", span, "'is' compares addresses, and %s and %s are values: use ==", a, b)
}

// comparedValues compares two records, arrays or slices member by member.
func (c *context) comparedValues(op string, x, y typed.Expr, span source.Span) typed.Expr {
	t := x.Type()
	if a, b := recordOf(t, types.Tuple), recordOf(y.Type(), types.Tuple); a != nil && b != nil && a != b && len(a.Args) == len(b.Args) {
		return c.comparedTuples(op, x, y, span)
	}
	if array, ok := t.(types.Array); ok && !types.Identical(t, y.Type()) {
		t = types.Slice{Elem: array.Elem, Const: true}
	} else if slice, ok := t.(types.Slice); ok {
		t = types.Slice{Elem: slice.Elem, Const: true}
	} else if united := c.unitedTypes(t, y.Type()); united != nil {
		t = united
	}
	if !c.converts(x, t) || !c.converts(y, t) {
		return c.noOperator(op, x, y, span)
	}
	var s steps
	p, q := c.lend(c.snapshot(&s, c.convert(x, t))), c.lend(c.hold(&s, c.convert(y, t)))
	call := func(name string, p, q typed.Expr) typed.Expr { return c.callLibrary("_compare", name, span, p, q) }
	switch op {
	case "==":
		return s.then(call("equal", p, q))
	case ">", ">=":
		p, q = q, p
	}
	if less := call("less", p, q); len(op) == 1 || isBad(less) {
		return s.then(less)
	}
	return s.then(or(call("less", p, q), call("equal", p, q)))
}

// comparedTuples compares tuples of different types item by item, each as its own type compares.
func (c *context) comparedTuples(op string, x, y typed.Expr, span source.Span) typed.Expr {
	var s steps
	a, _ := c.elementsOf(c.snapshot(&s, x))
	b, _ := c.elementsOf(c.hold(&s, y))
	result := typed.Expr(boolConst(holds(op, 0), span))
	for i := range slices.Backward(a) {
		same, decided := c.truth(c.compared("==", a[i], b[i], span)), typed.Expr(boolConst(false, span))
		if op != "==" {
			decided = c.truth(c.compared(op, a[i], b[i], span))
		}
		if isBad(same, decided) {
			return c.bad(span)
		}
		result = choose(same, result, decided)
	}
	return s.then(result)
}

// lend returns a pointer through which the library may read a value.
func (c *context) lend(e typed.Expr) typed.Expr {
	if isBad(e) {
		return e
	}
	isReadWhole := isVolatile(e) && c.Lifecycle(e.Type()).Copyable && !isDynamic(e.Type())
	if c.misaligned(e) || isReadWhole {
		e = &typed.Copy{Node: at(e.Type(), e.Range()), X: e}
	}
	return retype(liveAddr(e), types.Pointer{Elem: e.Type(), Raw: types.RawInLibrary})
}

// hasOrder reports whether < takes two values of a type, as far as its declaration shows.
func (k *Checker) hasOrder(t types.Type) bool {
	t = objectType(t)
	r := recordOf(t)
	hasMethod := k.definesAny(t, "__lt__", "__gt__")
	switch {
	case r == nil:
		return hasMethod || !isInterface(t)
	case r.Role == types.List, r.Kind == types.Tuple && len(r.Args) > 0 && !hasMethod:
		return k.hasOrder(r.Args[0])
	}
	return hasMethod || recordOf(t, types.Struct, types.Tuple, types.Renum) != nil
}
