package lower

import (
	"cmp"
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// value evaluates a scalar, or something of type Void to nil.
func (b *builder) value(e typed.Expr) ir.Value {
	switch e := e.(type) {
	case *typed.Const, *typed.FuncAddr, *typed.TypeID:
		v, _ := b.symbol(e)
		return v
	case *typed.Var, *typed.GlobalVar, *typed.Static, *typed.Deref, *typed.Index:
		return b.load(e.Type(), b.place(e))
	case *typed.Field:
		v := b.load(e.T, b.place(e))
		if load, ok := v.(*ir.Instr); ok && load.Op == ir.OpLoad && load.Of == ir.Ptr {
			load.Aux = cmp.Or(describeLoad(e), load.Aux)
		}
		return v
	case *typed.Addr:
		return b.address(e.X)
	case *typed.Unary:
		return b.unary(e)
	case *typed.Binary:
		return b.binary(e)
	case *typed.Compare:
		return b.compare(e)
	case *typed.Convert:
		return b.convert(b.value(e.X), e.X.Type(), e.T)
	case *typed.Logic:
		no := &typed.Const{Node: e.Node, Int: bigZero}
		if e.And {
			return b.value(&typed.Cond{Node: e.Node, If: e.X, Then: e.Y, Else: no})
		}
		return b.value(&typed.Cond{Node: e.Node, If: e.X, Then: &typed.Const{Node: e.Node, Int: bigOne}, Else: e.Y})
	case *typed.Cond:
		if e.T == types.Void {
			b.choose(e, b.discard)
			return nil
		}
		result := b.natural(e.T, b.slot(e.T))
		b.choose(e, func(arm typed.Expr) { b.store(e.T, result, b.value(arm)) })
		return b.load(e.T, result)
	case *typed.Seq:
		if b.stmts(e.Body); e.X == nil {
			return nil
		}
		return b.value(e.X)
	case *typed.Call:
		return b.call(e, nil)
	case *typed.Copy:
		return b.value(e.X)
	case *typed.Take:
		return b.load(e.T, b.take(e))
	case *typed.Test:
		return b.ask(ir.OpTest, e.T, e.Query, e.Number)
	case *typed.Lookup:
		return b.ask(ir.OpLookup, e.T, e.Query, e.Number)
	case *typed.Where:
		b.at(e.Span)
		return b.position()
	case *typed.Env:
		return b.envOf(e.Of)
	case *typed.New:
		return b.allocate(e)
	case *typed.Disown:
		return b.disown(e.X.Type().(types.Pointer).Elem, b.value(e.X))
	case *typed.Sole:
		return b.sole(e)
	case *typed.Frame:
		return b.walkedFrame(e)
	case *typed.FrameSize:
		return b.emit(ir.OpFrameSize, b.word, b.Func(e.Of))
	case *typed.Primitive:
		return b.primitive(e)
	case *typed.Asm:
		return b.asm(e)
	case *typed.Host:
		in := b.emit(ir.OpHost, classOf(e.T), b.values(e.Args)...)
		in.Aux = e.Func
		return in
	}
	panic(fmt.Sprintf("lowering %T of type %s as a scalar", e, e.Type()))
}

// address evaluates &e. What an interface value holds in itself changes its type as a variant's payload does.
func (b *builder) address(e typed.Expr) ir.Value {
	p := b.place(e)
	addr := p.addr
	if p.scalar.Record != nil && b.out.Library { // so that reading a key is not taken for reading its whole entry
		marked := b.emit(ir.OpOffset, ir.Ptr, addr, integer(b.word, 0))
		p.describe(marked)
		return marked
	}
	field, isField := e.(*typed.Field)
	if !isField {
		return addr
	}
	if _, isHeld := field.X.Type().(*types.Interface); !isHeld {
		return addr
	}
	return b.fieldAt(addr, ir.Member{Field: field.Field, Payload: true, Held: true}, integer(b.word, 0))
}

// describeLoad returns what package own must know of the pointer in a field, or nil.
func describeLoad(e *typed.Field) any {
	switch outer := e.X.Type().(type) {
	case *types.Interface:
		if e.T == types.VoidPointer {
			return ir.InterfaceObject{Of: outer}
		}
	case *types.Record:
		switch {
		case !ir.MemberOf(outer, e.Field).Storage:
		case e.Aliased:
			return ir.Aliased{}
		case outer.Role == types.Arena:
			return ir.Arena{}
		default:
			return ir.Elements{Field: e.Field, Record: outer}
		}
	}
	return nil
}

func (b *builder) values(list []typed.Expr) []ir.Value {
	values := make([]ir.Value, len(list))
	for i, e := range list {
		values[i] = b.value(e)
	}
	return values
}

// discard evaluates e for its effects.
func (b *builder) discard(e typed.Expr) {
	if types.IsAggregate(e.Type()) {
		b.place(e)
	} else {
		b.value(e)
	}
}

func (b *builder) ask(op ir.Op, t types.Type, q *typed.Query, number typed.Expr) ir.Value {
	in := b.emit(op, classOf(t), b.value(number))
	in.Aux = b.query(q)
	return in
}

func (b *builder) primitive(e *typed.Primitive) ir.Value {
	args := b.values(e.Args)
	b.at(e.Span)
	in := b.emit(e.Op, resultClass(e.T), args...)
	in.Aux, in.Type = e.Aux, e.Of
	if e.Op == ir.OpAtomic && e.Of != nil {
		in.Align = uint8(b.size(e.Of))
	}
	return in
}

func (b *builder) asm(e *typed.Asm) ir.Value {
	asm := *e.Asm
	asm.Outputs, asm.Inputs = append([]ir.AsmOperand{}, asm.Outputs...), append([]ir.AsmOperand{}, asm.Inputs...)
	var args []ir.Value
	for i, out := range e.Outputs {
		asm.Outputs[i].Of = classOf(out.Type())
		args = append(args, b.place(out).addr)
	}
	for i, in := range e.Inputs {
		asm.Inputs[i].Of = classOf(in.Type())
		args = append(args, b.value(in))
	}
	b.emit(ir.OpAsm, ir.Void, args...).Aux = &asm
	return nil
}

// choose runs arm on the alternative that the condition picks.
func (b *builder) choose(e *typed.Cond, arm func(typed.Expr)) {
	then, otherwise, after := b.out.NewBlock(), b.out.NewBlock(), b.out.NewBlock()
	b.condition(e.If, then, otherwise)
	b.conditional++
	b.block = then
	arm(e.Then)
	b.jump(after)
	b.block = otherwise
	arm(e.Else)
	b.conditional--
	b.enter(after)
}

// condition evaluates a bool into a jump.
func (b *builder) condition(e typed.Expr, then, otherwise *ir.Block) {
	switch e := e.(type) {
	case *typed.Const:
		if e.Int.Sign() == 0 {
			then = otherwise
		}
		b.jump(then)
		return
	case *typed.Unary:
		if e.Op == "not" {
			b.condition(e.X, otherwise, then)
			return
		}
		if e.Op == "seldom" {
			branch := b.emit(ir.OpBranch, ir.Void, b.op(ir.OpXor, b.value(e.X), yes))
			branch.Targets, branch.Aux = []*ir.Block{otherwise, then}, ir.Likely{}
			return
		}
	case *typed.Logic:
		second := b.out.NewBlock()
		if e.And {
			b.condition(e.X, second, otherwise)
		} else {
			b.condition(e.X, then, second)
		}
		b.block = second
		b.conditional++
		b.condition(e.Y, then, otherwise)
		b.conditional--
		return
	}
	b.branch(b.value(e), then, otherwise)
}

func (b *builder) convert(v ir.Value, from, to types.Type) ir.Value {
	have, want := v.Class(), classOf(to)
	switch {
	case have == want:
		return v
	case want == ir.Bool:
		return b.test(ir.OpNe, v, ir.Const{Of: have})
	case have == ir.Ptr:
		return b.resize(b.bitcast(v, b.word), want, false)
	case want == ir.Ptr:
		return b.bitcast(b.resize(v, b.word, types.IsSigned(from)), ir.Ptr)
	case types.IsFloat(from) && types.IsFloat(to):
		return b.emit(ir.OpFloatCast, want, v)
	case types.IsFloat(from) && types.IsSigned(to):
		return b.emit(ir.OpFloatToInt, want, v)
	case types.IsFloat(from):
		return b.emit(ir.OpFloatToUint, want, v)
	case types.IsFloat(to) && types.IsSigned(from):
		return b.emit(ir.OpIntToFloat, want, v)
	case types.IsFloat(to):
		return b.emit(ir.OpUintToFloat, want, b.resize(v, max(have, ir.I8), false))
	}
	return b.resize(v, want, types.IsSigned(from))
}
