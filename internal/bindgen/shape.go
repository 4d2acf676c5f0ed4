package bindgen

import (
	"slices"

	"github.com/viper/viper/internal/types"
)

// form is a way in which values cross a bridge.
type form int

const (
	plainForm   form = iota // by their bytes
	addressForm             // an object that the caller knows only by a pointer
	textForm                // String
	listForm
	setForm
	dictForm
	tupleForm
	optionalForm
	objectForm // of an exported class
)

// shape says how the values of a Viper type cross.
type shape struct {
	form  form
	viper types.Type
	parts []*shape // of a container, a tuple or an optional
	class *class   // of an object

	// These are set for a whole parameter or result.
	sliceElement *shape     // of a slice that is a result, if it can be copied into a list
	mayBeNone    bool       // a class has been made optional
	inC          types.Type // what C and Go pass, or nil if they cannot. It is also set for every plain shape
}

var containerForms = map[types.Role]form{
	types.Text: textForm, types.List: listForm, types.Set: setForm, types.Dict: dictForm, types.Optional: optionalForm,
}

// convertedShape returns the shape of a type inside a container, or nil if it cannot lie there.
func (m *model) convertedShape(t types.Type) *shape {
	if c := m.classOf[t]; c != nil {
		return &shape{form: objectForm, viper: t, class: c}
	}
	s := &shape{form: containerForms[types.RoleOf(t)], viper: t}
	r, _ := t.(*types.Record)
	var parts []types.Type
	switch {
	case s.form != plainForm:
		parts = r.Args
	case r != nil && r.Kind == types.Tuple:
		s.form, parts = tupleForm, fieldTypes(r)
	case holdsObjects(t):
		return nil
	default:
		return m.plainShape(t)
	}
	for _, part := range parts {
		s.parts = append(s.parts, m.convertedShape(part))
	}
	if slices.Contains(s.parts, nil) {
		return nil
	}
	return s
}

func (m *model) plainShape(t types.Type) *shape {
	return &shape{form: plainForm, viper: t, inC: m.value(t)}
}

// wholeShape returns the shape of a parameter or a result.
func (m *model) wholeShape(t types.Type) *shape {
	if object := optionalObject(t); m.isConverted(object) {
		s := m.wholeShape(object)
		s.viper, s.mayBeNone = t, true
		return s
	}
	if p, ok := t.(types.Pointer); ok && m.classOf[p.Elem] != nil {
		return &shape{form: objectForm, viper: t, class: m.classOf[p.Elem], mayBeNone: true, inC: m.value(t)}
	}
	s := m.convertedShape(t)
	switch {
	case s == nil && types.IsClass(t):
		return &shape{form: addressForm, viper: t, inC: m.value(types.Pointer{Elem: t})}
	case s == nil:
		return m.plainShape(t)
	case s.form == objectForm:
		s.inC = m.value(types.Pointer{Elem: s.class.Type})
	case !holdsObjects(t):
		s.inC = m.value(t)
	}
	return s
}

// isConverted is the function of that name in std/_bridge.vp.
func (m *model) isConverted(t types.Type) bool {
	return types.IsClass(t) && (containerForms[types.RoleOf(t)] != plainForm || m.classOf[t] != nil)
}

// optionalObject returns what an optional holds, or nil.
func optionalObject(t types.Type) types.Type {
	if types.RoleOf(t) != types.Optional {
		return nil
	}
	return t.(*types.Record).Args[0]
}

// isCopy reports whether the callee gets a copy, which ends with the call.
func (s *shape) isCopy() bool {
	return s.form != plainForm && s.form != addressForm && s.form != objectForm && s.inC == nil
}

// isVipers reports whether a value, which may be absent, is one that C could not hold.
func (s *shape) isVipers() bool { return s != nil && (s.isCopy() || s.form == objectForm) }

func (s *shape) isPointer() bool {
	_, isPointer := s.viper.(types.Pointer)
	return isPointer
}

func fieldTypes(r *types.Record) (list []types.Type) {
	for _, f := range r.Fields {
		list = append(list, f.Type)
	}
	return list
}

// walkHeld visits a type and all that its values hold: fields, elements and the objects of shared handles.
func walkHeld(t types.Type, seen map[types.Type]bool, visit func(types.Type)) {
	t = types.Innermost(t)
	if seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	r, ok := t.(*types.Record)
	if !ok {
		return
	}
	parts := fieldTypes(r)
	if r.Role != "" || types.IsHandle(r) { // its own fields are only its storage
		parts = r.Args
	}
	for _, v := range r.Variants {
		parts = slices.Concat(parts, fieldTypes(v.Payload))
	}
	for _, part := range parts {
		walkHeld(part, seen, visit)
	}
}

// holds reports whether a value of type t is or holds something of a type that passes a test.
func holds(t types.Type, test func(types.Type) bool) (found bool) {
	walkHeld(t, map[types.Type]bool{}, func(part types.Type) { found = found || test(part) })
	return found
}

func holdsObjects(t types.Type) bool {
	return holds(t, func(part types.Type) bool { return types.IsClass(part) || types.IsHandle(part) })
}

// targetOf returns what a pointer or a slice leads to, or nil for any other type.
func targetOf(t types.Type) types.Type {
	switch t := t.(type) {
	case types.Pointer:
		return t.Elem
	case types.Slice:
		return t.Elem
	}
	return nil
}
