package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/ir"
)

// This file tells xs[i] from xs[j], which share a region.

// maxLookBack is how many instructions are searched for the definition of an index.
const maxLookBack = 400

// pick is the choice of an element, by the latest run of an instruction.
type pick struct {
	in     *ir.Instr
	region *region
	outer  *pick // the choice of what holds its container
	depth  int
}

type picks struct {
	chosen map[pick]*pick
	equal  map[[2]*ir.Instr]bool
}

// picked returns the pick of a reference whose element an instruction has just chosen.
func (a *analysis) picked(in *ir.Instr, r ref) *pick {
	p := pick{in: in, region: r.region, outer: r.pick}
	if r.pick != nil {
		p.depth = r.pick.depth + 1
	}
	if !a.reports || !a.replaces || p.depth >= maxDepth {
		return nil
	}
	known := a.chosen[p]
	if known == nil {
		if a.chosen == nil {
			a.chosen, a.equal = map[pick]*pick{}, map[[2]*ir.Instr]bool{}
		}
		a.chosen[p] = &p
		return &p
	}
	a.rewrite(r.region.root.site, func(_ *cell, r ref) ref {
		for earlier := r.pick; earlier != nil; earlier = earlier.outer {
			if earlier.in == in {
				r.pick = nil
			}
		}
		return r
	})
	return known
}

// isWithin reports whether a reference, which is to the region of a place or to elements under it, is surely
// in the very element that the place is in.
func (a *analysis) isWithin(r, place ref) bool {
	mine, theirs := r.pick, place.pick
	for mine != nil && mine.region.depth > place.region.depth {
		mine = mine.outer
	}
	if theirs == nil {
		return mine == nil && !place.isMany() && (r.region != place.region || !r.many)
	}
	for ; mine != nil && theirs != nil; mine, theirs = mine.outer, theirs.outer {
		if mine.in != theirs.in && !a.sameIndex(mine.in, theirs.in) {
			return false
		}
	}
	return mine == theirs
}

// sum is an index as a constant plus a variable, another value or nothing.
type sum struct {
	base  ir.Value
	delta int64
}

func (a *analysis) sumOf(v ir.Value) (s sum) {
	for range maxLookBack {
		v = a.origin(v)
		if k, ok := v.(ir.Const); ok {
			return sum{nil, s.delta + k.Signed()}
		}
		in, ok := v.(*ir.Instr)
		if !ok {
			break
		}
		k, constant := in.Args[len(in.Args)-1].(ir.Const)
		switch {
		case in.Op == ir.OpSignExt || in.Op == ir.OpZeroExt || in.Op == ir.OpTrunc:
		case in.Op == ir.OpAdd && constant:
			s.delta += k.Signed()
		case in.Op == ir.OpSub && constant:
			s.delta -= k.Signed()
		case in.Op == ir.OpLoad && typeOf(in.Args[0]) != nil:
			return sum{in.Args[0], s.delta}
		default:
			return sum{v, s.delta}
		}
		v = in.Args[0]
	}
	return sum{v, s.delta}
}

// sameIndex reports whether, on some path between them, a later instruction chooses the element that an earlier one did.
func (a *analysis) sameIndex(earlier, later *ir.Instr) bool {
	first, second := indexOf(earlier), indexOf(later)
	if f, g := calleeOf(earlier), calleeOf(later); first == nil || second == nil || f != g && (f == nil || g == nil || !f.Library || !g.Library) {
		return false
	}
	key := [2]*ir.Instr{earlier, later}
	same, known := a.equal[key]
	if !known && a.fuel > 0 {
		same = a.lookBack(earlier, later, a.sumOf(first), a.sumOf(second))
		a.equal[key] = same
	}
	return same
}

// lookBack walks back from one instruction to another, and rewrites an index by the assignments that it passes.
func (a *analysis) lookBack(earlier, later *ir.Instr, want, index sum) bool {
	type walk struct {
		place
		sum
	}
	queue, seen, steps := []walk{{a.placeOf(later), index}}, map[*ir.Block]bool{}, 0
	defer func() { a.spend(steps) }()
next:
	for ; len(queue) > 0 && steps < maxLookBack; queue = queue[1:] {
		w := queue[0]
		for _, in := range slices.Backward(w.block.Instrs[:w.index]) {
			_, computed := w.base.(*ir.Instr)
			if steps++; in == earlier && w.delta == want.delta && a.sameValue(w.base, want.base, maxDepth) {
				return true
			} else if in == earlier || steps >= maxLookBack || computed && changesIntegers(in) {
				continue next
			} else if in.Op == ir.OpStore && in.Args[0] == w.base {
				stored := a.sumOf(in.Args[1])
				w.sum = sum{stored.base, w.delta + stored.delta}
			}
		}
		for _, b := range a.predecessorsOf(w.block) {
			if !seen[b] {
				seen[b], queue = true, append(queue, walk{place{b, len(b.Instrs)}, w.sum})
			}
		}
	}
	return false
}

// changesIntegers reports whether an instruction may change what an index is computed from.
func changesIntegers(in *ir.Instr) bool {
	if in.Op == ir.OpStore && in.Type != nil && in.Args[1].Class().IsInteger() {
		slot, isSlot := in.Args[0].(*ir.Slot)
		return !isSlot || slot.Name != ""
	}
	callee := calleeOf(in)
	return in.Op == ir.OpDispatch || in.Op == ir.OpCall && (callee == nil || !callee.Library || callee.Resizes)
}

// sameValue reports whether two values are computed in the same way.
func (a *analysis) sameValue(x, y ir.Value, depth int) bool {
	x, y = a.origin(x), a.origin(y)
	first, _ := x.(*ir.Instr)
	second, _ := y.(*ir.Instr)
	if first == nil || second == nil || first == second {
		_, isPosition := x.(ir.Where)
		return x == y || isPosition
	}
	if f := calleeOf(first); depth == 0 || first.Op != second.Op || first.Op > ir.OpCall || first.Op == ir.OpCall && (f == nil || methodName(f) != "__len__") {
		return false
	}
	return slices.EqualFunc(first.Args, second.Args, func(x, y ir.Value) bool { return a.sameValue(x, y, depth-1) })
}
