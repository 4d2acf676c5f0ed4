package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// rewriter replaces the ownership instructions of one function. It refills each block in turn.
type rewriter struct {
	*function
	builder
	frame
	replacements []ir.Value // by ID
	postponed    postponedEnd
	restored     ir.Value // the address that is being assigned in place
}

func (f *function) rewrite() {
	r := &rewriter{function: f, builder: builder{out: f.Func, pointer: f.Target.PointerSize}, replacements: make([]ir.Value, f.Values)}
	for i, b := range slices.Clone(f.Blocks) {
		open := b.Instrs
		b.Instrs, r.block = make([]*ir.Instr, 0, len(open)), b
		if i == 0 {
			r.pos = f.Pos
			r.prologue()
		}
		for _, in := range open {
			r.pos = in.Pos
			r.instruction(in)
		}
	}
	r.substitute()
	f.Objects = nil
	f.forget()
}

func (r *rewriter) prologue() {
	for _, cell := range r.flags {
		r.put(cell, null)
	}
	r.enterFrame()
}

func (r *rewriter) instruction(in *ir.Instr) {
	args := r.reloaded(in)
	r.arm(in, true)
	if value := r.replace(in, args); value != nil {
		r.replacements[in.ID] = value
	}
	if !in.Op.IsTerminator() {
		r.afterwards(in, args)
		r.arm(in, false)
		r.resumeEnd(in)
	}
}

// replace writes what stands for an instruction, and returns the value that does if that is another.
// The facts are about in.Args, and args are what to use.
func (r *rewriter) replace(in *ir.Instr, args []ir.Value) ir.Value {
	switch in.Op {
	case ir.OpBorn:
		return r.born(in, args)
	case ir.OpMade:
		return r.made(in, args)
	case ir.OpEnded:
		r.endStatement(r.objectOf(in.Aux.(*ir.Object)))
	case ir.OpExpire:
		r.expire(r.objectOf(in.Aux.(*ir.Object)))
	case ir.OpDisown:
		return r.disown(in, args[0])
	case ir.OpHandOver:
		return r.handOver(in, args)
	case ir.OpSole:
		return r.sole(in, args)
	case ir.OpClone:
		r.clone(in, args)
	case ir.OpDrop:
		r.detach(in, true)
		r.drop(in, args)
		r.detach(in, false)
	case ir.OpVacate:
		if in.Aux != ir.Overwritten && r.needsHook(in, in.Args[0], in.Type) {
			r.vacate(in.Type, args[0], args[1])
		}
	case ir.OpMoved:
		if r.needsHook(in, in.Args[1], in.Type) {
			r.moved(in.Type, args[0], args[1], args[2], in.Aux.(ir.Motion))
		}
	case ir.OpRestore:
		r.restored = in.Args[0]
		if r.isHooked(in.Type) {
			r.invoke(r.Runtime("restore"), args[0])
		}
	case ir.OpLeave:
		r.leaveFrame(in)
	case ir.OpYield:
		r.yield(in, args)
	case ir.OpCrosses:
		return boolean(r.crosses(in.Type))
	case ir.OpRelease:
	default:
		if isLaunch(in) {
			r.launch(in, args)
			return nil
		}
		if o := r.roomOf(in); o != nil {
			r.fillRoom(o, args)
			return nil
		}
		return r.keep(in, args)
	}
	return nil
}

// keep writes an ordinary instruction, without what only this package needed of it.
func (r *rewriter) keep(in *ir.Instr, args []ir.Value) ir.Value {
	switch in.Aux.(type) {
	case ir.Scalar:
		if in.Op == ir.OpOffset {
			return args[0]
		}
	case ir.Member:
		if k, isFixed := args[1].(ir.Const); isFixed && k.Bits == 0 {
			return args[0]
		}
	case ir.Arena, ir.Aliased, *ir.Captured, ir.InterfaceObject:
		in.Aux = nil
	}
	callee, _ := firstOf(args).(*ir.Func)
	isDiscard := in.Op == ir.OpCall && callee != nil && callee.Role == ir.RoleDiscard
	write := func() {
		r.add(in)
		if len(r.spills) > 0 {
			r.pending = append(r.pending, pendingArgs{in, args})
		}
	}
	if isDiscard && r.mayHoldTracked(r.roots[r.Exception]) {
		r.when(r.not(r.adoptException(callee, args[1])), write)
	} else {
		write()
	}
	return nil
}

