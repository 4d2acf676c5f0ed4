package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/unit"
)

// nameSymbols gives C's symbols their own names, and the rest names that no C function can have: LLVM calls
// memcpy and its kin unasked, and assumes what a function called malloc does.
func (e *emitter) nameSymbols() {
	p := e.unit
	e.names = make(map[ir.Value]string, len(p.Funcs)+len(p.Globals))
	taken := make(map[string]bool, len(p.Funcs)+len(p.Globals))
	for _, internal := range []bool{false, true} {
		name := func(v ir.Value, linkage ir.Linkage, isUsed bool, symbol string) {
			if internal != (linkage == ir.Internal) {
				return
			}
			if internal && !p.IsWhole() && !isUsed { // assembly may know one that is marked used by its name
				readable, tag := p.Name(v)
				symbol = localName(linkage, readable+"."+tag, "")
			}
			for internal && taken[symbol] {
				symbol += "." + strconv.Itoa(len(e.names))
			}
			taken[symbol], e.names[v] = true, "@"+bareOrQuoted(symbol)
		}
		for _, f := range p.Funcs {
			name(f, f.Linkage, f.Used, localName(f.Linkage, f.Name, backend.Symbol(e.target, f)))
		}
		for _, g := range p.Globals {
			name(g, g.Linkage, g.Used, localName(g.Linkage, g.Name, g.Name))
		}
	}
}

func isLetter(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' }

// localName makes an internal name safe for any assembler. Other names are the symbol.
func localName(linkage ir.Linkage, name, symbol string) string {
	if linkage != ir.Internal {
		return symbol
	}
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune("\"\\@\x7f", r) {
			return '_'
		}
		return r
	}, name)
	if !strings.Contains(name, ".") || !isLetter(rune(name[0])) || strings.HasPrefix(name, "llvm.") {
		return "vp." + name
	}
	return name
}

func bareOrQuoted(name string) string {
	if name == "" || !isLetter(rune(name[0])) ||
		strings.ContainsFunc(name, func(r rune) bool { return !isLetter(r) && r != '.' && (r < '0' || r > '9') }) {
		return quote(name)
	}
	return name
}

var internalLinkages = [...]string{unit.Own: "internal ", unit.Shared: "hidden ", unit.Copied: "available_externally hidden "}

// linkage returns the words that start a definition, and notes one that must be kept.
func (e *emitter) linkage(v ir.Value, name string, linkage ir.Linkage, a ir.Attributes) string {
	if a.Used {
		e.used = append(e.used, "ptr "+e.names[v])
	}
	if linkage == ir.Internal {
		return internalLinkages[e.unit.Presence(v)]
	}
	return when(a.Weak, "weak ") + when(!e.Archive && backend.DLLExport(e.target, linkage, name), "dllexport ")
}

func (e *emitter) section(a ir.Attributes, code bool) string {
	if a.Section == "" {
		return ""
	}
	return when(!code, ",") + " section " + quote(backend.Section(e.target, a.Section, code))
}

// threadLocal lets an executable reach its own variable at a fixed offset, and not by a call.
func (e *emitter) threadLocal(g *ir.Global) string {
	if e.Executable && g.Linkage != ir.Extern {
		return "thread_local(localexec) "
	}
	return "thread_local "
}

func (e *emitter) defineGlobal(g *ir.Global) {
	words, kind := e.linkage(g, g.Name, g.Linkage, g.Attributes), "global "
	if g.ThreadLocal {
		kind = e.threadLocal(g) + "global "
	} else if e.readOnly(g) {
		kind = when(g.Literal, "unnamed_addr ") + "constant "
		isAnonymous := g.Linkage == ir.Internal && !g.Used && g.Section == "" && g.Pos == 0
		if isAnonymous && e.unit.Presence(g) == unit.Own { // a debugger would show its made-up name beside every text
			words = "private "
		}
	}
	put(&e.globals, e.names[g], " = ", words, kind, e.contents(g), e.section(g.Attributes, false), ", align ", itoa(g.Align))
	if e.debug != nil && e.unit.Presence(g).IsDefined() {
		put(&e.globals, e.debug.global(g))
	}
	put(&e.globals, "\n")
}

