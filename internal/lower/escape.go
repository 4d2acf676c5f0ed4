package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds the temporaries that something still refers to when their statement ends: those are the
// function's frame objects. It errs towards keeping them; package lifetime proves what is really wrong.

// fate is a set of places where a reference may end up.
type fate uint8

const (
	named    fate = 1 << iota // a variable of the user's
	returned                  // the function's result
	stored                    // some other object
)

// sink is somewhere that references flow. A call's sinks ask about the callee only when that matters.
type sink struct {
	fate  fate
	next  []*sink
	call  *typed.Call // with the one next, which is the sink of its result
	arg   int
	state uint8
}

// escapes is the analysis of one function.
type escapes struct {
	*Lowerer
	kept        map[typed.Expr]bool
	locals      map[*typed.Local]*sink
	temporaries map[typed.Expr][]*sink
	order       []typed.Expr
	done        bool
	active      bool // it does more than compute with numbers and move them about
}

func (l *Lowerer) analyse(f *typed.Func) *escapes {
	a := l.summary(f)
	if a.kept == nil {
		a.kept = map[typed.Expr]bool{}
		for _, e := range a.order {
			a.kept[e] = a.resolve(&sink{next: a.temporaries[e]}) != 0
		}
	}
	return a
}

func (l *Lowerer) summary(f *typed.Func) *escapes {
	a := l.summaries[f]
	if a == nil {
		a = &escapes{Lowerer: l, locals: map[*typed.Local]*sink{}, temporaries: map[typed.Expr][]*sink{}}
		l.summaries[f] = a
	}
	if f.Define(); !a.done && f.Body != nil && !f.Broken {
		a.done = true
		a.stmts(f.Body)
	}
	return a
}

// resolve returns everywhere that a sink leads. A cycle adds nothing to itself.
func (a *escapes) resolve(s *sink) fate {
	if s == nil {
		return 0
	}
	if s.state == 0 {
		s.state = 1
		passes := returned
		if s.call != nil {
			passes = a.parameter(s.call, s.arg)
			s.fate |= passes & stored
		}
		for _, next := range s.next {
			if passes&returned != 0 {
				s.fate |= a.resolve(next)
			}
		}
	}
	return s.fate
}

// parameter returns what a callee does with an argument.
func (a *escapes) parameter(call *typed.Call, i int) fate {
	f := call.Func
	if f == nil || f.Linkage == ir.Extern || i >= len(f.Params) {
		return returned
	}
	var result fate
	if p := f.Params[i]; call.Query != nil {
		result = returned
		if i > 0 && !p.Ref && p.Type != types.Str {
			result |= stored
		}
	}
	callee := a.summary(f)
	return result | callee.resolve(callee.locals[f.Params[i]])
}

// movable reports whether a temporary can be made in one place and then moved to another.
func (a *escapes) movable(e typed.Expr) bool {
	build, ok := e.(*typed.Build)
	return !ok || a.resolve(a.locals[build.Local])&stored == 0
}

func (a *escapes) local(local *typed.Local) *sink {
	s := a.locals[local]
	if s == nil {
		s = &sink{}
		if local.Name != "" {
			s.fate = named
		}
		a.locals[local] = s
	}
	return s
}

// owner returns the sink for what is stored in a place.
func (a *escapes) owner(target typed.Expr) *sink {
	switch target := target.(type) {
	case *typed.Var:
		if target.Local.Shared == 0 {
			return a.local(target.Local)
		}
	case *typed.Field:
		return a.owner(target.X)
	}
	return &sink{fate: stored}
}

// pin notes that the address of e flows to a sink.
func (a *escapes) pin(e typed.Expr, to *sink) {
	switch e := e.(type) {
	case *typed.Var:
		a.flow(e, to)
	case *typed.GlobalVar, *typed.Static:
	case *typed.Deref:
		a.flow(e.X, to)
	case *typed.Field:
		a.pin(e.X, to)
	case *typed.Index:
		if _, inline := e.X.Type().(types.Array); inline {
			a.pin(e.X, to)
		} else {
			a.flow(e.X, to)
		}
		a.flow(e.Index, nil)
	case *typed.Seq:
		a.stmts(e.Body)
		a.pin(e.X, to)
	case *typed.Cond:
		if !types.IsAggregate(e.T) {
			a.temporary(e, to)
			return
		}
		a.flow(e.If, nil)
		a.pin(e.Then, to)
		a.pin(e.Else, to)
	case *typed.Convert:
		if types.IsAggregate(e.T) {
			a.pin(e.X, to)
		} else {
			a.temporary(e, to)
		}
	default:
		a.temporary(e, to)
	}
}

func (a *escapes) temporary(e typed.Expr, to *sink) {
	if to != nil {
		a.order, a.temporaries[e] = append(a.order, e), append(a.temporaries[e], to)
	}
	if call, ok := e.(*typed.Call); ok && types.IsClass(call.T) {
		a.call(call, to) // the result may be a reference to an argument
	} else {
		a.flow(e, to)
	}
}

