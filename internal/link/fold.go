package link

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/parallel"
)

// The instances of the library for types of one layout mostly come to the same code, as list[A].append and list[B].append
// do. A large program keeps one of each, and so has much less to compile. Only calls are changed, so no two addresses
// become equal.

// foldedSize is the count of instructions from which that is done. A debugger then shows one instance for the others.
const foldedSize = 40_000

// folder sorts functions into groups with the same code, callees first.
type folder struct {
	groups  map[*ir.Func]*[]*ir.Func // nil while a function is being looked at, and if it cannot be folded
	byCode  map[string]*[]*ir.Func
	numbers map[any]uint64 // of the groups, the other symbols and the marks that code mentions
}

func (l *Linker) fold() {
	size := 0
	for _, f := range l.bodies {
		size += f.Values
	}
	if size < foldedSize {
		return
	}
	x := folder{map[*ir.Func]*[]*ir.Func{}, map[string]*[]*ir.Func{}, map[any]uint64{}}
	for _, f := range l.bodies {
		x.groupOf(f)
	}
	kept := map[*ir.Func]*ir.Func{}
	for _, group := range x.byCode {
		if len(*group) == 1 {
			continue
		}
		// The choice goes by name, so that it seldom changes with an edit.
		first := slices.MinFunc(*group, func(f, g *ir.Func) int { return strings.Compare(f.Name, g.Name) })
		for _, s := range first.Slots {
			s.Name = "" // a debugger would show it as the wrong type
		}
		for _, f := range *group {
			kept[f] = first
		}
	}
	parallel.Each(l.bodies, func(f *ir.Func) {
		for in := range f.Instrs {
			if callee := in.Callee(); kept[callee] != nil {
				in.Args[0] = kept[callee]
			}
		}
	})
}

func canFold(f *ir.Func) bool {
	return (f.Library || f.Glue) && f.Linkage == ir.Internal && f.C == nil && f.Moved == nil && len(f.Blocks) > 0
}

func (x *folder) groupOf(f *ir.Func) *[]*ir.Func {
	group, isKnown := x.groups[f]
	if isKnown || !canFold(f) {
		return group
	}
	x.groups[f] = nil
	code := x.describe(f)
	if x.byCode[string(code)] == nil {
		x.byCode[string(code)] = new([]*ir.Func)
	}
	group = x.byCode[string(code)]
	*group, x.groups[f] = append(*group, f), group
	return group
}

func (x *folder) number(thing any) uint64 {
	if x.numbers[thing] == 0 {
		x.numbers[thing] = uint64(len(x.numbers) + 1)
	}
	return x.numbers[thing]
}

// description holds all of a function that a back end's code depends on.
type description []byte

func (d *description) add(numbers ...uint64) {
	for _, n := range numbers {
		*d = binary.AppendUvarint(*d, n)
	}
}

func (x *folder) describe(f *ir.Func) (d description) {
	if !f.Glue { // whose position is only that of its type
		d.add(uint64(f.Pos))
	}
	d.add(x.number(f.Attributes), uint64(f.Result), uint64(len(f.Params)), uint64(len(f.Slots)))
	for _, p := range f.Params {
		d.add(uint64(p.Of), uint64(p.Role))
	}
	for _, s := range f.Slots {
		d.add(uint64(s.Size), uint64(s.Align))
	}
	for in := range f.Instrs {
		d.add(uint64(in.Op), uint64(in.Of), uint64(in.ID), uint64(in.Align), uint64(in.Zone), uint64(len(in.Args)), uint64(len(in.Targets)))
		x.describeMarks(&d, in)
		for i, arg := range in.Args {
			x.describeOperand(&d, arg, i == 0 && in.Op == ir.OpCall)
		}
		for _, to := range in.Targets {
			d.add(uint64(to.Index))
		}
	}
	return d
}

func (x *folder) describeMarks(d *description, in *ir.Instr) {
	var mark any
	switch aux := in.Aux.(type) {
	case nil, ir.Member: // which only earlier stages read
	case ir.Scalar, ir.InField, ir.Elements:
		if in.Zone == ir.NamedField {
			mark = ir.FieldOf(in).Field.Name
		}
	case ir.Likely, ir.ByWords, ir.Atomic, ir.Vector:
		mark = aux
	default:
		mark = in // it is like no other
	}
	if in.Volatile {
		mark = in
	}
	if mark == nil {
		d.add(0)
	} else {
		d.add(x.number(mark))
	}
}

func (x *folder) describeOperand(d *description, v ir.Value, isCallee bool) {
	const instr, constant, param, slot, symbol = 0, 1, 2, 3, 4
	switch v := v.(type) {
	case *ir.Instr:
		d.add(instr, uint64(v.ID))
	case ir.Const:
		d.add(constant, uint64(v.Of), v.Bits)
	case *ir.Param:
		d.add(param, uint64(v.Index))
	case *ir.Slot:
		d.add(slot, uint64(v.Index))
	default:
		thing := any(v)
		if callee, isFunc := v.(*ir.Func); isFunc && isCallee && x.groupOf(callee) != nil {
			thing = x.groupOf(callee)
		}
		d.add(symbol, x.number(thing))
	}
}
