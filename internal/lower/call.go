package lower

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// waiting returns an argument that may have to wait while others run code. The address of a global object is a
// constant, which could not be tracked, so it becomes an instruction.
func (b *builder) waiting(v ir.Value, call *typed.Call) ir.Value {
	g, isGlobal := v.(*ir.Global)
	if !isGlobal || g.Variable == "" || !types.IsClass(g.Type) || !slices.ContainsFunc(call.Args, typed.RunsCode) {
		return v
	}
	whole := ir.Member{Field: &types.Field{Type: g.Type, Embedded: true}}
	return b.fieldAt(g, whole, integer(b.word, 0))
}

// call lowers a call. An aggregate result goes to the storage result.
func (b *builder) call(e *typed.Call, result ir.Value) ir.Value {
	op, callee := ir.OpCall, ir.Value(nil)
	var signature *types.Callable
	if e.Pointer != nil {
		callee, signature = b.value(e.Pointer), e.Pointer.Type().(*types.Callable)
	} else if e.Unsealed {
		callee = b.unsealed(e.Func)
	} else {
		signature = e.Func.C
	}
	args := make([]ir.Value, len(e.Args))
	var handed []*cleanup
	var original ir.Value // of the last object that is copied for the callee
	var copied types.Type
	prepare := b.beforeCall
	isPrepared := prepare.call == e
	for n := range e.Args {
		i := n
		if e.Order != nil {
			i = e.Order[n]
		}
		switch arg := e.Args[i]; {
		case i == 0 && isPrepared:
		case !types.IsAggregate(arg.Type()):
			args[i] = b.waiting(b.value(arg), e)
		case e.Func != nil && i < len(e.Func.Params) && e.Func.Params[i].Owned:
			to := b.natural(arg.Type(), b.slot(arg.Type()))
			original, copied = b.intoStore(arg, to), arg.Type()
			if args[i] = to.addr; slices.ContainsFunc(e.Args, typed.RunsCode) && len(e.Args) > 1 {
				handed = b.guard(handed, arg.Type(), to.addr)
			}
		case typed.IsTemporary(arg):
			args[i] = b.place(arg).addr
		default:
			args[i] = b.place(&typed.Copy{Node: typed.Node{T: arg.Type(), Span: arg.Range()}, X: arg, Implicit: true}).addr
		}
		if n == 0 && e.Query != nil {
			op, callee = ir.OpDispatch, b.value(e.Number)
		}
	}
	b.release(handed...)
	b.at(e.Span)
	if isPrepared {
		prepare.write()
		args[0] = b.value(e.Args[0])
	}
	head := []ir.Value{callee}
	if e.Pointer != nil && !b.unchecked {
		b.check(b.test(ir.OpNe, callee, null), "fail_none")
	} else if callee == nil {
		head[0] = b.Func(e.Func)
	}
	if result != nil {
		head = append(head, result)
	}
	if e.Func != nil && e.Func.Located {
		args = append(args, b.position())
	}
	var landing []*ir.Block
	if signature == nil && (!e.Func.Sealed || e.Unsealed || e.Query != nil) {
		landing = []*ir.Block{b.landing(len(b.cleanups))}
	}
	if e.Func == nil || e.Func.Role != ir.RoleAssign {
		original = nil
	}
	var in *ir.Instr
	b.restoring(copied, original, func() { in = b.emit(op, resultClass(e.T), append(head, args...)...) })
	if in.Targets = landing; e.Query != nil {
		query := b.query(e.Query)
		in.Aux, query.Returns = query, e.T
	} else if e.Pointer != nil || signature != nil && signature.Variadic {
		for _, t := range signature.Params {
			b.checker.Place(t)
		}
		in.Aux = signature
		if len(e.Args) > len(signature.Params) { // a back end needs the types of records among the extra arguments
			extra := &types.Callable{Result: types.Void}
			for _, arg := range e.Args[len(signature.Params):] {
				b.checker.Place(arg.Type())
				extra.Params = append(extra.Params, arg.Type())
			}
			in.Type = extra
		}
	}
	switch {
	case e.Frame != nil:
		in.Aux = b.walks[e.Frame]
	case e.Begins:
		in.Aux = ir.Begin{}
	case e.Launch != nil:
		in.Aux, in.Targets = ir.Launch{Send: b.Func(e.Launch)}, nil
	}
	if e.Func != nil {
		for _, i := range e.Func.Frees {
			b.emit(ir.OpRelease, ir.Void, args[i]).Aux = ir.Expired
		}
	}
	if e.Func != nil && e.Func.NoReturn && e.Query == nil {
		b.emit(ir.OpUnreachable, ir.Void)
	}
	return in
}
