package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/viper/viper/internal/ospath"
)

const (
	maxIncludeDepth = 200

	// These count the preprocessor's steps, and stop macros that grow exponentially.
	maxHeaderWork = 20_000_000
	maxMacroWork  = 2_000_000
)

// unit is a preprocessed header, as the cache holds it.
type unit struct {
	Tokens []token
	Files  []string // by token.File
	Macros map[string]macro
	Inputs []input
	Absent []string
}

type token struct {
	Text               string
	File, Line, Column int32
	Pack               int8 // the #pragma pack in force
}

type macro struct {
	Text       string // what follows the name in its #define
	Params     []string
	Function   bool
	Variadic   bool
	Predefined bool
}

func (j *job) preprocess() (*unit, error) {
	u := &unit{Macros: map[string]macro{}}
	sources := []cc.Source{
		{Name: "<predefined>", Value: j.Predefined},
		{Name: "<command line>", Value: hideDots(j.Defines)},
		{Name: filepath.Join(hideDots(j.From+"/"), "<cimport>"), Value: hideDots(`#include "` + j.Name + "\"\n")},
	}
	raw, macros, err := scan(j.config(u), sources)
	if err != nil {
		return nil, j.explain(sources, err)
	}
	u.Tokens, u.Files = convert(raw)
	for name, m := range macros {
		u.Macros[name] = newMacro(m)
	}
	return u, nil
}

// config returns the settings for one run of the preprocessor, which notes its files in u.
func (j *job) config(u *unit) *cc.Config {
	var dirs []string
	for _, dir := range slices.Concat(j.Includes, j.System) {
		dirs = append(dirs, filepath.Clean(hideDots(dir+"/")))
	}
	depth, once := 0, map[string]bool{}
	return &cc.Config{
		FS: &recorder{u, map[string]bool{}}, FSOnly: true, ExpansionLimit: maxHeaderWork,
		IncludePaths: slices.Concat([]string{""}, dirs), SysIncludePaths: dirs,
		PragmaHandler: func(words []cc.Token) error {
			file := revealPath(words[0].Position().Filename)
			switch words[0].SrcStr() {
			case "once":
				once[ospath.Real(file)] = true
			case "viper_leave":
				depth--
			case "viper_enter":
				if len(once) > 0 && once[ospath.Real(file)] {
					return cc.SkipSource
				}
				if depth++; depth > maxIncludeDepth {
					panic(failure{fmt.Errorf("%s: includes nest more than %d deep; does it lack a guard?", file, maxIncludeDepth)})
				}
			}
			return nil
		},
	}
}

// scan preprocesses sources. The library hands out tokens and macros only in a syntax tree, so everything is
// wrapped in the one construct whose contents it keeps without parsing them.
func scan(config *cc.Config, sources []cc.Source) (raw []cc.Token, macros map[string]*cc.Macro, err error) {
	defer recoverLibrary(&err)
	tree, err := cc.Parse(config, slices.Concat(
		[]cc.Source{{Name: "<start>", Value: "__declspec("}},
		sources,
		[]cc.Source{{Name: "<end>", Value: ") __predefined_declarator;"}},
	))
	if err != nil {
		return nil, nil, err
	}
	all := tree.TranslationUnit
	if all.TranslationUnit != nil || all.ExternalDeclaration.Declaration == nil {
		return nil, nil, errors.New("its parentheses do not balance")
	}
	return all.ExternalDeclaration.Declaration.DeclarationSpecifiers.StorageClassSpecifier.Declspecs, tree.Macros, nil
}

func recoverLibrary(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		*err = fmt.Errorf("the C preprocessor gave up: %v", r)
	}
}

var positioned = regexp.MustCompile(`^(.+?):(\d+):(\d+): (.*)`)