// flow notes that the references which the value of e holds flow to a sink.
func (a *escapes) flow(e typed.Expr, to *sink) {
	if e == nil {
		return
	}
	a.active = a.active || !isInert(e)
	if to != nil && !a.checker.Lifecycle(e.Type()).Borrows {
		to = nil
	}
	switch e := e.(type) {
	case *typed.Var:
		if to != nil {
			s := a.local(e.Local)
			s.next = append(s.next, to)
		}
	case *typed.Move:
		a.flow(&typed.Var{Node: e.Node, Local: e.Local}, to)
	case *typed.Deref:
		a.flow(e.X, nil)
	case *typed.Field:
		// A library container's pointers lead to storage that ends with it.
		if r, ok := e.X.Type().(*types.Record); ok && r.Library && types.IsAddress(e.T) {
			a.pin(e.X, to)
		} else {
			a.flow(e.X, to)
		}
	case *typed.Index:
		a.flow(e.X, to)
		a.flow(e.Index, nil)
	case *typed.Addr:
		a.pin(e.X, to)
	case *typed.Call:
		a.call(e, to)
	case *typed.Composite:
		for _, item := range e.Items {
			a.flow(item.Value, to)
		}
	case *typed.Build:
		a.flow(e.Base, to)
		a.stmts(e.Body)
	case *typed.New:
		a.flow(e.Allocate, nil)
		a.flow(e.X, &sink{fate: stored})
	case *typed.Cond:
		a.flow(e.If, nil)
		a.flow(e.Then, to)
		a.flow(e.Else, to)
	case *typed.Seq:
		a.stmts(e.Body)
		a.flow(e.X, to)
	default:
		for _, operand := range operands(e) {
			a.flow(operand, to)
		}
	}
}

func isInert(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Field:
		return e.Offset == nil && (isNumber(e) || isRecord(e.T))
	case *typed.Deref, *typed.Index:
		return isNumber(e) || isRecord(e.Type())
	case *typed.Const, *typed.Var, *typed.Unary, *typed.Binary, *typed.Compare, *typed.Logic, *typed.Convert, *typed.Cond:
		return true
	}
	return false
}

func isRecord(t types.Type) bool {
	_, ok := t.(*types.Record)
	return ok
}

// isNumber reports whether e is missing, or can hold no reference.
func isNumber(e typed.Expr) bool {
	return e == nil || !types.IsAddress(e.Type()) && !types.IsAggregate(e.Type())
}

func operands(e typed.Expr) [2]typed.Expr {
	switch e := e.(type) {
	case *typed.Unary:
		return [2]typed.Expr{e.X}
	case *typed.Convert:
		return [2]typed.Expr{e.X}
	case *typed.Copy:
		return [2]typed.Expr{e.X}
	case *typed.Take:
		return [2]typed.Expr{e.X}
	case *typed.Forget:
		return [2]typed.Expr{e.X}
	case *typed.Test:
		return [2]typed.Expr{e.Number}
	case *typed.Lookup:
		return [2]typed.Expr{e.Number}
	case *typed.Binary:
		return [2]typed.Expr{e.X, e.Y}
	case *typed.Compare:
		return [2]typed.Expr{e.X, e.Y}
	case *typed.Logic:
		return [2]typed.Expr{e.X, e.Y}
	}
	return [2]typed.Expr{}
}

func (a *escapes) call(e *typed.Call, to *sink) {
	a.flow(e.Pointer, nil)
	for i, arg := range e.Args {
		var s *sink
		if t := arg.Type(); types.IsAddress(t) || types.IsAggregate(t) {
			s = &sink{call: e, arg: i, next: []*sink{to}}
		}
		a.flow(arg, s)
	}
}

func isInertStmt(s typed.Stmt) bool {
	switch s := s.(type) {
	case *typed.Assign:
		return isNumber(s.Value)
	case *typed.Return:
		return isNumber(s.X)
	case *typed.Keep:
		return isNumber(s.X) || s.Local != nil && types.IsAddress(s.Local.Type)
	case *typed.Eval, *typed.Check, *typed.If, *typed.Block, *typed.Region, *typed.Label, *typed.Goto:
		return true
	}
	return false
}

func (a *escapes) stmts(list []typed.Stmt) {
	for _, s := range list {
		a.active = a.active || !isInertStmt(s)
		switch s := s.(type) {
		case *typed.Eval:
			a.flow(s.X, nil)
		case *typed.Keep:
			if s.Local == nil {
				a.flow(s.X, nil)
			} else {
				a.flow(s.X, a.local(s.Local))
			}
		case *typed.Assign:
			a.pin(s.Target, nil)
			a.flow(s.Value, a.owner(s.Target))
		case *typed.Replace:
			a.flow(s.Value, &sink{fate: stored})
		case *typed.Check:
			a.flow(s.Cond, nil)
		case *typed.Return:
			if call, ok := s.X.(*typed.Call); ok && types.IsClass(call.T) {
				a.call(call, &sink{fate: returned})
			} else {
				a.flow(s.X, &sink{fate: returned})
			}
		case *typed.Raise:
			a.flow(s.X, &sink{fate: stored})
		case *typed.If:
			a.flow(s.Cond, nil)
			a.stmts(s.Then)
			a.stmts(s.Else)
		case *typed.Block:
			a.stmts(s.Body)
		case *typed.Region:
			a.stmts(s.Body)
		case *typed.Defer:
			a.stmts(s.Body)
		case *typed.Try:
			a.stmts(s.Body)
			a.stmts(s.Else)
			a.stmts(s.Handler)
		}
	}
}
