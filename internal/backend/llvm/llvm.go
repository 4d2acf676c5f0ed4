// Package llvm prints closed IR as LLVM assembly for clang 15 or newer.
//
// It claims only what the IR promises: no arithmetic is nsw, no address is inbounds, and only zones tell accesses
// apart. Outside calls to C every value is a scalar, which keeps debug builds on LLVM's fast instruction selector.
package llvm

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/unit"
)

// Options choose what the text carries.
type Options struct {
	Debug      bool // DWARF
	Optimize   bool // the text is meant for the optimiser, and not for the quickest translation
	Small      bool // the optimiser is to make the least code
	Archive    bool // it is for a static library, which on Windows must not add to the exports of what links it
	Executable bool // it is linked into a program, and no library

	Attributes []string // more of them, for every function
}

// Printer knows what holds for a whole program. It may print several of its units at once.
type Printer struct {
	Options
	program  *ir.Program
	target   *target.Target
	readOnly func(*ir.Global) bool
	builtins string // attributes of every definition
	chars    *backend.Chars
	usesZero bool // address 0 may hold a device
	// callsMemmove says to call C's function by name, since LLVM's fast instruction selector gives up on its own.
	callsMemmove bool
}

// emitter prints one unit.
type emitter struct {
	*Printer
	unit *unit.Unit
	err  error

	names      map[ir.Value]string // of each function and global, with its @
	signatures map[usage]*signature
	groups     map[string]string // the number of each set of function attributes
	intrinsics map[string]bool
	used       []string
	records    records
	debug      *debugInfo // nil without Options.Debug

	*workspace
}

// workspace is storage that one unit leaves to the next, since growing it takes as long as filling it.
type workspace struct {
	meta                         metadata
	declarations, globals, funcs bytes.Buffer
	body                         bytes.Buffer // of the function being written
	forwarding                   forwarding   // likewise

	valueNames, slotNames, temporaryNames numbered
}

var workspaces = sync.Pool{New: func() any { return &workspace{} }}

func (w *workspace) release() {
	w.meta.count, w.meta.shared = 0, nil
	for _, text := range []*bytes.Buffer{&w.meta.text, &w.declarations, &w.globals, &w.funcs} {
		text.Reset()
	}
	workspaces.Put(w)
}

// numbered holds names that have one prefix, and then their index.
type numbered []string

func (n *numbered) at(prefix string, index int) string {
	for len(*n) <= index {
		*n = append(*n, prefix+strconv.Itoa(len(*n)))
	}
	return (*n)[index]
}

// Emit writes a closed program as one module. After an error nothing has been written.
func Emit(w io.Writer, p *ir.Program, o Options) error {
	return NewPrinter(p, o).Print(w, unit.Whole(p))
}

// NewPrinter looks through a closed program.
func NewPrinter(p *ir.Program, o Options) *Printer {
	builtins := backend.FindBuiltins(p)
	return &Printer{
		callsMemmove: !o.Optimize && !builtins.None && p.Target.Arch == "x86_64",
		Options:      o, program: p, target: p.Target, readOnly: backend.ReadOnly(p),
		usesZero: backend.FindVolatiles(p).MayUseZero, builtins: builtinAttributes(builtins), chars: backend.FindChars(p),
	}
}

// Print writes a unit as a module. After an error nothing has been written.
func (pr *Printer) Print(w io.Writer, u *unit.Unit) error {
	p := pr.program
	e := &emitter{
		Printer: pr, unit: u, workspace: workspaces.Get().(*workspace), records: newRecords(p.Target),
		signatures: map[usage]*signature{}, groups: map[string]string{}, intrinsics: map[string]bool{},
	}
	defer e.release()
	if e.Debug {
		e.debug = newDebugInfo(p, u, &e.meta, e.Optimize)
	}
	e.nameSymbols()
	for _, g := range u.Globals {
		switch {
		case u.Presence(g) == unit.Foreign:
			e.declareForeignGlobal(g)
		case g.Linkage != ir.Extern:
			e.defineGlobal(g)
		}
	}
	for _, f := range u.Funcs {
		switch {
		case u.Presence(f) == unit.Foreign:
			e.declareForeignFunc(f)
		case f.Linkage != ir.Extern:
			e.defineFunc(f)
		case f.Alias != nil:
			e.defineAlias(f)
		}
	}
	e.declareExterns()
	e.specialGlobals()
	if e.debug != nil {
		e.debug.finish()
	}
	if e.err != nil {
		return e.err
	}
	out := bufio.NewWriter(w)
	out.WriteString("source_filename = \"viper\"\ntarget triple = \"" + triple(p.Target) + "\"\n")
	if text := backend.ModuleAssembly(p); text != "" && u.First {
		out.WriteString("module asm " + quote(text) + "\n")
	}
	if u.First && e.Debug {
		if text := backend.ScriptAssembly(p.Target); text != "" {
			out.WriteString("module asm " + quote(text) + "\n")
		}
	}
	// Functions come last because LLVM reads a reference to something known much faster than a forward one.
	for _, part := range []*bytes.Buffer{&e.records.text, &e.meta.text, &e.declarations, &e.globals, &e.funcs} {
		out.WriteByte('\n')
		out.Write(part.Bytes())
	}
	return out.Flush()
}

// triple spells a target as clang does once it has filled in the vendor.
func triple(t *target.Target) string {
	if t.OS == "darwin" {
		return t.Triple
	}
	return strings.Replace(t.Triple, "-", "-unknown-", 1)
}

func put(out *bytes.Buffer, parts ...string) {
	for _, part := range parts {
		out.WriteString(part)
	}
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// quote writes bytes as an LLVM string.
func quote(text string) string {
	const hex = "0123456789ABCDEF"
	quoted := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = append(quoted, '\\', hex[c>>4], hex[c&15])
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// intrinsic declares one of LLVM's own functions, once, and returns the start of a call to it.
func (e *emitter) intrinsic(result, name, params string) string {
	if !e.intrinsics[name] {
		e.intrinsics[name] = true
		put(&e.declarations, "declare ", result, " @llvm.", name, "(", params, ")\n")
	}
	return "call " + result + " @llvm." + name + "("
}

// metadata numbers the module's metadata nodes.
type metadata struct {
	text   bytes.Buffer
	count  int64
	shared map[string]string
}

// reserve names a node that is defined later, so that others can refer to it first.
func (m *metadata) reserve() string {
	m.count++
	return "!" + itoa(m.count-1)
}

func (m *metadata) define(id string, parts ...string) string {
	put(&m.text, id, " = ")
	put(&m.text, parts...)
	m.text.WriteByte('\n')
	return id
}

func (m *metadata) add(parts ...string) string { return m.define(m.reserve(), parts...) }

// share returns the one node that has this text.
func (m *metadata) share(text string) string {
	id := m.shared[text]
	if id == "" {
		if m.shared == nil {
			m.shared = map[string]string{}
		}
		id = m.add(text)
		m.shared[text] = id
	}
	return id
}

func list(items []string) string { return "!{" + strings.Join(items, ", ") + "}" }
