package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

func (c *context) exceptionType(span source.Span) *types.Record {
	r, _ := c.libraryType("builtins", "Exception", span).(*types.Record)
	c.link(r)
	return r
}

// exceptionClass returns t if it is a class that can be raised, and otherwise reports it.
func (c *context) exceptionClass(t types.Type, span source.Span) *types.Record {
	if r := recordOf(t); c.link(t) != nil && r != nil && r.Inherits(c.exceptionType(span)) {
		return r
	} else if t != types.Invalid && (c.named[t] == nil || !c.named[t].faulty) {
		c.errorf("type", span, "%s is not an exception: it does not derive from Exception", t)
	}
	c.broken = true
	return nil
}

func (c *context) raiseStmt(out *steps, s *syntax.Raise) {
	defer func() { c.flow = unreachable }()
	if s.Cause != nil && !isKeyword(s.Cause, "None") {
		if cause := c.value(s.Cause, nil); c.exceptionClass(objectType(cause.Type()), cause.Range()) != nil {
			out.add(eval(addr(c.object(cause))))
		}
	}
	if s.Value == nil && len(c.handling) == 0 {
		c.errorf("flow", s.Span, "a bare raise must be inside an except block")
		return
	} else if s.Value == nil {
		out.add(c.reraise(c.handling[len(c.handling)-1], s.Span))
		return
	}
	if name, ok := s.Value.(*syntax.Name); ok {
		v, _ := c.lookup(name.ID).(*variable)
		if i := slices.IndexFunc(c.handling, func(h *variable) bool { return v != nil && h.key == v.key }); i >= 0 {
			out.add(c.reraise(c.handling[i], s.Span))
			return
		}
	}
	e := c.expr(s.Value, nil)
	if _, isType := e.(*typeRef); isType {
		e = c.apply(e, nil, e.Range(), nil)
	}
	out.add(c.raise(c.asValue(e, nil), s.Span))
}

// raise moves or copies an exception to the heap, or takes over one made with new, and raises it.
func (c *context) raise(e typed.Expr, span source.Span) typed.Stmt {
	if c.exceptionClass(objectType(e.Type()), e.Range()) == nil {
		return block()
	}
	_, made := newOf(e)
	if object := c.object(e); !made && (isExact(object) || typed.IsTemporary(object)) {
		e = c.allocate(c.owned(object), nil, span)
	} else if !made {
		e = c.cloned(c.owned(object), span)
	}
	var s steps
	p := c.keep(&s, c.convert(e, pointerTo(c.exceptionType(span))))
	where := c.member(trusted(p), nameAt("where", span), span)
	s.add(when(isNull(where), set(where, &typed.Where{Node: at(types.Str, span)})), &typed.Raise{Span: span, X: p})
	return &typed.Block{Span: span, Body: s}
}

// cloned copies an exception to the heap as the class that it turns out to have.
func (c *context) cloned(object typed.Expr, span source.Span) typed.Expr {
	result := pointerTo(c.exceptionType(span))
	value := c.box(deref(liveAddr(object)), c.any)
	return c.dispatchOn(value, "copy to raise", c.keyOf(object.Type()), nil, result, span, c.mayHold(object.Type()), func(c *context, e typed.Expr, _ []typed.Expr) steps {
		return steps{c.returning(c.allocate(e, nil, span), span)}
	})
}

func (c *context) raising(class, message string, span source.Span) typed.Stmt {
	return c.raise(c.callLibrary("builtins", class, span, textConst(message, span)), span)
}

// reraise takes the exception back from its handler.
func (c *context) reraise(handled *variable, span source.Span) typed.Stmt {
	var s steps
	caught := varOf(handled.local, span)
	p := c.keep(&s, caught)
	s.add(set(caught, null(caught.T, span)), &typed.Raise{Span: span, X: p, Again: true})
	return &typed.Block{Span: span, Body: s}
}

// catcher is one handler. Its body is given the variable that owns the exception.
type catcher struct {
	class  types.Type
	others []types.Type
	body   func(caught *variable) []typed.Stmt

	sparesInterrupts bool // it names Exception, which in Python is not the base of all
}

func (c *context) catching(body, otherwise []typed.Stmt, span source.Span, handlers ...catcher) typed.Stmt {
	base := c.exceptionType(span)
	caught := &variable{local: c.hidden(pointerTo(base), span)}
	p := varOf(caught.local, span)
	try := &typed.Try{Span: span, Body: body, Else: otherwise, Caught: caught.local}
	rest := &try.Handler
	for _, h := range handlers {
		test := typed.Expr(boolConst(false, span))
		for _, class := range append(h.others, h.class) {
			if class == base {
				test = or(test, pick(h.sparesInterrupts, not(c.isInterrupt(p)), typed.Expr(boolConst(true, span))))
			} else if class != types.Invalid {
				test = or(test, c.isInstance(trusted(p), class, span))
			}
		}
		free := &typed.Defer{Span: span, Body: []typed.Stmt{when(not(isNull(p)), eval(directCall(c.Discard(), span, p)))}}
		handler := &typed.If{Span: span, Cond: test, Then: append([]typed.Stmt{free}, h.body(caught)...)}
		*rest, rest = []typed.Stmt{handler}, &handler.Else
	}
	*rest = []typed.Stmt{&typed.Raise{Span: span, X: p, Again: true}}
	return try
}

