package safe

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	intKind kind = iota
	textKind
	classKind
	interfaceKind
	tupleKind
	listKind
	dequeKind
	dictKind
	optionalKind
	actionKind
)

// typ is a type. Each is made once, so pointers can be compared.
type typ struct {
	kind       kind
	name       string  // as an annotation spells it
	key, elem  *typ    // of a container
	fields     []field // of a class, without its base's, or of a tuple
	base       *typ
	held       *typ // by an optional
	isShared   bool
	members    []*typ // the classes that satisfy an interface
	mayBeEmpty bool
}

type field struct {
	name string
	typ  *typ
}

var (
	number = &typ{kind: intKind, name: "int"}
	text   = &typ{kind: textKind, name: "String"}
	view   = &typ{kind: textKind, name: "str"}

	numbers  = listOf(number)
	words    = listOf(text)
	items    = listOf(item)
	points   = listOf(point)
	children = &typ{kind: listKind, name: "list[Node]", mayBeEmpty: true}

	point  = class("Point", field{"y", number})
	item   = class("Item", field{"name", text}, field{"marks", numbers})
	node   = class("Node", field{"name", text}, field{"kids", children})
	shape  = class("Shape", field{"name", text})
	ring   = &typ{kind: classKind, name: "Ring", base: shape, fields: []field{{"sizes", numbers}}}
	square = &typ{kind: classKind, name: "Square", base: shape, fields: []field{{"corner", point}}}

	shelf  = class("Shelf", field{"top", item}, field{"row", items})
	depot  = class("Depot", field{"front", shelf}, field{"shelves", listOf(shelf)})
	page   = class("Page", field{"title", text}, field{"words", words}, field{"notes", dictOf(number, text)})
	book   = class("Book", field{"cover", page}, field{"lines", listOf(words)}, field{"mark", tupleOf(text, words)})
	grid   = class("Grid", field{"origin", point}, field{"path", points}, field{"rows", listOf(points)})
	index  = class("Index", field{"named", dictOf(text, item)}, field{"groups", dictOf(number, items)})
	queue  = class("Queue", field{"waiting", dequeOf(item)}, field{"best", ranked}, field{"done", listOf(ranked)})
	scene  = class("Scene", field{"focus", ring}, field{"rings", listOf(ring)}, field{"squares", listOf(square)})
	forest = class("Forest", field{"root", node}, field{"trees", listOf(node)})
	ranked = tupleOf(number, item)

	action = &typ{kind: actionKind, name: "Callable[[int], int]"}
	cell   = sharedClass("Cell", field{"name", text}, field{"marks", numbers}, field{"spot", point})
	tagged = &typ{kind: classKind, name: "Tagged", base: cell, isShared: true, fields: []field{{"tag", item}}}
	cells  = listOf(cell)
	spare  = optionalOf(item)

	hub   = sharedClass("Hub", field{"head", cell}, field{"cells", cells}, field{"last", tagged}, field{"next", optionalOf(cell)})
	yard  = class("Yard", field{"hub", hub}, field{"known", dictOf(text, cell)}, field{"pair", tupleOf(number, cell)}, field{"line", dequeOf(cell)})
	form  = class("Form", field{"top", item}, field{"size", optionalOf(number)}, field{"label", optionalOf(text)}, field{"spare", spare}, field{"spares", listOf(spare)})
	panel = sharedClass("Panel", field{"cells", cells}, field{"act", action}, field{"acts", listOf(action)})

	// classes has each class after those that it needs.
	classes = []*typ{point, item, node, shape, ring, square, shelf, depot, page, book, grid, index, queue, scene, forest, cell, tagged, hub, yard, form, panel}
	// plainThemes are the classes that may be the root of a program's objects.
	plainThemes = []*typ{shelf, depot, page, book, grid, index, queue, scene, forest}
	// themes adds those with handles and optionals, each twice so that they make about half of the programs.
	themes = slices.Concat(plainThemes, slices.Repeat([]*typ{hub, yard, form, panel}, 2))
)

// Node holds itself, which an initializer cannot say.
func init() { children.elem = node }

// class gives every class a number n, which serves as a sort key and as something to write.
func class(name string, fields ...field) *typ {
	return &typ{kind: classKind, name: name, fields: append([]field{{"n", number}}, fields...)}
}

func sharedClass(name string, fields ...field) *typ {
	t := class(name, fields...)
	t.isShared = true
	return t
}

func optionalOf(held *typ) *typ {
	if held != number && !held.isShared { // a field of Item | None or String | None is a pointer
		return &typ{kind: optionalKind, name: "Optional[" + held.name + "]", held: held}
	}
	return &typ{kind: optionalKind, name: held.name + " | None", held: held}
}

