package cimport

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// A macro usually becomes a function in a shim. One that uses its caller's frame cannot, since the frame would be the
// shim's, which is gone when it returns.

var frameBuiltins = []string{
	"__builtin_alloca_with_align", "__builtin_alloca_with_align_and_max", "__builtin_alloca_uninitialized",
	"__builtin_frame_address", "__builtin_return_address", "__builtin_stack_address", "__builtin_dwarf_cfa", "__builtin_setjmp",
}

// frameUser returns the first function among some tokens that works on its caller's frame, or "".
func (h *Header) frameUser(tokens []token) string {
	for i, t := range tokens {
		isMember := i > 0 && (tokens[i-1].Text == "." || tokens[i-1].Text == "->")
		if !isMember && h.usesFrame(t.Text) {
			return t.Text
		}
	}
	return ""
}

func (h *Header) usesFrame(name string) bool {
	e := h.scope.names[name]
	if e == nil {
		return ir.IsAlloca(name) || slices.Contains(frameBuiltins, name)
	}
	if e.kind != object || e.typ.kind != function {
		return false
	}
	hasSuchName := ir.IsAlloca(name) || ir.IsSetjmp(name) || ir.IsSetjmp(e.label)
	return e.returnsTwice || hasSuchName && e.definition == nil
}

// frameMacro translates a macro whose expansion uses such a function. If it only passes its arguments on, as
// sigsetjmp does, it is that function.
func (h *Header) frameMacro(callee string, expansion []token, arguments []string) (Decl, error) {
	if !onlyForwards(expansion, callee, arguments) {
		return nil, needsFrame(callee)
	}
	if ir.IsAlloca(callee) && len(arguments) == 1 {
		return h.alloca(), nil
	}
	if e := h.scope.names[callee]; e != nil && len(e.typ.params) == len(arguments) {
		return h.function(e)
	}
	return nil, needsFrame(callee)
}

func (h *Header) alloca() *Func {
	signature := &types.Callable{Result: types.VoidPointer, Params: []types.Type{h.scope.size.basic}}
	return &Func{Symbol: "alloca", Signature: signature, Params: []string{"size"}}
}

// onlyForwards reports whether an expansion is callee(arguments), apart from parentheses.
func onlyForwards(expansion []token, callee string, arguments []string) bool {
	var words []string
	for _, t := range expansion {
		if t.Text != "(" && t.Text != ")" && t.Text != "," {
			words = append(words, t.Text)
		}
	}
	return slices.Equal(words, append([]string{callee}, arguments...))
}

func needsFrame(callee string) error {
	const reason = "it is a macro that uses %s, which works on its caller's frame, so no function can stand in for it"
	if slices.Contains(frameBuiltins, callee) {
		return fmt.Errorf(reason, callee)
	}
	return fmt.Errorf(reason+"; write out what it does", callee)
}
