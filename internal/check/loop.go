package check

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// exit is a loop or a match that jumps can leave.
type exit struct {
	kind             string // "for", "while", "match", or "defer" for a block that they cannot
	done, next       *typed.Label
	broke, continued flow
	variables        int // how many the function had before it
}

func (c *context) pushExit(kind string) *exit {
	e := &exit{kind: kind, done: &typed.Label{}, next: &typed.Label{}, broke: unreachable, continued: unreachable, variables: len(c.variables)}
	c.exits = append(c.exits, e)
	return e
}

func (c *context) popExit() { c.exits = c.exits[:len(c.exits)-1] }

func (c *context) jumpStmt(out *steps, s *syntax.Jump) {
	if s.Word == "pass" {
		return
	}
	kinds := map[string][]string{
		"break": {"for", "while", "match", "switch"}, "break for": {"for"}, "break while": {"while"},
		"continue": {"for", "while"}, "fallthrough": {"switch"},
	}[s.Word]
	for i, e := range slices.Backward(c.exits) {
		if e.kind == "defer" {
			break
		} else if !slices.Contains(kinds, e.kind) {
			continue
		}
		to := e.done
		if s.Word == "continue" || s.Word == "fallthrough" {
			to, e.continued = e.next, join(e.continued, c.flow)
		} else {
			e.broke = join(e.broke, c.flow)
		}
		if loop := slices.IndexFunc(c.exits[:i], func(e *exit) bool { return e.kind == "for" || e.kind == "while" }); s.Word == "break" && loop >= 0 && (e.kind == "match" || e.kind == "switch") {
			c.warnf("python", s.Span, "this break leaves only the %s, not the loop around it", e.kind).Hint("write 'break for' or 'break while' to leave the loop")
		}
		out.add(&typed.Goto{Span: s.Span, Label: to})
		c.flow = unreachable
		return
	}
	c.errorf("flow", s.Span, "'%s' must be inside a %s", s.Word, cmp.Or(map[string]string{"break": "loop, a match or a switch", "continue": "loop"}[s.Word], kinds[0]))
}

// cursor is a way through something that can be iterated. Its setup has been added to the enclosing block.
type cursor struct {
	advance func(exhausted *typed.Label) []typed.Stmt // readies the item, or jumps
	item    typed.Expr
	step    []typed.Stmt
	surely  bool       // there is a first item
	count   typed.Expr // how many items there are, as an ssize_t that is only a hint; or nil
}

// loop assembles a loop. Head checks what starts each round, and returns what holds when there are no more.
// Surely says that there is a first round.
func (c *context) loop(kind string, surely bool, head func(s *steps, exhausted *typed.Label) flow, body, otherwise func() []typed.Stmt, step []typed.Stmt) typed.Stmt {
	entry, moves := c.flow, len(c.moves)
	top, exhausted := &typed.Label{}, &typed.Label{}
	var round steps
	after := head(&round, exhausted)
	e := c.pushExit(kind)
	round.add(body()...)
	c.popExit()
	again := join(c.flow, e.continued)
	for _, v := range c.moves[moves:] {
		if entry.has(v) && !again.has(v) && !entry.dead && v.endedWith == "move" {
			c.errorf("flow", v.endedAt, "%s is moved in a loop, so the next round would have nothing to move", v.name).Hint("pass %s.copy(), or make it inside the loop", v.name)
		}
		if !again.has(v) {
			after.set(v, false)
		}
	}
	if c.flow = after; surely {
		c.flow = again
	}
	inner := &typed.Region{Loop: true, Body: slices.Concat([]typed.Stmt{top, block(round...), e.next}, step, []typed.Stmt{jump(top)})}
	region := &typed.Region{Body: []typed.Stmt{inner, exhausted, block(otherwise()...), e.done}}
	c.flow = join(c.flow, e.broke)
	return region
}

func (c *context) whileStmt(out *steps, s *syntax.While) {
	c.loosen(s.Body)
	head := func(round *steps, exhausted *typed.Label) flow {
		cond, yes, no := c.condition(s.Cond)
		round.add(&typed.If{Span: s.Cond.Range(), Cond: not(cond), Then: []typed.Stmt{jump(exhausted)}})
		c.flow = yes
		return no
	}
	out.add(c.loop("while", false, head, func() []typed.Stmt { return c.stmts(s.Body) }, func() []typed.Stmt { return c.stmts(s.Else) }, nil))
}

func (c *context) forStmt(out *steps, s *syntax.For) {
	if s.Comptime {
		c.unrolledFor(out, s)
		return
	}
	var setup steps
	cur := c.iterateClause(&setup, s.Iter, s.Async)
	c.loosen(s.Body)
	setup.add(c.forEach(cur, s.Target, func() []typed.Stmt { return c.stmts(s.Body) }, func() []typed.Stmt { return c.stmts(s.Else) }))
	out.add(&typed.Block{Span: s.Span, Body: setup})
}

func nothing() []typed.Stmt { return nil }

func (c *context) forEach(cur cursor, target syntax.Expr, body, otherwise func() []typed.Stmt) typed.Stmt {
	head := func(round *steps, exhausted *typed.Label) flow {
		entry := c.flow
		round.add(cur.advance(exhausted)...)
		c.bindTarget(round, target, cur.item, true)
		entry.narrowed = c.narrowed
		return entry
	}
	return c.loop("for", cur.surely, head, body, otherwise, cur.step)
}

