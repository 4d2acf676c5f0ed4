package cimport

import (
	"errors"
	"fmt"
	"strings"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

type kind uint8

const (
	scalar kind = iota // void included
	pointer
	array
	function
	tagged  // a struct or union
	foreign // Viper has no such type, but its size is known: long double, a vector
	broken  // not even that
)

// ctype is a C type. It is never changed once it is shared.
type ctype struct {
	kind     kind
	basic    types.Basic
	elem     *ctype // a function's result too
	length   int64
	params   []param
	variadic bool
	record   *record // of a foreign type too: its stand-in
	enum     *types.Enum
	why      error // it is broken

	plainChar, isConst, isVolatile, isAtomic bool
	aligned                                  int64 // from an attribute on a typedef, which may also lower it
}

type param struct {
	name string
	typ  *ctype
}

// record is a struct or union, or the bytes that stand in for a foreign type.
type record struct {
	keyword string // "struct" or "union"; empty for a stand-in
	tag     string
	alias   string  // its first typedef
	parent  *record // with member, where an untagged one is defined
	member  string

	shape   *types.Record // laid out with every pointer as void*; nil until it is defined
	members []*ctype      // one for each field of shape
	why     error         // it has no shape although it is defined

	foreign     string // a type inside it that Viper lacks, so that it cannot be passed by value
	transparent bool
	fingerprint string

	viper     types.Type // what it mirrors, if it is for an argument of a macro and no header has it
	isManaged bool       // C must not copy what it mirrors
}

func (r *record) name() string {
	switch {
	case r.viper != nil:
		return r.viper.String()
	case r.tag != "":
		return r.tag
	case r.alias != "":
		return r.alias
	case r.parent != nil:
		return r.parent.name() + "_" + r.member
	}
	return "anonymous"
}

// spelling is how C code names r, if it can.
func (r *record) spelling() string {
	if r.tag != "" {
		return r.keyword + " " + r.tag
	}
	return r.alias
}

func basic(b types.Basic) *ctype { return &ctype{basic: b} }
func pointerTo(t *ctype) *ctype  { return &ctype{kind: pointer, elem: t} }
func brokenBy(why error) *ctype  { return &ctype{kind: broken, why: why} }

func arrayOf(t *ctype, length int64) *ctype { return &ctype{kind: array, elem: t, length: length} }

// standIn returns a foreign type.
func standIn(name string, size, align int64) *ctype {
	bytes := types.Array{Elem: types.Uint8, Len: size}
	return &ctype{kind: foreign, record: &record{
		alias: name, foreign: name, members: []*ctype{arrayOf(basic(types.Uint8), size)},
		shape: &types.Record{Fields: []*types.Field{{Name: "bytes", Type: bytes}}, Placed: true, Size: size, Align: align},
	}}
}

func (t *ctype) clone() *ctype {
	c := *t
	return &c
}

// qualified adds qualifiers, which an array passes on to its elements.
func (t *ctype) qualified(isConst, isVolatile bool) *ctype {
	if !isConst && !isVolatile {
		return t
	}
	c := t.clone()
	if t.kind == array {
		c.elem = t.elem.qualified(isConst, isVolatile)
	} else {
		c.isConst, c.isVolatile = t.isConst || isConst, t.isVolatile || isVolatile
	}
	return c
}

func (t *ctype) unqualified() *ctype {
	c := t.clone()
	c.isConst, c.isVolatile, c.isAtomic = false, false, false
	return c
}

// String describes t for a message, in Viper's words.
func (t *ctype) String() string {
	switch t.kind {
	case scalar:
		if t.plainChar {
			return "char"
		}
		return t.basic.String()
	case pointer:
		return t.elem.String() + "*"
	case array:
		return fmt.Sprintf("[%d]%s", max(t.length, 0), t.elem)
	case function:
		params := make([]string, len(t.params))
		for i, p := range t.params {
			params[i] = p.typ.String()
		}
		return fmt.Sprintf("(%s) -> %s", strings.Join(params, ", "), t.elem)
	case broken:
		return "an unknown type"
	}
	return t.record.name()
}

// atomic adds _Atomic, which an array does not take.
func (t *ctype) atomic(isAtomic bool) *ctype {
	if !isAtomic {
		return t
	}
	c := t.clone()
	c.isAtomic = true
	return c
}

// innermost looks through arrays.
func (t *ctype) innermost() *ctype {
	for t.kind == array {
		t = t.elem
	}
	return t
}

func (t *ctype) isVoid() bool { return t.kind == scalar && t.basic == types.Void }

func (t *ctype) isInteger() bool {
	return t.kind == scalar && (types.IsInteger(t.basic) || t.basic == types.Bool)
}

// isFloat counts long double, whose constants are worked out as doubles.
func (t *ctype) isFloat() bool {
	return t.kind == scalar && types.IsFloat(t.basic) || t.kind == foreign && t.record.alias == "long double"
}

// shape returns a Viper type that is laid out as t is.
func (t *ctype) shape() (types.Type, error) {
	switch t.kind {
	case scalar:
		return t.basic, nil
	case pointer:
		return types.VoidPointer, nil
	case array:
		elem, err := t.elem.shape()
		return types.Array{Elem: elem, Len: t.length}, err
	case function:
		return nil, errors.New("a function has no size")
	case broken:
		return nil, t.why
	}
	switch r := t.record; {
	case r.why != nil:
		return nil, r.why
	case r.shape == nil:
		return nil, fmt.Errorf("%s is declared but not defined", r.spelling())
	}
	return t.record.shape, nil
}

// typedefAlign returns the alignment that a typedef gives t or its elements, or 0.
func (t *ctype) typedefAlign() int64 {
	for t.aligned == 0 && t.kind == array {
		t = t.elem
	}
	return t.aligned
}

// measure returns the size and alignment of t.
func measure(on *target.Target, t *ctype) (size, align int64, err error) {
	shape, err := t.shape()
	if err != nil {
		return 0, 0, err
	}
	if align = t.typedefAlign(); align == 0 {
		align = layout.Align(on, shape)
	}
	return layout.Size(on, shape), align, nil
}

// longDouble returns C's widest floating type on t.
func longDouble(t *target.Target) *ctype {
	switch {
	case t.Env == "msvc", t.Family == target.Thumb, t.OS == "darwin" && t.Arch == "aarch64":
		return basic(types.Float64)
	case t.Arch == "i686":
		return standIn("long double", 12, 4)
	}
	return standIn("long double", 16, 16)
}

// vaList returns the type of a variadic function's argument list on t.
func vaList(t *target.Target) *ctype {
	switch {
	case t.Arch == "x86_64" && t.OS != "windows":
		return arrayOf(standIn("va_list", 24, 8), 1)
	case t.Arch == "aarch64" && t.BitFields == target.Arm:
		return standIn("va_list", 32, 8)
	}
	return pointerTo(basic(types.Void))
}

// largestAlign is what the attribute aligned means without a number.
func largestAlign(t *target.Target) int64 {
	if t.Family == target.Thumb {
		return 8
	}
	return 16
}
