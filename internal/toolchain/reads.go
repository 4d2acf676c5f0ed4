package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// Reads is what an output depends on, besides its Job and its Toolchain.
type Reads struct {
	Inputs []string // the files that were read, or might have been
	Absent []string // files and folders that might have been read if they existed
	// Incomplete says that a tool may have read more and cannot tell, so that the output must always be made again.
	Incomplete bool
}

func (r *Reads) add(other Reads) {
	r.Inputs = append(r.Inputs, other.Inputs...)
	r.Absent = append(r.Absent, other.Absent...)
	r.Incomplete = r.Incomplete || other.Incomplete
}

// try notes a path as an input or as absent, and reports whether it is a file.
func (r *Reads) try(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		r.Absent = append(r.Absent, path)
		return false
	case info.IsDir():
		return false
	}
	r.Inputs = append(r.Inputs, path)
	return true
}

// noteNamed notes each file that the user's flags name. One that a tool writes, such as a link map, is newer than the
// build's start, which keeps the build out of the cache: so it is written each time.
func (r *Reads) noteNamed(flags []string) {
	for _, flag := range flags {
		for part := range strings.FieldsFuncSeq(flag, func(c rune) bool { return strings.ContainsRune(",=@", c) }) {
			if path := strings.TrimPrefix(part, "-T"); mayBeNamed(path) {
				r.try(path)
			}
		}
	}
}

// mayBeNamed passes over a program or a shared library. That is likely to be an earlier output, whose name is in
// a flag for another reason, as in -Wl,-soname,libx.so or -Wl,--wrap=main.
func mayBeNamed(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	isText := bytes.IndexByte(firstBytes(path), 0) < 0
	return isText || slices.Contains([]string{".o", ".obj", ".a", ".lib", ".res", ".profdata"}, filepath.Ext(path))
}

// findFirst repeats a tool's search for a name, which ends in the first folder that has it.
func (r *Reads) findFirst(name string, folders []string) (path string, found bool) {
	for _, folder := range folders {
		if path := ospath.Resolve(folder, name); r.try(path) {
			return path, true
		}
	}
	return "", false
}

// findAll is for a search whose order is not known: any file of the name may be the one that was read.
func (r *Reads) findAll(name string, folders []string) (found bool) {
	for _, folder := range folders {
		found = r.try(ospath.Resolve(folder, name)) || found
	}
	return found
}

// watch notes each place where a new file of a name could hide the one that was read.
func (r *Reads) watch(name string, folders []string) {
	for _, folder := range folders {
		if path := ospath.Resolve(folder, name); !ospath.Exists(path) {
			r.Absent = append(r.Absent, path)
		}
	}
}

// existing tidies a search path. A folder that does not exist is watched whole, which is cheaper than each name in it.
func (r *Reads) existing(folders []string) []string {
	var list []string
	for _, folder := range folders {
		folder = ospath.Clean(folder)
		switch {
		case !ospath.Exists(folder):
			r.Absent = append(r.Absent, folder)
		case !slices.Contains(list, folder):
			list = append(list, folder)
		}
	}
	return list
}

// namesOf lists the names by which a search of some folders may have come to a path.
func namesOf(path string, folders []string) []string {
	var names []string
	for _, folder := range folders {
		if name, ok := ospath.Below(ospath.Abs(folder), ospath.Abs(path)); ok {
			names = append(names, name)
		}
	}
	return names
}
