package frontend

import (
	"github.com/viper/viper/internal/comptime"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/lower"
	"github.com/viper/viper/internal/own"
	"github.com/viper/viper/internal/split"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// interpreter lets the checker run code, by lowering it first.
type interpreter struct {
	*comptime.Machine
	lowerer *lower.Lowerer // its own, so that what runs at compile time leaves no trace in the program
	target  *target.Target
}

func (c *compilation) newInterpreter() *interpreter {
	machine := comptime.New(c.Target, c.Files, comptime.Limits{Steps: c.ComptimeSteps, Memory: c.ComptimeMemory})
	lowerer := c.newLowerer()
	analysis, splitter := own.New(c.ownConfig(lowerer)), split.New(c.Target, false)
	machine.Prepare = func(f *ir.Func) {
		analysis.Prepare(f)
		splitter.Run(f)
	}
	machine.Setter = func(g *ir.Global) func() error {
		f := c.checker.Decorator(g.Pos)
		if f == nil {
			return nil
		}
		return func() error {
			_, err := machine.Call(lowerer.Func(f))
			return err
		}
	}
	return &interpreter{machine, lowerer, c.Target}
}

func (i *interpreter) Run(f *typed.Func, t types.Type) error {
	size, align := int64(1), int64(1)
	if t != types.Void {
		size, align = layout.Size(i.target, t), layout.Align(i.target, t)
	}
	storage, err := i.Alloc(size, align)
	if err == nil {
		_, err = i.Call(i.lowerer.Func(f), storage)
	}
	return err
}

func (i *interpreter) Locate(constant *typed.Static) (uint64, error) {
	return i.Address(i.lowerer.Static(constant))
}

func (i *interpreter) Func(address uint64) *typed.Func {
	symbol, _ := i.Symbol(address)
	f, _ := symbol.(*ir.Func)
	return i.lowerer.Source(f)
}
