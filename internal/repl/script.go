package repl

import (
	"slices"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// step is a statement in the script.
type step struct {
	statement
	constants []string // for resolveStatement
	// symbols and targets have the symbols of its mentions and of its targets, by name.
	symbols, targets map[string]string

	runs      bool            // it is not only a declaration
	usedLater map[string]bool // if it runs
	ended     []string        // the symbols of the variables to delete after it
	modules   []string        // those that it is the first to import
	// starModule, for an "import *" whose names are declared one by one, is the symbol that it binds the module to.
	starModule string
}

// script writes some steps as the tree of a root file. Each one that runs has a checkpoint before it, and so has the end.
type script struct {
	steps  []step
	prompt check.Prompt
	// hasNew says that the last step is being tried, and so starts the modules that no other does.
	hasNew bool

	isAmbiguous map[string]bool       // the names that have several meanings, and so are spelled as their symbols
	undefined   map[source.Pos]string // the places that name what the prompt has not defined
	lastSpan    source.Span
}

func newScript(steps []step, hasNew bool) *script {
	s := &script{steps: steps, hasNew: hasNew, isAmbiguous: map[string]bool{}, undefined: map[source.Pos]string{}}
	meanings := map[string]string{}
	for _, st := range steps {
		for _, symbols := range []map[string]string{st.symbols, st.targets} {
			for name, symbol := range symbols {
				if earlier, isKnown := meanings[name]; isKnown && earlier != symbol {
					s.isAmbiguous[name] = true
				}
				meanings[name] = symbol
			}
		}
	}
	return s
}

// spell returns the name that a symbol has in the tree.
func (s *script) spell(symbol string) string {
	if name := check.SourceName(symbol); !s.isAmbiguous[name] {
		return name
	}
	return symbol
}

// typesOf returns the types of the variables that the checker has made for a symbol.
func (s *script) typesOf(symbol string) []types.Type { return s.prompt.Globals[s.spell(symbol)] }

// write is a frontend.Script.
func (s *script) write(root *load.Module, files *source.Set, _ *diag.List) {
	var body []syntax.Stmt
	s.lastSpan = source.Span{Start: root.File.Source.Base, End: root.File.Source.Base}
	for i, st := range s.steps {
		node := s.rename(st, st.parse(files))
		s.lastSpan = node.Range()
		if !st.runs {
			body = append(body, node)
			continue
		}
		start := source.Span{Start: s.lastSpan.Start, End: s.lastSpan.Start}
		body = append(body, s.prompt.Checkpoint(comptime.Checkpoint, start))
		if s.hasNew && i == len(s.steps)-1 {
			body = append(body, s.prompt.StartOthers(start))
		} else if st.modules != nil {
			body = append(body, s.prompt.Start(st.modules, start))
		}
		body = append(body, s.running(st, node)...)
	}
	end := source.Span{Start: s.lastSpan.End, End: s.lastSpan.End}
	root.File.Body = append(body, s.prompt.Checkpoint(comptime.Checkpoint, end), s.prompt.End(end))
}

// running returns the statements of a step that runs.
func (s *script) running(st step, node syntax.Stmt) []syntax.Stmt {
	at := syntax.StmtNode{Span: node.Range()}
	if x, ok := node.(*syntax.ExprStmt); ok {
		return []syntax.Stmt{s.prompt.Echo(x.X)}
	}
	if star, ok := node.(*syntax.FromImport); ok && st.starModule != "" {
		item := syntax.ImportItem{Path: star.Path, Alias: nameAt(st.starModule, at.Span)}
		return []syntax.Stmt{&syntax.Import{StmtNode: at, Items: []syntax.ImportItem{item}}, s.prompt.ListPublic(item.Alias)}
	}
	list := []syntax.Stmt{node, s.prompt.EndEntry(at.Span)}
	for _, symbol := range st.ended {
		list = append(list, &syntax.Del{StmtNode: at, Targets: []syntax.Expr{nameAt(s.spell(symbol), at.Span)}})
	}
	return list
}

// rename gives the names of a step's tree their symbols.
func (s *script) rename(st step, node syntax.Stmt) syntax.Stmt {
	isRenamed := func(name *syntax.Name) bool { return s.isAmbiguous[name.ID] && st.symbols[name.ID] != "" }
	for inner := range resolve.Statements([]syntax.Stmt{node}) {
		addAliases(inner, isRenamed)
	}
	r := resolveStatement(node, st.constants)
	for _, name := range r.mentions {
		if symbol := st.symbols[name.ID]; symbol != "" {
			name.ID = s.spell(symbol)
		} else {
			s.undefined[name.Start] = name.ID
		}
	}
	for _, name := range r.targets {
		name.ID = s.spell(st.targets[name.ID])
	}
	return node
}

// addAliases turns "import a" into "import a as a", so that the name which it binds can change by itself.
func addAliases(node syntax.Stmt, isRenamed func(*syntax.Name) bool) {
	var items *[]syntax.ImportItem
	switch node := node.(type) {
	case *syntax.Import:
		items = &node.Items
	case *syntax.FromImport:
		items = &node.Items
	default:
		return
	}
	for i, item := range slices.Clone(*items) {
		first := item.Path[0]
		if item.Alias != nil || !isRenamed(first) {
			continue
		}
		(*items)[i] = syntax.ImportItem{Path: item.Path[:1], Alias: nameAt(first.ID, first.Span)}
		if len(item.Path) > 1 { // import a.b binds a, and must still load a.b
			*items = append(*items, syntax.ImportItem{Path: item.Path, Alias: nameAt(check.VersionMark, first.Span)})
		}
	}
}
