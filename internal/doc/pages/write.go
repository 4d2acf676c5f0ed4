package pages

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/ospath"
)

// The last line of each file is a stamp: a hash of its name and of all before it. That tells the command's own files from
// any others in the folder, with no list to lose. A file that someone has edited, or copied under another name, is theirs.

// stampFormats has the comment for each ending of a file's name.
var stampFormats = map[string]string{
	".html": "<!-- Made by viper doc: %x -->\n",
	".css":  "/* Made by viper doc: %x */\n",
	".js":   "// Made by viper doc: %x\n",
}

// stamp returns the line that follows a text. Line ends do not count, since git may change them.
func stamp(name string, text []byte) []byte {
	const length = 12
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	hash := sha256.Sum256(slices.Concat([]byte(folded(name)), []byte{0}, text))
	return fmt.Appendf(nil, stampFormats[filepath.Ext(name)], hash[:length])
}

// isOwn reports whether the command wrote a file, and it has not changed since.
func isOwn(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || stampFormats[filepath.Ext(path)] == "" {
		return false
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	data = bytes.TrimSpace(data)
	lastLine := bytes.LastIndexByte(data, '\n') + 1
	return bytes.Equal(data[lastLine:], bytes.TrimSpace(stamp(filepath.Base(path), data[:lastLine])))
}

// Write puts the files in a folder, and removes those of an earlier run that are no longer wanted. It touches no other file.
// Nothing changes until all the files are on the disk, so a failure before then leaves the folder as it was.
func Write(ctx context.Context, folder string, files Files) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := ospath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil && !isOwn(path) {
			return fmt.Errorf("%s is in the way, and is not as `viper doc` wrote it: move it, or name another folder with -o", path)
		}
	}
	isNew := !ospath.Exists(folder)
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		err = replace(ctx, ospath.Real(folder), names, files)
	}
	if err != nil && isNew {
		_ = os.Remove(folder) // only if it is empty
	}
	if cause, isOfPath := errors.AsType[*fs.PathError](err); isOfPath {
		return fmt.Errorf("cannot write the pages in %s: %w", folder, cause.Err)
	}
	return err
}

func replace(ctx context.Context, folder string, names []string, files Files) error {
	drafts, err := os.MkdirTemp(folder, ".viper-doc-") // inside the folder, since a rename cannot cross file systems
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(drafts) }() // it is empty unless something failed, which is the error to report
	for _, name := range names {
		data := slices.Concat(files[name], stamp(name, files[name]))
		if err := os.WriteFile(filepath.Join(drafts, name), data, 0o666); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// This comes first: where case does not count, a stale name may be that of a new file.
	if err := removeStale(folder, files); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(drafts, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

func removeStale(folder string, wanted Files) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if wanted[entry.Name()] != nil || !isOwn(path) {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
