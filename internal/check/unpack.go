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
	tuple, ok := syntax.Unparen(x).(*syntax.Tuple)
	if !ok || len(tuple.Items) != len(targets) || slices.ContainsFunc(targets, c.isStarred) || slices.ContainsFunc(tuple.Items, c.isStarredItem) {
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
			values[i] = c.setAside(out, targets, i, c.asHandle(c.asValue(e, nil)))
		}
	}
	for i, target := range targets {
		c.assign(out, target, ready(values[i]), nil)
	}
}

// swap checks a, b = b, a for two fields or elements that hold objects, and can trade their bytes because no
// copy could be made or could be told from that. It reports whether they are such.
func (c *context) swap(out *steps, targets, values []syntax.Expr) bool {
	isPart := func(x syntax.Expr) bool {
		_, isName := syntax.Unparen(x).(*syntax.Name)
		return !isName && !c.hasEffects(x)
	}
	if len(targets) != 2 || !isPart(targets[0]) || !isPart(targets[1]) {
		return false
	}
	a, b := c.peek(targets[0]), c.peek(targets[1])
	t := a.Type()
	if t != b.Type() || !types.IsAggregate(t) || !c.canTrade(a) || !c.canTrade(b) || mayContain(a, b) {
		return false
	}
	if !typed.SameValue(a, c.peek(values[1])) || !typed.SameValue(b, c.peek(values[0])) {
		return false
	}
	a, b = c.expr(targets[0], nil), c.expr(targets[1], nil)
	if c.writable(a) && c.writable(b) {
		out.add(&typed.Swap{Span: a.Range(), X: a, Y: b, InPlace: c.isRawTarget(targets[0]) || c.isRawTarget(targets[1])})
	}
	return true
}

// isRawTarget reports whether the user's code assigns through a pointer, as in *p or p[i].
func (c *context) isRawTarget(target syntax.Expr) bool {
	switch target := syntax.Unparen(target).(type) {
	case *syntax.Unary:
		return !c.scope.module.Library
	case *syntax.Index:
		return !c.scope.module.Library && isDataPointer(c.indexed(c.peek(target.X)).Type())
	}
	return false
}

// canTrade reports whether the value of a place may be moved where the source would copy it.
func (c *context) canTrade(e typed.Expr) bool {
	life := c.Lifecycle(e.Type())
	isWhole := typed.IsPlace(e) && (!isDynamic(e.Type()) || isExact(e) && types.IsClass(e.Type()))
	return isWhole && (!life.Copyable || life.HoldsObjects && !life.Observed)
}

// mayContain reports whether one of two places may own the other, as a node does its child.
func mayContain(a, b typed.Expr) bool {
	p, isPlace := typed.PlaceOf(a)
	q, isOther := typed.PlaceOf(b)
	return isPlace && isOther && (p.MayOwn(q) || q.MayOwn(p))
}

func (c *context) wantedBy(target syntax.Expr) types.Type {
	if name, ok := syntax.Unparen(target).(*syntax.Name); ok {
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
	name, toName := syntax.Unparen(targets[i]).(*syntax.Name)
	if !types.IsAggregate(t) {
		held := c.hold(out, e)
		if width, narrow := c.naturalWidth(e); narrow && held != e && types.IsInteger(t) && width < t.(types.Basic).Bits() {
			return &typed.Unary{Node: at(t, e.Range()), Op: "+", X: held, Width: width}
		}
		return held
	}
	isView := c.wantedBy(targets[i]) == types.Str && types.IsText(t)
	if isView || toName && types.IsClass(t) && !c.holdsOwnObject(name) {
		return c.holdObject(out, e)
	}
	if !c.Lifecycle(t).Drops || types.IsHandle(t) {
		return c.keep(out, c.owned(e))
	}
	local := c.hidden(types.Reference{Elem: t}, e.Range())
	out.add(&typed.Keep{Span: e.Range(), Local: local, X: addr(&typed.Copy{Node: at(t, e.Range()), X: c.owned(e), Implicit: true})})
	return &typed.Move{Node: at(t, e.Range()), Local: local}
}

// holdsOwnObject reports whether a name is a global that is assigned in a function, and so gets a copy.
func (c *context) holdsOwnObject(name *syntax.Name) bool {
	v := c.assignable(name)
	return v != nil && v.global != nil && !c.fn.Module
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
	if star := c.starAmong(targets, c.isStarred); star >= 0 {
		c.unpackStarred(out, targets, star, e, looping)
		return
	}
	parts := c.partsOf(out, e, targets)
	if parts != nil && len(parts) != len(targets) {
		c.errorf("type", target.Range(), "cannot unpack %s into %s", plural(len(parts), "value"), plural(len(targets), "target"))
		parts = nil
	}
	c.readFirst(out, targets, parts)
	for i, x := range targets {
		if i >= len(parts) {
			c.bindTarget(out, x, c.bad(x.Range()), looping)
		} else {
			c.bindTarget(out, x, parts[i], looping)
		}
	}
}

// readFirst sets the parts of a value aside, if assigning one target may change what a later one is to get.
func (c *context) readFirst(out *steps, targets []syntax.Expr, parts []typed.Expr) {
	if len(targets) == 0 || !slices.ContainsFunc(targets[:len(targets)-1], c.storesInPlace) {
		return
	}
	for i, e := range parts {
		if _, isGroup := e.(*several); !isGroup && !isBad(e) {
			parts[i] = c.setAside(out, targets, i, e)
		}
	}
}

// storesInPlace reports whether a target is, or contains, a field, an element or the like.
func (c *context) storesInPlace(target syntax.Expr) bool {
	if inner, isNested := sequenceItems(target); isNested {
		return slices.ContainsFunc(inner, c.storesInPlace)
	}
	_, isName := syntax.Unparen(target).(*syntax.Name)
	return !isName && !c.isStarred(target)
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
	e, span := c.unpackable(e), e.Range()
	parts := []typed.Expr{}
	if r := recordOf(e.Type(), types.Tuple); r != nil {
		areNames := !slices.ContainsFunc(targets, func(x syntax.Expr) bool { _, ok := syntax.Unparen(x).(*syntax.Name); return !ok })
		// The parts of a temporary are moved out, so that each name owns its object.
		apart := typed.IsTemporary(e) && c.Lifecycle(r).Drops && len(targets) == len(r.Fields) && areNames
		switch {
		case apart:
			e = trusted(c.keep(out, addr(&typed.Forget{Node: at(r, span), X: e})))
		case areNames && c.Lifecycle(r).HoldsMutable: // which are then the names of its own objects
			e = c.hold(out, e)
		default:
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
	if isBad(e) {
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
