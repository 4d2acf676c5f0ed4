package check

import (
	"errors"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the uses of C's macros. Package cimport says what each amounts to.

type (
	// macroRef is a macro with parameters.
	macroRef struct {
		typed.Node
		macro    *cimport.Macro
		function *cimport.Func // what it is as a value, if its body gives its parameters types; or nil
	}
	// initialiserRef is a use of a macro for an initialiser, which waits to learn its type.
	initialiserRef struct {
		typed.Node
		macro *cimport.Macro
		args  []typed.Expr
	}
)

func macroAt(macro *cimport.Macro, function *cimport.Func, span source.Span) *macroRef {
	return &macroRef{at(marker("macro"), span), macro, function}
}

// namedMacro returns what the name of a macro means. One without parameters is used by being named.
func (c *context) namedMacro(macro *cimport.Macro, span source.Span) typed.Expr {
	if macro.HasParameters {
		return macroAt(macro, nil, span)
	}
	return c.useMacro(macro, nil, nil, span)
}

func (c *context) macroValue(ref *macroRef) typed.Expr {
	if ref.function == nil {
		c.errorf("cimport", ref.Span, "%s is a macro that takes its types from each call, so it can only be called", ref.macro.Name).
			Hint("call it in a function, and use that")
		return c.bad(ref.Span)
	}
	f := c.foreignFunc(ref.function)
	return &typed.FuncAddr{Node: at(f.C, ref.Span), Func: f}
}

func (c *context) callMacro(ref *macroRef, args []syntax.Arg, span source.Span) typed.Expr {
	if !c.arity(&syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Args: args}, ref.macro.Name, 0, len(args)) {
		return c.abandon(args, span)
	}
	var wanted []types.Type
	if ref.function != nil && len(ref.function.Signature.Params) == len(args) {
		wanted = ref.function.Signature.Params
	}
	values := make([]typed.Expr, len(args))
	for i, arg := range args {
		var want types.Type
		if wanted != nil {
			want = wanted[i]
		}
		values[i] = c.macroArgument(arg.Value, want)
	}
	if isBad(values...) {
		return c.bad(span)
	}
	return c.useMacro(ref.macro, values, nil, span)
}

// macroArgument checks an argument, and gives it the form in which it crosses to C. Want is the type that the macro's
// body gives its parameter, or nil.
func (c *context) macroArgument(x syntax.Expr, want types.Type) typed.Expr {
	e := c.expr(x, want)
	if t := c.typeIn(e); t != nil && want == nil {
		return typeAt(t, e.Range())
	}
	e = c.asValue(e, want)
	t := e.Type()
	// A mask or a cast says only how many bits the macro needs.
	isWider := types.IsInteger(t) && types.IsInteger(want) && bitsOf(t) > bitsOf(want) && !isLiteral(e)
	isNumber := isNumeric(t) && isNumeric(want)
	switch {
	case isBad(e):
		return e
	case want != nil && !isWider && (c.converts(e, want) || isNumber && isLiteral(e)):
		return c.convert(e, want)
	case types.IsText(objectType(t)):
		return c.convert(c.object(e), types.Str)
	case types.IsClass(t):
		return c.objectAddress(e)
	case isLiteral(e) && isBad(c.storable(e)):
		return c.bad(e.Range())
	}
	return e
}

// useMacro returns what a macro does with some arguments. Want is the type for an initialiser, or nil.
func (c *context) useMacro(macro *cimport.Macro, args []typed.Expr, want types.Type, span source.Span) typed.Expr {
	position := c.Files.Position(span.Start)
	site := cimport.Site{File: position.File.Name, Line: position.Line, Column: position.Column, Function: c.fn.Display}
	use := cimport.Use{Site: site, Wanted: want, Place: c.Place}
	for _, e := range args {
		use.Arguments = append(use.Arguments, c.describeArgument(e))
	}
	x, err := macro.Expand(use)
	if errors.Is(err, cimport.ErrNeedsType) {
		return &initialiserRef{at(marker("initialiser"), span), macro, args}
	}
	if err != nil {
		if misuse, ok := errors.AsType[*cimport.ArgumentError](err); ok {
			span = args[misuse.Index].Range()
		}
		return c.fail("cimport", span, "%v", err)
	}
	var e typed.Expr
	if x.Const != nil {
		e = effectsOf(args).then(foreignConstant(x.Const, span))
	} else {
		e = c.callShim(x, args, span)
	}
	if x.IsPlace && !isBad(e) {
		return deref(e)
	}
	return e
}

