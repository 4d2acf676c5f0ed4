package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file warns of a name that is bound anew while it holds an open file. Python would close the file there, and
// so write out its buffer; here it lasts until the function returns.

func (f *flow) noteOpen(v *variable, isOpen bool) {
	if slices.Contains(f.unclosed, v) == isOpen {
		return
	}
	if isOpen {
		f.unclosed = append(slices.Clip(f.unclosed), v)
	} else {
		f.unclosed = slices.DeleteFunc(slices.Clone(f.unclosed), func(other *variable) bool { return other == v })
	}
}

// isFile reports whether t is a class of the library with a method marked @closes.
func (k *Checker) isFile(t types.Type) bool {
	return isLibrarys(t) && slices.ContainsFunc(k.link(t).order, func(m *funcDecl) bool { return m.has("closes") })
}

// noteBinding follows name = e.
func (c *context) noteBinding(v *variable, e typed.Expr, span source.Span) {
	if slices.Contains(c.unclosed, v) && c.variableOf(e) != v {
		c.warnf("python", span, "%s holds an open file, which stays open, with its buffer unwritten, until the function returns", v.name).
			Hint("call %s.close() first, or open it in a with statement", v.name)
	}
	isNew := isMade(e) || mayYieldNone(e)
	c.noteOpen(v, isNew && v.body == c.body && c.isFile(e.Type()))
	c.noteClosed(e) // another name holds it now, as it would in Python
}

// noteClosed follows the closing of the file that e names.
func (c *context) noteClosed(e typed.Expr) {
	if len(c.unclosed) > 0 {
		c.noteOpen(c.variableOf(e), false)
	}
}