func listOf(elem *typ) *typ {
	return &typ{kind: listKind, name: "list[" + elem.name + "]", elem: elem}
}

func dequeOf(elem *typ) *typ {
	return &typ{kind: dequeKind, name: "deque[" + elem.name + "]", elem: elem}
}

func dictOf(key, elem *typ) *typ {
	return &typ{kind: dictKind, name: fmt.Sprintf("dict[%s, %s]", key.name, elem.name), key: key, elem: elem}
}

func tupleOf(first, second *typ) *typ {
	name := fmt.Sprintf("tuple[%s, %s]", first.name, second.name)
	return &typ{kind: tupleKind, name: name, fields: []field{{"0", first}, {"1", second}}}
}

func (t *typ) isScalar() bool     { return t.kind == intKind || t.kind == textKind }
func (t *typ) isClass() bool      { return t.kind == classKind }
func (t *typ) isInterface() bool  { return t.kind == interfaceKind }
func (t *typ) isContainer() bool  { return t.elem != nil }
func (t *typ) isObject() bool     { return t.isClass() || t.isContainer() }
func (t *typ) isOptional() bool   { return t.kind == optionalKind }
func (t *typ) isHandle() bool     { return t.isShared || t == action }
func (t *typ) is(other *typ) bool { return t == other }

// isNameable reports whether a name or a parameter may refer to a value of this type.
func (t *typ) isNameable() bool { return t.kind != tupleKind && !t.isOptional() && !t.mayBeEmpty }

// accepts reports whether a parameter of this type takes an argument of the other.
func (t *typ) accepts(other *typ) bool {
	return t == other || t == other.base || slices.Contains(t.members, other)
}

// copiesAlike reports whether copy() means the same in both languages. Python's containers share their elements.
func (t *typ) copiesAlike() bool {
	if t.isContainer() {
		return t.elem.storesAlike()
	}
	return t.isClass() && !slices.ContainsFunc(t.parts(), (*typ).isHandle)
}

// storesAlike reports whether storing a value that is also kept elsewhere means the same in both languages.
func (t *typ) storesAlike() bool { return t.isScalar() || t.isHandle() }

func (t *typ) allFields() []field {
	if t.base == nil {
		return t.fields
	}
	return slices.Concat(t.base.fields, t.fields)
}

// parts lists the type and every type within it.
func (t *typ) parts() []*typ {
	found := []*typ{t}
	add := func(part *typ) {
		if part != nil && !slices.Contains(found, part) {
			found = append(found, part)
		}
	}
	for i := 0; i < len(found); i++ { //nolint:intrange // found grows inside the loop
		add(found[i].elem)
		add(found[i].held)
		for _, f := range found[i].allFields() {
			add(f.typ)
		}
	}
	return found
}

// keys lists the keys that a dict may have. It always has the first.
func (t *typ) keys() []string {
	if t.key == number {
		return []string{"0", "1", "2"}
	}
	return []string{`"a"`, `"b"`, `"a key that does not fit in a String itself"`}
}

// construct spells a fresh value, and asks leaf for each number and text in it.
func (t *typ) construct(leaf func(*typ) string) string {
	switch {
	case t.isScalar():
		return leaf(t)
	case t.isOptional():
		return t.held.construct(leaf)
	case t == action:
		return "counter(" + leaf(number) + ")"
	case t.isClass():
		return t.name + "(" + leaf(number) + ")"
	case t.mayBeEmpty:
		return "[]"
	case t.kind == tupleKind:
		return "(" + t.fields[0].typ.construct(leaf) + ", " + t.fields[1].typ.construct(leaf) + ")"
	}
	first := t.elem.construct(leaf)
	second := t.elem.construct(leaf)
	switch t.kind {
	case dictKind:
		return fmt.Sprintf("{%s: %s, %s: %s}", t.keys()[0], first, t.keys()[1], second)
	case dequeKind:
		return fmt.Sprintf("deque([%s, %s])", first, second)
	}
	return fmt.Sprintf("[%s, %s]", first, second)
}

// maker names the function that makes a container of this type from a number.
func (t *typ) maker() string {
	return "make_" + strings.ToLower(strings.NewReplacer("[", "_", "]", "", ", ", "_", " | ", "_or_").Replace(t.name))
}

// madeFrom spells a fresh text, object or container that depends on a number.
func (t *typ) madeFrom(n string) string {
	switch {
	case t == text:
		return "word(" + n + ")"
	case t == action:
		return "counter(" + n + ")"
	case t.isClass():
		return t.name + "(" + n + ")"
	}
	return t.maker() + "(" + n + ")"
}
