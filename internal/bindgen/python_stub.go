package bindgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

const stubStart = `# mypy: disable-error-code="override, misc"
import builtins as _builtins
import ctypes as _c
import enum as _enum
import os as _os
import typing as _t

from _typeshed import ReadableBuffer as _ReadableBuffer

_Self = _t.TypeVar("_Self")

class _Array(_t.Protocol):
    @_builtins.property
    def __array_interface__(self) -> _t.Any: ...

_Buffer = _t.Union[_ReadableBuffer, _Array]

class _Record(_c.Structure):
    @_builtins.classmethod
    def allocate(cls: _t.Type[_Self], extra: _builtins.int = 0) -> _Self: ...

def load(path: _builtins.str | _os.PathLike[_builtins.str] | None = None, *, concurrent: _builtins.bool = False) -> None: ...
`

// stubWriter writes the .pyi of a module that has been written, and so has its names.
type stubWriter struct {
	*pythonWriter
	shadowed map[string]bool // the members of the class that is being written
}

func writePythonStub(m *model) (string, error) {
	s := stubWriter{pythonWriter: newPythonWriter(m)}
	s.module()
	s.printer = printer{}
	s.heading()
	s.WriteString(stubStart)
	for _, e := range m.enums {
		s.enum(e)
	}
	for _, r := range s.declaredRecords() {
		s.recordStub(r)
	}
	for _, r := range m.exceptions {
		if !isBuiltinException(r) {
			s.line("\nclass %s(%s):", s.classNames[r], s.exceptionBases(r))
			s.body("    ", r.Doc, "...")
		}
	}
	for _, c := range m.classes {
		s.classStub(c)
	}
	s.shadowed = nil
	for i, f := range m.functions {
		s.functionStub(s.functionNames[i], f)
	}
	return s.String(), nil
}

// builtin spells the name of a builtin, which the library may have taken for something of its own.
func (s *stubWriter) builtin(name string) string {
	isReserved := slices.Contains(strings.Fields(pythonGlobals), name)
	if s.shadowed[name] || s.global.has(name) && !isReserved {
		return "_builtins." + name
	}
	return name
}

// declared spells the name of one of the module's classes, which a member may hide.
func (s *stubWriter) declared(name string) string {
	if s.shadowed[name] {
		return "_t.Any"
	}
	return name
}

// plainAnnotation spells the type of a value in C's terms, as Python passes it or gets it.
func (s *stubWriter) plainAnnotation(t types.Type, isPassed bool) string {
	switch t := t.(type) {
	case *types.Enum:
		if isPassed {
			return s.declared(s.types[t]) + " | " + s.builtin("int")
		}
		return s.declared(s.types[t])
	case *types.Record:
		if elem := s.slices[t]; elem != nil && isPassed {
			return fmt.Sprintf("_t.Sequence[%s] | _Buffer | %s", s.plainAnnotation(elem, true), s.declared(s.types[t]))
		}
		return s.declared(s.types[t])
	case *types.Callable:
		if isPassed {
			return s.callbackAnnotation(t)
		}
	case types.Pointer:
		if r, ok := t.Elem.(*types.Record); ok && !isPassed {
			return "_c._Pointer[" + s.declared(s.types[r]) + "]"
		}
	case types.Basic:
		return s.basicAnnotation(t, isPassed)
	}
	return "_t.Any"
}

func (s *stubWriter) basicAnnotation(t types.Basic, isPassed bool) string {
	switch {
	case t == types.Void:
		return "None"
	case t == types.Bool:
		return s.builtin("bool")
	case t == types.Str && isPassed:
		return s.builtin("str") + " | " + s.builtin("bytes") + " | None"
	case t == types.Str:
		return s.builtin("str")
	case t == types.Char && isPassed:
		return s.builtin("bytes") + " | " + s.builtin("str") + " | " + s.builtin("int")
	case t == types.Char:
		return s.builtin("bytes")
	case types.IsFloat(t):
		return s.builtin("float")
	}
	return s.builtin("int")
}

// rawAnnotation spells what ctypes itself makes of a field, or of a callback's argument.
func (s *stubWriter) rawAnnotation(t types.Type) string {
	if _, isPointer := t.(types.Pointer); isPointer || t == types.Str {
		return "_t.Any"
	}
	return s.plainAnnotation(types.Underlying(t), false)
}

func (s *stubWriter) callbackAnnotation(c *types.Callable) string {
	var params []string
	for _, t := range c.Params {
		annotation := s.rawAnnotation(t)
		if t == types.Str {
			annotation = s.builtin("bytes")
		}
		params = append(params, annotation)
	}
	result := s.plainAnnotation(c.Result, true)
	if c.Result == types.Void {
		result = s.builtin("object")
	}
	return fmt.Sprintf("_t.Callable[[%s], %s] | None", strings.Join(params, ", "), result)
}

