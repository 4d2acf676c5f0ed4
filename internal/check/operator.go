package check

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

var unaryDunders = map[string]string{"-": "__neg__", "+": "__pos__", "~": "__invert__"}

func (c *context) unary(x *syntax.Unary, want types.Type) typed.Expr {
	switch x.Op {
	case "not":
		return c.truthValue(x)
	case "await":
		return c.awaitExpr(x, want)
	case "&":
		return c.addressOf(x, want)
	case "*":
		return c.target(c.value(x.X, nil), x.Span)
	}
	e := c.operandObject(c.value(x.X, want))
	switch t := e.Type(); {
	case isBad(e):
		return e
	case c.method(t, unaryDunders[x.Op]) != nil:
		return c.callMethod(e, unaryDunders[x.Op], x.Span)
	case c.isOpaque(e):
		return c.notANumber(x.Span)
	case isNumeric(t) && (x.Op != "~" || !types.IsFloat(t)):
		return c.negated(x.Op, e, x.Span)
	}
	return c.fail("type", x.Span, "the operator %s does not take a %s", x.Op, e.Type())
}

// target returns *p.
func (c *context) target(p typed.Expr, span source.Span) typed.Expr {
	_, isCallable := p.Type().(*types.Callable)
	switch t := p.Type(); {
	case isBad(p) || isCallable || types.IsClass(t):
		return p
	case isShared(t):
		return c.unwrapped(p)
	case heldArray(t):
		return c.element(p, number(0, span), span)
	case !types.IsAddress(t) || t == types.None:
		return c.fail("type", span, "cannot dereference a %s, which is not a pointer", t)
	case c.sized(elemOf(t), span) == types.Invalid:
		return c.bad(span)
	}
	return deref(p)
}

func (c *context) addressOf(x *syntax.Unary, want types.Type) typed.Expr {
	var hint types.Type
	if p, ok := want.(types.Pointer); ok && p.Elem != types.Void {
		hint = p.Elem
	}
	if v := c.staticRoot(x.X); v != nil && v.body == c.body && !c.has(v) {
		c.set(v, true) // its storage is there from the start
		defer c.set(v, false)
	}
	e := c.expr(x.X, hint)
	if _, isFunc := e.(*funcRef); isFunc {
		return c.asValue(e, want)
	}
	if e = c.asValue(e, hint); isBad(e) {
		return e
	}
	wantsHandle := hint != nil && types.IsHandle(hint) || c.scope.module.Library
	if isShared(e.Type()) && !wantsHandle {
		e = c.unwrapped(e)
	}
	if _, isFunc := e.(*typed.FuncAddr); isFunc {
		return e
	} else if !types.IsAggregate(e.Type()) && typed.IsTemporary(e) {
		return c.fail("type", x.Span, "'%s' is a value, which has no address", c.text(e.Range()))
	}
	return c.ownAddress(c.address(e, want, x.Span))
}

// address returns the address of a place, unless a pointer of its type could not read it.
func (c *context) address(e typed.Expr, want types.Type, span source.Span) typed.Expr {
	inner := e
	for seq, ok := inner.(*typed.Seq); ok; seq, ok = inner.(*typed.Seq) {
		inner = seq.X
	}
	if f, ok := inner.(*typed.Field); ok && f.Field.BitField {
		return c.fail("address", span, "%s is a bit-field, which has no address", f.Field.Name)
	}
	why := ""
	if typed.QualifiersOf(e).BigEndian && bitsOf(e.Type()) > 8 {
		why = "is stored with its bytes swapped"
	} else if c.misaligned(e) && !c.scope.module.Library {
		why = "is misaligned, as its record is packed"
	}
	if p, ok := want.(types.Pointer); why != "" && ok && p.Elem == types.Void {
		return retype(addr(e), want)
	} else if why != "" {
		c.errorf("address", span, "'%s' %s, so a %s* would read it wrongly", c.text(e.Range()), why, e.Type()).
			Hint("copy it to a variable, or take its address as a void*")
		return c.bad(span)
	}
	return addr(e)
}

