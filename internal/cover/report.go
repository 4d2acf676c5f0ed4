package cover

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/source"
)

// Report adds up what all the builds and all the tests have shown. The zero value is empty.
type Report struct {
	files map[string]map[int]*tally // by path, and then by line
}

type tally struct {
	isLive, isExcluded bool
	tests              int
}

// AddBuild adds the files of a build.
func (r *Report) AddBuild(m *Map) {
	if r.files == nil {
		r.files = map[string]map[int]*tally{}
	}
	for _, f := range m.Files {
		if r.files[f.Path] == nil {
			r.files[f.Path] = map[int]*tally{}
		}
		lines := r.files[f.Path]
		for _, n := range f.Statements {
			if lines[n] == nil {
				lines[n] = &tally{}
			}
		}
		for _, n := range f.Live {
			lines[n].isLive = true
		}
		for _, n := range f.Excluded {
			lines[n].isExcluded = true
		}
	}
}

// AddTest adds the bytes that one test of a build has left. The build must have been added.
func (r *Report) AddTest(m *Map, ran []byte) error {
	if len(ran) != m.Size {
		return fmt.Errorf("the record of coverage has %d bytes, and should have %d", len(ran), m.Size)
	}
	for _, f := range m.Files {
		for i, n := range f.Compiled {
			if ran[i] != 0 {
				r.files[f.Path][n].tests++
			}
		}
		ran = ran[len(f.Compiled):]
	}
	return nil
}

// Paths lists the files that have been added, in order.
func (r *Report) Paths() []string { return slices.Sorted(maps.Keys(r.files)) }

// Has reports whether a build has told of a file.
func (r *Report) Has(path string) bool { return r.files[path] != nil }

// Row is the outcome for one file.
type Row struct {
	Name  string
	Lines []Line // in order
}

// Line is a line that can run, and the number of tests that ran it.
type Line struct{ Number, Tests int }

// Row returns the outcome for the file at a path, under a name.
func (r *Report) Row(path, name string) Row {
	row := Row{Name: name}
	for _, n := range slices.Sorted(maps.Keys(r.files[path])) {
		if t := r.files[path][n]; t.isLive || !t.isExcluded {
			row.Lines = append(row.Lines, Line{n, t.tests})
		}
	}
	return row
}

func (r Row) covered() (count int) {
	for _, line := range r.Lines {
		if line.Tests > 0 {
			count++
		}
	}
	return count
}

// missing lists the lines that did not run. A range goes on over lines that cannot run.
func (r Row) missing() string {
	var ranges []string
	for i := 0; i < len(r.Lines); i++ {
		first := r.Lines[i]
		if first.Tests > 0 {
			continue
		}
		for i+1 < len(r.Lines) && r.Lines[i+1].Tests == 0 {
			i++
		}
		if last := r.Lines[i]; last == first {
			ranges = append(ranges, strconv.Itoa(first.Number))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first.Number, last.Number))
		}
	}
	return strings.Join(ranges, ", ")
}

// share rounds down, so that 100% means every line.
func share(covered, lines int) string {
	if lines == 0 {
		return "-"
	}
	tenths := 1000 * covered / lines
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// Table returns the report for people: a row for each file, and their total.
func Table(rows []Row) string {
	width := len("total")
	for _, row := range rows {
		width = max(width, source.Width(row.Name))
	}
	var text strings.Builder
	write := func(name string, lines, covered any, share, missing string) {
		padding := strings.Repeat(" ", width-source.Width(name))
		line := fmt.Sprintf("%s%s  %6v  %7v  %6s  %s", name, padding, lines, covered, share, missing)
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	write("file", "lines", "covered", "share", "missing")
	lines, covered := 0, 0
	for _, row := range rows {
		write(row.Name, len(row.Lines), row.covered(), share(row.covered(), len(row.Lines)), row.missing())
		lines, covered = lines+len(row.Lines), covered+row.covered()
	}
	write("total", lines, covered, share(covered, lines), "")
	return text.String()
}

// LCOV returns the report as a tracefile of lcov's. It leaves out the files with no lines, which some readers refuse.
func LCOV(rows []Row) ([]byte, error) {
	var text bytes.Buffer
	for _, row := range rows {
		if len(row.Lines) == 0 {
			continue
		}
		if strings.ContainsAny(row.Name, "\r\n") {
			return nil, fmt.Errorf("lcov's format cannot name the file %q, which has a line break in its path", row.Name)
		}
		fmt.Fprintf(&text, "TN:\nSF:%s\n", row.Name)
		for _, line := range row.Lines {
			fmt.Fprintf(&text, "DA:%d,%d\n", line.Number, line.Tests)
		}
		fmt.Fprintf(&text, "LF:%d\nLH:%d\nend_of_record\n", len(row.Lines), row.covered())
	}
	return text.Bytes(), nil
}
