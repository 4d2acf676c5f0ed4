package check

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file turns the interpreter's memory into constants.

// maxDecoded is the size in bytes up to which a plain array keeps its elements as constants that fold.
const maxDecoded = 1024

// decode returns the value of type t at an address. A String becomes text, and a list an array.
func (c *context) decode(t types.Type, address uint64, span source.Span) (e typed.Expr, err error) {
	d := &decoder{context: c, span: span}
	return d.value(t, address, &types.Field{}), d.err
}

type decoder struct {
	*context
	span source.Span
	err  error
}

func (d *decoder) refuse(format string, args ...any) typed.Expr {
	d.err = cmp.Or(d.err, fmt.Errorf(format, args...))
	return null(types.Invalid, d.span)
}

func (d *decoder) bytes(address uint64, size int64) []byte {
	data, err := d.Interpreter.Read(address, size)
	if err != nil {
		d.err = cmp.Or(d.err, err)
		return make([]byte, size)
	}
	return data
}

// bits reads a scalar that is stored as the field f is.
func (d *decoder) bits(address uint64, size int64, f *types.Field) (value uint64, width int) {
	if width = int(8 * size); f.BitField {
		width = f.Width
	}
	data := d.bytes(address, int64(f.Bit+width+7)/8)
	for i := range width {
		rank, shift := i, (f.Bit+i)%8
		if f.BigEndian {
			rank, shift = width-1-i, 7-shift
		}
		value |= uint64(data[(f.Bit+i)/8]>>shift&1) << rank
	}
	return value, width
}

func (d *decoder) pointerAt(address uint64) uint64 {
	value, _ := d.bits(address, d.Target.PointerSize, &types.Field{})
	return value
}

func (d *decoder) value(t types.Type, address uint64, f *types.Field) typed.Expr {
	if d.err != nil {
		return null(types.Invalid, d.span)
	}
	d.place(t)
	size := layout.Size(d.Target, t)
	switch t := t.(type) {
	case types.Array:
		if size > maxDecoded && d.isPlain(t) {
			return &typed.Bytes{Node: at(t, d.span), Data: d.bytes(address, size)}
		}
		return d.array(t, address)
	case types.Slice:
		return d.slice(t.Elem, d.pointerAt(address), int64(d.pointerAt(address+uint64(d.Target.PointerSize))))
	case *types.Record:
		return d.record(t, address, size)
	case *types.Interface:
		if number, _ := d.bits(address, 4, f); number != 0 {
			return d.refuse("an interface value cannot be kept as a constant")
		}
		return d.zeroValue(t, d.span)
	}
	bits, width := d.bits(address, size, f)
	switch {
	case t == types.Float32:
		return floatConst(float64(math.Float32frombits(uint32(bits))), t, d.span)
	case t == types.Float64:
		return floatConst(math.Float64frombits(bits), t, d.span)
	case types.IsAddress(t):
		return d.pointer(t, bits)
	case t == types.Bool:
		return boolConst(bits != 0, d.span)
	case types.IsSigned(t) && types.IsInteger(t):
		return intConst(t, int64(bits)<<(64-width)>>(64-width), d.span)
	}
	return wrapped(new(big.Int).SetUint64(bits), t, d.span)
}

// isPlain reports whether the bytes of a value mean the same outside the interpreter.
func (d *decoder) isPlain(t types.Type) bool {
	life := d.Lifecycle(t)
	return !life.Borrows && !life.Custom && !life.Drops && types.Innermost(t) != types.Meta
}

func (d *decoder) pointer(t types.Type, address uint64) typed.Expr {
	if address == 0 {
		return null(t, d.span)
	} else if f := d.Interpreter.Func(address); f != nil {
		return &typed.FuncAddr{Node: at(t, d.span), Func: f}
	} else if !isDataPointer(t) || elemOf(t) != types.Char {
		return d.refuse("a %s leads into the compiler's memory, so it cannot be kept as a constant", t)
	}
	text, err := d.Interpreter.Text(address)
	d.err = cmp.Or(d.err, err)
	return retype(textConst(text, d.span), t)
}

