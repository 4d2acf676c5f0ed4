// Package doc finds the public names of modules, with their signatures and docstrings, from syntax alone.
//
// It works on syntax because the checker sees only one arm of a cif, and a generic only through its instances. Each file
// becomes a scope: its names, and for each the sites that declare or import it (scope.go). Following the imports leads
// from a public name to its declarations, which may be in a private module (resolve.go). Those become an [Entry], under the
// public name (entry.go). A name in a signature keeps the declaration that it means, and is linked once every module has
// its entries (index.go).
package doc

import (
	"iter"
	"strings"

	"github.com/viper/viper/internal/source"
)

// Kind is what an entry describes. That of a type is its keyword.
type Kind string

// The kinds of entry.
const (
	Module      Kind = "module"
	Class       Kind = "class"
	Struct      Kind = "struct"
	Union       Kind = "union"
	Enum        Kind = "enum"
	Renum       Kind = "renum"
	Interface   Kind = "interface"
	BuiltinType Kind = "type"
	Typedef     Kind = "typedef"
	Function    Kind = "function"
	Method      Kind = "method"
	Property    Kind = "property"
	Field       Kind = "field"
	Member      Kind = "member" // of an enum or a renum
	Constant    Kind = "constant"
	Variable    Kind = "variable"
)

// IsType reports whether the kind is that of a type, or of a name for one.
func (k Kind) IsType() bool {
	switch k {
	case Class, Struct, Union, Enum, Renum, Interface, BuiltinType, Typedef:
		return true
	}
	return false
}

// Origin says whose a group of modules is.
type Origin int

// The origins, from the nearest to the user.
const (
	Project Origin = iota
	Package
	Library
)

// Group is the modules of the project, of one package or of the standard library.
type Group struct {
	Name    string
	Origin  Origin
	Modules []*Entry
}

// Entry is a module, or a public name of a module or a type.
type Entry struct {
	Name    string // a module's is dotted
	Kind    Kind
	Forms   []*Form
	Members []*Entry
	Parent  *Entry // nil for a module
	Group   *Group
	// SameAs is set for a name that is imported from another public module. It has no members of its own.
	SameAs *Entry
	// Unnamed marks a type that its module does not export, and that is shown because a signature mentions it.
	Unnamed bool

	sites  []*site
	byName map[string]*Entry
	file   *file // of a module
}

// Form is one declaration of an entry: an overload, a property's setter, or that of one arm of a cif.
type Form struct {
	Decorators []Code
	Signature  Signature
	Condition  string // what a cif requires, or empty
	Doc        string // its own docstring, or else the first that the name has
	Declared   source.Span
}

// Signature is the header of a declaration. The parameters are apart, so that a long list can take a line for each.
type Signature struct {
	Head   Code // as far as the opening parenthesis, if there are parameters
	Params []Code
	Tail   Code
}

// Code is source text, in pieces.
type Code []Piece

// Piece is part of a signature.
type Piece struct {
	Text string
	Role Role

	meaning *site // of a name that may have an entry
}

// Role is what a piece of code is, for its colour.
type Role string

// The roles. Most text has none.
const (
	Keyword  Role = "keyword"
	Declared Role = "name"
	Literal  Role = "literal"
)

func (c Code) String() string {
	var text strings.Builder
	for _, piece := range c {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// Module returns the module that lists an entry.
func (e *Entry) Module() *Entry {
	for e.Parent != nil {
		e = e.Parent
	}
	return e
}

// Path returns the name of an entry within its module, such as Header.parse. It is empty for the module.
func (e *Entry) Path() string {
	if e.Parent == nil {
		return ""
	}
	return strings.TrimPrefix(e.Parent.Path()+"."+e.Name, ".")
}

// FullName returns the name of an entry with that of its module.
func (e *Entry) FullName() string {
	return strings.TrimSuffix(e.Module().Name+"."+e.Path(), ".")
}

// Title returns the name by which a program would use an entry: the full one, unless it is built in.
func (e *Entry) Title() string {
	if e.isBuiltIn() {
		return e.Path()
	}
	return e.FullName()
}

func (e *Entry) isBuiltIn() bool {
	return e.Parent != nil && e.Group.Origin == Library && e.Module().Name == prelude
}

// Doc returns the first docstring of an entry.
func (e *Entry) Doc() string {
	for _, form := range e.Forms {
		if form.Doc != "" {
			return form.Doc
		}
	}
	return ""
}

// All yields an entry and its members, at any depth.
func (e *Entry) All() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) { e.walk(yield) }
}

func (e *Entry) walk(yield func(*Entry) bool) bool {
	if !yield(e) {
		return false
	}
	for _, member := range e.Members {
		if !member.walk(yield) {
			return false
		}
	}
	return true
}

func (e *Entry) add(member *Entry) {
	if e.byName == nil {
		e.byName = map[string]*Entry{}
	}
	e.byName[member.Name] = member
	e.Members = append(e.Members, member)
}
