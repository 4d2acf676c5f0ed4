// Package unit cuts a large closed program into units, which are compiled at the same time and cached by their text.
//
// An edit should change the text of as few units as it can, so nothing in a unit may depend on a program-wide count or
// order. Each function and variable has a home: its own file or, for an instance from the library, the file of the
// user's type that it works on. Hashing the home and then the name gives it a key. The symbols are sorted by key, and
// the list is cut at one bit of the key after another until each part is small enough. So a module stays together if it
// fits, and a part that grows is cut again without moving any other. Data with no name of its own goes with its first user.
//
// A symbol is local to its unit unless another one refers to it. So that calls can still be inlined, a unit also gets
// copies of the small functions that it calls, from which no code is made.
package unit

import (
	"cmp"
	"slices"
	"sort"

	"github.com/viper/viper/internal/ir"
)

// Options say how to cut a program.
type Options struct {
	Size     int  // the most instructions that a unit should have
	Optimize bool // calls may be inlined, and not only those that must be
}

// Presence says what a unit has of a function or a global.
type Presence uint8

// The presences. An Extern is Own wherever it is mentioned.
const (
	Own     Presence = iota // its definition, which no other unit mentions
	Shared                  // its definition, which another unit mentions
	Copied                  // a copy of another unit's definition, for the optimizer to look at
	Foreign                 // only a declaration
)

// IsDefined reports whether the symbol is in this unit's object.
func (p Presence) IsDefined() bool { return p <= Shared }

// Unit is what one run of the C compiler sees.
type Unit struct {
	// Funcs and Globals hold all that the unit defines or mentions.
	Funcs   []*ir.Func
	Globals []*ir.Global
	// First says that it holds what a program has only once, such as the assembly outside functions.
	First bool
	Size  int // in instructions

	symbols map[ir.Value]*symbol // of the whole program; nil if this is its only unit
	index   int
	copied  map[*symbol]bool
	kept    map[*ir.Instr]bool // of the whole program
}

// Whole returns a program as one unit.
func Whole(p *ir.Program) *Unit { return &Unit{Funcs: p.Funcs, Globals: p.Globals, First: true} }

// IsWhole reports whether the program has no other unit.
func (u *Unit) IsWhole() bool { return u.symbols == nil }

// Presence takes one of the unit's Funcs or Globals.
func (u *Unit) Presence(v ir.Value) Presence {
	switch s := u.symbols[v]; {
	case s == nil || s.linkage == ir.Extern:
		return Own
	case u.copied[s]:
		return Copied
	case s.unit != u.index:
		return Foreign
	case s.isShared:
		return Shared
	}
	return Own
}

// Name returns a name for readers, and a tag of letters and digits that is unique in the program. Edits to other
// modules change neither. The unit must not be whole.
func (u *Unit) Name(v ir.Value) (name, tag string) {
	s := u.symbols[v]
	return s.name, s.tag
}

// Size counts the instructions of a program.
func Size(p *ir.Program) (size int) {
	for _, f := range p.Funcs {
		size += funcSize(f)
	}
	return size
}

func funcSize(f *ir.Func) (size int) {
	for _, b := range f.Blocks {
		size += len(b.Instrs)
	}
	return size
}

// Split returns the units of a program, in the order in which to link them.
func Split(p *ir.Program, o Options) []*Unit {
	g := newGraph(p)
	g.pin()
	named := g.placeNamed()
	parts := bisect(named, 1<<63, o.Size)
	if len(parts) <= 1 {
		return []*Unit{Whole(p)}
	}
	for index, part := range parts {
		parts[index] = g.adopt(part, index)
	}
	g.tagExterns()
	var kept map[*ir.Instr]bool
	if o.Optimize {
		kept = g.findKeptCalls()
	}
	units := make([]*Unit, len(parts))
	for index, part := range parts {
		units[index] = &Unit{First: index == 0, symbols: g.symbols, index: index, kept: kept}
		units[index].fill(part, o.Optimize)
	}
	return units
}

// bisect cuts symbols, whose sorted keys agree above a bit, into parts of at most a size if their keys allow it.
func bisect(symbols []*symbol, bit uint64, limit int) [][]*symbol {
	if len(symbols) == 0 {
		return nil
	}
	size := 0
	for _, s := range symbols {
		size += s.size
	}
	if size <= limit || bit == 0 {
		return [][]*symbol{slices.Clip(symbols)}
	}
	middle := sort.Search(len(symbols), func(i int) bool { return symbols[i].key&bit != 0 })
	return append(bisect(symbols[:middle], bit>>1, limit), bisect(symbols[middle:], bit>>1, limit)...)
}

// fill lists what the unit defines, and then the rest of what it mentions.
func (u *Unit) fill(defined []*symbol, optimize bool) {
	u.copied = chooseCopies(defined, u.index, optimize)
	mentioned := map[*symbol]bool{}
	var others []*symbol
	var mention func(user *symbol)
	mention = func(user *symbol) {
		for _, s := range user.uses {
			if s.unit == u.index || mentioned[s] {
				continue
			}
			mentioned[s], s.isShared = true, true
			others = append(others, s)
			if u.copied[s] || s.linkage == ir.Extern {
				mention(s)
			}
		}
	}
	for _, s := range defined {
		u.Size += s.size
		mention(s)
	}
	// Of several Externs with one name the first decides how it is declared, as it would in a whole program.
	slices.SortFunc(others, func(a, b *symbol) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.rank, b.rank), cmp.Compare(a.tag, b.tag))
	})
	for _, s := range slices.Concat(defined, others) {
		switch v := s.value.(type) {
		case *ir.Func:
			u.Funcs = append(u.Funcs, v)
		case *ir.Global:
			u.Globals = append(u.Globals, v)
		}
	}
}
