package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file and its two neighbours attach the fixes that have just one reading. Most change a declaration that lies
// far from the fault, so they start from an index of the program's declarations, made when the first is needed.

// declaration is how a variable, a field, a parameter or a result is written.
type declaration struct {
	annotation syntax.Expr // or nil
	target     source.Span // what an annotation would follow, if there is none
	value      syntax.Expr // or nil

	isOfGeneric bool // it is a field of a generic class, and has no annotation
}

// declarations is one file's, by where each name starts. A result is under the start of its function, and an
// assignment is also under the start of its value.
type declarations map[source.Pos]*declaration

// declarationAt returns the declaration at a position in the user's code, or nil.
func (k *Checker) declarationAt(pos source.Pos) *declaration {
	m := k.moduleAt(pos)
	if m == nil {
		return nil
	}
	if m.declarations == nil {
		m.declarations = indexDeclarations(m.File)
	}
	return m.declarations[pos]
}

// moduleAt returns the user's module that a position lies in, or nil.
func (k *Checker) moduleAt(pos source.Pos) *module {
	file := k.Files.File(pos)
	for _, m := range k.modules {
		if m.File.Source == file && !m.Library {
			return m
		}
	}
	return nil
}

func indexDeclarations(file *syntax.File) declarations {
	index := declarations{}
	var genericEnd source.Pos // of the last generic class
	add := func(target, annotation, value syntax.Expr) {
		d := &declaration{annotation: annotation, target: target.Range(), value: value}
		switch target := target.(type) {
		case *syntax.Name:
			index[target.Start] = d
		case *syntax.Attr:
			index[target.Name.Start] = d
			d.isOfGeneric = annotation == nil && target.Start < genericEnd
		default:
			return
		}
		if value != nil {
			index[value.Range().Start] = d
		}
	}
	syntax.Inspect(file, func(n syntax.Node) bool {
		switch s := n.(type) {
		case *syntax.TypeDecl:
			if s.TypeParams != nil {
				genericEnd = max(genericEnd, s.End)
			}
		case *syntax.AnnAssign:
			add(s.Target, s.Type, s.Value)
		case *syntax.Assign:
			if len(s.Targets) == 1 {
				add(s.Targets[0], nil, s.Value)
			}
		case *syntax.FuncDecl:
			if s.Result != nil {
				index[s.Start] = &declaration{annotation: s.Result}
			}
			for _, p := range s.Params {
				if p.Type != nil && p.Name != nil {
					add(p.Name, p.Type, nil)
				}
			}
		}
		_, isExpr := n.(syntax.Expr)
		return !isExpr
	})
	return index
}

// mend adds an edit, unless the diagnostic has it already.
func mend(d *diag.Diagnostic, span source.Span, replacement, message string) {
	if !slices.ContainsFunc(d.Mends, func(known *diag.Fix) bool { return known.Span == span }) {
		d.Mend(span, replacement, message)
	}
}

// unquoted returns an annotation without its parentheses or its quotes. It is nil if those hide no type.
func unquoted(x syntax.Expr) syntax.Expr {
	x = syntax.Unparen(x)
	if text, isQuoted := x.(*syntax.StringLit); isQuoted {
		return syntax.Unquote(text)
	}
	return x
}

// destination is the declaration that a value is being converted for.
type destination struct {
	value    source.Span
	declared source.Pos
}

// giving notes where a value is going, for the mend of a mismatch.
func (c *context) giving(e typed.Expr, declared source.Pos) {
	c.destination = destination{e.Range(), declared}
}

// mendMismatch mends a conversion that has failed, if the types show what was meant.
func (c *context) mendMismatch(d *diag.Diagnostic, e typed.Expr, to types.Type) {
	c.mendDifference(d, e.Type(), to)
	if len(d.Mends) == 0 && c.differsByText(objectType(e.Type()), objectType(to)) {
		c.mendOperands(d, e)
	}
	if types.Identical(objectType(to), types.Float32) && objectType(e.Type()) == types.Float64 {
		c.mendFloat(d, e.Range())
	}
}

// mendSignature mends a method that differs from the one it stands for only in owning its text.
func (c *context) mendSignature(d *diag.Diagnostic, have, want *function) {
	if have == nil || want == nil || len(have.params) != len(want.params) {
		return
	}
	c.mendDeclared(d, have.result, want.result, have.Span.Start, want.Span.Start)
	for i, p := range have.params {
		c.mendDeclared(d, p.typ, want.params[i].typ, p.syntax.Name.Start, want.params[i].syntax.Name.Start)
	}
}

// mendUnsatisfied is mendSignature, for each method of an interface.
func (c *context) mendUnsatisfied(d *diag.Diagnostic, t types.Type, iface *types.Interface) {
	for _, wanted := range c.allMethods(iface) {
		if m := c.findMethod(t, wanted.name()); m != nil && !m.isGeneric() {
			c.mendSignature(d, c.signatureOf(m, t, d.Span), c.signatureFor(wanted, wanted.owner.typ))
		}
	}
}

// mendVirtual gives a class of the user's a header.
func (k *Checker) mendVirtual(d *diag.Diagnostic, class *typeDecl) {
	if k.mayChangeLayout(class) {
		k.mendPrefix(d, class, "virtual")
	}
}

// mendPrefix puts a word before the keyword of a class.
func (k *Checker) mendPrefix(d *diag.Diagnostic, class *typeDecl, word string) {
	at := class.syntax.KeywordAt
	mend(d, source.Span{Start: at, End: at}, word+" ", "declare "+class.syntax.Name.ID+" "+word)
}

// declaredTypes returns t if the user's code declares it at a position. For nil, it returns the types that the field
// there has in the instances of its class.
func (k *Checker) declaredTypes(pos source.Pos, t types.Type) (list []types.Type) {
	if k.moduleAt(pos) == nil {
		return nil
	}
	if t != nil {
		return []types.Type{t}
	}
	for _, r := range k.records {
		for _, f := range r.Fields {
			if f.Span.Start == pos {
				list = append(list, f.Type)
			}
		}
	}
	return list
}
