package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/types"
)

// JoinShims joins the shims of each header into one C file, so that they share its static variables.
func JoinShims(shims []string) []string {
	var files []string
	byGuard := map[string]int{}
	for _, shim := range shims {
		guard, _, _ := strings.Cut(shim, "\n")
		i, ok := byGuard[guard]
		if !ok {
			i, files = len(files), append(files, "")
			byGuard[guard] = i
		}
		files[i] += shim
	}
	return files
}

// packageMark ends the first line of the shims of a package's header, and is followed by the package's name.
const packageMark = " // in the package "

// ShimPackage returns the package whose header a shim includes, or "". It must be compiled with that package's folders.
func ShimPackage(shim string) string {
	guard, _, _ := strings.Cut(shim, "\n")
	_, name, _ := strings.Cut(guard, packageMark)
	return name
}

// wrap makes f a C function that passes its arguments on to callee, a function or macro of type t.
func (h *Header) wrap(f *Func, name, callee string, t *ctype, definition []token) error {
	var params, arguments []string
	for i, p := range t.params {
		spelling, err := spellForShim(p.typ)
		if err != nil {
			return err
		}
		argument := fmt.Sprint("viper_a", i)
		params = append(params, spelling+" "+argument)
		if elem := p.typ.elem; p.typ.kind == pointer && callee == name && elem.kind == tagged && elem.record.spelling() != "" {
			argument = "((" + elem.record.spelling() + " *)" + argument + ")"
		}
		arguments = append(arguments, argument)
	}
	result, err := spellForShim(t.elem)
	if err != nil {
		return err
	}
	body := callee + "(" + strings.Join(arguments, ", ") + ");"
	switch {
	case t.elem.kind == pointer:
		body = "return (void *)(" + strings.TrimSuffix(body, ";") + ");"
	case !t.elem.isVoid():
		body = "return " + body
	}
	if params == nil {
		params = []string{"void"}
	}
	return h.shim(f, name, definition, result, strings.Join(params, ", "), body)
}

// accessed translates a variable that has no symbol of its own. The C statements in body return its address.
func (h *Header) accessed(name string, t *ctype, definition []token, body string) (*Var, error) {
	v, err := h.variable(name, t)
	if err != nil {
		return nil, err
	}
	v.Accessor = &Func{Signature: &types.Callable{Result: types.Pointer{Elem: v.Type, Const: v.Const, Volatile: v.Volatile}}}
	return v, h.shim(v.Accessor, name, definition, "void *", "void", body)
}

// shim gives f its symbol and source. The guards are for JoinShims, and the symbol is weak so that two libraries
// may each carry it. The #line lets a complaint of the C compiler's be traced to the symbol's use.
func (h *Header) shim(f *Func, name string, definition []token, result, params, body string) error {
	include := "<" + h.job.Name + ">"
	if !h.job.isSystem(h.job.Path) || strings.Contains(h.job.Name, ">") {
		include = `"` + filepath.ToSlash(h.job.Path) + `"`
	}
	if strings.ContainsAny(include[1:len(include)-1], "\"\r\n") {
		return fmt.Errorf("no #include can name %q: it has a quote or a line break", h.job.Path)
	}
	// __FILE__, as in assert, would make the symbol depend on the folder.
	definition = slices.DeleteFunc(slices.Clone(definition), func(t token) bool {
		text, err := strconv.Unquote(t.Text)
		return err == nil && slices.Contains(h.scope.files, text)
	})
	mark := ""
	if h.job.Package != "" {
		mark = packageMark + h.job.Package
	}
	f.Symbol = fmt.Sprintf("viper_c_%s_%.10s", name, digest(h.job.Name+mark, spell(definition), result, params))
	attributes := "__weak__, __flatten__"
	if h.scope.target.OS == "windows" { // where GNU's linker does not find a weak definition in another file
		attributes = "__flatten__"
	}
	f.Shim = fmt.Sprintf(`#ifndef VIPER_INCLUDED_%.16[1]s%[9]s
#define VIPER_INCLUDED_%.16[1]s
%[2]s#include %[3]s
#endif
#ifndef %[4]s_defined
#define %[4]s_defined
#line 1 "%[4]s"
__attribute__((%[8]s)) %[5]s %[4]s(%[6]s) { %[7]s }
#endif
`, digest(h.job.Path), h.job.Defines, include, f.Symbol, result, params, body, attributes, mark)
	return nil
}

