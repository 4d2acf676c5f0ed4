package lower

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

var (
	bigZero = big.NewInt(0)
	bigOne  = big.NewInt(1)
)

// Global returns the storage of a global variable.
func (l *Lowerer) Global(g *typed.Global) *ir.Global {
	if out := l.globals[g]; out != nil {
		return out
	}
	out := &ir.Global{
		Name: g.Name, Linkage: g.Linkage, Size: l.size(g.Stored()), Align: max(l.align(g.Stored()), g.Aligned),
		Type: g.Stored(), Pos: g.Span.Start, Variable: g.Variable, Ref: g.IsReference(), Keeps: g.IsReference() || g.Keeps,
		Attributes: g.Attributes,
	}
	if l.globals[g] = out; g.Linkage == ir.Internal {
		out.Name = l.unique(g.Name)
	}
	if g.Initial != nil {
		var value typed.Expr
		if value, out.Dynamic = g.Initial(); value != nil {
			l.fill(out, value, g.BigEndian)
		}
		// A method may change an object even if it is const.
		out.Constant = g.Const && !g.Volatile && !out.Dynamic && !types.IsClass(types.Innermost(g.Stored()))
	}
	return out
}

// Static returns the storage of a constant.
func (l *Lowerer) Static(e *typed.Static) *ir.Global {
	if l.statics[e.X] == nil {
		out := &ir.Global{Name: l.unique("constant"), Size: l.size(e.T), Align: l.align(e.T), Constant: !e.Writable}
		l.statics[e.X] = out
		l.fill(out, e.X, false)
	}
	return l.statics[e.X]
}

func (l *Lowerer) text(s string) *ir.Global {
	if l.texts[s] == nil {
		l.texts[s] = &ir.Global{Name: l.unique("text"), Size: int64(len(s)) + 1, Align: 1, Data: []byte(s), Constant: true, Literal: true}
	}
	return l.texts[s]
}

// symbol returns a scalar constant, as a value plus some bytes.
func (l *Lowerer) symbol(e typed.Expr) (ir.Value, int64) {
	switch e := e.(type) {
	case *typed.Const:
		switch of := classOf(e.T); {
		case of == ir.F32:
			return ir.Const{Of: of, Bits: uint64(math.Float32bits(float32(e.Float)))}, 0
		case of == ir.F64:
			return ir.Const{Of: of, Bits: math.Float64bits(e.Float)}, 0
		case e.Int == nil:
			return l.text(e.Text), 0
		default:
			bits := e.Int.Uint64()
			if e.Int.Sign() < 0 {
				bits = uint64(e.Int.Int64())
			}
			return ir.Const{Of: of, Bits: bits & uint64(mask(int(8*l.bytesOf(of))))}, 0
		}
	case *typed.FuncAddr:
		return l.Func(e.Func), 0
	case *typed.TypeID:
		l.checker.Place(e.Of)
		return ir.TypeID{Type: e.Of, Live: e.Live}, 0
	case *typed.Convert:
		return l.symbol(e.X)
	case *typed.Addr:
		return l.symbol(e.X)
	case *typed.Static:
		return l.Static(e), 0
	case *typed.GlobalVar:
		return l.Global(e.Global), 0
	case *typed.Field:
		l.checker.Place(e.X.Type())
		base, offset := l.symbol(e.X)
		return base, offset + e.Field.Offset
	case *typed.Index:
		base, offset := l.symbol(e.X)
		return base, offset + e.Index.(*typed.Const).Int.Int64()*l.size(e.T)
	}
	panic(fmt.Sprintf("lowering %T as a constant", e))
}

func (l *Lowerer) fill(g *ir.Global, value typed.Expr, swapped bool) {
	l.encode(g, 0, value, &types.Field{BigEndian: swapped})
	slices.SortStableFunc(g.Relocs, func(a, b ir.Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
}

// reserve returns bytes of a global's data, which grows only as far as it is written.
func reserve(g *ir.Global, offset, size int64) []byte {
	if short := offset + size - int64(len(g.Data)); short > 0 {
		g.Data = append(g.Data, make([]byte, short)...)
	}
	return g.Data[offset : offset+size]
}

// encode writes a constant at an offset, stored as the field f is.
func (l *Lowerer) encode(g *ir.Global, offset int64, e typed.Expr, f *types.Field) {
	if !types.IsAggregate(e.Type()) {
		if static, ok := e.(*typed.Static); ok {
			e = static.X
		}
		value, addend := l.symbol(e)
		if k, ok := value.(ir.Const); !ok {
			g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Value: value, Addend: addend})
		} else if k.Bits != 0 {
			encodeBits(g, offset, k.Bits, int(8*l.size(e.Type())), f)
		}
		return
	}
	switch e := e.(type) {
	case *typed.Static:
		l.encode(g, offset, e.X, f)
	case *typed.Convert:
		l.encode(g, offset, e.X, f)
	case *typed.Bytes:
		copy(reserve(g, offset, int64(len(e.Data))), e.Data)
	case *typed.Composite:
		if l.checker.Place(e.T); isVirtual(e.T) {
			g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Value: ir.TypeID{Type: e.T, Live: true}})
		}
		array, _ := e.T.(types.Array)
		element := &types.Field{BigEndian: array.BigEndian}
		for _, item := range e.Items {
			if item.Field != nil {
				l.encode(g, offset+item.Field.Offset, item.Value, item.Field)
			} else {
				l.encode(g, offset+item.Index*l.size(array.Elem), item.Value, element)
			}
		}
	}
}

func encodeBits(g *ir.Global, offset int64, value uint64, width int, f *types.Field) {
	if f.BitField {
		width = f.Width
	}
	data := reserve(g, offset, int64(f.Bit+width+7)/8)
	for i := range width {
		at, rank := f.Bit+i, i
		shift := at % 8
		if f.BigEndian {
			rank, shift = width-1-i, 7-shift
		}
		data[at/8] |= byte(value>>rank&1) << shift
	}
}
