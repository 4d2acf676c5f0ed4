package fix

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

const byteOrderMark = "\uFEFF"

// workspace holds the files that mends have asked for, by real path.
type workspace map[string]*file

// file is a module on its way from the text on the disk to its mended one.
type file struct {
	name     string          // as shown to users
	path     string          // real
	aliases  map[string]bool // the absolute paths by which the program reaches it
	original string          // the bytes on the disk
	text     string          // as the compiler sees it, without a byte order mark
	marks    []mark
}

// mark is a change, at an offset in the current text.
type mark struct {
	offset  int
	message string
}

// contents returns the bytes that belong on the disk.
func (f *file) contents() string {
	if strings.HasPrefix(f.original, byteOrderMark) {
		return byteOrderMark + f.text
	}
	return f.text
}

// open makes a module ready for edits, or returns why it cannot take any.
func (w workspace) open(module *source.File, mode Mode) error {
	path := ospath.Real(module.Name)
	if w[path] == nil {
		original, err := read(module.Name, mode)
		if err != nil {
			return err
		}
		w[path] = &file{
			name: module.Name, path: path, aliases: map[string]bool{ospath.Abs(module.Name): true},
			original: original, text: strings.TrimPrefix(original, byteOrderMark),
		}
	}
	if w[path].text != module.Text {
		return fmt.Errorf("%s changed while it was being checked", module.Name)
	}
	return nil
}

// read returns the bytes of a file that the mode allows to be mended.
func read(name string, mode Mode) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", name)
	case mode == Rewrite && !isWritable(name, info):
		return "", fmt.Errorf("%s is read-only", name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	}
	return string(data), nil
}

// isWritable has to be asked, since replacing a file by renaming another ignores its permissions.
func isWritable(name string, info os.FileInfo) bool {
	if info.Mode().Perm()&0o222 == 0 { // the superuser could open it all the same
		return false
	}
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	_ = f.Close() // nothing was written
	return true
}

// check diagnoses the current texts.
func (w workspace) check(check Check) (Report, error) {
	for {
		overlay := map[string]string{}
		for _, f := range w {
			for alias := range f.aliases {
				overlay[alias] = f.contents()
			}
		}
		files, diagnostics, err := check(overlay)
		if err != nil {
			return Report{}, err
		}
		readOldText := w.learnAliases(files)
		if !readOldText {
			return Report{files, diagnostics}, nil
		}
	}
}

// learnAliases reports whether a check reached an edited file through a link that the overlay lacked.
func (w workspace) learnAliases(files *source.Set) bool {
	learned := false
	for _, module := range files.Files {
		f := w[ospath.Real(module.Name)]
		alias := ospath.Abs(module.Name)
		isNewAlias := !module.Library && f != nil && !f.aliases[alias]
		if isNewAlias {
			f.aliases[alias] = true
			learned = true
		}
	}
	return learned
}

// apply makes the edits of mends that do not touch, in files that are open.
func (w workspace) apply(files *source.Set, mends []mend) {
	// The edits of a mend that say the same, as the two ends of a wrapping do, are one change to a reader.
	isListed := map[source.Span]bool{}
	for _, m := range mends {
		for _, group := range byFile(files, m.edits) {
			said := map[string]bool{"": true}
			for _, e := range group.edits {
				isListed[e.Span] = isListed[e.Span] || !said[e.Message]
				said[e.Message] = true
			}
		}
	}
	for _, group := range byFile(files, editsOf(mends)) {
		f := w[ospath.Real(group.file.Name)]
		text, starts := group.apply()
		f.text = text
		for i := range f.marks {
			f.marks[i].offset = group.moved(f.marks[i].offset, starts)
		}
		for i, e := range group.edits {
			if isListed[e.Span] {
				f.marks = append(f.marks, mark{starts[i], e.Message})
			}
		}
	}
}

// edited returns the files that differ from the disk, by name.
func (w workspace) edited() []*file {
	var edited []*file
	for _, f := range w {
		if f.contents() != f.original {
			edited = append(edited, f)
		}
	}
	slices.SortFunc(edited, func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	return edited
}

// digest identifies the current texts.
func (w workspace) digest() [sha256.Size]byte {
	var all []byte
	for _, f := range w.edited() {
		all = fmt.Appendf(all, "%q %d %s", f.path, len(f.text), f.text)
	}
	return sha256.Sum256(all)
}

// save replaces the files, unless that would lose what someone has saved meanwhile.
func save(edited []*file) error {
	var files []atomicfile.File
	for _, f := range edited {
		current, err := read(f.name, Rewrite)
		if err != nil {
			return fmt.Errorf("%w, so nothing was fixed", err)
		}
		if current != f.original {
			return fmt.Errorf("%s changed while it was being checked, so nothing was fixed", f.name)
		}
		files = append(files, atomicfile.File{Path: f.name, Data: []byte(f.contents())})
	}
	return atomicfile.RewriteAll(files)
}
