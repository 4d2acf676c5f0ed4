package tests

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/viper/viper/internal/driver"
)

// testCase is a program and what is expected of it.
type testCase struct {
	name    string
	folder  string // of a case that has one to itself
	request driver.Request
	marks   []mark // in the root file and, for a case with a folder, in its other modules

	args          []string
	stdin, stdout string
	stderr        []string // pieces that it must contain
	status        int
	skip          []string
	sanitizer     driver.Sanitizer // that its flags ask for, in place of the usual one
}

// mark is a comment that expects an error, a warning or a panic on its line.
type mark struct {
	kind, file string
	line       int
	text       string
}

const panicStatus = 101

var (
	markPattern      = regexp.MustCompile(`# (error|warning|panic): `)
	directivePattern = regexp.MustCompile(`^# (flags|args|exit|stderr|skip): (.*)`)
	skippable        = []string{"llvm", "c", "debug", "release", "interpreter", "aarch64", "wine", "sanitize", "leaks", "run"}
)

// findCases lists the root files under a folder: each main.vp, and in a folder without one each NAME.vp.
func findCases(top string) (roots []string, err error) {
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == top:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "_"):
			return fs.SkipDir
		case entry.IsDir() && exists(filepath.Join(path, "main.vp")):
			roots = append(roots, filepath.Join(path, "main.vp"))
			return fs.SkipDir
		case filepath.Ext(path) == ".vp" && !strings.HasPrefix(entry.Name(), "_"):
			roots = append(roots, path)
		case filepath.Ext(path) == ".out" && !exists(withSuffix(path, ".vp")):
			return fmt.Errorf("%s belongs to no program", path)
		}
		return nil
	})
	return roots, err
}

func loadCase(root string) (*testCase, error) {
	c := &testCase{name: filepath.ToSlash(withSuffix(root, "")), request: driver.Request{Root: root, Emit: driver.EmitExecutable}}
	sources := []string{root}
	if filepath.Base(root) == "main.vp" {
		c.folder = filepath.Dir(root)
		c.name, sources = filepath.ToSlash(c.folder), nil
		err := filepath.WalkDir(c.folder, func(path string, _ fs.DirEntry, err error) error {
			switch filepath.Ext(path) {
			case ".vp":
				sources = append(sources, path)
			case ".c":
				c.request.Files = append(c.request.Files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	} else if path := withSuffix(root, ".c"); exists(path) {
		c.request.Files = []string{path}
	}
	for suffix, text := range map[string]*string{".in": &c.stdin, ".out": &c.stdout} {
		data, err := os.ReadFile(withSuffix(root, suffix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		*text = string(data)
	}
	for _, path := range sources {
		if err := c.readComments(path); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *testCase) readComments(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		texts := markPattern.Split(line, -1)[1:]
		for j, match := range markPattern.FindAllStringSubmatch(line, -1) {
			c.marks = append(c.marks, mark{match[1], path, i + 1, strings.TrimSpace(texts[j])})
			if match[1] == "panic" {
				c.status = panicStatus
			}
		}
		if match := directivePattern.FindStringSubmatch(line); match != nil && path == c.request.Root {
			if err := c.obey(match[1], strings.TrimSpace(match[2])); err != nil {
				return fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
		}
	}
	return nil
}

func (c *testCase) obey(directive, text string) (err error) {
	switch directive {
	case "flags":
		err = c.setFlags(strings.Fields(text))
		c.sanitizer, c.request.Sanitize = c.request.Sanitize, ""
	case "args":
		c.args = strings.Fields(text)
	case "exit":
		c.status, err = strconv.Atoi(text)
	case "stderr":
		c.stderr = append(c.stderr, text)
	case "skip":
		names, reason, _ := strings.Cut(text, "(")
		for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
			if !slices.Contains(skippable, name) || reason == "" {
				return fmt.Errorf("write `# skip: WHAT (why)`, where WHAT is among %v", skippable)
			}
			c.skip = append(c.skip, name)
		}
	}
	return err
}

// setFlags reads flags as the command does, with paths relative to the program.
func (c *testCase) setFlags(words []string) error {
	var flags struct {
		Files []string `arg:"" optional:""`
		driver.Source
		driver.Code
		driver.Linking
	}
	if _, err := kong.Must(&flags, kong.NoDefaultHelp()).Parse(driver.LongPthread(words)); err != nil {
		return err
	}
	for _, paths := range [][]string{flags.Files, flags.Includes, flags.LibraryDirs} {
		for i, path := range paths {
			paths[i] = filepath.Join(filepath.Dir(c.request.Root), path)
		}
	}
	for _, path := range flags.Files {
		if !slices.Contains(c.request.Files, path) {
			c.request.Files = append(c.request.Files, path)
		}
	}
	c.request.Source, c.request.Code, c.request.Linking = flags.Source, flags.Code, flags.Linking
	if flags.Release {
		c.skip = append(c.skip, "debug", "interpreter")
	}
	return nil
}

func (c *testCase) expects(kind string) bool {
	return slices.ContainsFunc(c.marks, func(m mark) bool { return m.kind == kind })
}

func (c *testCase) skips(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(c.skip, name) })
}

func withSuffix(path, suffix string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + suffix
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
