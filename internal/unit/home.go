package unit

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// placeNamed gives keys to the functions and variables, and returns them sorted. The pinned ones share the least key.
func (g *graph) placeNamed() []*symbol {
	homes := homeFinder{g.program.Files, map[types.Type]source.Pos{}}
	var named []*symbol
	for _, s := range g.all {
		if s.linkage == ir.Extern {
			continue
		}
		s.name = withoutCounts(s.name)
		switch v := s.value.(type) {
		case *ir.Func:
			s.anchor = homes.ofFunc(v)
		case *ir.Global:
			if v.Pos == 0 && !s.isPinned {
				continue
			}
			s.anchor = v.Pos
		}
		if file := homes.file(s.anchor); file != nil {
			s.home = filepath.Base(file.Name) // which is the same from any folder
		}
		if !s.isPinned {
			s.key = hash(s.home)<<32 | hash(s.name)>>32 | 1
		}
		named = append(named, s)
	}
	slices.SortStableFunc(named, func(a, b *symbol) int {
		if a.key != b.key || a.isPinned {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.anchor, b.anchor)
	})
	return named
}

// adopt puts some named symbols in a unit, with the data that they are the first to use, and returns them all.
func (g *graph) adopt(members []*symbol, unit int) []*symbol {
	for _, s := range members {
		s.unit, s.tag = unit, g.tags.take(s.home, s.name)
	}
	for next := 0; next < len(members); next++ {
		user := members[next]
		for _, s := range user.uses {
			data, isData := s.value.(*ir.Global)
			isAnonymous := isData && data.Pos == 0 && s.linkage == ir.Internal && !s.isPinned
			if !isAnonymous || s.unit != nowhere {
				continue
			}
			s.unit = unit
			if data.Literal {
				s.tag = g.tags.take(string(data.Data), s.name)
			} else {
				s.tag = g.tags.take(user.tag, s.name)
			}
			members = append(members, s)
		}
	}
	return members
}

func (g *graph) tagExterns() {
	for _, s := range g.all {
		if s.linkage == ir.Extern {
			s.tag = g.tags.take("", s.name)
		}
	}
}

// homeFinder finds the place in the user's code that a function exists for.
type homeFinder struct {
	files *source.Set // may be nil
	known map[types.Type]source.Pos
}

func (h homeFinder) file(pos source.Pos) *source.File {
	if h.files == nil {
		return nil
	}
	return h.files.File(pos)
}

func (h homeFinder) isUsers(pos source.Pos) bool {
	file := h.file(pos)
	return file != nil && !file.Library
}

// ofFunc falls back on a library function's own position.
func (h homeFinder) ofFunc(f *ir.Func) source.Pos {
	if h.isUsers(f.Pos) {
		return f.Pos
	}
	pos := h.ofType(f.Subject)
	for _, p := range f.Params {
		pos = cmp.Or(pos, h.ofType(p.Type))
	}
	pos = cmp.Or(pos, h.ofType(f.Returns))
	for _, s := range f.Slots {
		pos = cmp.Or(pos, h.ofType(s.Type))
	}
	return cmp.Or(pos, f.Pos)
}

// ofType returns the position of the first of the user's types that t is made of, or 0.
func (h homeFinder) ofType(t types.Type) source.Pos {
	switch t := t.(type) {
	case types.Pointer:
		return h.ofType(t.Elem)
	case types.Array:
		return h.ofType(t.Elem)
	case types.Slice:
		return h.ofType(t.Elem)
	case *types.Enum:
		return h.ofNamed(t, &t.Named)
	case *types.Interface:
		return h.ofNamed(t, &t.Named)
	case *types.Record:
		if t.Kind != types.Tuple {
			return h.ofNamed(t, &t.Named)
		}
		var pos source.Pos
		for _, item := range t.Fields {
			pos = cmp.Or(pos, h.ofType(item.Type))
		}
		return pos
	}
	return 0
}

func (h homeFinder) ofNamed(t types.Type, named *types.Named) source.Pos {
	pos, isKnown := h.known[t]
	if isKnown {
		return pos
	}
	if h.isUsers(named.Span.Start) {
		pos = named.Span.Start
	}
	for _, arg := range named.Args {
		pos = cmp.Or(pos, h.ofType(arg))
	}
	h.known[t] = pos
	return pos
}
