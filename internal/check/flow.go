package check

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// flow is what holds at one point of a function on every path that reaches it. Its slices are never
// changed in place, so a flow can be kept by assignment.
type flow struct {
	dead     bool // no path does
	assigned []uint64
	narrowed []narrowing
	unclosed []*variable // the names that hold an open file, on some path if not on all
}

// narrowing says that a variable has passed isinstance, or that a subject is one variant.
type narrowing struct {
	variable *variable
	to       types.Type
	subject  *typed.Place
	variant  *types.Variant
}

var unreachable = flow{dead: true}

func (f *flow) has(v *variable) bool {
	return f.dead || v.index/64 < len(f.assigned) && f.assigned[v.index/64]>>(v.index%64)&1 != 0
}

func (f *flow) set(v *variable, assigned bool) {
	if f.has(v) != assigned && !f.dead {
		words := make([]uint64, max(len(f.assigned), v.index/64+1))
		copy(words, f.assigned)
		words[v.index/64] ^= 1 << (v.index % 64)
		f.assigned = words
	}
}

func (f *flow) assign(v *variable) {
	f.set(v, true)
	f.forget(func(n narrowing) bool { return n.variable == v })
}

func (f *flow) forget(stale func(narrowing) bool) {
	if slices.ContainsFunc(f.narrowed, stale) {
		f.narrowed = slices.DeleteFunc(slices.Clone(f.narrowed), stale)
	}
}

func (f flow) with(n narrowing) flow {
	f.narrowed = append(slices.Clip(f.narrowed), n)
	return f
}

// join returns what holds where two paths meet.
func join(a, b flow) flow {
	if a.dead {
		return b
	} else if b.dead {
		return a
	}
	if !slices.Equal(a.assigned, b.assigned) {
		words := make([]uint64, min(len(a.assigned), len(b.assigned)))
		for i := range words {
			words[i] = a.assigned[i] & b.assigned[i]
		}
		a.assigned = words
	}
	a.forget(func(n narrowing) bool { return !slices.Contains(b.narrowed, n) })
	for _, v := range b.unclosed {
		a.noteOpen(v, true)
	}
	return a
}

// loosen forgets the narrowings of the names that some statements assign, which may run before this point does again.
func (c *context) loosen(list ...[]syntax.Stmt) {
	if len(c.narrowed) > 0 {
		assigned := resolve.Block(slices.Concat(list...))
		c.forget(func(n narrowing) bool { return n.variable != nil && assigned.Assigns(n.variable.name) })
	}
}

// condition checks a test, and returns what holds when it is true and when it is false.
func (c *context) condition(x syntax.Expr) (e typed.Expr, yes, no flow) {
	switch x := x.(type) {
	case *syntax.Paren:
		return c.condition(x.X)
	case *syntax.Unary:
		if x.Op == "not" {
			e, no, yes = c.condition(x.X)
			return not(e), yes, no
		}
	case *syntax.Binary:
		if x.Op == "and" || x.Op == "or" {
			return c.logical(x)
		}
	}
	e = c.truth(c.value(x, nil))
	yes, no = c.flow, c.flow
	if k, ok := e.(*typed.Const); ok && k.T == types.Bool {
		_, literal := x.(*syntax.Keyword)
		if _, number := x.(*syntax.IntLit); (literal || number) && k.Int.Sign() != 0 {
			no = flow{dead: true, narrowed: c.narrowed}
		} else if literal || number {
			yes = flow{dead: true, narrowed: c.narrowed}
		}
	}
	if n, ok := c.narrowingOf(x); ok && !isBad(e) {
		yes = yes.with(n)
	}
	switch n, outcome, ok := c.presenceOf(x); {
	case !ok || isBad(e):
	case outcome:
		yes = yes.with(n)
	default:
		no = no.with(n)
	}
	return e, yes, no
}

func (c *context) logical(x *syntax.Binary) (e typed.Expr, yes, no flow) {
	left, leftYes, leftNo := c.condition(x.X)
	isAnd := x.Op == "and"
	if c.flow = leftNo; isAnd {
		c.flow = leftYes
	}
	if k, ok := constInt(left); ok && (k.Sign() != 0) != isAnd && c.sandbox {
		return left, leftYes, leftNo // so that defined(X) and X > 1 need no X
	}
	right, yes, no := c.condition(x.Y)
	if isAnd {
		no = join(leftNo, no)
	} else {
		yes = join(leftYes, yes)
	}
	if isBad(left, right) {
		return c.bad(x.Span), yes, no
	}
	return logic(isAnd, left, right), yes, no
}

// narrowingOf recognises isinstance(name, T).
func (c *context) narrowingOf(x syntax.Expr) (n narrowing, ok bool) {
	call, isCall := x.(*syntax.Call)
	if !isCall || !isName(call.Fun, "isinstance") || len(call.Args) != 2 || c.lookup("isinstance") != c.universe.names["isinstance"] {
		return n, false
	}
	if _, several := call.Args[1].Value.(*syntax.Tuple); several {
		return n, false
	}
	c.quietly(func() { n, ok = c.narrow(call.Args[0].Value, c.expr(call.Args[1].Value, nil)) })
	return n, ok
}

// narrow returns what a subject that has passed a test for a type or a variant is known to be.
func (c *context) narrow(subject syntax.Expr, to typed.Expr) (narrowing, bool) {
	if ref, ok := to.(*variantRef); ok && ref.record != nil {
		return c.narrowToVariant(subject, c.variant(ref.record, ref.name.ID)), true
	}
	if name, ok := syntax.Unparen(subject).(*syntax.Name); ok {
		v, _ := c.lookup(name.ID).(*variable)
		if t := c.typeIn(to); v != nil && t != nil && v.body == c.body && c.staysPut(v) {
			return narrowing{variable: v, to: classOrValue(t)}, true
		}
	}
	return narrowing{}, false
}

// staysPut reports whether only this function's own assignments can change a variable.
func (c *context) staysPut(v *variable) bool {
	if v.local == nil && v.top.assignedInFunctions() {
		return false
	}
	return types.IsClass(v.typ) || !c.changesUnseen(v)
}

// narrowToVariant says that a subject is some variant. That says nothing of one which is not a place.
func (c *context) narrowToVariant(subject syntax.Expr, v *types.Variant) narrowing {
	if place, ok := typed.PlaceOf(c.object(c.peek(subject))); ok {
		return narrowing{subject: &place, variant: v}
	}
	return narrowing{}
}

func (c *context) knownVariant(x typed.Expr) *types.Variant {
	place, ok := typed.PlaceOf(x)
	for _, n := range slices.Backward(c.narrowed) {
		if ok && n.variant != nil && n.subject.Equal(place) {
			return n.variant
		}
	}
	return nil
}

func sequenceItems(x syntax.Expr) ([]syntax.Expr, bool) {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Tuple:
		return x.Items, true
	case *syntax.List:
		return x.Items, true
	}
	return nil, false
}
