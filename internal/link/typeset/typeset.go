// Package typeset gives each distinct type a small index.
package typeset

import "github.com/viper/viper/internal/types"

// Set indexes types from 0 in the order of their arrival. Identical types share an index.
// The zero Set is empty.
type Set struct {
	list    []types.Type
	exact   map[types.Type]int
	spelled map[string][]int // composite types, which can be identical without being equal
}

// Index returns the index of t, and adds t if it is new.
func (s *Set) Index(t types.Type) int {
	if i, ok := s.exact[t]; ok {
		return i
	}
	if s.exact == nil {
		s.exact, s.spelled = map[types.Type]int{}, map[string][]int{}
	}
	switch t.(type) {
	case types.Pointer, types.Array, types.Slice, *types.Callable:
		text := t.String()
		for _, i := range s.spelled[text] {
			if types.Identical(t, s.list[i]) {
				s.exact[t] = i
				return i
			}
		}
		s.spelled[text] = append(s.spelled[text], len(s.list))
	}
	s.exact[t] = len(s.list)
	s.list = append(s.list, t)
	return len(s.list) - 1
}

// At returns the type that has an index.
func (s *Set) At(index int) types.Type { return s.list[index] }

// Len returns the number of distinct types.
func (s *Set) Len() int { return len(s.list) }
