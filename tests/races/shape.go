package races

import (
	"fmt"
	"strings"
)

// shape is a type of data, with the ways to read and write it.
type shape struct {
	typ, initial string
	access       func(place string, how manner) code

	isObject     bool // a name or a parameter refers to it, and is no copy
	isHandle     bool // it is itself a counted reference
	isShared     bool // it has a part that handles own
	isGuarded    bool // it has a lock or an Atomic, so nothing may move or replace it while threads run
	alwaysWrites bool // even to read it changes it

	// For a layer: the way to what it holds, with @ for its own place.
	inner      *shape
	path       string
	isOptional bool   // so the address of what it holds is that of an Optional
	grow       string // if it is a container
}

// manner says what an access does.
type manner struct {
	writes  bool
	isDeep  bool   // a write changes the leaf, and does not grow or replace a layer
	grows   bool   // a write grows the outermost layer
	isAlone bool   // no thread runs, so a lock may be left out
	mistake string // in the use of the lock
}

func at(template, place string) string { return strings.ReplaceAll(template, "@", place) }

// data makes a shape with no lock.
func (g *generator) data(mustBeReadable bool) *shape {
	return g.layers(g.leaf(mustBeReadable), pick(g, 0, 0, 1, 1, 2))
}

func (g *generator) layers(s *shape, count int) *shape {
	for range count {
		s = g.layer(s)
	}
	return s
}

// asObject gives a shape that can be lent to a function.
func (g *generator) asObject(s *shape) *shape {
	if s.isObject {
		return s
	}
	return g.layer(s)
}

func (g *generator) layer(inner *shape) *shape {
	kind := g.choose("layer", "element", "element", "dict value", "field", "field",
		"optional field", "array field", "shared field", "virtual", "interface")
	if kind == "element" || kind == "dict value" {
		return g.container(inner, kind == "element")
	}
	return g.holder(inner, kind)
}

func around(inner *shape, typ, initial, path string) *shape {
	return &shape{
		typ: typ, initial: initial, inner: inner, path: path,
		isObject: true, isShared: inner.isShared, isGuarded: inner.isGuarded, alwaysWrites: inner.alwaysWrites,
	}
}

func (g *generator) container(inner *shape, isList bool) *shape {
	s := around(inner, "dict[int, "+inner.typ+"]", "{0: "+inner.initial+"}", "@[0]")
	s.grow = "@[len(@)] = " + inner.initial
	walk := "@.values()"
	if isList {
		s.typ, s.initial, s.grow, walk = "list["+inner.typ+"]", "["+inner.initial+"]", "@.append("+inner.initial+")", "@"
	}
	s.access = func(place string, how manner) code {
		switch {
		case how.grows:
			return block("for _ in range(40)", at(s.grow, place))
		case g.mayReshape(s, how):
			return lines(at(g.choosePart("reshape", "grow", s.grow, "replace", "@[0] = "+inner.initial, "move", moveOf(isList)), place))
		case inner.isObject && g.oneIn(5):
			g.choose("route", "loop")
			each := g.fresh("each")
			return block("for "+each+" in "+at(walk, place), inner.access(each, how))
		case isList && g.oneIn(6):
			g.choose("route", "slice")
			part := g.fresh("part")
			return lines(part+": slice["+inner.typ+"] = "+place, inner.access(part+"[0]", how))
		}
		return g.descend(s, place, how)
	}
	return s
}

func moveOf(isList bool) string {
	if isList {
		return "@.append(@.pop())"
	}
	return "@[0] = @.pop(0)"
}

// choosePart takes pairs of a name and a text, and gives one of the texts.
func (g *generator) choosePart(topic string, pairs ...string) string {
	i := 2 * g.random.IntN(len(pairs)/2)
	g.choose(topic, pairs[i])
	return pairs[i+1]
}

func (g *generator) mayReshape(s *shape, how manner) bool {
	return how.writes && !how.isDeep && !s.isGuarded && g.oneIn(4)
}

// holder makes a class around a shape.
func (g *generator) holder(inner *shape, kind string) *shape {
	name := g.fresh("Box")
	s := around(inner, name, name+"()", "@.item")
	header, field := "class "+name, inner.typ+" = "+inner.initial
	var base *class
	switch kind {
	case "optional field":
		if inner.isObject && !inner.isShared {
			field, s.isOptional = "Optional["+inner.typ+"] = "+inner.initial, true
		}
	case "array field":
		field, s.path = fmt.Sprintf("[1]%s = [%s]", inner.typ, inner.initial), "@.item[0]"
	case "shared field":
		header, s.isShared, s.isHandle = "shared "+header, true, true
	case "virtual":
		base, header = g.declare("virtual class Any"+name), header+"(Any"+name+")"
	case "interface":
		base = g.declare("interface Any" + name)
	}
	declared := g.declare(header, block("def __init__(self)", "self.item: "+field))
	s.access = func(place string, how manner) code {
		if base == nil && g.mayReshape(s, how) {
			g.choose("reshape", "replace")
			return lines(at(s.path, place) + " = " + inner.initial)
		}
		if base == nil && !g.oneIn(4) {
			return g.descend(s, place, how)
		}
		method := g.fresh("touch")
		declared.add(counting(method, "self", g.descend(s, "self", how)))
		if base == nil {
			g.choose("route", "method")
			return lines("seen += " + place + "." + method + "()")
		}
		signature, view := "def "+method+"(self) -> int", g.fresh("view")
		if kind == "virtual" {
			base.add(block(signature, "return 0"))
		} else {
			base.add(code{signature})
		}
		return lines(view+": Any"+name+" = "+place, "seen += "+view+"."+method+"()")
	}
	return s
}
