package bindgen

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/viper/viper/internal/types"
)

// This file writes Python's functions, and the codecs that carry their values.

// pythonText spells valid UTF-8, for which Go's escapes are Python's too.
func pythonText(text string) string { return strconv.Quote(text) }

// crossingKind returns the ctypes type that crosses by value for t, and the record that it stands in for, or "None".
func (p *pythonWriter) crossingKind(t types.Type, isResult bool) (kind, record string, ok bool) {
	r, isRecord := t.(*types.Record)
	if !isRecord || p.ordinary[r] {
		return p.spell(t), "None", true
	}
	kind, ok = p.carrier(r, isResult)
	return kind, p.types[r], ok && !r.Opaque
}

// plainCodec spells the codec of a type in C's terms.
func (p *pythonWriter) plainCodec(t types.Type, keepsText bool) string {
	switch t := t.(type) {
	case *types.Enum:
		return fmt.Sprintf("_rt.Member(%s, %s)", p.spell(t), p.types[t])
	case *types.Record:
		if p.slices[t] != nil {
			return fmt.Sprintf("_rt.Slice(%s, is_const=%s)", p.types[t], pythonBool(t.Fields[0].Type.(types.Pointer).Const))
		}
	case *types.Callable:
		if codec, ok := p.callbackCodec(t); ok {
			return codec
		}
	}
	if t == types.Str && keepsText {
		return "_rt.CText(is_kept=True)"
	}
	return "_rt.codec_of(" + p.spell(t) + ")"
}

func (p *pythonWriter) callbackCodec(c *types.Callable) (string, bool) {
	list := []string{p.spell(c)}
	for i, t := range slices.Concat([]types.Type{c.Result}, c.Params) {
		kind, record, ok := p.crossingKind(t, i == 0)
		if !ok {
			return "", false
		}
		list = append(list, "("+kind+", "+record+")")
	}
	return "_rt.Callback(" + strings.Join(list, ", ") + ")", !c.Variadic
}

var pythonCodecs = map[form]string{
	textForm: "String", listForm: "List", setForm: "Set", dictForm: "Dict", tupleForm: "Tuple", optionalForm: "Optional",
}

func (p *pythonWriter) codec(s *shape, keepsText bool) string {
	switch s.form {
	case plainForm:
		return p.plainCodec(s.inC, keepsText)
	case addressForm:
		return fmt.Sprintf("_rt.ByAddress(%s, %s)", p.spell(s.inC), pythonBool(s.mayBeNone))
	case objectForm:
		codec, isInnerHandle := "Instance", types.IsHandle(s.viper) && s.inC == nil
		if s.class.isShared() && s.isPointer() {
			codec = "SharedByAddress"
		}
		return fmt.Sprintf("_rt.%s(%s, %s)", codec, p.classNames[s.class.Type], pythonBool(s.mayBeNone || isInnerHandle))
	}
	var parts []string
	for _, part := range s.parts {
		parts = append(parts, p.codec(part, keepsText))
	}
	return fmt.Sprintf("_rt.%s(%s)", pythonCodecs[s.form], strings.Join(parts, ", "))
}

// parameterCodec spells a codec that also takes what the C function would, which is of type inC if that is not nil.
func (p *pythonWriter) parameterCodec(param parameter, inC types.Type, keepsText bool) string {
	codec := p.codec(param.shape, keepsText)
	if pythonCodecs[param.form] != "" {
		kind := "()"
		if inC != nil {
			kind = p.spell(inC)
		}
		codec = fmt.Sprintf("_rt.Parameter(%s, %s, %s)", codec, kind, pythonBool(param.mayBeNone))
	}
	if param.HasDefault && p.literalDefault(param) == "" {
		return "_rt.Defaulted(" + codec + ")"
	}
	return codec
}

