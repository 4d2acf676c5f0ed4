package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) call(x *syntax.Call, want types.Type) typed.Expr {
	var fn typed.Expr
	if attr, ok := syntax.Unparen(x.Fun).(*syntax.Attr); ok && attr.Name.ID != "__name__" {
		c.learnFromInnerCall(attr, x.Args)
		receiver := c.expr(attr.X, nil)
		if v := c.inferredVariable(receiver); v != nil && v.typ != types.Str {
			if guess := c.learnFromCall(receiver, v, attr.Name.ID, x.Args); guess != nil {
				return guess
			} else if v.typ != receiver.Type() {
				receiver = c.expr(attr.X, nil)
			}
		}
		fn = c.member(receiver, attr.Name, attr.Span)
		if ref, isMethod := fn.(*funcRef); isMethod && ref.decl.has("resizes") && len(x.Args) == 1 {
			c.checkFeedback(attr.X, x.Args[0].Value)
		}
	} else {
		fn = c.expr(x.Fun, nil)
		c.checkClassCall(x)
	}
	if e := c.quantifier(fn, x); e != nil {
		return e
	}
	var s steps
	args := c.spread(&s, x.Args)
	e := c.apply(fn, args, x.Span, want)
	return s.then(e)
}

// spreading is *items, for a parameter *args: T.
type spreading struct {
	typed.Node
	items typed.Expr
}

func isSpreading(e typed.Expr) bool {
	_, ok := e.(*spreading)
	return ok
}

// spread replaces *tuple among some arguments with its items.
func (c *context) spread(s *steps, args []syntax.Arg) []syntax.Arg {
	var list []syntax.Arg
	for _, arg := range args {
		star, ok := arg.Value.(*syntax.Unary)
		if !ok || star.Op != "*" || arg.Name != nil {
			list = append(list, arg)
			continue
		}
		if enum, isEnum := c.typeIn(c.peek(star.X)).(*types.Enum); isEnum {
			members, _ := c.elementsOf(c.enumValues(enum, star.Span))
			list = append(list, arguments(members...)...)
			continue
		}
		t := c.peek(star.X).Type()
		if _, isSlice := t.(types.Slice); isSlice || types.RoleOf(t) == types.List {
			list = append(list, arguments(&spreading{at(marker("a starred sequence"), star.Span), c.value(star.X, nil)})...)
		} else if c.isStarredItem(star) && recordOf(t, types.Tuple) == nil && c.itemType(t, star.Span) != nil {
			list = append(list, arguments(&spreading{at(marker("a starred sequence"), star.Span), c.unpackable(c.value(star.X, nil))})...)
		} else if recordOf(t, types.Tuple) != nil {
			if !isStable(c.peek(star.X)) {
				for i, earlier := range list {
					list[i].Value = ready(c.snapshot(s, c.value(earlier.Value, nil)))
				}
			}
			parts, _ := c.elementsOf(c.once(s, c.value(star.X, nil)))
			list = append(list, arguments(parts...)...)
		} else {
			list = append(list, arg)
		}
	}
	return list
}

// apply checks a call of anything that can be called.
func (c *context) apply(fn typed.Expr, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	switch ref := fn.(type) {
	case *funcRef:
		return c.callFunction(ref, args, span, want)
	case *builtinRef:
		return ref.call(c, &syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Fun: ready(fn), Args: args}, want)
	case *macroRef:
		return c.callMacro(ref, args, span)
	case *genericRef:
		return c.constructGeneric(ref.decl, args, span, want)
	case *variantRef:
		return c.constructVariant(ref, args, span, want)
	case *moduleRef:
		if m := ref.module; m != nil && m.parameter != nil {
			return c.apply(c.use(m.parameter, nameAt(m.Name, ref.Span)), args, span, want)
		}
		fn = c.fail("type", ref.Span, "a module without parameters cannot be called")
	}
	if t := c.typeIn(fn); t != nil {
		return c.construct(t, args, span)
	}
	if fn = c.asValue(fn, nil); c.isForwarder(fn.Type()) {
		return c.callForwarder(fn, args, span, want)
	}
	fn = c.object(fn)
	if signature, ok := fn.Type().(*types.Callable); ok {
		return c.callC(fn, signature, args, span)
	} else if recordOf(fn.Type(), types.Function) != nil {
		return c.callHandle(fn, args, span)
	} else if recordOf(fn.Type(), types.Closure) != nil {
		return c.callClosure(fn, args, span, want)
	} else if c.method(fn.Type(), "__call__") != nil {
		return c.apply(c.member(fn, nameAt("__call__", source.Span{}), span), args, span, want)
	} else if !isBad(fn) {
		offerMethod(c.errorf("type", fn.Range(), "cannot call '%s', which is a %s", c.text(fn.Range()), fn.Type()), fn.Type(), "__call__")
	}
	return c.abandon(args, span)
}

