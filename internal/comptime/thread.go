package comptime

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/ir"
)

// thread is one Machine.Call in progress.
type thread struct {
	*Machine
	steps  int64 // left
	frames []frame
	// Three stacks, of which each frame has a part.
	registers []uint64
	objects   []*object
	storage   []byte // for the contents of locals; replaced when full, since objects point into it

	arguments []uint64
	raisedIn  []Frame // the frames that the latest exception has left
	complaint []byte  // what compile-time code wrote to stderr
}

type frame struct {
	fn      *function
	code    *code
	pc      int32
	base    int    // of its registers
	storage []byte // the thread's, before this frame took its part
}

// What work costs in steps, so that the limit stands for about the same time whatever the code does.
const (
	slowCost     = 4   // leaving the inner loop
	localCost    = 6   // making and ending a local in memory
	nativeCost   = 16  // a call of the C library
	hostCost     = 400 // a call of the compiler
	bytesPerStep = 16
)

// run calls a function and returns its result.
func (t *thread) run(fn *function, args []uint64) uint64 {
	if result, done := t.enter(fn, args); done {
		return result
	}
	for {
		fr := &t.frames[len(t.frames)-1]
		r := t.registers[fr.base:]
		s := t.straight(fr, r)
		t.spend(slowCost)
		switch s.op {
		case opCall, opDispatch, opCheck:
			t.callStep(fr, s, r)
		case opReturn:
			result := r[s.a]
			if t.pop(); len(t.frames) == 0 {
				return result
			}
			t.finish(result)
		case opSwitch:
			target, ok := fr.code.sites[fr.pc].cases[r[s.a]]
			fr.pc = choose(ok, target, s.d)
		case opThrow:
			t.raisedIn = append(t.raisedIn[:0], fr.describe())
			t.deliver(r[s.a], s.d)
		case opResume:
			t.resume(fr, r)
		case opLoad:
			t.finish(t.loadBits((r[s.a]+r[s.b])&s.mask, uint64(s.c)))
		case opStore:
			t.storeBits((r[s.a]+r[s.b])&s.mask, uint64(s.c), r[s.d])
			fr.pc++
		case opOther:
			d := fr.code.sites[fr.pc].detail
			t.finish(t.other(d, t.gather(d, r)) & t.maskOf(d.instr.Of))
		case opDiv, opRem, opUDiv, opURem:
			fail("integer division by zero")
		default:
			// It is a jump that ran out of steps, and has been taken.
		}
	}
}

func (t *thread) spend(steps int64) {
	if t.steps -= steps; t.steps < 0 {
		t.outOfSteps()
	}
}

// outOfSteps stops compile-time code. The prompt's goes on for as long as its host lets it.
func (t *thread) outOfSteps() {
	if t.session == nil {
		fail("compile-time code did not finish in %s; raise the limit with --comptime-steps",
			plural(uint64(t.limits.Steps), "step"))
	}
	stopFor(t.session.host.Poll())
	t.steps = t.limits.Steps
}

// finish gives the step at which the innermost frame stands its result, and moves on.
func (t *thread) finish(result uint64) {
	fr := &t.frames[len(t.frames)-1]
	t.registers[fr.base+int(fr.code.steps[fr.pc].d)] = result
	fr.pc++
}

// gather returns a step's arguments, which are good until the next step.
func (t *thread) gather(d *detail, r []uint64) []uint64 {
	args := t.arguments[:0]
	for _, register := range d.args {
		args = append(args, r[register])
	}
	if cap(args) > cap(t.arguments) {
		t.arguments = args
	}
	return args
}

func (t *thread) callStep(fr *frame, s *step, r []uint64) {
	d := fr.code.sites[fr.pc].detail
	callee := d.callee
	switch {
	case s.op == opDispatch:
		callee = t.mustAsk(d.query, r[s.a]).target
	case callee == nil:
		callee = t.functionAt(r[s.a])
	}
	if result, done := t.enter(callee, t.gather(d, r)); done {
		t.finish(result & t.maskOf(d.instr.Of))
	}
}

