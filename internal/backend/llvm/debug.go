package llvm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
	"github.com/viper/viper/internal/unit"
)

// debugInfo describes the program to a debugger, as C: its data is C's, and no debugger knows Viper.
type debugInfo struct {
	*metadata
	program   *ir.Program
	part      *unit.Unit
	target    *target.Target
	lines     *backend.Lines
	optimized bool
	unit      string
	files     map[*source.File]string
	types     map[types.Type]string
	globals   []string
	// hasNumbers says that a value may hold the number of a type, so a debugger needs the table of them.
	hasNumbers bool
}

func newDebugInfo(p *ir.Program, u *unit.Unit, m *metadata, optimized bool) *debugInfo {
	return &debugInfo{
		metadata: m, program: p, part: u, target: p.Target, lines: backend.NewLines(p.Files), optimized: optimized, unit: m.reserve(),
		files: map[*source.File]string{}, types: map[types.Type]string{},
	}
}

// file has no directory, so that the output is the same from any folder.
func (d *debugInfo) file(f *source.File) string {
	id := d.files[f]
	if id == "" {
		id = d.add("!DIFile(filename: ", quote(f.Name), `, directory: "")`)
		d.files[f] = id
	}
	return id
}

func (d *debugInfo) finish() {
	root := &source.File{Name: "viper"}
	if files := d.program.Files; files != nil {
		for k := len(files.Files) - 1; k >= 0; k-- {
			if !files.Files[k].Library {
				root = files.Files[k]
			}
		}
	}
	retained := d.retainedTypes()
	d.define(d.unit, "distinct !DICompileUnit(language: DW_LANG_C99, file: ", d.file(root), `, producer: "viper", isOptimized: `,
		strconv.FormatBool(d.optimized), ", emissionKind: FullDebug, nameTableKind: None, globals: ", list(d.globals), retained, ")")
	d.define("!llvm.dbg.cu", list([]string{d.unit}))
	// Version 4 is the newest that every linker and debugger reads.
	d.define("!llvm.module.flags", list([]string{d.add(`!{i32 7, !"Dwarf Version", i32 4}`), d.add(`!{i32 2, !"Debug Info Version", i32 3}`)}))
}

// global returns what ends the definition of a variable that the source names.
func (d *debugInfo) global(g *ir.Global) string {
	file, line := d.lines.Find(g.Pos)
	if file == nil || g.Type == nil {
		return ""
	}
	name := g.Name[strings.LastIndexByte(g.Name, '.')+1:] // a debugger would read a qualified name as a field
	variable := d.add("distinct !DIGlobalVariable(name: ", quote(cmp.Or(name, "global")), ", scope: ", d.unit, ", file: ", d.file(file),
		", line: ", strconv.Itoa(line), ", type: ", d.variableType(g.Type, g.Ref),
		", isLocal: ", strconv.FormatBool(g.Linkage == ir.Internal), ", isDefinition: true)")
	id := d.add("!DIGlobalVariableExpression(var: ", variable, ", expr: !DIExpression())")
	d.globals = append(d.globals, id)
	return ", !dbg " + id
}

// scope describes one function.
type scope struct {
	*debugInfo
	id        string
	home      *source.File
	line      int
	others    map[*source.File]string // scopes for code that came from another file
	locations map[place]string
	arguments map[int]bool
	latest    string
	latestPos source.Pos
	start     source.Pos // of the function while its prologue lasts, and then 0
}

type place struct {
	file *source.File
	line int
}

// subprogram returns nil for a function that has no source of its own.
func (d *debugInfo) subprogram(f *ir.Func) *scope {
	file, line := d.lines.Find(f.Pos)
	if file == nil || !backend.ShowsLines(f) {
		return nil
	}
	signature := []string{"null"}
	if f.Returns != nil && ir.ClassOf(f.Returns) == f.Result && !types.IsAggregate(f.Returns) {
		signature[0] = d.describe(f.Returns)
	}
	kind := d.share("!DISubroutineType(types: " + list(signature) + ")")
	at := strconv.Itoa(line)
	id := d.add("distinct !DISubprogram(name: ", quote(cmp.Or(f.Display, f.Name)), ", scope: ", d.file(file), ", file: ", d.file(file),
		", line: ", at, ", type: ", kind, ", scopeLine: ", at, when(f.Glue, ", flags: DIFlagArtificial"),
		", spFlags: DISPFlagDefinition", when(f.Linkage == ir.Internal, " | DISPFlagLocalToUnit"),
		when(d.optimized, " | DISPFlagOptimized"), ", unit: ", d.unit, ")")
	s := &scope{debugInfo: d, id: id, home: file, line: line, start: f.Pos, locations: map[place]string{}, arguments: map[int]bool{}}
	s.latest = s.location(place{file, line})
	return s
}

// location has no column: one node for each line is much less for LLVM to read and write.
func (s *scope) location(at place) string {
	text := s.locations[at]
	if text == "" {
		text = ", !dbg " + s.add("!DILocation(line: ", strconv.Itoa(at.line), ", scope: ", s.within(at.file), ")")
		s.locations[at] = text
	}
	return text
}

func (s *scope) within(file *source.File) string {
	if file == s.home {
		return s.id
	}
	if s.others == nil {
		s.others = map[*source.File]string{}
	}
	if s.others[file] == "" {
		s.others[file] = s.add("!DILexicalBlockFile(scope: ", s.id, ", file: ", s.file(file), ", discriminator: 0)")
	}
	return s.others[file]
}

// locate returns what ends the lines of an instruction. What comes before the first statement gets no location, which
// makes it the prologue, so a breakpoint on the function sees its arguments. LLVM demands a location of every call.
func (s *scope) locate(i *ir.Instr) string {
	if s.start != 0 && (i.Pos == s.start || i.Pos == 0) && i.Op != ir.OpCall && !i.Op.IsTerminator() {
		return ""
	}
	s.start = 0
	if i.Pos == s.latestPos && i.Pos != 0 {
		return s.latest
	}
	if file, line := s.lines.Find(i.Pos); file != nil {
		s.latest, s.latestPos = s.location(place{file, line}), i.Pos
	} else if i.Op != ir.OpCall {
		return ""
	}
	return s.latest
}
