package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/syntax"
)

// maxProgramSize keeps every position within a source.Pos.
const maxProgramSize = math.MaxInt32 / 2

// entry is what a path names.
type entry uint8

const (
	noEntry entry = iota
	fileEntry
	folderEntry
)

func (l *Loader) stat(path string) entry {
	path = ospath.Abs(path)
	e, known := l.entries[path]
	if known {
		return e
	}
	if _, overlaid := l.overlay[path]; overlaid {
		e = fileEntry
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		e = folderEntry
	} else if err == nil || errors.Is(err, fs.ErrPermission) && strings.HasSuffix(path, extension) {
		e = fileEntry
	} else if strings.HasSuffix(path, extension) {
		l.Absent = append(l.Absent, path)
	} else {
		// A file of this name, such as the built program, would change nothing; a package would.
		l.Absent = append(l.Absent, ospath.Join(path, packageFile))
	}
	l.entries[path] = e
	return e
}

func (l *Loader) read(path string) (string, error) {
	if n := len(l.files.Files); n > 0 && l.files.Files[n-1].Base > maxProgramSize {
		return "", fmt.Errorf("cannot read %s: the program's source is larger than the limit of 1 GiB", path)
	}
	if text, overlaid := l.overlay[ospath.Abs(path)]; overlaid {
		return text, nil
	}
	text, err := readLimited(path)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	l.Inputs = append(l.Inputs, ospath.Abs(path))
	return string(text), nil
}

// readLimited reads just enough of a huge file for the parser to refuse it, even after a byte order mark.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(f, syntax.MaxFileSize+4))
	return text, errors.Join(err, f.Close())
}

func holdsModules(folder string) bool {
	modules, _ := fs.Glob(os.DirFS(folder), "*"+extension) // the pattern is valid
	return len(modules) > 0
}
