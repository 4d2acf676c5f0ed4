package format

import "github.com/viper/viper/internal/syntax"

// looksLikeCast tells T*(x) from a*(b + c), which have one tree. Only the checker knows for sure, so a cast is what
// the author wrote as one, with the star against a name that this file does not use for a value.
func (d *document) looksLikeCast(x *syntax.Binary) bool {
	if x.Op != "*" && x.Op != "**" {
		return false
	}
	i := d.at(x.X.Range().End)
	if d.leaves[i].Start != x.X.Range().End {
		return false
	}
	for i++; x.Op == "**" && (d.leaves[i].kind == syntax.Star || d.leaves[i].kind == syntax.StarStar); {
		i++
	}
	return d.leaves[i].kind == syntax.LParen && d.endsInType(x.X)
}

func (d *document) endsInType(x syntax.Expr) bool {
	for {
		switch n := x.(type) {
		case *syntax.Qualified, *syntax.ArrayType:
			return true
		case *syntax.Name:
			return !d.values[n.ID]
		case *syntax.Binary:
			x = n.Y
		case *syntax.Unary:
			x = n.X
		case *syntax.Attr:
			x = n.X
		case *syntax.Index:
			x = n.X
		default:
			return false
		}
	}
}

// valueNames returns the names of a file's variables, parameters and constants.
func valueNames(tree *syntax.File) map[string]bool {
	names := map[string]bool{}
	var bind func(target, annotation syntax.Expr)
	bind = func(target, annotation syntax.Expr) {
		switch target := target.(type) {
		case *syntax.Name:
			if target != nil && !declaresType(annotation) {
				names[target.ID] = true
			}
		case *syntax.Tuple:
			for _, item := range target.Items {
				bind(item, nil)
			}
		}
	}
	syntax.Inspect(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			for _, target := range n.Targets {
				bind(target, nil)
			}
		case *syntax.AnnAssign:
			bind(n.Target, n.Type)
		case *syntax.Define:
			bind(n.Name, n.Type)
		case *syntax.For:
			bind(n.Target, nil)
		case *syntax.Comprehension:
			for _, clause := range n.Clauses {
				bind(clause.Target, nil)
			}
		case *syntax.FuncDecl:
			for _, param := range n.Params {
				bind(param.Name, param.Type)
			}
		}
		return true
	})
	return names
}

// declaresType reports whether a name with this annotation stands for a type.
func declaresType(annotation syntax.Expr) bool {
	switch x := annotation.(type) {
	case *syntax.Name:
		return x.ID == "type" || x.ID == "CTypedef"
	case *syntax.Attr:
		return declaresType(x.Name)
	case *syntax.Binary:
		return declaresType(x.X)
	}
	return false
}
