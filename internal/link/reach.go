package link

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/typeset"
	"github.com/viper/viper/internal/types"
)

// World is what a program can reach: its functions, its live types, and their answers to its queries.
// It is found by rapid type analysis.
type World struct {
	// Funcs are in the order in which they were found. Extern and Broken ones are included.
	Funcs []*ir.Func

	// earlier is the World that this one narrows, or nil. A narrowed World follows an exception edge
	// only once its call is known to raise, so one fixpoint settles reachability and raising together.
	earlier *World

	funcs   map[*ir.Func]*function
	globals map[*ir.Global]bool
	queries map[*ir.Query]*query

	types   *typeset.Set
	state   []typeState // by index in types
	live    []int
	members map[*types.Record][]int    // the live descendants of a class
	rooted  map[*types.Record][]*query // by Query.Root, which may be nil

	work []func()
}

type typeState uint8

const (
	unseen typeState = iota
	named            // its number is used, but no value has it
	live
)

// function is what is known of a reachable function.
type function struct {
	*ir.Func
	raiser
	arrivals  []arrival // by block
	selectors map[*ir.Slot]*selector
	escapes   bool // called from code that link cannot rewrite
}

// arrival says how control can reach a block. Each way includes those before it.
type arrival uint8

const (
	never arrival = iota
	normally
	afterRaise
)

// query is what is known of a reachable query.
type query struct {
	*ir.Query
	raiser
	answers []answer
	byType  map[int]ir.Value
	// An answer is reachable only if something uses it. A test does not.
	lookedUp, dispatched bool
	targets              []*ir.Func
	targeted             map[*ir.Func]bool
}

type answer struct {
	typ   int
	value ir.Value
}

// raiser is a function or a dispatch, and what becomes reachable if it turns out to raise.
type raiser struct {
	raises  bool
	waiting []func()
}

// Reach defines everything that p's roots and extra can reach, and deletes its unreachable blocks.
func Reach(p *ir.Program, extra []*ir.Func) *World {
	w := newWorld(nil, &typeset.Set{})
	w.explore(p, extra)
	return w
}

// Targets returns the distinct functions that a dispatch of q may call. The caller must not change them.
func (w *World) Targets(q *ir.Query) []*ir.Func {
	if known := w.queries[q]; known != nil {
		return known.targets
	}
	return nil
}

// narrow returns the part of w that p needs, given that only some calls raise.
func (w *World) narrow(p *ir.Program) *World {
	narrowed := newWorld(w, w.types)
	narrowed.explore(p, nil)
	return narrowed
}

func newWorld(earlier *World, set *typeset.Set) *World {
	return &World{
		earlier: earlier,
		types:   set,
		funcs:   map[*ir.Func]*function{},
		globals: map[*ir.Global]bool{},
		queries: map[*ir.Query]*query{},
		members: map[*types.Record][]int{},
		rooted:  map[*types.Record][]*query{},
	}
}

func (w *World) explore(p *ir.Program, extra []*ir.Func) {
	// Defining a function can check more source, and so add roots.
	for first := true; first || len(w.work) > 0; first = false {
		w.drain()
		for _, root := range p.Roots {
			if f, ok := root.(*ir.Func); ok {
				w.function(f)
			} else {
				w.value(root)
			}
		}
		for _, f := range []*ir.Func{p.Init, p.Fini} {
			if f != nil {
				w.value(f)
			}
		}
		for _, f := range extra {
			w.function(f)
		}
	}
}

func (w *World) later(task func()) { w.work = append(w.work, task) }

func (w *World) drain() {
	for len(w.work) > 0 {
		batch := w.work
		w.work = nil
		for _, task := range batch {
			task()
		}
	}
}

// value records a use of v as data.
func (w *World) value(v ir.Value) {
	switch v := v.(type) {
	case *ir.Func:
		w.function(v).escapes = true
	case *ir.Global:
		if !w.globals[v] {
			w.globals[v] = true
			w.later(func() {
				for _, r := range v.Relocs {
					w.value(r.Value)
				}
			})
		}
	case ir.TypeID:
		w.typeID(v.Type, v.Live)
	}
}

func (w *World) function(f *ir.Func) *function {
	if known := w.funcs[f]; known != nil {
		return known
	}
	fn := &function{Func: f, escapes: f.C != nil || f.Linkage != ir.Internal}
	w.funcs[f] = fn
	w.Funcs = append(w.Funcs, f)
	w.later(func() {
		f.Define()
		if f.Broken || len(f.Blocks) == 0 {
			return
		}
		f.PruneBlocks()
		fn.arrivals = make([]arrival, len(f.Blocks))
		if w.earlier != nil {
			fn.selectors = findSelectors(f)
		}
		w.blocks(fn, f.Blocks[0], normally)
	})
	return fn
}

// blocks visits what control can reach from a block.
func (w *World) blocks(fn *function, start *ir.Block, how arrival) {
	for stack := []*ir.Block{start}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		before := fn.arrivals[b.Index]
		if before >= how {
			continue
		}
		fn.arrivals[b.Index] = how
		for _, in := range b.Instrs {
			var callee *raiser
			if before == never {
				callee = w.operands(in)
			}
			switch s := fn.selectorOf(in); {
			case w.earlier == nil:
				stack = append(stack, in.Targets...)
			case s != nil:
				w.selection(fn, s, in, how)
			case in.Op == ir.OpResume && how == afterRaise:
				w.raise(&fn.raiser)
			case in.Op == ir.OpThrow:
				w.later(func() { w.blocks(fn, in.Targets[0], afterRaise) })
			case in.Op.IsTerminator():
				stack = append(stack, in.Targets...)
			case callee != nil && len(in.Targets) > 0:
				w.ifRaises(callee, func() { w.blocks(fn, in.Targets[0], afterRaise) })
			}
		}
	}
}

// operands records what an instruction uses, and returns what it calls if that is known.
func (w *World) operands(in *ir.Instr) (callee *raiser) {
	args := in.Args
	switch in.Op {
	case ir.OpCall:
		if f, ok := args[0].(*ir.Func); ok {
			callee, args = &w.function(f).raiser, args[1:]
		}
	case ir.OpCheck:
		w.function(args[1].(*ir.Func))
		args = args[2:]
	case ir.OpTest, ir.OpLookup, ir.OpDispatch:
		if id, ok := args[0].(ir.TypeID); ok {
			w.typeID(id.Type, true)
		}
		callee = &w.query(in.Aux.(*ir.Query), in.Op).raiser
	}
	for _, arg := range args {
		w.value(arg)
	}
	return callee
}

func (w *World) ifRaises(r *raiser, task func()) {
	if r.raises {
		w.later(task)
	} else {
		r.waiting = append(r.waiting, task)
	}
}

func (w *World) raise(r *raiser) {
	w.work = append(w.work, r.waiting...)
	r.raises, r.waiting = true, nil
}

// mayRaise reports whether an instruction is a call or a dispatch that can raise.
func (w *World) mayRaise(in *ir.Instr) bool {
	switch in.Op {
	case ir.OpCall:
		f, ok := in.Args[0].(*ir.Func)
		return ok && w.raises(f)
	case ir.OpDispatch:
		q := w.queries[in.Aux.(*ir.Query)]
		return q != nil && q.raises
	}
	return false
}

func (w *World) raises(f *ir.Func) bool {
	fn := w.funcs[f]
	return fn != nil && fn.raises
}
