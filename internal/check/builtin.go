package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func everydayBuiltins() map[string]builtinFunc {
	return map[string]builtinFunc{
		"print": (*context).print, "super": (*context).super, "move": (*context).move, "bytes_of": (*context).bytesOf,
		"range": (*context).collect, "enumerate": (*context).collect, "zip": (*context).collect, "reversed": (*context).collect,
		"isinstance": (*context).isinstance, "apply": (*context).applyByName,
		"static_assert": (*context).staticAssert, "defined": (*context).defined,
		"len": ofOneValue("len", (*context).length),
	}
}

// isSpecialForm reports whether a built-in needs its arguments as they are written, so cannot be passed around.
func isSpecialForm(name string) bool { return name != "len" && name != "print" }

// ofOneValue returns a built-in that takes one value.
func ofOneValue(name string, check func(*context, typed.Expr) typed.Expr) builtinFunc {
	return fixedArity(name, 1, func(c *context, args []syntax.Expr, _ source.Span) typed.Expr {
		if e := c.value(args[0], nil); !isBad(e) {
			return check(c, e)
		}
		return c.bad(args[0].Range())
	})
}

// fixedArity returns a built-in that takes a number of arguments.
func fixedArity(name string, n int, check func(*context, []syntax.Expr, source.Span) typed.Expr) builtinFunc {
	return func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		if !c.arity(call, name, n, n) {
			return c.bad(call.Span)
		}
		args := make([]syntax.Expr, n)
		for i := range args {
			args[i] = call.Args[i].Value
		}
		return check(c, args, call.Span)
	}
}

func (c *context) isinstance(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "isinstance", 2, 2) {
		return c.bad(call.Span)
	}
	list, several := sequenceItems(call.Args[1].Value)
	if !several {
		list = []syntax.Expr{call.Args[1].Value}
	}
	var s steps
	subject := c.once(&s, c.storable(c.expr(call.Args[0].Value, nil)))
	subject = cmp.Or(c.widened[subject], subject)
	test := typed.Expr(boolConst(false, call.Span))
	var tested []types.Type
	for _, x := range list {
		var one typed.Expr
		if ref, ok := c.peek(x).(*variantRef); ok {
			one, _ = c.variantTest(subject, ref)
		} else {
			t := c.testedType(c.expr(x, nil), subject)
			one = c.isInstance(subject, t, call.Span)
			tested = append(tested, t)
		}
		if isBad(one) {
			return one
		}
		test = or(test, one)
	}
	c.linter().DateTest(objectType(subject.Type()), tested, call.Span)
	return s.then(test)
}

// testedType returns the type that a subject is tested for. A generic without arguments takes the subject's.
func (c *context) testedType(e, subject typed.Expr) types.Type {
	if ref, ok := e.(*moduleRef); ok && ref.module != nil && ref.module.parameter == nil {
		return c.moduleValue(ref).Type()
	} else if generic, ok := e.(*genericRef); ok {
		if n := c.instanceAmong(objectType(subject.Type()), generic.decl); n != nil {
			return n.typ
		}
	}
	return c.specOf(e).typ
}

func (c *context) staticAssert(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "static_assert", 1, 2) {
		return c.bad(call.Span)
	}
	if holds, known := c.constantTruth(call.Args[0].Value); known && !holds {
		why := c.text(call.Args[0].Value.Range())
		if len(call.Args) == 2 {
			why, _ = c.constantText(call.Args[1].Value, "the message")
		}
		if !c.scope.module.Library {
			why = "static assertion failed: " + why
		}
		c.errorf("assert", call.Span, "%s", why)
	}
	return steps{}.done(call.Span)
}

func (c *context) defined(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "defined", 1, 1) {
		return c.bad(call.Span)
	}
	switch x := call.Args[0].Value.(type) {
	case *syntax.Name:
		_, isMacro := c.macros[x.ID]
		for s := c.scope; s != nil && !isMacro; s = s.parent {
			isMacro = s.names[x.ID] != nil
		}
		return boolConst(isMacro || c.scope.module.starred(x.ID, nil) != nil, call.Span)
	case *syntax.Attr:
		return boolConst(!isBad(c.peek(x)), call.Span)
	}
	return c.fail("call", call.Span, "defined takes a name")
}

// deferredCall checks a call of a built-in with @defers_to, such as pow, by the method that an argument has for it.
// It returns nil if none has one, and in any case the arguments, checked.
func (c *context) deferredCall(d *funcDecl, args []syntax.Arg, span source.Span) (typed.Expr, []syntax.Arg) {
	var methods []string
	for _, x := range d.syntax.Decorators {
		if name, names := decoratorName(x); name == "defers_to" {
			for _, method := range names {
				methods = append(methods, method.(*syntax.Name).ID)
			}
		}
	}
	args = slices.Clone(args)
	values := make([]typed.Expr, len(args))
	for i, arg := range args {
		values[i] = c.expr(arg.Value, nil)
		args[i].Value = ready(values[i])
		values[i] = c.operandObject(values[i])
	}
	switch {
	case len(args) == 0 || args[0].Name != nil:
	case len(methods) == 2 && len(args) == 2:
		return c.operatorCall(operator{name: methods[0], reflected: methods[1]}, values[0], values[1], span), args
	case c.method(values[0].Type(), methods[0]) != nil:
		return c.apply(c.member(values[0], nameAt(methods[0], source.Span{}), span), args[1:], span, nil), args
	}
	return nil, args
}
