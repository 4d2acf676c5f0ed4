package cimport

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"modernc.org/cc/v4"
)

var words = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL\pN_$]+|##`)

// expand preprocesses a use of a macro, as if it stood after the header.
func (h *Header) expand(use string) (*parser, error) {
	needed, pastes := map[string]bool{}, false
	for queue := []string{use}; len(queue) > 0; queue = queue[1:] {
		for _, word := range words.FindAllString(queue[0], -1) {
			switch m, ok := h.macros[word]; {
			case slices.Contains([]string{"__FILE__", "__LINE__", "__DATE__", "__TIME__", "__COUNTER__"}, word):
				return nil, fmt.Errorf("it uses %s, which has a meaning only in a C file", word)
			case word == "##":
				pastes = true
			case ok && !needed[word]:
				needed[word], queue = true, append(queue, m.Text)
			}
		}
	}
	names := maps.Keys(needed)
	if pastes { // which can form any name
		names = maps.Keys(h.macros)
	}
	var text strings.Builder
	for _, name := range slices.Sorted(names) {
		text.WriteString("#define " + name + h.macros[name].Text + "\n")
	}
	raw, _, err := scan(&cc.Config{ExpansionLimit: maxMacroWork}, []cc.Source{{Name: "<predefined>", Value: text.String() + use + "\n"}})
	if err != nil {
		return nil, errors.New("it is a macro that does not expand to a whole expression")
	}
	tokens, files := convert(raw)
	if len(tokens) == 0 {
		return nil, errors.New("it is a macro with no value")
	}
	sc := *h.scope
	sc.files = files
	return &parser{scope: &sc, tokens: tokens, macro: true}, nil
}

// objectMacro translates a macro without parameters: a constant, a variable, or another name for something.
func (h *Header) objectMacro(name string) (Decl, error) {
	p, err := h.expand(name)
	if err != nil {
		return nil, err
	}
	if other := p.peek(); len(p.tokens) == 1 && h.macros[other].Function && p.names[other] == nil {
		return h.functionMacro(other, h.macros[other])
	}
	if other := p.peek(); len(p.tokens) == 1 && ir.IsAlloca(other) {
		return h.alloca(), nil
	}
	if p.peek() == "{" {
		return nil, errors.New("it is a macro for an initialiser, which has no type; return it from a static inline function")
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
	case err != nil:
		return nil, fmt.Errorf("it is a macro for %s: %w", excerpt(p.tokens), err)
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
	case v.place && v.typ.kind != function:
		return h.accessed(name, v.typ, p.tokens, "return (void *)&("+name+");")
	case v.why != nil:
		return nil, fmt.Errorf("it is a macro for %s: %w", excerpt(p.tokens), v.why)
	}
	return h.constant(v)
}

// functionMacro translates a macro with parameters into a function, when its body gives each of them a type by
// passing it to a function, casting it or masking it.
func (h *Header) functionMacro(name string, m macro) (Decl, error) {
	if m.Variadic {
		return nil, errors.New("it is a macro with a variable number of parameters")
	}
	const prefix = "__viper_argument"
	var names []string
	var arguments []*entity
	for i, param := range m.Params {
		names, arguments = append(names, fmt.Sprint(prefix, i)), append(arguments, &entity{kind: argument, name: param})
		h.scope.names[names[i]] = arguments[i]
		defer delete(h.scope.names, names[i])
	}
	p, err := h.expand(name + "(" + strings.Join(names, ",") + ")")
	if err != nil {
		return nil, err
	}
	if callee := h.frameUser(p.tokens); callee != "" {
		return h.frameMacro(callee, p.tokens, names)
	}
	t := &ctype{kind: function}
	err = p.within(p.tokens, func(q *parser) {
		t.elem = q.load(q.expression()).typ
		for _, word := range q.tokens {
			if strings.Contains(word.Text, prefix) && q.names[word.Text] == nil {
				q.fail("it uses the text of an argument")
			}
		}
		for _, a := range arguments {
			if a.typ == nil {
				q.fail("nothing says what type its parameter %s has", a.name)
			}
			t.params = append(t.params, param{a.name, a.typ})
		}
	})
	if err != nil {
		why := err.Error()
		for i, param := range slices.Backward(m.Params) { // the tenth name starts with the first
			why = strings.ReplaceAll(why, names[i], param)
		}
		return nil, fmt.Errorf("it is a macro with parameters, and %s; wrap it in a static inline function", why)
	}
	f, err := h.function(&entity{name: name, typ: t})
	if err != nil {
		return nil, err
	}
	return f, h.wrap(f, name, name, t, p.tokens)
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
