package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

var iterationArity = map[string]int{"range": 3, "enumerate": 2, "zip": 32, "reversed": 1}

// iterationCall recognises a call of range, enumerate, zip or reversed with the right number of arguments.
func (c *context) iterationCall(x syntax.Expr) (*syntax.Call, string) {
	call, ok := syntax.Unparen(x).(*syntax.Call)
	if !ok {
		return nil, ""
	}
	name, ok := call.Fun.(*syntax.Name)
	if !ok {
		return nil, ""
	}
	most := iterationArity[name.ID]
	if most == 0 || c.lookup(name.ID) != c.universe.names[name.ID] {
		return nil, ""
	}
	plain := *call
	if plain.Args = slices.Clone(call.Args); name.ID == "enumerate" && len(call.Args) == 2 && isName(argumentName(call.Args[1]), "start") {
		plain.Args[1].Name = nil
	}
	if !c.arity(&plain, name.ID, 1, most) {
		return nil, "invalid"
	}
	return &plain, name.ID
}

func argumentName(arg syntax.Arg) syntax.Expr {
	if arg.Name == nil {
		return nil
	}
	return arg.Name
}

func (c *context) badCursor(span source.Span) cursor {
	return cursor{advance: func(*typed.Label) []typed.Stmt { return nil }, item: c.bad(span)}
}

func stopUnless(cond typed.Expr) func(*typed.Label) []typed.Stmt {
	return func(exhausted *typed.Label) []typed.Stmt { return []typed.Stmt{when(not(cond), jump(exhausted))} }
}

func increment(i typed.Expr, by int64) []typed.Stmt {
	return []typed.Stmt{set(i, binary("+", i, intConst(i.Type(), by, i.Range())))}
}

func asLength(e typed.Expr) typed.Expr {
	return &typed.Unary{Node: at(e.Type(), e.Range()), Op: "len", X: e}
}

func (c *context) iterate(setup *steps, x syntax.Expr) cursor {
	switch call, name := c.iterationCall(x); name {
	case "invalid":
		return c.badCursor(x.Range())
	case "range":
		return c.rangeCursor(setup, call, false)
	case "enumerate":
		inner := c.iterate(setup, call.Args[0].Value)
		start := typed.Expr(intConst(c.word(true), 0, call.Span))
		if len(call.Args) > 1 {
			start = c.convert(c.expr(call.Args[1].Value, nil), c.word(true))
		}
		i := c.keep(setup, start)
		inner.item = &several{at(marker("tuple"), call.Span), []typed.Expr{asLength(i), inner.item}}
		inner.step = append(inner.step, increment(i, 1)...)
		return inner
	case "zip":
		return c.zipCursor(setup, call)
	case "reversed":
		if inner, name := c.iterationCall(call.Args[0].Value); name == "range" {
			return c.rangeCursor(setup, inner, true)
		}
		return c.cursorOver(setup, c.value(call.Args[0].Value, nil), true)
	}
	if form := c.lazyForm(x); form != "" && form != "iter" {
		return c.cursorOver(setup, c.newPipeline(true).check(x, nil), false)
	}
	if items, ok := sequenceItems(x); ok && len(items) > 0 && !slices.ContainsFunc(items, c.isStarredItem) {
		// A literal that is only iterated needs no allocation.
		if _, isList := syntax.Unparen(x).(*syntax.List); !isList || !slices.ContainsFunc(items, c.hasEffects) {
			values, t := c.uniform(items, nil, x.Range())
			if t != types.Invalid && types.IsClass(t) && !slices.ContainsFunc(values, typed.IsTemporary) {
				return c.referenceCursor(setup, values, t, x.Range())
			}
			return c.cursorOver(setup, c.arrayOf(values, types.Array{Elem: t, Len: int64(len(items))}, x.Range()), false)
		}
	}
	return c.cursorOver(setup, c.value(x, nil), false)
}

