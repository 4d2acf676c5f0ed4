package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// writeErrorNames are the classes that catch what a failed print raises.
var writeErrorNames = []string{"Exception", "OSError", "IOError", "ConnectionError", "BrokenPipeError"}

// reportFailedWrite returns the call that ends a print. Raising makes every caller of print pay for exceptions, so
// a program that could not act on one panics instead. The helper decides once all the modules are loaded.
func (c *context) reportFailedWrite(span source.Span) typed.Expr {
	library := c.declaring(c.library("builtins").scope, nil)
	f := library.helper("end of print", key{}, nil, types.Void, span, func(c *context, _ []typed.Expr) steps {
		isEarly := c.program == nil // compile-time code needs it, and more modules may follow
		name := pick(isEarly || c.mayHandleWriteError(), "raise_if_failed", "panic_if_failed")
		return steps{eval(c.callLibrary("_unwritten", name, span))}
	})
	f.Library = true
	return directCall(f, span)
}

func (k *Checker) mayHandleWriteError() bool {
	for _, m := range k.modules {
		if !m.Library && handlesWriteError(m.File.Body) {
			return true
		}
	}
	return false
}

// handlesWriteError reports whether some code may catch an OSError, or has a finally or an __exit__.
// A handler may use an alias, so each mention of a class counts, except as a base.
func handlesWriteError(body []syntax.Stmt) bool {
	found := false
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TypeDecl:
			found = found || handlesWriteError(n.Body)
			return false
		case *syntax.Name:
			found = found || n.ID == "__exit__" || slices.Contains(writeErrorNames, n.ID)
		case *syntax.Try:
			hasBareHandler := slices.ContainsFunc(n.Handlers, func(h *syntax.Handler) bool { return h.Type == nil })
			found = found || hasBareHandler || n.Finally != nil
		}
		return !found
	}
	for _, s := range body {
		syntax.Inspect(s, visit)
	}
	return found
}
