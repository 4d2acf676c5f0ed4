// Package source holds the text of files and maps positions to lines and columns.
package source

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pos is a byte offset into a Set. The zero Pos is no position.
type Pos int32

// Span is the half-open range of text that a node or a diagnostic covers.
type Span struct{ Start, End Pos }

// Range returns the span itself, so that a struct that embeds a Span has a range.
func (s Span) Range() Span { return s }

// File is one source file.
type File struct {
	Name    string // as shown to users
	Text    string
	Base    Pos    // the position of Text[0]
	Library bool   // part of the standard library
	Package string // the name of the package that it is from, or empty
	Fetched string // for a file of a fetched package, its path in the cache, which Name leaves out
	lines   []int
	// characters[i] counts those before byte i*stride, so that finding a column does not scan a long line.
	characters []int32
	counted    sync.Once
}

const stride = 256

// Position is a place as people count it: from 1, with columns in characters.
type Position struct {
	File         *File
	Line, Column int
}

// String gives the place as file:line:column.
func (p Position) String() string {
	if p.File == nil {
		return "<unknown>"
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column)
}

// Set gives each of its files a distinct range of positions.
type Set struct{ Files []*File }

// Add registers a file. A byte order mark is dropped.
func (s *Set) Add(name, text string) *File {
	f := &File{Name: name, Text: strings.TrimPrefix(text, "\uFEFF"), Base: 1}
	f.lines = lineStarts(f.Text)
	if n := len(s.Files); n > 0 {
		f.Base = s.Files[n-1].Base + Pos(len(s.Files[n-1].Text)) + 1
	}
	s.Files = append(s.Files, f)
	return f
}

func lineStarts(text string) []int {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	for i := range len(text) {
		if c := text[i]; c <= '\r' && (c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n")) {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// File returns the file that holds pos, or nil.
func (s *Set) File(pos Pos) *File {
	i := sort.Search(len(s.Files), func(i int) bool { return s.Files[i].Base > pos })
	if i == 0 {
		return nil
	}
	return s.Files[i-1]
}

// Position resolves pos. Its File is nil for the zero Pos.
func (s *Set) Position(pos Pos) Position {
	f := s.File(pos)
	if f == nil {
		return Position{}
	}
	offset := min(int(pos-f.Base), len(f.Text))
	line := sort.SearchInts(f.lines, offset+1)
	if start := f.lines[line-1]; offset-start < stride {
		return Position{f, line, int(countCharacters(f.Text[start:offset])) + 1}
	}
	return Position{f, line, int(f.charactersBefore(offset)-f.charactersBefore(f.lines[line-1])) + 1}
}

func (f *File) charactersBefore(offset int) int32 {
	f.counted.Do(func() {
		var count int32
		for i := 0; i <= len(f.Text); i += stride {
			f.characters = append(f.characters, count)
			count += countCharacters(f.Text[i:min(i+stride, len(f.Text))])
		}
	})
	return f.characters[offset/stride] + countCharacters(f.Text[offset-offset%stride:offset])
}

// countCharacters counts first bytes, so that text may be cut anywhere.
func countCharacters(text string) (n int32) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
}

// Text returns the source that a span covers.
func (s *Set) Text(span Span) string {
	f := s.File(span.Start)
	if f == nil || span.End < span.Start {
		return ""
	}
	return f.Text[span.Start-f.Base : min(int(span.End-f.Base), len(f.Text))]
}

// Line returns the text of line n, counted from 1, without its line ending.
func (f *File) Line(n int) string {
	end := len(f.Text)
	if n < len(f.lines) {
		end = f.lines[n]
	}
	return strings.TrimRight(f.Text[f.lines[n-1]:end], "\r\n")
}
