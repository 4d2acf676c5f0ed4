package python

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
)

// The classes of std/_traits.vp.
const (
	// Member is the trait of every enum in Python's spelling, and Opaque of those whose members are not numbers.
	Member, Opaque = "Member", "Opaque"

	integer, text          = "Integer", "Text"
	shown, equal, hashed   = "Shown", "Equal", "Hashed"
	ordered, totalOrdering = "Ordered", "TotalOrdering"
)

// class rewrites a class as its bases and its decorators ask.
func (r *respeller) class(d *syntax.TypeDecl) {
	if d.Keyword != "class" {
		return
	}
	d.Body = slices.DeleteFunc(d.Body, r.isOverload)
	hasBase := func(word string) bool {
		return slices.ContainsFunc(d.Bases, func(base syntax.Expr) bool { return r.meaning(base) == word })
	}
	isDataclass := slices.ContainsFunc(d.Decorators, func(x syntax.Expr) bool { return r.meaning(x) == "dataclass" })
	if !isDataclass {
		r.markConstants(d)
	}
	d.Body = r.withoutQualifiers(d.Body)
	switch {
	case hasBase("Enum") || hasBase("IntEnum") || hasBase("StrEnum"):
		r.enum(d)
	case hasBase("Protocol"):
		d.Keyword = "interface"
		r.dropAbstractMarks(d)
	case hasBase("NamedTuple"):
		d.Keyword, d.Traits = "tuple", []string{shown}
		r.fields(d, true, false)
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

// markConstants makes a class variable of each Final[T] that has a value.
func (r *respeller) markConstants(d *syntax.TypeDecl) {
	for _, s := range d.Body {
		field, isField := s.(*syntax.AnnAssign)
		if isField && field.Value != nil && r.meaning(field.Type) == "Final" {
			field.Prefixes = append(field.Prefixes, nameAt("static", field.Type.Range()))
		}
	}
}

// applyDecorator reports whether a decorator is one of Python's, after doing what it says.
func (r *respeller) applyDecorator(d *syntax.TypeDecl, x syntax.Expr) bool {
	switch r.meaning(x) {
	case "dataclass":
		r.dataclass(d, x)
	case "total_ordering":
		d.Traits = append(d.Traits, totalOrdering)
	case "final", "runtime_checkable", "unique":
	default:
		return false
	}
	return true
}

// enum rewrites a class that derives from Enum, IntEnum or StrEnum.
func (r *respeller) enum(d *syntax.TypeDecl) {
	d.Keyword, d.Traits = "enum", []string{Member, Opaque}
	for _, base := range d.Bases {
		switch word := r.meaning(base); {
		case word == "IntEnum":
			d.Traits = []string{Member, integer}
		case word == "StrEnum":
			d.Traits = []string{Member, text, Opaque}
		case word != "Enum" && !r.isBuiltin(base, "str"):
			r.errorf(base, "an Enum has no other base").Hint("for members that are numbers, derive from IntEnum")
		}
	}
	d.Bases = nil
	for i, s := range d.Body {
		member, isMember := s.(*syntax.Assign)
		if !isMember || !is[*syntax.Call](member.Value) || r.meaning(member.Value) != "auto" {
			continue
		}
		if name, isName := member.Targets[0].(*syntax.Name); isName && slices.Contains(d.Traits, text) {
			member.Value = &syntax.StringLit{ExprNode: name.ExprNode, Value: strings.ToLower(name.ID)}
		} else {
			d.Body[i] = &syntax.ExprStmt{StmtNode: member.StmtNode, X: member.Targets[0]}
		}
	}
}
