package cover

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Survey follows one compilation, and learns which of its lines can run. Its sets hold the starts of statements.
type Survey struct {
	files   *source.Set
	trees   []*syntax.File
	isWhole bool // the program has no errors, so what lacks a mark does so for a reason

	decided  map[source.Pos]bool // the cifs and comptime fors that have been checked
	taken    map[source.Pos]bool // the first statements of the blocks that those chose
	excluded map[source.Pos]bool // functions that are naked, or that the compiler has run
	marked   map[source.Pos]bool
	live     map[source.Pos]bool
}

// NewSurvey returns a survey of a compilation that reads its files into a set.
func NewSurvey(files *source.Set) *Survey {
	return &Survey{
		files: files, decided: map[source.Pos]bool{}, taken: map[source.Pos]bool{}, excluded: map[source.Pos]bool{},
		marked: map[source.Pos]bool{}, live: map[source.Pos]bool{},
	}
}

// File adds one of the user's files, unless it is a package's. An empty one may stand for a folder.
func (s *Survey) File(tree *syntax.File) {
	if tree.Source.Package == "" && tree.Source.Text != "" {
		s.trees = append(s.trees, tree)
	}
}

// Choice notes that a block of a cif or of a comptime for is compiled.
func (s *Survey) Choice(choice syntax.Stmt, block []syntax.Stmt) {
	s.decided[choice.Range().Start] = true
	if len(block) > 0 {
		s.taken[block[0].Range().Start] = true
	}
}

// RunsAtCompileTime notes that the compiler itself has need of a function.
func (s *Survey) RunsAtCompileTime(f *ir.Func) {
	if !f.Glue && f.Role != ir.RoleModule {
		s.excluded[f.Pos] = true
	}
}

// Reach reads the marks of a program without errors. Checked lists the user's functions, and all is what they and the
// program reach. One that the compiler has run is live only if some other code mentions it.
func (s *Survey) Reach(p *ir.Program, checked []*ir.Func, all *link.World) {
	s.isWhole = true
	for _, f := range all.Funcs {
		if f.Naked {
			s.excluded[f.Pos] = true
		}
	}
	addMarks(s.marked, all.Funcs)
	others := slices.DeleteFunc(slices.Clone(checked), func(f *ir.Func) bool { return f.Role != ir.RoleModule && s.excluded[f.Pos] })
	addMarks(s.live, link.Reach(p, others).Funcs)
}

func addMarks(set map[source.Pos]bool, funcs []*ir.Func) {
	for _, f := range funcs {
		for in := range f.Instrs {
			if in.Op == ir.OpReached {
				set[in.Pos] = true
			}
		}
	}
}

// Map describes the files of a compilation that makes no program.
func (s *Survey) Map() *Map {
	m, _ := s.describe(nil)
	return m
}

// describe gives a byte to each line that has one of the compiled statements. It returns each such statement's byte too.
func (s *Survey) describe(compiled map[source.Pos]bool) (*Map, map[source.Pos]int) {
	m, bytes := &Map{}, map[source.Pos]int{}
	for _, tree := range s.trees {
		f := finder{Survey: s}
		f.block(tree.Body, context{isTop: true})
		slices.SortFunc(f.found, func(a, b statement) int { return int(a.pos - b.pos) })
		file := File{Path: ospath.Real(tree.Source.Name)}
		for _, found := range f.found {
			line := s.files.Position(found.pos).Line
			file.Statements = withLine(file.Statements, line)
			if found.isExcluded {
				file.Excluded = withLine(file.Excluded, line)
			}
			if s.live[found.pos] || compiled[found.pos] {
				file.Live = withLine(file.Live, line)
			}
			if compiled[found.pos] {
				file.Compiled = withLine(file.Compiled, line)
				bytes[found.pos] = m.Size + len(file.Compiled) - 1
			}
		}
		m.Files, m.Size = append(m.Files, file), m.Size+len(file.Compiled)
	}
	m.Size = max(m.Size, 1) // an empty file cannot be mapped
	return m, bytes
}

// withLine adds a line to a sorted list whose last line may be the same.
func withLine(lines []int, line int) []int {
	if len(lines) > 0 && lines[len(lines)-1] == line {
		return lines
	}
	return append(lines, line)
}
