package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/toolchain"
)

type runCommand struct{ linked }

func (*runCommand) Help() string {
	return `Arguments after -- go to the program, whose exit status is passed on. An unchanged program is not built again.

Examples:

    viper run hello.vp
    viper run --release count.vp -- words.txt
    viper run --leaks -D VERBOSE=1 myproject`
}

func (c *runCommand) Run(s *session) error {
	found, r, err := c.open(s, driver.EmitExecutable)
	if err != nil {
		return err
	}
	if r.Root, err = found.Program(); err != nil {
		return err
	}
	launcher, err := s.launcher(r)
	if err != nil {
		return err
	}
	artifact, err := c.buildToRun(s, r)
	if err != nil {
		return err
	}
	// The program decides for itself what Ctrl-C does.
	cmd := launcher.Command(context.WithoutCancel(s.ctx), artifact.Path, s.arguments...)
	if launcher.Emulator == nil {
		cmd.Args[0] = found.Name
	}
	mustOutlast := s.driver.Cache.Temporary || launcher.NeedsParent // a temporary cache is removed afterwards
	if !mustOutlast {
		become(cmd)
	}
	return runAttached(cmd)
}

// launcher finds what runs a request's programs.
func (s *session) launcher(r *driver.Request) (*toolchain.Launcher, error) {
	t, err := r.Machine()
	if err != nil {
		return nil, err
	}
	return toolchain.FindLauncher(s.ctx, t, r.LibraryDirs)
}

// buildToRun builds an executable in the cache.
func (l *linked) buildToRun(s *session, r *driver.Request) (*driver.Artifact, error) {
	r.Local = len(r.LibraryDirs) > 0
	artifact, err := l.build(s, r)
	if err != nil {
		return nil, err
	}
	return artifact, s.ctx.Err()
}

// runAttached runs a program on this one's streams, and ends as it does. The terminal sends it Ctrl-C itself.
func runAttached(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, endingSignals()...)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start the program: %w", err)
	}
	go func() {
		for received := range signals {
			if received != os.Interrupt {
				_ = cmd.Process.Signal(received) // it may have ended
			}
		}
	}()
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return exitStatus(128 + int(status.Signal()))
		}
		return exitStatus(exit.ExitCode())
	}
	return err
}