// abandon checks the arguments of a call that has failed, for errors of their own.
func (c *context) abandon(args []syntax.Arg, span source.Span) typed.Expr {
	for _, arg := range args {
		c.expr(arg.Value, nil)
	}
	return c.bad(span)
}

// arity reports whether a call of a built-in has an allowed number of arguments, none of them by keyword.
func (c *context) arity(call *syntax.Call, name string, least, most int) bool {
	for _, arg := range call.Args {
		if arg.Name != nil {
			c.errorf("call", arg.Name.Span, "%s takes no argument named %s", name, arg.Name.ID)
			return false
		}
	}
	if n := len(call.Args); n < least || n > most {
		wanted := plural(least, "argument")
		if least != most && n < least {
			wanted = "at least " + wanted
		} else if least != most {
			wanted = "at most " + plural(most, "argument")
		}
		c.errorf("call", call.Span, "%s takes %s, not %d", name, wanted, n)
		return false
	}
	return true
}

func (c *context) callFunction(original *funcRef, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	ref := *original
	d := ref.decl
	if d.has("defers_to") && ref.typeArgs == nil {
		call, checked := c.deferredCall(d, args, span)
		if call != nil {
			return call
		}
		args = checked
	}
	if d.has("asks_type") && len(args) == 1 && (c.sandbox || c.typeIn(c.peek(args[0].Value)) != nil) {
		return c.askOfType(d, args[0].Value, span)
	}
	if d.overloads != nil {
		all := append([]*funcDecl{d}, d.overloads...)
		endsInNone := len(args) > 0 && isKeyword(args[len(args)-1].Value, "None")
		fits := func(d *funcDecl) bool {
			return (endsInNone || !d.has("for_none")) && c.quietly(func() { c.match(d.name(), d.params(), args, span) })
		}
		if i := slices.IndexFunc(all, fits); i >= 0 {
			d, ref.decl = all[i], all[i]
		}
	}
	if d.takesSelf() {
		var ok bool
		if args, ok = c.findReceiver(&ref, args, span); !ok {
			return c.abandon(args, span)
		}
	}
	if d.has("comptime") && !c.inComptime() {
		return c.comptimeCall(&ref, args, span, want)
	}
	params := d.params()
	if n := len(params); n > 0 && d.has("extern") && params[n-1].Variadic && params[n-1].Type == nil {
		return c.callVariadic(d, args, span)
	}
	name := d.name()
	if name == "__init__" {
		name = ref.self.String()
	}
	bound, ok := c.match(name, params, args, span)
	if !ok || d.syntax.Broken {
		return c.abandon(args, span)
	}
	f := c.keepingVolatile(c.instanceFor(&ref, bound, span, want), &ref, bound, span)
	f = c.takingDefaultDicts(f, &ref, bound, span)
	if f == nil {
		return c.bad(span)
	} else if f.result == nil {
		return c.fail("cycle", span, "the result of %s is needed to work out what it is", d.name())
	}
	if f.Async && !c.takeAwait(span) {
		return c.coroutineOf(&ref, f, bound, args, span)
	}
	call := &typed.Call{Node: at(f.compiledResult(), span), Func: f.Func}
	if f.write != nil && !f.Library {
		c.noteCall(f, span)
		if d.has("comptime") && d.isGeneric() {
			c.pending.funcs = append(c.pending.funcs, f.Func) // no program reaches it, and its references may dangle too
		}
	}
	if d.takesSelf() {
		call.Args = []typed.Expr{nil}
	}
	c.pass(call, f, bound, ref.late)
	if d.outer != nil {
		call.Args = append(call.Args, c.environment(&ref, span))
		call.Order = appendLast(call.Order)
	}
	ref.omitted = omitted(params, bound)
	if d.takesSelf() {
		c.sendTo(call, &ref, f)
	}
	if isBad(call.Args...) || f.result == types.Invalid {
		return c.bad(span)
	} else if !d.takesSelf() && ref.receiver != nil {
		return resultOf(c.sendToClass(call, &ref, f), f)
	}
	c.lintArguments(f, bound)
	c.refuseInterruptCall(f, span)
	c.noteUnsafeCall(f.Func, span)
	if d.takesSelf() && d.name() == "__del__" {
		c.noteUnsafe(lint.Destructor, span)
	}
	if f.yieldsVolatile {
		return asVolatile(call)
	}
	if f.handsOver() {
		return resultOf(call, f)
	}
	return c.lookedUp(call)
}

func appendLast(order []int) []int {
	if order == nil {
		return nil
	}
	return append(order, len(order))
}

