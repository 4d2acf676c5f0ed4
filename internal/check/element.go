package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/typed"
)

// This file keeps the address of a container's element from being taken before a call that may move it.

// elementCall returns the call that finds an element of a library container, if p is one.
func elementCall(p typed.Expr) *typed.Call {
	if seq, ok := p.(*typed.Seq); ok {
		return elementCall(seq.X)
	}
	if call, ok := p.(*typed.Call); ok && call.Func != nil && call.Func.Library && strings.Contains(call.Func.Display, ".__at__") {
		return call
	}
	return nil
}

// inElement reports whether a place is an element of a container, or part of one.
func inElement(e typed.Expr) bool {
	d, ok := root(e).(*typed.Deref)
	return ok && elementCall(d.X) != nil
}

// holdPath is holdPlace, where an element of a container is found anew each time.
func (c *context) holdPath(s *steps, e typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.Field:
		return &typed.Field{Node: e.Node, X: c.holdPath(s, e.X), Field: e.Field, Offset: e.Offset}
	case *typed.Index:
		if heldArray(e.X.Type()) {
			return &typed.Index{Node: e.Node, X: c.holdPath(s, e.X), Index: c.hold(s, e.Index)}
		}
	case *typed.Deref:
		if seq, ok := e.X.(*typed.Seq); ok {
			s.add(seq.Body...)
			return c.holdPath(s, &typed.Deref{Node: e.Node, X: seq.X, Trusted: e.Trusted})
		}
		if call := elementCall(e.X); call != nil {
			again := *call
			again.Args, again.Order = []typed.Expr{addr(c.holdPath(s, deref(call.Args[0]))), c.snapshot(s, call.Args[1])}, nil
			return &typed.Deref{Node: e.Node, X: &again, Trusted: e.Trusted}
		}
	}
	return c.holdPlace(s, e)
}

// findElementsLast delays, for a call such as nodes[i].add(build()), finding the element until the other
// arguments have run. Its index is still evaluated in its turn.
func (c *context) findElementsLast(call *typed.Call) {
	if call.Query != nil || len(call.Args) < 2 || c.scope.module.Library || !slices.ContainsFunc(call.Args, isElementAddress) && setdefaultCall(call.Args[0]) == nil {
		return
	}
	order := call.Order
	for i := len(order); i < len(call.Args); i++ {
		order = append(order, i)
	}
	var before steps
	var early, late []int
	for n, i := range order {
		if arg := call.Args[i]; isElementAddress(arg) && slices.ContainsFunc(order[n+1:], func(j int) bool { return runsCode(call.Args[j]) }) {
			call.Args[i], late = retype(addr(c.holdPath(&before, placeAt(arg))), arg.Type()), append(late, i)
		} else if again := c.repeatedSetdefault(&before, arg, order[n+1:], call); again != nil {
			call.Args[i], late = again, append(late, i)
		} else {
			call.Args[i], early, before = before.then(arg), append(early, i), nil
		}
	}
	call.Order = append(early, late...)
}

// setdefaultCall returns d.setdefault(k, []), if p is the address of what that gives.
func setdefaultCall(p typed.Expr) *typed.Call {
	if !isDataPointer(p.Type()) {
		return nil
	}
	if call, ok := placeAt(p).(*typed.Call); ok && call.Func != nil && call.Func.Library && call.Order == nil && strings.Contains(call.Func.Display, "].setdefault") && typed.IsConstant(call.Args[2]) {
		return call
	}
	return nil
}

// repeatedSetdefault runs setdefault in its turn, and returns a second call that finds the element again; or nil.
func (c *context) repeatedSetdefault(before *steps, p typed.Expr, later []int, outer *typed.Call) typed.Expr {
	call := setdefaultCall(p)
	if call == nil || !slices.ContainsFunc(later, func(i int) bool { return runsCode(outer.Args[i]) }) {
		return nil
	}
	first := *call
	first.Args = []typed.Expr{addr(c.holdPath(before, deref(call.Args[0]))), c.snapshot(before, call.Args[1]), call.Args[2]}
	second := first
	before.add(eval(&first))
	return retype(addr(&second), p.Type())
}

// placeAt returns the place that a pointer is the address of.
func placeAt(p typed.Expr) typed.Expr {
	switch p := p.(type) {
	case *typed.Convert:
		if isDataPointer(p.X.Type()) {
			return placeAt(p.X)
		}
	case *typed.Addr:
		return p.X
	}
	return trusted(p)
}

func isElementAddress(e typed.Expr) bool { return isDataPointer(e.Type()) && inElement(placeAt(e)) }

// runsCode is false only for an expression that plainly changes nothing.
func runsCode(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Const, *typed.Var, *typed.GlobalVar, *typed.Static:
		return false
	case *typed.Deref:
		return runsCode(e.X)
	case *typed.Field:
		return runsCode(e.X)
	case *typed.Addr:
		return runsCode(e.X)
	case *typed.Convert:
		return runsCode(e.X)
	case *typed.Unary:
		return runsCode(e.X)
	case *typed.Binary:
		return runsCode(e.X) || runsCode(e.Y)
	case *typed.Call:
		return elementCall(e) == nil || slices.ContainsFunc(e.Args, runsCode)
	}
	return true
}