// truthValue checks and, or and not where their result is a value.
func (c *context) truthValue(x syntax.Expr) typed.Expr {
	if b, ok := x.(*syntax.Binary); ok && (b.Op == "and" || b.Op == "or") && !c.scope.module.Library && c.hasPlainOperand(b) {
		c.warnf("python", b.Span, "'%s' gives a bool here, where Python gives one of its operands", b.Op).Hint("write 'a if a else b', or compare the operands")
	}
	e, yes, no := c.condition(x)
	c.flow = join(yes, no)
	return e
}

func (c *context) hasPlainOperand(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Compare:
		return false
	case *syntax.Unary:
		if x.Op == "not" {
			return false
		}
	case *syntax.Binary:
		if x.Op == "and" || x.Op == "or" {
			return c.hasPlainOperand(x.X) || c.hasPlainOperand(x.Y)
		}
	}
	t := c.peek(x).Type()
	return t != types.Bool && t != types.Invalid
}

func (c *context) binaryExpr(x *syntax.Binary, want types.Type) typed.Expr {
	if operand := c.orElse(x, want); operand != nil {
		return operand
	}
	if array := c.repeatedArray(x, want); array != nil {
		return array
	}
	if x.Op == "and" || x.Op == "or" {
		return c.truthValue(x)
	}
	if cast := c.starredCast(x); cast != nil {
		return c.expr(cast, want)
	}
	if !types.IsInteger(want) && types.RoleOf(want) != types.List {
		want = nil
	}
	left := c.expr(x.X, want)
	if t := c.typeIn(left); (t != nil || left.Type() == types.None) && x.Op == "|" {
		return c.typeExpr(c.spec(x), x.Span)
	} else if t != nil && (x.Op == "*" || x.Op == "**") {
		return c.productCast(x, t)
	}
	if _, isEmpty := left.(*emptyRef); isEmpty {
		left = c.asValue(left, c.peek(x.Y).Type())
	}
	left = c.asValue(left, want)
	hint := left.Type()
	if types.IsInteger(want) && bitsOf(want) > bitsOf(hint) && isNumeric(hint) {
		hint = want
	} else if !types.IsInteger(hint) && (recordOf(hint) == nil || types.IsText(hint)) {
		hint = nil
	}
	if r := recordOf(objectType(left.Type())); r != nil {
		if m := c.method(r, dunderFor(x.Op, "")); m != nil {
			hint = c.soleParameter(m, r, x.Span)
		}
	}
	right := c.value(x.Y, hint)
	return c.operate(x.Op, left, right, want, x.Span)
}

// starredCast rewrites *T*(x), whose first star the parser gave to the type; or returns nil.
func (c *context) starredCast(x *syntax.Binary) syntax.Expr {
	if u, ok := x.X.(*syntax.Unary); ok && x.Op[0] == '*' && (u.Op == "*" || u.Op == "&") {
		if _, isType := c.peek(u.X).(*typeRef); isType {
			inner := &syntax.Binary{ExprNode: syntax.ExprNode{Span: source.Span{Start: u.X.Range().Start, End: x.End}}, Op: x.Op, X: u.X, Y: x.Y}
			return &syntax.Unary{ExprNode: x.ExprNode, Op: u.Op, X: inner}
		}
	}
	return nil
}

// productCast checks T*(x), and whatever fields, indexes and calls follow the parenthesis.
func (c *context) productCast(x *syntax.Binary, t types.Type) typed.Expr {
	s := c.spec(x.X)
	for range len(x.Op) {
		s = c.pointerSpec(s, x.Span)
	}
	var rewrite func(syntax.Expr) syntax.Expr
	rewrite = func(y syntax.Expr) syntax.Expr {
		switch y := y.(type) {
		case *syntax.Paren:
			return ready(c.cast(c.expr(y, s.typ), s.typ, source.Span{Start: x.Start, End: y.End}))
		case *syntax.Attr:
			return &syntax.Attr{ExprNode: y.ExprNode, X: rewrite(y.X), Name: y.Name}
		case *syntax.Index:
			return &syntax.Index{ExprNode: y.ExprNode, X: rewrite(y.X), Args: y.Args}
		case *syntax.Call:
			return &syntax.Call{ExprNode: y.ExprNode, Fun: rewrite(y.Fun), Args: y.Args}
		case *syntax.Unary:
			if y.Op == "*" {
				s = c.pointerSpec(s, x.Span)
				return rewrite(y.X)
			}
		}
		return ready(c.fail("type", x.Span, "%s is a type: to cast, write %s*(value)", t, t))
	}
	return c.expr(rewrite(x.Y), nil)
}

