package cimport

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/types"
)

// This file writes the arguments of a use in C.

// spelling is a way of writing constant text. Each is tried if those before it make no sense.
type spelling uint8

const (
	asLiterals   spelling = iota
	asCharacters          // text of one byte is a character
	asWords               // text that names a member, a tag or a comparison has no quotes
)

var (
	pasteable  = regexp.MustCompile(`^\w+$`)
	bareWord   = regexp.MustCompile(`^([A-Za-z_]\w*(\.[A-Za-z_]\w*|\[\d+\])*|[<>]=?|[=!]=)$`)
	hexLiteral = regexp.MustCompile(`^0[xX][[:xdigit:]_]+$`)
)

func argumentName(index int) string { return fmt.Sprint(argumentPrefix, index, "_") }

func (m *Macro) call(arguments []string) string {
	if !m.HasParameters {
		return m.Name
	}
	return m.Name + "(" + strings.Join(arguments, ", ") + ")"
}

// pastedTo returns, for each argument, the token that the macro pastes it into, with its name standing for it; or "".
// The preprocessor would paste a quoted string without complaint.
func (m *Macro) pastedTo(use Use) []string {
	names := make([]string, len(use.Arguments))
	for i := range names {
		names[i] = argumentName(i)
	}
	pasted := make([]string, len(names))
	p, err := m.header.expand(m.call(names), &use.Site)
	if err != nil {
		return pasted
	}
	for i, name := range names {
		isPasted := func(t token) bool {
			return t.Text != name && strings.Contains(t.Text, name) && !strings.HasSuffix(t.Text, `"`)
		}
		if at := slices.IndexFunc(p.tokens, isPasted); at >= 0 {
			pasted[i] = p.tokens[at].Text
		}
	}
	return pasted
}

func (r *reading) spellArguments(how spelling, pasted []string) []string {
	list := make([]string, len(r.Arguments))
	r.given = make([]*givenArgument, len(r.Arguments))
	for i, a := range r.Arguments {
		switch {
		case a.Const == nil:
		case pasted[i] == "" || pasted[i] == "L"+argumentName(i):
			list[i] = r.literal(a, how)
		case pasted[i] != "u"+argumentName(i) && pasted[i] != "U"+argumentName(i): // strings that the preprocessor lacks
			list[i] = piece(a)
		}
		if list[i] == "" {
			list[i], r.given[i] = argumentName(i), &givenArgument{Argument: a, index: i}
		}
	}
	return list
}

func (k *Const) isText() bool { return k.Type == types.Str && k.Int == nil }

// piece writes a constant as a part of a token, or returns nothing if it cannot be one.
func piece(a Argument) string {
	switch k := a.Const; {
	case k.isText() && pasteable.MatchString(k.Text):
		return k.Text
	case types.IsAddress(k.Type):
		return ""
	}
	return spellNumber(a)
}

// literal writes a constant with its type, or returns nothing if C has no way to.
func (r *reading) literal(a Argument, how spelling) string {
	k := a.Const
	switch {
	case k.isText():
		return spellText(k.Text, how)
	case k.Type == types.None:
		return "((void *)0)"
	case types.IsAddress(k.Type):
		return ""
	}
	digits := spellNumber(a)
	needsNoCast := a.Untyped || k.Type == types.Float64 || k.Type == types.Int32 && k.Int.Int64() != math.MinInt32
	if digits == "" || needsNoCast {
		return digits
	}
	return "((" + r.spellScalar(r.of(k.Type)) + ")" + digits + ")"
}

func spellText(text string, how spelling) string {
	switch {
	case how == asCharacters && len(text) == 1:
		return fmt.Sprintf(`'\%03o'`, text[0])
	case how == asWords && bareWord.MatchString(text):
		return text
	}
	return quote(text)
}

func spellNumber(a Argument) string {
	switch k := a.Const; {
	case k.Int == nil && (math.IsInf(k.Float, 0) || math.IsNaN(k.Float)):
		return ""
	case k.Int == nil:
		return strconv.FormatFloat(k.Float, 'e', -1, 64)
	case k.Int.IsInt64() && k.Int.Int64() == math.MinInt64:
		return "(-9223372036854775807 - 1)"
	case a.Untyped && hexLiteral.MatchString(a.Source), !k.Int.IsInt64(): // in C, its base is a part of a literal's type
		return "0x" + k.Int.Text(16)
	}
	return a.Const.Int.String()
}
