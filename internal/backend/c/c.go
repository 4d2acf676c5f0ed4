// Package c prints closed IR as C11 with the extensions that gcc and clang share.
//
// The text includes no header, and reaches every outside symbol through an assembler label, so no name or
// prototype of the C library can clash with the program's.
package c

import (
	"bufio"
	"bytes"
	_ "embed" // for the prelude
	"io"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
	"github.com/viper/viper/internal/unit"
)

// Options choose what the text carries.
type Options struct {
	Debug   bool // #line directives that point at the Viper source, and the names and types of its variables
	Small   bool // ask for no inlining that only the library wants, for speed
	Archive bool // it is for a static library, which on Windows must not add to the exports of what links it
}

const banner = "/* Written by the Viper compiler. */\n\n"

//go:embed prelude.txt
var prelude string

// Printer knows what holds for a whole program. It may print several of its units at once.
type Printer struct {
	Options
	program   *ir.Program
	inlined   map[*ir.Func]bool // the functions that can be declared always_inline
	readOnly  func(*ir.Global) bool
	volatiles backend.Volatiles
	builtins  backend.Builtins
	chars     *backend.Chars
}

// emitter prints one unit.
type emitter struct {
	*Printer
	unit     *unit.Unit
	lines    *backend.Lines
	names    map[ir.Value]string // of each function and global
	homes    map[ir.Value]string // the declaration that gives its address: one for each symbol
	sections map[ir.Value]string // that take the place of a definition's own

	structs    bytes.Buffer // the definitions of records that cross the C convention
	structText map[string]string
	mirrors    map[types.Type]string
	signatures map[*types.Callable]*signature
	debugTypes *debugTypes

	out      bytes.Buffer
	lastFile string // of the latest #line
}

// Emit writes a closed program as one translation unit.
func Emit(w io.Writer, p *ir.Program, o Options) error {
	return NewPrinter(p, o).Print(w, unit.Whole(p))
}

// NewPrinter looks through a closed program.
func NewPrinter(p *ir.Program, o Options) *Printer {
	return &Printer{
		Options: o, program: p, inlined: inlinable(p), readOnly: backend.ReadOnly(p),
		volatiles: backend.FindVolatiles(p), builtins: backend.FindBuiltins(p), chars: backend.FindChars(p),
	}
}

// Print writes one unit of the program.
func (pr *Printer) Print(w io.Writer, u *unit.Unit) error {
	p := pr.program
	e := &emitter{
		Printer: pr, unit: u, lines: backend.NewLines(p.Files), debugTypes: newDebugTypes(p),
		structText: map[string]string{}, mirrors: map[types.Type]string{}, signatures: map[*types.Callable]*signature{},
	}
	e.nameSymbols()
	e.sections = e.weakSections()
	e.declareWeakUses()
	if text := backend.ModuleAssembly(p); text != "" && u.First {
		e.write("__asm__(", quote(text), ");\n")
	}
	for _, f := range u.Funcs {
		e.declareFunc(f)
	}
	e.globals()
	for _, f := range u.Funcs {
		if f.Linkage != ir.Extern && u.Presence(f) != unit.Foreign {
			e.defineFunc(f)
		}
	}
	out := bufio.NewWriter(w)
	out.WriteString(banner)
	out.WriteString(e.restraints()) // before the prelude, whose functions gcc would otherwise not inline
	out.WriteString(prelude)
	out.Write(e.structs.Bytes())
	out.Write(e.debugTypes.finish(e.Debug && u.First && !u.IsWhole()))
	out.Write(e.out.Bytes())
	if u.First && e.Debug {
		if text := backend.ScriptAssembly(p.Target); text != "" {
			out.WriteString("#ifdef __ELF__\n__asm__(" + quote(text) + ");\n#endif\n")
		}
	}
	return out.Flush()
}

func (e *emitter) write(parts ...string) {
	for _, part := range parts {
		e.out.WriteString(part)
	}
}

func (e *emitter) nameSymbols() {
	type entry struct {
		value         ir.Value
		shown, symbol string
		linkage       ir.Linkage
	}
	var entries []entry
	for _, f := range e.unit.Funcs {
		entries = append(entries, entry{f, f.Name, backend.Symbol(e.program.Target, f), f.SymbolLinkage()})
	}
	for _, g := range e.unit.Globals {
		entries = append(entries, entry{g, g.Name, g.Name, g.Linkage})
	}
	owners := map[string]ir.Value{}
	for _, s := range entries {
		if s.linkage == ir.Export || s.linkage == ir.Extern && owners[s.symbol] == nil {
			owners[s.symbol] = s.value
		}
	}
	e.names, e.homes = make(map[ir.Value]string, len(entries)), make(map[ir.Value]string, len(entries))
	for k, s := range entries {
		name := "vp" + strconv.Itoa(k) + "_" + identifier(s.shown)
		if !e.unit.IsWhole() {
			readable, tag := e.unit.Name(s.value)
			name = "vp" + tag + "_" + identifier(readable)
		}
		for owners[name] != nil {
			name += "_"
		}
		e.names[s.value], e.homes[s.value] = name, name
	}
	for _, s := range entries {
		if s.linkage == ir.Extern {
			e.homes[s.value] = e.names[owners[s.symbol]]
		}
	}
}

// identifier keeps what C allows of a name. The caller makes it unique.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return '_'
	}, name[:min(len(name), 48)])
}

// quote writes bytes as a C string literal. Octal escapes cannot run into the next character, and ? could start a trigraph.
func quote(text string) string {
	quoted := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\' || c == '?':
			quoted = append(quoted, '\\', c)
		case c == '\n':
			quoted = append(quoted, '\\', 'n')
		case c < ' ' || c > '~':
			quoted = append(quoted, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
