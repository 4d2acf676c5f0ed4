// Package typeset gives each distinct type a small index.
package typeset

import "github.com/viper/viper/internal/types"

// Set indexes types from 0 in the order of their arrival. Identical types share an index.
// The zero Set is empty.
type Set struct {
	list    []types.Type
	indexes map[types.Type]int
	types.Interner
}

// Index returns the index of t, and adds t if it is new.
func (s *Set) Index(t types.Type) int {
	interned := s.Intern(t)
	if i, known := s.indexes[interned]; known {
		return i
	}
	if s.indexes == nil {
		s.indexes = map[types.Type]int{}
	}
	s.indexes[interned] = len(s.list)
	s.list = append(s.list, t)
	return len(s.list) - 1
}

// At returns the type that has an index.
func (s *Set) At(index int) types.Type { return s.list[index] }

// Len returns the number of distinct types.
func (s *Set) Len() int { return len(s.list) }
