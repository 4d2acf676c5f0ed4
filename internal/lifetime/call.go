package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// maxTargets is how many methods a dynamic call is followed into.
const maxTargets = 8

// maker is a call, and which of the heap objects that it leaves behind.
type maker struct {
	in    *ir.Instr
	index int
}

func (a *analysis) call(in *ir.Instr) []ref {
	args := in.Args[1:]
	for _, arg := range args {
		a.use(in, a.refs(arg))
	}
	targets := a.targets(in)
	if len(targets) == 1 {
		return a.callDirectly(in, targets[0])
	} else if len(targets) == 0 || len(targets) > maxTargets || a.f.Library {
		// The library's own dynamic calls reach every allocator and every printable type, of which the caller gave one.
		return a.callUnknown(in, targets)
	}
	var after merger
	var refs []ref
	before := a.state
	a.states.freeze()
	for _, f := range targets {
		a.state = before
		refs, _ = union(refs, a.callDirectly(in, f))
		a.states.add(&after, a.state)
	}
	a.state = after.all
	return refs
}

// targets returns what a call may reach. An object whose making is in sight has a known class.
func (a *analysis) targets(in *ir.Instr) []*ir.Func {
	if f := calleeOf(in); f != nil {
		return []*ir.Func{f}
	} else if in.Op != ir.OpDispatch {
		return nil
	}
	all := a.world.Targets(in.Aux.(*ir.Query))
	if len(all) < 2 || receiverOf(all[0]) < 0 {
		return all
	}
	self := receiverOf(all[0])
	r, exact := only(a.refs(in.Args[1+self]))
	if !exact || r.offset != 0 || r.region.object == nil || !a.spend(len(all)) {
		return all
	}
	if class, ok := r.region.typ.(*types.Record); ok {
		for _, base := range class.MRO {
			if i := slices.IndexFunc(all, func(f *ir.Func) bool { return self < len(f.Params) && f.Params[self].Type == base }); i >= 0 {
				return all[i : i+1]
			}
		}
	}
	return all
}

func (a *analysis) callDirectly(in *ir.Instr, f *ir.Func) []ref {
	if f.Linkage == ir.Extern {
		return a.callC(in, f)
	} else if isDropping(f) || f.NoReturn {
		return nil
	} else if isDiscarding(f) {
		a.discard(in)
		return nil
	}
	s := a.summary(f)
	if s == nil || len(in.Args) <= len(f.Params) {
		return a.callUnknown(in, []*ir.Func{f})
	}
	if f.Glue && in.Type != nil {
		a.noteCopy(in.Args[1], in.Args[2])
	}
	refs := a.apply(in, f, s)
	if self := receiverOf(f); self >= 0 && f.Library {
		refs = a.callContainer(in, f, self, refs)
	}
	return refs
}

// callUnknown forgets what the callee may overwrite. A result that is a class is taken to be a new object.
func (a *analysis) callUnknown(in *ir.Instr, targets []*ir.Func) []ref {
	for _, arg := range in.Args[1:] {
		if r, exact := only(a.refs(arg)); exact && r.region.slot != nil && r.region.slot.Type != nil {
			a.clear([]ref{r}, whole)
		}
	}
	if len(targets) > 0 && len(targets[0].Params) > 0 && targets[0].Params[0].Role == ir.ResultSlot {
		a.clear(a.refs(in.Args[1]), a.size(targets[0].Returns))
		return a.refs(in.Args[1])
	}
	return nil
}

// The C functions whose results are known: new storage, or a place in their first argument.
var (
	allocating = []string{"malloc", "calloc", "realloc", "aligned_alloc", "strdup", "strndup"}
	returning  = []string{"memcpy", "memmove", "memset", "memchr", "strcpy", "strncpy", "strcat", "strncat", "strchr", "strrchr", "strstr", "strpbrk", "fgets"}
)

func (a *analysis) callC(in *ir.Instr, f *ir.Func) []ref {
	a.callUnknown(in, []*ir.Func{f})
	switch {
	case len(in.Args) < 2:
	case isFree(f):
		a.endVariable(in, in.Args[1], freed)
	case in.Of != ir.Ptr:
	case slices.Contains(allocating, f.Name):
		return a.fresh(maker{in, 0}, nil).start()
	case slices.Contains(returning, f.Name):
		return a.refs(in.Args[1])
	}
	return nil
}

// fresh returns the region of a heap object that a call has just made.
func (a *analysis) fresh(m maker, t types.Type) *region {
	r := a.made[m]
	if r == nil {
		r = newRoot(heap, t)
		a.made[m] = r
	} else {
		a.age(r)
	}
	return r
}

