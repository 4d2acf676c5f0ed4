package abi

import (
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// wasm passes an aggregate in memory unless it only wraps one scalar.
type wasm struct{ stateless }

func (w wasm) result(r *types.Record) Pass {
	pass := w.argument(r)
	if pass.Kind == OnStack {
		return Pass{Kind: Indirect}
	}
	return pass
}

func (w wasm) argument(r *types.Record) Pass {
	if empty(r) {
		return Pass{Kind: Ignored}
	}
	if only := w.wrapped(r); only != nil && layout.Size(w.target, only) == r.Size {
		return split(Part{Float: types.IsFloat(only), Width: r.Size})
	}
	return Pass{Kind: OnStack, StackAlign: r.Align}
}

// wrapped returns the only scalar in a type, or nil.
func (w wasm) wrapped(typ types.Type) types.Type {
	if array, ok := typ.(types.Array); ok {
		if array.Len != 1 {
			return nil
		}
		return w.wrapped(array.Elem)
	}
	r := asRecord(w.target, typ)
	if r == nil {
		return typ
	}
	var only types.Type
	for _, f := range r.Fields {
		if emptyField(f) {
			continue
		}
		if only != nil {
			return nil
		}
		if only = w.wrapped(f.Type); only == nil || layout.Size(w.target, only) != r.Size {
			return nil
		}
	}
	return only
}