// dunderFor returns the method of an operator, with a prefix such as the r of a reflected one.
func dunderFor(op, prefix string) string { return "__" + prefix + inPlaceDunders[op][len("__i"):] }

func (c *context) isText(t types.Type) bool { return t == types.Str || types.IsText(t) }

func (c *context) operate(op string, x, y typed.Expr, want types.Type, span source.Span) typed.Expr {
	if isBad(x, y) {
		return c.bad(span)
	}
	x, y = c.arithmeticOperands(op, c.asText(x), c.asText(y), span)
	if op == "*" {
		x, y = c.repeatCount(x, y), c.repeatCount(y, x)
	}
	if op != "+" && op != "*" {
		x, y = characterFor(x, y.Type()), characterFor(y, x.Type())
	}
	if op == "-" && types.IsInteger(y.Type()) {
		x = characterFor(x, types.Char)
	} else if op == "+" && types.IsInteger(x.Type()) && x.Type() != types.Char {
		y = characterFor(y, types.Char)
	} else if op == "+" && types.IsInteger(y.Type()) && (y.Type() != types.Char || isCharacter(want)) && types.IsInteger(want) {
		x = characterFor(x, types.Char)
	}
	c.linter().Operator(op, x, y, span)
	a, b := x.Type(), y.Type()
	if e := c.bytesOperator(dunderFor(op, ""), x, y, span); e != nil {
		return e
	}
	switch {
	case isNumeric(a) && isNumeric(b) && !c.hasOperator(arithmeticOperator(op), x, y):
		if c.isOpaque(x) || c.isOpaque(y) {
			return c.notANumber(span)
		}
		return c.arithmetic(op, x, y, want, span)
	case op == "+" && (a == types.Str && (c.isText(b) || b == types.Char) || a == types.Char && c.isText(b)), op == "*" && a == types.Str && isCount(b):
		first, _ := constText(x)
		if second, ok := constText(y); ok && c.sandbox && typed.IsConstant(x) && a == types.Str {
			return textConst(first+second, span)
		}
		return c.callMethod(c.stringFor(x), dunderFor(op, ""), span, y)
	case op == "*" && b == types.Str && isCount(a):
		y = c.stringFor(y)
	case op == "%" && c.isText(a):
		return c.fail("type", span, "Viper does not format with '%%': write an f-string")
	case types.IsAddress(a) && c.isOpaque(y), types.IsAddress(b) && c.isOpaque(x):
		return c.notANumber(span)
	case isDataPointer(crossingArray(a)) && (op == "+" || op == "-") && isCount(b):
		c.noteUnsafe(lint.Arithmetic, span)
		return c.moved(c.decayed(x), op, y, span)
	case isDataPointer(crossingArray(b)) && op == "+" && isCount(a):
		var s steps
		x = c.hold(&s, x)
		c.noteUnsafe(lint.Arithmetic, span)
		return s.then(c.moved(c.decayed(y), op, x, span))
	case isDataPointer(crossingArray(a)) && isDataPointer(crossingArray(b)) && op == "-":
		c.noteUnsafe(lint.Arithmetic, span)
		return c.distance(c.decayed(x), c.decayed(y), span)
	}
	if e := c.operatorCall(arithmeticOperator(op), x, y, span); e != nil {
		return e
	}
	return c.noOperator(op, x, y, span)
}

// repeatCount returns an operand of * as an integer, if the other is a sequence and it has no method to multiply that.
func (c *context) repeatCount(e, other typed.Expr) typed.Expr {
	isRepeat := other.Type() == types.Str || c.isSequence(other.Type())
	if !isRepeat || c.accepts(e.Type(), "__mul__", other) || c.accepts(e.Type(), "__rmul__", other) {
		return e
	}
	return c.asIndex(e)
}

