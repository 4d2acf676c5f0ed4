// Package resolve gives each name its binding, and finds what is captured and what is assigned, from syntax alone.
//
// # The rules
//
// They are Python's. A file, a function, a lambda, a comprehension and the body of a type each have a [Scope].
// A name that a scope declares or assigns anywhere has one [Binding] throughout that scope, unless a global or
// nonlocal statement says that it is an outer one. Any other name means what it does in the nearest scope around,
// except that the members of a type are hidden from the bodies inside it.
//
// The header of a scope is evaluated outside it: decorators, annotations, defaults, bases, and the first iterable
// of a comprehension. Of the scope's own names, a header sees only the type parameters.
//
// Viper adds four rules.
//
//   - The arms of a cif have no scope, and syntax cannot tell which is chosen. Every arm binds its names, so
//     a binding may have several declarations, as an overloaded function's has.
//   - The body of a comptime for has a scope, since each round has variables of its own. An assignment there
//     still changes a variable that the function bound before the loop, and at the top level it makes a global.
//   - A bare name in a pattern captures, unless it means a define, a typedef or an import, or is in a switch.
//   - The target of := in a comprehension belongs to the comprehension.
//
// # The algorithm
//
// What a name means may depend on a later line, so there are three passes.
//
// The first (collect.go, declarations.go) makes the scopes, and lists every occurrence of a name with its role:
// a use, an assignment, a declaration and so on. The list is in the order of the walk, so all that a scope's
// body contains, at any depth, is one stretch of it.
//
// The second (bind.go) goes down the tree of scopes. On entering one it makes the bindings, and pushes each on a
// stack that is kept for its name; on leaving, it pops them. The top of a name's stack is thus what the name means,
// and finding that takes constant time however deep the scope is.
//
// The third (bind.go too) reads the list once more, and notes in each binding what is done with it.
//
// Each pass is linear. A list of free names for every scope would not be, so [Scope.Free] makes one on demand,
// from the scope's stretch of the list.
//
// # Trees
//
// The resolver reports no errors and changes no node. It skips the parts that a syntax error has left out, and takes
// a kind of node that it does not know for a leaf. A name that the tree does not bind is [Undefined]: it may be
// built in, come from an import *, or be a mistake. Part of a file can therefore be resolved alone, which serves
// syntax that the checker has made, and spares it the parts of the library that a program does not use.
package resolve

import "github.com/viper/viper/internal/syntax"

// File resolves a file, and returns the scope of its top level.
func File(file *syntax.File) *Scope {
	return resolve(file, func(c *collector) { c.stmts(file.Body) })
}

// Block resolves some statements as if they were a whole file.
func Block(list []syntax.Stmt) *Scope {
	return resolve(nil, func(c *collector) { c.stmts(list) })
}

// Expr resolves an expression as if it were a whole file.
func Expr(x syntax.Expr) *Scope {
	return resolve(nil, func(c *collector) { c.exprs(x) })
}

// Func resolves a function without what is around it, and returns the function's own scope.
func Func(decl *syntax.FuncDecl) *Scope {
	return resolve(nil, func(c *collector) { c.function(decl) }).Inner(decl)
}

// Lambda resolves a lambda without what is around it, and returns the lambda's own scope.
func Lambda(x *syntax.Lambda) *Scope { return Expr(x).Inner(x) }

// resolution is what the scopes of one tree share.
type resolution struct {
	occurrences []*occurrence
	scopes      map[syntax.Node]*Scope
	bindings    map[*syntax.Name]*Binding // made when it is first needed
}

func resolve(node syntax.Node, walk func(*collector)) *Scope {
	tree := &resolution{scopes: map[syntax.Node]*Scope{}}
	top := collect(tree, node, walk)
	bind(top)
	summarize(tree)
	return top
}
