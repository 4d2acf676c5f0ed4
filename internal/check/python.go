package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds the warnings about Python that means something else here.

func (c *context) warnOfOperator(op string, x, y typed.Expr, span source.Span) {
	c.warnOfLookup(x)
	c.warnOfLookup(y)
	_, isText := constText(x)
	exponent, _ := constInt(y)
	switch {
	case op == "+" && isText && types.IsInteger(y.Type()) && y.Type() != types.Char:
		if quoted := c.Files.Text(x.Range()); strings.HasPrefix(quoted, `"`) || strings.HasPrefix(quoted, "'") {
			c.warnf("python", span, "adding a number to a str moves the pointer").Hint("to join them, write an f-string")
		}
	case op == "**" && exponent != nil && exponent.Sign() < 0 && types.IsInteger(x.Type()):
		c.warnf("python", span, "a negative power of an integer is an integer here, where Python gives a float").Hint("make the base a float")
	case c.isLetter(x) && (op == "+" && c.isLetter(y) || op == "*" && isLiteral(y)):
		c.warnf("python", span, "this is arithmetic on a char, where Python would make text").Hint("write str(c) for text, or ord(c) for its code")
	}
}

// isLetter reports whether e is a character that is read straight out of text.
func (c *context) isLetter(e typed.Expr) bool {
	if e.Type() != types.Char {
		return false
	}
	switch e := e.(type) {
	case *typed.Deref:
		call, _ := e.X.(*typed.Call)
		return e.X.Type() == types.Str || call != nil && call.Func != nil && call.Func.Role == ir.RoleItem && types.RoleOf(objectType(call.Args[0].Type())) == types.Letters
	case *typed.Call:
		return e.Func != nil && e.Func.Role == ir.RoleLetter
	}
	v := c.variableOf(e)
	return v != nil && v.letter
}

// isLookup reports whether e is the pointer that d.get(k) gives, or a variable that started as one.
func (c *context) isLookup(e typed.Expr) bool {
	if call, ok := e.(*typed.Call); ok {
		return call.Func != nil && call.Func.Role == ir.RoleLookup
	}
	v := c.variableOf(e)
	return v != nil && v.lookup
}

// warnOfLookup warns if the pointer that d.get(k) gives is used as if it were the number.
func (c *context) warnOfLookup(e typed.Expr) {
	if isDataPointer(e.Type()) && isNumeric(elemOf(e.Type())) && c.isLookup(e) {
		c.warnf("python", e.Range(), "d.get(k) gives a pointer to the value, or None").Hint("write *p for the value, 'is not None' for a test, or d.get(k, default)")
	}
}

// warnOfDefaults warns about a default container that the function changes, which Python would share between calls.
func (c *context) warnOfDefaults() {
	for _, p := range c.fn.params {
		switch x := p.syntax.Default.(type) {
		case *syntax.Call:
			if ref, ok := c.in(c.fn.scope).peek(x.Fun).(*funcRef); ok && !ref.decl.scope.module.Library && !ref.decl.has("comptime") && !ref.decl.has("define") {
				c.warnf("python", x.Span, "this default is evaluated at each call, where Python evaluates it once")
			}
		case *syntax.List, *syntax.Dict:
			if types.IsClass(p.typ) && isChanged(c.fn.decl.syntax.Body, p.syntax.Name.ID) {
				c.warnf("python", p.syntax.Default.Range(), "each call gets a new default here, where Python's calls share one")
			}
		}
	}
}

// checkHiding reports the members of a class that the methods of its bases will not see, as they would in Python.
func (c *context) checkHiding(n *named, bases []*named) {
	r := recordOf(n.typ, types.Class)
	if r == nil || len(bases) == 0 || n.novirtual {
		return
	}
	var hiding []*syntax.Name
	for _, name := range slices.Sorted(maps.Keys(n.scope.names)) {
		if v, ok := n.scope.names[name].(*variable); ok && c.fieldTable(r)[name] != nil {
			c.errorf("declaration", v.span, "%s is a field of each %s, so this would not change it: assign self.%s in __init__", name, r, name)
		} else if ok {
			hiding = append(hiding, nameAt(name, v.span))
		}
	}
	for _, m := range n.order {
		if !r.Virtual && !isConstructor(m.name()) && !m.has("novirtual") && isOverridable(m.syntax) == (firstMethod(bases, m.name()) == nil) {
			hiding = append(hiding, m.syntax.Name)
		}
	}
	for _, name := range hiding {
		for _, base := range bases {
			if !base.novirtual && !base.decl.scope.module.Library && usesMember(base, name.ID) {
				c.warnf("python", name.Span, "the methods of %s keep using their own %s, where Python's would use this one", base.typ, name.ID).
					Hint("make it a method of a virtual class")
				break
			}
		}
	}
}

