package check

import (
	"math/big"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file builds typed nodes from parts that are known to be right.

var (
	zero = big.NewInt(0)
	one  = big.NewInt(1)
)

func pick[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

func at(t types.Type, span source.Span) typed.Node { return typed.Node{T: t, Span: span} }

func pointerTo(t types.Type) types.Pointer { return types.Pointer{Elem: t} }

func intConst(t types.Type, n int64, span source.Span) *typed.Const {
	return &typed.Const{Node: at(t, span), Int: big.NewInt(n)}
}

// flexible returns a number that takes the type its context wants, and otherwise t.
func flexible(t types.Type, n int64, span source.Span) *typed.Const {
	return &typed.Const{Node: at(t, span), Int: big.NewInt(n), Untyped: true}
}

// number is flexible, for a number that is an int where nothing else is wanted.
func number(n int64, span source.Span) typed.Expr { return flexible(types.Int32, n, span) }

func boolConst(truth bool, span source.Span) *typed.Const {
	if truth {
		return &typed.Const{Node: at(types.Bool, span), Int: one}
	}
	return &typed.Const{Node: at(types.Bool, span), Int: zero}
}

func textConst(text string, span source.Span) *typed.Const {
	return &typed.Const{Node: at(types.Str, span), Text: text}
}

func null(t types.Type, span source.Span) *typed.Const {
	return &typed.Const{Node: at(t, span), Int: zero}
}

func constInt(e typed.Expr) (*big.Int, bool) {
	k, ok := e.(*typed.Const)
	if !ok || k.Int == nil || k.T == types.Invalid {
		return nil, false
	}
	return k.Int, true
}

func constText(e typed.Expr) (string, bool) {
	k, ok := e.(*typed.Const)
	if !ok || k.Int != nil || !types.IsAddress(k.T) {
		return "", false
	}
	return k.Text, true
}

func varOf(local *typed.Local, span source.Span) *typed.Var {
	return &typed.Var{Node: at(local.Stored(), span), Local: local}
}

func elemOf(t types.Type) types.Type {
	if p, ok := t.(types.Pointer); ok {
		return p.Elem
	}
	return types.Char
}

func deref(p typed.Expr) typed.Expr {
	if addr, ok := p.(*typed.Addr); ok && types.Identical(addr.X.Type(), elemOf(p.Type())) && !typed.IsTemporary(addr.X) {
		return addr.X
	}
	d := &typed.Deref{Node: at(elemOf(p.Type()), p.Range()), X: p}
	switch p := p.(type) {
	case *typed.Addr:
		d.Trusted = !mayYieldNone(p.X)
	case *typed.New:
		d.Trusted = true
	case *typed.Var:
		d.Trusted = p.Local.Self
	}
	return d
}

func trusted(p typed.Expr) *typed.Deref {
	return &typed.Deref{Node: at(elemOf(p.Type()), p.Range()), X: p, Trusted: true}
}

// addr returns the address of e. That of a Deref is its pointer, None or not.
func addr(e typed.Expr) typed.Expr {
	if d, ok := e.(*typed.Deref); ok {
		return d.X
	}
	q := typed.QualifiersOf(e)
	return &typed.Addr{Node: at(types.Pointer{Elem: e.Type(), Const: q.Const, Volatile: q.Volatile, Atomic: q.Atomic}, e.Range()), X: e}
}

// liveAddr is addr, after a check that it is not None.
func liveAddr(e typed.Expr) typed.Expr {
	if d, ok := e.(*typed.Deref); ok && d.Trusted {
		return d.X
	}
	p := types.Pointer{Elem: e.Type(), Volatile: typed.QualifiersOf(e).Volatile}
	return &typed.Addr{Node: at(p, e.Range()), X: live(e)}
}

// retype converts a scalar, or relabels an aggregate.
func retype(e typed.Expr, t types.Type) typed.Expr {
	if e.Type() == t {
		return e
	}
	if k, ok := e.(*typed.Const); ok && types.IsAddress(t) && types.IsAddress(k.T) {
		return &typed.Const{Node: at(t, k.Span), Int: k.Int, Text: k.Text}
	}
	return &typed.Convert{Node: at(t, e.Range()), X: e}
}

// part returns a field of x, whose class is known exactly. That of a constant is a constant.
func part(x typed.Expr, f *types.Field) typed.Expr {
	if r, _ := x.Type().(*types.Record); r == nil || r.Kind != types.Union && r.Kind != types.Renum && !f.BitField {
		for _, item := range itemsOf(x) {
			if item.Field == f {
				return constantPart(item.Value, x.Range())
			}
		}
	}
	return &typed.Field{Node: at(f.Type, x.Range()), X: x, Field: f}
}

// itemsOf returns the parts of a constant aggregate.
func itemsOf(x typed.Expr) []typed.Item {
	if static, ok := x.(*typed.Static); ok && !static.Writable {
		if composite, ok := static.X.(*typed.Composite); ok {
			return composite.Items
		}
	}
	return nil
}

// constantPart returns a constant as an expression that stands at span.
func constantPart(e typed.Expr, span source.Span) typed.Expr {
	switch k := e.(type) {
	case *typed.Const:
		moved := *k
		moved.Span = span
		return &moved
	case *typed.Static:
		return &typed.Static{Node: at(k.T, span), X: k.X, Writable: k.Writable}
	case *typed.Composite, *typed.Bytes:
		if typed.IsConstant(e) {
			return &typed.Static{Node: at(e.Type(), span), X: e}
		}
	}
	return e
}

func compare(op string, x, y typed.Expr) typed.Expr {
	return &typed.Compare{Node: at(types.Bool, x.Range()), Op: op, X: x, Y: y}
}

func binary(op string, x, y typed.Expr) typed.Expr {
	return &typed.Binary{Node: at(x.Type(), x.Range()), Op: op, X: x, Y: y}
}

func not(x typed.Expr) typed.Expr {
	if k, ok := constInt(x); ok {
		return boolConst(k.Sign() == 0, x.Range())
	}
	return &typed.Unary{Node: at(types.Bool, x.Range()), Op: "not", X: x}
}

func logic(isAnd bool, x, y typed.Expr) typed.Expr {
	if k, ok := constInt(x); ok && (k.Sign() != 0) == isAnd {
		return y
	} else if ok {
		return x
	}
	return &typed.Logic{Node: at(types.Bool, x.Range()), And: isAnd, X: x, Y: y}
}

func and(x, y typed.Expr) typed.Expr { return logic(true, x, y) }
func or(x, y typed.Expr) typed.Expr  { return logic(false, x, y) }

func choose(cond, then, otherwise typed.Expr) typed.Expr {
	if k, ok := constInt(cond); ok && k.Sign() != 0 {
		return then
	} else if ok {
		return otherwise
	}
	return &typed.Cond{Node: at(then.Type(), cond.Range()), If: cond, Then: then, Else: otherwise}
}

func isNull(p typed.Expr) typed.Expr { return compare("==", p, null(p.Type(), p.Range())) }

func eval(x typed.Expr) typed.Stmt { return &typed.Eval{Span: x.Range(), X: x} }

func set(target, value typed.Expr) typed.Stmt {
	return &typed.Assign{Span: target.Range(), Target: target, Value: value}
}

func when(cond typed.Expr, then ...typed.Stmt) *typed.If {
	return &typed.If{Span: cond.Range(), Cond: cond, Then: then}
}

func jump(to *typed.Label) typed.Stmt { return &typed.Goto{Label: to} }

func block(body ...typed.Stmt) typed.Stmt { return &typed.Block{Body: body} }

// steps collects the statements that come before an expression or a statement.
type steps []typed.Stmt

func (s *steps) add(more ...typed.Stmt) { *s = append(*s, more...) }

// then returns x, evaluated after the steps.
func (s steps) then(x typed.Expr) typed.Expr {
	if len(s) == 0 || isBad(x) {
		return x
	}
	if d, ok := x.(*typed.Deref); ok {
		return &typed.Deref{Node: d.Node, X: s.then(d.X), Trusted: d.Trusted}
	}
	return &typed.Seq{Node: at(x.Type(), x.Range()), Body: s, X: x}
}

// done returns the steps as an expression without a value.
func (s steps) done(span source.Span) typed.Expr {
	return &typed.Seq{Node: at(types.Void, span), Body: s}
}

func (c *context) hidden(t types.Type, span source.Span) *typed.Local {
	return &typed.Local{Type: t, Span: span, Func: c.fn.Func}
}

// keep evaluates e into a variable of the checker's own, and returns the variable.
func (c *context) keep(s *steps, e typed.Expr) *typed.Var {
	local := c.hidden(e.Type(), e.Range())
	s.add(&typed.Keep{Span: e.Range(), Local: local, X: e})
	if t := e.Type(); types.IsAggregate(objectType(t)) || isDataPointer(t) && heldArray(elemOf(t)) {
		c.derive(local, e)
	}
	if isDataPointer(e.Type()) {
		c.origins.Start(local, e)
	}
	return varOf(local, e.Range())
}

// hold evaluates e once: a scalar to its value, and an aggregate to where it is.
func (c *context) hold(s *steps, e typed.Expr) typed.Expr {
	switch e.(type) {
	case *typed.Const, *typed.Static:
		return e
	}
	t := e.Type()
	if !types.IsAggregate(t) {
		held := c.keep(s, e)
		if c.isLength(e) {
			return &typed.Unary{Node: held.Node, Op: "len", X: held}
		}
		return held
	}
	if c.misaligned(e) || types.IsHandle(t) {
		return c.keep(s, e)
	}
	held := trusted(c.keep(s, addr(e)))
	if d, isDeref := e.(*typed.Deref); isDeref {
		held.Trusted = d.Trusted
	} else {
		held.Trusted = !mayYieldNone(e)
	}
	return held
}

// snapshot is hold, but what follows cannot change a plain value's content.
func (c *context) snapshot(s *steps, e typed.Expr) typed.Expr {
	t := e.Type()
	if _, isArray := t.(types.Array); types.IsAggregate(t) && !isArray && !types.IsClass(t) && !c.Lifecycle(t).Drops && !typed.IsConstant(e) {
		return c.keep(s, e)
	}
	return c.hold(s, e)
}

// holdPlace evaluates the operands of a place once, and returns the place with all its qualities.
func (c *context) holdPlace(s *steps, e typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.Var, *typed.GlobalVar:
		return e
	case *typed.Seq:
		s.add(e.Body...)
		return c.holdPlace(s, e.X)
	case *typed.Deref:
		if isOwnAddress(e.X) {
			return e
		}
		return &typed.Deref{Node: e.Node, X: c.keep(s, e.X), Trusted: e.Trusted}
	case *typed.Field:
		return &typed.Field{Node: e.Node, X: c.holdPlace(s, e.X), Field: e.Field, Offset: e.Offset}
	case *typed.Index:
		x := e.X
		if _, inline := x.Type().(types.Array); inline {
			x = c.holdPlace(s, x)
		} else {
			x = c.keep(s, x)
		}
		return &typed.Index{Node: e.Node, X: x, Index: c.hold(s, e.Index)}
	}
	return trusted(c.keep(s, addr(e)))
}

// holdPath evaluates the operands of a place that code will run between the uses of. It holds the innermost object,
// as Python does, and finds the field or the element in that anew each time.
func (c *context) holdPath(s *steps, e typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.Field:
		return &typed.Field{Node: e.Node, X: c.holdOwner(s, e.X), Field: e.Field, Offset: e.Offset}
	case *typed.Index:
		if heldArray(e.X.Type()) {
			return &typed.Index{Node: e.Node, X: c.holdPath(s, e.X), Index: c.hold(s, e.Index)}
		}
	case *typed.Deref:
		if seq, ok := e.X.(*typed.Seq); ok {
			s.add(seq.Body...)
			return c.holdPath(s, &typed.Deref{Node: e.Node, X: seq.X, Trusted: e.Trusted})
		}
		if call := elementCall(e); call != nil {
			container := c.keep(s, call.Args[0])
			if call.FromEnd < 0 { // the container may have another length by the time of the store
				index := c.operate("+", c.length(trusted(container)), number(call.FromEnd, e.Span), nil, e.Span)
				return c.element(trusted(container), index, e.Span)
			}
			again := *call
			again.Args, again.Order = []typed.Expr{container, c.snapshot(s, call.Args[1])}, nil
			return &typed.Deref{Node: e.Node, X: &again, Trusted: e.Trusted}
		}
	}
	return c.holdPlace(s, e)
}

