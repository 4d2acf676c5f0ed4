package opt

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// Any pointer may alias any other, so a zone is a fact about the whole program and no rule of the language. An access
// gets one only if its record or its list is of a type that nothing reinterprets. Such a value is what its type says,
// and lies where it was made: the fields of a record cannot then be the numbers in a list.

// markZones tells the back end and the later passes which accesses cannot overlap.
func (o *Optimizer) markZones(f *ir.Func) {
	scalars, records := o.scalars.trace(f), o.records.trace(f)
	eachInstr(f, func(in *ir.Instr) {
		switch field := ir.FieldOf(in); {
		case in.Op != ir.OpLoad && in.Op != ir.OpStore, in.Volatile:
		case o.isGenuine(listAt(in)):
			in.Zone = ir.ListFields
		case scalars.proves(in.Args[0]):
			in.Zone = ir.ListScalars
		case o.isGenuineField(field) && !o.Overlaid[field.Record]:
			in.Zone = ir.NamedField
		case records.proves(in.Args[0]):
			in.Zone = ir.RecordFields
		case o.isGenuineField(field):
			in.Zone = ir.Fields
		}
	})
}

// isGenuine reports whether every value of a record is surely one.
func (o *Optimizer) isGenuine(r *types.Record) bool {
	return r != nil && o.Reinterpreted != nil && !o.Reinterpreted[r]
}

// isGenuineField leaves out the library's records, which its own code reinterprets, and those whose fields overlap.
func (o *Optimizer) isGenuineField(f ir.InField) bool {
	r := f.Record
	if !o.isGenuine(r) {
		return false
	}
	isPlain := r.Kind == types.Class || r.Kind == types.Struct || r.Kind == types.Tuple
	return isPlain && !r.Library || r.Role == types.Text && !types.IsAggregate(f.Field.Type)
}

// listAt returns the type of the list whose field a load or a store is of, or nil.
func listAt(access *ir.Instr) *types.Record {
	r := ir.FieldOf(access).Record
	if r == nil || !isList(r) {
		return nil
	}
	return r
}

func isList(r *types.Record) bool { return r.Role == types.List }

// holdsList reports whether a list may be part of a value's own bytes.
func (o *Optimizer) holdsList(t types.Type) bool {
	r, isRecord := t.(*types.Record)
	holds, known := o.holders[t]
	if !known {
		holds = isRecord && isList(r) || slices.ContainsFunc(types.Parts(t), o.holdsList)
		o.holders[t] = holds
	}
	return holds
}

// inList is the property of pointing into the storage of a list, of scalars or of aggregates without lists.
type inList struct {
	*Optimizer
	ofAggregates bool
	results      results
}

func (p inList) trace(f *ir.Func) *trace { return newTrace(f, p) }

func (inList) survives(ir.Value) bool { return true }

func (p inList) has(v ir.Value) bool {
	in, ok := v.(*ir.Instr)
	if !ok {
		return false
	}
	if in.Op == ir.OpCall {
		callee, _ := in.Args[0].(*ir.Func)
		return callee != nil && callee.Library && p.results.always(in, p.trace)
	}
	if !in.LoadsElements() || !p.isGenuine(listAt(in)) {
		return false
	}
	element := listAt(in).Args[0]
	return types.IsAggregate(element) == p.ofAggregates && !p.holdsList(element)
}
