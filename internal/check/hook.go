package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks hooks, the original compiler's decorators. A hooked function stays a function: its body moves to one
// that no name leads to, and it gets this one.
//
//	if running:
//	    return body(params…)
//	running = True
//	defer running = False
//	args, result = (params…), zero
//	runs = hook(scratch, name, 0, &args, &result, &hook_args)
//	defer hook(scratch, name, 1, &args, &result, &hook_args)
//	for _ in range(runs):
//	    result = body(*args)    # or the same for the next hook
//	return result

const (
	hookSignature = "(ctx: rawptr, name: str, phase: int, args: rawptr, result: rawptr, hook_args: rawptr) -> int"
	scratchWords  = 4 // of 8 bytes
)

// hooked is a function that has hooks.
type hooked struct {
	name    *syntax.Name
	hooks   []syntax.Expr // the outermost first
	body    *funcDecl
	running *typed.Global
}

// expandHooks returns a function without its hooks, and with a body that calls them.
func (c *context) expandHooks(s *syntax.FuncDecl) *syntax.FuncDecl {
	first := slices.IndexFunc(s.Decorators, c.isHook)
	if first < 0 {
		return s
	}
	h, wrapper := &hooked{name: s.Name}, *s
	wrapper.Decorators = slices.Clone(s.Decorators[:first])
	for _, x := range s.Decorators[first:] {
		switch {
		case c.isHook(x):
			h.hooks = append(h.hooks, x)
		case isOwnDecorator(x):
			c.errorf("attribute", x.Range(), "a hook needs the function itself, so this decorator goes above the hooks")
		default:
			wrapper.Decorators = append(wrapper.Decorators, x)
		}
	}
	if why := whyUnhookable(s); why != "" {
		c.errorf("attribute", h.hooks[0].Range(), "a hook cannot decorate %s", why)
		return &wrapper
	}
	body := *s
	body.Decorators, body.Prefixes = nil, nil
	h.body = c.newFuncDecl(&body, nil)
	h.body.words = nil // those of its result's annotation belong to the wrapper
	c.scope.module.decorated = append(c.scope.module.decorated, h.body)
	h.running = &typed.Global{Name: c.scope.module.Name + "." + s.Name.ID + ".running", Type: types.Bool, Span: s.Name.Span}
	h.running.ThreadLocal = c.hasThreads()

	span := s.Name.Span
	call := &syntax.Call{ExprNode: s.Name.ExprNode, Fun: ready(builtinAt("hooks", span, h.call))}
	wrapper.Body = []syntax.Stmt{&syntax.Return{StmtNode: syntax.StmtNode{Span: span}, Value: call}}
	if _, isDocumented := syntax.Docstring(s.Body); isDocumented {
		wrapper.Body = slices.Insert(wrapper.Body, 0, s.Body[0])
	}
	return &wrapper
}

// whyUnhookable names the kind of a function whose body cannot be run any number of times, or returns "".
func whyUnhookable(s *syntax.FuncDecl) string {
	switch {
	case s.Body == nil || hasWord(s.Prefixes, "extern") || slices.Contains(olderPrefixes(s.Result), "extern"):
		return "a function without a body"
	case hasWord(s.Prefixes, "async") || yields(s.Body):
		return "an async def or a generator"
	case hasWord(s.Prefixes, "comptime") || hasWord(s.Prefixes, "define"):
		return "a compile-time function"
	case slices.ContainsFunc(s.Params, func(p *syntax.Param) bool { return p.Variadic || p.Keywords || p.Move }):
		return "a function that has *args or a 'move' parameter"
	}
	return ""
}

// withoutHooks reports the hooks of a method or a nested function, and returns its other decorators.
func (c *context) withoutHooks(decorators []syntax.Expr) []syntax.Expr {
	return slices.DeleteFunc(decorators, func(x syntax.Expr) bool {
		if !c.isHook(x) {
			return false
		}
		c.Diagnostics.Errorf("attribute", x.Range(), "a hook decorates only a function at the top level of a module")
		return true
	})
}

// call checks the wrapper's only expression.
func (h *hooked) call(c *context, _ *syntax.Call, _ types.Type) typed.Expr {
	span, result := h.name.Span, c.fn.result
	isPlainData := func(t types.Type) bool { return t == types.Void || !types.IsClass(t) && !c.Lifecycle(t).Drops }
	if result == nil || !isPlainData(result) {
		return c.fail("attribute", h.hooks[0].Range(), "a hook may skip the body, so %s must declare a result that is plain data, or none", h.name.ID)
	}
	var s, outermost steps
	run := hookRun{name: h.name.ID, args: null(types.VoidPointer, span), result: null(types.VoidPointer, span)}
	var value typed.Expr
	if result != types.Void {
		value = c.keep(&s, c.zeroBits(result, span))
		run.result = addr(value)
	}
	run.runBody = func(args []typed.Expr) typed.Stmt {
		args = slices.Clone(args)
		for i, p := range c.fn.params {
			if heldArray(p.typ) {
				args[i] = deref(args[i])
			}
		}
		call := c.apply(funcAt(h.body, span), arguments(args...), span, result)
		if value == nil || isBad(call) {
			return eval(call)
		}
		return set(value, call)
	}

	params := c.hookedParameters(span)
	running := &typed.GlobalVar{Node: at(types.Bool, span), Global: h.running}
	outermost.add(set(running, boolConst(true, span)), &typed.Defer{Span: span, Body: steps{set(running, boolConst(false, span))}})
	if len(params) > 0 {
		record := c.tupleOf(params, nil, span)
		if isBad(record) {
			return record
		}
		record = c.keep(&outermost, record)
		run.args = addr(record)
		run.values, _ = c.elementsOf(record)
	}
	outermost.add(c.runHooks(run, h.hooks))
	s.add(&typed.If{Span: span, Cond: running, Then: steps{run.runBody(c.hookedParameters(span))}, Else: outermost})
	if value == nil {
		return s.done(span)
	}
	return s.then(value)
}

