package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// This file knows which dunders Viper calls, and refuses the others, which would be ignored without a word.

// calledDunders are the methods that some form of the language, or the library, calls.
var calledDunders = func() map[string]bool {
	names := dunderSet(`init new del copy post_init call enter exit str repr format bool hash int float index abs round
		divmod rdivmod neg pos invert eq ne lt le gt ge len getitem setitem delitem contains iter reversed next
		at getslice setslice delslice step item second slice span show show_error sink view await aiter anext aenter aexit`)
	for op, inPlace := range inPlaceDunders {
		names[inPlace], names[dunderFor(op, "")], names[dunderFor(op, "r")] = true, true, true
	}
	return names
}()

// pythonsDunders are those that only Python calls. Naming one elsewhere in the program does not make up for that.
var pythonsDunders = dunderSet(`getattr getattribute setattr delattr get set delete set_name init_subclass
	class_getitem instancecheck subclasscheck subclasshook prepare mro_entries`)

func dunderSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set["__"+word+"__"] = true
	}
	return set
}

func isDunder(name string) bool {
	return len(name) > len("____") && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// isDunderIn reports whether a table of operators has a dunder.
func isDunderIn(table map[string]string, name string) bool {
	return slices.Contains(slices.Collect(maps.Values(table)), name)
}

// noteDeclared remembers a type of the user's for checkDunders. Each pass over a function declares its types anew.
func (k *Checker) noteDeclared(d *typeDecl) {
	if !d.scope.module.Library {
		k.pending.types = append(k.pending.types, d)
	}
}

// checkDunders reports the dunders in the user's types that nothing would call.
func (k *Checker) checkDunders() {
	seen := map[*syntax.TypeDecl]bool{}
	for _, d := range slices.Backward(k.pending.types) {
		if !seen[d.syntax] && d.scope.module.visited {
			k.declaring(d.scope, nil).checkDundersOf(d)
		}
		seen[d.syntax] = true
	}
}

func (c *context) checkDundersOf(d *typeDecl) {
	for _, s := range d.syntax.Body {
		switch s := s.(type) {
		case *syntax.FuncDecl:
			if isDunder(s.Name.ID) {
				c.checkDunder(d, s.Name)
			}
		case *syntax.If:
			for _, n := range d.instances { // each has chosen its arm of a cif
				c.checkChosenDunders(n, s.Span)
			}
		case *syntax.Assign:
			name, _ := s.Targets[0].(*syntax.Name)
			if name != nil && (calledDunders[name.ID] || name.ID == "__match_args__") && !isKeyword(s.Value, "None") {
				c.errorf("declaration", name.Span, "Viper does not look for %s among a class's variables", name.ID).
					Hint("a dunder is defined with def, and a pattern takes the fields in their order")
			}
		}
	}
}

func (c *context) checkChosenDunders(n *named, within source.Span) {
	for _, m := range n.order {
		if at := m.syntax.Start; isDunder(m.name()) && within.Start <= at && at < within.End {
			c.checkDunder(n.decl, m.syntax.Name)
		}
	}
}

func (c *context) checkDunder(d *typeDecl, name *syntax.Name) {
	isCalled, where := c.callsDunder(d, name.ID)
	if isCalled || !pythonsDunders[name.ID] && c.isNamedInProgram(name.ID) {
		return
	}
	report := c.errorf("declaration", name.Span, "Viper never calls %s%s", name.ID, where)
	if !calledDunders[name.ID] && !pythonsDunders[name.ID] {
		suggestDunder(report, name)
	}
	report.Hint("remove it, or give it an ordinary name and call that")
}

// suggestDunder offers the dunder that a name misspells, or that took its place in Python 3.
func suggestDunder(d *diag.Diagnostic, name *syntax.Name) {
	var words []string // the underscores would make any two names look alike
	for _, known := range slices.Sorted(maps.Keys(calledDunders)) {
		words = append(words, strings.Trim(known, "_"))
	}
	word := strings.Trim(name.ID, "_")
	successor := map[string]string{"div": "truediv", "nonzero": "bool", "unicode": "str"}[word]
	if best := cmp.Or(successor, diag.Suggest(word, words)); best != "" {
		d.Replace(name.Span, "__"+best+"__", "did you mean '__"+best+"__'?")
	}
}

// callsDunder reports whether Viper calls a dunder of a type. If it does so only for other types, where says which not.
func (c *context) callsDunder(d *typeDecl, name string) (isCalled bool, where string) {
	isForConstruction := slices.Contains([]string{"__init__", "__new__", "__post_init__"}, name)
	switch {
	case isForConstruction && (d.kind == "enum" || d.kind == "renum"):
		return false, " in an enum or a renum"
	case name == "__post_init__" && c.hasInitialiser(d):
		return false, " in a class that has an __init__"
	}
	return calledDunders[name], ""
}

func (c *context) hasInitialiser(d *typeDecl) bool {
	for _, n := range d.instances {
		if c.method(n.typ, "__init__") != nil {
			return true
		}
	}
	return false
}

// isNamedInProgram reports whether the user's code names a member, after a dot or as text for reflection.
func (k *Checker) isNamedInProgram(member string) (found bool) {
	for _, m := range k.user {
		syntax.Inspect(&syntax.Defer{Body: m.File.Body}, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Attr:
				found = found || n.Name.ID == member
			case *syntax.StringLit:
				found = found || n.Value == member
			}
			return !found
		})
	}
	return found
}
