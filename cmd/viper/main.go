// Viper compiles, runs, tests and formats programs in the Viper language.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
)

type commands struct {
	Run        runCommand        `cmd:"" help:"Build a program and run it."`
	Build      buildCommand      `cmd:"" help:"Build a program, an object or a library."`
	Check      checkCommand      `cmd:"" help:"Report errors and warnings without building."`
	Test       testCommand       `cmd:"" help:"Run the test_* functions."`
	Bench      benchCommand      `cmd:"" help:"Time the bench_* functions."`
	Debug      debugCommand      `cmd:"" help:"Build a program and start gdb on it."`
	Repl       replCommand       `cmd:"" help:"Try Viper a line at a time."`
	Doc        docCommand        `cmd:"" help:"Write pages of documentation, or print one entry."`
	Fmt        fmtCommand        `cmd:"" help:"Format source files."`
	Layout     layoutCommand     `cmd:"" help:"Show where the bytes and bits of records go."`
	Bindgen    bindgenCommand    `cmd:"" help:"Write C, Go or Python bindings for a library."`
	Lsp        lspCommand        `cmd:"" help:"Serve an editor, as a language server."`
	Init       initCommand       `cmd:"" help:"Start a project."`
	Add        addCommand        `cmd:"" help:"Add a package to the project."`
	Remove     removeCommand     `cmd:"" help:"Remove a package from the project."`
	Update     updateCommand     `cmd:"" help:"Fetch what the packages' branches and tags now hold, and lock it."`
	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete viper's commands."`
	Version    versionCommand    `cmd:"" help:"Show the version, the C compiler, the cache and the targets."`
}

const description = `Viper is a systems language with Python's syntax and C's data.

Examples:

    viper run hello.vp
    viper build --release server.vp -o server
    viper init tool && viper test tool`

// The exit statuses, besides that of a program that was run.
const (
	failed      = 1
	faulted     = 2
	interrupted = 130
)

// exitStatus ends the command with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// session is what every command is given.
type session struct {
	ctx       context.Context // ends at Ctrl-C
	arguments []string        // those after -- in viper run and viper debug
	driver    *driver.Driver
}

func main() {
	tuneCollector(os.Args[1:])
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) (status int) {
	s := &session{ctx: untilInterrupted(), driver: &driver.Driver{Stderr: os.Stderr, Colour: wantsColour(os.Stderr), Verify: verifying()}}
	defer func() {
		if p := recover(); p != nil {
			status = report(driver.Recovered(p))
		}
		if s.driver.Cache != nil {
			s.driver.Cache.Close()
		}
	}()

	switch dashes := slices.Index(args, "--"); {
	case len(args) == 0 || args[0] == "help":
		args = append(slices.Clone(args[min(len(args), 1):]), "--help")
	case args[0] == "--version":
		args = []string{"version"}
	case (args[0] == "run" || args[0] == "debug") && dashes >= 0:
		args, s.arguments = args[:dashes], args[dashes+1:]
	}
	parser := kong.Must(&commands{}, kong.Name("viper"), kong.Description(description), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	completeIfAsked(parser)
	command, err := parser.Parse(driver.LongPthread(args))
	if err != nil {
		return report(usageError(err, args))
	}
	return report(command.Run(s))
}

// endingSignals leaves out those that are ignored, as under nohup, so that a program that is run ignores them too.
func endingSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

// untilInterrupted gives a command time to clean up after a signal. Should it be stuck, a later one ends it outright.
func untilInterrupted() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })
	return ctx
}

func usageError(err error, args []string) error {
	if strings.HasSuffix(args[0], ".vp") {
		return fmt.Errorf("a command comes first, as in `viper run %s`", args[0])
	}
	help := "viper --help"
	if bad, ok := errors.AsType[*kong.ParseError](err); ok && bad.Context != nil && bad.Context.Selected() != nil {
		help = "viper " + bad.Context.Selected().Name + " --help"
	}
	return fmt.Errorf("%w\nSee `%s`", err, help)
}

// report prints what has not been printed of an error, and returns the exit status.
func report(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if fault, ok := errors.AsType[*driver.Fault](err); ok {
		reportFault(fault)
		return faulted
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return interrupted
	case !errors.Is(err, driver.ErrReported):
		fmt.Fprintf(os.Stderr, "viper: error: %v\n", err)
	}
	return failed
}

func reportFault(fault *driver.Fault) {
	const shortLines = 4
	lines := strings.Split(fault.Error(), "\n")
	if !verifying() {
		lines = lines[:min(len(lines), shortLines)]
	}
	fmt.Fprintf(os.Stderr, "viper: %s\nThis is a fault in viper %s, not in your program. Please report it, with the program, at\n"+
		"https://github.com/viper/viper/issues (VIPER_VERIFY=1 shows more).\n", strings.Join(lines, "\n"), driver.Version())
	if verifying() {
		fmt.Fprint(os.Stderr, fault.Stack)
	}
}

func verifying() bool { return os.Getenv("VIPER_VERIFY") != "" && os.Getenv("VIPER_VERIFY") != "0" }

func canRedraw(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func wantsColour(f *os.File) bool { return canRedraw(f) && os.Getenv("NO_COLOR") == "" }

// openCache is for the commands that compile; the others leave no trace on the disk.
func (s *session) openCache() (err error) {
	if size := os.Getenv("VIPER_UNIT_SIZE"); size != "" {
		s.driver.UnitSize, err = strconv.Atoi(size)
		if err != nil || s.driver.UnitSize <= 0 {
			return fmt.Errorf("VIPER_UNIT_SIZE must be a positive number, not %q", size)
		}
	}
	s.driver.Cache, err = cache.Open()
	return err
}
