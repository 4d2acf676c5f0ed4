package lint

import (
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
)

// This file warns of calls that may read a variable before the line that assigns it, and would find it zero.

// NestedCall checks a call of a nested function. IsUnassigned tells of the variables around it.
func (l Linter) NestedCall(name string, callee *resolve.Scope, span source.Span, isUnassigned func(string) bool) {
	for _, free := range callee.FreeNames() {
		if !callee.Assigns(free) && isUnassigned(free) {
			l.Out.Warnf("flow", span, "%s may read %s, which is not assigned yet", name, free)
		}
	}
}

// TopCall is a call of one of the user's functions at a module's top level.
type TopCall struct {
	Callee       *typed.Func
	Span         source.Span
	IsUnassigned func(*typed.Global) bool
}

// TopCalls follows the calls of a module's top level, in order. The first to reach a function has the least assigned.
func (l Linter) TopCalls(calls []TopCall) {
	reached := map[*typed.Func]bool{}
	for _, call := range calls {
		reported := map[*typed.Global]bool{}
		for queue := []*typed.Func{call.Callee}; len(queue) > 0; queue = queue[1:] {
			if reached[queue[0]] {
				continue
			}
			reached[queue[0]] = true
			callees, reads := usesOf(queue[0])
			queue = append(queue, callees...)
			for _, read := range reads {
				if !reported[read.Global] && call.IsUnassigned(read.Global) {
					reported[read.Global] = true
					l.Out.Warnf("flow", call.Span, "this may read %s, which is not assigned yet", read.Global.Variable).Note(read.Span, "it is read here")
				}
			}
		}
	}
}

// usesOf returns the user's functions that a function calls, and its uses of globals.
func usesOf(f *typed.Func) (callees []*typed.Func, globals []*typed.GlobalVar) {
	typed.WalkAll(f.Body, func(part typed.Tree) bool {
		switch part := part.(type) {
		case *typed.Call:
			if part.Func != nil && !part.Func.Library {
				callees = append(callees, part.Func)
			}
		case *typed.GlobalVar:
			globals = append(globals, part)
		}
		return true
	})
	return callees, globals
}
