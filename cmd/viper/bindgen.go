package main

import (
	"bytes"
	"cmp"
	"path/filepath"

	"github.com/viper/viper/internal/bindgen"
)

type bindgenCommand struct {
	Lang   string `required:"" enum:"c,go,python" placeholder:"c|go|python" help:"The language that will call the library."`
	Output string `short:"o" default:"-" placeholder:"OUT" predictor:"file" help:"Write this file instead of stdout."`
	Name   string `placeholder:"NAME" help:"The library's name, as in libNAME.so. The default is the program's."`
	program
}

func (*bindgenCommand) Help() string {
	return `The bindings cover the exported functions and classes, and the records. Build the library itself with --emit lib or
--emit shared. With -o NAME.py, the module's types are written to NAME.pyi.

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
	library := bindgen.Library{
		Name: cmp.Or(c.Name, found.Name), Target: t,
		Types: result.Types, Exports: result.Exports, Classes: result.Classes, Exceptions: result.Exceptions(),
	}
	outputs := []*bindingsFile{{path: c.Output, lang: c.Lang}}
	if c.Lang == "python" && filepath.Ext(c.Output) == ".py" {
		outputs = append(outputs, &bindingsFile{path: c.Output + "i", lang: bindgen.PythonStub})
	}
	for _, output := range outputs {
		if err := bindgen.Generate(&output.text, output.lang, library); err != nil {
			return err
		}
		if err := refuseInput(output.path, result.Inputs); err != nil {
			return err
		}
	}
	for _, output := range outputs {
		if err := writeOutput(output.path, output.text.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

type bindingsFile struct {
	path, lang string
	text       bytes.Buffer
}
