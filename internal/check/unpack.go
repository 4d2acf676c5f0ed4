package check

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks assignments to several targets.

// assignParallel reads the whole right side of a, b = x, y before it stores.
func (c *context) assignParallel(out *steps, target, x syntax.Expr) {
	targets, _ := sequenceItems(target)
	tuple, ok := unparen(x).(*syntax.Tuple)
	if !ok || len(tuple.Items) != len(targets) {
		c.unpack(out, target, c.value(x, nil), false)
		return
	}
	if c.swap(out, targets, tuple.Items) {
		return
	}
	values := make([]typed.Expr, len(targets))
	for i, item := range tuple.Items {
		want := c.wantedBy(targets[i])
		_, isSlice := want.(types.Slice)
		if e := c.expr(item, want); isHole(e.Type()) {
			values[i] = e
		} else if refers := types.IsAddress(want) && want != types.Str || isInterface(want) || isSlice; refers && types.IsAggregate(e.Type()) {
			values[i] = c.snapshot(out, c.convert(e, want))
		} else {
			values[i] = c.setAside(out, targets, i, c.asValue(e, nil))
		}
		c.noteAliases(item, values[i])
	}
	for i, target := range targets {
		c.assign(out, target, ready(values[i]), nil)
	}
}

// swap checks a, b = b, a for two fields or elements that can trade their bytes, because no copy could be
// made or could be told from that. It reports whether they are such.
func (c *context) swap(out *steps, targets, values []syntax.Expr) bool {
	same := func(x, y syntax.Expr) bool {
		_, isName := x.(*syntax.Name)
		return !isName && !c.hasEffects(x) && c.Files.Text(x.Range()) == c.Files.Text(y.Range())
	}
	if len(targets) != 2 || !same(targets[0], values[1]) || !same(targets[1], values[0]) {
		return false
	}
	a, b := c.peek(targets[0]), c.peek(targets[1])
	t, span := a.Type(), a.Range()
	if t != b.Type() || typed.IsTemporary(a) || typed.IsTemporary(b) || isDynamic(t) || c.Lifecycle(t).Copyable && !c.isString(t) {
		return false
	}
	if a, b = c.expr(targets[0], nil), c.expr(targets[1], nil); c.writable(a) && c.writable(b) {
		b, a = c.holdPlace(out, b), c.holdPlace(out, a)
		take := func(e typed.Expr) typed.Expr { return &typed.Take{Node: at(t, span), X: e} }
		aside := trusted(c.keep(out, addr(&typed.Forget{Node: at(t, span), X: take(a)})))
		out.add(&typed.Assign{Span: span, Target: a, Value: take(b), Mode: typed.Fill}, &typed.Assign{Span: span, Target: b, Value: take(aside), Mode: typed.Fill})
	}
	return true
}

func (c *context) wantedBy(target syntax.Expr) types.Type {
	if name, ok := target.(*syntax.Name); ok {
		if v := c.assignable(name); v != nil && v.typ != nil && !isHole(v.typ) {
			return v.typ
		}
	} else if _, several := sequenceItems(target); !several {
		if t := c.peek(target).Type(); t != types.Invalid && !isHole(t) {
			return t
		}
	}
	return nil
}

// setAside evaluates the value for one of several targets. A name will refer to its object; any other target
// gets a value of its own.
func (c *context) setAside(out *steps, targets []syntax.Expr, i int, e typed.Expr) typed.Expr {
	t := e.Type()
	_, toName := unparen(targets[i]).(*syntax.Name)
	if !types.IsAggregate(t) {
		held := c.hold(out, e)
		if width, narrow := c.naturalWidth(e); narrow && held != e && types.IsInteger(t) && width < t.(types.Basic).Bits() {
			return &typed.Unary{Node: at(t, e.Range()), Op: "+", X: held, Width: width}
		}
		return held
	}
	if v := c.wantedBy(targets[i]); v == types.Str && c.isString(t) || toName && types.IsClass(t) && (v == nil || c.assignable(unparen(targets[i]).(*syntax.Name)).body == c.body) {
		if c.mayBeOverwritten(e, targets) {
			e = &typed.Copy{Node: at(t, e.Range()), X: e}
		}
		return c.holdObject(out, e)
	}
	if !c.Lifecycle(t).Drops {
		return c.keep(out, c.owned(e))
	}
	local := c.hidden(pointerTo(t), e.Range())
	local.Ref = true
	out.add(&typed.Keep{Span: e.Range(), Local: local, X: addr(&typed.Copy{Node: at(t, e.Range()), X: c.owned(e)})})
	return &typed.Move{Node: at(t, e.Range()), Local: local}
}

