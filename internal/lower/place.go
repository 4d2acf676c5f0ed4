package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// place is storage, and how to reach it.
type place struct {
	addr              ir.Value
	align             int64
	volatile, swapped bool
	atomic            bool
	scalar            ir.Scalar  // the field that it is, if that holds no reference
	within            ir.InField // otherwise, the innermost field that it lies in
	bits              *bitField  // then addr is that of the first byte that it touches
}

func (b *builder) natural(t types.Type, addr ir.Value) place {
	return place{addr: addr, align: b.align(t)}
}

// describe tells packages own and opt which field of a record a load or a store is of.
func (p place) describe(in *ir.Instr) {
	if p.scalar.Record != nil {
		in.Aux = p.scalar
	} else if p.within.Record != nil {
		in.Aux = p.within
	}
}

// alignAt returns the alignment that is left at an offset.
func alignAt(align, offset int64) int64 {
	if offset == 0 {
		return align
	}
	return min(align, offset&-offset)
}

// place evaluates e to storage. What is not a place already becomes a temporary.
func (b *builder) place(e typed.Expr) place {
	switch e := e.(type) {
	case *typed.Var:
		return place{addr: b.variable(e.Local), align: b.align(e.T), volatile: e.Local.Volatile, swapped: e.Local.BigEndian, atomic: e.Local.Atomic}
	case *typed.GlobalVar:
		return place{addr: b.Global(e.Global), align: b.align(e.T), volatile: e.Global.Volatile, swapped: e.Global.BigEndian, atomic: e.Global.Atomic}
	case *typed.Static:
		return b.natural(e.T, b.Static(e))
	case *typed.Deref:
		p := b.natural(e.T, b.value(e.X))
		p.volatile, p.atomic = typed.QualifiersOf(e).Volatile, typed.QualifiersOf(e).Atomic
		isDevice := p.volatile || e == b.device // that may lie at address 0
		if !e.Trusted && !b.unchecked && !isDevice {
			b.at(e.Span)
			b.check(b.test(ir.OpNe, p.addr, null), "fail_none")
		}
		return p
	case *typed.Field:
		return b.field(e)
	case *typed.Index:
		return b.index(e)
	case *typed.Seq:
		b.stmts(e.Body)
		return b.place(e.X)
	case *typed.Forget:
		p := b.natural(e.T, b.slot(e.T))
		b.into(e.X, p)
		return p
	case *typed.Convert:
		// A callee may store another object in a temporary handle, which must then end as its new type says.
		isTemporaryHandle := types.IsHandle(e.T) && typed.IsTemporary(e.X)
		if types.IsAggregate(e.T) && !isTemporaryHandle {
			return b.place(e.X)
		}
	case *typed.Cond:
		if types.IsAggregate(e.T) {
			result, align := b.cell(ir.Ptr), b.align(e.T)
			b.choose(e, func(arm typed.Expr) {
				p := b.place(arm)
				align = min(align, p.align)
				b.put(result, p.addr).Type = types.Pointer{Elem: e.T}
			})
			addr := b.get(ir.Ptr, result)
			addr.Type = types.Pointer{Elem: e.T}
			return place{addr: addr, align: align, volatile: typed.QualifiersOf(e).Volatile}
		}
	}
	return b.natural(e.Type(), b.materialize(e, false))
}

// holderOf returns the pointer's target that a field or an element lies in, or nil.
func holderOf(e typed.Expr) *typed.Deref {
	switch e := e.(type) {
	case *typed.Deref:
		return e
	case *typed.Field:
		return holderOf(e.X)
	case *typed.Index:
		if _, isInline := e.X.Type().(types.Array); isInline {
			return holderOf(e.X)
		}
	}
	return nil
}

func (b *builder) field(e *typed.Field) place {
	if e.Field.Volatile {
		defer func(outer *typed.Deref) { b.device = outer }(b.device)
		b.device = holderOf(e)
	}
	outer := b.place(e.X)
	b.checker.Place(e.X.Type())
	if e.Offset == nil {
		return b.member(outer, e.X.Type(), e.Field)
	}
	offset := b.emit(ir.OpLookup, b.word, b.get(ir.I32, outer.addr))
	offset.Aux = b.query(e.Offset)
	p := b.member(outer, e.X.Type(), &types.Field{
		Volatile: e.Field.Volatile, Atomic: e.Field.Atomic, BigEndian: e.Field.BigEndian,
		BitField: e.Field.BitField, Bit: e.Field.Bit, Width: e.Field.Width,
	})
	p.addr, p.align = b.fieldAt(outer.addr, ir.Member{Field: e.Field}, offset), min(p.align, b.align(e.T))
	p.scalar, p.within = ir.Scalar{}, ir.InField{}
	if p.bits != nil {
		p.bits.after, p.align = 0, 1
	} else if e.Field.Packed || e.X.Type().(*types.Record).Packed {
		p.align = 1
	}
	return p
}