// isInterrupt tests whether an exception is one that only asks some code to stop, as a cancellation does.
func (c *context) isInterrupt(p typed.Expr) typed.Expr {
	isMarked := func(r *types.Record) bool { return r.Role == types.Interrupt }
	q := c.query("is an interrupt", key{}, c.exceptionType(p.Range()), func(t types.Type) typed.Expr {
		return answerIf(slices.ContainsFunc(recordOf(t).MRO, isMarked))
	})
	return &typed.Test{Node: at(types.Bool, p.Range()), Query: q, Number: part(trusted(p), typed.NumberField)}
}

// interrupted returns what holds if the statements checked since entry were cut short anywhere.
func (c *context) interrupted(entry flow, moves int) flow {
	for _, v := range c.moves[moves:] {
		entry.set(v, false)
	}
	return entry
}

func (c *context) tryStmt(out *steps, s *syntax.Try) {
	c.loosen([]syntax.Stmt{s})
	c.linter().Handlers(s)
	moves := len(c.moves)
	body, entry := c.tryBody(s)
	raised := c.interrupted(entry, moves)
	otherwise := c.stmts(s.Else)
	after := c.flow
	handlers := make([]catcher, len(s.Handlers))
	for i, h := range s.Handlers {
		handlers[i] = c.handler(h, raised, &after)
	}
	if len(handlers) > 0 {
		body = []typed.Stmt{c.catching(body, otherwise, s.Span, handlers...)}
	}
	if s.Finally != nil {
		c.flow = c.interrupted(entry, moves)
		c.finishing++
		body = []typed.Stmt{&typed.Defer{Span: s.Span, Body: c.stmts(s.Finally)}, block(body...)}
		c.finishing--
		for _, v := range c.variables {
			if c.has(v) && !entry.has(v) {
				after.set(v, true)
			}
		}
		after.dead = after.dead || c.dead
	}
	c.flow = after
	out.add(&typed.Block{Span: s.Span, Body: body})
}

func (c *context) handler(h *syntax.Handler, entry flow, after *flow) catcher {
	base := c.exceptionType(h.Span)
	classes := []types.Type{base}
	if h.Type != nil {
		list, isTuple := sequenceItems(h.Type)
		if !isTuple || len(list) == 0 {
			list = []syntax.Expr{h.Type}
		}
		classes = c.valueTypes(list)
	}
	var shared *types.Record // the nearest class that covers them all
	sparesInterrupts := h.Type != nil
	for i, t := range classes {
		r := c.exceptionClass(t, h.Span)
		if r == nil {
			classes[i], r = types.Invalid, base
		} else if r.Role == types.AnyException {
			classes[i], r, sparesInterrupts = base, base, false
		}
		c.warnOfUnraised(r, h.Span)
		shared = cmp.Or(shared, r)
		shared = shared.MRO[slices.IndexFunc(shared.MRO, func(b *types.Record) bool { return r.Inherits(b) && b.Inherits(base) })]
	}
	return catcher{class: classes[0], others: classes[1:], sparesInterrupts: sparesInterrupts, body: func(caught *variable) []typed.Stmt {
		var s steps
		var v *variable
		handled := &variable{local: caught.local}
		if c.flow = entry; h.Name != nil {
			v = c.newLocal(h.Name)
			c.giveType(v, spec{typ: shared})
			c.store(&s, v, h.Name, trusted(retype(varOf(caught.local, h.Name.Span), pointerTo(shared))), nil)
			handled.key = v.key
		}
		c.handling = append(c.handling, handled)
		s.add(c.stmts(h.Body)...)
		if c.handling = c.handling[:len(c.handling)-1]; v != nil {
			c.end(v, "the end of its except block", h.Name.Span)
		}
		*after = join(*after, c.flow)
		return s
	}}
}

// newLocal declares a name that is a local even at the top level.
func (c *context) newLocal(name *syntax.Name) *variable {
	v := &variable{name: name.ID, span: name.Span, local: &typed.Local{Name: name.ID, Span: name.Span, Func: c.fn.Func}}
	c.register(v, c.home)
	c.useCell(v)
	return v
}

func (c *context) deferStmt(out *steps, s *syntax.Defer) {
	entry, deferring := c.flow, c.deferring
	c.deferring, c.narrowed = true, nil
	c.pushExit("defer")
	out.add(&typed.Defer{Span: s.Span, Body: c.stmts(s.Body)})
	c.popExit()
	c.flow, c.deferring = entry, deferring
}

