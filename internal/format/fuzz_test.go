package format

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// commentsOf returns the comments of a file without their spaces.
func commentsOf(text string) []string {
	var files source.Set
	_, spans := syntax.Scan(files.Add("", text), &diag.List{})
	var comments []string
	for _, span := range spans {
		comments = append(comments, strings.Join(strings.Fields(files.Text(span)), ""))
	}
	return comments
}

// checked formats text and tests what must hold of every result. It reports false if text has a syntax error.
func checked(t *testing.T, text string) (string, bool) {
	t.Helper()
	once, _, diagnostics := Source("test.vp", text)
	if once == nil {
		if last := diagnostics.Items[len(diagnostics.Items)-1]; last.Code != "syntax" {
			t.Fatalf("%s\n%s\nbecame\n%s", last.Message, text, render(parse(text)))
		}
		return "", false
	}
	if twice, _, _ := Source("test.vp", string(once)); string(twice) != string(once) {
		t.Fatalf("not stable:\n%s\nbecame\n%s", once, twice)
	}
	if before, after := commentsOf(text), commentsOf(string(once)); !slices.Equal(before, after) {
		t.Fatalf("the comments %q became %q", before, after)
	}
	return string(once), true
}

func parse(text string) *syntax.File {
	return syntax.Parse(new(source.Set).Add("test.vp", text), &diag.List{})
}

// samples returns the paragraphs of the test files, unindented so that most parse alone.
func samples(t testing.TB) []string {
	t.Helper()
	var parts []string
	for _, path := range []string{"../syntax/testdata/tour.vp", "testdata/spacing.in", "testdata/splitting.in", "testdata/comments.in"} {
		for part := range strings.SplitSeq(read(t, path), "\n\n") {
			parts = append(parts, strings.TrimLeft(part, " \n"))
		}
	}
	return parts
}

// FuzzSource checks that whatever parses is formatted, stably, with its tree and its comments.
func FuzzSource(f *testing.F) {
	for _, part := range samples(f) {
		f.Add(part)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, parses := checked(t, text); parses {
			// Short inputs reach the rules for long lines once their names are long.
			checked(t, strings.ReplaceAll(text, "x", strings.Repeat("x", 37)))
		}
	})
}
