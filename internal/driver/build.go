package driver

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/cover"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/toolchain"
)

// Artifact is a finished output.
type Artifact struct {
	Path          string   // in the cache
	ImportLibrary string   // of a DLL, likewise
	Inputs        []string // the absolute paths of the files that it was made from
	Tests         []string
	Coverage      *cover.Map // if the request asks for it
	// Incomplete says that a tool may have read more than Inputs.
	Incomplete bool
}

// record is what the cache holds for a request: its latest output, and what must be true to use that again.
type record struct {
	Output        string
	ImportLibrary string // or empty
	Tests         []string
	Coverage      *cover.Map
	Inputs        inputs
	// The warnings, to be printed again.
	Plain, Coloured string
}

// compilerIdentity changes with every build of the compiler, which holds the standard library too.
var compilerIdentity = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	return Version() + " " + cache.Stamp(path), err
})

// Build makes what a request asks for, or finds it in the cache. Either way it prints the warnings.
func (d *Driver) Build(ctx context.Context, r *Request) (*Artifact, error) {
	o, err := r.Options(frontend.Executable)
	if err != nil {
		return nil, err
	}
	o.Goal = r.goal(o.Freestanding)
	if err := r.validate(o.Freestanding); err != nil {
		return nil, err
	}
	tools, err := d.Toolchain(ctx, r)
	if err != nil {
		return nil, err
	}
	key, cacheable := d.keyOf(ctx, r, o, tools)
	var rec record
	if cacheable && d.Cache.Get(key, &rec) && rec.Inputs.unchanged() && rec.isKept(d.Cache) {
		if d.Colour {
			fmt.Fprint(d.Stderr, rec.Coloured)
		} else {
			fmt.Fprint(d.Stderr, rec.Plain)
		}
	} else {
		if rec, err = d.build(ctx, r, o, tools); err != nil {
			return nil, err
		}
		if cacheable && !rec.Inputs.unsettled && !rec.Inputs.incomplete {
			d.Cache.Put(key, &rec)
		}
	}
	artifact := &Artifact{Path: d.Cache.Path(rec.Output), Inputs: rec.Inputs.paths(), Tests: rec.Tests, Coverage: rec.Coverage, Incomplete: rec.Inputs.incomplete}
	if rec.ImportLibrary != "" {
		artifact.ImportLibrary = d.Cache.Path(rec.ImportLibrary)
	}
	return artifact, nil
}

func (r *record) isKept(c *cache.Cache) bool {
	return c.Has(r.Output) && (r.ImportLibrary == "" || c.Has(r.ImportLibrary))
}

// keyOf includes the working folder, since the request's paths may be relative.
func (d *Driver) keyOf(ctx context.Context, r *Request, o frontend.Options, tools *toolchain.Toolchain) (key string, ok bool) {
	compiler, err := compilerIdentity()
	folder, err2 := os.Getwd()
	if tools == nil {
		// Text needs no compiler, but its headers do. If there is none, the cimport reports it.
		tools, _ = toolchain.FindForHeaders(ctx, d.Cache, o.Target, o.Compiler)
	}
	identity := ""
	if tools != nil {
		identity = tools.Identity()
	}
	return cache.Key(compiler, identity, folder, *r, d.UnitSize), err == nil && err2 == nil
}

func (d *Driver) build(ctx context.Context, r *Request, o frontend.Options, tools *toolchain.Toolchain) (record, error) {
	d.Cache.Trim()
	work, err := d.Cache.Work()
	if err != nil {
		return record{}, err
	}
	defer func() { _ = os.RemoveAll(work) }() // Trim gets what is left
	start, err := os.Stat(work)
	if err != nil {
		return record{}, err
	}

	result, err := d.Compile(ctx, o)
	if err != nil {
		return record{}, err
	}
	if err := d.Report(result.Files, result.Diagnostics); err != nil {
		return record{}, err
	}
	product, err := d.Translate(ctx, r, result, tools, work)
	if err != nil {
		return record{}, err
	}
	d.enter("save")
	fmt.Fprint(d.Stderr, product.Warnings)

	rendered := func(colour bool) string {
		var text strings.Builder
		_ = diag.Render(&text, result.Files, result.Diagnostics, colour) // to memory
		return text.String() + product.Warnings
	}
	rec := record{Tests: result.Tests, Coverage: result.Coverage, Plain: rendered(false), Coloured: rendered(true)}
	rec.Inputs = snapshot(slices.Concat(result.Inputs, product.Inputs), slices.Concat(result.Absent, product.Absent), result.Files, start.ModTime())
	rec.Inputs.incomplete = product.Incomplete
	rec.Output, err = d.Cache.Keep(product.Path)
	if err == nil && ospath.Exists(product.ImportLibrary) { // a linker may make none for a DLL without exports
		rec.ImportLibrary, err = d.Cache.Keep(product.ImportLibrary)
	}
	return rec, err
}
