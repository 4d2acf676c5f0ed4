package lsp

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

const byteOrderMark = "\uFEFF"

// encoding is what the columns of the protocol's positions count.
type encoding protocol.PositionEncodingKind

const inUTF16 = encoding(protocol.PositionEncodingKindUTF16)

// units measures a string.
func (e encoding) units(s string) (n uint32) {
	switch protocol.PositionEncodingKind(e) {
	case protocol.PositionEncodingKindUTF8:
		return uint32(len(s))
	case protocol.PositionEncodingKindUTF32:
		return uint32(utf8.RuneCountInString(s))
	}
	for _, r := range s {
		n += uint32(utf16.RuneLen(r))
	}
	return n
}

// text converts between byte offsets and the protocol's positions.
type text struct {
	content string
	lines   []int // where each starts
	encoding
}

func newText(content string, e encoding) *text {
	t := &text{content, []int{0}, e}
	for i := range len(content) {
		if c := content[i]; c == '\n' || c == '\r' && !strings.HasPrefix(content[i+1:], "\n") {
			t.lines = append(t.lines, i+1)
		}
	}
	return t
}

func (t *text) position(offset int) protocol.Position {
	offset = min(max(offset, 0), len(t.content))
	line := sort.SearchInts(t.lines, offset+1) - 1
	return protocol.Position{Line: uint32(line), Character: t.units(t.content[t.lines[line]:offset])}
}

func (t *text) between(start, end int) protocol.Range {
	return protocol.Range{Start: t.position(start), End: t.position(max(start, end))}
}

// offset takes a position past the end of its line, or of the text, for that end.
func (t *text) offset(p protocol.Position) int {
	if int64(p.Line) >= int64(len(t.lines)) {
		return len(t.content)
	}
	start, left := t.lines[p.Line], int64(p.Character)
	for i, r := range t.content[start:] {
		_, size := utf8.DecodeRuneInString(t.content[start+i:])
		left -= int64(t.units(t.content[start+i:][:size]))
		if left < 0 || r == '\r' || r == '\n' {
			return start + i
		}
	}
	return len(t.content)
}

func isNamePart(r rune) bool {
	return r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
}

// wordAround returns the ends of the name that touches an offset. Both are the offset if there is none.
func wordAround(content string, offset int) (start, end int) {
	return len(strings.TrimRightFunc(content[:offset], isNamePart)), len(content) - len(strings.TrimLeftFunc(content[offset:], isNamePart))
}

// difference returns the one edit that turns before into after, and leaves their common ends alone.
func difference(before, after string, e encoding) protocol.TextEdit {
	inside := func(i int) bool {
		return i < len(before) && (!utf8.RuneStart(before[i]) || i > 0 && before[i-1:i+1] == "\r\n")
	}
	start, tail := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for start > 0 && inside(start) {
		start--
	}
	for start+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for inside(len(before) - tail) {
		tail--
	}
	return protocol.TextEdit{Range: newText(before, e).between(start, len(before)-tail), NewText: after[start : len(after)-tail]}
}
