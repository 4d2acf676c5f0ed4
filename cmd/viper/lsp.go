package main

import (
	"io"
	"os"
	"runtime"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/lsp"
)

type lspCommand struct {
	driver.Source
	Stdio bool `hidden:"" help:"Some editors pass this. There is no other transport."`
}

func (*lspCommand) Help() string {
	return `An editor starts this, and speaks the Language Server Protocol on stdin and stdout.

Examples:

    viper lsp
    viper lsp --target thumbv7em-none-eabi -D BOARD=2`
}

func (c *lspCommand) Run(s *session) error {
	if err := s.openCache(); err != nil {
		return err
	}
	// Each edit leaves a compilation as garbage over a small heap, which tuneCollector would keep tight at twice the
	// cost in time. This is never touched, so it takes no memory, but it spaces the collections out.
	ballast := make([]byte, 256<<20)
	defer runtime.KeepAlive(ballast)
	streams := struct {
		io.ReadCloser
		io.Writer
	}{os.Stdin, os.Stdout}
	return lsp.Serve(s.ctx, streams, s.driver, c.Source)
}
