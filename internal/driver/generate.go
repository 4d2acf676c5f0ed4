package driver

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/viper/viper/internal/backend/c"
	"github.com/viper/viper/internal/backend/llvm"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/toolchain"
	"github.com/viper/viper/internal/unit"
)

// These sizes are in instructions. Starting a compiler costs as much as 3,000 of them do in a debug build.
const (
	wholeSize          = 40_000 // a program of at most this size is one unit
	wholeOptimizedSize = 80_000 // likewise, since one unit runs faster, and copies of callees take time too
	debugUnit          = 40_000
	optimizedUnit      = 30_000
)

// printer writes a unit in a back end's language.
type printer func(io.Writer, *unit.Unit) error

// language returns what the program is written out in.
func language(r *Request, tools *toolchain.Toolchain) Emit {
	if tools != nil {
		return Emit(tools.Backend)
	}
	return r.Emit
}

func newPrinter(p *ir.Program, r *Request, tools *toolchain.Toolchain) printer {
	var attributes []string
	if tools != nil {
		attributes = tools.Attributes
	}
	isArchive := r.Emit == Emit(toolchain.Library)
	switch language(r, tools) {
	case EmitLLVM:
		return llvm.NewPrinter(p, llvm.Options{
			Debug: r.hasDebugInfo(), Optimize: r.optimizes(), Small: r.isSmall(), Archive: isArchive, Attributes: attributes,
			Executable: r.Emit == Emit(toolchain.Executable) && p.Target.OS == "linux",
		}).Print
	case EmitC:
		return c.NewPrinter(p, c.Options{Debug: r.hasDebugInfo(), Small: r.isSmall(), Archive: isArchive}).Print
	}
	return func(w io.Writer, _ *unit.Unit) error { return ir.Print(w, p) }
}

// split cuts up only what gets its final link here. An object or an archive would carry the symbols that units share
// into someone else's link, where they could clash. The smallest code needs the optimizer to see all of it.
func (d *Driver) split(p *ir.Program, r *Request) []*unit.Unit {
	whole, size := wholeSize, debugUnit
	if r.optimizes() {
		whole, size = wholeOptimizedSize, optimizedUnit
	}
	isWorthIt := d.UnitSize > 0 || !r.isSmall() && unit.Size(p) > whole
	if !r.Emit.Links() || !isWorthIt {
		return []*unit.Unit{unit.Whole(p)}
	}
	return unit.Split(p, unit.Options{Size: cmp.Or(d.UnitSize, size), Optimize: r.optimizes()})
}

// generate returns a job that has only its code.
func (d *Driver) generate(ctx context.Context, p *ir.Program, r *Request, tools *toolchain.Toolchain) (*toolchain.Job, error) {
	if language(r, tools) == EmitC {
		if err := d.refuseInlineIR(p); err != nil {
			return nil, err
		}
	}
	printUnit, units := newPrinter(p, r, tools), d.split(p, r)
	if len(units) == 1 {
		var code bytes.Buffer
		err := printUnit(&code, units[0])
		return &toolchain.Job{Code: code.Bytes()}, err
	}
	job := &toolchain.Job{Store: d.Cache}
	for _, u := range units {
		guarded := func(code *bytes.Buffer) error {
			_, err := Guard(ctx, func() (any, error) { return nil, printUnit(code, u) })
			return err
		}
		job.Units = append(job.Units, toolchain.Unit{Size: u.Size, Print: guarded})
	}
	return job, nil
}
