package check

import (
	"cmp"
	"errors"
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

// writtenField returns the field by which r holds inner. An Optional's is not the user's, who wrote the one that has it.
func writtenField(r, inner *types.Record, f *types.Field) *types.Field {
	i := slices.IndexFunc(inner.Fields, func(outer *types.Field) bool { return heldRecord(outer.Type) == r })
	if isOptionalType(r) && i >= 0 {
		return inner.Fields[i]
	}
	return f
}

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
			d := report(cmp.Or(f.Span, inner.Span), "%s contains itself, through the field %s", inner, writtenField(r, inner, f).Name)
			d.Hint("declare it 'shared class %s', or make the field a shared[%s] or a pointer", objectType(inner), objectType(inner))
			k.Share(d, inner)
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