// unrolledFor checks the body of a comptime for once for each item, with variables of its own.
func (c *context) unrolledFor(out *steps, s *syntax.For) {
	var setup steps
	e := c.pushExit("for")
	region := &typed.Region{Span: s.Span}
	home := c.home
	c.noteChoice(s, s.Else)
	for _, item := range c.constantItems(&setup, s.Iter) {
		c.noteChoice(s, s.Body)
		if c.unrolled++; c.unrolled > maxUnrolled {
			c.errorf("limit", s.Iter.Range(), "comptime for unrolls at most %d rounds in one function", maxUnrolled)
			break
		}
		round := c.in(c.scope.child())
		c.home, e.next, e.continued = round.scope, &typed.Label{}, unreachable
		var body steps
		round.bindConstant(&body, s.Target, item)
		body.add(round.stmts(s.Body)...)
		region.Body = append(region.Body, block(body...), e.next)
		if c.flow = join(c.flow, e.continued); c.broken && c.diagnostics.HasErrors() {
			break
		}
	}
	c.home = home
	c.popExit()
	region.Body = append(region.Body, block(c.stmts(s.Else)...), e.done)
	c.flow = join(c.flow, e.broke)
	out.add(block(append(setup, region)...))
}

func (c *context) bindConstant(out *steps, target syntax.Expr, item typed.Expr) {
	if targets, ok := sequenceItems(target); ok {
		parts := c.partsOf(out, item, nil)
		if len(parts) != len(targets) {
			c.unpack(out, target, item, true)
			return
		}
		for i, x := range targets {
			c.bindConstant(out, x, parts[i])
		}
		return
	}
	name, isName := target.(*syntax.Name)
	if _, isType := item.(*typeRef); isName && (isType || typed.IsConstant(item)) {
		c.scope.bind(name.ID, item)
	} else {
		c.bindTarget(out, target, item, true)
	}
}

// maxUnrolled bounds the rounds of comptime for in one function.
const maxUnrolled = 100_000

// constantItems returns what a comptime for yields.
func (c *context) constantItems(setup *steps, x syntax.Expr) []typed.Expr {
	span := x.Range()
	if items, ok := sequenceItems(x); ok {
		list := make([]typed.Expr, len(items))
		for i, item := range items {
			list[i] = c.constant(item, nil)
		}
		return list
	}
	switch call, name := c.iterationCall(x); name {
	case "range":
		return c.constantRange(call)
	case "reversed":
		list := c.constantItems(setup, call.Args[0].Value)
		slices.Reverse(list)
		return list
	case "enumerate", "zip":
		return c.constantGroups(setup, call, name)
	}
	e := c.peek(x)
	if recordOf(e.Type(), types.Tuple) != nil && !typed.IsConstant(e) {
		e = c.hold(setup, c.value(x, nil))
	} else {
		e = c.constant(x, nil)
	}
	list, ok := c.elementsOf(e)
	if !ok && !isBad(e) {
		c.errorf("comptime", span, "comptime for cannot unroll a value of type %s", e.Type())
	}
	return list
}

func (c *context) constantRange(call *syntax.Call) []typed.Expr {
	bounds := []int64{0, 0, 1}
	for i, arg := range call.Args {
		n, ok := constInt(c.convert(c.constant(arg.Value, nil), types.Int64))
		if !ok {
			return nil
		} else if len(call.Args) == 1 {
			i++
		}
		bounds[i] = n.Int64()
	}
	var list []typed.Expr
	for i := bounds[0]; bounds[2] >= 0 && i < bounds[1] || bounds[2] < 0 && i > bounds[1]; i += bounds[2] {
		if list = append(list, exactInt(big.NewInt(i), call.Span)); len(list) > maxUnrolled {
			c.errorf("limit", call.Span, "comptime for unrolls at most %d rounds", maxUnrolled)
			return nil
		}
	}
	return list
}

func (c *context) constantGroups(setup *steps, call *syntax.Call, name string) []typed.Expr {
	var columns [][]typed.Expr
	if name == "enumerate" {
		items, start := c.constantItems(setup, call.Args[0].Value), int64(0)
		if len(call.Args) > 1 {
			start, _ = c.count(call.Args[1].Value, "the start")
		}
		columns = [][]typed.Expr{make([]typed.Expr, len(items)), items}
		for i := range items {
			columns[0][i] = number(start+int64(i), call.Span)
		}
	} else {
		for _, arg := range call.Args {
			columns = append(columns, c.constantItems(setup, arg.Value))
		}
	}
	list := make([]typed.Expr, len(slices.MinFunc(columns, func(a, b []typed.Expr) int { return len(a) - len(b) })))
	for i := range list {
		group := &several{Node: at(marker("tuple"), call.Span)}
		for _, column := range columns {
			group.parts = append(group.parts, column[i])
		}
		list[i] = group
	}
	return list
}

// elementsOf returns the parts of a tuple, or the elements of a constant array or slice.
func (c *context) elementsOf(e typed.Expr) ([]typed.Expr, bool) {
	if group, ok := e.(*several); ok {
		return group.parts, true
	}
	var list []typed.Expr
	switch t := e.Type().(type) {
	case *types.Record:
		for _, f := range t.Fields {
			list = append(list, part(e, f))
		}
		return list, t.Kind == types.Tuple
	case types.Slice:
		array := constantArray(e)
		if array == nil {
			return nil, typed.IsConstant(e)
		}
		return c.elementsOf(array)
	case types.Array:
		for i := range min(t.Len, maxUnrolled) {
			list = append(list, c.element(e, number(i, e.Range()), e.Range()))
		}
		return list, t.Len <= maxUnrolled
	}
	return nil, false
}
