package tests

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
)

// example is a block of Viper in a page of the manual.
type example struct {
	line   int
	root   string
	files  map[string]string // itself, and the named blocks above it
	output *string
}

// block is a fenced block of Markdown.
type block struct {
	line           int
	language, text string
}

var (
	openingFence = regexp.MustCompile("^( *)(```+) *(\\w*)")
	fileComment  = regexp.MustCompile(`^(?:#|//|/\*) ([\w/]+\.(?:vp|c|h))(?: \*/)?\n`)
)

func blocks(page string) []block {
	var list []block
	var indent, fence string
	for i, line := range strings.Split(strings.ReplaceAll(page, "\r\n", "\n"), "\n") {
		if fence == "" {
			if match := openingFence.FindStringSubmatch(line); match != nil {
				indent, fence = match[1], match[2]
				list = append(list, block{line: i + 1, language: match[3]})
			}
		} else if strings.TrimSpace(line) == fence {
			fence = ""
		} else {
			list[len(list)-1].text += strings.TrimPrefix(line, indent) + "\n"
		}
	}
	return list
}

func examples(page string) ([]example, error) {
	var list []example
	named := map[string]string{}
	for _, b := range blocks(page) {
		name := "main.vp"
		if match := fileComment.FindStringSubmatch(b.text); match != nil {
			name, named[match[1]] = match[1], b.text
		}
		switch b.language {
		case "python", "viper":
			files := maps.Clone(named)
			files[name] = b.text
			list = append(list, example{line: b.line, root: name, files: files})
		case "output":
			if len(list) == 0 || list[len(list)-1].output != nil {
				return nil, fmt.Errorf("line %d: this output follows no program", b.line)
			}
			list[len(list)-1].output = &b.text
		}
	}
	return list, nil
}

func TestManual(t *testing.T) {
	t.Parallel()
	pages := []string{"../README.md"}
	must(t, filepath.WalkDir("../docs", func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	h := newHarness(t)
	for _, path := range slices.DeleteFunc(pages, func(path string) bool { return !exists(path) }) {
		page, err := os.ReadFile(path)
		must(t, err)
		list, err := examples(string(page))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		for _, e := range list {
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), e.line), func(t *testing.T) {
				t.Parallel()
				h.runExample(t, e)
			})
		}
	}
}

func (h *harness) runExample(t *testing.T, e example) {
	dir := t.TempDir()
	for name, text := range e.files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	c := &testCase{request: driver.Request{Root: filepath.Join(dir, e.root), Emit: driver.EmitExecutable}}
	must(t, c.readComments(c.request.Root))
	switch {
	case e.output != nil:
		got := strings.ReplaceAll(h.transcript(t, c), dir+string(filepath.Separator), "")
		if difference := cmp.Diff(trimmedLines(*e.output), trimmedLines(got)); difference != "" {
			t.Errorf("(-shown +got):\n%s", difference)
		}
	case c.expects("panic"):
		c.requireOutcome(t, h.native(t, c, &c.request, h.compileCase(t, c, &c.request, false)))
	default:
		h.check(t, c)
	}
}

// transcript is what viper run shows: the diagnostics, then stdout, then stderr.
func (h *harness) transcript(t *testing.T, c *testCase) string {
	result := h.compile(t, &c.request, frontend.Check, false)
	if result.Diagnostics.HasErrors() || c.onlyChecked() {
		return rendered(result.Files, result.Diagnostics.Items...)
	}
	result = h.compile(t, &c.request, frontend.Executable, false)
	text := rendered(result.Files, result.Diagnostics.Items...)
	if result.Diagnostics.HasErrors() {
		return text
	}
	got := h.native(t, c, &c.request, result)
	if got.status != c.status && got.stderr == "" {
		t.Errorf("exit status %d, want %d", got.status, c.status)
	}
	return text + got.stdout + got.stderr
}

// trimmedLines drops spaces at the ends of lines, which editors do not keep.
func trimmedLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
