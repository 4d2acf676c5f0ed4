package cimport

import (
	"slices"

	"github.com/viper/viper/internal/types"
)

// MemberPath follows a macro that stands for a member of a C record, as st_mtime does for st_mtim.tv_sec.
// It returns the names to select in turn, or nil.
func (s *Session) MemberPath(r *types.Record, name string) []string {
	for _, h := range s.imported {
		if m, ok := h.macros[name]; !ok || m.Function {
			continue
		}
		p, err := h.expand(name, nil)
		if err != nil {
			continue
		}
		if path := dottedName(p.tokens); path != nil && s.declares(r) && hasField(r, path[0]) {
			return path
		}
	}
	return nil
}

// dottedName returns the names of a.b.c, and nil for any other tokens.
func dottedName(tokens []token) (names []string) {
	for pair := range slices.Chunk(tokens, 2) {
		if !isName(pair[0].Text) || len(pair) == 2 && pair[1].Text != "." {
			return nil
		}
		names = append(names, pair[0].Text)
	}
	return names
}

func (s *Session) declares(r *types.Record) bool {
	for _, known := range s.records {
		if known == r {
			return true
		}
	}
	return false
}

func hasField(r *types.Record, name string) bool {
	return slices.ContainsFunc(r.Fields, func(f *types.Field) bool {
		if inner, ok := f.Type.(*types.Record); ok && f.Embedded {
			return hasField(inner, name)
		}
		return f.Name == name
	})
}
