// Package atomicfile replaces files so that a reader sees the old contents or the new, never a part.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, or the one that it links to, with a file of the given mode less the umask.
// A device or a pipe, such as /dev/null, is written to instead.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, false)
}

// Rewrite replaces the contents of a file, and keeps its permissions.
func Rewrite(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return failure(path, err)
	}
	return write(path, data, info.Mode().Perm(), true)
}

// File is a path and the contents that it is to have.
type File struct {
	Path string
	Data []byte
}

// RewriteAll is Rewrite for regular files that change together. It replaces none until all are on the disk, so a full
// disk or a folder that cannot be written leaves every one as it was.
func RewriteAll(files []File) error {
	var drafts []draft
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	for _, f := range files {
		info, err := os.Stat(f.Path)
		if err != nil {
			return failure(f.Path, err)
		}
		d := newDraft(f.Path)
		drafts = append(drafts, d)
		err = d.write(f.Data, info.Mode().Perm(), true)
		if err != nil {
			return failure(f.Path, err)
		}
	}
	for i, d := range drafts {
		err := os.Rename(d.temporary, d.final)
		if err != nil {
			return failure(files[i].Path, err)
		}
	}
	return nil
}

func write(path string, data []byte, mode fs.FileMode, exactMode bool) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return failure(path, os.WriteFile(path, data, mode))
	}
	d := newDraft(path)
	err := d.write(data, mode, exactMode)
	if err == nil {
		err = os.Rename(d.temporary, d.final)
	}
	if err != nil {
		d.discard()
	}
	return failure(path, err)
}

// draft is a temporary file beside the one that it will replace, since a rename cannot cross file systems.
type draft struct{ temporary, final string }

func newDraft(path string) draft {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return draft{filepath.Join(filepath.Dir(path), ".viper-"+rand.Text()), path}
}

func (d draft) write(data []byte, mode fs.FileMode, exactMode bool) error {
	err := os.WriteFile(d.temporary, data, mode)
	if err == nil && exactMode {
		err = os.Chmod(d.temporary, mode)
	}
	return err
}

func (d draft) discard() { _ = os.Remove(d.temporary) } // it may never have been made, or have been renamed

// failure names the file that the user asked for, not the temporary one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
