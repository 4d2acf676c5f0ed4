package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
)

// LineObserver learns which of the user's lines are part of the program, for a report of coverage.
type LineObserver interface {
	// File is given each of the user's files, after Python's spellings have been rewritten.
	File(*syntax.File)
	// Choice is given a cif or a comptime for, and one of its blocks that is compiled. It may be called many times.
	Choice(s syntax.Stmt, block []syntax.Stmt)
}

func (c *context) observesLines() bool { return c.Lines != nil && !c.scope.module.Library }

func (c *context) markReached(out *steps, span source.Span) {
	if c.observesLines() {
		out.add(&typed.Reached{Span: span})
	}
}

func (c *context) noteChoice(s syntax.Stmt, block []syntax.Stmt) {
	if c.observesLines() {
		c.Lines.Choice(s, block)
	}
}
