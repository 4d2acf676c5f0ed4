package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
)

// Config describes a prompt.
type Config struct {
	// Options must have a Target of 64-bit Linux. Root is a file that need not exist, in the folder of the user's modules.
	Options frontend.Options

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Colour         bool
	// Interactive says that a person types Stdin. Editing says that the process's own streams are a terminal to edit lines on.
	Interactive, Editing bool
	History              string // the file of edited lines, or ""

	// Interrupts has a value for each Ctrl-C.
	Interrupts <-chan os.Signal
	// ReportFault shows a fault of the compiler's own, after which the prompt goes on.
	ReportFault func(*driver.Fault)
}

// Prompt reads entries and runs them.
type Prompt struct {
	config  Config
	input   *input
	session *session
}

// New returns a prompt, which must be closed.
func New(config Config) (*Prompt, error) {
	in := &input{isInteractive: config.Interactive, reader: bufio.NewReader(config.Stdin), prompts: config.Stderr}
	system, err := newSystem(in, config.Stdout, config.Stderr)
	if err != nil {
		return nil, err
	}
	if config.Editing {
		in.editor = newEditor(config.History)
	}
	r := reporter{stderr: config.Stderr, colour: config.Colour, warned: map[string]bool{}}
	return &Prompt{config, in, newSession(config.Options, system, r)}, nil
}

// Close restores the terminal. It may be called while Run waits.
func (p *Prompt) Close() error {
	if p.input.editor == nil {
		return nil
	}
	return p.input.editor.close()
}

// Run goes on until the input ends or an entry calls exit. The status is that of exit, or else 1 if an entry that no
// person typed has failed.
func (p *Prompt) Run() (status int, err error) {
	defer p.session.system.settle(true)
	for {
		var text string
		err := p.interruptibly(func(ctx context.Context) (err error) {
			text, err = p.input.readEntry(ctx)
			return err
		})
		isOver := errors.Is(err, io.EOF)
		switch {
		case isOver:
			err = p.interruptibly(p.session.finish)
		case err == nil:
			err = p.interruptibly(func(ctx context.Context) error { return p.session.enter(ctx, text) })
		case !errors.Is(err, context.Canceled):
			return 0, fmt.Errorf("cannot read stdin: %w", err)
		}
		if exit, ok := errors.AsType[*exitError](err); ok {
			if isOver {
				return max(status, exit.status), nil
			}
			return exit.status, nil
		}
		p.explain(err)
		if err != nil && !p.config.Interactive {
			status = 1
		}
		if isOver {
			return status, nil
		}
	}
}

// interruptibly runs an action, whose context ends at Ctrl-C.
func (p *Prompt) interruptibly(action func(context.Context) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		select {
		case <-p.config.Interrupts:
			cancel()
		case <-ctx.Done():
		}
	}()
	err := action(ctx)
	cancel()
	<-watched
	return err
}

// explain shows what has not been shown of an entry's error.
func (p *Prompt) explain(err error) {
	fault, isFault := errors.AsType[*driver.Fault](err)
	switch {
	case err == nil, errors.Is(err, errFailed):
	case errors.Is(err, context.Canceled):
		_, _ = fmt.Fprintln(p.config.Stderr, "KeyboardInterrupt")
	case isFault:
		p.config.ReportFault(fault)
	default:
		p.session.say(diag.Error, err.Error())
	}
}
