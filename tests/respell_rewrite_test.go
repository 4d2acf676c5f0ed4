package tests

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// insertion is text to put at a position.
type insertion struct {
	at    source.Pos
	text  string
	drops int // how many bytes there it replaces
}

// respelling is a way to rewrite a file that must not change what it does.
type respelling struct {
	name string
	find func(*syntax.File) []insertion
	// Syntax cannot tell whether the lines that it adds are well typed, so those with an error of their own are left out.
	isTentative bool
}

var respellings = []respelling{
	{name: "overwritten", find: deadOverwrites, isTentative: true},
	{name: "dead", find: deadStatements},
	{name: "parentheses", find: parentheses},
	{name: "renamed", find: renamedLocals},
	{name: "script", find: asScript},
}

func inOrder(insertions []insertion) []insertion {
	return slices.SortedStableFunc(slices.Values(insertions), func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
}

// insertAll returns a file's text with the insertions made.
func insertAll(file *source.File, insertions []insertion) string {
	var text strings.Builder
	done := 0
	for _, each := range inOrder(insertions) {
		offset := int(each.at - file.Base)
		text.WriteString(file.Text[done:offset])
		text.WriteString(each.text)
		done = offset + each.drops
	}
	return text.String() + file.Text[done:]
}

func spelling(file *syntax.File, n syntax.Node) string {
	span := n.Range()
	return file.Source.Text[span.Start-file.Source.Base : span.End-file.Source.Base]
}

// parentheses wraps the expressions that are used as values.
func parentheses(file *syntax.File) (insertions []insertion) {
	notValues := map[syntax.Node]bool{}
	syntax.Inspect(file, func(n syntax.Node) bool {
		if notValues[n] {
			return false
		}
		values, others := operands(n)
		for _, x := range others {
			notValues[x] = true
		}
		for _, x := range values {
			if canWrap(x) {
				insertions = append(insertions, insertion{at: x.Range().Start, text: "("}, insertion{at: x.Range().End, text: ")"})
			}
		}
		return true
	})
	return insertions
}

// operands lists a node's values to wrap, and its types, patterns and targets, which share their grammar.
func operands(n syntax.Node) (values, others []syntax.Expr) {
	switch n := n.(type) {
	case *syntax.Assign:
		return []syntax.Expr{n.Value}, n.Targets
	case *syntax.AnnAssign:
		return []syntax.Expr{n.Value}, append([]syntax.Expr{n.Target, n.Type}, n.Decorators...)
	case *syntax.AugAssign:
		values = append(values, n.Value)
	case *syntax.Return:
		values = append(values, n.Value)
	case *syntax.If:
		for _, arm := range n.Arms {
			values = append(values, arm.Cond)
		}
	case *syntax.While:
		values = append(values, n.Cond)
	case *syntax.Conditional:
		values = append(values, n.Cond)
	case *syntax.For:
		return []syntax.Expr{n.Iter}, []syntax.Expr{n.Target}
	case *syntax.Comprehension:
		for _, clause := range n.Clauses {
			values = append(values, clause.Iter)
			values = append(values, clause.Ifs...)
			others = append(others, clause.Target)
		}
	case *syntax.With:
		for _, item := range n.Items {
			values = append(values, item.X)
			others = append(others, item.Target)
		}
	case *syntax.Tuple:
		values = n.Items
	case *syntax.Call:
		if takesNames(n) {
			return nil, nonValues(n)
		}
		if method, ok := n.Fun.(*syntax.Attr); ok {
			values = append(values, method.X)
		}
		for _, arg := range n.Args {
			values = append(values, arg.Value)
		}
	default:
		others = nonValues(n)
	}
	return values, others
}

// takesNames reports whether a call's arguments are names to look up, not values.
func takesNames(call *syntax.Call) bool {
	name, ok := call.Fun.(*syntax.Name)
	return ok && (name.ID == "defined" || name.ID == "offsetof")
}

// nonValues lists a node's parts that only look like values.
func nonValues(n syntax.Node) (others []syntax.Expr) {
	switch n := n.(type) {
	case *syntax.Call:
		if takesNames(n) {
			for _, arg := range n.Args {
				others = append(others, arg.Value)
			}
		}
	case *syntax.FuncDecl:
		for _, param := range n.Params {
			others = append(others, param.Type)
		}
		return slices.Concat(others, n.Decorators, []syntax.Expr{n.Result})
	case *syntax.TypeDecl:
		for _, s := range n.Body {
			if members, ok := s.(*syntax.ExprStmt); ok {
				others = append(others, members.X) // of an enum or a renum
			}
		}
		return slices.Concat(others, n.Decorators, n.Bases)
	case *syntax.Match:
		for _, c := range n.Cases {
			others = append(others, c.Pattern)
		}
	case *syntax.Try:
		for _, handler := range n.Handlers {
			others = append(others, handler.Type)
		}
	case *syntax.Typedef:
		return []syntax.Expr{n.Type}
	case *syntax.Attributed:
		return n.Attrs
	case *syntax.Del:
		return n.Targets
	case *syntax.FString:
		// {x=} prints its own spelling.
		for i, part := range n.Parts {
			if i > 0 && strings.HasSuffix(strings.TrimSpace(n.Parts[i-1].Text), "=") {
				others = append(others, part.X)
			}
		}
	}
	return others
}

func canWrap(x syntax.Expr) bool {
	switch x := x.(type) {
	case nil, *syntax.PointerType, *syntax.ArrayType, *syntax.Qualified:
		return false
	case *syntax.Unary:
		return x.Op != "*" // as an argument, the star may spread a tuple
	case *syntax.Comprehension:
		return x.Kind != "generator" // it may share its parentheses with a call
	}
	return true
}

// renamedLocals gives the locals of each function names that no other function has.
// Parameters stay, since a caller may name them.
func renamedLocals(file *syntax.File) (insertions []insertion) {
	count := 0
	syntax.Inspect(file, func(n syntax.Node) bool {
		function, ok := n.(*syntax.FuncDecl)
		if !ok {
			return true
		}
		count++
		locals := renamable(function)
		for _, s := range function.Body {
			for _, name := range namesIn(s) {
				if locals[name.ID] {
					insertions = append(insertions, insertion{at: name.Start, text: fmt.Sprintf("r%d_", count)})
				}
			}
		}
		return false
	})
	return insertions
}

// renamable finds the names that a function binds, less those whose spelling has a meaning anywhere inside it.
func renamable(function *syntax.FuncDecl) map[string]bool {
	locals := map[string]bool{}
	for _, s := range function.Body {
		maps.Copy(locals, boundBy(s))
	}
	syntax.Inspect(function, func(n syntax.Node) bool {
		for _, name := range meaningfulNames(n) {
			delete(locals, name.ID)
		}
		return true
	})
	delete(locals, "_")
	return locals
}

func meaningfulNames(n syntax.Node) (names []*syntax.Name) {
	var params []*syntax.Param
	switch n := n.(type) {
	case *syntax.FuncDecl:
		params = n.Params
	case *syntax.Lambda:
		params = n.Params
	case *syntax.TypeDecl:
		return namesIn(n)
	case *syntax.Scope:
		if n.Word == "global" {
			return n.Names
		}
	case *syntax.FString, *syntax.Call:
		for _, x := range nonValues(n) {
			names = append(names, namesIn(x)...)
		}
	}
	for _, param := range params {
		if param.Name != nil {
			names = append(names, param.Name)
		}
	}
	return names
}

func namesIn(root syntax.Node) (names []*syntax.Name) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			names = append(names, name)
		}
		return true
	})
	return names
}

// boundBy finds the variables that a statement binds in its own function.
func boundBy(s syntax.Stmt) map[string]bool {
	bound := map[string]bool{}
	var bind func(targets ...syntax.Expr)
	bind = func(targets ...syntax.Expr) {
		for _, target := range targets {
			switch target := target.(type) {
			case *syntax.Name:
				bound[target.ID] = true
			case *syntax.Tuple:
				bind(target.Items...)
			case *syntax.List:
				bind(target.Items...)
			}
		}
	}
	syntax.Inspect(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDecl, *syntax.TypeDecl, *syntax.Lambda:
			return false
		case *syntax.Assign:
			bind(n.Targets...)
		case *syntax.AnnAssign:
			bind(n.Target)
		case *syntax.For:
			bind(n.Target)
		case *syntax.Walrus:
			bind(n.Name)
		case *syntax.With:
			for _, item := range n.Items {
				bind(item.Target)
			}
		case *syntax.Try:
			for _, handler := range n.Handlers {
				if handler.Name != nil {
					bind(handler.Name)
				}
			}
		}
		return true
	})
	return bound
}