// contents returns a global's type and initialiser.
func (e *emitter) contents(g *ir.Global) string {
	storage := e.records.storage(g.Type, g.Size)
	var kinds, values []string
	for _, chunk := range backend.Chunks(g, e.target.PointerSize) {
		kind, value := byteArray(chunk.Size), "zeroinitializer"
		switch r := chunk.Reloc; {
		case r != nil && r.Addend != 0:
			kind, value = "ptr", "getelementptr (i8, ptr "+e.names[r.Value]+", "+e.word()+" "+itoa(r.Addend)+")"
		case r != nil:
			kind, value = "ptr", e.names[r.Value]
		case chunk.Data != nil:
			value = "c" + quote(string(chunk.Data))
		case chunk.Size == g.Size:
			kind = storage
		}
		kinds, values = append(kinds, kind), append(values, kind+" "+value)
	}
	if len(values) == 1 {
		return values[0]
	}
	return "<{ " + strings.Join(kinds, ", ") + " }> <{ " + strings.Join(values, ", ") + " }>"
}

// word is the integer type as wide as a pointer.
func (e *emitter) word() string { return classTypes[ir.IntClass(e.target.PointerSize)] }

// declareForeignGlobal declares one that another unit defines.
func (e *emitter) declareForeignGlobal(g *ir.Global) {
	scope, kind := "hidden ", "global "
	if g.ThreadLocal {
		// LLVM lists a hidden symbol even if no code uses it, but not as thread-local, which GNU's linker refuses.
		scope, kind = "dso_local ", "thread_local global "
	} else if e.readOnly(g) && !g.Weak {
		kind = "constant "
	}
	put(&e.globals, e.names[g], " = external ", when(g.Linkage == ir.Internal, scope), kind, byteArray(max(g.Size, 1)),
		", align ", itoa(g.Align), "\n")
}

// declareForeignFunc declares one that another unit defines.
func (e *emitter) declareForeignFunc(f *ir.Func) {
	attributes := "nounwind" + when(f.NoReturn, " noreturn") + when(f.Cold, " cold") + when(f.Linkage != ir.Internal, " nobuiltin")
	attributes = e.group(attributes)
	put(&e.declarations, "declare ", when(f.Linkage == ir.Internal, "hidden "), e.funcSignature(f).declare(e.names[f], true), " ", attributes, "\n")
}

// declareExterns declares each outside symbol once. Every call spells out its own signature, so when externs
// disagree about one symbol the declaration only has to avoid promising anything.
func (e *emitter) declareExterns() {
	p := e.unit
	done, sharing := map[string]bool{}, map[string][]*ir.Func{}
	for _, g := range p.Globals {
		done[e.names[g]] = done[e.names[g]] || g.Linkage != ir.Extern
	}
	for _, f := range p.Funcs {
		if name := e.names[f]; f.SymbolLinkage() == ir.Extern {
			sharing[name] = append(sharing[name], f)
		} else {
			done[name] = true
		}
	}
	for _, f := range p.Funcs {
		name := e.names[f]
		if done[name] {
			continue
		}
		done[name] = true
		s, attributes := e.funcSignature(f), e.funcAttributes(f)
		head := s.declare(name, true)
		if slices.ContainsFunc(sharing[name][1:], func(other *ir.Func) bool {
			return e.funcSignature(other).declare(name, true) != head || e.funcAttributes(other) != attributes
		}) {
			head, attributes = s.declare(name, false), "nounwind"+when(slices.ContainsFunc(sharing[name], (*ir.Func).ReturnsTwice), " returns_twice")
		}
		put(&e.declarations, "declare ", when(f.Weak, "extern_weak "), head, " ", attributes, "\n")
	}
	for _, g := range p.Globals {
		if name := e.names[g]; !done[name] {
			done[name] = true
			linkage := "external"
			if g.Weak {
				linkage = "extern_weak"
			}
			// An array of no length says that the size is unknown.
			put(&e.globals, name, " = ", linkage, " global [0 x i8], align ", itoa(max(g.Align, 1)), "\n")
		}
	}
	if e.callsMemmove && !done["@memmove"] {
		put(&e.declarations, "declare ptr @memmove(ptr, ptr, ", e.word(), ")\n")
	}
}

