package frontend

import (
	"sync"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/link"
	"github.com/viper/viper/internal/opt"
	"github.com/viper/viper/internal/types"
)

func (c *compilation) optimize(linker *link.Linker) {
	bodies := linker.Bodies()
	opt.New(linker.Answers, opt.Config{
		Small: c.Small, Unchecked: c.Unchecked, Reinterpreted: c.checker.Reinterpreted(c.foreignTypes(bodies)),
		Overlaid: c.checker.Overlaid(),
		SizeOf:   func(t types.Type) int64 { return layout.Size(c.Target, t) },
	}).Run(bodies...)
}

func (c *compilation) rememberLengths(world *link.World) {
	if c.Small {
		return
	}
	reinterpreted := sync.OnceValue(func() map[types.Type]bool { return c.checker.Reinterpreted(c.foreignTypes(world.Funcs)) })
	lengths := opt.Lengths{PointerSize: c.Target.PointerSize, Targets: world.Targets, Reinterpreted: reinterpreted}
	lengths.Run(world.Funcs)
}

// foreignTypes returns the types that the user's code and C give each other.
func (c *compilation) foreignTypes(bodies []*ir.Func) (list []types.Type) {
	addSignature := func(t types.Type) {
		if signature, _ := t.(*types.Callable); signature != nil {
			list = append(append(list, signature.Result), signature.Params...)
		}
	}
	for _, f := range bodies {
		if f.Library {
			continue
		}
		if f.Linkage == ir.Export && f != c.start {
			addSignature(f.C)
		}
		for in := range f.Instrs {
			for _, arg := range in.Args {
				if callee, _ := arg.(*ir.Func); callee != nil && callee.Linkage == ir.Extern {
					addSignature(callee.C)
					addSignature(in.Type) // a variadic's other arguments
				}
				if global, _ := arg.(*ir.Global); global != nil && global.Linkage != ir.Internal {
					list = append(list, global.Type)
				}
			}
		}
	}
	return list
}
