// Package extreme writes programs that are past the compiler's limits, or long in one way. The tests check what the
// compiler says of them, and bench/limits measures it.
package extreme

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Files is a program by the names of its files. It starts from main.vp.
type Files map[string]string

// Write saves the program in a folder, and returns the path of its root.
func (f Files) Write(folder string) (string, error) {
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, "main.vp"), nil
}

func file(parts ...string) Files { return Files{"main.vp": strings.Join(parts, "") + "\n"} }

// each repeats a template for 0 to n-1, with that number for § and the next for ¶.
func each(n int, template string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(template, "§", strconv.Itoa(i)), "¶", strconv.Itoa(i+1)))
	}
	return text.String()
}

// last fills in a template for n.
func last(n int, template string) string { return strings.ReplaceAll(template, "§", strconv.Itoa(n)) }
