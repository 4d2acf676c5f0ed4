package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/toolchain"
)

// Toolchain finds the C compiler for a request. It gives nil for an output that needs none.
func (d *Driver) Toolchain(ctx context.Context, r *Request) (*toolchain.Toolchain, error) {
	t, err := r.Machine()
	if err != nil || textSuffixes[r.Emit] != "" {
		return nil, err
	}
	choice, err := r.Compiler(r.backend())
	if err != nil {
		return nil, err
	}
	return toolchain.Find(ctx, d.Cache, t, choice)
}

// Translate turns a compiled program into a file in the empty folder work.
func (d *Driver) Translate(ctx context.Context, r *Request, result *frontend.Result, tools *toolchain.Toolchain, work string) (*toolchain.Product, error) {
	d.enter("generate")
	job, err := Guard(ctx, func() (*toolchain.Job, error) { return d.generate(ctx, result.Program, r, tools) })
	if err != nil {
		return nil, err
	}
	product := &toolchain.Product{Path: filepath.Join(work, "output")}
	if tools == nil {
		err = os.WriteFile(product.Path, job.Code, 0o600)
	} else {
		job.Work = work
		product, err = d.runToolchain(ctx, r, result, tools, job)
	}
	if err == nil && r.Emit.IsText() && r.Emit != EmitIR && len(result.Shims) > 0 {
		product.Warnings += fmt.Sprintf("viper: warning: --emit %s leaves out the wrappers of C headers' inline functions; --emit obj includes them\n", r.Emit)
	}
	isTuned := r.CPU != "" || len(r.Features) > 0 || r.CodeModel != ""
	if tools == nil && r.Emit != EmitIR && isTuned {
		product.Warnings += fmt.Sprintf("viper: warning: --emit %s does not record the processor or the code model: "+
			"give them to the compiler that reads it\n", r.Emit)
	}
	return product, err
}

func (d *Driver) runToolchain(ctx context.Context, r *Request, result *frontend.Result, tools *toolchain.Toolchain, job *toolchain.Job) (*toolchain.Product, error) {
	o, err := r.Options(frontend.Object)
	if err != nil {
		return nil, err
	}
	job.Kind, job.Name = toolchain.Kind(r.Emit), r.Name
	job.Optimize, job.Small, job.Debug = r.optimizes(), r.isSmall(), r.hasDebugInfo()
	job.Freestanding, job.Sanitize = o.Freestanding, string(r.Sanitize)
	job.Includes, job.Defines = r.Includes, definitions(o.Defines)
	job.Shims, job.Files, job.OwnFlags = result.Shims, r.Files, r.flagsByFile(result.Shims)
	job.Libraries, job.LibraryDirs = slices.Concat(r.Libraries, result.Libraries), r.LibraryDirs
	job.RunPath, job.LinkerScript, job.LdFlags = r.Local, r.LinkerScript, r.LdFlags
	for _, s := range symbols(result.Program, ir.Export) {
		job.Exports = append(job.Exports, s.name)
	}
	if lacksEntry(job, tools) {
		return nil, errors.New("a freestanding program needs somewhere to start: write `export def _start()`, " +
			"give --linker-script, or use --emit obj")
	}
	d.enter("compile")
	if d.Watcher != nil {
		job.Progress, job.Linking = d.Watcher.Units, func() { d.enter("final link") }
	}
	product, err := tools.Build(ctx, job)
	if err != nil {
		return nil, d.explain(err, r, result.Program)
	}
	return product, nil
}

// lacksEntry spots the program that a linker would, with only a warning, turn into an empty file.
func lacksEntry(job *toolchain.Job, tools *toolchain.Toolchain) bool {
	return job.Freestanding && job.Kind == toolchain.Executable && tools.Target.Arch != "wasm32" &&
		job.LinkerScript == "" && len(job.Files)+len(job.LdFlags) == 0 && !slices.Contains(job.Exports, "_start")
}

type symbol struct {
	name string
	pos  source.Pos
}

func symbols(p *ir.Program, linkage ir.Linkage) []symbol {
	var list []symbol
	for _, f := range p.Funcs {
		if f.SymbolLinkage() == linkage {
			list = append(list, symbol{f.Name, f.Pos})
		}
	}
	for _, g := range p.Globals {
		if g.Linkage == linkage {
			list = append(list, symbol{g.Name, g.Pos})
		}
	}
	return list
}
