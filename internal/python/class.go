package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// The classes of std/_traits.vp that the checker asks about.
const (
	Dataclass = "Dataclass" // every dataclass
	Frozen    = "Frozen"    // those whose fields cannot be assigned
	Member    = "Member"    // every enum in Python's spelling
	Opaque    = "Opaque"    // those whose members are not numbers
	Text      = "Text"      // those whose members are text
	Unique    = "Unique"    // those that may have no aliases
)

// The traits that only lend methods.
const (
	integer, bare          = "Integer", "Bare"
	shown, equal, hashed   = "Shown", "Equal", "Hashed"
	ordered, totalOrdering = "Ordered", "TotalOrdering"
)

// class rewrites a class as its bases and its decorators ask.
func (r *respeller) class(d *syntax.TypeDecl) {
	if d.Keyword != "class" {
		return
	}
	d.Body = slices.DeleteFunc(d.Body, r.isOverload)
	if r.anyMeans(d.Decorators, "dataclass") {
		r.requireFieldTypes(d)
	} else {
		r.markConstants(d)
	}
	r.dropQualifiers(d.Body, true)
	switch {
	case slices.ContainsFunc(d.Bases, r.isEnumBase):
		r.enum(d)
	case r.anyMeans(d.Bases, "Protocol"):
		d.Keyword = "interface"
		r.dropAbstractMarks(d)
	case r.anyMeans(d.Bases, "NamedTuple"):
		d.Keyword = "tuple"
		d.Traits = []string{shown}
		r.namedTupleFields(d)
	}
	d.Bases = slices.DeleteFunc(d.Bases, r.addsNothing)
	d.Decorators = slices.DeleteFunc(d.Decorators, func(x syntax.Expr) bool { return r.applyDecorator(d, x) })
}

// addsNothing reports whether a base is only a mark, or stands for methods that Viper finds by their names.
func (r *respeller) addsNothing(base syntax.Expr) bool {
	return slices.Contains([]string{"ABC", "NamedTuple", "Iterable", "Iterator"}, r.meaning(base))
}

// dropAbstractMarks takes @abstractmethod off the methods of an interface, which need no such word.
func (r *respeller) dropAbstractMarks(d *syntax.TypeDecl) {
	for _, s := range d.Body {
		if f, isMethod := s.(*syntax.FuncDecl); isMethod {
			f.Decorators = slices.DeleteFunc(f.Decorators, func(x syntax.Expr) bool { return r.meaning(x) == "abstractmethod" })
		}
	}
}

// applyDecorator reports whether a decorator is one of Python's that suits a class, after doing what it says.
func (r *respeller) applyDecorator(d *syntax.TypeDecl, x syntax.Expr) bool {
	switch word := r.meaning(x); {
	case word == "dataclass" && d.Keyword == "class":
		r.dataclass(d, x)
	case word == "total_ordering":
		d.Traits = append(d.Traits, totalOrdering)
	case word == "unique" && d.Keyword == "enum":
		d.Traits = append(d.Traits, Unique)
	case word == "runtime_checkable" && d.Keyword == "interface", word == "final":
	default:
		return false
	}
	return true
}

// enclosing returns what comes before a class's name in its __qualname__, such as "Outer." or "main.<locals>.".
func (r *respeller) enclosing(d *syntax.TypeDecl) string {
	path := ""
	for s := r.top.Inner(d).Parent; s != nil; s = s.Parent {
		switch s.Kind {
		case resolve.TypeScope:
			path = s.Node.(*syntax.TypeDecl).Name.ID + "." + path
		case resolve.FunctionScope:
			path = s.Node.(*syntax.FuncDecl).Name.ID + ".<locals>." + path
		}
	}
	return path
}
