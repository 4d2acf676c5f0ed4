package bindgen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// namespace hands out identifiers that are valid and distinct.
type namespace struct {
	outer *namespace // whose names it avoids too
	taken map[string]bool
	next  map[string]int
}

// newNamespace reserves the words in a list.
func newNamespace(outer *namespace, reserved string) *namespace {
	n := &namespace{outer, map[string]bool{}, map[string]int{}}
	for word := range strings.FieldsSeq(reserved) {
		n.taken[word] = true
	}
	return n
}

func (n *namespace) has(name string) bool { return n != nil && (n.taken[name] || n.outer.has(name)) }

// claim returns name if it is free, and otherwise name_, name_2 and so on.
func (n *namespace) claim(name string) string {
	result := name
	for n.has(result) {
		if n.next[name]++; n.next[name] == 1 {
			result = name + "_"
		} else {
			result = fmt.Sprint(name, "_", n.next[name])
		}
	}
	n.taken[result] = true
	return result
}

// identifier keeps the letters and digits of a name such as Box[int]. Leading underscores, which all three
// languages give a meaning, become one at the end.
func identifier(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	joined := strings.Join(words, "_")
	result := strings.TrimLeft(joined, "_")
	if first, _ := utf8.DecodeRuneInString(result); !unicode.IsLetter(first) {
		return "v" + result
	}
	if result != joined {
		result += "_"
	}
	return result
}

// exported writes a name as Go does for what other packages see: read_all is ReadAll.
func exported(name string) string {
	var result strings.Builder
	for word := range strings.SplitSeq(identifier(name), "_") {
		if first, size := utf8.DecodeRuneInString(word); size > 0 {
			result.WriteString(string(unicode.ToUpper(first)) + word[size:])
		}
	}
	if first, _ := utf8.DecodeRuneInString(result.String()); !unicode.IsUpper(first) {
		return "X" + result.String()
	}
	return result.String()
}
