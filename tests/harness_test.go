package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// A harness that passed everything would go unnoticed, so these give it cases that must fail.

func caseOf(t *testing.T, text string) *testCase {
	root := filepath.Join(t.TempDir(), "a.vp")
	must(t, os.WriteFile(root, []byte(text), 0o600))
	c, err := loadCase(root)
	must(t, err)
	return c
}

func TestHarnessJudgesDiagnostics(t *testing.T) {
	const text = "x = 1  # error: first # error: second\ny = 2\n"
	c := caseOf(t, text)
	for _, row := range []struct {
		name     string
		offsets  []int
		message  string
		problems int
	}{
		{"as marked", []int{0}, "first and second", 0},
		{"none", nil, "", 2},
		{"other words", []int{0}, "first only", 1},
		{"one more", []int{0, strings.Index(text, "y")}, "first and second", 1},
	} {
		files, list := &source.Set{}, &diag.List{}
		base := files.Add(c.request.Root, text).Base
		for _, offset := range row.offsets {
			list.Errorf("type", source.Span{Start: base + source.Pos(offset)}, "%s", row.message)
		}
		if got := c.judgeDiagnostics(files, list); len(got) != row.problems {
			t.Errorf("%s: got %q, want %d problems", row.name, got, row.problems)
		}
	}
}

func TestHarnessJudgesOutcomes(t *testing.T) {
	for _, row := range []struct {
		text string
		got  outcome
		pass bool
	}{
		{"pass\n", outcome{}, true},
		{"pass\n", outcome{stdout: "x\n"}, false},
		{"pass\n", outcome{stderr: "x\n"}, false},
		{"pass\n", outcome{status: 3}, false},
		{"# exit: 3\n# stderr: x\n", outcome{stderr: "x\n", status: 3}, true},
		{"\nf()  # panic: zero\n", outcome{stderr: "a.vp:2:1: panic: zero", status: 101}, true},
		{"\nf()  # panic: zero\n", outcome{stderr: "a.vp:1:1: panic: zero", status: 101}, false},
		{"\nf()  # panic: zero\n", outcome{stderr: "a.vp:2:1: panic: None", status: 101}, false},
		{"\nf()  # panic: zero\n", outcome{stderr: "a.vp:2:1: panic: zero", status: 1}, false},
	} {
		if problems := caseOf(t, row.text).judgeOutcome(row.got); (problems == nil) != row.pass {
			t.Errorf("%q with %+v: got %q", row.text, row.got, problems)
		}
	}
}

func TestHarnessReadsFlags(t *testing.T) {
	c := caseOf(t, "# flags: -DX=1,2 -I lib -lz --unchecked\n")
	r := c.request
	if !slices.Equal(r.Defines, []string{"X=1,2"}) || !slices.Equal(r.Libraries, []string{"z"}) || !r.Unchecked ||
		!slices.Equal(r.Includes, []string{filepath.Join(filepath.Dir(r.Root), "lib")}) {
		t.Errorf("got %+v", r)
	}
}

func TestHarnessReadsPages(t *testing.T) {
	page := "```python\n# util.vp\nx = 1\n```\n- item\n  ```viper\n  print(1)\n  ```\n```sh\nviper run\n```\n```output\n1\n```\n```py\nimport ctypes\n```\n"
	list, err := examples(page)
	must(t, err)
	if len(list) != 2 || list[0].root != "util.vp" || list[0].output != nil ||
		list[1].files["main.vp"] != "print(1)\n" || len(list[1].files) != 2 || *list[1].output != "1\n" {
		t.Errorf("got %+v", list)
	}
	if _, err := examples("```output\n1\n```\n"); err == nil {
		t.Error("an output without a program was accepted")
	}
}
