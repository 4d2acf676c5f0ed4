package cimport

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// builtinDir is the name under which the embedded headers are searched, after all others.
const builtinDir = "<viper>"

//go:embed include
var builtinHeaders embed.FS

var errUnreadable = errors.New("cannot read the C header")

// readFile reads a header from the disk or from builtinDir. Only a regular file counts.
func readFile(path string) ([]byte, error) {
	if name, ok := strings.CutPrefix(filepath.ToSlash(path), builtinDir+"/"); ok {
		return builtinHeaders.ReadFile("include/" + name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return data, nil
}

// input is a file that was read.
type input struct {
	Path string
	Sum  [sha256.Size]byte
}

// fresh reports whether preprocessing again would read the same files.
func (u *unit) fresh() bool {
	for _, in := range u.Inputs {
		if data, err := readFile(in.Path); err != nil || sha256.Sum256(data) != in.Sum {
			return false
		}
	}
	for _, path := range u.Absent {
		if _, err := readFile(path); err == nil {
			return false
		}
	}
	return true
}

// recorder is the preprocessor's file system. It notes what is read, and prepares each file.
type recorder struct {
	unit *unit
	seen map[string]bool
}

var (
	packDirective  = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+pack\b`)
	pragmaOperator = regexp.MustCompile(`\b_Pragma\b`)
)

// Open implements fs.FS, but takes the system's own paths.
func (r *recorder) Open(path string) (fs.File, error) {
	path = revealPath(filepath.FromSlash(path))
	data, err := readFile(path)
	switch {
	case r.seen[path]:
	case err == nil:
		r.unit.Inputs = append(r.unit.Inputs, input{path, sha256.Sum256(data)})
	case filepath.IsAbs(path):
		r.unit.Absent = append(r.unit.Absent, path)
	}
	r.seen[path] = true
	if err != nil {
		return nil, err
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	blankLoneApostrophes(data)
	// Packing is positional, so it must stay among the tokens.
	if bytes.Contains(data, []byte("pragma")) {
		data = packDirective.ReplaceAll(data, []byte("__viper_pack"))
	}
	if bytes.Contains(data, []byte("_Pragma")) {
		data = pragmaOperator.ReplaceAll(data, []byte("__viper_pragma"))
	}
	text := "#pragma viper_enter\n" + hideDots(string(data)) + "\n\n#pragma viper_leave\n"
	return &memoryFile{Reader: strings.NewReader(text)}, nil
}

// blankLoneApostrophes lets through the prose that C compilers allow after #error and in skipped groups.
func blankLoneApostrophes(data []byte) {
	for i := 0; i < len(data); i++ {
		switch rest := data[i:]; {
		case rest[0] == '/' && bytes.HasPrefix(rest, []byte("/*")):
			length := bytes.Index(rest[2:], []byte("*/"))
			if length < 0 {
				return
			}
			i += length + 3
		case rest[0] == '/' && bytes.HasPrefix(rest, []byte("//")):
			i += closing(rest, '\n')
		case rest[0] == '"' || rest[0] == '\'':
			if end := closing(rest, rest[0]); end < len(rest) && rest[end] == rest[0] {
				i += end
			} else if rest[0] == '\'' {
				rest[0] = ' '
			}
		}
	}
}

// closing returns the index, after the first byte, of the next unescaped quote or end of a line.
func closing(text []byte, quote byte) int {
	i := 1
	for ; i < len(text) && text[i] != quote && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// addedLines is how many lines Open puts before a file's own.
const addedLines = 1

// memoryFile is a prepared header. The preprocessor asks only whether it is a folder.
type memoryFile struct {
	*strings.Reader
}

func (*memoryFile) Stat() (fs.FileInfo, error) { return fs.Stat(builtinHeaders, "include/stddef.h") }
func (*memoryFile) Close() error               { return nil }
