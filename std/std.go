// Package std embeds the standard library, which is written in Viper.
package std

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

const extension = ".vp"

// Files holds every module of the library, as NAME.vp. Those that the original compiler's programs need are in original/.
//
//go:embed *.vp original/*.vp
var Files embed.FS

var folders = []string{".", "original"}

// Find returns the path in Files of a module, and whether there is one of that name.
func Find(module string) (string, bool) {
	for _, folder := range folders {
		file := path.Join(folder, module+extension)
		if _, err := fs.Stat(Files, file); err == nil {
			return file, true
		}
	}
	return "", false
}

// Paths lists the path in Files of every module.
func Paths() []string {
	var all []string
	for _, folder := range folders {
		files, _ := fs.Glob(Files, path.Join(folder, "*"+extension)) // the pattern is valid
		all = append(all, files...)
	}
	return all
}

// ModuleName returns the name by which the module at a path in Files is imported.
func ModuleName(file string) string { return strings.TrimSuffix(path.Base(file), extension) }