// member returns a field of the record at outer, whose class is known exactly.
func (b *builder) member(outer place, record types.Type, f *types.Field) place {
	p := place{align: alignAt(outer.align, f.Offset), volatile: outer.volatile || f.Volatile, swapped: f.BigEndian, atomic: f.Atomic}
	r, inRecord := record.(*types.Record)
	if inRecord && (types.IsAggregate(f.Type) || types.IsAddress(f.Type)) {
		p.addr = b.fieldAt(outer.addr, ir.MemberOf(r, f), integer(b.word, f.Offset))
		p.within = ir.InField{Field: f, Record: r}
	} else {
		p.addr, p.scalar = b.offset(outer.addr, f.Offset), ir.Scalar{Field: f, Record: r}
	}
	if f.BitField {
		p.bits = &bitField{Field: f, after: b.size(record) - f.Offset, recordAlign: outer.align}
	}
	return p
}

func (b *builder) index(e *typed.Index) place {
	size := b.size(e.T)
	outer := b.place(e.X)
	p := place{align: b.align(e.T)}
	var length ir.Value
	if array, ok := e.X.Type().(types.Array); ok {
		p = place{addr: outer.addr, align: alignAt(outer.align, size), volatile: outer.volatile, swapped: array.BigEndian, atomic: outer.atomic}
		if array.Len != types.Flexible {
			length, p.within = integer(ir.I64, array.Len), outer.within
		}
	} else {
		p.addr = b.load(types.Pointer{Elem: e.T}, place{addr: outer.addr, align: outer.align, within: outer.within})
		second := place{addr: b.offset(outer.addr, b.target.PointerSize), align: outer.align, within: outer.within}
		length = b.resize(b.load(types.IntOf(b.target.PointerSize, true), second), ir.I64, true)
	}
	i := b.resize(b.value(e.Index), ir.I64, types.IsSigned(e.Index.Type()))
	k, fixed := i.(ir.Const)
	n, known := length.(ir.Const)
	if proven := fixed && known && k.Bits < n.Bits; length != nil && !b.unchecked && !proven {
		b.at(e.Span)
		b.check(b.test(ir.OpULt, i, length), "fail_index", i, length)
	}
	p.addr = b.element(p.addr, b.resize(i, b.word, true), size)
	return p
}

func (b *builder) load(t types.Type, p place) ir.Value {
	if p.bits != nil {
		return b.loadBits(t, p)
	}
	if p.isAtomic(b.size(t)) {
		return b.loadAtomic(t, p)
	}
	of, size := classOf(t), b.size(t)
	stored := of
	swap := p.swapped && size > 1
	if swap {
		stored = intClass(size)
	}
	in := b.emit(ir.OpLoad, stored, p.addr)
	p.describe(in)
	in.Align, in.Volatile, in.Type = uint8(min(p.align, size)), p.volatile, t
	if !swap {
		return in
	}
	return b.bitcast(b.emit(ir.OpSwap, stored, in), of)
}

func (b *builder) store(t types.Type, p place, v ir.Value) {
	if p.bits != nil {
		b.storeBits(t, p, v)
		return
	}
	if p.isAtomic(b.size(t)) {
		b.storeAtomic(t, p, v)
		return
	}
	size := b.size(t)
	if p.swapped && size > 1 {
		v = b.emit(ir.OpSwap, intClass(size), b.bitcast(v, intClass(size)))
	}
	in := b.emit(ir.OpStore, ir.Void, p.addr, v)
	p.describe(in)
	in.Align, in.Volatile, in.Type = uint8(min(p.align, size)), p.volatile, t
}

func (b *builder) bitcast(v ir.Value, to ir.Class) ir.Value {
	if v.Class() == to {
		return v
	}
	return b.emit(ir.OpBitcast, to, v)
}