// spellForShim returns a C type that is passed as t is and converts to it.
func spellForShim(t *ctype) (string, error) {
	switch t.kind {
	case pointer:
		return "void *", nil
	case tagged:
		if t.record.spelling() == "" {
			return "", errors.New("it passes a record that has no name in C")
		}
		return t.record.spelling(), nil
	}
	return map[types.Basic]string{
		types.Void: "void", types.Bool: "_Bool", types.Char: "char", types.Float32: "float", types.Float64: "double",
		types.Int8: "signed char", types.Int16: "short", types.Int32: "int", types.Int64: "long long",
		types.Uint8: "unsigned char", types.Uint16: "unsigned short", types.Uint32: "unsigned", types.Uint64: "unsigned long long",
	}[t.basic], nil
}

// tolerance silences what mirrors cannot help: Viper's types do not tell long from long long, or str from const char*.
const tolerance = `
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#pragma GCC diagnostic ignored "-Wincompatible-function-pointer-types"
`

// shimmed makes the function for a use. Its body is a format for the expansion, and a nil result is one that it fills in.
func (r *reading) shimmed(result *ctype, body string) *Expansion {
	signature := &ctype{kind: function, elem: cmp.Or(result, basic(types.Void)).unqualified()}
	var params []string
	take := func(name string, t *ctype) {
		spelling, _ := spellForShim(t)
		signature.params, params = append(signature.params, param{name, t}), append(params, spelling+" "+name)
	}
	if result == nil {
		take("viper_result", pointerTo(basic(types.Void)))
	}
	x := &Expansion{Passing: make([]Passing, len(r.given))}
	for i, given := range r.given {
		if given == nil || given.IsType {
			continue
		}
		if given.isLate {
			x.Late = append(x.Late, i)
		}
		x.Passing[i] = given.passing
		if given.passing == ByValue {
			take(argumentName(i), given.typ.unqualified())
		} else {
			take(argumentName(i), pointerTo(given.typ))
		}
	}
	var err error
	x.Func, err = r.function(&entity{name: r.name, typ: signature})
	check(err)
	x.Type = x.Func.Signature.Result
	code := r.shielded(r.definitions() + strings.Replace(body, "%s", r.code(), 1))
	identity := []token{{Text: code}}
	if hasStatic(r.tokens) {
		identity = append(identity, token{Text: fmt.Sprint(r.Site)})
	}
	returned, _ := spellForShim(signature.elem)
	check(r.shim(x.Func, r.name, identity, returned, cmp.Or(strings.Join(params, ", "), "void"), tolerance+code))
	return x
}

// code writes the expansion in terms of the shim's parameters.
func (r *reading) code() string {
	tokens := r.substituted(func(given *givenArgument) string {
		switch name := argumentName(given.index); {
		case given.IsType:
			return "__typeof__(" + r.spell(given.typ) + ")"
		case given.passing == ByValue:
			return "((" + r.spell(given.typ) + ")" + name + ")"
		default:
			return "(*(" + r.spell(given.typ) + " *)" + name + ")"
		}
	})
	return strings.TrimRight(spell(tokens), "; ")
}

// shielded keeps the C compiler from expanding code again, as it would a macro that mentions its own name.
func (r *reading) shielded(code string) string {
	names := words.FindAllString(code, -1)
	slices.Sort(names)
	before, after := "", "\n"
	for _, name := range slices.Compact(names) {
		if m, isMacro := r.macros[name]; isMacro && !m.Predefined {
			before += fmt.Sprintf("#pragma push_macro(%q)\n#undef %[1]s\n", name)
			after += fmt.Sprintf("#pragma pop_macro(%q)\n", name)
		}
	}
	return before + code + after
}