func (e *emitter) favoursInlining() bool {
	return e.Optimize && e.unit.IsWhole() && !e.program.Freestanding
}

func (e *emitter) funcAttributes(f *ir.Func) string {
	text := "nounwind" + when(f.NoReturn, " noreturn") + when(f.Cold, " cold") + e.machineAttributes(f)
	switch {
	case f.Linkage == ir.Extern:
		return text + when(f.ReturnsTwice(), " returns_twice")
	case f.NoInline:
		text += " noinline"
	case f.AlwaysInline && (e.Optimize && !e.Small || !f.Library): // the library asks only for speed
		text += " alwaysinline"
	case e.Small:
	case f.Inline:
		text += " inlinehint"
	case e.favoursInlining() && !f.Library && !f.Glue && !f.Cold:
		// LLVM counts each check's call as if it ran, and so takes the user's small functions for large ones.
		text += " inlinehint"
	}
	text += when(e.Small, " optsize minsize")
	text += when(e.target.NoRedZone, " noredzone")
	text += when(e.target.SoftFloat && e.target.Family == target.X86, ` noimplicitfloat "use-soft-float"="true"`)
	// An export may have the name of a libc function without its meaning.
	text += when(f.Linkage == ir.Export, " nobuiltin") + e.builtins
	text += when(e.usesZero, " null_pointer_is_valid")
	text += when(backend.IsEntry(e.target, f), ` "stackrealign"`)
	// LLVM would make each new a call of calloc, which bypasses glibc's fastest free lists.
	text += when(e.Optimize, ` "no-builtin-calloc"`)
	// A large frame touches each of its pages in turn, so that it cannot step over the guard below the stack.
	text += when(e.target.NeedsStackProbes() && !e.program.Freestanding, ` "probe-stack"="inline-asm"`)
	// Debuggers, profilers and Windows itself walk the stack with these.
	text += when(e.target.OS != "none" && e.target.OS != "wasi", " uwtable")
	switch {
	case e.Debug && !e.Optimize:
		text += ` "frame-pointer"="all"`
	case e.target.OS == "darwin":
		text += ` "frame-pointer"="non-leaf"`
	}
	return strings.Join(append([]string{text}, e.Attributes...), " ")
}

// builtinAttributes tell LLVM which functions of C's library it must not take for its own.
func builtinAttributes(builtins backend.Builtins) string {
	text := when(builtins.None, ` "no-builtins"`)
	for _, name := range builtins.Except {
		text += " " + quote("no-builtin-"+name)
	}
	return text
}

// group returns the short name of a set of function attributes.
func (e *emitter) group(attributes string) string {
	name := e.groups[attributes]
	if name == "" {
		name = "#" + strconv.Itoa(len(e.groups))
		e.groups[attributes] = name
		put(&e.declarations, "attributes ", name, " = { ", attributes, " }\n")
	}
	return name
}

// specialGlobals writes the lists that LLVM knows by name.
func (e *emitter) specialGlobals() {
	hook := func(name string, f *ir.Func) {
		if f != nil && e.unit.First {
			put(&e.globals, "@llvm.", name, " = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr ",
				e.names[f], ", ptr null }]\n")
		}
	}
	hook("global_ctors", e.program.Init)
	hook("global_dtors", e.program.Fini)
	if len(e.used) > 0 {
		put(&e.globals, "@llvm.used = appending global [", strconv.Itoa(len(e.used)), " x ptr] [", strings.Join(e.used, ", "),
			"], section \"llvm.metadata\"\n")
	}
}
