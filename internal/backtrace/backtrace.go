// Package backtrace makes a debug build keep a shadow stack of the user's frames, which the library prints after a panic.
//
// Each of the user's functions links a Frame, in its own stack frame, into a list that its thread holds, and unlinks it
// before it returns. Before each call it stores the call's position there. Generators and coroutines have been split by
// now, so they return at each pause like any other function. The library's functions have no Frame, and stay as they are.
//
// A longjmp skips the unlinking, and leaves the list pointing at dead frames. Two rules keep those from being read:
//
//   - After a call into C, the caller puts the thread's Stack back as it was. That covers a jump that lands in the
//     caller, or in C that then returns to it.
//   - A callback starts a new list, since C may have jumped out of an earlier callback. Only the frames from before the
//     first callback are sure to be alive, and the Stack keeps them as its base. Viper also calls such functions itself.
//     It then says so in the Stack's callee, and the list goes on.
//
// The frames that an exception passes are recorded by the library's _trail, which trail.go has the program call.
package backtrace

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/source"
)

// Runtime is what the passes need of the library.
type Runtime struct {
	Stack  *ir.Global
	Die    *ir.Func // prints a panic's first line, and exits
	Report *ir.Func // prints the rest; it takes the position

	// These are nil in a program that raises nothing.
	Uncaught      *ir.Func // is called with an exception that can go no further
	FailUncaught  *ir.Func // is then called with its position, and panics
	Extend        *ir.Func // adds the innermost frame to an exception's trail
	RestoreFrames *ir.Func // puts a trail back on the stack; it takes the position
}

// tracer is the work on one program.
type tracer struct {
	Runtime
	program   *ir.Program
	linker    *link.Linker
	names     map[nameKey]*ir.Global
	callbacks map[*ir.Func]bool
	landings  map[*ir.Instr]bool // the calls of Extend that speak of the call before them
}

// Roots returns the functions that the passes add calls of. They must be among the program's roots when it is linked.
func (r Runtime) Roots() []ir.Value {
	if r.Extend == nil {
		return []ir.Value{r.Report}
	}
	return []ir.Value{r.Report, r.Extend, r.RestoreFrames}
}

// Close closes a program, as the linker's Close does, and adds backtraces to it. Start is the first code that it runs, or nil.
func Close(p *ir.Program, linker *link.Linker, start *ir.Func, runtime Runtime) {
	t := &tracer{Runtime: runtime, program: p, linker: linker, names: map[nameKey]*ir.Global{}, landings: map[*ir.Instr]bool{}}
	for _, f := range linker.Bodies() {
		if isUsers(f) {
			t.recordExceptions(f)
		} else if t.isRuntime(f) {
			dropChecks(f)
		}
	}
	linker.Close()
	t.callbacks = findCallbacks(p.Funcs, start)
	for _, f := range p.Funcs {
		if hasPrologue(f) {
			t.keepStack(f)
		}
	}
	t.reportPanics()
	if t.Extend != nil {
		t.Extend.Pos = 0 // a debugger then steps over it
	}
	added := runtime.Roots()
	p.Roots = slices.DeleteFunc(p.Roots, func(root ir.Value) bool { return slices.Contains(added, root) })
	linker.Collect()
}

// isRuntime reports whether a function lies in the library's modules for backtraces.
func (t *tracer) isRuntime(f *ir.Func) bool {
	file := t.program.Files.File(f.Pos)
	return slices.ContainsFunc(t.Roots(), func(root ir.Value) bool { return t.program.Files.File(root.(*ir.Func).Pos) == file })
}

// dropChecks saves compile time. A panic while a backtrace is printed would only start another.
func dropChecks(f *ir.Func) {
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ir.Instr) bool { return in.Op == ir.OpCheck })
	}
}

// hasPrologue reports whether code can be added to the start of a function. An interrupt may come on no thread at all.
func hasPrologue(f *ir.Func) bool { return len(f.Blocks) > 0 && !f.Naked && f.Interrupt == "" }

func isUsers(f *ir.Func) bool { return hasPrologue(f) && !f.Library && !f.Glue && !isSeal(f) }

// isSeal reports whether a function is only the way in from C to an export's body, which bindings call directly.
func isSeal(f *ir.Func) bool {
	callsBody := func(in *ir.Instr) bool {
		callee := in.Callee()
		return callee != nil && callee != f && callee.Pos == f.Pos
	}
	return f.C != nil && slices.ContainsFunc(f.Blocks[0].Instrs, callsBody)
}

// hasFrame reports whether a closed function is the user's, and can lead to a panic.
func hasFrame(f *ir.Func) bool {
	if !isUsers(f) {
		return false
	}
	for in := range f.Instrs {
		if in.Op == ir.OpCall {
			return true
		}
	}
	return false
}

// reportPanics adds the calls that print. They are not in the library's text, which also runs at compile time.
func (t *tracer) reportPanics() {
	for _, b := range t.Die.Blocks {
		i := slices.IndexFunc(b.Instrs, func(in *ir.Instr) bool { return in.Callee() != nil && in.Callee().NoReturn })
		if i >= 0 && b.Instrs[i].Callee().Linkage == ir.Extern {
			b.Instrs = slices.Insert(b.Instrs, i, call(t.Die, b.Instrs[i].Pos, t.Report, t.Die.Params[0]))
		}
	}
	if f := t.FailUncaught; f != nil && slices.Contains(t.program.Funcs, f) {
		entry := f.Blocks[0]
		entry.Instrs = slices.Insert(entry.Instrs, 0, call(f, f.Pos, t.RestoreFrames, f.Params[0]))
	}
}

var null = ir.Const{Of: ir.Ptr}

// call makes a call of one of the library's functions, whose last argument is the position of its own panics.
func call(f *ir.Func, pos source.Pos, callee *ir.Func, arg ir.Value) *ir.Instr {
	return f.NewInstr(ir.OpCall, ir.Void, pos, callee, arg, null)
}

// nameKey keeps the namesakes of two files apart, so that an edit of one leaves the other's units as they were.
type nameKey struct {
	file *source.File
	name string
}

// nameOf returns the constant that holds a function's name.
func (t *tracer) nameOf(f *ir.Func) *ir.Global {
	key := nameKey{t.program.Files.File(f.Pos), f.Display}
	if t.names[key] == nil {
		t.names[key] = &ir.Global{
			Name: fmt.Sprintf("caller#%d", len(t.names)), Constant: true, Literal: true,
			Data: []byte(f.Display), Size: int64(len(f.Display)) + 1, Align: 1,
		}
	}
	return t.names[key]
}