// explain finds the first fault in a header that scan refused, since the wrapping can obscure it.
func (j *job) explain(sources []cc.Source, cause error) error {
	first := func() (err error) {
		defer recoverLibrary(&err)
		if err := cc.Preprocess(j.config(new(unit)), sources, io.Discard); err != nil {
			return err
		}
		_, err = cc.Parse(j.config(new(unit)), slices.Concat([]cc.Source{{Name: "<start>", Value: parsePrelude}}, sources))
		return err
	}
	if !strings.Contains(cause.Error(), "expansion limit") { // which is clear, and slow to reach again
		cause = cmp.Or(first(), cause)
	}
	text, _, _ := strings.Cut(revealDots(cause.Error()), "\n")
	parts := positioned.FindStringSubmatch(text)
	switch {
	case parts != nil && !strings.HasSuffix(parts[1], ">"):
		line, _ := strconv.Atoi(parts[2])
		return fmt.Errorf("%s:%d:%s: %s", ospath.Clean(parts[1]), line-addedLines, parts[3], parts[4])
	case parts != nil && parts[1] == "<command line>":
		return fmt.Errorf("a -D value is not valid in C: %s", parts[4])
	case parts != nil:
		return fmt.Errorf("%s: %s", j.Path, parts[4])
	case strings.HasPrefix(text, j.Path):
		return errors.New(text)
	}
	return fmt.Errorf("%s: %s", j.Path, text)
}

// parsePrelude lets the library's parser get through system headers to a fault in the user's.
const parsePrelude = "#define __extension__\ntypedef void *__builtin_va_list;\nint __predefined_declarator;\n"

// convert copies the library's tokens, and takes the pragmas out of them.
func convert(raw []cc.Token) (tokens []token, files []string) {
	tokens = make([]token, 0, len(raw))
	index := map[string]int32{}
	var pack packing
	for i := 0; i < len(raw); i++ {
		text := raw[i].SrcStr()
		if text == "__viper_pack" || text == "__viper_said" || text == "__pragma" {
			said := ""
			if text == "__viper_pack" {
				said = "pack"
			}
			for depth := 0; i+1 < len(raw) && (depth > 0 || raw[i+1].Ch == '('); {
				i++
				said += raw[i].SrcStr()
				if raw[i].Ch == '(' {
					depth++
				} else if raw[i].Ch == ')' {
					if depth--; depth == 0 {
						break
					}
				}
			}
			pack.apply(said)
			continue
		}
		at := raw[i].Position()
		file, ok := index[at.Filename]
		if !ok {
			file = int32(len(files))
			index[at.Filename], files = file, append(files, revealPath(at.Filename))
		}
		tokens = append(tokens, token{revealToken(text, index), file, int32(at.Line - addedLines), int32(at.Column), pack.now})
	}
	return tokens, files
}

// packing follows #pragma pack.
type packing struct {
	now   int8
	stack []savedPack
}

type savedPack struct {
	label string
	value int8
}

// apply carries out a pragma, if it is about packing.
func (p *packing) apply(pragma string) {
	words := strings.FieldsFunc(pragma, func(r rune) bool { return strings.ContainsRune("\"(), \t", r) })
	if len(words) == 0 || words[0] != "pack" {
		return
	}
	action, label, value := "", "", int8(-1)
	for _, word := range words[1:] {
		if n, err := strconv.ParseInt(word, 0, 8); err == nil {
			value = int8(n)
		} else if action == "" {
			action = word
		} else {
			label = word
		}
	}
	switch action {
	case "":
		value = max(value, 0)
	case "push":
		p.stack = append(p.stack, savedPack{label, p.now})
	case "pop":
		for i, saved := range slices.Backward(p.stack) {
			if label == "" || saved.label == label {
				p.now, p.stack = saved.value, p.stack[:i]
				break
			}
		}
	}
	if value >= 0 && value <= 16 && value&(value-1) == 0 {
		p.now = value
	}
}

func newMacro(m *cc.Macro) macro {
	file := m.Name.Position().Filename
	result := macro{Function: m.IsFnLike, Variadic: m.VarArg >= 0 && m.IsFnLike, Predefined: file == "<predefined>" || file == ""}
	var text strings.Builder
	if m.IsFnLike {
		for _, p := range m.Params {
			result.Params = append(result.Params, p.SrcStr())
		}
		list := strings.Join(result.Params, ",")
		switch {
		case !result.Variadic || strings.HasSuffix(list, "..."):
		case m.VarArg < len(m.Params) || list == "":
			list += "..."
		default:
			list += ",..."
		}
		text.WriteString("(" + list + ")")
	}
	for i, t := range m.ReplacementList() {
		if i == 0 || len(t.Sep()) > 0 {
			text.WriteByte(' ')
		}
		text.Write(t.Src())
	}
	result.Text = revealDots(text.String())
	return result
}