// usesMember reports whether a method of a class names self.name.
func usesMember(n *named, name string) (found bool) {
	for _, m := range n.order {
		syntax.Inspect(m.syntax, func(node syntax.Node) bool {
			attr, ok := node.(*syntax.Attr)
			found = found || ok && attr.Name.ID == name && (isName(attr.X, "self") || isName(attr.X, "cls"))
			return !found
		})
	}
	return found
}

// warnOfCall warns about arguments that some of the library's functions treat otherwise than Python's.
func (c *context) warnOfCall(f *function, bound []argument) {
	switch name := f.decl.name(); {
	case f.Role == ir.RoleRound:
		c.usedAsFloat(bound[0].value)
	case f.Role == ir.RoleExtreme && f.result == types.Uint64:
		for _, a := range bound {
			if _, isConst := a.value.(*typed.Const); !isConst && types.IsSigned(a.value.Type()) && !c.isLength(a.value) {
				c.warnf("python", a.value.Range(), "%s compares this as a uint64, so a negative value counts as huge", name).Hint("cast the arguments to one type")
			}
		}
	}
}

// warnOfPanics warns about a handler for what, in the try block itself, is a panic.
func (c *context) warnOfPanics(s *syntax.Try) {
	for _, h := range s.Handlers {
		if h.Type == nil {
			continue
		}
		var found string
		syntax.Inspect(&syntax.Defer{Body: s.Body}, func(n syntax.Node) bool {
			var class string
			switch n := n.(type) {
			case *syntax.Index:
				class = "IndexError"
			case *syntax.Assert:
				class = "AssertionError"
			case *syntax.Binary:
				if n.Op == "/" || n.Op == "//" || n.Op == "%" {
					class = "ZeroDivisionError"
				}
			}
			if class != "" && mentions(h.Type, class) && !mentions(&syntax.Defer{Body: s.Body}, class) {
				found = class
			}
			return found == ""
		})
		if found != "" {
			c.warnf("python", h.Type.Range(), "%s is caught only where it is raised: a bad index, a division by zero and a failed assert are panics", found).
				Hint("test for the case beforehand")
		}
	}
}

// warnOfChangedCopies warns about a loop that changes the objects of a list that was made just for it.
func (c *context) warnOfChangedCopies(s *syntax.For, item typed.Expr) {
	copies := false
	switch x := unparen(s.Iter).(type) {
	case *syntax.Call:
		copies = isName(x.Fun, "sorted") || isName(x.Fun, "list") || isName(x.Fun, "filter")
	case *syntax.Comprehension:
		_, copies = x.Item.(*syntax.Name)
	case *syntax.Index:
		_, copies = x.Args[0].(*syntax.Slice)
		copies = copies && types.RoleOf(c.peek(x.X).Type()) == types.List
	}
	name, ok := s.Target.(*syntax.Name)
	if !ok || !copies || !types.IsClass(item.Type()) {
		return
	}
	for inner := range resolve.Statements(s.Body) {
		for _, target := range resolve.Targets(inner) {
			if _, isField := target.(*syntax.Attr); isField && isName(leftmost(target), name.ID) {
				c.warnf("python", target.Range(), "this changes a copy, where Python would change the original").
					Note(s.Iter.Range(), "a new list holds copies of the objects: loop over indexes, or keep pointers in the list")
			}
		}
	}
}

// isChanged reports whether some statements plainly change the container that a name refers to.
func isChanged(body []syntax.Stmt, name string) (found bool) {
	syntax.Inspect(&syntax.Defer{Body: body}, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Attr:
			found = found || isName(unparen(n.X), name) && slices.Contains([]string{"append", "add", "extend", "insert", "update", "setdefault", "clear"}, n.Name.ID)
		case syntax.Stmt:
			found = found || slices.ContainsFunc(resolve.Targets(n), func(x syntax.Expr) bool {
				index, ok := x.(*syntax.Index)
				return ok && isName(unparen(index.X), name)
			})
		}
		return !found
	})
	return found
}