// resultCodec spells the codec of a routine's result, and the wishes that go with it.
func (p *pythonWriter) resultCodec(r *routine) (codec, wishes string) {
	s := r.result
	switch {
	case s == nil:
		return "None", "0"
	case s.sliceElement != nil:
		return "_rt.List(" + p.codec(s.sliceElement, false) + ")", "0"
	case s.viper == types.Str:
		return p.codec(s, false), "0"
	case s.form == plainForm || s.form == addressForm:
		return p.plainCodec(s.inC, false), "_rt.UNCONVERTED"
	}
	codec, wishes = p.codec(s, false), "0"
	isOptionalValue := optionalObject(s.viper) != nil && s.form != optionalForm
	isContainer := s.form != objectForm && types.IsClass(s.viper)
	switch base := fieldsBase(s); {
	case isOptionalValue || isContainer:
		codec = "_rt.Optional(" + codec + ")"
	case s.form == objectForm && !s.isPointer() && r.mayEndResult():
		wishes = "_rt.NO_LOANS"
	case base != "" && !r.isMember:
		codec = fmt.Sprintf("_rt.WithFields(%s, _rt.%s, %s)", codec, base, p.spell(s.inC))
	}
	return codec, wishes
}

// fieldsBase names the builtin of a result that can also have the fields of its C record, or returns nothing.
func fieldsBase(s *shape) string {
	switch {
	case s.inC == nil:
	case s.form == tupleForm:
		return "tuple"
	case s.form == optionalForm && types.IsFloat(s.parts[0].viper):
		return "float"
	case s.form == optionalForm && types.IsInteger(s.parts[0].viper) && s.parts[0].viper != types.Char:
		return "int"
	}
	return ""
}

func pythonBool(b bool) string {
	if b {
		return "True"
	}
	return "False"
}

// literalDefault spells a parameter's default, unless only the library can work it out.
func (p *pythonWriter) literalDefault(param parameter) string {
	switch value := param.Default.(type) {
	case bool:
		return pythonBool(value)
	case string:
		if utf8.ValidString(value) && (param.form == textForm || param.Type == types.Str) {
			return pythonText(value)
		}
	case float64:
		if !math.IsInf(value, 0) && !math.IsNaN(value) {
			return pythonFloat(value)
		}
	case *big.Int:
		if types.IsNumber(param.Type) {
			return value.String()
		}
		return p.enumMembers[param.Type][value.String()]
	case types.Basic:
		return "None"
	}
	return ""
}

