// Package link finds what a whole program can reach, and closes its IR: exceptions become a hidden
// result, and questions about run-time types become compares and tables.
package link

import (
	"encoding/binary"
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// Linker closes one program. Between New and Close, the optimizer may rewrite its Bodies.
type Linker struct {
	program *ir.Program
	world   *World
	bodies  []*ir.Func
	numbers []uint32 // by a type's index in the world
	rows    map[*ir.Query][]Answer

	plans    map[use]*plan
	tables   [ir.Ptr + 1]table // of answers, by class
	sparse   table             // of tests that few types pass
	dense    bitTable          // of the other tests
	adapters map[adapter]*ir.Func

	places map[source.Pos]*ir.Global
	texts  map[string]*ir.Global

	volatiles map[*types.Record]bool // whether each holds a volatile field
	byteFuncs map[*ir.Func]bool      // that must not call memcpy, memmove or memset unasked
}

// New numbers the types of p, of which w is the result of Reach, and deletes the code that cannot run.
// What only Reach's extra functions need is left out. The program must have no errors.
func New(p *ir.Program, w *World) *Linker {
	w = w.narrow(p)
	l := &Linker{
		program:  p,
		world:    w,
		numbers:  numberTypes(w),
		rows:     map[*ir.Query][]Answer{},
		plans:    map[use]*plan{},
		adapters: map[adapter]*ir.Func{},
		places:   map[source.Pos]*ir.Global{},
		texts:    map[string]*ir.Global{},

		volatiles: map[*types.Record]bool{},
	}
	for _, f := range w.Funcs {
		if f.Broken {
			l.fail(f.Pos, "%s has errors, but is being linked", f.Name)
		}
		if len(f.Blocks) == 0 {
			continue
		}
		l.bodies = append(l.bodies, f)
		l.dropDeadEdges(f)
	}
	return l
}

// Bodies returns the functions that the program defines and can reach. All their blocks are reachable, and
// must be when Close is called.
func (l *Linker) Bodies() []*ir.Func { return l.bodies }

// Close closes the program, and fills in its Funcs and Globals.
func (l *Linker) Close() {
	for _, f := range l.bodies {
		l.planQueries(f)
	}
	l.layOutTables()
	l.byteFuncs = findByteFuncs(l.bodies)
	for _, f := range l.bodies {
		l.closeFunc(f)
	}
	l.fold()
	l.Collect()
	l.listLiveTypes()
}

// closed returns the closed form of a constant operand, and any other operand unchanged.
func (l *Linker) closed(v ir.Value) ir.Value {
	switch v := v.(type) {
	case ir.TypeID:
		return ir.Const{Of: ir.I32, Bits: uint64(l.number(v.Type))}
	case ir.Where:
		return l.Place(v.Pos)
	}
	return v
}

// Place returns the constant that holds the text of a position.
func (l *Linker) Place(pos source.Pos) *ir.Global {
	if g := l.places[pos]; g != nil {
		return g
	}
	text := l.describe(pos)
	g := l.texts[text] // two files can have one name
	if g == nil {
		g = &ir.Global{
			Name: fmt.Sprintf("place#%d", len(l.texts)), Constant: true, Literal: true,
			Data: []byte(text), Size: int64(len(text)) + 1, Align: 1,
		}
		l.texts[text] = g
	}
	l.places[pos] = g
	return g
}

func (l *Linker) describe(pos source.Pos) string {
	return l.program.Files.Position(pos).String()
}

// closeGlobal turns the numbers of types among a global's relocations into data.
func (l *Linker) closeGlobal(g *ir.Global) {
	var relocs []ir.Reloc
	var data []byte // a copy, since globals may share their bytes
	for _, r := range g.Relocs {
		r.Value = l.closed(r.Value)
		number, ok := r.Value.(ir.Const)
		if !ok {
			relocs = append(relocs, r)
			continue
		}
		if data == nil {
			data = append(data, g.Data...)
		}
		data = append(data, make([]byte, max(0, int(r.Offset)+4-len(data)))...)
		binary.LittleEndian.PutUint32(data[r.Offset:], uint32(int64(number.Bits)+r.Addend))
		g.Data = data
	}
	g.Relocs = relocs
}

// fault is a broken promise of an earlier stage.
type fault struct{ position, message string }

func (f fault) Error() string { return f.message }

// Position says what was being compiled.
func (f fault) Position() string { return f.position }

func (l *Linker) fail(pos source.Pos, format string, args ...any) {
	panic(fault{l.describe(pos), "link: " + fmt.Sprintf(format, args...)})
}
