package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file reports errors and warnings, at a place where the user can act on them.

// origin says what asked for an instance, so that its errors can be shown where the user can act on them.
type origin struct {
	span   source.Span
	what   string // empty if the reader needs no explanation
	parent *origin
	depth  int
}

func (c *context) originAt(span source.Span, what string) *origin {
	o := &origin{span: span, what: what, parent: c.fn.origin}
	if o.parent != nil {
		o.depth = o.parent.depth + 1
	}
	return o
}

func (k *Checker) inLibrary(span source.Span) bool {
	f := k.Files.File(span.Start)
	return f == nil || f.Library
}

// errorf reports an error. One in the library is moved to the user's line that led there.
func (c *context) errorf(code string, span source.Span, format string, args ...any) *diag.Diagnostic {
	c.broken, format = true, withArticles(format, args)
	if slices.ContainsFunc(args, isInvalidType) && (c.diagnostics.HasErrors() || c.Diagnostics.HasErrors()) {
		return &diag.Diagnostic{} // it follows from the error that made the type
	}
	span = cmp.Or(span, source.Span{Start: c.fn.Span.Start, End: c.fn.Span.Start})
	from := c.fn.origin
	if c.inLibrary(span) {
		for from != nil && c.inLibrary(from.span) {
			from = from.parent
		}
		if from != nil {
			d := c.diagnostics.Errorf(code, from.span, format, args...)
			if code != "assert" && span.Start != 0 {
				d.Note(span, "in the library, here")
			}
			return d
		}
	}
	d := c.diagnostics.Errorf(code, span, format, args...)
	if mixin := c.fn.mixedInto(); mixin != nil {
		d.Message += fmt.Sprintf(" (in %s, compiled for %s)", c.fn.decl.name(), mixin)
	} else if from != nil && from.what != "" && !c.inLibrary(from.span) {
		d.Note(from.span, "in %s, which is needed here", from.what)
	}
	return d
}

// isInvalidType reports whether an argument of a message is the type of an error, or is built from that.
func isInvalidType(arg any) bool {
	switch t := arg.(type) {
	case types.Pointer:
		return isInvalidType(t.Elem)
	case types.Array:
		return isInvalidType(t.Elem)
	case types.Slice:
		return isInvalidType(t.Elem)
	case *types.Callable:
		return isInvalidType(t.Result) || slices.ContainsFunc(t.Params, func(p types.Type) bool { return isInvalidType(p) })
	}
	return arg == types.Invalid
}

// withArticles changes "a %s" to "an %s" where the argument starts with a vowel.
func withArticles(format string, args []any) string {
	parts := strings.Split(strings.ReplaceAll(format, "%%", "\x00"), "%")
	for i, part := range parts[:min(len(parts)-1, len(args))] {
		if text := fmt.Sprint(args[i]); (part == "a " || strings.HasSuffix(part, " a ")) && strings.IndexAny(text, "aeioAEIO") == 0 {
			parts[i] = part[:len(part)-1] + "n "
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "%"), "\x00", "%%")
}

func (c *context) warnf(code string, span source.Span, format string, args ...any) *diag.Diagnostic {
	if c.scope.module.Library {
		return &diag.Diagnostic{}
	}
	return c.diagnostics.Warnf(code, span, format, args...)
}

// usersSpan returns span, or if that is in the library, the user's code that led there.
func (c *context) usersSpan(span source.Span) source.Span {
	for from := c.fn.origin; from != nil && c.inLibrary(span); from = from.parent {
		span = from.span
	}
	return span
}

// warnOnce warns of a fact about the whole program, which any pass over any function may be the first to find.
func (k *Checker) warnOnce(about key, span source.Span, format string, args ...any) *diag.Diagnostic {
	id := k.extend(about, format)
	if k.memo.warned[id] || k.inLibrary(span) {
		return &diag.Diagnostic{}
	}
	k.memo.warned[id] = true
	return k.Diagnostics.Warnf("python", span, withArticles(format, args), args...)
}

// fail reports an error and returns an expression that causes no more.
func (c *context) fail(code string, span source.Span, format string, args ...any) typed.Expr {
	c.errorf(code, span, format, args...)
	return c.bad(span)
}

func (c *context) bad(span source.Span) typed.Expr {
	c.broken = true
	return &typed.Const{Node: at(types.Invalid, span), Int: zero}
}

func isBad(list ...typed.Expr) bool {
	return slices.ContainsFunc(list, func(e typed.Expr) bool { return e.Type() == types.Invalid })
}

// suggest offers the candidate that a name most likely misspells.
func suggest(d *diag.Diagnostic, name *syntax.Name, candidates []string) {
	if best := diag.Suggest(name.ID, candidates); best != "" {
		d.Replace(name.Span, best, fmt.Sprintf("did you mean '%s'?", best))
	}
}

// quietly runs a check whose errors are of no interest, and reports whether there were none.
func (c *context) quietly(try func()) bool {
	diagnostics, broken := c.diagnostics, c.broken
	c.diagnostics, c.broken = &diag.List{}, false
	try()
	ok := !c.broken
	c.diagnostics, c.broken = diagnostics, broken
	return ok
}
