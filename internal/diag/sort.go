package diag

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
)

// Sort orders the diagnostics by file name and position, and drops those that repeat a message at the same place.
func (l *List) Sort(files *source.Set) {
	type identity struct {
		severity Severity
		span     source.Span
		message  string
	}
	seen := map[identity]bool{}
	l.Items = slices.DeleteFunc(l.Items, func(d *Diagnostic) bool {
		id := identity{d.Severity, d.Span, d.Message}
		// Without a position, the notes may be all that tells two apart.
		repeat := seen[id] && (d.Span.Start != 0 || d.Notes == nil)
		seen[id] = true
		return repeat
	})
	name := func(d *Diagnostic) string {
		if f := files.File(d.Span.Start); f != nil {
			return f.Name
		}
		return ""
	}
	slices.SortStableFunc(l.Items, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Span.Start, b.Span.Start))
	})
}
