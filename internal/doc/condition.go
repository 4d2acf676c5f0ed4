package doc

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
)

// This file words the conditions under which a declaration exists.

// conditionOf describes several ways to reach one signature, each of which is a list of arms.
func (x *Index) conditionOf(ways [][]arm) string {
	var alternatives []string
	for _, way := range simplified(ways) {
		if len(way) == 0 {
			return ""
		}
		var terms []term
		for _, a := range way {
			terms = append(terms, x.termsOf(a)...)
		}
		alternatives = append(alternatives, conjunction(terms))
	}
	return strings.Join(slices.Compact(alternatives), " or ")
}

// simplified drops each cif that has the signature in all of its arms. The ways are in the order of the source, so those
// of one cif are the last on the stack when its celse arrives.
func simplified(ways [][]arm) (stack [][]arm) {
	for _, way := range ways {
		stack = append(stack, way)
		for endsWithWholeCif(stack) {
			last := stack[len(stack)-1]
			count := last[len(last)-1].index + 1
			stack = append(stack[:len(stack)-count], last[:len(last)-1])
		}
	}
	return stack
}

func endsWithWholeCif(stack [][]arm) bool {
	last := stack[len(stack)-1]
	if len(last) == 0 {
		return false
	}
	outer, innermost := last[:len(last)-1], last[len(last)-1]
	count := len(innermost.cif.Arms) + 1
	if innermost.index != count-1 || len(stack) < count {
		return false
	}
	for i, way := range stack[len(stack)-count:] {
		sibling := arm{innermost.cif, i, innermost.file}
		if !slices.Equal(way, append(slices.Clip(outer), sibling)) {
			return false
		}
	}
	return true
}

// term is one of the things that must all hold.
type term struct {
	text    string
	isLoose bool // it needs parentheses beside "and"
}

// termsOf returns an arm's own condition, after the opposite of each one before it.
func (x *Index) termsOf(a arm) (terms []term) {
	const mostSpelledOut = 3
	if a.index > mostSpelledOut {
		terms = []term{{text: "no earlier arm is taken"}}
	} else {
		for _, earlier := range a.cif.Arms[:a.index] {
			terms = append(terms, x.opposite(earlier.Cond, a.file))
		}
	}
	if a.index < len(a.cif.Arms) {
		terms = append(terms, x.term(a.cif.Arms[a.index].Cond, a.file))
	}
	return terms
}

func (x *Index) term(test syntax.Expr, f *file) term {
	s := &signer{Index: x, site: &site{scope: f.top}}
	s.expr(test)
	binary, isBinary := test.(*syntax.Binary)
	_, isConditional := test.(*syntax.Conditional)
	return term{s.take().String(), isConditional || isBinary && binary.Op == "or"}
}

func (x *Index) opposite(test syntax.Expr, f *file) term {
	switch test := test.(type) {
	case *syntax.Unary:
		if test.Op == "not" {
			return x.term(test.X, f)
		}
	case *syntax.Name, *syntax.Attr, *syntax.Call, *syntax.Paren:
		return term{text: "not " + x.term(test, f).text}
	}
	return term{text: "not (" + x.term(test, f).text + ")"}
}

func conjunction(terms []term) string {
	var texts []string
	for _, t := range terms {
		if t.isLoose && len(terms) > 1 {
			t.text = "(" + t.text + ")"
		}
		texts = append(texts, t.text)
	}
	return strings.Join(slices.Compact(texts), " and ")
}
