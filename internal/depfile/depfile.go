// Package depfile reads and writes the rules by which compilers tell Make and Ninja what they read.
package depfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// Unknown stands for inputs that cannot be listed. There is no such file, so the output is always out of date.
const Unknown = "viper-unknown-inputs"

// Make reads a line twice: as it is, and again with its functions called. So "=" comes out of a function, and ";" is
// escaped for both readings. "|" is special only after the colon, and "%" only before it.
var (
	escape       = strings.NewReplacer(" ", `\ `, "\t", "\\\t", "#", `\#`, ":", `\:`, "$", "$$", "=", "$(strip =)", ";", `\\\;`)
	escapeInput  = strings.NewReplacer("|", `\|`)
	escapeOutput = strings.NewReplacer("%", `\%`)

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
			fmt.Fprintf(&rule, "%s%s:", hideFromNinja(inputs), escapeOutput.Replace(name))
		} else {
			fmt.Fprintf(&rule, " \\\n  %s", escapeInput.Replace(name))
			fmt.Fprintf(&empty, "\n%s:\n", escapeOutput.Replace(name))
		}
	}
	return []byte(rule.String() + "\n" + empty.String()), nil
}

// hideFromNinja gives a prefix for the output that Make reads as nothing. Ninja knows none of the escapes above, and
// would stop at an input that is spelled in two ways. Not finding its output, it builds that again instead.
func hideFromNinja(inputs []string) string {
	if strings.Contains(strings.Join(inputs, ""), "|") {
		return "$(strip )"
	}
	return ""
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

// ParseLinker returns the inputs in what a linker wrote for --dependency-file.
func ParseLinker(text string) []string {
	if !isGNU(text) {
		return Parse(text)
	}
	rule, _, _ := strings.Cut(text, "\n\n")
	return strings.Split(strings.TrimSuffix(rule, "\n"), gnuSeparator)[1:]
}

// ShortensPaths reports whether a linker's list may have turned "link/../x" into "x", as LLVM's does.
func ShortensPaths(text string) bool { return text != "" && !isGNU(text) }

// GNU's linkers escape nothing, and put each name on a line of its own after this.
const gnuSeparator = " \\\n  "

func isGNU(text string) bool { return strings.Contains(text, gnuSeparator) }
