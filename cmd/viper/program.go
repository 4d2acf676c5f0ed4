package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/project"
)

// program is the argument that names a program, with the flags that say what it means.
type program struct {
	File string `arg:"" default:"." predictor:"source" help:"A .vp file or a project's folder. The default is this folder."`
	driver.Source
}

// linked is a program with all that it takes to make an executable of it.
type linked struct {
	program
	Files []string `arg:"" optional:"" name:"more" sep:"none" predictor:"file" help:"Further .c, .S, .s, .o and .a files to link in."`
	driver.Code
	driver.Linking
	Timings bool `help:"Show how long each stage of the build took."`
}

// open reads the project, finds its packages, and opens the cache. The request has no root yet.
func (p *program) open(s *session) (*project.Project, *driver.Request, error) {
	r := &driver.Request{Source: p.Source}
	found, err := p.openFor(s, r, r.ReadAs)
	return found, r, err
}

func (l *linked) open(s *session, emit driver.Emit) (*project.Project, *driver.Request, error) {
	r := &driver.Request{Source: l.Source, Files: l.Files, Code: l.Code, Linking: l.Linking, Emit: emit}
	found, err := l.openFor(s, r, r.BuildAs)
	return found, r, err
}

// openFor has the project's settings applied to a request.
func (p *program) openFor(s *session, r *driver.Request, apply func(context.Context, *project.Project) error) (*project.Project, error) {
	found, err := project.Open(p.File)
	if err != nil {
		return nil, err
	}
	err = found.Resolve(s.ctx, os.Stderr)
	for _, warning := range found.Warnings {
		fmt.Fprintln(os.Stderr, warning)
	}
	if err != nil {
		return nil, err
	}
	if err := apply(s.ctx, found); err != nil {
		return nil, err
	}
	p.Target = r.Target // so that p.Machine is the project's
	return found, s.openCache()
}

// build makes what a request asks for, and shows how that goes.
func (l *linked) build(s *session, r *driver.Request) (*driver.Artifact, error) {
	progress := newProgress(s.driver.Stderr, time.Now)
	if canRedraw(os.Stderr) {
		go progress.animate()
	}
	defer progress.finish()
	watched := *s.driver
	watched.Stderr, watched.Watcher = progress, progress
	artifact, err := watched.Build(s.ctx, r)
	if err == nil && l.Timings {
		progress.finish()
		progress.printTimings()
	}
	return artifact, err
}

// check runs the front end for its diagnostics and declarations, and prints nothing of them.
func (p *program) check(s *session) (*project.Project, *frontend.Result, error) {
	found, r, err := p.open(s)
	if err != nil {
		return nil, nil, err
	}
	if r.Root, err = found.Root(); err != nil {
		return nil, nil, err
	}
	o, err := r.Options(frontend.Check)
	if err != nil {
		return nil, nil, err
	}
	result, err := s.driver.Compile(s.ctx, o)
	return found, result, err
}

// standardStream is the name of a file that stands for stdin or stdout.
const standardStream = "-"

// refuseInput keeps an output from replacing a file that it was made from, or any Viper source.
func refuseInput(path string, inputs []string) error {
	output, err := os.Stat(path)
	if err != nil || path == standardStream {
		return nil
	}
	if output.IsDir() {
		return fmt.Errorf("cannot write %s, which is a folder: name a file with -o", path)
	}
	isOutput := func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, output)
	}
	if filepath.Ext(path) == ".vp" || slices.ContainsFunc(inputs, isOutput) {
		return fmt.Errorf("the output would replace the source %s: name another file with -o", path)
	}
	return nil
}

// writeOutput replaces a file whole, and makes its folder if need be.
func writeOutput(path string, data []byte, mode os.FileMode) error {
	if path == standardStream {
		_, err := os.Stdout.Write(data)
		return err
	}
	folder := ospath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if folder != filepath.Dir(path) { // it goes up from a link, and the temporary file must be made in the same place
		path = filepath.Join(ospath.Real(folder), filepath.Base(path))
	}
	return atomicfile.Write(path, data, mode)
}
