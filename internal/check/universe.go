package check

import (
	"cmp"
	"maps"
	"math/big"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (k *Checker) word(signed bool) types.Basic { return types.IntOf(k.Target.PointerSize, signed) }

func (k *Checker) basicTypes() map[string]types.Type {
	long := k.Target.LongSize
	return map[string]types.Type{
		"void": types.Void, "bool": types.Bool, "char": types.Char, "uchar": types.Uint8, "str": types.Str,
		"short": types.Int16, "ushort": types.Uint16, "int": types.Int32, "uint": types.Uint32,
		"long": types.IntOf(long, true), "ulong": types.IntOf(long, false), "longlong": types.Int64, "ulonglong": types.Uint64,
		"int8": types.Int8, "int16": types.Int16, "int32": types.Int32, "int64": types.Int64,
		"uint8": types.Uint8, "uint16": types.Uint16, "uint32": types.Uint32, "uint64": types.Uint64,
		"size_t": k.word(false), "sizet": k.word(false), "uintptr_t": k.word(false), "ssize_t": k.word(true), "intptr_t": k.word(true),
		"float": types.Float32, "float32": types.Float32, "double": types.Float64, "float64": types.Float64,
		"rawptr": types.VoidPointer, "CPtr": types.VoidPointer, "bytes": pointerTo(types.Uint8), "any": k.any, "type": types.Meta,
	}
}

// builtinFunc checks a call of a function of the compiler's own.
type builtinFunc = func(c *context, call *syntax.Call, want types.Type) typed.Expr

// typeConstructors are the built-in names that make a type of their arguments.
var typeConstructors = []string{
	"slice", "tuple", "callable", "array", "rawarray", "shared", "weak", "Optional", "Callable", "Iterator", "AsyncIterator", "Iterable", "Sequence",
}

func (k *Checker) newUniverse() *scope {
	s := &scope{}
	for name, t := range k.basicTypes() {
		s.bind(name, typeAt(t, source.Span{}))
	}
	for _, table := range []map[string]builtinFunc{everydayBuiltins(), reflectionBuiltins(), intrinsics(), traitIntrinsics()} {
		for name, call := range table {
			s.bind(name, builtinAt(name, source.Span{}, call))
		}
	}
	for _, name := range typeConstructors {
		s.bind(name, typeConstructor(name, source.Span{}))
	}
	s.bind("__llvmir__", builtinAt("__llvmir__", source.Span{}, (*context).inlineIR))
	s.bind("NotImplemented", notImplemented(source.Span{}))
	s.bind("t", olderModule("t", source.Span{}))
	s.bind("c", olderModule("c", source.Span{}))
	s.bind("__where__", func(_ *context, span source.Span) typed.Expr { return &typed.Where{Node: at(types.Str, span)} })
	s.bind("__name__", func(c *context, span source.Span) typed.Expr {
		if c.scope.module == c.root {
			return textConst("__main__", span)
		}
		return textConst(c.scope.module.Name, span)
	})
	s.bind("__doc__", func(c *context, span source.Span) typed.Expr { return docConst(c.scope.module.File.Body, span) })
	return s
}

func docConst(body []syntax.Stmt, span source.Span) typed.Expr {
	if text, ok := syntax.Docstring(body); ok {
		return textConst(text, span)
	}
	return null(types.Str, span)
}

func typeConstructor(name string, span source.Span) *builtinRef {
	return builtinAt(name, span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		return c.fail("type", call.Fun.Range(), "%s needs its type arguments, as in %s[…]", name, name)
	})
}

func (k *Checker) newMacros() map[string]string {
	macros := maps.Clone(k.Target.Macros)
	flags := map[string]bool{"__DEBUG__": !k.Release, "__LEAKS__": k.Leaks, "__UNCHECKED__": k.Unchecked, "__FREESTANDING__": k.Freestanding}
	for name, on := range flags {
		if on {
			macros[name] = "1"
		}
	}
	maps.Copy(macros, k.Defines)
	return macros
}

// macroValue reads the text of -D NAME=VALUE: a number, a truth value, or else text.
func macroValue(text string) typed.Expr {
	var nowhere source.Span
	if n, ok := new(big.Int).SetString(cmp.Or(text, "1"), 0); ok {
		return exactInt(n, nowhere)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, "0123456789") {
		return &typed.Const{Node: at(types.Float64, nowhere), Float: f, Untyped: true}
	}
	if text == "True" || text == "False" {
		return boolConst(text == "True", nowhere)
	}
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	return textConst(text, nowhere)
}
