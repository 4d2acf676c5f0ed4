package bindgen

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// This file writes the C wrappers that call bridges, and what Go's have in common with them.

//go:embed c/bridge.h
var cBridgeHelpers string

var cComment = regexp.MustCompile(` */\*.*\*/`)

// wrapper is a routine that C and Go can call.
type wrapper struct {
	*routine
	class *class // or nil
	// role is "new", "drop", "get" or "set", or nothing for a function or a method.
	role string
}

// wrappers lists the routines that pass no container, which only Python has a form for.
func (m *model) wrappers() (list []wrapper) {
	for _, f := range m.functions {
		list = append(list, wrapper{routine: f.routine})
	}
	for _, c := range m.classes {
		drop := &routine{name: "drop", symbol: c.Drop.Symbol, self: c.self, doc: "Ends an object that was given as new."}
		list = append(list, wrapper{c.construct, c, "new"}, wrapper{drop, c, "drop"})
		for _, method := range c.methods {
			list = append(list, wrapper{method, c, ""})
		}
		for _, p := range c.properties {
			list = append(list, wrapper{p.get, c, "get"}, wrapper{p.set, c, "set"})
		}
	}
	isForeign := func(s *shape) bool { return s != nil && s.form != textForm && (s.inC == nil || isArray(s.inC)) }
	return slices.DeleteFunc(list, func(w wrapper) bool {
		return w.routine == nil || slices.ContainsFunc(append(w.arguments(), w.result), isForeign)
	})
}

func isArray(t types.Type) bool {
	_, ok := t.(types.Array)
	return ok
}

// word names a member: the method __len__ is len.
func (w wrapper) word() string { return strings.Trim(w.name, "_") }

func (w wrapper) givesText() bool {
	return w.result != nil && (w.result.form == textForm || w.result.viper == types.Str)
}

func (w wrapper) givesObject() bool {
	return w.result != nil && w.result.form == objectForm && !w.result.isPointer()
}

// tellsIfNew reports whether the caller must be told that it has an object to drop.
func (w wrapper) tellsIfNew() bool { return w.givesObject() && w.role != "new" }

// reading returns the arguments of viper_cross that give the frame's wishes, and say what the reply is to hold.
func (w wrapper) reading() string {
	const unconverted, noLoans, keepCopies = 1, 2, 4 // as in std/_bridge.vp
	var wishes int
	var reply string
	switch {
	case w.givesText() && w.result.form == textForm:
		reply = "OPTIONAL_TEXT"
	case w.givesText():
		reply = "TEXT"
	case w.givesObject() && optionalObject(w.result.viper) != nil:
		reply = "OPTIONAL_OBJECT"
	case w.givesObject() && w.mayEndResult():
		wishes, reply = noLoans, "OBJECT"
	case w.givesObject():
		reply = "OBJECT"
	default:
		wishes, reply = unconverted, "BYTES"
	}
	if w.keepsCopies() {
		wishes |= keepCopies
	}
	return fmt.Sprint(wishes, ", VIPER_GIVES_", reply)
}

// slotOf spells the slot of a C variable that holds anything but text.
func slotOf(s *shape, name string) string {
	isObject := s.form == addressForm || s.form == objectForm && !types.IsHandle(s.viper)
	if isObject {
		return "viper_by_address(" + name + ")"
	}
	return "viper_by_address(&" + name + ")"
}

// cross writes the body of a function that calls a bridge. Outputs spells the result, its size, is_new and the error.
func (c *cWriter) cross(w wrapper, slots []string, outputs string) {
	array := "NULL"
	if slots != nil {
		array = "viper_slots"
		c.line("    viper_slot viper_slots[] = {%s};", strings.Join(slots, ", "))
	}
	c.line("    return viper_cross(%s, %s, %d, %s, %s);\n}", w.symbol, array, len(slots), w.reading(), outputs)
}

// bridges writes the wrappers, or for cgo only what they are built on.
func (c *cWriter) bridges() {
	wrappers := c.wrappers()
	if len(wrappers) == 0 {
		return
	}
	c.line("\n#if defined(__GNUC__) || defined(__clang__)")
	if c.bare { // where the code lies in a comment itself
		c.WriteString(cComment.ReplaceAllString(cBridgeHelpers, ""))
	} else {
		c.WriteString(cBridgeHelpers)
		for _, w := range wrappers {
			c.wrapper(w)
		}
	}
	c.line("#endif")
}

func (c *cWriter) wrapperName(w wrapper) string {
	if w.class == nil {
		return c.global.claim(identifier(c.name) + "_try_" + w.name)
	}
	prefix := c.types[c.plain[w.class.Type]] + "_"
	if w.role == "get" || w.role == "set" {
		prefix += w.role + "_"
	}
	return c.global.claim(prefix + w.word())
}

func (c *cWriter) wrapper(w wrapper) {
	locals := newNamespace(c.scoped, "")
	var params, slots []string
	for i, s := range w.arguments() {
		name := locals.claim(identifier(w.argumentName(i)))
		if s.form == textForm {
			params = append(params, "const char *"+name)
			slots = append(slots, fmt.Sprintf("viper_by_c_text(%s, %t)", name, s.mayBeNone))
		} else {
			params, slots = append(params, c.declare(s.inC, name)), append(slots, slotOf(s, name))
		}
	}
	result, size, isNew := "NULL", "0", "NULL"
	if w.result != nil {
		result = locals.claim("result")
		declaration := "viper_text *" + result
		if !w.givesText() {
			declaration = c.declare(w.result.inC, "*"+result)
		}
		params, size = append(params, declaration), "sizeof *"+result
	}
	if w.tellsIfNew() {
		isNew = locals.claim("is_new")
		params = append(params, "bool *"+isNew)
	}
	failure := locals.claim("error")
	c.line("\nbool %s(void *);", w.symbol)
	c.comment(w.doc)
	c.line("static inline bool %s(%s) {", c.wrapperName(w), strings.Join(append(params, "viper_error *"+failure), ", "))
	c.cross(w, slots, strings.Join([]string{result, size, isNew, failure}, ", "))
}

func (r *routine) argumentName(index int) string {
	if r.self == nil {
		return r.params[index].Name
	}
	if index == 0 {
		return "self"
	}
	return r.params[index-1].Name
}
