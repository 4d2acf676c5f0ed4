package cimport

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// This file translates the macros that mean the same at every use. The others are a Macro, and use.go has those.

// objectMacro translates a macro without parameters: a constant, a variable, or another name for something.
func (h *Header) objectMacro(name string) (Decl, error) {
	eachUse := &Macro{Name: name, header: h}
	p, err := h.expand(name, nil)
	switch {
	case errors.Is(err, errNeedsSite):
		return eachUse, nil
	case err != nil:
		return nil, err
	case len(p.tokens) == 0:
		return nil, errors.New("it is a macro with no value")
	}
	if other := p.peek(); len(p.tokens) == 1 && h.macros[other].Function && p.names[other] == nil {
		return h.functionMacro(other, h.macros[other])
	}
	if other := p.peek(); len(p.tokens) == 1 && ir.IsAlloca(other) {
		return h.alloca(), nil
	}
	if p.peek() == "{" {
		return eachUse, nil
	}
	if callee := h.frameUser(p.tokens); callee != "" && len(p.tokens) > 1 {
		return nil, needsFrame(callee)
	}
	var v value
	isType := p.startsType(0)
	err = p.within(p.tokens, func(q *parser) {
		if isType {
			v.typ = q.typeName()
		} else if v = q.expression(); !v.place && v.entity == nil && !v.isText() {
			v = q.load(v)
		}
	})
	switch {
	case err != nil && isType:
		return nil, fmt.Errorf("it is a macro for %s: %w", excerpt(p.tokens), err)
	case err != nil:
		return eachUse.ifUsable()
	case isType:
		return h.typeName(v.typ)
	case v.entity != nil:
		return h.entity(v.entity)
	case v.place && v.getter != nil: // errno
		result, err := h.variable(name, v.typ)
		if err == nil {
			result.Accessor, err = h.function(v.getter)
		}
		return result, err
	case v.place && v.literal:
		return h.accessed(name, v.typ.qualified(true, false), p.tokens,
			fmt.Sprintf("static const __typeof__(%s) viper_value = %[1]s; return (void *)&viper_value;", name))
	case v.place && v.why == nil && v.typ.kind != function: // a device's register
		result, err := h.variable(name, v.typ)
		if err == nil {
			result.Address = v.n
		}
		return result, err
	case v.place && v.typ.kind != function:
		return h.accessed(name, v.typ, p.tokens, "return (void *)&("+name+");")
	case v.why != nil:
		return eachUse.ifUsable()
	}
	return h.constant(v)
}

// argumentPrefix starts the names that stand for a macro's arguments.
const argumentPrefix = "__viper_argument"

// functionMacro translates a macro with parameters. If its body gives each of them a type, by passing it to a
// function, casting it or masking it, it is a function too.
func (h *Header) functionMacro(name string, m macro) (Decl, error) {
	eachUse := &Macro{Name: name, HasParameters: true, header: h}
	if m.Variadic {
		return eachUse, nil
	}
	var names []string
	var arguments []*entity
	for i, param := range m.Params {
		names, arguments = append(names, fmt.Sprint(argumentPrefix, i)), append(arguments, &entity{kind: argument, name: param})
		h.scope.names[names[i]] = arguments[i]
		defer delete(h.scope.names, names[i])
	}
	p, err := h.expand(name+"("+strings.Join(names, ",")+")", nil)
	if err != nil {
		return eachUse, nil //nolint:nilerr // the arguments of a use may paste, where these do not
	}
	if callee := h.frameUser(p.tokens); callee != "" {
		return h.frameMacro(callee, p.tokens, names)
	}
	if f := h.asFunction(name, p, arguments); f != nil {
		for _, a := range arguments {
			eachUse.passed = append(eachUse.passed, a.isPassed)
		}
		if eachUse.takes(f.Signature.Params) {
			f.Macro = eachUse
		}
		return f, nil
	}
	return eachUse, nil
}

// asFunction returns the function that an expansion amounts to, or nil.
func (h *Header) asFunction(name string, p *parser, arguments []*entity) *Func {
	t := &ctype{kind: function}
	err := p.within(p.tokens, func(q *parser) { t.elem = q.load(q.expression()).typ })
	usesText := func(word token) bool { return strings.Contains(word.Text, argumentPrefix) && p.names[word.Text] == nil }
	if err != nil || slices.ContainsFunc(p.tokens, usesText) {
		return nil
	}
	for _, a := range arguments {
		if a.typ == nil {
			return nil
		}
		t.params = append(t.params, param{a.name, a.typ})
	}
	f, err := h.function(&entity{name: name, typ: t})
	if err != nil || h.wrap(f, name, name, t, p.tokens) != nil {
		return nil
	}
	return f
}

func excerpt(tokens []token) string {
	const limit = 24
	text := spell(tokens[:min(len(tokens), limit)])
	if len(tokens) > limit {
		text += " …"
	}
	return "`" + text + "`"
}

func spell(tokens []token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && !slices.Contains([]string{"(", "[", "."}, tokens[i-1].Text) && !slices.Contains([]string{")", "]", ",", "."}, t.Text) {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}