// mayBeOverwritten reports whether an object may be a field or an element that one of the targets is, as in
// old, self.item = self.item, new.
func (c *context) mayBeOverwritten(e typed.Expr, targets []syntax.Expr) bool {
	if isMade(e) || c.variableOf(e) != nil || !c.Lifecycle(e.Type()).Copyable {
		return false
	}
	return slices.ContainsFunc(targets, func(x syntax.Expr) bool {
		_, isName := unparen(x).(*syntax.Name)
		return !isName && c.wantedBy(x) == e.Type()
	})
}

// holdObject is hold for an object that a name will be bound to.
func (c *context) holdObject(out *steps, e typed.Expr) typed.Expr {
	held := c.hold(out, e)
	if d, ok := held.(*typed.Deref); ok && typed.IsTemporary(e) {
		if d.Fresh = true; c.made == nil {
			c.made = map[typed.Expr]bool{}
		}
		c.made[d] = isMade(e)
	}
	return held
}

// unpack assigns the parts of a value to a tuple of targets.
func (c *context) unpack(out *steps, target syntax.Expr, e typed.Expr, looping bool) {
	targets, _ := sequenceItems(target)
	parts := c.partsOf(out, e, targets)
	if parts != nil && len(parts) != len(targets) && !slices.ContainsFunc(targets, c.isStarred) {
		c.errorf("type", target.Range(), "cannot unpack %s into %s", plural(len(parts), "value"), plural(len(targets), "target"))
		parts = nil
	}
	for i, x := range targets {
		if c.isStarred(x) {
			c.errorf("type", x.Range(), "a starred target is not supported: take a slice instead")
			x, parts = x.(*syntax.Unary).X, nil
		}
		if i >= len(parts) {
			c.bindTarget(out, x, c.bad(x.Range()), looping)
		} else {
			c.bindTarget(out, x, parts[i], looping)
		}
	}
}

// isStarred tells Python's *rest from a store through a pointer.
func (c *context) isStarred(x syntax.Expr) bool {
	star, ok := x.(*syntax.Unary)
	return ok && star.Op == "*" && !types.IsAddress(c.peek(star.X).Type())
}

// several is the values that a loop yields together, which become a tuple only if one name takes them all.
type several struct {
	typed.Node
	parts []typed.Expr
}

func (c *context) partsOf(out *steps, e typed.Expr, targets []syntax.Expr) []typed.Expr {
	if group, ok := e.(*several); ok {
		return group.parts
	}
	e, span := c.object(e), e.Range()
	parts := []typed.Expr{}
	if r := recordOf(e.Type(), types.Tuple); r != nil {
		// The parts of a temporary are moved out, so that each name owns its object.
		apart := typed.IsTemporary(e) && c.Lifecycle(r).Drops && len(targets) == len(r.Fields) &&
			!slices.ContainsFunc(targets, func(x syntax.Expr) bool { _, ok := x.(*syntax.Name); return !ok })
		if apart {
			e = trusted(c.keep(out, addr(&typed.Forget{Node: at(r, span), X: e})))
		} else {
			e = c.snapshot(out, e)
		}
		for _, f := range r.Fields {
			if parts = append(parts, part(e, f)); apart {
				parts[len(parts)-1] = &typed.Take{Node: at(f.Type, span), X: part(e, f)}
			}
		}
		return parts
	}
	array, isArray := e.Type().(types.Array)
	_, isSlice := e.Type().(types.Slice)
	if !isArray && !isSlice && c.libraryKind(e.Type()) != "list" {
		if !isBad(e) {
			c.errorf("type", span, "cannot unpack a value of type %s", e.Type())
		}
		return nil
	}
	e = c.hold(out, e)
	count := int64(len(targets))
	if isArray {
		count = min(array.Len, count+1)
	} else {
		wrong := c.compared("!=", c.length(e), number(count, span), span)
		out.add(when(wrong, c.raising("ValueError", fmt.Sprintf("wrong number of values to unpack (expected %d)", count), span)))
	}
	for i := range count {
		parts = append(parts, c.element(e, number(i, span), span))
	}
	return parts
}
