package repl

import (
	"fmt"
	"maps"
	"slices"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// scope is the script so far, and what each name now means. A statement is tried on a clone.
type scope struct {
	steps    []step
	names    map[string]definition
	keepers  []keeper
	versions int      // how many symbols have been made
	warnings []string // of the statement that is being tried
}

// definition is what a name means.
type definition struct {
	kind   resolve.Kind
	symbol string // empty while its declaration is not in the script

	// declaration is set if the definition may enter the script again, and uses has the names that it needs.
	declaration *statement
	uses        map[string]bool

	isAnnotated bool   // it is a variable whose type was written
	imported    string // from importKey
}

func (s *scope) clone() *scope {
	return &scope{steps: slices.Clip(s.steps), names: maps.Clone(s.names), keepers: slices.Clone(s.keepers), versions: s.versions}
}

func (s *scope) newSymbol(name string) string {
	s.versions++
	return fmt.Sprint(name, check.VersionMark, s.versions)
}

// resolve parses a statement, and returns it as a step that has no symbols yet.
func (s *scope) resolve(st statement) (*resolved, step) {
	node := st.parse(&source.Set{})
	var constants []string
	for name := range allNames(node) {
		switch s.names[name].kind {
		case resolve.Constant, resolve.Typedef, resolve.Module, resolve.Import:
			constants = append(constants, name)
		}
	}
	return resolveStatement(node, constants), step{statement: st, constants: constants}
}

// declare defines a name by a statement that enters the script only when it is needed.
func (s *scope) declare(name string, st statement) {
	r, _ := s.resolve(st)
	d := definition{kind: r.sites[0].Kind, declaration: &st, uses: r.mentioned(), imported: importKey(r.sites[0])}
	if d.imported == "" || d.imported != s.names[name].imported {
		s.define(name, d)
	}
}

func (s *scope) define(name string, d definition) {
	s.forget(name)
	s.names[name] = d
}

// forget ends the meaning that a name has, even if that is a built-in one or none.
func (s *scope) forget(name string) {
	delete(s.names, name)
	s.dropKeepers(name)

	outdated := []string{name}
	for i := 0; i < len(outdated); i++ {
		for user, d := range s.names {
			if d.declaration != nil && d.symbol != "" && d.uses[outdated[i]] {
				d.symbol = ""
				s.names[user] = d
				outdated = append(outdated, user)
			}
		}
	}
	s.warnOfKeepers(name, outdated)
}

// need returns the symbol of a name, whose declaration it adds to the script if it must. It is "" for a name that the
// prompt has not defined.
func (s *scope) need(name string) string {
	d := s.names[name]
	if d.symbol != "" || d.declaration == nil {
		return d.symbol
	}
	r, declaring := s.resolve(*d.declaration)
	d.symbol = s.newSymbol(name)
	if d.kind == resolve.Type {
		s.keepers = append(s.keepers, keeper{owner: name, uses: d.uses})
		d.declaration = nil
	}
	s.names[name] = d
	declaring.symbols = s.needAll(r.mentions)
	s.steps = append(s.steps, declaring)
	return d.symbol
}

func (s *scope) needAll(names []*syntax.Name) map[string]string {
	symbols := map[string]string{}
	for _, name := range names {
		symbols[name.ID] = s.need(name.ID)
	}
	return symbols
}

// add puts a statement that runs at the end of the script.
func (s *scope) add(st statement, p plan) {
	r, running := s.resolve(st)
	running.runs = true
	var old []string
	for _, name := range p.renewed {
		old = append(old, s.names[name].symbol)
	}

	if r.targets != nil {
		running.symbols = s.needAround(r, p)
		running.targets = s.needAll(r.targets)
	} else {
		s.bind(r, p)
		running.symbols = s.needAll(r.mentions)
	}
	if p.endsOld {
		running.ended = slices.DeleteFunc(old, func(symbol string) bool { return s.isUsedLater(symbol, r) })
	}
	deleted, _ := deletedNames(r.node)
	for _, name := range deleted {
		s.forget(name)
	}
	running.usedLater = r.usedLater()
	s.steps = append(s.steps, running)
}

// needAround binds the targets of an assignment, and returns the symbols of its mentions. Its value uses what the
// targets meant before, but the types of its annotation may have methods that use the new variable.
func (s *scope) needAround(r *resolved, p plan) map[string]string {
	var before, after []*syntax.Name
	for _, name := range r.mentions {
		d := s.names[name.ID]
		isTarget := slices.ContainsFunc(r.targets, func(target *syntax.Name) bool { return target.ID == name.ID })
		waits := p.bindsFirst || d.kind == resolve.Type && r.isInAnnotation(name)
		if waits && !isTarget {
			after = append(after, name)
		} else {
			before = append(before, name)
		}
	}
	symbols := s.needAll(before)
	s.bind(r, p)
	maps.Copy(symbols, s.needAll(after))
	return symbols
}

// bind gives a symbol to each name that a statement defines.
func (s *scope) bind(r *resolved, p plan) {
	bound := map[string]bool{}
	for _, site := range r.sites {
		name, earlier := site.Name.ID, s.names[site.Name.ID]
		if bound[name] {
			continue
		}
		bound[name] = true
		_, isAnnotated := site.Node.(*syntax.AnnAssign)
		d := definition{kind: site.Kind, isAnnotated: isAnnotated, imported: importKey(site)}
		isSameVariable := d.kind == resolve.Variable && earlier.kind == resolve.Variable && !slices.Contains(p.renewed, name)
		isSameImport := d.imported != "" && d.imported == earlier.imported
		if isSameVariable {
			earlier.isAnnotated = earlier.isAnnotated || isAnnotated
			s.names[name] = earlier
		} else if !isSameImport {
			d.symbol = s.newSymbol(name)
			s.define(name, d)
		}
	}
}

// isUsedLater reports whether any function in the script, or in a statement that is being added, can see a variable.
func (s *scope) isUsedLater(symbol string, adding *resolved) bool {
	name := check.SourceName(symbol)
	sees := func(earlier step) bool {
		return earlier.symbols[name] == symbol && (!earlier.runs || earlier.usedLater[name])
	}
	return adding.usedLater()[name] || slices.ContainsFunc(s.steps, sees)
}

// isUsed reports whether a function or a type uses a name.
func (s *scope) isUsed(name string) bool {
	for _, d := range s.names {
		if d.uses[name] {
			return true
		}
	}
	return slices.ContainsFunc(s.keepers, func(k keeper) bool { return k.uses[name] })
}

// reassigned returns the variables that a statement assigns and that exist already.
func (s *scope) reassigned(r *resolved) []string {
	var names []string
	for _, site := range r.sites {
		name := site.Name.ID
		if site.Kind == resolve.Variable && s.names[name].kind == resolve.Variable && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// last returns the step that was added last.
func (s *scope) last() *step { return &s.steps[len(s.steps)-1] }