func (c *context) withStmt(out *steps, s *syntax.With, items []syntax.WithItem) {
	if len(items) == 0 {
		out.add(c.stmts(s.Body)...)
		return
	}
	var body, inner steps
	if c.isUnsafeMark(items[0]) {
		if c.Safety != nil {
			c.Safety.Allow(s.Span)
		}
		c.withStmt(&inner, s, items[1:])
		out.add(&typed.Block{Span: s.Span, Body: inner})
		return
	}
	span := items[0].X.Range()
	manager := c.object(c.managerOf(&body, items[0].X))
	c.noteClosed(manager)
	manager = c.hold(&body, manager)
	call, enterName, exitName := c.callMethod, "__enter__", "__exit__"
	if s.Async {
		call, enterName, exitName = c.awaitMethod, "__aenter__", "__aexit__"
	} else if t := objectType(manager.Type()); c.method(t, enterName) == nil && c.method(t, "__aenter__") != nil {
		manager = c.fail("type", span, "entering a %s may wait, so write 'async with'", t)
	}
	leave := func(args ...typed.Expr) typed.Expr { return call(manager, exitName, span, args...) }
	entered := call(manager, enterName, span)
	if items[0].Target != nil {
		c.bindTarget(&body, items[0].Target, entered, true)
	} else {
		body.add(eval(entered))
	}
	entry, moves := c.flow, len(c.moves)
	c.withStmt(&inner, s, items[1:])
	if exit := c.method(manager.Type(), exitName); isBad(entered) {
		return
	} else if exit == nil || len(exit.params()) == 0 {
		body.add(&typed.Defer{Span: span, Body: []typed.Stmt{eval(leave())}}, block(inner...))
	} else if c.exitWithException(&body, leave, inner, span) {
		c.flow = join(c.flow, c.interrupted(entry, moves))
	}
	out.add(&typed.Block{Span: s.Span, Body: body})
}

// exitWithException calls an __exit__ that takes Python's parameters: the name of the exception's class,
// the exception and None. It reports whether __exit__ can suppress the exception.
func (c *context) exitWithException(out *steps, leave func(...typed.Expr) typed.Expr, body steps, span source.Span) (suppresses bool) {
	base := c.exceptionType(span)
	none := null(types.VoidPointer, span)
	failed := c.keep(out, boolConst(false, span))
	exit := leave(null(types.Str, span), null(pointerTo(base), span), none)
	suppresses = exit.Type() == types.Bool
	out.add(&typed.Defer{Span: span, Body: []typed.Stmt{when(not(failed), eval(exit))}})
	out.add(c.catching(body, nil, span, catcher{class: base, body: func(caught *variable) []typed.Stmt {
		p := varOf(caught.local, span)
		exit := leave(c.dynamicName(trusted(p)), p, none)
		if suppresses {
			return []typed.Stmt{set(failed, boolConst(true, span)), when(not(exit), c.reraise(caught, span))}
		}
		return []typed.Stmt{set(failed, boolConst(true, span)), eval(exit), c.reraise(caught, span)}
	}}))
	return suppresses
}

func (k *Checker) exceptionHelper(name string, write func(c *context, e typed.Expr, span source.Span) typed.Expr) *typed.Func {
	c := k.declaring(k.library("builtins").scope, nil)
	base := c.exceptionType(source.Span{})
	f := c.helper(name, key{}, []types.Type{pointerTo(base)}, types.Void, base.Span, func(c *context, args []typed.Expr) steps {
		return steps{eval(write(c, args[0], base.Span))}
	})
	f.Library, f.Sealed = true, true
	return f
}

// Discard returns a function that takes an exception and destroys it.
func (k *Checker) Discard() *typed.Func {
	f := k.exceptionHelper("discard exception", func(c *context, e typed.Expr, span source.Span) typed.Expr { return c.destroy(e, nil, span) })
	f.Role = ir.RoleDiscard
	return f
}

// Uncaught returns a function that takes an exception and panics.
func (k *Checker) Uncaught() *typed.Func {
	f := k.exceptionHelper("uncaught exception", func(c *context, p typed.Expr, span source.Span) typed.Expr {
		e := trusted(p)
		message := c.asValue(c.member(e, nameAt("message", span), span), nil)
		if c.method(e.T, "__str__") != nil {
			message = c.callMethod(e, "__str__", span)
		}
		return c.callLibrary("_runtime", "fail_uncaught", span, c.member(e, nameAt("where", span), span), c.dynamicName(e), message)
	})
	f.NoReturn, f.Cold = true, true
	return f
}

// Runtime returns a function of the run-time library.
func (k *Checker) Runtime(name string) *typed.Func { return k.LibraryFunc("_runtime", name) }

// LibraryFunc returns a function of the library that is not generic.
func (k *Checker) LibraryFunc(module, name string) *typed.Func {
	id := k.keyOf(module, name)
	if k.memo.helpers[id] == nil {
		c := k.declaring(k.library("builtins").scope, nil)
		k.memo.helpers[id] = c.instantiate(c.libraryName(module, name, source.Span{}).(*funcRef).decl, nil, nil, nil, source.Span{}).Func
	}
	return k.memo.helpers[id]
}

// LibraryGlobal returns a variable of the library.
func (k *Checker) LibraryGlobal(module, name string) *typed.Global {
	v := k.library(module).scope.names[name].(*variable)
	k.settleGlobal(v)
	return v.global
}
