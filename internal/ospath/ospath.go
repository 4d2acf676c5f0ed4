// Package ospath joins and tidies paths without changing which file they name.
//
// Package filepath turns "link/../x" into "x", but the system follows the link first and then goes up from its target.
// These functions leave such a ".." in place. They never replace a link with its target, so a path that is remembered
// still notices when the link is pointed elsewhere.
package ospath

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	separator = string(filepath.Separator)
	up        = ".."
)

// Clean is filepath.Clean, but drops "NAME/.." only where NAME is a real folder.
func Clean(path string) string {
	if runtime.GOOS == "windows" || !strings.Contains(path, up) { // Windows itself goes by the text
		return filepath.Clean(path)
	}
	root := ""
	if filepath.IsAbs(path) {
		root = separator
	}
	var names []string
	for name := range strings.SplitSeq(path, separator) {
		switch {
		case name == "" || name == ".":
		case name == up && endsInRealFolder(root, names):
			names = names[:len(names)-1]
		default:
			names = append(names, name)
		}
	}
	if root == "" && len(names) == 0 {
		return "."
	}
	return root + strings.Join(names, separator)
}

func endsInRealFolder(root string, names []string) bool {
	if len(names) == 0 || names[len(names)-1] == up {
		return false
	}
	info, err := os.Lstat(root + strings.Join(names, separator))
	return err == nil && info.IsDir()
}

// Join is filepath.Join, tidied by Clean.
func Join(parts ...string) string {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return ""
	}
	return Clean(strings.Join(parts, separator))
}

// Resolve returns the path that name stands for when it is read from folder.
func Resolve(folder, name string) string {
	if filepath.IsAbs(name) {
		return Clean(name)
	}
	return Join(folder, name)
}

// Dir is filepath.Dir, tidied by Clean.
func Dir(path string) string {
	folder, _ := filepath.Split(path)
	return Clean(folder)
}

// Parent returns the folder that holds a folder, as it was named: for a link, the one that the link is in.
func Parent(folder string) string {
	folder = Clean(folder)
	if name := filepath.Base(folder); name == "." || name == up {
		return Join(folder, up)
	}
	return Dir(folder)
}

// Abs is filepath.Abs, tidied by Clean. If the working folder is gone it leaves the path as it is, since using that
// will fail with a better message.
func Abs(path string) string {
	if filepath.IsAbs(path) {
		return Clean(path)
	}
	if runtime.GOOS == "windows" { // a path may be relative to another drive's folder
		if absolute, err := filepath.Abs(path); err == nil {
			return absolute
		}
	}
	folder, err := os.Getwd()
	if err != nil {
		return path
	}
	return Join(folder, path)
}

// Real identifies a file, whichever links lead to it.
func Real(path string) string {
	path = Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Exists reports whether a path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Below returns the rest of a path that starts with a folder. Both must be clean.
func Below(folder, path string) (rest string, ok bool) {
	return strings.CutPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}