func firstOf(args []ir.Value) ir.Value {
	if len(args) == 0 {
		return nil
	}
	return args[0]
}

// substitute runs last, because the facts go by the old operands, and a use may precede its definition in
// the order of blocks.
func (r *rewriter) substitute() {
	for _, p := range r.pending {
		p.in.Args = p.args
	}
	for _, b := range r.Blocks {
		for _, in := range b.Instrs {
			for i, arg := range in.Args {
				in.Args[i] = r.resolve(arg)
			}
		}
	}
}

func (r *rewriter) resolve(v ir.Value) ir.Value {
	for {
		in, ok := v.(*ir.Instr)
		if !ok || int(in.ID) >= len(r.replacements) || r.replacements[in.ID] == nil {
			return v
		}
		v = r.replacements[in.ID]
	}
}

func (r *rewriter) copyBytes(t types.Type, to, from ir.Value, align int64) {
	const largestAlign = 128 // that an instruction records
	if size := r.size(t); size > 0 {
		in := r.emit(ir.OpCopy, ir.Void, to, from, r.word(size))
		in.Align, in.Type = uint8(min(align, largestAlign)), t
	}
}

func (r *rewriter) clone(in *ir.Instr, args []ir.Value) {
	to, from := args[0], args[1]
	switch {
	case len(args) == 2:
		r.copyBytes(in.Type, to, from, int64(in.Align))
	case r.canMove(in):
		// Nothing of the user's runs when the source ends, and the library's objects are empty when zeroed.
		r.copyBytes(in.Type, to, from, int64(in.Align))
		r.emit(ir.OpZero, ir.Void, from, r.word(r.size(in.Type))).Align = in.Align
	default:
		r.invoke(args[2].(*ir.Func), to, from, args[3]).Type = in.Type
	}
}

func (r *rewriter) drop(in *ir.Instr, args []ir.Value) {
	var glue *ir.Func
	if len(args) > 1 {
		glue = args[1].(*ir.Func)
	}
	why := in.Aux.(ir.Ending)
	isHooked := why != ir.Destroyed && r.needsHook(in, in.Args[0], in.Type)
	switch {
	case !r.mustEndAside(in, glue):
		r.end(in.Type, args[0], glue, why, isHooked)
	case isHooked:
		r.endAside(in, args[0], glue, r.rescue(in.Type, args[0], glue, why))
	default:
		r.endAside(in, args[0], glue, no)
	}
}

// end destroys a value, unless the hook finds that it is still in use and saves it.
func (r *rewriter) end(t types.Type, address ir.Value, glue *ir.Func, why ir.Ending, hooked bool) {
	isSaved := ir.Value(no)
	if hooked {
		isSaved = r.rescue(t, address, glue, why)
	}
	switch {
	case glue == nil:
	case isSaved == ir.Value(no):
		r.invoke(glue, address)
	default:
		r.when(r.not(isSaved), func() { r.invoke(glue, address) })
	}
}

// sole yields the address of some text if changing it in place is the same as making a new one, and otherwise null.
func (r *rewriter) sole(in *ir.Instr, args []ir.Value) ir.Value {
	if r.aliased[in] {
		return null
	}
	isSole := ir.Value(yes)
	if mustOwn := in.Aux.(bool); mustOwn {
		isSole = r.owns(in, args[0])
	}
	if r.needsHook(in, in.Args[0], in.Type) {
		isSole = r.both(isSole, r.invoke(r.Runtime("is_sole"), args[0], r.word(r.rank(in.Type)), args[1]))
	}
	return r.pick(isSole, args[0], null)
}
