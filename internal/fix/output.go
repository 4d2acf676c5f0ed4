package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

// Change is an edit that was made, at its place in the final text.
type Change struct {
	source.Position
	Message string
}

func (c Change) String() string {
	return fmt.Sprintf("%s:%d:%d: fixed: %s", c.File.Name, c.Line, c.Column, c.Message)
}

func changesOf(edited []*file) []Change {
	var changes []Change
	for _, f := range edited {
		var files source.Set
		base := files.Add(f.name, f.contents()).Base
		slices.SortStableFunc(f.marks, func(a, b mark) int { return cmp.Compare(a.offset, b.offset) })
		for _, m := range f.marks {
			changes = append(changes, Change{files.Position(base + source.Pos(m.offset)), m.message})
		}
	}
	return changes
}

// Diff returns the changes as a unified diff, for `patch -p0` or `git apply` in the working folder.
func (r *Result) Diff() []byte {
	var out []byte
	for _, f := range r.edited {
		name := diffName(f.path)
		whole := diff.Diff(name, []byte(f.original), name, []byte(f.contents()))
		_, unified, _ := bytes.Cut(whole, []byte("\n")) // the first line is a "diff" command, which no tool needs
		out = append(out, unified...)
	}
	return out
}

var escapeName = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// diffName spells a real path for a diff's header. It must be real because neither tool follows a link.
func diffName(path string) string {
	if relative, err := filepath.Rel(ospath.Real("."), path); err == nil {
		path = "./" + relative // git drops a path's first part, and patch -p0 does not, so this suits both
	}
	path = filepath.ToSlash(path)
	if escaped := escapeName.Replace(path); escaped != path {
		return `"` + escaped + `"`
	}
	if strings.Contains(path, " ") {
		return path + "\t" // otherwise patch ends the name at the space
	}
	return path
}