// zeroBits is zeroValue without the defaults of fields.
func (c *context) zeroBits(t types.Type, span source.Span) typed.Expr {
	if types.IsAggregate(t) {
		return &typed.Composite{Node: at(t, span)}
	}
	return c.zeroValue(t, span)
}

// hookedParameters returns the function's parameters as C would get them: an object or an array is a pointer.
func (c *context) hookedParameters(span source.Span) []typed.Expr {
	var values []typed.Expr
	for _, p := range c.fn.params {
		e := c.value(nameAt(p.syntax.Name.ID, span), nil)
		if p.local.IsReference() && !isBad(e) {
			e = addr(e)
		}
		values = append(values, e)
	}
	return values
}

// hookRun is what the hooks of one call share.
type hookRun struct {
	name         string       // of the function
	args, result typed.Expr   // pointers, or None
	values       []typed.Expr // the places in *args
	runBody      func(args []typed.Expr) typed.Stmt
}

// runHooks runs the body inside some hooks.
func (c *context) runHooks(run hookRun, hooks []syntax.Expr) typed.Stmt {
	if len(hooks) == 0 {
		return run.runBody(run.values)
	}
	var s steps
	span := hooks[0].Range()
	hook, options := c.hookAndOptions(&s, hooks[0])
	if isBad(hook, options) {
		return block()
	}
	scratch := addr(c.keep(&s, c.zeroValue(types.Array{Elem: types.Uint64, Len: scratchWords}, span)))
	phase := func(n int64) typed.Expr {
		args := []typed.Expr{scratch, textConst(run.name, span), number(n, span), run.args, run.result, options}
		return c.apply(hook, arguments(args...), span, nil)
	}
	runs := c.keep(&s, phase(0))
	s.add(&typed.Defer{Span: span, Body: steps{eval(phase(1))}})
	again, done := &typed.Label{}, &typed.Label{}
	loop := steps{again, when(compare("<=", runs, intConst(types.Int32, 0, span)), jump(done))}
	loop.add(increment(runs, -1)...)
	loop.add(block(c.runHooks(run, hooks[1:])), jump(again), done)
	s.add(&typed.Region{Span: span, Loop: true, Body: loop})
	return &typed.Block{Span: span, Body: s}
}

// hookAndOptions returns the function of @hook or @hook(options…), and the address of the options or None.
func (c *context) hookAndOptions(s *steps, x syntax.Expr) (hook, options typed.Expr) {
	span := x.Range()
	outside := c.in(c.scope.module.scope) // the function's parameters hide nothing from its decorators
	options = null(types.VoidPointer, span)
	call, isCall := x.(*syntax.Call)
	if isCall {
		x = call.Fun
	}
	if isCall && len(call.Args) > 0 {
		options = outside.hookOptions(s, call)
	}
	hook = outside.expr(x, nil)
	if !isBad(hook) && !c.hasHookSignature(hook) {
		hook = c.fail("type", x.Range(), "a decorator with six parameters is a hook, and must take %s", hookSignature)
	}
	return hook, options
}

func (c *context) hookOptions(s *steps, call *syntax.Call) typed.Expr {
	if !c.arity(call, "a hook", 0, len(call.Args)) {
		return c.bad(call.Span)
	}
	values := make([]typed.Expr, len(call.Args))
	for i, arg := range call.Args {
		values[i] = c.constant(arg.Value, nil)
	}
	record := c.tupleOf(values, nil, call.Span)
	if isBad(record) {
		return record
	}
	return addr(c.keep(s, record))
}

func (c *context) hasHookSignature(hook typed.Expr) bool {
	ref, isFunction := hook.(*funcRef)
	if !isFunction || ref.decl.isGeneric() {
		return false
	}
	f := c.instantiate(ref.decl, nil, nil, nil, ref.Span)
	if f == nil || f.Async || len(f.params) != hookArity {
		return false
	}
	leadsTo := func(i int, t types.Type) bool { return isDataPointer(f.params[i].typ) && elemOf(f.params[i].typ) == t }
	takesPointers := leadsTo(0, types.Void) && leadsTo(3, types.Void) && leadsTo(4, types.Void) && leadsTo(5, types.Void)
	return takesPointers && leadsTo(1, types.Char) && f.params[2].typ == types.Int32 && f.result == types.Int32
}
