package llvm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// debugInfo describes the program to a debugger, as C: its data is C's, and no debugger knows Viper.
type debugInfo struct {
	*metadata
	program   *ir.Program
	target    *target.Target
	lines     *backend.Lines
	optimized bool
	unit      string
	files     map[*source.File]string
	types     map[types.Type]string
	globals   []string
}

func newDebugInfo(p *ir.Program, m *metadata, optimized bool) *debugInfo {
	return &debugInfo{
		metadata: m, program: p, target: p.Target, lines: backend.NewLines(p.Files), optimized: optimized, unit: m.reserve(),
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
	d.define(d.unit, "distinct !DICompileUnit(language: DW_LANG_C99, file: ", d.file(root), `, producer: "viper", isOptimized: `,
		strconv.FormatBool(d.optimized), ", emissionKind: FullDebug, nameTableKind: None, globals: ", list(d.globals), ")")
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
		", line: ", strconv.Itoa(line), ", type: ", d.storageType(g.Type, g.Size),
		", isLocal: ", strconv.FormatBool(g.Linkage == ir.Internal), ", isDefinition: true)")
	id := d.add("!DIGlobalVariableExpression(var: ", variable, ", expr: !DIExpression())")
	d.globals = append(d.globals, id)
	return ", !dbg " + id
}

// storageType describes a variable. A name of class type may hold only the object's address.
func (d *debugInfo) storageType(t types.Type, size int64) string {
	if size == d.target.PointerSize && types.IsAggregate(t) && layout.Size(d.target, t) != size {
		t = types.Pointer{Elem: t}
	}
	return d.describe(t)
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
}

type place struct {
	file *source.File
	line int
}

// subprogram returns nil for a function that has no source.
func (d *debugInfo) subprogram(f *ir.Func) *scope {
	file, line := d.lines.Find(f.Pos)
	if file == nil {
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
	s := &scope{debugInfo: d, id: id, home: file, line: line, locations: map[place]string{}, arguments: map[int]bool{}}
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

// locate returns what ends the lines of an instruction. Saving a parameter gets no location, which makes it part
// of the prologue, so a breakpoint on the function sees its arguments. LLVM demands one of every call.
func (s *scope) locate(i *ir.Instr) string {
	if savesParameter(i) {
		return ""
	}
	if file, line := s.lines.Find(i.Pos); file != nil {
		s.latest = s.location(place{file, line})
	} else if i.Op != ir.OpCall {
		return ""
	}
	return s.latest
}

func savesParameter(i *ir.Instr) bool {
	if i.Op != ir.OpStore && i.Op != ir.OpCopy {
		return false
	}
	slot, ok := i.Args[0].(*ir.Slot)
	param, isParam := i.Args[1].(*ir.Param)
	return ok && isParam && slot.Argument > 0 && slot.Name == param.Name
}

// variable describes a named slot, and returns the location of its declaration too.
func (s *scope) variable(slot *ir.Slot) (id, location string) {
	at := place{s.home, s.line}
	if file, line := s.lines.Find(slot.Pos); file == s.home {
		at.line = line
	}
	var argument string
	if slot.Argument > 0 && !s.arguments[slot.Argument] {
		s.arguments[slot.Argument] = true
		argument = ", arg: " + strconv.Itoa(slot.Argument)
	}
	id = s.add("!DILocalVariable(name: ", quote(slot.Name), argument, ", scope: ", s.id, ", file: ", s.file(s.home),
		", line: ", strconv.Itoa(at.line), ", type: ", s.storageType(slot.Type, slot.Size), ")")
	return id, s.location(at)
}