// callContainer does what a method of the library does beyond its summary.
func (a *analysis) callContainer(in *ir.Instr, f *ir.Func, self int, refs []ref) []ref {
	if !f.Resizes && !a.reports {
		return refs
	}
	receiver, size := a.refs(in.Args[1+self]), a.size(f.Params[self].Type)
	switch name := methodName(f); name {
	case "__item__", "__second__":
		refs = slices.Clone(refs)
		for i := range refs {
			refs[i].lent = refs[i].region != nil && refs[i].region.kind == elements
		}
	case "clear", "pop", "popitem", "remove", "discard", "__delitem__":
		a.empty(receiver, size)
	default:
		if name == "__len__" || f.Resizes && name != "__setitem__" {
			a.useContainer(in, receiver, size)
		}
	}
	if a.reports && resizes(f) {
		a.resize(in, receiver, size)
	}
	return refs
}

// application is a summary being applied at a call.
type application struct {
	*analysis
	in    *ir.Instr
	heap  []*region // the summary's
	fresh []*region // and what stands for each here
}

func (a *analysis) apply(in *ir.Instr, f *ir.Func, s *summary) []ref {
	if len(f.Params) > 0 && f.Params[0].Role == ir.ResultSlot {
		a.clear(a.refs(in.Args[1]), a.size(f.Returns))
	}
	call := application{analysis: a, in: in, heap: s.heap}
	for i, made := range s.heap {
		call.fresh = append(call.fresh, a.fresh(maker{in, i}, made.typ))
		call.fresh[i].isNew = made.site.isNew
	}
	for _, r := range s.used {
		a.use(in, call.resolve(r))
	}
	// Everything is read before anything changes, since the summary speaks of the state at the call.
	results := call.results(s.result)
	emptied := make([][]ref, len(s.emptied))
	for i, e := range s.emptied {
		emptied[i] = shifted(call.resolve(e.region), e.offset)
	}
	writes, values := make([]write, len(s.stores)), make([][]ref, len(s.stores))
	for i, e := range s.stores {
		writes[i] = write{in: in, to: call.resolve(e.region), offset: e.offset, many: e.many, direct: e.region.owner.kind == argument || e.region.owner.kind == result}
		if len(writes[i].to) > 0 {
			values[i] = call.translate(e.refs)
		}
	}
	for i, e := range s.emptied {
		a.empty(emptied[i], e.size)
	}
	for i, w := range writes {
		if len(w.to) > 0 {
			a.store(w, values[i])
		}
	}
	if in.Of == ir.Ptr && types.IsClass(f.Returns) {
		// A call that returns its expression's earlier object has made no new one, so the earlier one stays.
		if slot, exact := only(a.refs(in.Args[1])); exact && slot.region.older != nil {
			results = without(results, func(r ref) bool { return r.region != nil && r.region.root == slot.region.older })
		}
	}
	return results
}

// resolve returns the references, in the caller, to the start of one of the callee's regions.
func (c *application) resolve(r *region) []ref {
	switch {
	case r.kind == elements:
		return c.elementsAt(c.resolve(r.parent), r.offset, r.typ)
	case r.kind == pointee:
		return c.load(c.resolve(r.parent), step{r.offset, r.typ})
	case r.param != nil:
		return c.refs(c.in.Args[1+r.param.Index])
	case r.global != nil:
		return c.refs(r.global)
	}
	if i := slices.Index(c.heap, r); i >= 0 {
		return c.fresh[i].start()
	}
	return nil
}

func (c *application) translate(theirs []ref) (refs []ref) {
	for _, t := range theirs {
		for _, r := range c.resolve(t.region) {
			refs = with(refs, r.within(t))
		}
	}
	return refs
}

// results is translate, but notes that the call chose any element that it returns.
func (c *application) results(theirs []ref) (refs []ref) {
	for _, t := range theirs {
		for _, r := range c.resolve(t.region) {
			if r = r.within(t); r.isPlace() && t.isMany() && r.isMany() {
				r.pick = c.picked(c.in, r)
			}
			refs = with(refs, r)
		}
	}
	return refs
}

// within moves a reference to the start of a region to where a reference of the callee's is in it.
func (r ref) within(theirs ref) ref {
	if r.region == nil {
		return r
	} else if theirs.offset == somewhere {
		r.offset = somewhere
	}
	r.many = r.many || theirs.many
	return r.shifted(theirs.offset)
}
