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
	syntax  *syntax.Try
	flows   []flow       // before the first statement, and after each
	inner   []*triedBody // for each statement; nil unless it is a try
	certain flow         // what holds wherever the body is cut short
}

// tryStart is the first statements of a try, which must not raise for the sake of a read.
type tryStart struct {
	try       *syntax.Try
	length    int
	endsInTry bool // of the last statement, which is a try too, only its own start counts
	name      string
	read      source.Span
	calls     []*typed.Call
}

func (a tryStart) isLongerThan(b tryStart) bool {
	return a.length > b.length || a.length == b.length && b.endsInTry && !a.endsInTry
}

// tryFlow is what one pass over a function knows of its try statements.
type tryFlow struct {
	tried          []*triedBody
	unassignedRead map[*diag.Diagnostic][]tryStart // the starts that might mend an error
	assumedStarts  []tryStart
}

// tryBody checks the body of a try, and returns what is assigned before it can be cut short.
func (c *context) tryBody(s *syntax.Try) (body steps, certain flow) {
	tried := &triedBody{syntax: s, flows: []flow{c.flow}, certain: c.flow}
	start := c.fn.hints.tryStarts[s]
	for i, stmt := range s.Body {
		c.markReached(&body, stmt.Range())
		before, triedBefore := body, len(c.tried)
		c.stmt(&body, stmt)
		inner := triedAs(stmt, c.tried[triedBefore:])
		tried.flows, tried.inner = append(tried.flows, c.flow), append(tried.inner, inner)
		switch {
		case i+1 != start.length:
		case start.endsInTry && inner != nil:
			c.assumeStart(tried, start, before, inner.certain)
		case !c.dead:
			c.assumeStart(tried, start, body, c.flow)
		}
	}
	c.tried = append(c.tried, tried)
	return body, tried.certain
}

func triedAs(stmt syntax.Stmt, candidates []*triedBody) *triedBody {
	if i := slices.IndexFunc(candidates, func(t *triedBody) bool { return t.syntax == stmt }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// assumeStart takes what holds after the first statements of a try for certain, if only a call could leave them early.
func (c *context) assumeStart(tried *triedBody, start tryStart, statements steps, after flow) {
	if calls, mayFinish := directCallsOnly(statements); mayFinish {
		start.calls, tried.certain.assigned = calls, after.assigned
		c.assumedStarts = append(c.assumedStarts, start)
	}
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

// startsAssigning returns the shortest start that assigns a variable, with those of the tries that it ends in.
func (t *triedBody) startsAssigning(v *variable, read source.Span) []tryStart {
	assigns := func(f flow) bool { return !f.dead && f.has(v) }
	if assigns(t.flows[0]) {
		return nil
	}
	for i, inner := range t.inner {
		start := tryStart{try: t.syntax, length: i + 1, name: v.name, read: read}
		if inner != nil {
			if starts := inner.startsAssigning(v, read); starts != nil {
				start.endsInTry = true
				return append(starts, start)
			}
		}
		if assigns(t.flows[i+1]) {
			return []tryStart{start}
		}
	}
	return nil
}

// noteUnassignedRead remembers the latest try whose first statements assign the variable that an error is about.
func (c *context) noteUnassignedRead(d *diag.Diagnostic, v *variable, read source.Span) {
	for _, try := range slices.Backward(c.tried) {
		starts := try.startsAssigning(v, read)
		if starts == nil {
			continue
		}
		if c.unassignedRead == nil {
			c.unassignedRead = map[*diag.Diagnostic][]tryStart{}
		}
		c.unassignedRead[d] = starts
		return
	}
}

// settleTryStarts leaves a hint for each such error that the pass has kept.
func (c *context) settleTryStarts() {
	hints := &c.fn.hints
	for _, d := range c.diagnostics.Items {
		for _, start := range c.unassignedRead[d] {
			if !start.isLongerThan(hints.tryStarts[start.try]) {
				continue
			}
			if hints.tryStarts == nil {
				hints.tryStarts = map[*syntax.Try]tryStart{}
			}
			hints.tryStarts[start.try], hints.changed = start, true
		}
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
