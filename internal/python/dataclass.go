package python

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// This file rewrites @dataclass. Any class with annotated fields has the constructor and the patterns already.

// options are the keywords of dataclass(…) or of field(…).
type options map[string]bool

func (r *respeller) dataclass(d *syntax.TypeDecl, decorator syntax.Expr) {
	chosen := options{
		"init": true, "repr": true, "eq": true, "match_args": true,
		"order": false, "frozen": false, "unsafe_hash": false, "slots": false, "kw_only": false,
	}
	if call, hasOptions := decorator.(*syntax.Call); hasOptions {
		for _, arg := range call.Args {
			r.setOption(chosen, arg)
		}
	}
	r.checkOptions(d, decorator, chosen)
	add := func(trait string, isWanted bool) {
		if isWanted {
			d.Traits = append(d.Traits, trait)
		}
	}
	add(Dataclass, true)
	add(Frozen, chosen["frozen"])
	add(shown, chosen["repr"])
	add(equal, chosen["eq"])
	add(ordered, chosen["order"])
	add(hashed, chosen["eq"] && chosen["frozen"] || chosen["unsafe_hash"])
	d.Enclosing = r.enclosing(d)
	r.dataclassFields(d, chosen["frozen"], chosen["kw_only"])
}

func (r *respeller) setOption(chosen options, arg syntax.Arg) {
	if arg.Name == nil {
		r.errorf(arg.Value, "this argument needs a keyword")
		return
	}
	_, isKnown := chosen[arg.Name.ID]
	switch {
	case !isKnown:
		r.errorf(arg.Name, "there is no option %s here", arg.Name.ID)
	case !isKeyword(arg.Value, "True") && !isKeyword(arg.Value, "False"):
		r.errorf(arg.Value, "%s must be True or False", arg.Name.ID)
	default:
		chosen[arg.Name.ID] = isKeyword(arg.Value, "True")
	}
}

// checkOptions reports what Python refuses, and what Viper cannot do.
func (r *respeller) checkOptions(d *syntax.TypeDecl, decorator syntax.Expr, chosen options) {
	if chosen["order"] && !chosen["eq"] {
		r.errorf(decorator, "order=True needs eq=True")
	}
	if !chosen["init"] && methodNamed(d, "__init__") == nil {
		r.errorf(decorator, "with init=False, %s must define __init__", d.Name.ID)
	}
	if !chosen["match_args"] {
		r.errorf(decorator, "match_args=False is not supported: a pattern may always take the fields by position")
	}
	refuseOwn := func(option string, methods ...string) {
		for _, name := range methods {
			if own := methodNamed(d, name); own != nil && chosen[option] {
				r.errorf(own.Name, "%s=True defines %s, so the class cannot", option, name)
			}
		}
	}
	refuseOwn("order", "__lt__", "__le__", "__gt__", "__ge__")
	refuseOwn("unsafe_hash", "__hash__")
}

// fieldsOf lists the fields that a class declares, without its class variables.
func fieldsOf(d *syntax.TypeDecl) (fields []*syntax.AnnAssign) {
	for s := range resolve.Statements(d.Body) {
		if field, isField := s.(*syntax.AnnAssign); isField && field.Prefixes == nil {
			fields = append(fields, field)
		}
	}
	return fields
}

func (r *respeller) namedTupleFields(d *syntax.TypeDecl) {
	for _, field := range fieldsOf(d) {
		field.Rules = syntax.FieldRules{Required: true, Frozen: true}
		r.saveDefault(d, field)
	}
}

func (r *respeller) dataclassFields(d *syntax.TypeDecl, isFrozen, needsKeyword bool) {
	for _, field := range fieldsOf(d) {
		if r.meaning(field.Type) == "KW_ONLY" {
			needsKeyword = true
			d.Body = slices.DeleteFunc(d.Body, func(s syntax.Stmt) bool { return s == field })
			continue
		}
		chosen := options{"init": true, "repr": true, "compare": true, "hash": true, "kw_only": needsKeyword}
		var factory syntax.Expr
		if call, isCall := syntax.Unparen(field.Value).(*syntax.Call); isCall && r.meaning(call.Fun) == "field" {
			field.Value, factory = r.readField(call, chosen)
		}
		field.Rules = rulesFor(chosen, isFrozen)
		r.refuseMutableDefault(field.Value)
		r.saveDefault(d, field)
		if factory != nil { // a Viper default is made anew for each object, so a factory is only called
			field.Value = called(factory)
		}
	}
}

// readField sets the options that field(…) gives, and returns its default or its factory.
func (r *respeller) readField(call *syntax.Call, chosen options) (value, factory syntax.Expr) {
	saysHash := false
	for _, arg := range call.Args {
		switch keyword := keywordOf(arg); {
		case keyword == "default":
			value = arg.Value
		case keyword == "default_factory":
			factory = arg.Value
		case keyword == "hash" && isKeyword(arg.Value, "None"):
		default:
			saysHash = saysHash || keyword == "hash"
			r.setOption(chosen, arg)
		}
	}
	if !saysHash {
		chosen["hash"] = chosen["compare"]
	}
	if value != nil && factory != nil {
		r.errorf(call, "a field cannot have both a default and a default_factory")
	}
	return value, factory
}

// keywordOf returns "" for an argument that is given by position.
func keywordOf(arg syntax.Arg) string {
	if arg.Name == nil {
		return ""
	}
	return arg.Name.ID
}

func rulesFor(chosen options, isFrozen bool) syntax.FieldRules {
	rules := syntax.FieldRules{Required: chosen["init"], Frozen: isFrozen}
	for _, use := range []string{"init", "repr", "compare", "hash"} {
		if !chosen[use] {
			rules.Omitted = append(rules.Omitted, use)
		}
	}
	if chosen["kw_only"] {
		rules.Omitted = append(rules.Omitted, "place")
	}
	return rules
}

// called returns the value of factory(). That of a lambda is its body, which then knows the field's type.
func called(factory syntax.Expr) syntax.Expr {
	if lambda, isLambda := factory.(*syntax.Lambda); isLambda && len(lambda.Params) == 0 {
		return lambda.Body
	}
	return &syntax.Call{ExprNode: syntax.ExprNode{Span: factory.Range()}, Fun: factory}
}
