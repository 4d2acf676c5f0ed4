package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/types"
)

// Verify returns the first fault of a closed program, or nil if the back ends can take it.
// Like them, it ignores blocks that control cannot reach.
func Verify(p *Program) error {
	v := verifier{pointer: p.Target.PointerSize, listed: map[Value]bool{}}
	defined := map[string]bool{}
	admit := func(symbol Value, name string, linkage Linkage) error {
		if v.listed[symbol] || linkage == Export && defined[name] {
			return fmt.Errorf("%s is defined twice", operand(symbol))
		}
		v.listed[symbol] = true
		if linkage == Export {
			defined[name] = true
		}
		return nil
	}
	for _, f := range p.Funcs {
		if err := admit(f, f.Name, f.Linkage); err != nil {
			return err
		}
	}
	for _, g := range p.Globals {
		if err := admit(g, g.Name, g.Linkage); err != nil {
			return err
		}
	}
	for _, f := range []*Func{p.Init, p.Fini} {
		if f != nil && (!v.listed[f] || len(f.Params) > 0 || f.Result != Void) {
			return fmt.Errorf("%s runs at load or unload, so it must be in the program and take and give nothing", operand(f))
		}
	}
	for _, g := range p.Globals {
		if err := v.global(g); err != nil {
			return fmt.Errorf("global %s: %w", operand(g), err)
		}
	}
	for _, f := range p.Funcs {
		if err := v.function(f); err != nil {
			return err
		}
	}
	return nil
}

// VerifyFunc returns the first fault of a function, open or closed. It ignores blocks that control cannot reach.
func VerifyFunc(f *Func) error { return new(verifier).function(f) }

type verifier struct {
	pointer int64          // the size of a pointer, or 0 if the target is unknown
	listed  map[Value]bool // the functions and globals of a closed program; nil for open IR

	f      *Func
	places []place // by Instr.ID
}

// place says where an instruction is. A block is cut into runs after each call that may raise, since nothing that
// follows the call has happened where the exception lands.
type place struct {
	instr       *Instr
	runs, ready int32 // the run that holds the instruction, and the run where its value first exists
	index       int   // in its block
}

func (v *verifier) closed() bool { return v.listed != nil }

func powerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

func (v *verifier) global(g *Global) error {
	if g.Linkage == Extern {
		return nil
	}
	if int64(len(g.Data)) > g.Size || !powerOfTwo(g.Align) {
		return fmt.Errorf("%d bytes of data do not suit size %d and alignment %d", len(g.Data), g.Size, g.Align)
	}
	var end int64
	for _, r := range g.Relocs {
		if r.Offset < end || r.Offset+v.pointer > g.Size {
			return fmt.Errorf("the address at offset %d is out of order or out of bounds", r.Offset)
		}
		if !v.listed[r.Value] {
			return fmt.Errorf("%s is not in the program", operand(r.Value))
		}
		end = r.Offset + v.pointer
	}
	return nil
}

func (v *verifier) function(f *Func) error {
	v.f = f
	err := v.head()
	if err == nil && len(f.Blocks) > 0 {
		err = v.body()
	}
	if err != nil {
		return fmt.Errorf("func %s: %w", operand(f), err)
	}
	return nil
}

func (v *verifier) head() error {
	f := v.f
	for k, p := range f.Params {
		if p.Index != k || p.Of == Void || p.Role == ResultSlot && (k > 0 || p.Of != Ptr) {
			return fmt.Errorf("parameter %d has the wrong index, class or role", k)
		}
	}
	if f.C != nil {
		if params, result := cClasses(f.C); result != f.Result || !slices.Equal(params, paramClasses(f)) {
			return fmt.Errorf("%s needs parameters %v and result %s", f.C, params, result)
		}
	}
	for k, s := range f.Slots {
		if s.Index != k || s.Size < 0 || !powerOfTwo(s.Align) {
			return fmt.Errorf("slot %d has index %d, size %d and alignment %d", k, s.Index, s.Size, s.Align)
		}
	}
	for k, b := range f.Blocks {
		if b.Index != k {
			return fmt.Errorf("block %d has index %d", k, b.Index)
		}
	}
	switch {
	case f.Linkage == Extern && len(f.Blocks) > 0:
		return errors.New("an extern has a body")
	case f.Linkage != Extern && len(f.Blocks) == 0 && (v.closed() || !f.Broken && f.Build == nil):
		return errors.New("it has no body")
	}
	return nil
}

