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

func write(path string, data []byte, mode fs.FileMode, exactMode bool) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return failure(path, os.WriteFile(path, data, mode))
	}
	final := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		final = resolved
	}
	temporary := filepath.Join(filepath.Dir(final), ".viper-"+rand.Text())
	err := os.WriteFile(temporary, data, mode)
	if err == nil && exactMode {
		err = os.Chmod(temporary, mode)
	}
	if err == nil {
		err = os.Rename(temporary, final)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return failure(path, err)
}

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