func (c *context) initialiserValue(ref *initialiserRef, want types.Type) typed.Expr {
	if want == nil || isHole(want) {
		c.errorf("cimport", ref.Span, "%s is a macro for an initialiser, which has no type of its own", ref.macro.Name).
			Hint("declare the type, as in x: T = %s", c.text(ref.Span))
		return c.bad(ref.Span)
	}
	return c.useMacro(ref.macro, ref.args, want, ref.Span)
}

func (c *context) describeArgument(e typed.Expr) cimport.Argument {
	a := cimport.Argument{Type: e.Type(), Source: c.Files.Text(e.Range())}
	switch e := e.(type) {
	case *typeRef:
		a.Type, a.IsType = e.typ, true
	case *typed.Const:
		a.Const, a.Untyped = &cimport.Const{Type: e.T, Int: e.Int, Float: e.Float, Text: e.Text}, e.Untyped
		a.IsFixed = true
	case *typed.Addr, *typed.FuncAddr:
		a.IsFixed = !typed.RunsCode(e)
	case *typed.Var, *typed.GlobalVar, *typed.Deref, *typed.Field, *typed.Index:
		q := typed.QualifiersOf(e)
		a.IsVariable = !typed.IsTemporary(root(e)) && c.quietly(func() { c.address(e, nil, e.Range()) })
		a.IsConst, a.IsVolatile, a.IsAtomic = q.Const, q.Volatile && !q.Atomic, q.Atomic
	}
	return a
}

// effectsOf evaluates the arguments that a constant result has no need of, if that does anything.
func effectsOf(args []typed.Expr) (s steps) {
	for _, e := range args {
		if _, isType := e.(*typeRef); !isType && typed.RunsCode(e) {
			s.add(eval(e))
		}
	}
	return s
}

func (c *context) callShim(x *cimport.Expansion, args []typed.Expr, span source.Span) typed.Expr {
	shim := c.foreignFunc(x.Func)
	c.noteUnsafeCall(shim, span)
	var passed []typed.Expr
	for i, e := range args {
		switch x.Passing[i] {
		case cimport.Omitted:
		case cimport.ByValue:
			passed = append(passed, c.storable(e))
		case cimport.ByAddress, cimport.ByReference:
			passed = append(passed, c.lendToMacro(e, x.Passing[i] == cimport.ByReference))
		}
	}
	if isBad(passed...) {
		return c.bad(span)
	}
	call := func(values ...typed.Expr) typed.Expr {
		for i, e := range values {
			values[i] = retype(e, shim.C.Params[i])
		}
		return directCall(shim, span, values...)
	}
	if !x.Fills {
		return call(passed...)
	}
	var s steps
	result := c.keep(&s, c.zeroValue(x.Type, span))
	s.add(eval(call(append([]typed.Expr{addr(result)}, passed...)...)))
	return s.then(result)
}

// lendToMacro returns the address of an argument, or of a copy if it has none that C could read through.
func (c *context) lendToMacro(e typed.Expr, mayChange bool) typed.Expr {
	if mayChange && !typed.QualifiersOf(e).Const && !c.writable(e) {
		return c.bad(e.Range())
	}
	if c.misaligned(e) {
		e = &typed.Copy{Node: at(e.Type(), e.Range()), X: e}
	}
	return c.objectAddress(e)
}
