package comptime

import (
	"math"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// compiler translates one function into code.
type compiler struct {
	*Machine
	*code
	f *ir.Func

	inMemory  []bool  // by slot
	uses      []int32 // by instruction
	register  []int32 // by instruction
	constants map[uint64]int32
	// joinable is the instruction that made the latest step, if that is in the block at hand.
	joinable *ir.Instr
}

func (m *Machine) compile(f *ir.Func) *code {
	m.expandVectors(f)
	c := &compiler{Machine: m, f: f, constants: map[uint64]int32{}, code: &code{
		values:    f.Values,
		initial:   make([]uint64, len(f.Params)+len(f.Slots)),
		firstSlot: int32(f.Values + len(f.Params)),
	}}
	blocks := finishedBlocks(f)
	c.placeSlots(blocks)
	c.shareRegisters(blocks)

	// Until all the steps are known, a jump names its target by index.
	starts := make([]int32, len(f.Blocks))
	for _, b := range blocks {
		starts[b.Index], c.joinable = int32(len(c.steps)), nil
		for _, in := range b.Instrs {
			c.instr(in)
		}
	}
	for i := range c.steps {
		s, d := &c.steps[i], c.sites[i].detail
		switch {
		case s.op >= opIfEq && s.op <= opIfULe:
			s.d, s.c = starts[s.d], starts[s.c]
		case s.op == opJump || s.op == opSwitch || s.op == opThrow:
			s.d = starts[s.d]
		}
		if d == nil {
			continue
		}
		if d.landing >= 0 {
			d.landing = starts[d.landing]
		}
		for value, target := range d.cases {
			d.cases[value] = starts[target]
		}
	}
	return c.code
}

// finishedBlocks returns the reachable blocks. A body that is still being lowered is an error.
func finishedBlocks(f *ir.Func) []*ir.Block {
	blocks := f.Reachable()
	unfinished := func(b *ir.Block) bool { return len(b.Instrs) == 0 || !b.Instrs[len(b.Instrs)-1].Op.IsTerminator() }
	if len(blocks) == 0 || slices.ContainsFunc(blocks, unfinished) {
		fail("'%s' is called at compile time while it is itself being compiled", displayName(f))
	}
	return blocks
}

func (c *compiler) instr(in *ir.Instr) {
	switch in.Op {
	case ir.OpLoad:
		c.loadInstr(in)
	case ir.OpStore:
		c.storeInstr(in)
	case ir.OpSelect:
		c.add(in, step{op: opSelect, d: in.ID, c: c.operand(in.Args[0]), a: c.operand(in.Args[1]), b: c.operand(in.Args[2])}, nil)
	case ir.OpCall:
		c.callInstr(in, step{op: opCall, d: in.ID, a: c.zero()}, in.Args)
	case ir.OpCheck:
		c.callInstr(in, step{op: opCheck, d: in.ID, a: c.operand(in.Args[0])}, in.Args[1:])
	case ir.OpDispatch:
		c.add(in, step{op: opDispatch, d: in.ID, a: c.operand(in.Args[0])}, c.detail(in, in.Args[1:]))
	case ir.OpJump:
		c.add(in, step{op: opJump, d: int32(in.Targets[0].Index)}, nil)
	case ir.OpBranch:
		c.branch(in)
	case ir.OpSwitch:
		d := &detail{landing: -1, cases: map[uint64]int32{}}
		for i, value := range in.Aux.([]uint64) {
			d.cases[value] = int32(in.Targets[i+1].Index)
		}
		c.add(in, step{op: opSwitch, d: int32(in.Targets[0].Index), a: c.operand(in.Args[0])}, d)
	case ir.OpReturn:
		s := step{op: opReturn, a: c.zero()}
		if len(in.Args) > 0 {
			s.a = c.operand(in.Args[0])
		}
		c.add(in, s, nil)
	case ir.OpThrow:
		c.add(in, step{op: opThrow, d: int32(in.Targets[0].Index), a: c.operand(in.Args[0])}, nil)
	case ir.OpResume:
		c.add(in, step{op: opResume}, nil)
	default:
		c.operation(in)
	}
}

func (c *compiler) operation(in *ir.Instr) {
	op, quick := integerOps[in.Op]
	if quick && in.Op != ir.OpBitcast && in.Args[0].Class().IsFloat() {
		op, quick = doubleOps[in.Op]
		quick = quick && in.Of == ir.F64
	}
	if !quick {
		c.add(in, step{op: opOther, d: in.ID}, c.detail(in, in.Args))
		return
	}
	s := step{op: op, d: in.ID, a: c.operand(in.Args[0]), mask: c.maskOf(in.Of)}
	s.shift = uint8(64 - 8*c.sizeOf(in.Args[0].Class()))
	if len(in.Args) > 1 {
		s.b = c.operand(in.Args[1])
	}
	c.add(in, s, nil)
}

func (c *compiler) loadInstr(in *ir.Instr) {
	if variable := c.variable(in); variable != nil {
		if c.register[in.ID] == in.ID {
			c.add(in, step{op: opMove, d: in.ID, a: c.operand(variable), mask: math.MaxUint64}, nil)
		}
		return
	}
	c.access(in, step{op: opLoad, d: in.ID})
	if in.Of == ir.Bool {
		c.add(in, step{op: opNe, d: in.ID, a: in.ID, b: c.zero()}, nil)
	}
}

func (c *compiler) storeInstr(in *ir.Instr) {
	variable, value := c.variable(in), in.Args[1]
	switch {
	case variable == nil:
		c.access(in, step{op: opStore, d: c.operand(value)})
	case c.canJoin(value):
		c.steps[len(c.steps)-1].d, c.joinable = c.operand(variable), nil
	default:
		c.add(in, step{op: opMove, d: c.operand(variable), a: c.operand(value), mask: math.MaxUint64}, nil)
	}
}

// access adds a load or a store, which takes over the OpOffset just before it.
func (c *compiler) access(in *ir.Instr, s step) {
	of := in.Of
	if in.Op == ir.OpStore {
		of = in.Args[1].Class()
	}
	s.a, s.b, s.c, s.mask = c.operand(in.Args[0]), c.zero(), int32(c.sizeOf(of)), c.maskOf(ir.Ptr)
	if c.canJoin(in.Args[0]) && c.joinable.Op == ir.OpOffset {
		offset := c.takeBack()
		s.a, s.b = offset.a, offset.b
	}
	c.add(in, s, nil)
}

// branch adds a branch, which takes over the comparison just before it.
func (c *compiler) branch(in *ir.Instr) {
	s := step{op: opNe, a: c.operand(in.Args[0]), b: c.zero()}
	if c.canJoin(in.Args[0]) {
		if op := c.steps[len(c.steps)-1].op; op >= opEq && op <= opULe {
			s = c.takeBack()
		}
	}
	s.op += opIfEq - opEq
	s.d, s.c = int32(in.Targets[0].Index), int32(in.Targets[1].Index)
	c.add(in, s, nil)
}

func (c *compiler) callInstr(in *ir.Instr, s step, call []ir.Value) {
	d := c.detail(in, call[1:])
	if f, ok := call[0].(*ir.Func); ok {
		d.callee = c.function(f)
	} else {
		s.a = c.operand(call[0])
	}
	c.add(in, s, d)
}

func (c *compiler) detail(in *ir.Instr, args []ir.Value) *detail {
	d := &detail{instr: in, landing: -1}
	for _, arg := range args {
		d.args = append(d.args, c.operand(arg))
	}
	if q, ok := in.Aux.(*ir.Query); ok {
		d.query = c.query(q)
	}
	if len(in.Targets) > 0 {
		d.landing = int32(in.Targets[0].Index)
	}
	return d
}

func (c *compiler) add(in *ir.Instr, s step, d *detail) {
	c.steps, c.sites, c.joinable = append(c.steps, s), append(c.sites, site{in.Pos, d}), in
}

// canJoin reports whether the latest step computes v, for the instruction at hand alone.
func (c *compiler) canJoin(v ir.Value) bool {
	in, ok := v.(*ir.Instr)
	return ok && in == c.joinable && c.uses[in.ID] == 1
}

func (c *compiler) takeBack() step {
	last := len(c.steps) - 1
	s := c.steps[last]
	c.steps, c.sites = c.steps[:last], slices.Delete(c.sites, last, last+1)
	return s
}

func (c *compiler) zero() int32 { return c.operand(ir.Const{Of: ir.I64}) }

func (c *compiler) operand(v ir.Value) int32 {
	switch v := v.(type) {
	case *ir.Instr:
		return c.register[v.ID]
	case *ir.Param:
		return int32(c.values + v.Index)
	case *ir.Slot:
		return c.firstSlot + int32(v.Index)
	}
	bits := c.constant(v)
	register, ok := c.constants[bits]
	if !ok {
		register = int32(c.values + len(c.initial))
		c.constants[bits], c.initial = register, append(c.initial, bits)
	}
	return register
}
