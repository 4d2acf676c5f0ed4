package repl

import (
	"fmt"
	"maps"
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file warns of code that cannot follow a name to its new definition, where Python's would.

// keeper is a type, a decorated function, or a value that holds a function or a generator.
type keeper struct {
	owner string // its name, if it has one
	entry string // otherwise, where it was made
	uses  map[string]bool
}

func (s *scope) dropKeepers(owner string) {
	s.keepers = slices.DeleteFunc(s.keepers, func(k keeper) bool { return k.owner == owner })
}

// warnOfKeepers is told of a name that has been defined again, and of all that this has outdated.
func (s *scope) warnOfKeepers(name string, outdated []string) {
	for _, k := range s.keepers {
		if !slices.ContainsFunc(outdated, func(used string) bool { return k.uses[used] }) {
			continue
		}
		warning := fmt.Sprintf("%s still uses the earlier '%s', until you enter it again", k.owner, name)
		if k.owner == "" {
			warning = fmt.Sprintf("a function that %s stored may still use the earlier '%s'", k.entry, name)
		}
		if !slices.Contains(s.warnings, warning) {
			s.warnings = append(s.warnings, warning)
		}
	}
}

// noteKeeper records the code that the last statement of a trial, which has run, may have left behind.
func (t *trial) noteKeeper(r *resolved) {
	for _, target := range r.targets {
		t.dropKeepers(target.ID)
	}
	k := keeper{entry: t.last().name, uses: r.usedLater()}
	_, isFunction := r.node.(*syntax.FuncDecl)
	if isFunction || len(r.targets) == 1 && t.holdsCode(r.targets[0].ID) {
		k.owner = r.sites[0].Name.ID
	}
	for name := range r.mentioned() {
		if t.names[name].kind == resolve.Function {
			maps.Copy(k.uses, t.names[name].uses)
		}
	}
	declares := slices.ContainsFunc(r.sites, func(site *resolve.Site) bool { return site.Kind != resolve.Variable })
	if len(k.uses) > 0 && (declares || slices.ContainsFunc(t.reachedBy(r), t.holdsCode)) {
		t.keepers = append(t.keepers, k)
	}
}

// reachedBy returns the names that a statement has, and those that their declarations use in turn.
func (s *scope) reachedBy(r *resolved) []string {
	seen := r.mentioned()
	for _, target := range r.targets {
		seen[target.ID] = true
	}
	names := slices.Collect(maps.Keys(seen))
	for i := 0; i < len(names); i++ {
		for used := range s.names[names[i]].uses {
			if !seen[used] {
				seen[used] = true
				names = append(names, used)
			}
		}
	}
	return names
}

// holdsCode reports whether a name is a variable from which a function or a generator can be reached.
func (t *trial) holdsCode(name string) bool {
	if t.names[name].kind != resolve.Variable {
		return false
	}
	queue := slices.Clone(t.script.typesOf(t.names[name].symbol))
	seen := map[*types.Record]bool{}
	for i := 0; i < len(queue); i++ {
		switch typ := queue[i].(type) {
		case *types.Callable:
			return true
		case types.Pointer:
			queue = append(queue, typ.Elem)
		case types.Array:
			queue = append(queue, typ.Elem)
		case *types.Record:
			if slices.Contains([]types.RecordKind{types.Closure, types.Function, types.Generator, types.Iterator}, typ.Kind) {
				return true
			}
			if !seen[typ] {
				seen[typ] = true
				queue = append(append(queue, typ.Args...), types.Parts(typ)...)
			}
		}
	}
	return false
}
