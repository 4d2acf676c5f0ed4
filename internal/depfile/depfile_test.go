package depfile

import (
	"slices"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	inputs := []string{"plain.vp", "with space/é.vp", "a#b$c:d.h"}
	text, err := Format("my out", inputs)
	if got := Parse(string(text)); err != nil || !slices.Equal(got, inputs) {
		t.Errorf("got %q, %v from\n%s", got, err, text)
	}
	if _, err := Format("out", []string{"a\nb"}); err == nil {
		t.Error("a line break was accepted")
	}
}

func TestFormat(t *testing.T) {
	const want = "out: \\\n  a\\ b.vp\n\na\\ b.vp:\n"
	if got, _ := Format("out", []string{"a b.vp"}); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
