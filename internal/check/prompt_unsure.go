package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file lets an entry of the prompt read a variable that an earlier one assigned only on some path, as a loop or a
// try does. Such a read leaves a hint. In the next pass each assignment of the variable also sets a flag, and the entry
// starts by requiring that flag.

// unsureVariables is what the passes over the prompt's script learn. It knows a variable by where that is first bound.
type unsureVariables struct {
	flags map[source.Span]*typed.Global
	reads map[unsureRead]bool
	entry source.Pos // the start of the statement that is being checked; 0 after its end
}

type unsureRead struct {
	variable source.Span
	entry    source.Pos
}

// EndEntry comes between a statement and those that the prompt adds to it, which must not rest on a flag.
func (*Prompt) EndEntry(span source.Span) syntax.Stmt {
	return generated(span, func(c *context) typed.Expr {
		c.root.unsure.entry = 0
		return steps{}.done(span)
	})
}

func (c *context) isPromptVariable(v *variable) bool {
	return c.scope.module.isPrompt && c.fn.Module && v.global != nil
}

func (c *context) isOfEarlierEntry(v *variable) bool {
	return c.isPromptVariable(v) && v.span.Start < c.root.unsure.entry
}

// noteUnsureRead leaves the hint for a read of a variable that may not be assigned.
func (c *context) noteUnsureRead(v *variable) {
	unsure := &c.root.unsure
	read := unsureRead{v.span, unsure.entry}
	if unsure.reads[read] {
		return
	}
	if unsure.flags == nil {
		unsure.flags, unsure.reads = map[source.Span]*typed.Global{}, map[unsureRead]bool{}
	}
	if unsure.flags[v.span] == nil {
		unsure.flags[v.span] = &typed.Global{Name: v.global.Name + ".assigned", Type: types.Bool, Span: v.span}
	}
	unsure.reads[read], c.fn.hints.changed = true, true
}

// assignedFlag returns the flag of a variable, or nil.
func (c *context) assignedFlag(v *variable, span source.Span) typed.Expr {
	if !c.isPromptVariable(v) || c.root.unsure.flags[v.span] == nil {
		return nil
	}
	return &typed.GlobalVar{Node: at(types.Bool, span), Global: c.root.unsure.flags[v.span]}
}

// flagAssignment follows an assignment.
func (c *context) flagAssignment(out *steps, v *variable, span source.Span) {
	if flag := c.assignedFlag(v, span); flag != nil {
		out.add(set(flag, boolConst(true, span)))
	}
}

// requireUnsure starts an entry. A variable that has been deleted or moved stays unreadable, since its flag is still set.
func (c *context) requireUnsure(out *steps, entry source.Span) {
	c.root.unsure.entry = entry.Start
	for _, v := range c.variables {
		isRead := c.root.unsure.reads[unsureRead{v.span, entry.Start}]
		if flag := c.assignedFlag(v, entry); isRead && flag != nil && v.endedWith == "" {
			out.add(c.require(flag, SourceName(v.name)+" has not been assigned", entry))
			c.set(v, true)
		}
	}
}