// holdOwner holds what a field is taken from.
func (c *context) holdOwner(s *steps, e typed.Expr) typed.Expr {
	_, isPointee := e.(*typed.Deref)
	switch {
	case !types.IsClass(e.Type()) || c.misaligned(e) || typed.QualifiersOf(e).Volatile:
		return c.holdPath(s, e)
	case isPointee:
		return c.holdPlace(s, e)
	}
	return c.hold(s, e)
}

// isElement reports whether a pointer is to an element of a container of the library.
func isElement(p typed.Expr) bool {
	if seq, ok := p.(*typed.Seq); ok {
		return isElement(seq.X)
	}
	call, ok := p.(*typed.Call)
	return ok && call.IsElement()
}

// checked lets an expression that has been checked stand where syntax is expected.
type checked struct {
	syntax.ExprNode
	x typed.Expr
}

func ready(x typed.Expr) syntax.Expr { return &checked{syntax.ExprNode{Span: x.Range()}, x} }

func arguments(values ...typed.Expr) []syntax.Arg {
	args := make([]syntax.Arg, len(values))
	for i, v := range values {
		args[i].Value = ready(v)
	}
	return args
}

func nameAt(id string, span source.Span) *syntax.Name {
	return &syntax.Name{ExprNode: syntax.ExprNode{Span: span}, ID: id}
}

func isName(x syntax.Expr, id string) bool {
	name, ok := syntax.Unparen(x).(*syntax.Name)
	return ok && name.ID == id
}

func isKeyword(x syntax.Expr, word string) bool {
	k, ok := syntax.Unparen(x).(*syntax.Keyword)
	return ok && k.Word == word
}

func hasWord(words []*syntax.Name, word string) bool {
	return slices.ContainsFunc(words, func(n *syntax.Name) bool { return n.ID == word })
}

func isAttribute(x syntax.Expr, name string) bool {
	attr, ok := x.(*syntax.Attr)
	return ok && attr.Name.ID == name
}
