package unit

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// symbol is a function or a global.
type symbol struct {
	value   ir.Value
	linkage ir.Linkage // as the linker sees it
	*ir.Attributes
	size            int
	uses            []*symbol // what it mentions; for an Extern, the others with its name
	calls           []*symbol // those of them that may be inlined into it
	hasAddressTaken bool
	rank            int // of an Extern, its place among those with its name

	name, tag string
	home      string
	anchor    source.Pos // tells apart those with one home and one name
	isPinned  bool       // it must be in the first unit
	key       uint64
	unit      int
	isShared  bool

	lastUser *symbol // which keeps uses free of repeats
}

// nowhere is the unit of an Extern, and of a symbol that has none yet.
const nowhere = -1

// graph says who mentions whom.
type graph struct {
	program *ir.Program
	all     []*symbol // in the program's order
	symbols map[ir.Value]*symbol
	asm     []*ir.Asm // the user's
	tags    tags
}

func newGraph(p *ir.Program) *graph {
	g := &graph{program: p, symbols: make(map[ir.Value]*symbol, len(p.Funcs)+len(p.Globals)), asm: slices.Clone(p.Assembly), tags: newTags()}
	for _, f := range p.Funcs {
		g.add(&symbol{value: f, linkage: f.SymbolLinkage(), Attributes: &f.Attributes, name: f.Name, size: funcSize(f)})
	}
	for _, v := range p.Globals {
		g.add(&symbol{value: v, linkage: v.Linkage, Attributes: &v.Attributes, name: v.Name})
	}
	for _, s := range g.all {
		switch v := s.value.(type) {
		case *ir.Func:
			g.scan(s, v)
		case *ir.Global:
			for _, r := range v.Relocs {
				s.use(g.symbols[r.Value])
				g.symbols[r.Value].hasAddressTaken = true
			}
		}
	}
	g.joinExterns()
	return g
}

func (g *graph) add(s *symbol) {
	s.unit = nowhere
	g.all = append(g.all, s)
	g.symbols[s.value] = s
}

func (s *symbol) use(other *symbol) {
	if other.lastUser != s {
		other.lastUser = s
		s.uses = append(s.uses, other)
	}
}

// scan notes what a function mentions.
func (g *graph) scan(s *symbol, f *ir.Func) {
	if f.Alias != nil {
		s.use(g.symbols[f.Alias])
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for k, arg := range in.Args {
				switch arg := arg.(type) {
				case *ir.Global:
					s.use(g.symbols[arg])
				case *ir.Func:
					s.use(g.symbols[arg])
					if in.Op != ir.OpCall || k > 0 {
						g.symbols[arg].hasAddressTaken = true
					}
				}
			}
			if callee := in.Callee(); callee != nil && mustInline(callee) {
				s.calls = append(s.calls, g.symbols[callee])
			}
			if in.Op == ir.OpAsm && !f.Library && in.Aux != ir.Reveal {
				g.asm = append(g.asm, in.Aux.(*ir.Asm))
				s.isPinned = true
			}
		}
	}
}

// joinExterns has the Externs with one name mention each other, so that every unit declares that name alike.
func (g *graph) joinExterns() {
	byName := map[string][]*symbol{}
	for _, s := range g.all {
		if s.linkage == ir.Extern {
			s.rank = len(byName[s.name])
			byName[s.name] = append(byName[s.name], s)
		}
	}
	for _, namesakes := range byName {
		for _, s := range namesakes {
			s.uses = namesakes
		}
	}
}
