package lint

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// Operation is something that lies outside the promise of safe code.
type Operation struct{ what, instead string }

// The unsafe operations.
var (
	New        = Operation{"new", "let a variable, a field or a container hold the object"}
	Destroy    = Operation{"destroy()", "let the object's owner end it"}
	Arithmetic = Operation{"arithmetic on a pointer", "use a slice, whose bounds are checked"}
	Indexing   = Operation{"indexing with no length to check", "use a slice or a list, or *p for one value"}
	Slicing    = Operation{"making a slice from a pointer", "slice an array, a list or another slice"}
	Cast       = Operation{"a cast of a pointer", "use .as(T) for a class, or view for bytes"}
	UnionRead  = Operation{"a reference in a union", "use a renum, which knows what it holds"}
	Foreign    = Operation{"a call of a C function", "use the library"}
	Assembly   = Operation{"assembly", "write it in Viper"}
	Destructor = Operation{"a call of __del__", "let the object's owner end it"}
	RawView    = Operation{"a view of bytes as a type that holds references", "view numbers, and make the references from them"}
	RawStorage = Operation{"a function that works on raw storage", "use a container of the library"}
)

// Safety collects the unsafe operations of a program, and the blocks that allow them. The zero Safety is empty.
type Safety struct {
	blocks []source.Span
	uses   []use
	isSeen map[use]bool // a function may be checked several times
}

type use struct {
	Operation
	source.Span
}

// Allow notes a "with unsafe:".
func (s *Safety) Allow(block source.Span) {
	if !slices.Contains(s.blocks, block) {
		s.blocks = append(s.blocks, block)
	}
}

// Allows reports whether a position is in a "with unsafe:".
func (s *Safety) Allows(pos source.Pos) bool {
	return slices.ContainsFunc(s.blocks, func(block source.Span) bool { return block.Start <= pos && pos < block.End })
}

// Use notes an unsafe operation.
func (s *Safety) Use(op Operation, span source.Span) {
	if s.isSeen == nil {
		s.isSeen = map[use]bool{}
	}
	u := use{op, span}
	if !s.isSeen[u] {
		s.isSeen[u] = true
		s.uses = append(s.uses, u)
	}
}

// Report adds an error for each operation that no block allows.
func (s *Safety) Report(out *diag.List) {
	for _, u := range s.uses {
		if !s.Allows(u.Start) {
			out.Errorf("unsafe", u.Span, "%s is unsafe", u.what).Hint("%s; or put this in a 'with unsafe:' block", u.instead)
		}
	}
}
