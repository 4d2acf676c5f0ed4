package c

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/unit"
)

// attributes collects the words of one __attribute__.
type attributes []string

func (a *attributes) add(wanted bool, word string) {
	if wanted {
		*a = append(*a, word)
	}
}

func (a attributes) String() string {
	if len(a) == 0 {
		return ""
	}
	return " __attribute__((" + strings.Join(a, ", ") + "))"
}

// linkAttributes are those that functions and globals share.
func (e *emitter) linkAttributes(v ir.Value, name string, linkage ir.Linkage, a ir.Attributes, code bool) attributes {
	t, defined := e.program.Target, linkage != ir.Extern
	var list attributes
	presence := e.unit.Presence(v)
	list.add(linkage == ir.Internal && presence != unit.Own && t.OS != "windows", `visibility("hidden")`)
	if !presence.IsDefined() {
		return list
	}
	list.add(linkage == ir.Export && t.OS != "windows", `visibility("default")`)
	list.add(!e.Archive && backend.DLLExport(t, linkage, name), "dllexport")
	list.add(a.Weak && linkage != ir.Internal, "weak")
	list.add(a.Used && defined, "used, retain")
	if section := cmp.Or(e.sections[v], a.Section); section != "" && defined {
		list = append(list, "section("+quote(backend.Section(t, section, code))+")")
	}
	return list
}

func (e *emitter) isStatic(v ir.Value, linkage ir.Linkage) bool {
	return linkage == ir.Internal && e.unit.Presence(v) == unit.Own
}

// storage starts a declaration.
func (e *emitter) storage(v ir.Value, linkage ir.Linkage) string {
	if e.isStatic(v, linkage) {
		return "static "
	}
	return "extern "
}

// definitionStorage starts a definition. In GNU's meaning, an extern inline function is only ever inlined.
func (e *emitter) definitionStorage(v ir.Value, linkage ir.Linkage) string {
	switch {
	case e.isStatic(v, linkage):
		return "static "
	case e.unit.Presence(v) == unit.Copied:
		return "extern inline __attribute__((gnu_inline)) "
	}
	return ""
}

func label(linkage ir.Linkage, symbol string) string {
	if linkage == ir.Internal {
		return ""
	}
	return " SYMBOL(" + quote(symbol) + ")"
}

func (e *emitter) declareFunc(f *ir.Func) {
	presence := e.unit.Presence(f)
	list := e.linkAttributes(f, f.Name, f.SymbolLinkage(), f.Attributes, true)
	if presence.IsDefined() {
		list = append(list, e.machineAttributes(f)...)
	}
	list.add(f.NoReturn, "noreturn")
	list.add(f.Cold, "cold")
	list.add(f.NoInline, "noinline")
	list.add(e.inlined[f] && (!e.Small || !f.Library) && presence != unit.Foreign, "always_inline")
	list.add(f.ReturnsTwice(), "returns_twice")
	list.add(backend.IsEntry(e.program.Target, f), "force_align_arg_pointer")
	list.add(f == e.program.Init && e.unit.First, "constructor")
	list.add(f == e.program.Fini && e.unit.First, "destructor")
	e.write(e.storage(f, f.Linkage))
	if e.isStatic(f, f.Linkage) && (f.Inline || f.AlwaysInline) && !f.NoInline {
		e.write("inline ")
	}
	e.write(e.funcSignature(f).declare(e.names[f], false), label(f.Linkage, backend.Symbol(e.program.Target, f)), list.String(), ";\n")
}

// inlinable picks the always_inline functions that gcc can obey, since it takes a failure as an error:
// not those that the linker may replace, or that close a cycle.
func inlinable(p *ir.Program) map[*ir.Func]bool {
	chosen, seen, active := map[*ir.Func]bool{}, map[*ir.Func]bool{}, map[*ir.Func]bool{}
	var visit func(f *ir.Func)
	visit = func(f *ir.Func) {
		if active[f] {
			chosen[f] = false
		}
		if seen[f] || !f.AlwaysInline || f.NoInline || f.Linkage != ir.Internal {
			return
		}
		seen[f], chosen[f], active[f] = true, true, true
		for _, b := range f.Blocks {
			for _, i := range b.Instrs {
				for _, a := range i.Args {
					if callee, ok := a.(*ir.Func); ok {
						visit(callee)
					}
				}
			}
		}
		active[f] = false
	}
	for _, f := range p.Funcs {
		visit(f)
	}
	return chosen
}

// globals declares every global and then defines it, since their contents may point at each other.
func (e *emitter) globals() {
	var definitions []string
	for _, g := range e.unit.Globals {
		name, list := e.names[g], e.linkAttributes(g, g.Name, g.Linkage, g.Attributes, false)
		if g.Linkage == ir.Extern {
			if e.homes[g] == name {
				e.write("extern char ", name, "[]", label(g.Linkage, g.Name), list.String(), ";\n")
			}
			continue
		}
		members, values := e.contents(g)
		e.write("struct __attribute__((packed)) ", name, " {", members, " };\n")
		head := "struct " + name + " " + name
		switch {
		case g.ThreadLocal:
			head = "__thread " + e.qualifier(g) + head
		case e.readOnly(g):
			head = "const " + head
		default:
			head = e.qualifier(g) + head
		}
		list = append(list, "aligned("+itoa(g.Align)+")")
		e.write(e.storage(g, g.Linkage), head, label(g.Linkage, g.Name), list.String(), ";\n")
		if e.unit.Presence(g).IsDefined() { // C has no way to show the contents of another unit's
			definitions = append(definitions, e.definitionStorage(g, g.Linkage), head, " = {", values, "};\n")
		}
	}
	e.write(definitions...)
}

// qualifier declares a slot or a global volatile if any access to it is. Otherwise gcc keeps it in a register, or
// takes it for a constant, whatever the access says.
func (e *emitter) qualifier(object ir.Value) string {
	if e.volatiles.Objects[object] {
		return "volatile "
	}
	return ""
}

// contents returns the members of a struct that holds a global, and their initialisers.
func (e *emitter) contents(g *ir.Global) (members, values string) {
	var m, v strings.Builder
	for k, chunk := range backend.Chunks(g, e.program.Target.PointerSize) {
		if k > 0 {
			v.WriteString(",\n  ")
		}
		if r := chunk.Reloc; r != nil {
			m.WriteString(" ptr m" + strconv.Itoa(k) + ";")
			v.WriteString("(char *)&" + e.homes[r.Value])
			if r.Addend != 0 {
				v.WriteString(" + " + itoa(r.Addend))
			}
			continue
		}
		m.WriteString(" u8 m" + strconv.Itoa(k) + "[" + itoa(chunk.Size) + "];")
		separator := ""
		for line := range slices.Chunk(chunk.Data, 80) {
			v.WriteString(separator + quote(string(line)))
			separator = "\n  "
		}
		if chunk.Data == nil {
			v.WriteString("{0}")
		}
	}
	return m.String(), v.String()
}