func pythonFloat(value float64) string {
	text := strconv.FormatFloat(value, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// pythonParam is a parameter of a def.
type pythonParam struct {
	name, fallback, annotation string
	isKeywordOnly              bool
}

// pythonParams names a routine's parameters, without self.
func (p *pythonWriter) pythonParams(r *routine) []pythonParam {
	locals := newNamespace(p.keywords, "")
	if r.isMember {
		locals.claim("self")
	}
	// Python could always give a function of C's types all its arguments by position.
	isNamed := func(param parameter) bool { return param.KeywordOnly && !r.isPlain() }
	params := make([]pythonParam, len(r.params))
	for i, param := range r.params {
		params[i] = pythonParam{name: locals.claim(identifier(param.Name)), isKeywordOnly: isNamed(param)}
		// Python lets no positional parameter have a default before one that has none.
		isRequired := func(later parameter) bool { return !later.HasDefault && !isNamed(later) }
		if param.HasDefault && (isNamed(param) || !slices.ContainsFunc(r.params[i:], isRequired)) {
			params[i].fallback = cmp.Or(p.literalDefault(param), "_rt.DEFAULT")
		}
	}
	return params
}

func (p *pythonWriter) plainParams(f function) (params []pythonParam) {
	locals := newNamespace(p.keywords, "")
	for _, name := range f.Params {
		params = append(params, pythonParam{name: locals.claim(identifier(name))})
	}
	return params
}

// parameterList spells what goes between the parentheses of a def.
func parameterList(hasSelf bool, params []pythonParam) string {
	var positional, named []string
	if hasSelf {
		positional = []string{"self"}
	}
	for _, param := range params {
		text, equals := param.name, "="
		if param.annotation != "" {
			text, equals = text+": "+param.annotation, " = "
		}
		if param.fallback != "" {
			text += equals + param.fallback
		}
		if param.isKeywordOnly {
			named = append(named, text)
		} else {
			positional = append(positional, text)
		}
	}
	if named != nil {
		positional = append(positional, "*")
	}
	return strings.Join(append(positional, named...), ", ")
}

func argumentList(hasSelf bool, params []pythonParam) string {
	var names []string
	if hasSelf {
		names = []string{"self"}
	}
	for _, param := range params {
		names = append(names, param.name)
	}
	return strings.Join(names, ", ")
}

// define adds a callable to the end of the module, where every class exists, and returns its name.
func (p *pythonWriter) define(callable string) string {
	p.callables = append(p.callables, callable)
	return fmt.Sprint("_call", len(p.callables)-1)
}

// bridge defines the callable of a routine. Plain is the function that it is, or nothing for a member.
func (p *pythonWriter) bridge(r *routine, title string, plain function) string {
	var codecs []string
	if r.self != nil {
		codecs = append(codecs, `"self": `+p.codec(r.self, false))
	}
	for i, param := range p.pythonParams(r) {
		var inC types.Type
		if plain.Signature != nil {
			inC = plain.Signature.Params[i]
		}
		codecs = append(codecs, pythonText(param.name)+": "+p.parameterCodec(r.params[i], inC, r.keepsText()))
	}
	result, wishes := p.resultCodec(r)
	if r.keepsCopies() {
		wishes += " | _rt.KEEP_COPIES"
	}
	arguments := []string{pythonText(r.symbol), pythonText(title), result, "{" + strings.Join(codecs, ", ") + "}", wishes}
	if r.retains() {
		arguments = append(arguments, "retains=True")
	}
	if r.isPlain() {
		arguments = append(arguments, "is_plain=True")
	}
	if r.resultHolds(func(t types.Type) bool { return t == types.Str || targetOf(t) != nil }) {
		arguments = append(arguments, "may_point=True")
	}
	if r.givesPart() && r.result != nil && types.IsAggregate(r.result.viper) {
		arguments = append(arguments, "is_read_only=True")
	}
	if plain.Signature != nil {
		arguments = append(arguments, "make_plain=lambda: "+p.plainCall(plain))
	}
	return p.define("_rt.Bridge(\n    " + strings.Join(arguments, ",\n    ") + ",\n).call")
}

// plainCall spells a callable that calls a function by its C symbol.
func (p *pythonWriter) plainCall(f function) string {
	params := p.plainParams(f)
	var parts []string
	for i, t := range append(slices.Clone(f.Signature.Params), f.Signature.Result) {
		kind, record, ok := p.crossingKind(t, i == len(params))
		if !ok {
			why := fmt.Sprintf("ctypes cannot pass %s by value; export a function that takes a pointer to it", record)
			return "_rt.impossible(" + pythonText(why) + ")"
		}
		part := "(None, None)"
		if t != types.Void {
			part = "(" + kind + ", " + p.plainCodec(t, false) + ")"
		}
		if i < len(params) {
			part = pythonText(params[i].name) + ": " + part
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("_rt.Plain(%s, %s, {%s}).call", pythonText(f.Name), parts[len(params)], strings.Join(parts[:len(params)], ", "))
}

func (p *pythonWriter) function(name string, f function) {
	var params []pythonParam
	var callable string
	if f.routine != nil {
		params, callable = p.pythonParams(f.routine), p.bridge(f.routine, name, f)
	} else {
		params, callable = p.plainParams(f), p.define(p.plainCall(f))
	}
	p.line("\n\ndef %s(%s):", name, parameterList(false, params))
	p.docstring("    ", f.Doc)
	p.line("    return %s(%s)", callable, argumentList(false, params))
}
