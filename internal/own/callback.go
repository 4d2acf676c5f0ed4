package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// checkCallbacks makes sure that the user's __eq__, __copy__ and the like leave a container alone while one of its
// own methods, which work on raw storage, is calling them.
func (f *function) checkCallbacks() {
	container := containerOf(f.Func)
	if container == nil || len(container.Args) == 0 {
		return
	}
	self := slices.IndexFunc(f.Params, isReceiver)
	contents := loan{place: f.common.param(self).inside(), target: container.Args[0], keeps: true}
	for _, e := range f.index.outside {
		callee, _ := firstOf(e.in.Args).(*ir.Func)
		isDirectCall := e.in.Op == ir.OpCall && callee != nil && containerOf(callee) == nil
		isCallback := isDirectCall || e.in.Op == ir.OpClone || e.in.Op == ir.OpDispatch
		if !isCallback || e.change == released || !f.isUsersPosition(e.pos) {
			continue
		}
		relation := f.relate(contents, e)
		if relation == overlaps || relation == ifAliased && f.addHazard(contents, e).real {
			f.hasUnreported = true
		}
	}
}

func isReceiver(p *ir.Param) bool { return p.Role == ir.Receiver }

// containerOf returns the container of the library that a function is a method of, or nil.
func containerOf(f *ir.Func) *types.Record {
	i := slices.IndexFunc(f.Params, isReceiver)
	if !f.Library || f.Glue || i < 0 {
		return nil
	}
	r, isRecord := f.Params[i].Type.(*types.Record)
	if !isRecord || r.Role == "" {
		return nil
	}
	return r
}