func (s *stubWriter) annotation(of *shape, isPassed bool) string {
	var parts []string
	for _, part := range of.parts {
		parts = append(parts, s.annotation(part, isPassed))
	}
	generic := func(given, passed string) string {
		if isPassed {
			return passed + "[" + strings.Join(parts, ", ") + "]"
		}
		return s.builtin(given) + "[" + strings.Join(parts, ", ") + "]"
	}
	var text string
	switch of.form {
	case plainForm, addressForm:
		return s.plainAnnotation(of.inC, isPassed)
	case textForm:
		text = s.builtin("str")
	case listForm:
		text = generic("list", "_t.Sequence")
	case setForm:
		text = generic("set", "_t.AbstractSet")
	case dictForm:
		text = generic("dict", "_t.Mapping")
	case tupleForm:
		text = generic("tuple", s.builtin("tuple"))
	case optionalForm:
		text = parts[0] + " | None"
	case objectForm:
		text = s.declared(s.classNames[of.class.Type])
	}
	if of.mayBeNone {
		return text + " | None"
	}
	return text
}

func (s *stubWriter) resultAnnotation(r *routine) string {
	if r.result == nil {
		return "None"
	}
	if elem := r.result.sliceElement; elem != nil {
		return s.builtin("list") + "[" + s.annotation(elem, false) + "]"
	}
	return s.annotation(r.result, false)
}

func (s *stubWriter) annotatedParams(r *routine) []pythonParam {
	params := s.pythonParams(r)
	for i := range params {
		params[i].annotation = s.annotation(r.params[i].shape, true)
		if params[i].fallback == "_rt.DEFAULT" {
			params[i].fallback = "..."
		}
	}
	return params
}

func (s *stubWriter) def(indent, name, params, result, doc string) {
	s.line("%sdef %s(%s) -> %s:", indent, name, params, result)
	s.body(indent+"    ", doc, "...")
}

func (s *stubWriter) recordStub(r *types.Record) {
	s.line("\nclass %s(_Record):", s.types[r])
	s.docstring("    ", r.Doc)
	s.shadowed = map[string]bool{}
	for _, f := range s.fields[r] {
		s.shadowed[f.name] = true
	}
	var params []pythonParam
	for _, f := range s.fields[r] {
		s.line("    %s: %s", f.name, s.rawAnnotation(f.Type))
		if !isFlexible(f.Type) {
			params = append(params, pythonParam{name: f.name, annotation: s.rawAnnotation(f.Type), fallback: "..."})
		}
	}
	s.line("    def __init__(%s) -> None: ...", strings.TrimSuffix("_self, "+parameterList(false, params), ", "))
}

func (s *stubWriter) classStub(c *class) {
	name, members := s.classNames[c.Type], s.members(c)
	s.shadowed = map[string]bool{}
	for _, m := range members {
		s.shadowed[m.name] = true
	}
	s.line("\nclass %s(%s):", name, strings.Join(s.exportedBases(c), ", "))
	s.docstring("    ", c.Doc)
	if c.construct == nil {
		s.def("    ", "__init__", "self, *, _impossible: _t.NoReturn", "None", "")
	} else {
		s.def("    ", "__init__", parameterList(true, s.annotatedParams(c.construct)), "None", "")
	}
	for _, m := range members {
		s.memberStub(name, m)
	}
	if item := indexedItem(members); item != nil {
		s.def("    ", "__iter__", "self", "_t.Iterator["+s.annotation(item, false)+"]", "")
	}
}

func (s *stubWriter) memberStub(owner string, m pythonMember) {
	params, result := s.annotatedParams(m.routine), s.resultAnnotation(m.routine)
	if isEquality := m.operator() == "eq" || m.operator() == "ne"; isEquality && len(params) == 1 {
		params[0].annotation = s.builtin("object")
	}
	list := parameterList(m.self != nil, params)
	switch {
	case m.isProperty:
		s.line("    @%s", s.builtin("property"))
	case m.self == nil:
		s.line("    @%s", s.builtin("staticmethod"))
	case m.operator() == "exit":
		list += ", *_exception: " + s.builtin("object")
	case m.givesSelf():
		result = s.declared(owner)
	case m.givesCursor() && m.result.form != objectForm:
		result = "_t.Iterator[_t.Any]"
	}
	s.def("    ", m.name, list, result, m.doc)
	if m.set != nil {
		s.line("    @%s.setter", m.name)
		s.def("    ", m.name, "self, value: "+s.annotation(m.set.params[0].shape, true), "None", "")
	}
}

func (s *stubWriter) functionStub(name string, f function) {
	s.line("")
	if f.routine != nil {
		s.def("", name, parameterList(false, s.annotatedParams(f.routine)), s.resultAnnotation(f.routine), f.Doc)
		return
	}
	params := s.plainParams(f)
	for i, t := range f.Signature.Params {
		params[i].annotation = s.plainAnnotation(t, true)
	}
	s.def("", name, parameterList(false, params), s.plainAnnotation(f.Signature.Result, false), f.Doc)
}
