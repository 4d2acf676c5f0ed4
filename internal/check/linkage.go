package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file gives a function its symbol and its calling convention.

func crossingClass(t types.Type) types.Type {
	if types.IsClass(t) {
		return pointerTo(t)
	}
	return t
}

func (c *context) declareLinkage(f *function, variadic bool) {
	d, name := f.decl, f.decl.syntax.Name
	attrs := c.decorators(d.attrs, d.syntax.Decorators, d.has)
	allowed := c.allowedOnFunction(d, attrs)
	f.Attributes, f.CodeAlign = allowed.Attributes, allowed.aligned
	defer c.declareMachineAttributes(f, allowed)
	f.Inline, f.NoReturn = d.has("inline"), f.NoReturn || d.has("noreturn")
	c.declareFuncRole(f)
	c.declareFrees(f)
	c.declareAsync(f)
	f.Cold = f.Cold || f.NoReturn
	f.Sealed = d.owner != nil && (name.ID == "__del__" || name.ID == "__copy__")
	if d.owner == nil && (d.has("virtual") || d.has("novirtual")) {
		c.errorf("declaration", name.Span, "only a method can be virtual or novirtual")
	}
	isMain := name.ID == "main" && d.scope == c.root.scope && !c.isScript()
	if !d.has("extern") && (!d.has("export") || isMain) {
		isInInterface := d.owner != nil && isInterface(d.owner.typ)
		isDispatched := isInInterface || d.owner != nil && d.dispatched()
		f.Located = f.Library && !isDispatched && name.ID != "__del__"
		needsBody := !isInInterface && !d.abstract
		if needsBody && d.syntax.Body == nil && !d.syntax.Broken {
			c.errorf("declaration", name.Span, "%s has no body", name.ID).Hint("write 'extern def' for a function of C's")
		}
		return
	}
	switch {
	case !d.isPlain():
		c.errorf("declaration", name.Span, "C can name only plain functions, and %s is a method, generic or nested", name.ID)
	case d.has("extern") && !isEmptyBody(d.syntax.Body):
		c.errorf("declaration", name.Span, "an extern def is only declared, so it has no body")
	case d.has("export") && (d.has("static") || d.has("extern")):
		c.errorf("declaration", name.Span, "%s cannot be export as well as static or extern", name.ID)
	}
	f.Sealed = true
	signature := c.cSignature(f, name.Span)
	signature.Variadic = variadic
	if d.has("export") && allowed.alias == nil {
		c.declareExport(f, signature)
		return
	}
	f.Name, f.Linkage, f.C, f.entry = name.ID, ir.Extern, signature, f.Func
	c.refuseHandlesIn(f)
}

// isPlain reports whether a function is one piece of code that needs no hidden argument.
func (d *funcDecl) isPlain() bool { return !d.takesSelf() && !d.isGeneric() && d.outer == nil }

// mayHaveEntry reports whether C could call a function as it is: a plain one, and no member of a class.
func (d *funcDecl) mayHaveEntry() bool { return d.isPlain() && d.owner == nil }

func (c *context) export(name *syntax.Name) {
	if earlier, taken := c.exported[name.ID]; taken && earlier != name.Span {
		c.errorf("name", name.Span, "the symbol %s is exported twice", name.ID).Note(earlier, "it is also exported here")
	}
	c.exported[name.ID] = name.Span
}

func (c *context) cSignature(f *function, span source.Span) *types.Callable {
	signature := &types.Callable{Result: crossingClass(f.result)}
	if _, isArray := f.result.(types.Array); isArray {
		c.errorf("declaration", span, "C cannot return an array: put it in a struct")
	}
	for _, p := range f.params {
		signature.Params = append(signature.Params, crossing(p.typ))
		if p.syntax.Move {
			c.errorf("declaration", span, "C cannot take over an object, as the parameter 'move %s' would", p.syntax.Name.ID)
		}
	}
	return signature
}