func (d *decoder) elements(t types.Array, address uint64) ([]typed.Expr, types.Type) {
	d.place(t.Elem)
	size := layout.Size(d.Target, t.Elem)
	if t.Len < 0 || t.Len > 1<<28 {
		return nil, d.refuse("a sequence of %d items cannot be kept as a constant", t.Len).Type()
	}
	values := make([]typed.Expr, t.Len)
	for i := range values {
		values[i] = d.part(t.Elem, address+uint64(int64(i)*size), &types.Field{BigEndian: t.BigEndian})
	}
	if len(values) == 0 {
		return nil, t.Elem
	}
	return values, values[0].Type()
}

// part is value, where a list becomes a slice, since its neighbours may have other lengths.
func (d *decoder) part(t types.Type, address uint64, f *types.Field) typed.Expr {
	e := d.value(t, address, f)
	if array, ok := e.Type().(types.Array); ok && !heldArray(t) && typed.IsConstant(e) {
		return d.makeSlice(types.Slice{Elem: array.Elem}, addr(&typed.Static{Node: at(array, d.span), X: e, Writable: true}), number(array.Len, d.span))
	}
	return e
}

func (d *decoder) array(t types.Array, address uint64) typed.Expr {
	values, elem := d.elements(t, address)
	if t.Elem = elem; d.err != nil {
		return null(types.Invalid, d.span)
	}
	return d.arrayOf(values, t, d.span)
}

func (d *decoder) slice(elem types.Type, address uint64, length int64) typed.Expr {
	values, elem := d.elements(types.Array{Elem: elem, Len: length}, address)
	if d.err != nil {
		return null(types.Invalid, d.span)
	}
	return d.constantSlice(elem, values, d.span)
}

func (d *decoder) record(r *types.Record, address uint64, size int64) typed.Expr {
	field := func(name string) uint64 { return d.pointerAt(address + uint64(d.fieldTable(r)[name][0].Offset)) }
	switch {
	case types.IsHandle(r):
		return d.handle(r, address)
	case r.Role == types.Text:
		return d.string(r, address)
	case r.Role == types.List:
		return d.value(types.Array{Elem: r.Args[0], Len: int64(field("_length"))}, field("_items"), nil)
	case d.method(r, "__del__") != nil || r.Library && d.Lifecycle(r).Drops:
		return d.refuse("a %s cannot be kept as a constant: return a list, an array or a record of plain values", r)
	case r.Kind == types.Union && d.isPlain(r):
		return &typed.Bytes{Node: at(r, d.span), Data: d.bytes(address, size)}
	case r.Kind == types.Union:
		return d.refuse("a union that holds a pointer cannot be kept as a constant")
	}
	fields := slices.Clone(r.Fields)
	made := &typed.Composite{Node: at(r, d.span)}
	var parts []typed.Expr
	for i := 0; i < len(fields) && d.err == nil; i++ {
		f := fields[i]
		parts = append(parts, d.part(f.Type, address+uint64(f.Offset), f))
		if tag, ok := constInt(parts[i]); ok && i == 0 {
			for _, v := range r.Variants {
				if v.Tag == tag.Int64() {
					fields = append(fields, v.Payload.Fields...)
				}
			}
		}
	}
	if d.err != nil {
		return null(types.Invalid, d.span)
	} else if r.Kind == types.Tuple {
		return d.tupleOf(parts, nil, d.span)
	}
	for i, f := range fields {
		if isOptionalType(r) && d.Lifecycle(f.Type).Drops {
			return d.refuse("an optional %s cannot be kept as a constant: return the value itself", f.Type)
		} else if d.Lifecycle(f.Type).Drops {
			return d.refuse("a %s holds a %s, so it cannot be kept as a constant", r, f.Type)
		}
		made.Items = append(made.Items, typed.Item{Field: f, Value: parts[i]})
	}
	return made
}

// handle keeps only None. Even a handle without a block has a type's number, which is the interpreter's own.
func (d *decoder) handle(r *types.Record, address uint64) typed.Expr {
	first := r.Fields[0]
	if bits, _ := d.bits(address, layout.Size(d.Target, first.Type), first); bits != 0 {
		return d.refuse("a value of type %s cannot be kept as a constant, since what it counts ends with the compiler: return plain values", r)
	}
	return d.zeroValue(r, d.span)
}

// string asks the library for the text of a String, whose layout is its own affair.
func (d *decoder) string(r *types.Record, address uint64) typed.Expr {
	object := &typed.Const{Node: at(pointerTo(r), d.span), Int: new(big.Int).SetUint64(address)}
	return d.evaluate(d.span, func(c *context) typed.Expr { return c.convert(trusted(object), types.Str) })
}
