package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/cover"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
)

// defaultLCOV is the name that editors' extensions for coverage look for.
const defaultLCOV = "lcov.info"

// coverage gathers the lines that the tests run.
type coverage struct {
	cover.Report
	files  *project.Covered
	output string // of lcov
	work   string // a folder for the tests' records
}

func newCoverage(s *session, found *project.Project, output string) (*coverage, error) {
	files, err := found.Covered()
	if err != nil {
		return nil, err
	}
	if refuseInput(output, []string{found.Manifest}) != nil {
		return nil, fmt.Errorf("--lcov %s would replace a folder or a source: name another file", output)
	}
	work, err := s.driver.Cache.Work()
	return &coverage{files: files, output: output, work: ospath.Abs(work)}, err
}

func (c *coverage) close() { _ = os.RemoveAll(c.work) } // the cache removes what is left

// record runs one test of a build, which is given a setting for its environment, and adds the lines that it ran.
// Each has a new file, since a process that an earlier test left behind may still be writing to its own.
func (c *coverage) record(build *cover.Map, run func(settings ...string)) error {
	file, err := os.CreateTemp(c.work, "lines")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, build.Size))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	run(cover.Variable + "=" + file.Name())
	ran, err := os.ReadFile(file.Name())
	if err != nil {
		return err
	}
	return c.AddTest(build, ran)
}

// addUnimported checks each file that no test has imported, to learn which of its lines can run.
func (c *coverage) addUnimported(s *session, r driver.Request) error {
	for _, r.Root = range c.files.Files {
		if c.Has(ospath.Real(r.Root)) {
			continue
		}
		o, err := r.Options(frontend.Check)
		if err != nil {
			return err
		}
		result, err := s.driver.Compile(s.ctx, o)
		if err != nil {
			return err
		}
		if result.Diagnostics.HasErrors() {
			fmt.Fprintf(os.Stderr, "viper: warning: %s has errors, so its count of lines may be wrong: see `viper check`\n", r.Root)
		}
		c.AddBuild(result.Coverage)
	}
	return nil
}

func (c *coverage) rows() []cover.Row {
	names := map[string]string{} // by real path
	for _, path := range slices.DeleteFunc(c.Paths(), func(path string) bool { return !c.files.Has(path) }) {
		names[path] = path
	}
	for _, path := range c.files.Files {
		names[ospath.Real(path)] = ospath.Join(ospath.Real(ospath.Dir(path)), filepath.Base(path)) // a link keeps its name
	}
	var rows []cover.Row
	for path, name := range names {
		if relative, err := filepath.Rel(ospath.Real("."), name); err == nil {
			name = relative
		}
		rows = append(rows, c.Row(path, name))
	}
	slices.SortFunc(rows, func(a, b cover.Row) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

// report prints the table, and writes lcov's file.
func (c *coverage) report(s *session, r *driver.Request) error {
	if err := c.addUnimported(s, *r); err != nil {
		return err
	}
	rows := c.rows()
	fmt.Print("\n", cover.Table(rows))
	text, err := cover.LCOV(rows)
	if err != nil {
		return err
	}
	return writeOutput(c.output, text, 0o666)
}
