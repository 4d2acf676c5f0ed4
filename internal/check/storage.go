package check

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Place lays out t, if it is not yet.
func (k *Checker) Place(t types.Type) { k.place(t) }

// place reports whether t has a layout, which it lacks while its fields are being found.
func (k *Checker) place(t types.Type) bool {
	switch t := t.(type) {
	case types.Array:
		return k.place(t.Elem)
	case *types.Callable:
		k.place(t.Result)
		for _, p := range t.Params {
			if _, nested := p.(*types.Callable); !nested && !k.placing[recordOf(p)] {
				k.place(p)
			}
		}
	case *types.Record:
		return t.Placed || t.Opaque || k.placeRecord(t)
	}
	return true
}

func allFields(r *types.Record) []*types.Field {
	fields := slices.Clip(r.Fields)
	for _, v := range r.Variants {
		fields = append(fields, v.Payload.Fields...)
	}
	return fields
}

// heldRecord returns the record that a value of type t holds whole, or nil.
func heldRecord(t types.Type) *types.Record { return recordOf(types.Innermost(t)) }

func (k *Checker) placeRecord(r *types.Record) bool {
	k.fields(r)
	n := k.named[r]
	if n.stage != complete {
		return false
	}
	report := func(span source.Span, format string, args ...any) *diag.Diagnostic {
		n.faulty = true
		return k.declaring(cmp.Or(n.scope, k.root.scope), n.origin).errorf("layout", span, format, args...)
	}
	k.placing[r] = true
	defer delete(k.placing, r)
	for _, f := range allFields(r) {
		inner := heldRecord(f.Type)
		switch {
		case inner == nil:
		case len(k.placing) > maxNesting:
			report(cmp.Or(f.Span, inner.Span), "records are nested more than %d deep", maxNesting)
			f.Type, f.Embedded, f.Base = types.Invalid, false, false
		case k.placing[inner]:
			report(cmp.Or(f.Span, inner.Span), "%s contains itself, through the field %s", inner, f.Name).Hint("make the field a pointer: %s*", f.Type)
			f.Type, f.Embedded, f.Base = types.Invalid, false, false
		case !k.place(inner):
			return false
		case r.Kind == types.Union && (inner.Virtual || k.Lifecycle(inner).Drops):
			report(f.Span, "a union cannot hold %s, which is virtual or needs destroying", inner)
		case (r.Packed || f.Packed) && (inner.Virtual || k.Lifecycle(inner).Drops):
			report(f.Span, "a packed record cannot hold %s, which is virtual or needs destroying", inner)
		}
	}
	if err, ok := errors.AsType[*layout.Error](layout.Place(k.Target, r)); ok && err.Field != nil {
		report(err.Field.Span, "%s", err.Message)
	} else if ok {
		report(r.Span, "%s", err.Message)
	}
	return true
}

// PlaceAll lays out every record, so that the back ends can describe what pointers lead to.
func (k *Checker) PlaceAll() {
	for placed := 0; placed < len(k.records); { // placing one may make more
		placed++
		k.place(k.records[placed-1])
	}
}

// sizeOf returns the size of t, after reporting why if it has none.
func (c *context) sizeOf(t types.Type, span source.Span) (int64, bool) {
	if c.sized(t, span) == types.Invalid {
		c.broken = true
		return 0, false
	}
	if c.placing[heldRecord(t)] || !c.place(t) {
		c.errorf("cycle", span, "the size of %s is needed to work out its own fields", t)
		return 0, false
	}
	size := layout.Size(c.Target, t)
	if size > layout.Limit(c.Target) {
		c.errorf("limit", span, "%s is too large: an object on %s has at most %d bytes", t, c.Target, layout.Limit(c.Target))
		return 0, false
	}
	return size, true
}

func (c *context) sizeConst(t types.Type, span source.Span) typed.Expr {
	if size, ok := c.sizeOf(t, span); ok {
		return flexible(c.word(false), size, span)
	}
	return c.bad(span)
}