// referenceCursor yields the objects of for x in (a, b) themselves, as Python does.
func (c *context) referenceCursor(setup *steps, objects []typed.Expr, t types.Type, span source.Span) cursor {
	cur := c.cursorOver(setup, c.arrayOf(objects, types.Array{Elem: pointerTo(t), Len: int64(len(objects))}, span), false)
	cur.item = deref(cur.item)
	return cur
}

func (c *context) zipCursor(setup *steps, call *syntax.Call) cursor {
	group := &several{Node: at(marker("tuple"), call.Span)}
	var all []cursor
	var step []typed.Stmt
	for i, arg := range call.Args {
		cur := c.iterate(setup, arg.Value)
		if i < len(call.Args)-1 {
			cur = c.heldCursor(cur)
		}
		all, group.parts, step = append(all, cur), append(group.parts, cur.item), append(step, cur.step...)
	}
	return cursor{func(exhausted *typed.Label) (list []typed.Stmt) {
		for _, cur := range all {
			list = append(list, cur.advance(exhausted)...)
		}
		return list
	}, group, step, !slices.ContainsFunc(all, func(cur cursor) bool { return !cur.surely }), nil}
}

// heldCursor finds a cursor's item as soon as it has advanced, since a later one may advance the same iterator.
func (c *context) heldCursor(cur cursor) cursor {
	d, isFound := cur.item.(*typed.Deref)
	if !isFound || !typed.RunsCode(d.X) {
		return cur
	}
	var s steps
	advance := cur.advance
	cur.item = trusted(c.keep(&s, d.X))
	cur.advance = func(exhausted *typed.Label) []typed.Stmt { return append(advance(exhausted), s...) }
	return cur
}

func (c *context) cursorOver(setup *steps, e typed.Expr, reversed bool) cursor {
	if recordOf(e.Type(), types.Shared) != nil {
		e = c.hold(setup, e)
	}
	e, span := c.membersOf(c.object(e)), e.Range()
	if r := recordOf(e.Type(), types.Tuple); r != nil && len(r.Fields) > 0 {
		parts, _ := c.elementsOf(c.hold(setup, e))
		values, t := c.uniform(readyAll(parts), nil, span)
		e = c.arrayOf(values, types.Array{Elem: t, Len: int64(len(values))}, span)
	}
	if p, isPointer := e.Type().(types.Pointer); isPointer && p.Elem == types.Char && !p.Volatile {
		e = c.convert(e, types.Str)
	}
	switch t := e.Type().(type) {
	case types.Array, types.Slice:
		return c.indexCursor(setup, c.snapshot(setup, e), reversed)
	case types.Basic:
		if t == types.Str {
			text := c.hold(setup, e)
			length := c.hold(setup, c.length(text)) // once, since the loop may write to the text
			return c.indexCursor(setup, c.makeSlice(types.Slice{Elem: types.Char}, text, length), reversed)
		}
	}
	start := "__iter__"
	if reversed {
		start = "__reversed__"
	}
	var container typed.Expr
	switch t := e.Type(); {
	case c.method(t, start) != nil:
		container = c.hold(setup, e)
		e = c.object(c.callMethod(container, start, span))
	case c.method(t, "__len__") != nil && c.method(t, "__getitem__") != nil:
		if !isExact(e) {
			c.noteUndispatched(t, span, start)
		}
		return c.indexCursor(setup, c.hold(setup, e), reversed)
	case reversed:
		e = c.fail("type", span, "cannot iterate over a %s in reverse", t)
	}
	cur := c.protocolCursor(setup, e)
	if container != nil && types.RoleOf(container.Type()) == types.List {
		cur.count = part(container, c.fields(recordOf(container.Type()))[1])
	}
	return cur
}

func readyAll(values []typed.Expr) []syntax.Expr {
	list := make([]syntax.Expr, len(values))
	for i, e := range values {
		list[i] = ready(e)
	}
	return list
}

