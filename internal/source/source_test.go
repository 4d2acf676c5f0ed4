package source

import (
	"strings"
	"testing"
)

func TestPositions(t *testing.T) {
	var files Set
	for _, text := range []string{"\uFEFFa\r\nbé\rc\n", "", "x\n" + strings.Repeat("é世a", 400) + "\ny"} {
		files.Add("f", text)
	}
	for _, f := range files.Files {
		want := Position{f, 1, 1}
		for offset, r := range f.Text + " " { // the end of the file has a position too
			if got := files.Position(f.Base + Pos(offset)); got != want {
				t.Fatalf("offset %d is at %d:%d, want %d:%d", offset, got.Line, got.Column, want.Line, want.Column)
			}
			if want.Column++; r == '\n' || r == '\r' && f.Text[offset+1] != '\n' {
				want.Line, want.Column = want.Line+1, 1
			}
		}
	}
	if got := files.Position(0); got.File != nil {
		t.Errorf("the zero Pos is in %v", got.File)
	}
}

func TestTextAndLines(t *testing.T) {
	var files Set
	files.Add("first", "abc")
	f := files.Add("second", "\uFEFFone\r\ntwo")
	for got, want := range map[string]string{
		f.Line(1): "one", f.Line(2): "two", files.Text(Span{f.Base + 1, f.Base + 3}): "ne", files.Text(Span{}): "",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWidth(t *testing.T) {
	for text, want := range map[string]int{"": 0, "ab": 2, "é": 1, "e\u0301": 1, "世界": 4} {
		if got := Width(text); got != want {
			t.Errorf("Width(%q) = %d, want %d", text, got, want)
		}
	}
}
