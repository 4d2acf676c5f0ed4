package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// This file keeps two things from crossing to C by value: handles, which C would copy without counting, and vectors.

// refuseHandlesIn reports the handles among the parameters and the result of an exported or extern function.
func (c *context) refuseHandlesIn(f *function) {
	for _, p := range f.params {
		c.refuseHandle(crossing(p.typ), p.syntax.Span)
		c.refuseVector(p.typ, p.syntax.Span)
	}
	if written := f.decl.syntax.Result; written != nil {
		c.refuseHandle(crossing(f.result), written.Range())
		c.refuseVector(f.result, written.Range())
	}
}

// refuseVector reports a vector, which would travel as a struct does where C expects it in one register.
func (c *context) refuseVector(t types.Type, span source.Span) {
	if isVector(t) {
		c.errorf("declaration", span, "how C passes a vector depends on its flags, so it cannot take or give a %s", t).Hint("pass a pointer to it")
	}
}

// refuseHandle reports a type that C would hold by value, if there is a handle in it.
func (c *context) refuseHandle(t types.Type, span source.Span) {
	handle := c.handleWithin(t, map[types.Type]bool{})
	if handle == nil {
		return
	}
	subject := handle.String()
	if handle != t {
		subject += ", which is in " + t.String()
	}
	hint := "keep it in a class, and give C a pointer to that"
	if handle.Kind == types.Function {
		hint = "write callable[…] for a C function pointer, or " + hint
	}
	c.errorf("declaration", span, "C cannot count references, so it cannot take or give %s", subject).Hint("%s", hint)
}

// handleWithin returns a handle that a value of type t holds, or that a function pointer passes; or nil.
func (c *context) handleWithin(t types.Type, seen map[types.Type]bool) *types.Record {
	if types.IsHandle(t) {
		return recordOf(t)
	}
	if seen[t] {
		return nil
	}
	seen[t] = true
	for _, part := range c.partsByValue(t) {
		if handle := c.handleWithin(part, seen); handle != nil {
			return handle
		}
	}
	return nil
}

func (c *context) partsByValue(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Callable:
		return append([]types.Type{t.Result}, t.Params...)
	case *types.Record:
		c.place(t)
	}
	return types.Parts(t)
}
