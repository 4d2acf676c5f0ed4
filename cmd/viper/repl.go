package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/term"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/repl"
	"github.com/viper/viper/internal/target"
)

type replCommand struct {
	Folder   string   `arg:"" default:"." predictor:"folder" help:"The project or the folder whose modules may be imported. The default is this folder."`
	Includes []string `name:"include" short:"I" sep:"none" placeholder:"DIR" predictor:"folder" help:"Also look for modules and C headers in DIR."`
	Defines  []string `name:"define" short:"D" sep:"none" placeholder:"NAME=VALUE" help:"Define a compile-time constant; NAME alone is 1."`
}

func (*replCommand) Help() string {
	return `Expressions print their values, and definitions last. An entry that fails changes no variable.
Ctrl-C stops an entry, and Ctrl-D ends the session.

Examples:

    viper repl
    echo '2 ** 10' | viper repl`
}

func (c *replCommand) Run(s *session) error {
	options, err := c.options(s)
	if err != nil {
		return err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	isInteractive := term.IsTerminal(int(os.Stdin.Fd()))
	if isInteractive {
		fmt.Fprintf(os.Stderr, "Viper %s. Ctrl-D ends the session.\n", driver.Version())
	}
	prompt, err := repl.New(repl.Config{
		Options: options, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Colour: s.driver.Colour,
		Interactive: isInteractive, Editing: isInteractive && canRedraw(os.Stdout), History: historyFile(),
		Interrupts: interrupts, ReportFault: reportFault,
	})
	if err != nil {
		return err
	}
	defer func() { _ = prompt.Close() }()
	go closeWhenEnded(prompt)

	status, err := prompt.Run()
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func (c *replCommand) options(s *session) (frontend.Options, error) {
	p := program{File: c.Folder, Source: driver.Source{Includes: c.Includes, Defines: c.Defines}}
	found, r, err := p.open(s)
	if err != nil {
		return frontend.Options{}, err
	}
	if found.File != "" {
		return frontend.Options{}, errors.New("repl takes a folder: start it there, and import the module")
	}
	r.Root = ospath.Join(found.SourceDir, "<prompt>.vp")
	// The interpreter has the C library of 64-bit Linux, whatever the machine or the project's target.
	r.Target, r.Freestanding, r.CPU, r.CodeModel, r.Features = "x86_64-linux-gnu", false, "", "", nil
	if host := target.Host(); host.OS == "linux" && host.PointerSize == 8 {
		r.Target = host.Triple
	}
	options, err := r.Options(frontend.Executable)
	options.CacheDir = s.driver.Cache.Headers()
	return options, err
}

// historyFile returns "" if there is no place for one.
func historyFile() string {
	if path, isSet := os.LookupEnv("VIPER_HISTORY"); isSet {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".viper_history")
}

// closeWhenEnded restores the terminal at a signal that ends the process, which Ctrl-C does not.
func closeWhenEnded(prompt *repl.Prompt) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, slices.DeleteFunc(endingSignals(), func(s os.Signal) bool { return s == os.Interrupt })...)
	received, _ := (<-signals).(syscall.Signal)
	_ = prompt.Close()
	os.Exit(128 + int(received))
}
