package own

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// function is what is known of one function. Its facts are found afresh each time that it is analysed.
type function struct {
	*ir.Func
	*Analysis
	summary

	dirty         bool
	addressTaken  bool
	wave          int               // one more than that of any callee that was discovered first
	inCompany     bool              // other functions are being analysed too
	needsSolitude bool              // its analysis changes what they see
	raisers       []*ir.Instr       // its throws, and the calls that have exception edges
	made          []*object         // by its expressions
	indirect      []*types.Callable // what it calls through pointers
	hasNewHazards bool              // since its summary was last passed on
	meetsTasks    bool              // it begins a coroutine, or lets others run
	generator

	graph     *graph
	variables map[ir.Value]*variable
	byOrder   []*variable
	roots     map[ir.Value]*place // by slot, or the instruction that allocates

	holders   map[any]*holder
	tracked   []*holder
	tested    map[ir.Value]bool // the variables that decide branches; found when first needed
	watched   map[*place]bool   // the roots of the frame that a tracked holder may be inside
	wildCells map[*place]bool   // the roots with a cell that is tracked and wild
	hasBoxes  bool              // some holder may keep an object on the heap

	readParams map[int]bool // the handles that it only reads, so that a caller need not count them

	resultObject *object    // what it always returns, which can then be made in the result's slot
	flags        []*ir.Slot // the cells that its objects need, which start as null

	facts
	findings diag.List
}

// facts are the results of one pass over a function.
type facts struct {
	memory
	*workspace
	isRecalled bool // the pass only follows pointers
	index      effectIndex
	growing    bool // the loop in hand has learned something in this round
	budget     int  // what the step in hand may still spend
	givenUp    int  // how many questions have gone unanswered for want of it

	cellLives       map[*place]*lifespan
	objectLives     map[*place]*lifespan // by root
	nearby          []*event             // what eventsNear returned last, whose storage it uses again
	expectsAnything bool                 // some holder is tracked for want of budget

	copiesText  map[*ir.Instr]bool // the hand-overs that copy their text
	moves       map[*ir.Instr]bool // the copies whose source is dead
	aliased     map[*ir.Instr]bool // the OpSoles whose text something else keeps a view of
	wildResults map[*ir.Instr]bool // the calls whose results may have been saved on the heap

	trackable      map[*place]bool // the cells that can be tracked
	exported       []link          // those that outlast the call
	sendsArguments bool
	savesResult    bool // its result may refer to an object of its frame, which is then saved
	hasUnreported  bool // a kept reference may dangle, at a position that is not the user's
}

// group is the functions that one dynamic call may reach.
type group struct {
	summary
	members []*function
	wave    int // the last of theirs
}

// globalUses finds the globals that only a module's top level uses, which can be followed like its variables.
type globalUses struct {
	user   map[*ir.Global]*ir.Func
	shared map[*ir.Global]bool // its address is taken, or other code uses it

	published map[*ir.Global]bool // other code uses it, apart from that which destroys it
}

// discover returns what is known of a function, or nil if it has no body.
func (a *Analysis) discover(body *ir.Func) *function {
	if f, known := a.functions[body]; known {
		return f
	}
	body.Define()
	a.hasBrokenCode = a.hasBrokenCode || body.Broken
	if body.Broken || len(body.Blocks) == 0 {
		return nil
	}
	f := &function{Func: body, Analysis: a, dirty: true, holders: map[any]*holder{}, watched: map[*place]bool{}}
	f.needsSolitude = f.Generator != nil || f.Async || f.Role == ir.RoleModule || body == a.Start || body == a.Finish
	a.functions[body] = f
	a.common.param(len(body.Params))
	for _, b := range body.Reachable() {
		for _, in := range b.Instrs {
			f.discoverOperands(in)
		}
	}
	f.wave++
	a.order = append(a.order, f)
	return f
}

