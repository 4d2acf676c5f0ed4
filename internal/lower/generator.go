package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file lowers the body of a generator as an ordinary function with OpYields in it, which package split
// takes apart once package own has seen it whole.

func (l *Lowerer) declareGenerator(out *ir.Func, g *typed.Generator) {
	l.checker.Place(g.Record)
	out.Generator = &ir.Generator{State: g.State.Offset, Frame: g.Frame.Offset}
	out.Result, out.Returns = ir.Ptr, types.VoidPointer
	addParam(out, &ir.Param{Name: "generator", Of: ir.Ptr, Type: g.Record, Role: ir.Receiver})
	addParam(out, &ir.Param{Name: "resumption", Of: ir.I32, Type: types.Int32})
}

// startGenerator gives the parameters their arguments. A value stays in the record, which destroys it. A reference
// goes to a variable, where it can be tracked.
func (b *builder) startGenerator() {
	g := b.fn.Generator
	if b.fn.Located {
		b.where = b.out.Params[len(b.out.Params)-1]
	}
	b.put(b.result, null)
	record := b.natural(g.Record, b.out.Params[0])
	for i, local := range b.fn.Params {
		field, t := g.Arguments[i], local.Stored()
		from := b.member(record, g.Record, field)
		switch {
		case !types.Identical(field.Type, t):
			b.put(b.variable(local), from.addr).Type = t
		case !types.IsAggregate(t):
			b.store(t, b.natural(t, b.variable(local)), b.load(t, from))
		case ir.MemberOf(g.Record, field).Taken:
			b.copyBytes(t, b.natural(t, b.variable(local)), from)
		default:
			b.local(local).addr = from.addr
		}
	}
}

func (b *builder) yield(s *typed.Yield) {
	item := b.value(s.X)
	b.at(s.Span)
	isClosed := b.emit(ir.OpYield, ir.Bool, item)
	if s.Copied {
		isClosed.Type = s.X.Type().(types.Pointer).Elem
	}
	b.when(isClosed, func() { b.returnStmt(&typed.Return{Span: s.Span}) })
}

// walkedFrame asks for storage for a generator that a loop walks.
func (b *builder) walkedFrame(e *typed.Frame) ir.Value {
	walk := &ir.Walk{Frame: b.emit(ir.OpFrame, ir.Ptr, b.Func(e.Of))}
	if b.walks == nil {
		b.walks = map[*typed.Frame]*ir.Walk{}
	}
	walk.Frame.Aux, b.walks[e] = walk, walk
	return walk.Frame
}