// soleParameter returns the type of a method's one parameter, or nil.
func (c *context) soleParameter(m *funcDecl, self types.Type, span source.Span) types.Type {
	if m.isGeneric() || len(m.params()) != 1 {
		return nil
	}
	if f := c.instantiate(m, c.methodSelf(m, self), nil, nil, span); f != nil && len(f.params) == 1 {
		return f.params[0].typ
	}
	return nil
}

func (c *context) noOperator(op string, x, y typed.Expr, span source.Span) typed.Expr {
	if n := c.named[x.Type()]; n != nil && n.faulty {
		return c.bad(span)
	}
	d := c.errorf("type", span, "the operator %s does not take %s and %s", op, x.Type(), y.Type())
	if c.isText(x.Type()) != c.isText(y.Type()) && op == "+" {
		d.Hint("to join a value to text, write str(value) or an f-string")
	} else if objectType(x.Type()) != x.Type() && !c.standsForObject(x.Type()) {
		d.Hint("to use the operator of what a pointer leads to, write *p")
	} else {
		offerMethod(d, objectType(x.Type()), cmp.Or(comparisonDunders[op], strings.Replace(inPlaceDunders[op], "__i", "__", 1)))
	}
	return c.bad(span)
}

// offerMethod names the dunder that a class of the user's lacks.
func offerMethod(d *diag.Diagnostic, t types.Type, name string) {
	if r := recordOf(t, types.Class, types.Renum); r != nil && !r.Library && name != "" {
		d.Hint("%s would need the method %s", t, name)
	}
}

// stringFor returns text as a String, through which it has its methods.
func (c *context) stringFor(e typed.Expr) typed.Expr {
	switch e.Type() {
	case types.Str:
		var s steps
		e = c.hold(&s, e)
		return s.then(c.callLibrary("_string", "borrow", e.Range(), e, c.callLibrary("_text", "length", e.Range(), e)))
	case types.Char:
		return c.callLibrary("_string", "from_char", e.Range(), e)
	}
	return e
}

func isCharacter(t types.Type) bool { return t == types.Char || t == types.Uint8 || t == types.Int8 }

// characterFor returns a one-character literal as a character, if t is a character type; and otherwise e.
func characterFor(e typed.Expr, t types.Type) typed.Expr {
	if text, ok := constText(e); ok && len(text) == 1 && isCharacter(t) {
		return wrapped(big.NewInt(int64(text[0])), t, e.Range())
	}
	return e
}

func isDataPointer(t types.Type) bool {
	_, ok := t.(types.Pointer)
	return ok || t == types.Str
}

func crossingArray(t types.Type) types.Type {
	if heldArray(t) {
		return crossing(t)
	}
	return t
}

// stride returns the bytes that a pointer moves by, which is 0 after an error.
func (c *context) stride(p typed.Expr, span source.Span) (int64, bool) {
	if isBad(p) {
		return 0, false
	} else if elemOf(p.Type()) == types.Void {
		return 1, true
	}
	return c.sizeOf(elemOf(p.Type()), span)
}

// moved returns p + n or p - n.
func (c *context) moved(p typed.Expr, op string, n typed.Expr, span source.Span) typed.Expr {
	if isBad(p) || elemOf(p.Type()) != types.Void && c.sized(elemOf(p.Type()), span) == types.Invalid {
		return c.bad(span)
	}
	word := c.word(true)
	if n = renumber(n, word, false); op == "-" {
		n = c.negated("-", n, span)
	}
	if elemOf(p.Type()) == types.Void {
		return retype(binary("+", retype(p, pointerTo(types.Uint8)), n), p.Type())
	}
	return &typed.Binary{Node: at(p.Type(), span), Op: "+", X: p, Y: n}
}

func (c *context) distance(p, q typed.Expr, span source.Span) typed.Expr {
	size, ok := c.stride(p, span)
	if !ok || isBad(q) {
		return c.bad(span)
	} else if !types.Identical(elemOf(p.Type()), elemOf(q.Type())) || size == 0 {
		return c.noOperator("-", p, q, span)
	}
	word := c.word(true)
	bytes := binary("-", retype(p, word), retype(q, word))
	if size > 1 {
		bytes = binary("/", bytes, intConst(word, size, span))
	}
	return asLength(bytes)
}
