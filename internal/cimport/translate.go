package cimport

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// recordKey identifies a record across headers, as C does: by its tag and its members.
type recordKey struct {
	target         *target.Target
	spelling, name string
	fingerprint    string // empty for one that is only declared
}

func moduleName(path string) string { return filepath.Base(path) }

// translate gives the type of an object, or of what a pointer points to.
func (h *Header) translate(t *ctype) (types.Type, error) {
	switch t.kind {
	case scalar:
		if t.plainChar {
			return types.Char, nil
		}
		return t.basic, nil
	case pointer:
		return h.translatePointer(t.elem), nil
	case array:
		elem, err := h.translate(t.elem)
		return types.Array{Elem: elem, Len: t.length}, err
	case function:
		return h.signature(t)
	case broken:
		return nil, t.why
	}
	if t.record.why != nil {
		return nil, t.record.why
	}
	if t.record.viper != nil {
		return t.record.viper, nil
	}
	return h.translateRecord(t.record), nil
}

// translatePointer cannot fail: the address of something that Viper cannot describe is a void*.
func (h *Header) translatePointer(to *ctype) types.Type {
	if known := h.pointers[to]; known != nil {
		return known
	}
	result, err := h.translate(to)
	if err != nil {
		result = types.Void
	}
	if elem := to.innermost(); err != nil || to.kind != function {
		result = types.Pointer{Elem: result, Const: elem.isConst, Volatile: elem.isVolatile, Atomic: elem.isAtomic}
	}
	h.pointers[to] = result
	return result
}

func (h *Header) signature(t *ctype) (*types.Callable, error) {
	result, err := h.byValue(t.elem)
	if err != nil {
		return nil, fmt.Errorf("its result cannot be passed: %w", err)
	}
	c := &types.Callable{Result: result, Variadic: t.variadic}
	for i, p := range t.params {
		typ, err := h.byValue(p.typ)
		if err != nil {
			return nil, fmt.Errorf("its parameter %d cannot be passed: %w", i+1, err)
		}
		c.Params = append(c.Params, typ)
	}
	return c, nil
}

func (h *Header) byValue(t *ctype) (types.Type, error) {
	if _, err := t.shape(); err != nil {
		return nil, err
	}
	switch {
	case t.kind == array:
		return nil, fmt.Errorf("it is an array")
	case t.kind == foreign:
		return nil, fmt.Errorf("there is no %s in Viper", t.record.foreign)
	case t.kind == tagged && t.record.foreign != "":
		return nil, fmt.Errorf("%s holds a %s, and there is none in Viper", t.record.name(), t.record.foreign)
	case t.plainChar && h.scope.target.Arch != "aarch64": // there the callee extends it, and elsewhere the sign matters
		return t.basic, nil
	}
	return h.translate(t)
}

func (h *Header) translateRecord(r *record) *types.Record {
	s := h.session
	declared := recordKey{target: h.scope.target, spelling: r.spelling(), name: r.name()}
	if r.shape == nil {
		if s.records[declared] == nil {
			s.records[declared] = &types.Record{Named: types.Named{Name: r.name(), Module: h.module}, Opaque: true, Placed: true, Align: 1}
			if r.keyword == "union" {
				s.records[declared].Kind = types.Union
			}
			for _, other := range s.imported {
				other.complete(r.tag)
			}
		}
		return s.records[declared]
	}

	key := declared
	key.fingerprint = r.identify()
	if known := s.records[key]; known != nil {
		return known
	}
	result := s.records[declared]
	if result == nil || !result.Opaque {
		result = new(types.Record)
	}
	*result = *r.shape
	result.Name, result.Fields = r.name(), make([]*types.Field, len(r.members))
	if s.records[key] = result; s.records[declared] == nil {
		s.records[declared] = result
	}
	for i, member := range r.members {
		f := *r.shape.Fields[i]
		if !f.BitField || !member.plainChar || member.basic == types.Char {
			f.Type, _ = h.translate(member) // it has a shape, so it has a translation
		}
		if f.Embedded {
			f.Name = f.Type.String()
		}
		if _, ok := f.Type.(types.Array); ok && f.BigEndian {
			f.Type, f.BigEndian = swapElements(f.Type), false
		}
		result.Fields[i] = &f
	}
	return result
}

func swapElements(t types.Type) types.Type {
	a := t.(types.Array)
	if _, nested := a.Elem.(types.Array); nested {
		a.Elem = swapElements(a.Elem)
	} else {
		a.BigEndian = true
	}
	return a
}

// complete defines the record that other headers only declare, if h has its members.
func (h *Header) complete(tag string) {
	if t := h.scope.tags[tag]; t != nil && t.kind == tagged && t.record.shape != nil {
		known := h.session.records[recordKey{target: h.scope.target, spelling: t.record.spelling(), name: tag}]
		if known != nil && known.Opaque {
			h.translateRecord(t.record)
		}
	}
}

func (h *Header) completeOpaque() {
	for _, tag := range slices.Sorted(maps.Keys(h.scope.tags)) {
		h.complete(tag)
	}
}

// identify summarises the members of a defined record. Behind a pointer, only a record's name counts.
func (r *record) identify() string {
	if r.fingerprint == "" {
		var text strings.Builder
		fmt.Fprintln(&text, r.keyword, r.shape.Size, r.shape.Align)
		for i, f := range r.shape.Fields {
			fmt.Fprintln(&text, f.Name, f.Offset, f.Bit, f.Width, f.BigEndian)
			held := true
			for t := r.members[i]; t != nil; t = t.elem {
				fmt.Fprintln(&text, t.kind, t.basic, t.length, len(t.params), t.isConst, t.isVolatile, t.isAtomic)
				if held = held && t.kind != pointer; t.record != nil && held {
					text.WriteString(t.record.identify())
				} else if t.record != nil {
					text.WriteString(t.record.name())
				}
			}
		}
		r.fingerprint = digest(text.String())
	}
	return r.fingerprint
}
