package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file finds the types whose values may share their bytes with values of another type.
//
// A pointer leads to a value of its own type unless something has said otherwise: a cast, a void*, a view, a union,
// assembly or C. Each such place in the user's code notes its types, and all that those hold or lead to is then suspect.

// noteReinterpreted notes that the user's code takes some types for others, or others for them.
func (c *context) noteReinterpreted(list ...types.Type) {
	if !c.scope.module.Library && !c.callsLibrary {
		c.reinterpreted = append(c.reinterpreted, list...)
	}
}

// Reinterpreted returns every such type that has been checked so far. Foreign are those that cross to or from C.
// It returns nil if the user has declared an allocator, which may put anything anywhere.
func (k *Checker) Reinterpreted(foreign []types.Type) map[types.Type]bool {
	allocator := k.declaring(k.root.scope, nil).libraryType("_allocator", "Allocator", source.Span{}).(*types.Interface)
	declared := map[types.Type]bool{}
	for t := range k.named {
		declared[t] = true
	}
	for t := range declared {
		if r := recordOf(t, types.Class); r != nil && !r.Library && k.hasMethodsOf(t, allocator) {
			return nil
		}
	}
	found := map[types.Type]bool{}
	work := append(k.openToC(foreign), k.reinterpreted...)
	for len(work) > 0 {
		t := work[len(work)-1]
		work = work[:len(work)-1]
		if found[t] {
			continue
		}
		found[t] = true
		if signature, ok := t.(*types.Callable); ok {
			work = append(append(work, signature.Result), signature.Params...)
		}
		work = append(work, k.Contents(t, declared)...)
	}
	return found
}

// openToC leaves out the objects that own storage. C cannot make one, and so only hands back those that it was given.
func (k *Checker) openToC(foreign []types.Type) (open []types.Type) {
	for _, t := range foreign {
		object := objectType(t)
		if !types.IsClass(object) || !k.Lifecycle(object).Drops {
			open = append(open, t)
		}
	}
	return open
}

// Overlaid returns the types that lie in the variants of a renum.
func (k *Checker) Overlaid() map[types.Type]bool {
	found := map[types.Type]bool{}
	var add func(types.Type)
	add = func(t types.Type) {
		if !found[t] {
			found[t] = true
			for _, part := range types.Parts(t) {
				add(part)
			}
		}
	}
	for _, r := range k.records {
		if r.Kind == types.Renum && r.Role != types.Optional {
			add(r)
		}
	}
	return found
}
