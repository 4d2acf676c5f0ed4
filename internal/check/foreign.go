package check

import (
	"slices"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file brings in the declarations of C headers.

// header is an imported C header, and the names of it that have been used.
type header struct {
	*cimport.Header
	name  string
	names map[string]entity
}

func (c *context) importHeader(s *syntax.CImport) entity {
	h, err := c.session.Import(cimport.Request{
		Header: s.Header.Value, From: ospath.Dir(c.scope.module.Path), Includes: c.Includes, Defines: c.Defines,
		Target: c.Target, Compiler: c.Compiler, CacheDir: c.CacheDir, Search: c.Loader.Packages.HeaderSearch,
	})
	if err != nil {
		return c.fail("cimport", s.Header.Span, "%v", err)
	}
	c.Headers, c.Absent = append(c.Headers, h.Inputs...), append(c.Absent, h.Absent...)
	for _, library := range s.Libraries {
		if !slices.Contains(c.Libraries, library.Value) {
			c.Libraries = append(c.Libraries, library.Value)
		}
	}
	return &moduleRef{Node: at(marker("module"), s.Span), header: &header{h, s.Header.Value, map[string]entity{}}}
}

// foreignMember returns a name of a C header or of an older module, or nil.
func (c *context) foreignMember(ref *moduleRef, name *syntax.Name) entity {
	h := ref.header
	if h == nil {
		return c.olderMember(ref.older, name.ID)
	}
	if h.names[name.ID] == nil {
		decl, err := h.Lookup(name.ID)
		if err != nil {
			return func(c *context, span source.Span) typed.Expr {
				return c.fail("cimport", span, "%v", err)
			}
		} else if decl == nil {
			return nil
		}
		h.names[name.ID] = c.foreign(decl)
	}
	return h.names[name.ID]
}

func (c *context) noForeignMember(ref *moduleRef, name *syntax.Name) entity {
	owner, names := ref.older, olderNames(ref.older)
	if ref.header != nil {
		owner, names = ref.header.name, ref.header.Names()
	}
	if name.ID != "" {
		suggest(c.errorf("name", name.Span, "%s has no '%s'", owner, name.ID), name, names)
	}
	return c.bad(name.Span)
}

func (c *context) foreign(decl cimport.Decl) entity {
	var nowhere source.Span
	switch decl := decl.(type) {
	case *cimport.TypeName:
		name := typeAt(decl.Type, nowhere)
		name.Atomic = decl.Atomic
		return name
	case *cimport.Const:
		return foreignConstant(decl, nowhere)
	case *cimport.Macro:
		return func(c *context, span source.Span) typed.Expr { return c.namedMacro(decl, span) }
	case *cimport.Func:
		if decl.Macro != nil {
			return func(_ *context, span source.Span) typed.Expr { return macroAt(decl.Macro, decl, span) }
		}
		f := c.foreignFunc(decl)
		return func(_ *context, span source.Span) typed.Expr { return &typed.FuncAddr{Node: at(f.C, span), Func: f} }
	}
	v := decl.(*cimport.Var)
	p := types.Pointer{Elem: v.Type, Const: v.Const, Volatile: v.Volatile, Atomic: v.Atomic}
	if v.Address != nil {
		return func(_ *context, span source.Span) typed.Expr {
			return trusted(&typed.Const{Node: at(p, span), Int: v.Address})
		}
	}
	if v.Accessor != nil {
		accessor := c.foreignFunc(v.Accessor)
		return func(_ *context, span source.Span) typed.Expr { return trusted(retype(directCall(accessor, span), p)) }
	}
	g := &typed.Global{Name: v.Symbol, Type: v.Type, Linkage: ir.Extern, Qualifiers: typed.Qualifiers{Const: v.Const, Volatile: v.Volatile, Atomic: v.Atomic}}
	return func(_ *context, span source.Span) typed.Expr {
		return &typed.GlobalVar{Node: at(g.Type, span), Global: g}
	}
}

func foreignConstant(k *cimport.Const, span source.Span) typed.Expr {
	if k.Bytes != nil {
		return &typed.Bytes{Node: at(k.Type, span), Data: k.Bytes}
	}
	return &typed.Const{Node: at(k.Type, span), Int: k.Int, Float: k.Float, Text: k.Text}
}

func (c *context) foreignFunc(decl *cimport.Func) *typed.Func {
	f := &typed.Func{Name: decl.Symbol, Display: decl.Symbol, Linkage: ir.Extern, C: decl.Signature, Result: decl.Signature.Result, Sealed: true}
	f.NoReturn, f.Twice = decl.NoReturn, decl.ReturnsTwice
	for i, t := range decl.Signature.Params {
		f.Params = append(f.Params, &typed.Local{Name: decl.Params[i], Type: t, Func: f})
	}
	if decl.Shim != "" && !slices.Contains(c.Shims, decl.Shim) {
		c.Shims = append(c.Shims, decl.Shim)
	}
	return f
}
