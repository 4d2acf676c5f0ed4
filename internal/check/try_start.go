package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
)

// This file lets a handler, a finally and the code after them read a name that the try assigns before anything in it
// can raise.
//
// A try is first taken to be cut short anywhere. If that leaves a read unassigned, and the first statements of the try
// assign its name, the pass leaves a hint. The next pass assumes that those statements run to their end. Whether the
// functions that they call can raise is known only when the program is whole, so ReportRaisingStarts checks that.

// triedBody is what the statements of a try have assigned.
type triedBody struct {
	syntax *syntax.Try
	flows  []flow // before the first statement, and after each
}

// tryStart is the first statements of a try, which must not raise for the sake of a read.
type tryStart struct {
	length int
	name   string
	read   source.Span
	calls  []*typed.Call
}

// unassignedRead is an error that the start of a try might mend.
type unassignedRead struct {
	tryStart
	try *syntax.Try
}

// tryFlow is what one pass over a function knows of its try statements.
type tryFlow struct {
	tried          []triedBody
	unassignedRead map[*diag.Diagnostic]unassignedRead
	assumedStarts  []tryStart
}

// tryBody checks the body of a try, and returns what is assigned before it can be cut short.
func (c *context) tryBody(s *syntax.Try) (body steps, certain flow) {
	certain = c.flow
	start := c.fn.hints.tryStarts[s]
	flows := []flow{c.flow}
	for i, stmt := range s.Body {
		c.markReached(&body, stmt.Range())
		c.stmt(&body, stmt)
		flows = append(flows, c.flow)
		if i+1 != start.length || c.dead {
			continue
		}
		if calls, mayFinish := directCallsOnly(body); mayFinish {
			start.calls, certain.assigned = calls, c.assigned
			c.assumedStarts = append(c.assumedStarts, start)
		}
	}
	c.tried = append(c.tried, triedBody{s, flows})
	return body, certain
}

// directCallsOnly returns the calls in some statements, and whether nothing but those could leave them early.
func directCallsOnly(list []typed.Stmt) (calls []*typed.Call, ok bool) {
	ok = true
	var jumps []*typed.Label
	inside := map[*typed.Label]bool{}
	typed.WalkAll(list, func(tree typed.Tree) bool {
		switch tree := tree.(type) {
		case *typed.Raise, *typed.Return, *typed.Yield:
			ok = false
		case *typed.Goto:
			jumps = append(jumps, tree.Label)
		case *typed.Label:
			inside[tree] = true
		case *typed.Call:
			isC := tree.Pointer != nil
			mayPause := !isC && tree.Func.Async
			ok = ok && tree.Query == nil && !mayPause
			if !isC {
				calls = append(calls, tree)
			}
		}
		return ok
	})
	return calls, ok && !slices.ContainsFunc(jumps, func(to *typed.Label) bool { return !inside[to] })
}

// noteUnassignedRead remembers the latest try whose first statements assign the variable that an error is about.
func (c *context) noteUnassignedRead(d *diag.Diagnostic, v *variable, read source.Span) {
	for _, try := range slices.Backward(c.tried) {
		length := slices.IndexFunc(try.flows, func(f flow) bool { return !f.dead && f.has(v) })
		if length <= 0 {
			continue
		}
		if c.unassignedRead == nil {
			c.unassignedRead = map[*diag.Diagnostic]unassignedRead{}
		}
		c.unassignedRead[d] = unassignedRead{tryStart{length: length, name: v.name, read: read}, try.syntax}
		return
	}
}

// settleTryStarts leaves a hint for each such error that the pass has kept.
func (c *context) settleTryStarts() {
	hints := &c.fn.hints
	for _, d := range c.diagnostics.Items {
		read, mayMend := c.unassignedRead[d]
		if !mayMend || read.length <= hints.tryStarts[read.try].length {
			continue
		}
		if hints.tryStarts == nil {
			hints.tryStarts = map[*syntax.Try]tryStart{}
		}
		hints.tryStarts[read.try], hints.changed = read.tryStart, true
	}
}

// ReportRaisingStarts reports each read that rests on the start of a try, if a call there can raise after all.
func (k *Checker) ReportRaisingStarts(raises func(*typed.Func) bool) {
	for _, start := range k.tryStarts {
		if i := slices.IndexFunc(start.calls, func(call *typed.Call) bool { return raises(call.Func) }); i >= 0 {
			k.Diagnostics.Errorf("flow", start.read, "%s may be read before it is assigned", start.name).
				Note(start.calls[i].Span, "this may raise first")
		}
	}
	k.tryStarts = nil
}