func (f *function) discoverOperands(in *ir.Instr) {
	f.noteThreads(in)
	if in.Op == ir.OpThrow || !in.Op.IsTerminator() && len(in.Targets) > 0 {
		f.raisers = append(f.raisers, in)
	}
	if signature := indirectSignature(in); signature != nil {
		f.indirect = append(f.indirect, signature)
	}
	for i, arg := range in.Args {
		switch arg := arg.(type) {
		case *ir.Global:
			f.noteUse(arg, isAccess(in, i))
		case *ir.Func:
			callee := f.discover(arg)
			if callee == nil {
				continue
			}
			callee.addUser(f)
			f.wave = max(f.wave, callee.wave)
			callee.addressTaken = callee.addressTaken || arg.C != nil && (in.Op != ir.OpCall || i > 0)
		}
	}
	o, _ := in.Aux.(*ir.Object)
	if o != nil && o.Kind == ir.Heap {
		f.allocated = append(f.allocated, o.Type)
	} else if in.Op == ir.OpBorn {
		f.made = append(f.made, f.objectOf(o))
	}
	if in.Op == ir.OpDispatch && f.isWhole() {
		query := in.Aux.(*ir.Query)
		g := f.groupOf(query, f.Targets(query))
		g.addUser(f)
		f.wave = max(f.wave, g.wave)
	}
}

// isAccess reports whether an argument is the address at which an instruction loads or stores a pointer.
func isAccess(in *ir.Instr, arg int) bool {
	if in.Op == ir.OpSole {
		return arg == 1 // it only tells its variable from others
	}
	isLoad := in.Op == ir.OpLoad && in.Of == ir.Ptr
	isStore := in.Op == ir.OpStore && in.Args[1].Class() == ir.Ptr
	return arg == 0 && (isLoad || isStore) && !in.Volatile
}

func (f *function) noteUse(g *ir.Global, isAccess bool) {
	uses := f.globals
	earlier := uses.user[g]
	uses.user[g] = f.Func
	isOthers := f.Role != ir.RoleModule || earlier != nil && earlier != f.Func
	if !isAccess || isOthers {
		uses.shared[g] = true
	}
	if isOthers && f.Func != f.Finish {
		uses.published[g] = true
	}
	if earlier != nil {
		return
	}
	for _, r := range g.Relocs {
		switch value := r.Value.(type) {
		case *ir.Global:
			uses.shared[g] = uses.shared[g] || !value.Constant
			uses.published[value] = true
			f.noteUse(value, false)
		case *ir.Func:
			if callee := f.discover(value); callee != nil {
				callee.addressTaken = true
			}
		}
	}
}

func (a *Analysis) groupOf(key any, targets []*ir.Func) *group {
	if a.dynamic[key] != nil {
		return a.dynamic[key]
	}
	g := &group{}
	a.dynamic[key] = g
	for _, target := range targets {
		if member := a.discover(target); member != nil {
			g.members, g.wave = append(g.members, member), max(g.wave, member.wave)
			member.groups = append(member.groups, g)
			a.include(g, &member.summary)
		}
	}
	return g
}

// linkIndirectCalls gives each call through a pointer the functions that have an address and could take its arguments.
func (a *Analysis) linkIndirectCalls(added []*function) {
	for _, f := range added {
		for _, signature := range f.indirect {
			if a.isWhole() {
				a.callableGroup(signature).addUser(f)
			}
		}
	}
}

func indirectSignature(in *ir.Instr) *types.Callable {
	if in.Op != ir.OpCall {
		return nil
	}
	if _, isDirect := in.Args[0].(*ir.Func); isDirect {
		return nil
	}
	return in.Signature()
}

func (a *Analysis) callableGroup(signature *types.Callable) *group {
	if g := a.dynamic[signature]; g != nil {
		return g
	}
	var targets []*ir.Func
	for _, f := range a.order {
		if f.addressTaken && f.C != nil && types.Identical(f.C, signature) {
			targets = append(targets, f.Func)
		}
	}
	return a.groupOf(signature, targets)
}

