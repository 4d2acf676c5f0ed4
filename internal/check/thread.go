package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds what the library's threads need of the checker.

// launch checks __launch__(run(move(job))).
func (c *context) launch(args []syntax.Expr, span source.Span) typed.Expr {
	call, isCall := c.expr(args[0], nil).(*typed.Call)
	if !isCall {
		return c.bad(span)
	}
	call.Func.Sealed, call.Launch = true, c.LibraryFunc("_thread", "send")
	return call
}

// perform checks __perform__(move(job)). It calls the job's function with its arguments, each moved out for the call.
func (c *context) perform(job typed.Expr) typed.Expr {
	r, span := recordOf(job.Type()), job.Range()
	if r == nil {
		return c.bad(span)
	}
	var s steps
	job = trusted(c.keep(&s, addr(&typed.Forget{Node: at(r, span), X: job})))
	take := func(e typed.Expr) typed.Expr { return &typed.Take{Node: at(e.Type(), span), X: e} }
	function := c.keep(&s, take(part(job, r.Fields[1])))
	values, _ := c.elementsOf(part(job, r.Fields[2]))
	for i, e := range values {
		if types.IsAggregate(e.Type()) {
			values[i] = take(e)
		}
	}
	return s.then(c.apply(function, arguments(values...), span, nil))
}

// detachException checks __detach__(), which takes the exception from the handler around it.
func (c *context) detachException(_ []syntax.Expr, span source.Span) typed.Expr {
	var s steps
	caught := varOf(c.handling[len(c.handling)-1].local, span)
	p := c.keep(&s, caught)
	s.add(set(caught, null(caught.T, span)))
	return s.then(p)
}

// Leaving returns a function that takes the exception for which threads are about to be joined, or None.
func (k *Checker) Leaving() *typed.Func { return k.LibraryFunc("_thread", "note_leaving") }

// handedArgument readies an argument for a thread. One that is borrowed becomes a pointer, or a slice.
func (c *context) handedArgument(e typed.Expr) typed.Expr {
	e, isLent := c.handed(c.genericValue(e))
	switch array, isArray := e.Type().(types.Array); {
	case isLent && isArray:
		return c.convert(e, types.Slice{Elem: array.Elem, Const: typed.QualifiersOf(e).Const})
	case isLent:
		return addr(e)
	}
	return e
}

// endThreadLocals checks __end_thread__(), which destroys this thread's own globals. It is written when all are known.
func (c *context) endThreadLocals(_ []syntax.Expr, span source.Span) typed.Expr {
	f := c.helper("end of thread", key{}, nil, types.Void, span, func(c *context, _ []typed.Expr) (s steps) {
		for _, v := range slices.Backward(c.threadLocals) {
			if c.Lifecycle(v.global.Type).Drops {
				s.add(&typed.Drop{Span: span, X: &typed.GlobalVar{Node: at(v.global.Type, span), Global: v.global}})
			}
		}
		return s
	})
	f.Library, f.Sealed = true, true
	return directCall(f, span)
}

// declareThreadLocal checks a thread_local. No code runs when a thread starts, so its value must be a constant
// or an empty container.
func (c *context) declareThreadLocal(v *variable, s spec, x syntax.Expr) {
	if !slices.Contains(c.threadLocals, v) {
		c.threadLocals = append(c.threadLocals, v)
	}
	if v.top.bindings > 1 && types.IsClass(s.typ) {
		c.errorf("declaration", v.span, "a thread_local object cannot be assigned again at the top level")
	}
	if x == nil {
		return
	}
	e := c.peek(x)
	_, isEmpty := e.(*emptyRef)
	text, isText := constText(e)
	isZero := isEmpty || isText && text == "" || e.Type() == types.None
	if !isZero && !isBad(e) && !typed.IsConstant(c.convert(e, s.typ)) {
		c.errorf("declaration", x.Range(), "a thread_local starts as a constant or an empty container, since each thread gets its own").
			Hint("make it Optional, and set it when it is first needed")
	}
}

// hasThreads reports whether the program runs where there is thread-local storage.
func (k *Checker) hasThreads() bool {
	return !k.Freestanding && k.Target.OS != "none" && k.Target.OS != "wasi"
}
