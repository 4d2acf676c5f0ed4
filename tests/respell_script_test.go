package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// asScript moves the body of main to the top level, where its locals are globals. Every line keeps its number.
func asScript(file *syntax.File) []insertion {
	top := resolve.File(file)
	main := movableMain(file, top)
	if main == nil {
		return nil
	}
	text, base := file.Source.Text, file.Source.Base
	start := int(main.Body[0].Range().Start - base)
	margin := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
	if strings.TrimSpace(margin) != "" {
		return nil // the body is on the line of the def
	}
	edits := []insertion{{at: main.Start, text: "# "}}
	for at := main.Start; at < main.End; at++ {
		if strings.HasPrefix(text[at-base:], "\n"+margin) && !isInText(main, at) {
			edits = append(edits, insertion{at: at + 1, drops: len(margin)})
		}
	}
	syntax.Inspect(main, func(n syntax.Node) bool {
		if s, ok := n.(*syntax.Scope); ok && top.Innermost(s.Start).Frame().Node == main {
			edits = append(edits, insertion{at: s.Start, text: "pass", drops: int(s.End - s.Start)})
		}
		return true
	})
	return edits
}

// movableMain returns main if its body would mean the same at the top level, and otherwise nil.
func movableMain(file *syntax.File, top *resolve.Scope) *syntax.FuncDecl {
	binding := top.Lookup("main")
	if binding == nil || binding.Kind != resolve.Function {
		return nil
	}
	main := binding.Sites[0].Node.(*syntax.FuncDecl)
	isPlain := main.Params == nil && main.Decorators == nil && main.Prefixes == nil && slices.Contains(file.Body, syntax.Stmt(main))
	locals := top.Inner(main)
	if !isPlain || needsFunction(main, locals) {
		return nil
	}
	for _, s := range file.Body {
		isLaterGlobal := s.Range().Start > main.Start && resolve.Targets(s) != nil
		if isLaterGlobal || isScriptStatement(s) {
			return nil
		}
	}
	for _, name := range namesIn(file) {
		meaning := top.BindingOf(name)
		isCalled := meaning == binding && name != main.Name
		local := locals.Lookup(name.ID)
		wouldClash := local != nil && local.Scope == locals && meaning != nil && (meaning.Scope == nil || meaning.Scope == top)
		if isCalled || wouldClash {
			return nil
		}
	}
	return main
}

// isScriptStatement recognises the common statements that make a file a script already, in which main does not run.
func isScriptStatement(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		_, isCall := s.X.(*syntax.Call)
		return isCall
	case *syntax.If:
		return !s.Comptime
	case *syntax.While, *syntax.With, *syntax.Try:
		return true
	}
	return false
}

// needsFunction reports whether a body returns or defers, or shares a local that changes with a closure. A lambda
// copies a local but not a global, and a def that assigns to a global copies the object.
func needsFunction(main *syntax.FuncDecl, locals *resolve.Scope) bool {
	for s := range resolve.Statements(main.Body) {
		switch s.(type) {
		case *syntax.Return, *syntax.Defer:
			return true
		}
	}
	return slices.ContainsFunc(locals.Sites, func(site *resolve.Site) bool {
		local := locals.Lookup(site.Name.ID)
		return local.AssignedElsewhere || local.Captured && len(local.Sites) > 1
	})
}

// isInText reports whether a position is inside a string, whose margin is part of its value.
func isInText(root syntax.Node, at source.Pos) (inside bool) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		isAround := n.Range().Start < at && at < n.Range().End
		switch n.(type) {
		case *syntax.StringLit, *syntax.FString:
			inside = inside || isAround
		}
		return isAround
	})
	return inside
}

func TestScriptRespelling(t *testing.T) {
	const before = "total = 0\n\ndef main():\n    global total\n    for i in range(2):\n        total += len('''a\n    b''')\n"
	const after = "total = 0\n\n# def main():\npass\nfor i in range(2):\n    total += len('''a\n    b''')\n"
	const returns = "def main():\n    return\n"
	const clashes = "def f():\n    print(len(''))\n\ndef main():\n    len = 1\n"
	for text, want := range map[string]string{before: after, returns: returns, clashes: clashes} {
		if _, got := newHarness(t).respelled(t, caseOf(t, text), []respelling{{find: asScript}}); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}
