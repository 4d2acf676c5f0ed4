package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/layoutview"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/toolchain"
	"github.com/viper/viper/internal/types"
)

type layoutCommand struct {
	JSON bool `name:"json" xor:"form" help:"Print JSON."`
	SVG  bool `name:"svg" xor:"form" help:"Print a diagram of bytes and bits."`
	program
	Types []string `arg:"" optional:"" name:"type" sep:"none" help:"The types to show. The default is all that the file declares."`
}

func (*layoutCommand) Help() string {
	return `The file may also be a C header, by its path or as #include would find it.

Examples:

    viper layout packet.vp
    viper layout packet.vp Ipv4Header --svg > ipv4.svg
    viper layout netinet/tcp.h tcphdr --json`
}

func (c *layoutCommand) Run(s *session) error {
	var list []types.Type
	methods := func(*types.Record) []string { return nil }
	if filepath.Ext(c.File) == ".h" {
		r, err := c.openHeader(s)
		if err != nil {
			return err
		}
		if list, err = driver.Guard(s.ctx, func() ([]types.Type, error) { return c.fromHeader(s, r) }); err != nil {
			return err
		}
	} else {
		_, result, err := c.check(s)
		if err != nil {
			return err
		}
		if err := s.driver.Report(result.Files, result.Diagnostics); err != nil {
			return err
		}
		if list, err = c.choose(result.Types); err != nil {
			return err
		}
		methods = result.Methods
	}
	t, err := c.Machine() // only now, since the project may name one
	if err != nil {
		return err
	}
	view := layoutview.Table
	switch {
	case c.JSON:
		view = layoutview.JSON
	case len(list) == 0:
		return fmt.Errorf("%s declares no record or enum to show; a generic one has no layout of its own", c.File)
	case c.SVG:
		view = layoutview.SVG
	}
	var text bytes.Buffer
	if err := view(&text, t, list, methods); err != nil {
		return err
	}
	return writeOutput(standardStream, text.Bytes(), 0)
}

func (c *layoutCommand) choose(declared []types.Type) ([]types.Type, error) {
	if len(c.Types) == 0 {
		return declared, nil
	}
	var names []string
	for _, t := range declared {
		names = append(names, t.String())
	}
	var chosen []types.Type
	for _, name := range c.Types {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, c.unknown(name, names)
		}
		chosen = append(chosen, declared[i])
	}
	return chosen, nil
}

func (c *layoutCommand) unknown(name string, names []string) error {
	if likely := diag.Suggest(name, names); likely != "" && likely != name {
		return fmt.Errorf("%s has no record or enum '%s'; did you mean '%s'?", c.File, name, likely)
	}
	return fmt.Errorf("%s has no record or enum '%s'", c.File, name)
}

// openHeader gives a header the settings of the project that it is in. One that must be searched for has only the flags.
func (c *layoutCommand) openHeader(s *session) (*driver.Request, error) {
	if !ospath.Exists(c.File) {
		return &driver.Request{Source: c.Source}, s.openCache()
	}
	_, r, err := c.open(s)
	return r, err
}

func (c *layoutCommand) fromHeader(s *session, r *driver.Request) ([]types.Type, error) {
	o, err := r.Options(frontend.Check)
	if err != nil {
		return nil, err
	}
	o.Compiler.Backend = toolchain.Auto
	request := cimport.Request{
		Header: c.File, From: ".", Includes: o.Includes, Defines: o.Defines, Target: o.Target,
		Compiler: o.Compiler, CacheDir: s.driver.Cache.Headers(), Search: o.Packages.HeaderSearch,
	}
	if _, err := os.Stat(c.File); err == nil {
		request.From, request.Header = ospath.Dir(c.File), filepath.Base(c.File)
	}
	header, err := cimport.Import(request)
	if err != nil {
		return nil, err
	}
	if len(c.Types) == 0 {
		return header.Types(), nil
	}
	var chosen []types.Type
	for _, name := range c.Types {
		found, err := headerType(header, name)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, c.unknown(name, slices.DeleteFunc(slices.Clone(header.Names()), func(other string) bool {
				record, _ := headerType(header, other) // what cannot be shown is not worth suggesting
				return record == nil
			}))
		}
		chosen = append(chosen, found)
	}
	return chosen, nil
}

// headerType looks past a function that has the name of a tag, as stat does.
func headerType(header *cimport.Header, name string) (types.Type, error) {
	var firstErr error
	for _, prefix := range []string{"", "struct_", "union_"} {
		decl, err := header.Lookup(prefix + name)
		if firstErr == nil {
			firstErr = err
		}
		if named, ok := decl.(*cimport.TypeName); ok {
			record, ok := named.Type.(*types.Record)
			if !ok {
				return nil, fmt.Errorf("'%s' is %s, not a struct or a union", name, named.Type)
			}
			if record.Opaque {
				return nil, fmt.Errorf("the header declares '%s' but does not define it", name)
			}
			return record, nil
		}
	}
	return nil, firstErr
}