// findRaising marks the functions that can reach a raise statement. Until then every call has an exception edge.
func findRaising(added []*function) {
	work := slices.Clone(added)
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if f.raises || !f.hasRaise() {
			continue
		}
		f.raises = true
		work = append(work, f.users...)
		for _, g := range f.groups {
			if !g.raises {
				g.raises = true
				work = append(work, g.users...)
			}
		}
	}
}

func (f *function) hasRaise() bool {
	return slices.ContainsFunc(f.raisers, func(in *ir.Instr) bool { return in.Op == ir.OpThrow || f.mayRaise(in) })
}

func (f *function) mayRaise(in *ir.Instr) bool {
	if in.Op.IsTerminator() || len(in.Targets) == 0 {
		return false
	}
	callee := f.summaryOf(in)
	return callee == nil || callee.raises
}

// dropDeadEdges deletes the cleanups for calls that turn out not to raise, which are most of them.
func (f *function) dropDeadEdges() {
	for _, in := range f.raisers {
		if in.Op != ir.OpThrow && !f.mayRaise(in) {
			in.Targets = nil
		}
	}
	f.raisers = nil
	f.PruneBlocks()
}

// analyse finds the function's facts, given the summaries of its callees and the holders tracked so far.
func (f *function) analyse() {
	f.free()
	f.facts = facts{cellLives: map[*place]*lifespan{}, objectLives: map[*place]*lifespan{}}
	f.prepare()
	f.findings = diag.List{}
	f.flow()
	f.promoteObjects()
	f.offerMoves()
	f.indexEffects()
	f.checkResult()
	f.findExposed()
	if !f.isMachinery() {
		f.step(f.checkHolders)
	}
	f.step(f.checkKept)
	f.step(f.checkCopies)
	f.checkSentCopies()
	f.step(f.checkDestroyed)
	f.findRooms()
	f.withdrawExposedMoves()
}

// conclude passes on what a pass has found, and lets go of the facts that nothing will ask for.
func (f *function) conclude() {
	f.exportFrame()
	f.addInterference()
	f.summarise()
	isInUse := len(f.launches) > 0 || f.dirty || f.needsSolitude || len(f.watched) > 0 || f.copiesAnyHandle()
	if !isInUse {
		f.forget()
	}
}

// forget keeps only what has been decided. The rest would be half of the compiler's memory, and recall finds it again.
func (f *function) forget() {
	for _, o := range f.made {
		o.root.dropChildren()
	}
	f.free()
	f.facts = facts{copiesText: f.copiesText, moves: f.moves, aliased: f.aliased}
	f.graph, f.variables, f.byOrder, f.roots = nil, nil, nil, nil
}

// recall finds what the pointers refer to, if that has been forgotten.
func (f *function) recall() {
	if f.graph == nil {
		f.isRecalled = true
		f.prepare()
		f.flow()
	}
}

// prepare readies the function for a pass.
func (f *function) prepare() {
	if f.graph == nil {
		f.dropDeadEdges()
		f.graph, f.roots = newGraph(f.Func), map[ir.Value]*place{}
		f.step(f.findVariables)
	}
	f.workspace = newWorkspace(f.Values)
}

// isMachinery reports whether the function is the run time's, and works on raw pointers. If it switches coroutines or
// ends saved objects, a frame of its own would be on the very list that it rearranges.
func (f *function) isMachinery() bool {
	return f.Role == ir.RoleMemory || f.Role == ir.RoleSwitch || f.Role == ir.RoleSettle
}

// isUsers reports whether the user wrote the function, and so can act on what is said of it.
func (f *function) isUsers() bool { return !f.Library && !f.Glue }

// hasUnknownCallers reports whether code that the analysis cannot see may call the function.
func (f *function) hasUnknownCallers() bool {
	if !f.isWhole() {
		return !f.Library
	}
	return f.Linkage == ir.Export && f.Func != f.Start || f.addressTaken
}
