package lower

import (
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// label is where a Goto leads, and how many cleanups are active there.
type label struct {
	block *ir.Block
	depth int
}

func (b *builder) stmts(list []typed.Stmt) {
	for _, s := range list {
		b.at(s.Range())
		switch s := s.(type) {
		case *typed.Keep:
			b.keep(s)
		case *typed.Defer:
			d := &deferred{body: s.Body, entry: b.out.NewBlock(), selector: b.cell(ir.I32)}
			b.cleanups = append(b.cleanups, &cleanup{deferred: d})
		case *typed.Label:
			b.enter(b.labels[s].block)
		case *typed.Reached:
			if b.Marks {
				b.emit(ir.OpReached, ir.Void)
			}
		default:
			b.scope(func() { b.stmt(s) })
		}
	}
}

func (b *builder) stmt(s typed.Stmt) {
	switch s := s.(type) {
	case *typed.Eval:
		b.discard(s.X)
	case *typed.Assign:
		b.assign(s)
	case *typed.Replace:
		b.replace(s)
	case *typed.Built:
		b.put(b.fieldSite(s.Field).live, b.place(s.Field).addr)
	case *typed.Drop:
		b.dropStmt(s)
	case *typed.Swap:
		b.swap(s)
	case *typed.Moved:
		b.moved(s.To.Type().(types.Pointer).Elem, b.value(s.To), b.value(s.From), b.value(s.Count), s.How)
	case *typed.Vacated:
		b.vacate(s.X.Type().(types.Pointer).Elem, b.value(s.X), b.value(s.Count))
	case *typed.Released:
		b.emit(ir.OpRelease, ir.Void, b.value(s.X))
	case *typed.Check:
		args := append([]ir.Value{b.value(s.Cond), b.Func(s.Fail.Func)}, b.values(s.Fail.Args)...)
		if b.at(s.Span); s.Fail.Func.Located {
			args = append(args, b.position())
		}
		b.emit(ir.OpCheck, ir.Void, args...)
	case *typed.Block:
		b.stmts(s.Body)
	case *typed.If:
		b.ifStmt(s)
	case *typed.Region:
		b.region(s)
	case *typed.Goto:
		b.leave(b.labels[s.Label].depth)
		b.jump(b.labels[s.Label].block)
	case *typed.Return:
		b.returnStmt(s)
	case *typed.Yield:
		b.yield(s)
	case *typed.Raise:
		b.raise(s)
	case *typed.Try:
		b.try(s)
	default:
		panic(fmt.Sprintf("lowering %T", s))
	}
}

func (b *builder) dropStmt(s *typed.Drop) {
	t, addr := s.X.Type(), b.place(s.X).addr
	switch {
	case s.Dynamic:
		b.dropDynamic(t, addr)
	case s.Why == ir.Expired && !b.hasEnd(t):
		b.vacate(t, addr, b.one())
	default:
		b.end(t, addr, s.Why)
	}
}

func (b *builder) keep(s *typed.Keep) {
	if s.Local == nil {
		b.discard(s.X)
		return
	}
	t := s.Local.Stored()
	to := b.natural(t, b.variable(s.Local))
	if !types.IsAggregate(t) {
		b.store(t, to, b.bound(&typed.Var{Node: typed.Node{T: t}, Local: s.Local}, s.X))
		return
	}
	if b.loops > 0 && !b.drops(t) {
		b.end(t, to.addr, ir.Overwritten) // what the round before left there
	}
	if b.into(s.X, to); b.drops(t) {
		b.atEnd(to.addr, func(addr ir.Value) { b.drop(t, addr) })
	}
}

func (b *builder) ifStmt(s *typed.If) {
	then, otherwise := b.out.NewBlock(), b.out.NewBlock()
	depth := len(b.cleanups)
	b.conditional++
	b.condition(s.Cond, then, otherwise)
	b.conditional--
	// The condition's temporaries end before either block starts.
	b.block = then
	b.leave(depth)
	then, b.block = b.block, otherwise
	b.close(depth)
	otherwise, b.block = b.block, then
	b.scope(func() { b.stmts(s.Then) })
	after := otherwise
	if len(s.Else) > 0 {
		after = b.out.NewBlock()
		b.jump(after)
		b.block = otherwise
		b.scope(func() { b.stmts(s.Else) })
	}
	b.enter(after)
}

func (b *builder) region(s *typed.Region) {
	if b.labels == nil {
		b.labels = map[*typed.Label]label{}
	}
	for _, inner := range s.Body {
		if l, ok := inner.(*typed.Label); ok {
			b.labels[l] = label{b.out.NewBlock(), len(b.cleanups)}
		}
	}
	if s.Loop {
		b.loops++
		defer func() { b.loops-- }()
	}
	b.stmts(s.Body)
}

func (b *builder) raise(s *typed.Raise) {
	exception := b.value(s.X)
	b.at(s.Span)
	to := b.landing(len(b.cleanups))
	if s.Again {
		b.put(b.exception(), exception)
		b.jump(to)
	} else {
		b.emit(ir.OpThrow, ir.Void, exception).Targets = []*ir.Block{to}
	}
}

func (b *builder) try(s *typed.Try) {
	handler, after := b.out.NewBlock(), b.out.NewBlock()
	b.cleanups = append(b.cleanups, &cleanup{errorOnly: true, landing: handler})
	b.exception()
	b.scope(func() { b.stmts(s.Body) })
	b.cleanups = b.cleanups[:len(b.cleanups)-1]
	b.scope(func() { b.stmts(s.Else) })
	b.jump(after)
	b.block = handler
	b.put(b.variable(s.Caught), b.get(ir.Ptr, b.exception())).Type = s.Caught.Stored()
	b.scope(func() { b.stmts(s.Handler) })
	b.enter(after)
}
