package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/backend/c"
	"github.com/viper/viper/internal/backend/llvm"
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
	return toolchain.Find(ctx, d.Cache, t, r.backend(), r.CC)
}

// Translate turns a compiled program into a file in the empty folder work.
func (d *Driver) Translate(ctx context.Context, r *Request, result *frontend.Result, tools *toolchain.Toolchain, work string) (*toolchain.Product, error) {
	language := r.Emit
	if tools != nil {
		language = Emit(tools.Backend)
	}
	code, err := Guard(ctx, func() ([]byte, error) { return generate(result.Program, language, r.Release) })
	if err != nil {
		return nil, err
	}
	product := &toolchain.Product{Path: filepath.Join(work, "output")}
	if tools == nil {
		err = os.WriteFile(product.Path, code, 0o600)
	} else {
		product, err = d.runToolchain(ctx, r, result, tools, &toolchain.Job{Work: work, Code: code})
	}
	if err == nil && r.Emit.IsText() && r.Emit != EmitIR && len(result.Shims) > 0 {
		product.Warnings += fmt.Sprintf("viper: warning: --emit %s leaves out the wrappers of C headers' inline functions; --emit obj includes them\n", r.Emit)
	}
	return product, err
}

func generate(p *ir.Program, language Emit, release bool) ([]byte, error) {
	var code bytes.Buffer
	var err error
	switch language {
	case EmitLLVM:
		err = llvm.Emit(&code, p, llvm.Options{Debug: !release, Optimize: release})
	case EmitC:
		err = c.Emit(&code, p, c.Options{Debug: !release})
	default:
		err = ir.Print(&code, p)
	}
	return code.Bytes(), err
}

func (d *Driver) runToolchain(ctx context.Context, r *Request, result *frontend.Result, tools *toolchain.Toolchain, job *toolchain.Job) (*toolchain.Product, error) {
	o, err := r.Options(frontend.Object)
	if err != nil {
		return nil, err
	}
	job.Kind, job.Name = toolchain.Kind(r.Emit), r.Name
	job.Optimize, job.Freestanding, job.Sanitize = r.Release, o.Freestanding, string(r.Sanitize)
	job.Includes, job.Defines = r.Includes, definitions(o.Defines)
	job.Shims, job.Files = result.Shims, r.Files
	job.Libraries, job.LibraryDirs = slices.Concat(r.Libraries, result.Libraries), r.LibraryDirs
	job.RunPath, job.LinkerScript = r.Local, r.LinkerScript
	for _, s := range symbols(result.Program, ir.Export) {
		job.Exports = append(job.Exports, s.name)
	}
	if lacksEntry(job, tools) {
		return nil, errors.New("a freestanding program needs somewhere to start: write `export def _start()`, " +
			"give --linker-script, or use --emit obj")
	}
	product, err := tools.Build(ctx, job)
	if err != nil {
		return nil, d.explain(err, result.Program)
	}
	return product, nil
}

// lacksEntry spots the program that a linker would, with only a warning, turn into an empty file.
func lacksEntry(job *toolchain.Job, tools *toolchain.Toolchain) bool {
	return job.Freestanding && job.Kind == toolchain.Executable && tools.Target.Arch != "wasm32" &&
		job.LinkerScript == "" && len(job.Files) == 0 && !slices.Contains(job.Exports, "_start")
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
