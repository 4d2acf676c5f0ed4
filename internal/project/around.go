package project

import (
	"io/fs"
	"os"
)

// Around returns the folder of the project that someone in a folder is working on, or "" if there is none. Without a
// project file, that is a folder of Viper files, or the one above its tests.
func Around(folder string) (string, error) {
	p, err := enclosing(folder)
	switch {
	case err != nil:
		return "", err
	case p != nil && (p.Manifest != "" || p.holds(folder)):
		return p.Folder, nil
	}
	if sources, _ := fs.Glob(os.DirFS(folder), "*.vp"); sources != nil { // the pattern is valid
		return folder, nil
	}
	return "", nil
}
