package main

import (
	"bytes"
	"cmp"

	"github.com/viper/viper/internal/bindgen"
)

type bindgenCommand struct {
	Lang   string `required:"" enum:"c,go,python" placeholder:"c|go|python" help:"The language that will call the library."`
	Output string `short:"o" default:"-" placeholder:"OUT" predictor:"file" help:"Write this file instead of stdout."`
	Name   string `placeholder:"NAME" help:"The library's name, as in libNAME.so. The default is the program's."`
	program
}

func (*bindgenCommand) Help() string {
	return `The bindings cover the exported functions and the records. Build the library itself with --emit lib or --emit shared.

Examples:

    viper bindgen geometry.vp --lang c -o geometry.h
    viper bindgen geometry.vp --lang python -o geometry.py`
}

func (c *bindgenCommand) Run(s *session) error {
	found, result, err := c.check(s)
	if err != nil {
		return err
	}
	if err := s.driver.Report(result.Files, result.Diagnostics); err != nil {
		return err
	}
	t, err := c.Machine()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	library := bindgen.Library{Name: cmp.Or(c.Name, found.Name), Target: t, Types: result.Types, Exports: result.Exports}
	if err := bindgen.Generate(&text, c.Lang, library); err != nil {
		return err
	}
	if err := refuseInput(c.Output, result.Inputs); err != nil {
		return err
	}
	return writeOutput(c.Output, text.Bytes(), 0o666)
}
