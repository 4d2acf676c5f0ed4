// Package lower turns the typed tree into open IR. Cleanups, exceptions, bit-fields and byte swaps end here.
// A function is lowered when it is first defined, so only what a program reaches is ever checked or lowered.
package lower

import (
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Lowerer lowers one program.
type Lowerer struct {
	// Forgets has it drop each typed body that it has lowered. Only compile-time code could need that again.
	Forgets bool
	// Marks has it keep the checker's marks of statements, which compile-time code has no use for.
	Marks     bool
	checker   typed.Checker
	target    *target.Target
	unchecked bool
	word      ir.Class // of a size or an offset

	// Guard runs the lowering of the function at a position.
	Guard func(at source.Pos, f *ir.Func, lower func())

	funcs    map[*typed.Func]*ir.Func
	bodies   map[*typed.Func]*ir.Func // of those that are Bridged
	globals  map[*typed.Global]*ir.Global
	statics  map[typed.Expr]*ir.Global
	texts    map[string]*ir.Global
	queries  map[*typed.Query]*ir.Query
	glue     map[glueKey]*ir.Func
	droppers map[*types.Record]*ir.Query
	captured map[*typed.Local]*ir.Captured
	names    map[string]int

	sites       []*site // the objects that last until the program ends
	globalSites map[*typed.Global]*site
	finished    int // how many of them Finish has seen
}

// New returns a lowerer. With unchecked, it leaves out the checks of indexes and of None.
func New(checker typed.Checker, t *target.Target, unchecked bool) *Lowerer {
	l := &Lowerer{
		checker: checker, target: t, unchecked: unchecked, word: intClass(t.PointerSize),
		funcs: map[*typed.Func]*ir.Func{}, bodies: map[*typed.Func]*ir.Func{}, globals: map[*typed.Global]*ir.Global{},
		statics: map[typed.Expr]*ir.Global{}, texts: map[string]*ir.Global{},
		queries: map[*typed.Query]*ir.Query{}, glue: map[glueKey]*ir.Func{},
		droppers: map[*types.Record]*ir.Query{}, captured: map[*typed.Local]*ir.Captured{},
		names: map[string]int{}, globalSites: map[*typed.Global]*site{},
	}
	return l
}

// Func returns the IR of a function, whose body is lowered when it is defined.
func (l *Lowerer) Func(f *typed.Func) *ir.Func {
	if l.funcs[f] == nil {
		l.funcs[f] = &ir.Func{}
		l.declare(l.funcs[f], f, true)
	}
	return l.funcs[f]
}

// unsealed returns the body of a Bridged function, which an exception may leave.
func (l *Lowerer) unsealed(f *typed.Func) *ir.Func {
	if l.bodies[f] == nil {
		l.bodies[f] = &ir.Func{}
		l.declare(l.bodies[f], f, false)
	}
	return l.bodies[f]
}

func (l *Lowerer) declare(out *ir.Func, f *typed.Func, keepsSeal bool) {
	*out = ir.Func{
		Name: f.Name, Display: f.Display, Linkage: f.Linkage, C: f.C, Pos: f.Span.Start,
		Library: f.Library, Glue: f.Glue, Attributes: f.Attributes, Result: resultClass(f.Result),
	}
	if !keepsSeal {
		out.Linkage, out.C = ir.Internal, nil
	}
	if out.Linkage == ir.Internal {
		out.Name = l.unique(f.Name)
	}
	if f.Result != types.Void {
		out.Returns = f.Result
		l.checker.Place(f.Result)
	}
	if types.IsAggregate(f.Result) {
		addParam(out, &ir.Param{Name: "result", Of: ir.Ptr, Role: ir.ResultSlot})
	}
	if f.Generator != nil {
		l.declareGenerator(out, f.Generator)
	} else {
		for _, p := range f.Params {
			l.checker.Place(p.Stored())
			addParam(out, paramOf(p))
		}
	}
	if f.Located {
		addParam(out, &ir.Param{Name: "where", Of: ir.Ptr, Role: ir.Hidden})
	}
	if f.Module {
		out.Role = ir.RoleModule
	}
	if f.Alias != nil {
		out.Alias = l.Func(f.Alias)
	}
	if f.Linkage != ir.Extern {
		out.Build = func() {
			l.Guard(f.Span.Start, out, func() {
				f.Define()
				out.Broken = f.Broken
				switch {
				case out.Broken:
				case f.Bridged && keepsSeal:
					l.newBuilder(out).seal(f)
				default:
					l.newBuilder(out).function(f, f.Sealed && keepsSeal)
					if l.Forgets {
						f.Forget()
					}
				}
			})
		}
	}
}

// Source returns the function whose IR is out, or nil.
func (l *Lowerer) Source(out *ir.Func) *typed.Func {
	for f, candidate := range l.funcs {
		if candidate == out {
			return f
		}
	}
	return nil
}

func paramOf(p *typed.Local) *ir.Param {
	param := &ir.Param{Name: p.Name, Of: classOf(p.Stored()), Type: p.Type, ByValue: types.IsAggregate(p.Stored())}
	if reference, ok := p.Type.(types.Reference); ok {
		param.Type = reference.Elem
	}
	if p.Owned && types.IsAggregate(param.Type) {
		param.Role = ir.Owned
	} else if p.Self {
		param.Role = ir.Receiver
	}
	return param
}

func addParam(f *ir.Func, p *ir.Param) *ir.Param {
	p.Index = len(f.Params)
	f.Params = append(f.Params, p)
	return p
}

func (l *Lowerer) unique(name string) string {
	l.names[name]++
	if n := l.names[name]; n > 1 {
		return fmt.Sprintf("%s#%d", name, n)
	}
	return name
}

func (l *Lowerer) query(q *typed.Query) *ir.Query {
	if l.queries[q] == nil {
		l.queries[q] = &ir.Query{Name: q.Name, Root: q.Root, Answer: func(t types.Type) ir.Value {
			if answer := q.Answer(t); answer != nil {
				value, _ := l.symbol(answer)
				return value
			}
			return nil
		}}
	}
	return l.queries[q]
}

func (l *Lowerer) size(t types.Type) int64 {
	l.checker.Place(t)
	return layout.Size(l.target, t)
}

func (l *Lowerer) align(t types.Type) int64 {
	l.checker.Place(t)
	return layout.Align(l.target, t)
}

func (l *Lowerer) drops(t types.Type) bool {
	return types.IsAggregate(t) && l.checker.Lifecycle(t).Drops
}

// classOf returns the class of a scalar, or of the address that stands for an aggregate.
func classOf(t types.Type) ir.Class {
	b, ok := types.Underlying(t).(types.Basic)
	switch {
	case !ok || types.IsAddress(b):
		return ir.Ptr
	case b == types.Void:
		return ir.Void
	case b == types.Bool:
		return ir.Bool
	case b == types.Float32:
		return ir.F32
	case b == types.Float64:
		return ir.F64
	}
	return intClass(int64(b.Bits() / 8))
}

func resultClass(t types.Type) ir.Class {
	if types.IsAggregate(t) && !types.IsClass(t) {
		return ir.Void
	}
	return classOf(t)
}

func intClass(size int64) ir.Class {
	c := ir.I8
	for n := int64(1); n < size; n *= 2 {
		c++
	}
	return c
}

// bitsOf returns the width of an integer class.
func bitsOf(c ir.Class) int { return 8 << (c - ir.I8) }

func isVirtual(t types.Type) bool {
	r, ok := t.(*types.Record)
	return ok && r.Virtual
}
