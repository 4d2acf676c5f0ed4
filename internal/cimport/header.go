package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// Header is what a C file that includes one header would see.
type Header struct {
	Inputs []string // every file that was read from the disk, as absolute paths
	Absent []string // paths that were tried and did not exist

	session  *Session
	job      *job
	module   string
	macros   map[string]macro
	scope    *scope
	found    map[string]lookup
	pointers map[*ctype]types.Type // by target
}

type lookup struct {
	decl Decl
	err  error
}

func newHeader(s *Session, j *job, u *unit, sc *scope) *Header {
	h := &Header{
		Absent: u.Absent, session: s, job: j, module: moduleName(j.Path), macros: u.Macros, scope: sc,
		found: map[string]lookup{}, pointers: map[*ctype]types.Type{},
	}
	for _, in := range u.Inputs {
		if filepath.IsAbs(in.Path) {
			h.Inputs = append(h.Inputs, in.Path)
		}
	}
	return h
}

// Names lists, sorted, the names that the header and those that it includes declare.
func (h *Header) Names() []string {
	all := map[string]bool{}
	for name, m := range h.macros {
		all[name] = !m.Predefined
	}
	for name, e := range h.scope.names {
		all[name] = all[name] || !e.builtin
	}
	for tag, t := range h.scope.tags {
		all[tag], all[tagKeyword(t)+"_"+tag] = true, true
	}
	maps.DeleteFunc(all, func(_ string, visible bool) bool { return !visible })
	return slices.Sorted(maps.Keys(all))
}

// Lookup translates one name, and gives the same answer each time. That is nil, nil for a name that the header lacks.
// A tag is found by its bare name unless something else has that, and always as struct_NAME, union_NAME or enum_NAME.
func (h *Header) Lookup(name string) (Decl, error) {
	l, ok := h.found[name]
	if !ok {
		if l.decl, l.err = h.lookup(name); l.err != nil {
			l = lookup{err: h.unusable(name, l.err)}
		}
		h.found[name] = l
	}
	return l.decl, l.err
}

func (h *Header) unusable(name string, why error) error {
	return fmt.Errorf("cannot use %s from %s: %w", name, h.job.Name, why)
}

func (h *Header) lookup(name string) (Decl, error) {
	m, isMacro := h.macros[name]
	isMacro = isMacro && !m.Predefined
	e, tag := h.scope.names[name], h.scope.tags[name]
	if keyword, rest, _ := strings.Cut(name, "_"); h.scope.tags[rest] != nil && tagKeyword(h.scope.tags[rest]) == keyword {
		tag = h.scope.tags[rest]
	}
	switch {
	case isMacro && !m.Function && m.Text != " "+name:
		return h.objectMacro(name)
	case e != nil && (!e.builtin || isMacro):
		return h.entity(e)
	case tag != nil:
		return h.typeName(tag)
	case isMacro && m.Function:
		return h.functionMacro(name, m)
	case isMacro:
		return nil, errors.New("it is a macro with no value")
	}
	return nil, h.scope.skipped[name]
}

func (h *Header) entity(e *entity) (Decl, error) {
	switch {
	case e.kind == typedef:
		return h.typeName(e.typ)
	case e.value != nil:
		return h.constant(*e.value)
	case e.typ.kind == function && e.typ.variadic && e.definition != nil && !e.returnsTwice:
		// No function can pass its arguments on, so each call is written out, as MinGW's printf needs.
		return &Macro{Name: e.name, HasParameters: true, header: h}, nil
	case e.typ.kind == function:
		return h.function(e)
	case e.threadLocal || e.static || e.definition != nil:
		return h.accessed(e.name, e.typ, e.definition, "return (void *)&"+e.name+";")
	}
	return h.variable(cmp.Or(e.label, e.name), e.typ)
}

func (h *Header) typeName(t *ctype) (Decl, error) {
	if t.kind == foreign {
		return nil, fmt.Errorf("there is no %s in Viper", t.record.foreign)
	}
	if t.kind == tagged && t.record.shape != nil && t.aligned > t.record.shape.Align {
		return nil, fmt.Errorf("it gives %s an alignment of %d, which a typedef cannot do in Viper", t.record.name(), t.aligned)
	}
	typ, err := h.translate(t)
	return &TypeName{typ, t.innermost().isAtomic}, err
}

func (h *Header) constant(v value) (Decl, error) {
	switch {
	case v.why != nil:
		return nil, v.why
	case v.isText():
		return &Const{Type: types.Str, Text: v.text}, nil
	case v.typ.kind == foreign:
		return nil, fmt.Errorf("there is no %s in Viper", v.typ.record.foreign)
	case v.typ.plainChar:
		v = integer(basic(types.Char), v.n)
	}
	typ, err := h.translate(v.typ)
	return &Const{Type: typ, Int: v.n, Float: v.f}, err
}

func (h *Header) variable(symbol string, t *ctype) (*Var, error) {
	if t.kind == foreign {
		return nil, fmt.Errorf("there is no %s in Viper", t.record.foreign)
	}
	typ, err := h.translate(t)
	return &Var{Symbol: symbol, Type: typ, Const: t.innermost().isConst, Volatile: t.innermost().isVolatile, Atomic: t.innermost().isAtomic}, err
}

func (h *Header) function(e *entity) (*Func, error) {
	signature, err := h.signature(e.typ)
	if err != nil {
		return nil, err
	}
	f := &Func{Symbol: cmp.Or(e.label, e.name), Signature: signature, NoReturn: e.noReturn, ReturnsTwice: e.returnsTwice}
	if e.label != "" && h.scope.target.OS == "darwin" { // a label has the prefix that every other symbol is given later
		f.Symbol = strings.TrimPrefix(e.label, "_")
	}
	for _, p := range e.typ.params {
		f.Params = append(f.Params, strings.TrimLeft(p.name, "_"))
	}
	switch {
	case e.definition != nil && e.returnsTwice:
		err = errors.New("it returns twice and only the header defines it, so no function can stand in for it")
	case e.definition != nil:
		err = h.wrap(f, e.name, "("+e.name+")", e.typ, e.definition)
	case e.static:
		err = errors.New("it is static, and the header does not define it")
	}
	return f, err
}

// Types lists the records and enums that the header itself defines and that have a name in C, in order.
// Records that cannot be laid out are left to Lookup, which says why.
func (h *Header) Types() []types.Type {
	var list []types.Type
	for _, t := range h.scope.declared {
		switch {
		case t.enum != nil && t.enum.Name != "":
			list = append(list, t.enum)
		case t.kind == tagged && t.record.shape != nil && t.record.spelling() != "":
			list = append(list, h.translateRecord(t.record))
		}
	}
	return list
}

// Spellings maps how C names each record that the header itself defines, such as "struct stat", to the name
// that Lookup finds it by. Unlike Types, it includes those that cannot be translated.
func (h *Header) Spellings() map[string]string {
	all := map[string]string{}
	for _, t := range h.scope.declared {
		if t.kind == tagged && t.record.spelling() != "" {
			all[t.record.spelling()] = strings.ReplaceAll(t.record.spelling(), " ", "_")
		}
	}
	return all
}
