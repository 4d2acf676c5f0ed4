package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// shapes answers what can lie inside what. A nil type is one that is not known.
type shapes struct {
	machine *target.Target
	partsOf memo[partsKey, []types.Type]
	answers memo[holdsKey, bool]
	ranks   map[*types.Record]int64
}

type partsKey struct {
	types.Type
	owned bool
}

type holdsKey struct {
	partsKey
	inner types.Type
}

func (s *shapes) size(t types.Type) int64 { return layout.Size(s.machine, t) }

func (s *shapes) alignOf(t types.Type) int64 { return layout.Align(s.machine, t) }

// parts returns a type and those among its bytes; with owned, also those in the storage of its containers.
func (s *shapes) parts(t types.Type, owned bool) []types.Type {
	return s.partsOf.get(partsKey{t, owned}, func() []types.Type { return findParts(t, owned) })
}

func findParts(t types.Type, owned bool) []types.Type {
	list, seen := []types.Type{t}, map[types.Type]bool{t: true}
	add := func(part types.Type) {
		if !seen[part] {
			seen[part] = true
			list = append(list, part)
		}
	}
	for visited := 0; visited < len(list); {
		next := list[visited]
		visited++
		switch t := next.(type) {
		case types.Array:
			add(t.Elem)
		case *types.Record:
			for _, member := range types.Parts(t) {
				add(member)
				if p, ok := member.(types.Pointer); ok && owned && t.Owner {
					add(p.Elem)
				}
			}
		}
	}
	return list
}

// holds reports whether a reference to the inner type may point into a value of the outer one.
func (s *shapes) holds(outer, inner types.Type, owned bool) bool {
	if outer == nil || inner == nil {
		return true
	}
	return s.answers.get(holdsKey{partsKey{outer, owned}, inner}, func() bool {
		return slices.ContainsFunc(s.parts(outer, owned), func(part types.Type) bool {
			return passesFor(part, inner) || owned && mayOwnAnything(part)
		})
	})
}

// passesFor reports whether safe code can refer to a value of one type as another.
func passesFor(actual, declared types.Type) bool {
	record, isRecord := actual.(*types.Record)
	if _, isInterface := actual.(*types.Interface); isInterface {
		return declared != types.Char && !types.IsClass(declared) // it may hold a number or a str in itself
	}
	switch declared := declared.(type) {
	case *types.Interface:
		return isRecord || actual == types.Char
	case *types.Record:
		if declared.Kind != types.Class && actual == types.Uint8 {
			return true // a view of some bytes
		}
		return isRecord && record.Inherits(declared)
	}
	isText := actual == types.Char && declared == types.Uint8
	return isText || types.Identical(actual, declared)
}

// rank is how deeply aggregates nest in a type. An object and its first field have one address, but not one rank.
func (s *shapes) rank(t types.Type) int64 {
	switch t := t.(type) {
	case types.Array:
		return s.rank(t.Elem) + 1
	case *types.Record:
		if s.ranks[t] == 0 {
			deepest := int64(0)
			for _, member := range types.Parts(t) {
				deepest = max(deepest, s.rank(member))
			}
			s.ranks[t] = deepest + 1
		}
		return s.ranks[t]
	}
	return 0
}

// referent returns what a value of some type refers to, or nil. An interface stands for whatever satisfies it.
func referent(t types.Type) types.Type {
	switch t := t.(type) {
	case types.Pointer:
		if t.Elem != types.Void {
			return t.Elem
		}
	case types.Slice:
		return t.Elem
	case *types.Interface:
		return t
	}
	if t == types.Str {
		return types.Char
	}
	return nil
}

// cell is a pointer, a slice or an interface value at a fixed offset from a root.
type cell struct {
	*place
	typ    types.Type
	offset int64
	others int64 // how many more follow it in an array, whose elements share one place
}

// maxTrackedElements bounds the code that tracking an array adds.
const maxTrackedElements = 32

// eachCell visits the references that a value holds, outside its arrays, unions and variants. The value itself
// may be an unnamed array of them, as a loop over a tuple and a call with *args make.
func eachCell(c cell, visit func(cell)) {
	r, isRecord := c.typ.(*types.Record)
	array, isArray := c.typ.(types.Array)
	isShortArray := isArray && array.Len > 0 && array.Len <= maxTrackedElements
	isUnnamed := c.object != nil || c.slot != nil && c.slot.Name == ""
	switch {
	case referent(c.typ) != nil:
		visit(c)
	case isShortArray && isUnnamed && referent(array.Elem) != nil:
		visit(cell{place: c.place, typ: array.Elem, others: array.Len - 1})
	case !isRecord || r.Kind == types.Union || r.Packed || r.Owner && r.Role != types.Text:
	default:
		for _, f := range r.Fields {
			part := cell{place: c.place, typ: f.Type, offset: c.offset + f.Offset}
			if !f.Embedded { // which has no step, so that a cast changes no path
				part.place = c.then(stepTo(ir.MemberOf(r, f)))
			}
			eachCell(part, visit)
		}
	}
}

func stepTo(member ir.Member) step {
	return step{
		kind: field, name: member.Field.Name, declared: member.Field.Span.Start,
		lends: member.Storage, allocates: member.Allocator, overlaid: member.Payload, held: member.Held,
		generatorStep: generatorStep{isArgument: member.OfGenerator, unchecked: member.Taken},
	}
}

// referentOf returns the type that a pointer value refers to, or nil.
func referentOf(v ir.Value) types.Type {
	in, ok := v.(*ir.Instr)
	if !ok {
		return nil
	}
	switch aux := in.Aux.(type) {
	case ir.Member:
		return types.Innermost(aux.Field.Type)
	case *ir.Object:
		return aux.Type
	case ir.InterfaceObject:
		return aux.Of
	}
	switch in.Op {
	case ir.OpLoad:
		return referent(in.Type)
	case ir.OpOffset:
		return types.Innermost(referentOf(in.Args[0]))
	case ir.OpSelect:
		return referentOf(in.Args[1])
	case ir.OpCall, ir.OpDispatch:
		if t := resultOf(in); !types.IsClass(t) {
			return referent(t)
		}
		return resultOf(in)
	}
	return in.Type
}

// resultOf returns the declared result of a call, or nil.
func resultOf(call *ir.Instr) types.Type {
	if query, ok := call.Aux.(*ir.Query); ok {
		return query.Returns
	}
	if callee, ok := call.Args[0].(*ir.Func); ok {
		return callee.Returns
	}
	return call.Signature().Result
}
