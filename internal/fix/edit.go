package fix

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// byPosition puts an insertion before a replacement that starts at the same place.
func byPosition(a, b diag.Fix) int {
	return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
}

// editsOf returns the edits of some mends, in order of position.
func editsOf(mends []mend) []diag.Fix {
	var edits []diag.Fix
	for _, m := range mends {
		edits = append(edits, m.edits...)
	}
	slices.SortStableFunc(edits, byPosition)
	return edits
}

// disjoint returns the mends that touch no earlier one.
func disjoint(mends []mend) []mend {
	var chosen []mend
	var taken []diag.Fix
	for _, m := range mends {
		if touches(taken, m) {
			continue
		}
		chosen = append(chosen, m)
		for _, e := range m.edits {
			at, _ := slices.BinarySearchFunc(taken, e, byPosition)
			taken = slices.Insert(taken, at, e)
		}
	}
	return chosen
}

// touches reports whether a mend meets any of some ordered edits. Meeting at an end counts, since nothing says which
// of two insertions comes first.
func touches(taken []diag.Fix, m mend) bool {
	return slices.ContainsFunc(m.edits, func(e diag.Fix) bool {
		next := sort.Search(len(taken), func(i int) bool { return taken[i].Span.End >= e.Span.Start })
		return next < len(taken) && taken[next].Span.Start <= e.Span.End
	})
}

// fileEdits is the edits of one file, in order of position.
type fileEdits struct {
	file  *source.File
	edits []diag.Fix
}

// byFile splits ordered edits.
func byFile(files *source.Set, edits []diag.Fix) []fileEdits {
	var groups []fileEdits
	for _, e := range edits {
		f := files.File(e.Span.Start)
		startsGroup := len(groups) == 0 || groups[len(groups)-1].file != f
		if startsGroup {
			groups = append(groups, fileEdits{file: f})
		}
		last := &groups[len(groups)-1]
		last.edits = append(last.edits, e)
	}
	return groups
}

// apply returns the new text, and the offset in it of each replacement.
func (g fileEdits) apply() (string, []int) {
	var text strings.Builder
	var starts []int
	var copied source.Pos
	for _, e := range g.edits {
		text.WriteString(g.file.Text[copied : e.Span.Start-g.file.Base])
		starts = append(starts, text.Len())
		text.WriteString(e.Replacement)
		copied = e.Span.End - g.file.Base
	}
	text.WriteString(g.file.Text[copied:])
	return text.String(), starts
}

// moved follows an offset into the new text, given the starts from apply. One in replaced text goes to its start.
func (g fileEdits) moved(offset int, starts []int) int {
	pos := g.file.Base + source.Pos(offset)
	last := sort.Search(len(g.edits), func(i int) bool { return g.edits[i].Span.Start > pos }) - 1
	if last < 0 {
		return offset
	}
	e := g.edits[last]
	if pos < e.Span.End {
		return starts[last]
	}
	return starts[last] + len(e.Replacement) + int(pos-e.Span.End)
}

// withLineEnds gives a replacement the line ends of the text that it goes into.
func withLineEnds(replacement, text string, offset int) string {
	if !strings.Contains(replacement, "\n") {
		return replacement
	}
	end := lineEndAt(text, offset)
	return strings.NewReplacer("\r\n", "\r\n", "\n", end).Replace(replacement)
}

// lineEndAt returns the end of the line that holds an offset, or of the line before if that has none.
func lineEndAt(text string, offset int) string {
	at := strings.LastIndexAny(text[:offset], "\r\n")
	if ahead := strings.IndexAny(text[offset:], "\r\n"); ahead >= 0 {
		at = offset + ahead
	}
	switch {
	case at < 0:
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"), strings.HasSuffix(text[:at+1], "\r\n"):
		return "\r\n"
	}
	return text[at : at+1]
}
