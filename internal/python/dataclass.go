package python

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// This file rewrites @dataclass. Any class with annotated fields has the constructor and the patterns already.

func (r *respeller) dataclass(d *syntax.TypeDecl, decorator syntax.Expr) {
	options := map[string]bool{
		"init": true, "repr": true, "eq": true, "match_args": true,
		"order": false, "frozen": false, "unsafe_hash": false, "slots": false, "kw_only": false,
	}
	if call, hasOptions := decorator.(*syntax.Call); hasOptions {
		for _, arg := range call.Args {
			r.setOption(options, arg)
		}
	}
	add := func(trait string, isWanted bool) {
		if isWanted {
			d.Traits = append(d.Traits, trait)
		}
	}
	add(shown, options["repr"])
	add(equal, options["eq"])
	add(ordered, options["order"])
	add(hashed, options["eq"] && options["frozen"] || options["unsafe_hash"])
	r.fields(d, options["frozen"], options["kw_only"])
}

func (r *respeller) setOption(options map[string]bool, arg syntax.Arg) {
	names := slices.Sorted(maps.Keys(options))
	switch {
	case arg.Name == nil:
		r.errorf(arg.Value, "this argument needs a keyword")
	case !slices.Contains(names, arg.Name.ID):
		r.errorf(arg.Name, "there is no option %s here", arg.Name.ID)
	case !isKeyword(arg.Value, "True") && !isKeyword(arg.Value, "False"):
		r.errorf(arg.Value, "%s must be True or False", arg.Name.ID)
	default:
		options[arg.Name.ID] = isKeyword(arg.Value, "True")
	}
}

// fields gives each field of a class its rules.
func (r *respeller) fields(d *syntax.TypeDecl, isFrozen, needsKeyword bool) {
	for _, s := range d.Body {
		field, isField := s.(*syntax.AnnAssign)
		if !isField || field.Prefixes != nil {
			continue
		}
		field.Rules = syntax.FieldRules{Required: true, Frozen: isFrozen}
		if call, isCall := field.Value.(*syntax.Call); isCall && r.meaning(call.Fun) == "field" {
			r.describedField(field, call)
		}
		if needsKeyword {
			field.Rules.Omitted = append(field.Rules.Omitted, "place")
		}
	}
}

// describedField rewrites name: T = field(…). A default is made anew for each object, so a factory is only called.
func (r *respeller) describedField(field *syntax.AnnAssign, call *syntax.Call) {
	options := map[string]bool{"init": true, "repr": true, "compare": true, "kw_only": false}
	field.Value = nil
	for _, arg := range call.Args {
		switch {
		case arg.Name != nil && arg.Name.ID == "default":
			field.Value = arg.Value
		case arg.Name != nil && arg.Name.ID == "default_factory":
			field.Value = called(arg.Value)
		default:
			r.setOption(options, arg)
		}
	}
	for _, use := range []string{"init", "repr", "compare"} {
		if !options[use] {
			field.Rules.Omitted = append(field.Rules.Omitted, use)
		}
	}
	if options["kw_only"] {
		field.Rules.Omitted = append(field.Rules.Omitted, "place")
	}
	field.Rules.Required = options["init"]
}

// called returns the value of factory(). That of a lambda is its body, which then knows the field's type.
func called(factory syntax.Expr) syntax.Expr {
	if lambda, isLambda := factory.(*syntax.Lambda); isLambda && len(lambda.Params) == 0 {
		return lambda.Body
	}
	return &syntax.Call{ExprNode: syntax.ExprNode{Span: factory.Range()}, Fun: factory}
}