func paramClasses(f *Func) []Class {
	classes := make([]Class, len(f.Params))
	for k, p := range f.Params {
		classes[k] = p.Of
	}
	return classes
}

// cClasses returns the form that a C signature has in the IR.
func cClasses(c *types.Callable) (params []Class, result Class) {
	if types.IsAggregate(c.Result) {
		params = append(params, Ptr)
	} else {
		result = ClassOf(c.Result)
	}
	for _, t := range c.Params {
		params = append(params, ClassOf(t))
	}
	return params, result
}

func (v *verifier) body() error {
	blocks := v.f.Reachable()
	v.places = make([]place, v.f.Values)
	starts := make([]int32, len(v.f.Blocks))
	var runs int32
	for _, b := range blocks {
		if len(b.Instrs) == 0 {
			return fmt.Errorf("b%d is empty", b.Index)
		}
		starts[b.Index] = runs
		for k, i := range b.Instrs {
			if err := v.shape(i, k == len(b.Instrs)-1); err != nil {
				return fmt.Errorf("b%d: %s: %w", b.Index, i, err)
			}
			at := runs
			if i.Op.IsTerminator() || len(i.Targets) > 0 {
				runs++
			}
			v.places[i.ID] = place{i, at, runs, k}
		}
	}

	successors := make([][]int32, runs)
	for _, b := range blocks {
		for _, i := range b.Instrs {
			at := v.places[i.ID].runs
			for _, to := range i.Targets {
				successors[at] = append(successors[at], starts[to.Index])
			}
			if len(i.Targets) > 0 && !i.Op.IsTerminator() {
				successors[at] = append(successors[at], at+1)
			}
		}
	}
	tree := NewDominance(successors)
	for _, b := range blocks {
		for _, i := range b.Instrs {
			if err := v.uses(i, tree); err != nil {
				return fmt.Errorf("b%d: %s: %w", b.Index, i, err)
			}
		}
	}
	return nil
}

// shape checks all of an instruction that does not depend on where its operands are defined.
func (v *verifier) shape(i *Instr, last bool) error {
	switch {
	case i.ID < 0 || int(i.ID) >= len(v.places) || v.places[i.ID].instr != nil:
		return fmt.Errorf("ID %d is out of range or in use", i.ID)
	case i.Op.IsTerminator() != last:
		return errors.New("a block must end in its only terminator")
	case i.Align != 0 && !powerOfTwo(int64(i.Align)):
		return errors.New("the alignment is not a power of two")
	}
	for _, to := range i.Targets {
		if !v.f.hasBlock(to) || to.Index == 0 {
			return errors.New("a target is the entry, or is not in the function")
		}
	}
	for _, a := range i.Args {
		if !v.validOperand(a) {
			return fmt.Errorf("operand %s is malformed, or is not part of this function or program", operand(a))
		}
	}
	return v.operation(i)
}

func (v *verifier) validOperand(a Value) bool {
	if isNil(a) || a.Class() == Void || a.Class() > Ptr {
		return false
	}
	switch a := a.(type) {
	case Const:
		size := a.Of.Size(v.pointer)
		return (size == 0 || a.Bits>>(8*size) == 0) && (a.Of != Bool || a.Bits <= 1)
	case *Param:
		return holds(v.f.Params, a.Index, a)
	case *Slot:
		return holds(v.f.Slots, a.Index, a)
	case *Func, *Global:
		return !v.closed() || v.listed[a]
	case *Instr:
		return true
	}
	return !v.closed()
}

func (v *verifier) uses(i *Instr, tree Dominance) error {
	use := v.places[i.ID]
	for _, a := range i.Args {
		d, ok := a.(*Instr)
		if !ok {
			continue
		}
		if d.ID < 0 || int(d.ID) >= len(v.places) || v.places[d.ID].instr != d {
			return fmt.Errorf("%s is in no reachable block", operand(d))
		}
		if def := v.places[d.ID]; !tree.Dominates(def.ready, use.runs) || def.ready == use.runs && def.index >= use.index {
			return fmt.Errorf("%s does not dominate its use", operand(d))
		}
	}
	return nil
}
