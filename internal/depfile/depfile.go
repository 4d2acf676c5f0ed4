// Package depfile reads and writes the rules by which compilers tell Make and Ninja what they read.
package depfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	escape   = strings.NewReplacer(" ", `\ `, "\t", "\\\t", "#", `\#`, ":", `\:`, "$", "$$")
	unescape = strings.NewReplacer(`\ `, " ", "\\\t", "\t", `\#`, "#", `\:`, ":", "$$", "$")
	word     = regexp.MustCompile(`(?:\\[ \t]|\S)+`)
)

// Format writes a rule for output. Each input has an empty rule too, so that deleting it does not stop Make.
func Format(output string, inputs []string) ([]byte, error) {
	var rule, empty strings.Builder
	for i, path := range append([]string{output}, inputs...) {
		if strings.ContainsAny(path, "\r\n") {
			return nil, fmt.Errorf("a depfile cannot name %q, which has a line break", path)
		}
		name := escape.Replace(filepath.ToSlash(path))
		if i == 0 {
			fmt.Fprintf(&rule, "%s:", name)
		} else {
			fmt.Fprintf(&rule, " \\\n  %s", name)
			fmt.Fprintf(&empty, "\n%s:\n", name)
		}
	}
	return []byte(rule.String() + "\n" + empty.String()), nil
}

// Parse returns the inputs of the first rule.
func Parse(text string) []string {
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)
	rule, _, _ := strings.Cut(text, "\n")
	var inputs []string
	for i, name := range word.FindAllString(rule, -1) {
		if i > 0 {
			inputs = append(inputs, unescape.Replace(name))
		}
	}
	return inputs
}
