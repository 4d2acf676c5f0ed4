package check

import (
	"math"

	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds what making, copying and destroying a value of each type involves.

// lifecycleTable remembers the answers. A record may hold a list of itself, so an answer can rest on an
// assumption about a record that is still being surveyed, and is then not kept.
type lifecycleTable struct {
	known     map[*types.Record]typed.Lifecycle
	surveying map[*types.Record]int // counted from 1
	assumed   int                   // the first of those that the answer in hand rests on
}

// Lifecycle says how the values of a type are made, copied and destroyed.
func (k *Checker) Lifecycle(t types.Type) typed.Lifecycle {
	switch t := t.(type) {
	case types.Array:
		return k.Lifecycle(t.Elem)
	case *types.Record:
		return k.recordLifecycle(t)
	}
	return typed.Lifecycle{Copyable: true, Borrows: types.IsAddress(t) || types.IsAggregate(t), Varies: t == types.Type(k.any)}
}

// recordLifecycle remembers its answer, unless that rests on fields that are unknown or on a record around r.
func (k *Checker) recordLifecycle(r *types.Record) typed.Lifecycle {
	if types.IsHandle(r) {
		return handleLifecycle(r)
	}
	life, known := k.lifecycles.known[r]
	if known {
		return life
	} else if depth := k.lifecycles.surveying[r] - 1; depth >= 0 { // it holds itself, through a container
		k.lifecycles.assumed = min(k.lifecycles.assumed, depth)
		return typed.Lifecycle{Copyable: true}
	}
	depth, assumed := len(k.lifecycles.surveying), k.lifecycles.assumed
	k.lifecycles.surveying[r], k.lifecycles.assumed = depth+1, math.MaxInt
	k.fields(r)
	n := k.named[r]
	life = typed.Lifecycle{Copyable: true, Custom: r.Virtual, Prepared: r.Virtual}
	life.Varies = r.Kind == types.Renum
	life.Joins = r.Role == types.Thread
	life.HoldsObjects = r.Kind == types.Class
	life.HoldsMutable = r.Kind == types.Class && r.Role != types.Text
	if n != nil && n.stage != complete {
		k.lifecycles.assumed = -1
	}
	for i, f := range allFields(r) {
		inner := k.Lifecycle(f.Type)
		life.Drops, life.Custom, life.Borrows = life.Drops || inner.Drops, life.Custom || inner.Custom, life.Borrows || inner.Borrows
		life.Copyable = life.Copyable && inner.Copyable
		life.HoldsObjects = life.HoldsObjects || inner.HoldsObjects
		life.HoldsMutable = life.HoldsMutable || inner.HoldsMutable
		life.Observed = life.Observed || inner.Observed
		life.Varies = life.Varies || inner.Varies
		life.Joins = life.Joins || inner.Joins
		life.Prepared = life.Prepared || i < len(r.Fields) && (inner.Prepared && r.Kind != types.Union || k.defaultOf(r, f) != nil)
	}
	if v := zeroVariant(r); v != nil {
		life.Prepared = k.Lifecycle(v.Payload).Prepared
	}
	if k.method(r, "__del__") != nil || r.Kind == types.Generator {
		life.Drops, life.Custom, life.Copyable = true, true, false
		life.Observed = life.Observed || !r.Library || !r.Owner || r.Role == types.Arena
	}
	if k.copyMethod(r) != nil {
		life.Custom, life.Copyable = true, true
		life.Observed = life.Observed || !r.Library
	}
	if r.Library && life.Drops {
		// A container of the library is as its elements are.
		life.Borrows = r.Virtual
		for _, arg := range r.Args {
			inner := k.Lifecycle(arg)
			life.Borrows, life.Copyable = life.Borrows || inner.Borrows, life.Copyable && inner.Copyable
			life.Observed = life.Observed || inner.Observed
			life.Joins = life.Joins || inner.Joins
		}
	}
	if k.lifecycles.assumed >= depth {
		k.lifecycles.known[r] = life
	}
	delete(k.lifecycles.surveying, r)
	k.lifecycles.assumed = min(k.lifecycles.assumed, assumed)
	return life
}

// copyMethod returns the __copy__ that makes a whole r. A base's serves only as part of a copy field by field.
func (k *Checker) copyMethod(r *types.Record) *funcDecl {
	if m := k.method(r, "__copy__"); m != nil && !k.isCounted(r) && (m.owner.typ == r || m.owner.novirtual && isName(m.syntax.Result, "Self")) {
		return m
	}
	return nil
}

// Copier returns the __copy__ method of a record, or nil.
func (k *Checker) Copier(r *types.Record) *typed.Func {
	m := k.copyMethod(r)
	if m == nil {
		return nil
	}
	c := k.declaring(m.scope, k.named[r].origin)
	f := c.instantiate(m, r, nil, nil, m.syntax.Name.Span)
	if f == nil || len(f.params) > 0 || f.result != r {
		c.errorf("declaration", m.syntax.Name.Span, "__copy__ takes only self, and returns %s", r)
		return nil
	}
	return f.Func
}

// Destructors returns the __del__ methods of a record, in order. Each takes the whole object.
func (k *Checker) Destructors(r *types.Record) []*typed.Func {
	switch {
	case types.IsHandle(r):
		return []*typed.Func{k.releaser(r)}
	case r.Kind == types.Generator:
		return []*typed.Func{k.frameFreer(k.named[r].generator)}
	}
	var list []*typed.Func
	for _, n := range k.mro(r) {
		m := n.methods["__del__"]
		if m == nil {
			continue
		}
		c := k.declaring(m.scope, k.named[r].origin)
		self := types.Type(r)
		if m.dispatched() {
			self = n.typ
		}
		if f := c.instantiate(m, self, nil, nil, m.syntax.Name.Span); f != nil && len(f.params) == 0 && m.takesSelf() {
			list = append(list, f.Func)
		}
	}
	return list
}