func (c *context) alignConst(t types.Type, span source.Span) typed.Expr {
	if _, ok := c.sizeOf(t, span); ok {
		return flexible(c.word(false), layout.Align(c.Target, t), span)
	}
	return c.bad(span)
}

// misaligned reports whether a place may lack the alignment of its type, because a record around it is packed.
func (c *context) misaligned(e typed.Expr) bool {
	align := c.guaranteedAlign(e)
	return align > 0 && c.place(e.Type()) && align < layout.Align(c.Target, e.Type())
}

// guaranteedAlign returns the alignment that packing leaves to a place, or 0 if no packing affects it.
func (c *context) guaranteedAlign(e typed.Expr) int64 {
	switch e := e.(type) {
	case *typed.Seq:
		return c.guaranteedAlign(e.X)
	case *typed.Index:
		if _, inline := e.X.Type().(types.Array); inline {
			return c.guaranteedAlign(e.X)
		}
	case *typed.Field:
		align := c.guaranteedAlign(e.X)
		r := recordOf(e.X.Type())
		if r == nil || align == 0 && !r.Packed && !e.Field.Packed && r.MaxPack == 0 || !c.place(r) {
			return align
		}
		if align = cmp.Or(align, r.Align); e.Field.Offset != 0 {
			align = min(align, e.Field.Offset&-e.Field.Offset)
		}
		return align
	}
	return 0
}

// Lifecycle says how the values of a type are made, copied and destroyed.
func (k *Checker) Lifecycle(t types.Type) typed.Lifecycle {
	switch t := t.(type) {
	case types.Array:
		return k.Lifecycle(t.Elem)
	case *types.Record:
		return k.recordLifecycle(t)
	}
	return typed.Lifecycle{Copyable: true, Borrows: types.IsAddress(t) || types.IsAggregate(t)}
}

// recordLifecycle remembers its answer, unless that rests on fields that are unknown or on a record around r.
func (k *Checker) recordLifecycle(r *types.Record) typed.Lifecycle {
	life, known := k.lifecycles[r]
	if known {
		return life
	} else if depth := k.surveying[r] - 1; depth >= 0 { // it holds itself, through a container
		k.assumed = min(k.assumed, depth)
		return typed.Lifecycle{Copyable: true}
	}
	depth, assumed := len(k.surveying), k.assumed
	k.surveying[r], k.assumed = depth+1, math.MaxInt
	k.fields(r)
	n := k.named[r]
	life = typed.Lifecycle{Copyable: true, Custom: r.Virtual, Prepared: r.Virtual}
	life.HoldsObjects = r.Kind == types.Class
	life.HoldsMutable = r.Kind == types.Class && r.Role != types.Text
	if n != nil && n.stage != complete {
		k.assumed = -1
	}
	for i, f := range allFields(r) {
		inner := k.Lifecycle(f.Type)
		life.Drops, life.Custom, life.Borrows = life.Drops || inner.Drops, life.Custom || inner.Custom, life.Borrows || inner.Borrows
		life.Copyable = life.Copyable && inner.Copyable
		life.HoldsObjects = life.HoldsObjects || inner.HoldsObjects
		life.HoldsMutable = life.HoldsMutable || inner.HoldsMutable
		life.Observed = life.Observed || inner.Observed
		life.Prepared = life.Prepared || i < len(r.Fields) && (inner.Prepared && r.Kind != types.Union || k.defaultOf(r, f) != nil)
	}
	if k.method(r, "__del__") != nil {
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
		}
	}
	if k.assumed >= depth {
		k.lifecycles[r] = life
	}
	delete(k.surveying, r)
	k.assumed = min(k.assumed, assumed)
	return life
}

// copyMethod returns the __copy__ that makes a whole r. A base's serves only as part of a copy field by field.
func (k *Checker) copyMethod(r *types.Record) *funcDecl {
	if m := k.method(r, "__copy__"); m != nil && (m.owner.typ == r || m.owner.novirtual && isName(m.syntax.Result, "Self")) {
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
