package check

import (
	"slices"

	"github.com/viper/viper/internal/types"
)

// This file tells the search for races which types can be reached from a value.

// Contents returns the types that a value of one may hold or lead to. Live are those that interface values have.
func (k *Checker) Contents(t types.Type, live map[types.Type]bool) (list []types.Type) {
	switch t := t.(type) {
	case types.Pointer:
		return []types.Type{t.Elem}
	case types.Reference:
		return []types.Type{t.Elem}
	case types.Array:
		return []types.Type{t.Elem}
	case types.Slice:
		return []types.Type{t.Elem}
	case *types.Interface:
		for candidate := range live {
			if k.hasMethodsOf(candidate, t) {
				list = append(list, candidate)
			}
		}
	case *types.Record:
		if t.Role != types.Thread { // its result arrives only once it has ended
			return k.recordContents(t)
		}
	}
	return list
}

func (k *Checker) hasMethodsOf(t types.Type, iface *types.Interface) bool {
	n := k.named[iface]
	lacks := func(m *funcDecl) bool { return !hasDefault(m) && k.method(t, m.name()) == nil }
	if n == nil {
		return true
	}
	isCallable := recordOf(t, types.Closure) != nil && n.methods["__call__"] != nil
	return isCallable || !slices.ContainsFunc(n.order, lacks)
}

func (k *Checker) recordContents(r *types.Record) (list []types.Type) {
	for _, f := range allFields(r) {
		list = append(list, f.Type)
	}
	for _, v := range r.Variants {
		if v.Payload != nil {
			list = append(list, v.Payload)
		}
	}
	if r.Kind == types.Shared || r.Kind == types.Weak {
		list = append(list, r.Args[0])
	}
	if r.Virtual || r.Kind == types.Function || r.Kind == types.Iterator {
		for t, n := range k.named {
			isItsBox := n.box != nil && n.box.handle == r
			isSubclass := r.Virtual && recordOf(t) != nil && recordOf(t).Inherits(r)
			if isItsBox || isSubclass {
				list = append(list, t)
			}
		}
	}
	if r.Virtual {
		for _, base := range r.MRO {
			for _, f := range base.Fields {
				list = append(list, f.Type)
			}
		}
	}
	return append(list, k.borrowedByClosure(r)...)
}

// borrowedByClosure returns the types of the variables that a nested function can reach through its Env.
func (k *Checker) borrowedByClosure(r *types.Record) (list []types.Type) {
	closure := k.closureIn(r)
	if closure == nil {
		return nil
	}
	ref, _ := closure.target.(*funcRef)
	if ref == nil {
		return nil
	}
	for d := ref.decl; d != nil && d.outer != nil; d = d.outer.fn.decl {
		for _, local := range d.outer.fn.Shared {
			list = append(list, local.Type)
		}
	}
	return list
}