// enter pushes a frame for a function, or runs it to its end if it is part of the C library.
func (t *thread) enter(fn *function, args []uint64) (result uint64, done bool) {
	if fn.code == nil && fn.native == nil {
		t.prepare(fn)
	}
	if n := fn.native; n != nil {
		if len(args) < n.arity {
			failArity(fn, n.arity, len(args))
		}
		t.spend(nativeCost)
		return n.run(t, args), true
	}
	if len(args) != len(fn.Params) {
		failArity(fn, len(fn.Params), len(args))
	}
	if len(t.frames) >= t.maxDepth {
		if t.session != nil {
			fail("stack overflow")
		}
		fail("calls are nested more than %d deep", t.maxDepth)
	}
	t.push(fn, args)
	return 0, false
}

func failArity(fn *function, want, got int) {
	fail("'%s' takes %s, but is called with %d", displayName(fn.Func), plural(uint64(want), "argument"), got)
}

// frameSize is what a frame counts against the memory limit.
func (c *code) frameSize() uint64 {
	return c.localSize + uint64(8*(c.values+len(c.initial))+overhead*len(c.locals))
}

func (t *thread) push(fn *function, args []uint64) {
	c, base := fn.code, len(t.registers)
	t.afford(c.frameSize())
	t.spend(int64(localCost*len(c.locals)) + (int64(c.localSize)+int64(8*len(c.initial)))/bytesPerStep)
	size := c.values + len(c.initial)
	t.registers = slices.Grow(t.registers, size)[:base+size]
	r := t.registers[base:]
	copy(r[c.values:], c.initial)
	copy(r[c.values:], args)

	if uint64(len(t.storage)) < c.localSize {
		t.storage = make([]byte, 2*min(c.localSize, 1<<20)+c.localSize+1<<12)
	}
	rest := t.storage
	clear(rest[:c.localSize])
	for _, s := range c.locals {
		o := t.reserve(local, uint64(s.Size), uint64(s.Align))
		o.slot, o.readable, o.writable = s, rest[:s.Size], rest[:s.Size]
		r[int(c.firstSlot)+s.Index], rest = o.base, rest[s.Size:]
		t.objects = append(t.objects, o)
	}
	t.frames = append(t.frames, frame{fn: fn, code: c, base: base, storage: t.storage})
	t.storage = rest
	t.used += int64(c.frameSize())
}

func (t *thread) pop() {
	fr := &t.frames[len(t.frames)-1]
	kept := len(t.objects) - len(fr.code.locals)
	for _, o := range t.objects[kept:] {
		t.end(o)
	}
	t.used -= int64(fr.code.frameSize())
	t.registers, t.objects = t.registers[:fr.base], t.objects[:kept]
	if len(fr.storage) > len(t.storage) { // both are free; keeping the roomier saves making it again
		t.storage = fr.storage
	}
	t.frames = t.frames[:len(t.frames)-1]
}

// deliver puts an exception in the innermost frame's Func.Exception, and goes to a step.
func (t *thread) deliver(exception uint64, pc int32) {
	fr := &t.frames[len(t.frames)-1]
	register := &t.registers[fr.base+int(fr.code.exception)]
	if fr.code.exceptionStored {
		t.storeBits(*register, t.sizeOf(ir.Ptr), exception)
	} else {
		*register = exception
	}
	fr.pc = pc
}

// resume leaves the innermost frame with its exception.
func (t *thread) resume(fr *frame, r []uint64) {
	exception := r[fr.code.exception]
	if fr.code.exceptionStored {
		exception = t.loadBits(exception, t.sizeOf(ir.Ptr))
	}
	if t.pop(); len(t.frames) > 0 {
		caller := &t.frames[len(t.frames)-1]
		if landing := caller.code.sites[caller.pc].landing; landing >= 0 {
			t.raisedIn = append(t.raisedIn, caller.describe())
			t.deliver(exception, landing)
			return
		}
	}
	name := "an exception"
	if attempt(func() { exception = t.loadBits(exception, 4) }) == nil && t.TypeOf(uint32(exception)) != nil {
		name = t.TypeOf(uint32(exception)).String()
	}
	panic(stop{err: &Error{Message: fmt.Sprintf("%s was raised and not caught", name), Stack: t.raisedIn}})
}

func (fr *frame) describe() Frame {
	return Frame{Name: displayName(fr.fn.Func), Pos: fr.code.sites[fr.pc].pos, Library: fr.fn.Library}
}

func (t *thread) stack() []Frame {
	stack := make([]Frame, 0, len(t.frames))
	for _, fr := range slices.Backward(t.frames) {
		stack = append(stack, fr.describe())
	}
	return stack
}
