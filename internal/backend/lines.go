package backend

import (
	"sort"
	"strings"

	"github.com/viper/viper/internal/source"
)

// Lines finds the line of a position. Unlike Set.Position it counts no columns, so a long line costs nothing extra.
type Lines struct {
	files  *source.Set
	starts map[*source.File][]int
}

// NewLines indexes files as they are asked for. The set may be nil.
func NewLines(files *source.Set) *Lines { return &Lines{files, map[*source.File][]int{}} }

// Find returns the file and line of pos, or nil and 0 if it has none.
func (l *Lines) Find(pos source.Pos) (*source.File, int) {
	if l.files == nil {
		return nil, 0
	}
	file := l.files.File(pos)
	if file == nil {
		return nil, 0
	}
	starts := l.starts[file]
	if starts == nil {
		for at := 0; at <= len(file.Text); {
			starts = append(starts, at)
			at += len(file.Line(len(starts))) + 1
			if strings.HasPrefix(file.Text[at-1:], "\r\n") {
				at++
			}
		}
		l.starts[file] = starts
	}
	return file, sort.SearchInts(starts, int(pos-file.Base)+1)
}
