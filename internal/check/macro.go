package check

import (
	"errors"
	"slices"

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
		args  []macroArgument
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
		c.errorf("cimport", ref.Span, "%s takes its types from each call, so it can only be called", ref.macro.Name).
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
	values := make([]macroArgument, len(args))
	for i, arg := range args {
		if ref.function != nil && len(ref.function.Signature.Params) == len(args) {
			values[i] = c.typedArgument(arg.Value, ref.function.Signature.Params[i], ref.macro.PassesOn(i))
		} else {
			values[i] = c.crossingArgument(asFormatted(c.expr(arg.Value, nil), values[:i]))
		}
		values[i].source = c.Files.Text(syntax.Unparen(arg.Value).Range())
	}
	if slices.ContainsFunc(values, func(a macroArgument) bool { return isBad(a.value) }) {
		return c.bad(span)
	}
	return c.useMacro(ref.macro, values, nil, span)
}

// asFormatted makes text a character if one of the arguments before it is a format that takes it with %c.
func asFormatted(e typed.Expr, before []macroArgument) typed.Expr {
	for i, format := range before {
		if formatsCharacter(format.value, len(before)-i-1) {
			return characterFor(e, types.Char)
		}
	}
	return e
}

// macroArgument is an argument in the form in which it crosses to C.
type macroArgument struct {
	value      typed.Expr
	isIndirect bool // the value is a pointer to the object or the elements that the program gave
	source     string
}

// typedArgument checks an argument for a parameter that the macro's body gives a type. A number keeps its own type,
// which C's arithmetic depends on, but must fit if it is passed on to a function.
func (c *context) typedArgument(x syntax.Expr, want types.Type, isPassedOn bool) macroArgument {
	e := c.asValue(c.expr(x, want), want)
	areNumbers := isNumeric(e.Type()) && isNumeric(want)
	if !isPassedOn && (areNumbers || !c.converts(e, want)) {
		return c.crossingArgument(e)
	}
	converted := c.convert(e, want)
	if areNumbers && !isBad(converted) {
		return c.crossingArgument(e)
	}
	return macroArgument{value: converted}
}

func (c *context) crossingArgument(e typed.Expr) macroArgument {
	if t := c.typeIn(e); t != nil {
		return macroArgument{value: typeAt(t, e.Range())}
	}
	e = c.asValue(e, nil)
	t := e.Type()
	slice, isSlice := t.(types.Slice)
	if list := objectType(t); types.RoleOf(list) == types.List {
		slice, isSlice = types.Slice{Elem: recordOf(list).Args[0]}, true
	}
	switch {
	case types.IsText(objectType(t)):
		return macroArgument{value: c.convert(c.object(e), types.Str), isIndirect: true}
	case isSlice:
		elements := types.Pointer{Elem: slice.Elem, Const: slice.Const}
		return macroArgument{value: retype(c.sliceData(c.convert(e, slice)), elements), isIndirect: true}
	case types.IsClass(t), isShared(t):
		return macroArgument{value: c.objectAddress(c.unwrapped(e)), isIndirect: true}
	case isLiteral(e) && isBad(c.storable(e)):
		return macroArgument{value: c.bad(e.Range())}
	}
	return macroArgument{value: e}
}

// IsManaged implements cimport.Checker.
func (k *Checker) IsManaged(t types.Type) bool {
	life := k.Lifecycle(t)
	return life.Drops || life.Custom || !life.Copyable
}

// useMacro returns what a macro does with some arguments. Want is the type for an initialiser, or nil.
func (c *context) useMacro(macro *cimport.Macro, args []macroArgument, want types.Type, span source.Span) typed.Expr {
	position := c.Files.Position(span.Start)
	site := cimport.Site{File: position.File.Name, Line: position.Line, Column: position.Column, Function: c.fn.Display}
	use := cimport.Use{Site: site, Wanted: want, Checker: c.Checker}
	for _, a := range args {
		use.Arguments = append(use.Arguments, c.describeArgument(a))
	}
	x, err := macro.Expand(use)
	if errors.Is(err, cimport.ErrNeedsType) {
		return &initialiserRef{at(marker("initialiser"), span), macro, args}
	}
	if err != nil {
		if misuse, ok := errors.AsType[*cimport.ArgumentError](err); ok {
			span = args[misuse.Index].value.Range()
		}
		return c.fail("cimport", span, "%v", err)
	}
	var e typed.Expr
	if x.Const != nil {
		e = effectsOf(args).then(foreignConstant(x.Const, span))
	} else {
		e = c.callShim(macro.Name, x, args, span)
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

func (c *context) describeArgument(given macroArgument) cimport.Argument {
	e := given.value
	a := cimport.Argument{Type: e.Type(), Source: given.source}
	if given.isIndirect {
		a.IsIndirect, a.IsFixed = true, true
		return a
	}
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
func effectsOf(args []macroArgument) (s steps) {
	for _, a := range args {
		if _, isType := a.value.(*typeRef); !isType && typed.RunsCode(a.value) {
			s.add(eval(a.value))
		}
	}
	return s
}

func (c *context) callShim(name string, x *cimport.Expansion, args []macroArgument, span source.Span) typed.Expr {
	shim := c.foreignFunc(x.Func)
	shim.Display, shim.Glue = name, true
	for _, i := range x.Late {
		c.warnOfEarlyCall(name, args[i].value)
	}
	c.noteUnsafeCall(shim, span)
	var passed []typed.Expr
	for i, a := range args {
		switch e := a.value; x.Passing[i] {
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

// lendToMacro returns the address of an argument, or of a copy if it is a constant.
func (c *context) lendToMacro(e typed.Expr, mayChange bool) typed.Expr {
	if mayChange && !typed.QualifiersOf(e).Const && !c.writable(e) {
		return c.bad(e.Range())
	}
	if c.misaligned(e) {
		return c.address(e, nil, e.Range()) // which says why it has none
	}
	return c.objectAddress(e)
}

// warnOfEarlyCall reports an argument that C would evaluate in the middle of a macro, if it calls the user's code or C's.
func (c *context) warnOfEarlyCall(macro string, e typed.Expr) {
	isForeignCall := func(part typed.Tree) bool {
		call, isCall := part.(*typed.Call)
		return isCall && (call.Func == nil || !call.Func.Library && !call.Func.Glue)
	}
	if typed.Contains(e, isForeignCall) {
		c.warnf("cimport", e.Range(), "this is evaluated before %s begins, where C would evaluate it after some of the macro has run", macro).
			Hint("if the order does not matter, put it in a variable first")
	}
}
