package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"modernc.org/cc/v4"
)

// This file runs the preprocessor on one use of a macro.

var words = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL\pN_$]+|##`)

// Site is where a macro is used, for __FILE__, __LINE__ and __func__.
type Site struct {
	File, Function string
	Line, Column   int
}

// meaning returns what one of C's own names stands for at the site, and whether the word is such a name.
func (s *Site) meaning(word string) (string, bool) {
	switch word {
	case "__FILE__", "__FILE_NAME__":
		return quote(s.File), true
	case "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__":
		return quote(s.Function), true
	case "__LINE__":
		return strconv.Itoa(s.Line), true
	}
	return "", false
}

// errNeedsSite says that a macro has no meaning apart from its use.
var errNeedsSite = errors.New("it depends on where it is used")

// expand preprocesses a use of a macro, as if it stood after the header. The site may be nil.
func (h *Header) expand(use string, site *Site) (*parser, error) {
	var text strings.Builder
	for _, name := range h.macrosFor(use) {
		definition, err := located(h.macros[name].Text, site)
		if err != nil {
			return nil, err
		}
		text.WriteString("#define " + name + definition + "\n")
	}
	text.WriteString(use + "\n")
	raw, _, err := scan(&cc.Config{ExpansionLimit: maxMacroWork}, []cc.Source{{Name: "<predefined>", Value: text.String()}})
	if err != nil {
		return nil, errors.New("it is a macro that does not expand to a whole expression or statement")
	}
	tokens, files := convert(raw)
	sc := *h.scope
	sc.files = files
	return &parser{scope: &sc, tokens: tokens, macro: true}, nil
}

// located returns a macro's definition with the site's file, line and function written into it.
func located(definition string, site *Site) (text string, err error) {
	text = words.ReplaceAllStringFunc(definition, func(word string) string {
		if slices.Contains([]string{"__DATE__", "__TIME__", "__TIMESTAMP__", "__COUNTER__"}, word) {
			err = fmt.Errorf("it uses %s, which has a meaning only in a C file", word)
		}
		meaning, isLocated := cmp.Or(site, &Site{}).meaning(word)
		if !isLocated {
			return word
		}
		if site == nil {
			err = errNeedsSite
		}
		return meaning
	})
	return text, err
}

// macrosFor lists the macros that a use may reach, since a header can have tens of thousands. Those are the ones that
// it names, and that they name in turn. If any of them pastes, it also reaches each whose name can be made of the words
// seen so far, which brings more words, until nothing is new.
func (h *Header) macrosFor(use string) []string {
	seen, needed := map[string]bool{}, map[string]bool{}
	need := func(queue ...string) {
		for ; len(queue) > 0; queue = queue[1:] {
			word := queue[0]
			if m, isMacro := h.macros[word]; isMacro && !needed[word] {
				needed[word] = true
				queue = append(queue, words.FindAllString(m.Text, -1)...)
			}
			seen[word] = true
		}
	}
	need(words.FindAllString(use, -1)...)
	for count := 0; seen["##"] && count < len(needed); {
		count = len(needed)
		for name := range h.macros {
			if !needed[name] && canPaste(name, seen) {
				need(name)
			}
		}
	}
	return slices.Sorted(maps.Keys(needed))
}

// canPaste reports whether a name is some of the pieces, one after another.
func canPaste(name string, pieces map[string]bool) bool {
	isBoundary := make([]bool, len(name)+1)
	isBoundary[0] = true
	for start := range len(name) {
		for end := start + 1; isBoundary[start] && end <= len(name); end++ {
			isBoundary[end] = isBoundary[end] || pieces[name[start:end]]
		}
	}
	return isBoundary[len(name)]
}

// quote writes text as a C string literal. An octal escape cannot run into the next character. A letter beyond ASCII
// stays as it is, so that it is still one letter once a macro has made the string wide.
func quote(text string) string {
	var quoted strings.Builder
	isUTF8 := utf8.ValidString(text)
	for _, c := range []byte(text) {
		isPlain := c >= ' ' && c <= '~' && !strings.ContainsRune(`"\?`, rune(c))
		if isPlain || isUTF8 && c >= utf8.RuneSelf {
			quoted.WriteByte(c)
		} else {
			fmt.Fprintf(&quoted, `\%03o`, c)
		}
	}
	return `"` + quoted.String() + `"`
}
