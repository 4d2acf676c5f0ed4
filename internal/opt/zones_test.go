package opt_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/types"
)

func listOf(element types.Type) *types.Record {
	return &types.Record{Named: types.Named{Name: "list[" + element.String() + "]", Args: []types.Type{element}}, Kind: types.Class, Library: true, Role: types.List}
}

// accessor is a list's method that returns an element's address, or for fallback its other argument if that is not null.
func accessor(element types.Type, fallback bool) (f *ir.Func, field *ir.Instr) {
	b := irtest.New("at", ir.Ptr, ir.Ptr, ir.Ptr)
	b.Library = true
	field = b.With(ir.Elements{Record: listOf(element)}, ir.OpLoad, ir.Ptr, b.Params[0])
	if fallback {
		b.If(b.Do(ir.OpNe, ir.Bool, b.Params[1], irtest.Null), func() { b.Return(b.Params[1]) })
	}
	b.Return(b.Do(ir.OpOffset, ir.Ptr, field, irtest.I64(8)))
	return b.Func, field
}

func TestOnlyProvenElementsGetAZone(t *testing.T) {
	holder := &types.Record{Fields: []*types.Field{{Type: types.Array{Elem: listOf(types.Int32), Len: 2}}}}
	for _, c := range []struct {
		name                       string
		element                    types.Type
		fallback, rebound, escaped bool
		want                       ir.Zone
	}{
		{name: "numbers", element: types.Int32, want: ir.ListScalars},
		{name: "pointers to lists", element: types.Pointer{Elem: listOf(types.Int32)}, want: ir.ListScalars},
		{name: "records", element: &types.Record{}, want: ir.RecordFields},
		{name: "lists", element: listOf(types.Int32)},
		{name: "records that hold lists", element: holder},
		{name: "a result that may be anything", element: types.Int32, fallback: true},
		{name: "a name that is bound again", element: types.Int32, rebound: true},
		{name: "a name whose address is taken", element: types.Int32, escaped: true},
	} {
		at, field := accessor(c.element, c.fallback)
		b := irtest.New("f", ir.Void, ir.Ptr, ir.Ptr)
		name := b.Variable(b.Call(at, b.Params[0], b.Params[1]))
		store := b.Do(ir.OpStore, ir.Void, b.Do(ir.OpOffset, ir.Ptr, b.Load(ir.Ptr, name), irtest.I64(4)), i32(1))
		other := b.Do(ir.OpStore, ir.Void, b.Params[1], i32(2))
		if c.rebound {
			b.Store(name, b.Params[1])
		}
		if c.escaped {
			b.C("change", ir.Void, name)
		}
		b.Return()
		p := irtest.Program(b.Func)
		linkForRelease(p)
		if store.Zone != c.want || field.Zone != ir.ListFields || other.Zone != ir.Anywhere {
			t.Errorf("%s: the element is in %v, the list's field in %v and a parameter's target in %v", c.name, store.Zone, field.Zone, other.Zone)
		}
	}
}
