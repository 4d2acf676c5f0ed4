package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/editors/gdb"
	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/target"
)

type debugCommand struct {
	Test     string       `short:"k" placeholder:"TEXT" help:"Debug the test of this name, or the only one whose name contains TEXT."`
	GdbFlags driver.Words `name:"gdb" placeholder:"FLAG" help:"Give gdb one more argument, such as -tui or -ex=run."`
	Printers bool         `help:"Build nothing, and print the script that teaches gdb Viper's values."`
	linked
}

func (*debugCommand) Help() string {
	return `gdb starts with Viper's printers loaded, and waits for 'run'. Arguments after -- go to the program.

Examples:

    viper debug
    viper debug count.vp -- words.txt
    viper debug -k test_parse
    viper debug count.vp --gdb '-ex=break count.vp:12' --gdb -ex=run
    viper debug --printers > viper.py`
}

func (c *debugCommand) Run(s *session) error {
	if c.Printers {
		_, err := fmt.Print(gdb.Script)
		return err
	}
	found, r, err := c.open(s, driver.EmitExecutable)
	if err != nil {
		return err
	}
	r.Debug = true
	t, err := r.Machine()
	if err != nil {
		return err
	}
	if t != target.Host() {
		return fmt.Errorf("gdb cannot run a program for %s here: use `viper build`, and a gdb for that target", t)
	}
	debugger, err := exec.LookPath("gdb")
	if err != nil {
		return errors.New("`viper debug` needs gdb: install it")
	}
	launcher, err := s.launcher(r)
	if err != nil {
		return err
	}
	command, err := c.buildDebuggee(s, found, r)
	if err != nil {
		return err
	}
	script, err := keepScript(s.driver.Cache)
	if err != nil {
		return err
	}
	cmd := exec.Command(debugger, slices.Concat(gdbSetUp(script, r), c.GdbFlags, []string{"--args"}, command, s.arguments)...)
	cmd.Env = append(os.Environ(), launcher.Environment...)
	if !s.driver.Cache.Temporary { // or it must be removed afterwards
		become(cmd)
	}
	return runAttached(cmd)
}

// buildDebuggee returns the command that runs the program, or the chosen test.
func (c *debugCommand) buildDebuggee(s *session, found *project.Project, r *driver.Request) (command []string, err error) {
	if c.Test != "" {
		return c.buildTest(s, found, r)
	}
	if found.IsLibrary {
		return nil, fmt.Errorf("%s is a library, so it has no program to debug: name one of its tests with -k", found.Name)
	}
	if r.Root, err = found.Program(); err != nil {
		return nil, err
	}
	artifact, err := c.buildToRun(s, r)
	if err != nil {
		return nil, err
	}
	return []string{artifact.Path}, nil
}

// builtTest is a test, with the command that runs it.
type builtTest struct {
	file, name string
	command    []string
}

func (c *debugCommand) buildTest(s *session, found *project.Project, r *driver.Request) (command []string, err error) {
	files, err := found.TestFiles()
	if err != nil {
		return nil, err
	}
	askForTests(found, r)
	var tests []builtTest
	for _, r.Root = range files {
		artifact, err := c.buildToRun(s, r)
		if err != nil {
			return nil, err
		}
		for i, name := range artifact.Tests {
			if strings.Contains(name, c.Test) {
				tests = append(tests, builtTest{r.Root, name, []string{artifact.Path, strconv.Itoa(i)}})
			}
		}
	}
	if slices.ContainsFunc(tests, func(t builtTest) bool { return t.name == c.Test }) {
		tests = slices.DeleteFunc(tests, func(t builtTest) bool { return t.name != c.Test })
	}
	switch len(tests) {
	case 0:
		return nil, fmt.Errorf("no test in %s has %q in its name", c.File, c.Test)
	case 1:
		return tests[0].command, nil
	}
	var choices strings.Builder
	for _, t := range tests {
		fmt.Fprintf(&choices, "\n    %s: %s", t.file, t.name)
	}
	return nil, fmt.Errorf("%d tests have %q in their names: give a whole name, or a file too:%s", len(tests), c.Test, &choices)
}

// notSteppedInto selects the library, the compiler's own functions, and the copying that it leaves to C's library.
var notSteppedInto = []string{"-gfile std/*.vp", "-gfile std/original/*.vp", "-file <generated>", "-rfunction ^__mem(set|move|cpy)_"}

// gdbSetUp returns the arguments that come before the user's.
func gdbSetUp(script string, r *driver.Request) []string {
	args := []string{
		"-quiet",
		// gdb would decline the program's own copy of the script with a long warning, so it does not look for that.
		"-iex", `set $_auto_loads = $_gdb_setting("auto-load python-scripts")`,
		"-iex", "set auto-load python-scripts off",
		"-ex", `eval "set auto-load python-scripts %d", $_auto_loads`,
		"-x", script,
	}
	for _, skipped := range notSteppedInto {
		args = append(args, "-ex", fmt.Sprintf("python gdb.execute(%q, to_string=True)", "skip "+skipped)) // which prints nothing
	}
	for _, p := range r.Packages.Others {
		if p.Store != "" { // the names of a fetched package's files start there
			args = append(args, "-directory", p.Store)
		}
	}
	return args
}

// keepScript puts the printers in the cache, and returns their path.
func keepScript(c *cache.Cache) (string, error) {
	work, err := c.Work()
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }() // the cache removes what is left
	path := filepath.Join(work, "viper.py")
	if err := os.WriteFile(path, []byte(gdb.Script), 0o600); err != nil {
		return "", err
	}
	name, err := c.Keep(path)
	return c.Path(name), err
}