// findReceiver takes the receiver from the arguments, where they have it: as in Base.method(self), or as THIS.
func (c *context) findReceiver(ref *funcRef, args []syntax.Arg, span source.Span) ([]syntax.Arg, bool) {
	d, i := ref.decl, -1
	if d.inModule() {
		i = thisArgument(d, args, ref.receiver == nil)
	} else if ref.receiver == nil && len(args) > 0 && args[0].Name == nil {
		i = 0
	}
	if i < 0 && ref.receiver == nil {
		c.errorf("call", span, "%s needs a %s to work on", d.name(), ref.self).Hint("call it as a method, as in value.%s(…)", d.name())
		return args, false
	} else if i < 0 {
		return args, true
	}
	receiver := c.object(c.value(args[i].Value, nil))
	for d.inModule() && receiver.Type() != d.owner.typ && c.parentModule(receiver.Type()) != nil {
		receiver = c.baseOf(receiver)
	}
	if d.inModule() && receiver.Type() != ref.self && !isBad(receiver) {
		c.errorf("call", span, "%s needs an instance of %s as its last argument, THIS", d.name(), ref.self).Hint("or call it on one, as in instance.%s(…)", d.name())
		return args, false
	}
	if receiver = c.object(c.objectFor(receiver, ref.self)); !types.IsClass(ref.self) {
		receiver = c.convert(receiver, ref.self)
	}
	ref.receiver, ref.self, ref.late = receiver, receiver.Type(), i
	return slices.Delete(slices.Clone(args), i, i+1), !isBad(receiver) && receiver.Type() != types.None
}

// callC calls a function that has C's convention, directly or through a pointer.
func (c *context) callC(fn typed.Expr, signature *types.Callable, args []syntax.Arg, span source.Span) typed.Expr {
	most := len(signature.Params)
	if signature.Variadic {
		most = max(most, len(args))
	}
	if !c.arity(&syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Args: args}, c.text(fn.Range()), len(signature.Params), most) {
		return c.abandon(args, span)
	}
	call := &typed.Call{Node: at(signature.Result, span), Pointer: fn}
	if known, ok := fn.(*typed.FuncAddr); ok {
		call.Pointer, call.Func = nil, known.Func
		c.noteUnsafeCall(known.Func, span)
	}
	for i, arg := range args {
		if i < len(signature.Params) {
			call.Args = append(call.Args, c.owned(c.convert(c.expr(arg.Value, signature.Params[i]), signature.Params[i])))
		} else if fixed := len(signature.Params); fixed > 0 && formatsCharacter(call.Args[fixed-1], i-fixed) {
			call.Args = append(call.Args, c.variadicArgument(characterFor(c.value(arg.Value, nil), types.Char)))
		} else {
			call.Args = append(call.Args, c.variadicArgument(c.value(arg.Value, nil)))
		}
	}
	if isBad(call.Args...) {
		return c.bad(span)
	}
	return call
}

var conversionPattern = regexp.MustCompile(`%[-+ #0-9.*hljztL]*.`)

// formatsCharacter reports whether a constant format of printf's kind takes its n-th argument with %c.
func formatsCharacter(format typed.Expr, n int) bool {
	text, _ := constText(format)
	for _, conversion := range conversionPattern.FindAllString(text, -1) {
		if n -= strings.Count(conversion, "*"); conversion == "%%" {
			continue
		} else if n--; n < 0 {
			return n == -1 && strings.HasSuffix(conversion, "c")
		}
	}
	return false
}

func (c *context) callVariadic(d *funcDecl, args []syntax.Arg, span source.Span) typed.Expr {
	f := c.instantiate(d, nil, nil, nil, span)
	if f == nil || f.Broken {
		return c.abandon(args, span)
	}
	return c.callC(&typed.FuncAddr{Node: at(f.C, d.syntax.Name.Span), Func: f.Func}, f.C, args, span)
}

// variadicArgument applies C's default promotions.
func (c *context) variadicArgument(e typed.Expr) typed.Expr {
	e = c.decayedFor(c.storable(e), types.VoidPointer)
	_, isSlice := e.Type().(types.Slice)
	switch t := e.Type(); {
	case types.IsFloat(t):
		return renumber(e, types.Float64, true)
	case isNumeric(t):
		return renumber(e, promoted(t), true)
	case types.IsText(objectType(t)):
		return c.convert(c.object(e), types.Str)
	case types.IsClass(t) && !isLibrarys(t):
		return c.objectAddress(e)
	case isSlice:
		return c.sliceData(e)
	case recordOf(t, types.Struct, types.Union) != nil && !c.Lifecycle(t).Drops:
	case types.IsAggregate(t):
		return c.fail("type", e.Range(), "C's '...' cannot take a %s", t)
	}
	return e
}
