package unit

import "github.com/viper/viper/internal/ir"

const (
	// copySize is the most instructions of a function that an optimizer is likely to inline. It counts them before
	// they are optimized, when there are several times as many.
	copySize = 200
	// copyDecay shrinks that for each level of copies, in percent, since what inlines a callee has grown by it.
	copyDecay = 75
	// constantSize is the most bytes of a constant whose contents are worth knowing.
	constantSize = 256
)

// mustInline reports whether the user has asked for a function to be inlined, which holds in a debug build too.
func mustInline(f *ir.Func) bool { return f.AlwaysInline && !f.NoInline && !f.Library }

// copier chooses what one unit copies from the others.
type copier struct {
	unit     int
	optimize bool
	copied   map[*symbol]bool
	limits   map[*symbol]int // the greatest limit with which the callees of each copy have been looked at
}

func chooseCopies(defined []*symbol, unit int, optimize bool) map[*symbol]bool {
	c := copier{unit, optimize, map[*symbol]bool{}, map[*symbol]int{}}
	for _, s := range defined {
		c.visit(s, copySize)
	}
	return c.copied
}

// visit copies the callees of a function that have at most limit instructions, and its small constants.
func (c *copier) visit(user *symbol, limit int) {
	for _, s := range user.calls {
		next, isWanted := c.limitWithin(s, limit)
		isVisited := c.copied[s] && c.limits[s] >= next
		if isWanted && c.mayCopy(s) && !isVisited {
			c.copied[s], c.limits[s] = true, next
			c.visit(s, next)
		}
	}
	for _, s := range user.uses {
		g, isData := s.value.(*ir.Global)
		if isData && c.optimize && c.mayCopy(s) && isSmallConstant(g) {
			c.copied[s] = true
		}
	}
}

func (c *copier) mayCopy(s *symbol) bool {
	isReplaceable := s.linkage != ir.Internal
	return s.unit != c.unit && !isReplaceable && !s.isPinned
}

// limitWithin reports whether a callee is worth copying, and returns the limit for its own callees.
func (c *copier) limitWithin(callee *symbol, limit int) (next int, isWanted bool) {
	switch {
	case callee.NoInline:
		return 0, false
	case !c.optimize:
		return limit, mustInline(callee.value.(*ir.Func))
	case callee.AlwaysInline:
		return limit, true
	case callee.Cold:
		return 0, false
	case callee.Inline:
		return limit * copyDecay / 100, callee.size <= 2*limit
	}
	return limit * copyDecay / 100, callee.size <= limit
}

func isSmallConstant(g *ir.Global) bool {
	return g.Constant && !g.Dynamic && !g.ThreadLocal && len(g.Relocs) == 0 && g.Size <= constantSize
}
