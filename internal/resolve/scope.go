package resolve

import (
	"iter"
	"maps"
	"sort"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Kind says how a name is bound.
type Kind uint8

// The kinds of binding.
const (
	Undefined     Kind = iota // nothing in the tree binds it
	Variable                  // the target of an assignment, a loop, a with, an except or a pattern
	Field                     // such a target in the body of a type
	Parameter                 // of a function, a lambda or a module
	TypeParameter             // in square brackets
	Function                  // a method too
	Type                      // a class, a struct, an enum and so on
	Typedef                   // another name for a type
	Constant                  // a define, a member of an enum, or the target of a comptime for
	Module                    // by import or cimport
	Import                    // by from … import
)

// Binding is what a name stands for. Two names mean the same if they have the same *Binding.
type Binding struct {
	Name  string
	Kind  Kind
	Scope *Scope  // nil if it is Undefined
	Sites []*Site // those in its own scope, in order

	Captured          bool // it is a local, and a function or a lambda inside its scope names it
	AddressTaken      bool // by &name
	AssignedElsewhere bool // a global or nonlocal statement names it, so another function may assign it
}

// Site is a place where a name is declared or assigned.
type Site struct {
	Name   *syntax.Name
	Kind   Kind
	Node   syntax.Node  // the statement, parameter or expression that binds it
	Origin *syntax.Name // of an import: the name in its path that says what is imported
}

// ScopeKind says what a scope belongs to.
type ScopeKind uint8

// The kinds of scope.
const (
	FileScope ScopeKind = iota // or a part of a file that is resolved alone
	FunctionScope
	LambdaScope
	TypeScope
	ComprehensionScope
	UnrolledScope // the body of a comptime for
)

// Scope is a part of the tree with names of its own. Its methods remember their answers, so it is not safe
// for concurrent use.
type Scope struct {
	Kind     ScopeKind
	Node     syntax.Node // nil at the top, unless that is a whole file
	Parent   *Scope
	Children []*Scope // in source order
	Sites    []*Site  // of its own bindings, in order

	tree  *resolution
	span  source.Span
	depth int
	home  *Scope // itself, or for an UnrolledScope the nearest around it of another kind
	frame *Scope

	header, body region
	first, end   int // the body's stretch of the tree's occurrences

	names    map[string]meaning
	assigned map[string]bool
	free     []*Binding // nil until it is asked for
}

// Frame returns the function, lambda, type or file whose code s is. Only for a comprehension and a comptime for
// is that not s itself.
func (s *Scope) Frame() *Scope { return s.frame }

// Inner returns the scope of a function, a lambda, a type, a comprehension or a comptime for that was resolved
// together with s; or nil.
func (s *Scope) Inner(node syntax.Node) *Scope { return s.tree.scopes[node] }

// BindingOf returns the binding of a name that was resolved together with s. It returns nil for any other node,
// and for a name that stands for nothing in scope, such as an attribute's.
func (s *Scope) BindingOf(name *syntax.Name) *Binding {
	tree := s.tree
	if tree.bindings == nil {
		tree.bindings = make(map[*syntax.Name]*Binding, len(tree.occurrences))
		for _, o := range tree.occurrences {
			tree.bindings[o.Name] = o.binding
		}
	}
	return tree.bindings[name]
}

// Innermost returns the smallest scope in s around a position.
func (s *Scope) Innermost(pos source.Pos) *Scope {
	children := s.Children
	i := sort.Search(len(children), func(i int) bool { return children[i].span.End >= pos })
	if i == len(children) || children[i].span.Start > pos {
		return s
	}
	return children[i].Innermost(pos)
}

// Lookup returns what a name would mean in the body of s, or nil if the tree does not bind it there.
func (s *Scope) Lookup(name string) *Binding {
	for outer := s; outer != nil; outer = outer.Parent {
		b := outer.names[name].binding
		if b == nil {
			continue
		}
		if b.Kind == Undefined {
			return nil
		}
		if outer == s || !b.isMember() {
			return b
		}
	}
	return nil
}

// Visible returns the bindings that the body of s can name, innermost first.
func (s *Scope) Visible() []*Binding {
	var list []*Binding
	for outer := s; outer != nil; outer = outer.Parent {
		for _, site := range outer.Sites {
			b := outer.names[site.Name.ID].binding
			if site == b.Sites[0] && s.Lookup(b.Name) == b {
				list = append(list, b)
			}
		}
	}
	return list
}

// isMember reports whether the body of a type binds b.
func (b *Binding) isMember() bool {
	return b.Scope != nil && b.Scope.Kind == TypeScope && b.Kind != TypeParameter
}

// Assigns reports whether the code of s assigns a name, be it a local or an outer one. The body of a comptime for
// counts as code of the scope around it; other inner scopes do not.
func (s *Scope) Assigns(name string) bool { return s.home.assigned[name] }

// Assigned yields the names for which Assigns holds, in no order.
func (s *Scope) Assigned() iter.Seq[string] { return maps.Keys(s.home.assigned) }

// Free returns what the body of s, with the scopes in it, takes from the scopes around s or finds Undefined,
// in the order of first use. That is source order, except that a comprehension's first iterable comes before
// its items. What a global statement in s names is left out, as it never depends on the functions around s.
func (s *Scope) Free() []*Binding {
	if s.free != nil {
		return s.free
	}
	s.free = []*Binding{}
	seen := map[*Binding]bool{}
	for _, o := range s.tree.occurrences[s.first:s.end] {
		if o.depth < s.depth && !seen[o.binding] {
			seen[o.binding] = true
			s.free = append(s.free, o.binding)
		}
	}
	return s.free
}

// FreeNames returns the names of Free, in a new slice.
func (s *Scope) FreeNames() []string {
	var names []string
	for _, b := range s.Free() {
		names = append(names, b.Name)
	}
	return names
}
