package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// comprehension checks one of any kind. A generator that need not be lazy is a list.
func (c *context) comprehension(x *syntax.Comprehension, want types.Type) typed.Expr {
	kind := x.Kind
	if kind == "generator" {
		kind = "list"
	}
	wanted := c.wantedElements(kind, want)
	local := c.hidden(types.Invalid, x.Span)
	reserve := func(c *context, count typed.Expr) []typed.Stmt {
		isOneForEach := len(x.Clauses) == 1 && len(x.Clauses[0].Ifs) == 0
		if kind != "list" || !isOneForEach || local.Type == types.Invalid {
			return nil
		}
		return c.reserving(trusted(varOf(local, x.Span)), count)
	}
	loops := c.countedClauses(x.Clauses, reserve, func(c *context) []typed.Stmt {
		var values []typed.Expr
		var elements []types.Type
		for _, item := range []syntax.Expr{x.Key, x.Item} {
			if item != nil {
				hint := wanted[len(values)]
				e := c.expr(item, hint)
				if isOptionalType(e.Type()) && filtersOutNone(x.Clauses, item) {
					e = c.unwrapped(e)
				}
				if hint == nil {
					e = c.storable(c.asElement(e))
				}
				elements = append(elements, cmp.Or(hint, e.Type()))
				values = append(values, c.convert(e, elements[len(values)]))
			}
		}
		t := c.container(kind, x.Span, elements...)
		if t == types.Invalid {
			return nil
		}
		local.Type = pointerTo(t)
		c.gather(local, values)
		add := map[string]string{"list": "append", "set": "add", "dict": "__setitem__"}[kind]
		return steps{eval(c.callMethod(trusted(varOf(local, x.Span)), add, x.Item.Range(), values...))}
	})
	if local.Type == types.Invalid {
		return c.bad(x.Span)
	}
	t := elemOf(local.Type)
	return &typed.Build{Node: at(t, x.Span), Base: c.zeroValue(t, x.Span), Local: local, Body: loops}
}

// mostReserved bounds the elements that a comprehension makes room for, since an early one may raise.
const mostReserved = 1 << 22

func (c *context) reserving(list, count typed.Expr) []typed.Stmt {
	var s steps
	span := list.Range()
	count = c.hold(&s, count)
	most := intConst(count.Type(), mostReserved, span)
	return append(s, eval(c.callMethod(list, "reserve", span, choose(compare("<", count, most), count, most))))
}

// filtersOutNone reports whether an item is a field that the last condition finds not to be None, as in
// [a.b for a in xs if a.b is not None]. A plain name is narrowed as anywhere else.
func filtersOutNone(clauses []syntax.Clause, item syntax.Expr) bool {
	conditions := clauses[len(clauses)-1].Ifs
	if len(conditions) == 0 {
		return false
	}
	tested := syntax.Unparen(conditions[len(conditions)-1])
	if test, isCompare := tested.(*syntax.Compare); isCompare && slices.Equal(test.Ops, []string{"is not"}) && isKeyword(test.Operands[1], "None") {
		tested = test.Operands[0]
	}
	return isSamePath(tested, item)
}

// isSamePath reports whether two expressions of one scope are the same name, followed by the same members.
func isSamePath(x, y syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return isName(syntax.Unparen(y), x.ID)
	case *syntax.Attr:
		other, isAttr := syntax.Unparen(y).(*syntax.Attr)
		return isAttr && x.Name.ID == other.Name.ID && isSamePath(x.X, other.X)
	}
	return false
}

// clauses returns the loops of a comprehension around a body, with variables of their own.
func (c *context) clauses(list []syntax.Clause, body func(*context) []typed.Stmt) []typed.Stmt {
	return c.countedClauses(list, func(*context, typed.Expr) []typed.Stmt { return nil }, body)
}

// countedClauses also puts some statements before each loop whose count is known. They are written after the body.
func (c *context) countedClauses(list []syntax.Clause, before func(*context, typed.Expr) []typed.Stmt, body func(*context) []typed.Stmt) []typed.Stmt {
	inner, home, entry := c.in(c.scope.child()), c.home, c.flow
	inner.scope.isolated, c.home = true, inner.scope
	var nest func([]syntax.Clause) []typed.Stmt
	nest = func(list []syntax.Clause) []typed.Stmt {
		if len(list) == 0 {
			return body(inner)
		}
		var setup steps
		cur := inner.iterateClause(&setup, list[0].Iter, list[0].Async)
		loop := inner.forEach(cur, list[0].Target, func() []typed.Stmt {
			test := typed.Expr(boolConst(true, list[0].Iter.Range()))
			for _, x := range list[0].Ifs {
				cond, yes, _ := inner.condition(x)
				test, c.flow = c.both(test, cond), yes
			}
			return steps{when(test, nest(list[1:])...)}
		}, nothing)
		if cur.count != nil {
			setup.add(before(inner, cur.count)...)
		}
		return steps{block(append(setup, loop)...)}
	}
	known := len(c.variables)
	loops := nest(list)
	own := c.variables[known:]
	loops = slices.Concat(c.newCells(own), loops, c.letGo(own...))
	c.home, c.dead = home, entry.dead
	return loops
}

// unwritten is the name of a variable that is not in the source.
const unwritten = "each item"

// collecting returns the syntax of a container of what iterating over x yields.
func collecting(kind string, x syntax.Expr) *syntax.Comprehension {
	item := nameAt(unwritten, x.Range())
	return &syntax.Comprehension{ExprNode: syntax.ExprNode{Span: x.Range()}, Kind: kind, Item: item, Clauses: []syntax.Clause{{Target: item, Iter: x}}}
}

// collect checks range, enumerate, zip or reversed where it is a value, which is a list.
func (c *context) collect(call *syntax.Call, want types.Type) typed.Expr {
	name := call.Fun.(*checked).x.(*builtinRef).name
	if c.lookup(name) != c.universe.names[name] {
		return c.fail("type", call.Span, "%s must be called by its own name", name)
	}
	return c.comprehension(collecting("list", &syntax.Call{ExprNode: call.ExprNode, Fun: nameAt(name, source.Span{}), Args: call.Args}), want)
}

// quantifier checks any(…) or all(…) of a generator, which stops at the first item that decides; or returns nil.
func (c *context) quantifier(fn typed.Expr, call *syntax.Call) typed.Expr {
	ref, _ := fn.(*funcRef)
	isAll := ref != nil && ref.decl.name() == "all" && ref.decl.scope.module.Library
	if !isAll && c.typeIn(fn) != c.any || len(call.Args) != 1 {
		return nil
	}
	x, ok := syntax.Unparen(call.Args[0].Value).(*syntax.Comprehension)
	if form := c.lazyForm(call.Args[0].Value); form == "map" || form == "filter" {
		x, ok = collecting("generator", call.Args[0].Value), true
	}
	if !ok || x.Kind != "generator" {
		return nil
	}
	var s steps
	result, done := c.keep(&s, boolConst(isAll, call.Span)), &typed.Label{}
	loops := c.clauses(x.Clauses, func(c *context) []typed.Stmt {
		decides := c.truthValue(x.Item)
		if isAll && !isBad(decides) {
			decides = not(decides)
		}
		return steps{when(decides, set(result, boolConst(!isAll, call.Span)), jump(done))}
	})
	s.add(&typed.Region{Body: append(loops, done)})
	return s.then(result)
}
