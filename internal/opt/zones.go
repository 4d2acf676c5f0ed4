package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// markZones tells the back end that storing an element changes no list's pointer or length. A loop can then keep
// those in registers, and drop the bounds checks that its range implies.
func (o *Optimizer) markZones(f *ir.Func) {
	elements := o.traceElements(f)
	eachInstr(f, func(in *ir.Instr) {
		switch {
		case in.Op != ir.OpLoad && in.Op != ir.OpStore, in.Volatile:
		case f.Library && listAt(in.Args[0]) != nil:
			in.Zone = ir.ListFields
		case elements.proves(in.Args[0]):
			in.Zone = ir.ListElements
		}
	})
}

// listAt returns the type of the list whose field an address plainly is, or nil.
func listAt(address ir.Value) *types.Record {
	in, _ := address.(*ir.Instr)
	if in != nil && in.Op == ir.OpOffset {
		if _, fixed := in.Args[1].(ir.Const); fixed {
			in, _ = in.Args[0].(*ir.Instr)
		}
	}
	if in == nil || in.Op != ir.OpLoad {
		return nil
	}
	pointer, _ := in.Type.(types.Pointer)
	if r, ok := pointer.Elem.(*types.Record); ok && isList(r) {
		return r
	}
	return nil
}

func isList(r *types.Record) bool { return r.Role == types.List }

// holdsList reports whether a list may be part of a value's own bytes.
func (o *Optimizer) holdsList(t types.Type) bool {
	switch t := t.(type) {
	case types.Array:
		return o.holdsList(t.Elem)
	case *types.Record:
		holds, known := o.holders[t]
		if !known {
			holds = isList(t) || slices.ContainsFunc(t.Fields, func(f *types.Field) bool { return o.holdsList(f.Type) }) ||
				slices.ContainsFunc(t.Variants, func(v *types.Variant) bool { return v.Payload != nil && o.holdsList(v.Payload) })
			o.holders[t] = holds
		}
		return holds
	}
	return false
}

// inList is the property of pointing into the zone ir.ListElements.
type inList struct{ *Optimizer }

func (o *Optimizer) traceElements(f *ir.Func) *trace { return newTrace(f, inList{o}) }

func (inList) survives(ir.Value) bool { return true }

func (p inList) has(v ir.Value) bool {
	in, ok := v.(*ir.Instr)
	switch {
	case !ok:
		return false
	case in.Op == ir.OpCall:
		callee, _ := in.Args[0].(*ir.Func)
		return callee != nil && callee.Library && p.elements.always(in, p.traceElements)
	case in.Aux == ir.Elements{} && listAt(in.Args[0]) != nil:
		return !p.holdsList(in.Type.(types.Pointer).Elem)
	}
	return false
}
