package bindgen

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/types"
)

// routine is something that is called through a bridge.
type routine struct {
	name, doc string
	symbol    string
	self      *shape // or nil
	params    []parameter
	result    *shape // or nil
	isMember  bool
	isGetter  bool
}

type parameter struct {
	frontend.BridgeParam
	*shape
}

// function is an export, whose Signature is in C's terms.
type function struct {
	frontend.Export
	routine *routine // nil if it has no bridge
}

// class is an exported class.
type class struct {
	frontend.ExportedClass
	self       *shape
	construct  *routine // or nil
	methods    []*routine
	properties []property
}

type property struct {
	get, set *routine // set may be nil
}

func (c *class) isShared() bool { return c.Value != types.Type(c.Type) }

// declareClasses lists the exported classes, each after its bases.
func (m *model) declareClasses(exported []frontend.ExportedClass) {
	for _, e := range exported {
		c := &class{ExportedClass: e}
		m.classes = append(m.classes, c)
		m.classOf[e.Type], m.classOf[e.Value] = c, c
	}
	slices.SortStableFunc(m.classes, func(a, b *class) int { return cmp.Compare(len(a.Type.MRO), len(b.Type.MRO)) })
}

func (m *model) addFunction(e frontend.Export) {
	f := function{Export: e}
	if e.Signature != nil {
		f.Signature = m.signature(e.Signature, m.value)
		count := len(f.Signature.Params)
		f.Params = append(slices.Clone(e.Params), make([]string, count)...)[:count]
	}
	if e.Bridge != nil {
		f.routine = m.routine(&routine{name: e.Name, doc: e.Doc}, e.Bridge)
	}
	m.functions = append(m.functions, f)
}

// plainExports returns the exports that have a C symbol.
func (m *model) plainExports() (list []frontend.Export) {
	for _, f := range m.functions {
		if f.Signature != nil {
			list = append(list, f.Export)
		}
	}
	return list
}

func (m *model) addMembers(c *class) {
	m.mention(c.Type)
	c.self = m.wholeShape(c.Value)
	member := func(name, doc string, b *frontend.Bridge, self *shape) *routine {
		if b == nil {
			return nil
		}
		return m.routine(&routine{name: name, doc: doc, self: self, isMember: true}, b)
	}
	c.construct = member("new", "", c.New, nil)
	for _, method := range c.Methods {
		receiver := c.self
		if method.IsStatic {
			receiver = nil
		}
		c.methods = append(c.methods, member(method.Name, method.Doc, method.Bridge, receiver))
	}
	for _, p := range c.Properties {
		get := member(p.Name, p.Doc, p.Get, c.self)
		get.isGetter = true
		c.properties = append(c.properties, property{get, member(p.Name, "", p.Set, c.self)})
	}
}

// routine completes r from its bridge.
func (m *model) routine(r *routine, b *frontend.Bridge) *routine {
	r.symbol = b.Symbol
	for _, p := range b.Params {
		s := m.wholeShape(p.Type)
		s.mayBeNone = s.mayBeNone || types.IsHandle(p.Type)
		r.params = append(r.params, parameter{p, s})
	}
	if b.Result == types.Void || b.Result == types.None {
		return r
	}
	result, mayBeNone := b.Result, b.MayBeNone
	// A field that is written String | None is a pointer. A function's pointer stays one, as C's callers have it.
	if p, ok := result.(types.Pointer); ok && r.isMember && m.isConverted(p.Elem) && m.classOf[p.Elem] == nil {
		result, mayBeNone = p.Elem, true
	}
	if object := optionalObject(result); object != nil && m.convertedShape(object) == nil {
		r.result = m.plainShape(result)
		return r
	}
	r.result = m.wholeShape(result)
	if s, ok := result.(types.Slice); ok && r.mayEndResult() {
		r.result.sliceElement = m.convertedShape(s.Elem)
	}
	r.result.mayBeNone = r.result.mayBeNone || mayBeNone
	return r
}

// arguments returns the shapes of a routine's slots.
func (r *routine) arguments() (list []*shape) {
	if r.self != nil {
		list = append(list, r.self)
	}
	for _, p := range r.params {
		list = append(list, p.shape)
	}
	return list
}

// mayEndResult reports whether what a result refers to may end or move while the caller still has the result.
func (r *routine) mayEndResult() bool {
	return slices.ContainsFunc(r.arguments(), (*shape).isVipers) || r.isMember
}

// resultHolds reports whether a routine gives a record or a pointer of C's that holds a type which passes a test.
func (r *routine) resultHolds(test func(types.Type) bool) bool {
	return r.result != nil && r.result.form == plainForm && r.result.viper != types.Str && holds(r.result.viper, test)
}

// givesPart reports whether a store to a routine's result would be expected to reach its receiver.
func (r *routine) givesPart() bool { return r.isGetter || r.isMember && r.name == "__getitem__" }

// objectsHold reports whether an exported object that a routine takes or gives holds a type that passes a test.
func (r *routine) objectsHold(test func(types.Type) bool) bool {
	return slices.ContainsFunc(append(r.arguments(), r.result), func(s *shape) bool {
		return s != nil && s.form == objectForm && holds(s.class.Type, test)
	})
}

// keepsText reports whether a str that is passed to a routine may be stored in an exported object.
func (r *routine) keepsText() bool {
	return r.objectsHold(func(t types.Type) bool { return t == types.Str })
}

// keepsCopies reports whether an exported object may be left pointing into a String or a container that is made for a call.
func (r *routine) keepsCopies() bool {
	return slices.ContainsFunc(r.params, func(p parameter) bool {
		return p.isCopy() && holds(p.Type, func(part types.Type) bool {
			mayLeadThere := func(t types.Type) bool {
				return t == types.Str && types.IsText(part) || targetOf(t) != nil && types.Identical(targetOf(t), part)
			}
			return r.objectsHold(mayLeadThere) || r.resultHolds(mayLeadThere) && r.result.sliceElement == nil
		})
	})
}

// isPlain reports whether a routine takes and gives only what C can hold.
func (r *routine) isPlain() bool {
	return !r.isMember && !slices.ContainsFunc(append(r.arguments(), r.result), (*shape).isVipers)
}

// retains reports whether an exported object may be left pointing into one of a routine's arguments.
func (r *routine) retains() bool {
	return slices.ContainsFunc(r.params, func(p parameter) bool {
		lent := cmp.Or(targetOf(p.Type), optionalObject(p.Type), p.Type)
		isLent := targetOf(p.Type) != nil || p.form == objectForm
		return isLent && r.objectsHold(func(t types.Type) bool { return targetOf(t) != nil && types.Identical(targetOf(t), lent) })
	})
}

// baseOffset returns where a base lies in a class. A virtual one lies at its start.
func baseOffset(r, base *types.Record) int64 {
	for _, f := range r.Fields {
		if held, ok := f.Type.(*types.Record); ok && f.Base && held.Inherits(base) {
			return f.Offset + baseOffset(held, base)
		}
	}
	return 0
}

// fieldOffset returns where a field of a class or of its bases lies.
func fieldOffset(r *types.Record, name string) (offset int64, ok bool) {
	for _, f := range r.Fields {
		if f.Name == name && !f.Base {
			return f.Offset, true
		}
	}
	for _, f := range r.Fields {
		if f.Base {
			if offset, ok = fieldOffset(f.Type.(*types.Record), name); ok {
				return f.Offset + offset, true
			}
		}
	}
	return 0, false
}
