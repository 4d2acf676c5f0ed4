package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The limits of one package.
const (
	maxFiles   = 50_000
	maxBytes   = 256 << 20
	maxListing = 32 << 20
	maxLinks   = 8 // in a row
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d files or %d MiB", maxFiles, maxBytes>>20)

// blob is a file of a commit, or a symbolic link.
type blob struct {
	path, id string
	isLink   bool
	size     int
	data     []byte
}

// list returns the files of a commit, without their data. It leaves out submodules.
func (r *repository) list(commit string) ([]*blob, error) {
	listing, err := r.git("", maxListing, "ls-tree", "-r", "-t", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	var blobs []*blob
	total := 0
	for line := range strings.SplitSeq(string(listing), "\x00") {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, kind, id and size
		if len(fields) != 4 || fields[1] != "blob" {
			continue
		}
		size, err := strconv.Atoi(fields[3])
		if err != nil {
			return nil, fmt.Errorf("git cannot read its file %q", name)
		}
		blobs = append(blobs, &blob{path: name, id: fields[2], isLink: fields[0] == "120000", size: size})
		if total += size; total > maxBytes || len(blobs) > maxFiles {
			return nil, errTooLarge
		}
	}
	return blobs, nil
}

// read gives each blob its data, exactly as it was committed.
func (r *repository) read(blobs []*blob) error {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	output, err := r.git(ids.String(), maxBytes+maxListing, "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, b := range blobs {
		rest, ok := bytes.CutPrefix(output, fmt.Appendf(nil, "%s blob %d\n", b.id, b.size))
		if !ok || len(rest) <= b.size {
			return fmt.Errorf("git cannot read its file %q", b.path)
		}
		b.data, output = rest[:b.size], rest[b.size+1:]
	}
	return nil
}

// extract writes files into a new folder. A link becomes a copy of its target, which is the same on every system.
func extract(blobs []*blob, folder string) error {
	byPath := map[string]*blob{}
	for _, b := range blobs {
		if !isSafePath(b.path) {
			return fmt.Errorf("it has a file named %q, which a package may not have", b.path)
		}
		byPath[b.path] = b
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	total := 0
	for _, b := range blobs {
		target := follow(b, byPath)
		if target == nil {
			return fmt.Errorf("%q is a symbolic link to %.200q, and a package's links may lead only to its own files", b.path, b.data)
		}
		if total += len(target.data); total > maxBytes {
			return errTooLarge
		}
		if err := create(filepath.Join(folder, filepath.FromSlash(b.path)), target.data); err != nil {
			return err
		}
	}
	return nil
}

// isSafePath reports whether a name stays in its folder on every system, and cannot make a repository of that.
func isSafePath(name string) bool {
	isUnsafe := func(part string) bool {
		return strings.Trim(part, ". ") == "" || strings.EqualFold(strings.TrimRight(part, ". "), ".git")
	}
	_, err := filepath.Localize(name)
	return err == nil && !strings.Contains(name, `\`) && !slices.ContainsFunc(strings.Split(name, "/"), isUnsafe)
}

// follow returns the file that a blob is or links to, or nil.
func follow(b *blob, byPath map[string]*blob) *blob {
	for range maxLinks {
		if b == nil || !b.isLink {
			return b
		}
		if path.IsAbs(string(b.data)) {
			return nil
		}
		b = byPath[path.Join(path.Dir(b.path), string(b.data))]
	}
	return nil
}

// create makes a read-only file. It replaces none, as it would where two names differ only in their case.
func create(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
