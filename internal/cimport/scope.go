package cimport

import (
	"math/big"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// scope holds the file-level declarations of a header.
type scope struct {
	target   *target.Target
	files    []string
	names    map[string]*entity
	tags     map[string]*ctype
	skipped  map[string]error // the names in declarations of system headers that could not be parsed
	declared []*ctype         // the records and enums of the header itself, in order

	records []*ctype // all that are defined

	use *useState // of the macro that is being read with a use's arguments, or nil

	char, long, size, longDouble *ctype
}

type entityKind uint8

const (
	object entityKind = iota // a variable or a function
	typedef
	enumerator
	argument // of the function-like macro that is being read
)

// entity is what an ordinary identifier names.
type entity struct {
	kind    entityKind
	name    string
	typ     *ctype
	builtin bool
	value   *value // of an enumerator or a constant variable

	given    *givenArgument // if it is an argument of a use
	isPassed bool           // it is an argument of any use, and is given to a function
	isLocal  bool           // a macro declares it for itself

	label                         string // from asm("…")
	static, threadLocal, noReturn bool
	returnsTwice                  bool
	definition                    []token // where the header gives it a body or a value
}

func newScope(t *target.Target, files []string) *scope {
	s := &scope{
		target: t, files: files,
		names: map[string]*entity{}, tags: map[string]*ctype{}, skipped: map[string]error{},
		char:       &ctype{basic: types.Char, plainChar: true},
		long:       basic(types.IntOf(t.LongSize, true)),
		size:       basic(types.IntOf(t.PointerSize, false)),
		longDouble: longDouble(t),
	}
	if t.UnsignedChar {
		s.char.basic = types.Uint8
	}
	// Some compilers have these as keywords, and on the others a header may define them.
	for name, typ := range map[string]*ctype{
		"__builtin_va_list": vaList(t), "bool": basic(types.Bool),
		"__int128_t": standIn("__int128", 16, 16), "__uint128_t": standIn("__int128", 16, 16),
		"_Float16": standIn("_Float16", 2, 2), "__fp16": standIn("_Float16", 2, 2), "__bf16": standIn("__bf16", 2, 2),
		"_Float32": basic(types.Float32), "_Float64": basic(types.Float64), "_Float32x": basic(types.Float64),
		"_Float64x": s.longDouble, "_Float128": standIn("_Float128", 16, 16), "__float128": standIn("_Float128", 16, 16),
		"_Decimal32": standIn("_Decimal32", 4, 4), "_Decimal64": standIn("_Decimal64", 8, 8),
		"_Decimal128": standIn("_Decimal128", 16, 16),
	} {
		s.names[name] = &entity{kind: typedef, name: name, typ: typ, builtin: true}
	}
	for n, name := range []string{"false", "true"} {
		v := integer(basic(types.Bool), big.NewInt(int64(n)))
		s.names[name] = &entity{kind: enumerator, name: name, typ: v.typ, value: &v, builtin: true}
	}
	return s
}
