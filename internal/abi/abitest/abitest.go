// Package abitest makes random C signatures, as Viper's types and as C source, for tests of the calling convention.
package abitest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Sample is a set of records, laid out, and of signatures over them.
type Sample struct {
	Records    []*types.Record
	Signatures []*types.Callable
}

var (
	integers = []types.Type{types.Int8, types.Int16, types.Int32, types.Int64, types.Uint8, types.Uint16, types.Uint32, types.Uint64}
	reals    = []types.Type{types.Float32, types.Float64}
	scalars  = append([]types.Type{types.Float32, types.Float64, types.Float32, types.Bool, types.VoidPointer}, integers...)
	palettes = [][]types.Type{scalars, scalars, reals, reals[:1], {types.Float32, types.Float64, types.Int8, types.Int32}, integers[:2]}
)

type generator struct {
	*rand.Rand
	Sample
	target *target.Target
	odd    bool
}

// Generate makes a sample of count records and as many signatures. With odd it includes the shapes that gcc and
// clang pass differently: packed records, unnamed bit-fields, and arrays and records of no size.
func Generate(t *target.Target, seed uint64, count int, odd bool) (*Sample, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), target: t, odd: odd}
	for k := range count {
		r := g.record(fmt.Sprint("R", k))
		if err := layout.Place(t, r); err != nil {
			return nil, err
		}
		g.Records = append(g.Records, r)
	}
	for range count {
		g.Signatures = append(g.Signatures, g.signature())
	}
	return &g.Sample, nil
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) record(name string) *types.Record {
	r := &types.Record{Named: types.Named{Name: name}, Packed: g.odd && g.chance(20)}
	if g.chance(20) {
		r.Kind = types.Union
	}
	if g.chance(10) {
		r.Aligned = pick(g, []int64{8, 16, 16, 32})
	}
	if g.odd && g.chance(5) {
		r.MaxPack = pick(g, []int64{1, 2, 4})
	}
	if g.odd && g.chance(3) {
		return r
	}
	palette := pick(g, palettes)
	for k := range pick(g, []int{1, 1, 2, 2, 2, 3, 3, 4, 6}) {
		r.Fields = append(r.Fields, g.field(fmt.Sprint("f", k), palette))
	}
	return r
}

func (g *generator) field(name string, palette []types.Type) *types.Field {
	f := &types.Field{Name: name, Type: pick(g, palette)}
	if g.chance(12) {
		f.Type, f.BitField = pick(g, integers), true
		bits := f.Type.(types.Basic).Bits()
		f.Width = pick(g, []int{1 + g.IntN(bits), 1 + g.IntN(bits), min(bits, 16), bits})
		if g.odd && g.chance(25) {
			f.Name, f.Width = "_", pick(g, []int{0, f.Width})
		}
		return f
	}
	if len(g.Records) > 0 && g.chance(35) {
		if inner := pick(g, g.Records); inner.Size <= 32 {
			f.Type = inner
		}
	}
	if g.chance(20) {
		f.Type = types.Array{Elem: f.Type, Len: pick(g, []int64{1, 2, 2, 3})}
	} else if g.odd && g.chance(2) {
		f.Type = types.Array{Elem: f.Type}
	}
	if g.chance(3) {
		f.Aligned = pick(g, []int64{4, 8, 16})
	}
	return f
}

func (g *generator) signature() *types.Callable {
	value := func() types.Type {
		if g.chance(75) {
			return pick(g, g.Records)
		}
		return pick(g, scalars)
	}
	c := &types.Callable{Result: types.Void}
	if g.chance(90) {
		c.Result = value()
	}
	if g.chance(50) { // leave the records few registers, or none
		for range pick(g, []int{0, 3, 4, 5, 6, 7, 8}) {
			c.Params = append(c.Params, pick(g, integers))
		}
		for range pick(g, []int{0, 6, 7, 8, 9}) {
			c.Params = append(c.Params, pick(g, reals))
		}
	}
	for range g.IntN(6) {
		c.Params = append(c.Params, value())
	}
	return c
}

// Declare spells a C declaration of name, which may be empty.
func Declare(t types.Type, name string) string {
	switch t := t.(type) {
	case types.Array:
		return Declare(t.Elem, fmt.Sprintf("%s[%d]", name, t.Len))
	case types.Pointer:
		return "void *" + name
	case types.Basic:
		if types.IsSigned(t) {
			return fmt.Sprintf("__INT%d_TYPE__ %s", t.Bits(), name)
		} else if types.IsInteger(t) {
			return fmt.Sprintf("__UINT%d_TYPE__ %s", t.Bits(), name)
		} else if t == types.Bool {
			return "_Bool " + name
		}
	}
	return t.String() + " " + name
}

// Prototype spells the head of a C function, whose parameters are a0, a1 and so on.
func Prototype(c *types.Callable, name string) string {
	params := []string{"void"}
	for k, t := range c.Params {
		params = append(params[:k], Declare(t, fmt.Sprint("a", k)))
	}
	if c.Variadic {
		params = append(params, "...")
	}
	return Declare(c.Result, name+"("+strings.Join(params, ", ")+")")
}

// Definition spells a record's typedef.
func Definition(r *types.Record) string {
	aligned := func(n int64) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(" __attribute__((aligned(%d)))", n)
	}
	text := "typedef " + r.Kind.String() + aligned(r.Aligned)
	if r.Packed {
		text += " __attribute__((packed))"
	}
	text += " " + r.Name + " {"
	for _, f := range r.Fields {
		text += " " + Declare(f.Type, strings.TrimPrefix(f.Name, "_"))
		if f.BitField {
			text += fmt.Sprint(" : ", f.Width)
		}
		text += aligned(f.Aligned) + ";"
	}
	text += " } " + r.Name + ";\n"
	if r.MaxPack > 0 {
		return fmt.Sprintf("#pragma pack(push, %d)\n%s#pragma pack(pop)\n", r.MaxPack, text)
	}
	return text
}