func (c *context) enumValues(enum *types.Enum, span source.Span) typed.Expr {
	members := c.distinctMembers(enum)
	values := make([]typed.Expr, len(members))
	for i, m := range members {
		values[i] = &typed.Const{Node: at(enum, span), Int: m.Value}
	}
	return c.arrayOf(values, types.Array{Elem: enum, Len: int64(len(values))}, span)
}

func (c *context) indexCursor(setup *steps, e typed.Expr, reversed bool) cursor {
	span, word := e.Range(), c.word(true)
	length := c.hold(setup, c.convert(c.length(e), word))
	if isBad(length) {
		return c.badCursor(span)
	}
	count, known := constInt(length)
	surely := known && count.Sign() > 0
	if reversed {
		i := c.keep(setup, binary("-", length, intConst(word, 1, span)))
		return cursor{stopUnless(compare(">=", i, intConst(word, 0, span))), c.element(e, asLength(i), span), increment(i, -1), surely, length}
	}
	i := c.keep(setup, intConst(word, 0, span))
	return cursor{stopUnless(compare("<", i, length)), c.element(e, asLength(i), span), increment(i, 1), surely, length}
}

// protocolCursor drives an iterator: the library's, with __step__, or the user's, with __next__.
func (c *context) protocolCursor(setup *steps, e typed.Expr) cursor {
	if c.isAsyncIterator(e.Type()) {
		c.errorf("type", e.Range(), "an %s must be walked with 'async for'", e.Type())
		return c.badCursor(e.Range())
	}
	if isIterator(e.Type()) {
		return c.iteratorCursor(setup, e)
	}
	t, span := e.Type(), e.Range()
	if c.method(t, "__step__") == nil && c.method(t, "__next__") == nil {
		if !isBad(e) {
			c.errorf("type", span, "cannot iterate over a value of type %s", t)
		}
		return c.badCursor(span)
	}
	if e = c.hold(setup, e); c.method(t, "__step__") != nil {
		cur := cursor{advance: stopUnless(c.callMethod(e, "__step__", span)), item: trusted(c.callMethod(e, "__item__", span))}
		if c.method(t, "__second__") != nil {
			cur.item = &several{at(marker("tuple"), span), []typed.Expr{cur.item, trusted(c.callMethod(e, "__second__", span))}}
		}
		return cur
	}
	return c.nextCursor(c.callMethod(e, "__next__", span), c.libraryType("builtins", "StopIteration", span), span)
}

// nextCursor makes a cursor of a call that gives the next item, or raises some class.
func (c *context) nextCursor(call typed.Expr, end types.Type, span source.Span) cursor {
	next := c.asValue(call, nil)
	if isBad(next) {
		return c.badCursor(span)
	}
	item := &variable{name: "next item", span: span, local: &typed.Local{Name: "next item", Span: span, Func: c.fn.Func}, loopCopy: true}
	c.giveType(item, spec{typ: next.Type()})
	storage, isRef := item.storage(span)
	if isRef {
		next = addr(next)
	}
	return cursor{item: item.place(span), advance: func(exhausted *typed.Label) []typed.Stmt {
		stop := catcher{class: end, body: func(*variable) []typed.Stmt { return []typed.Stmt{jump(exhausted)} }}
		return []typed.Stmt{c.catching([]typed.Stmt{set(storage, next)}, nil, span, stop)}
	}}
}

// itemType returns the type of what iterating over a t yields, or nil.
func (c *context) itemType(t types.Type, span source.Span) (item types.Type) {
	c.quietly(func() {
		e := c.cursorOver(&steps{}, c.standIn(t, span), false).item
		if item = c.storable(e).Type(); item == types.Invalid {
			item = nil
		}
	})
	return item
}

// standIn is an expression of a type, for questions that need one. It is never run.
func (c *context) standIn(t types.Type, span source.Span) typed.Expr {
	return trusted(null(pointerTo(t), span))
}
