package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// This file mends a float that is given a double.
//
// In a file that never names a type of 64 bits, float means Python's, so all of them change together: otherwise those
// that are only ever given literals would stay, and lose digits without a word. In any other file, only the declaration
// that is given the double changes.

const widenFloat = "make it a double, which has 64 bits as Python's float does"

// floats is what a module says about the widths of its numbers.
type floats struct {
	names      []*syntax.Name // each float that may change
	knowsWidth bool           // it writes double or float32, or has a float whose bytes matter
}

func (k *Checker) floatsOf(m *module) (found floats) {
	c := k.declaring(m.scope, nil)
	var survey func(n syntax.Node, isFixed bool)
	survey = func(root syntax.Node, isFixed bool) {
		syntax.Inspect(root, func(n syntax.Node) bool {
			if !isFixed && fixesLayout(n) {
				survey(n, true)
				return false
			}
			name, _ := n.(*syntax.Name)
			switch {
			case name == nil:
			case c.namesBuiltin(name, "float") && !isFixed:
				found.names = append(found.names, name)
			case slices.ContainsFunc([]string{"float", "double", "float32", "float64"}, func(id string) bool { return c.namesBuiltin(name, id) }):
				found.knowsWidth = true
			}
			return true
		})
	}
	survey(m.File, false)
	return found
}

// fixesLayout reports whether C, or a format, may depend on the types inside a node.
func fixesLayout(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.PointerType, *syntax.ArrayType, *syntax.Qualified, *syntax.Attributed:
		return true
	case *syntax.TypeDecl:
		return n.Keyword == "struct" || n.Keyword == "union" || len(n.Decorators) > 0
	case *syntax.FuncDecl:
		return hasWord(n.Prefixes, "extern") || hasWord(n.Prefixes, "export")
	case *syntax.AnnAssign:
		return hasWord(n.Prefixes, "extern") || hasWord(n.Prefixes, "export")
	}
	return false
}

// mendFloat mends the float that the value at a span is going to.
func (c *context) mendFloat(d *diag.Diagnostic, value source.Span) {
	pos := value.Start
	isKnown := c.destination.value == value && c.declarationAt(c.destination.declared) != nil
	if isKnown {
		pos = c.destination.declared
	}
	m := c.moduleAt(pos)
	if m == nil {
		return
	}
	found := c.floatsOf(m)
	for _, name := range found.names {
		if !found.knowsWidth || isKnown && isWithin(name, c.declarationAt(pos).annotation) {
			mend(d, name.Span, "double", widenFloat)
		}
	}
}

func isWithin(name *syntax.Name, x syntax.Expr) bool {
	return x != nil && x.Range().Start <= name.Start && name.End <= x.Range().End
}

// warnOfFloats tells a module in Python's style, which cannot know better, that its floats are not Python's.
func (k *Checker) warnOfFloats(m *module) {
	if !m.isPythons {
		return
	}
	found := k.floatsOf(m)
	if found.knowsWidth || found.names == nil {
		return
	}
	d := k.Diagnostics.Warnf("python", found.names[0].Span, "a float has 32 bits, where Python's has 64")
	d.Hint("write double for Python's, or float32 to say that you mean this one")
	for _, name := range found.names {
		d.Mend(name.Span, "double", widenFloat)
	}
}

// mendDivision makes a / between integers give a fraction, in a module in Python's style.
func (c *context) mendDivision(d *diag.Diagnostic, dividend, division source.Span) {
	isWritten := dividend.Start >= division.Start && dividend.End < division.End && c.augmented != division
	if c.scope.module.isPythons && isWritten {
		d.Mend(dividend, "double("+c.Files.Text(dividend)+")", "divide as Python does")
	}
}
