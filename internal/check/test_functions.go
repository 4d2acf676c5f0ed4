package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file finds and calls the functions that viper test and viper bench run.

// testKind returns the word that starts their names, and what one is called.
func (k *Checker) testKind() (prefix, noun string) {
	if k.Benchmarks {
		return "bench_", "benchmark"
	}
	return "test_", "test"
}

// tests lists them in the order of the source.
func (k *Checker) tests() []*funcDecl {
	prefix, _ := k.testKind()
	decorated := slices.DeleteFunc(slices.Clone(k.root.decorated), func(d *funcDecl) bool { return !k.isDecorated(d) })
	list := slices.DeleteFunc(slices.Concat(k.root.funcs, decorated), func(d *funcDecl) bool {
		return !strings.HasPrefix(d.name(), prefix)
	})
	slices.SortStableFunc(list, func(a, b *funcDecl) int { return cmp.Compare(a.syntax.Start, b.syntax.Start) })
	return list
}

// isDecorated reports whether a function's name is a variable, which holds what its decorators made of it.
func (k *Checker) isDecorated(d *funcDecl) bool { return k.signatures[d.syntax.Name.Span] == d }

// runTest calls a test, or has the library time a benchmark.
func (c *context) runTest(d *funcDecl) typed.Expr {
	span := d.syntax.Name.Span
	_, noun := c.testKind()
	test := typed.Expr(funcAt(d, span))
	if c.isDecorated(d) {
		test = c.name(d.syntax.Name)
	} else if d.isGeneric() || len(d.params()) > 0 || d.has("comptime") {
		return c.fail("declaration", span, "a %s takes no parameters, and is not comptime", noun)
	}
	call := c.apply(test, nil, span, nil)
	switch {
	case c.isYetToRun(call.Type()):
		c.errorf("declaration", span, "a %s cannot be an async def or a generator, since calling it would not run its body", noun).
			Hint("give it another name, and let the %s run it with asyncio.run(…) or a for", noun)
		return c.bad(span)
	case c.Benchmarks && !isBad(call):
		return c.callLibrary("_bench", "measure", span, test)
	}
	return call
}

// isYetToRun reports whether a value of a type is a generator or a coroutine.
func (c *context) isYetToRun(t types.Type) bool {
	return isIterator(t) || c.isAsyncIterator(t) || c.method(objectType(t), "__await__") != nil
}
