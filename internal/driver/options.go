package driver

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
)

// Source holds the options that decide what a program means. The tags are its command-line flags.
type Source struct {
	Includes       []string `name:"include" short:"I" sep:"none" placeholder:"DIR" predictor:"folder" help:"Also look for modules and C headers in DIR."`
	Defines        []string `name:"define" short:"D" sep:"none" placeholder:"NAME=VALUE" help:"Define a compile-time constant; NAME alone is 1."`
	Target         string   `placeholder:"TRIPLE" predictor:"target" help:"Compile for another machine; see 'viper version'."`
	Freestanding   bool     `help:"Use no C library."`
	CC             string   `name:"cc" env:"VIPER_CC" placeholder:"COMMAND" help:"Read C headers, and build, with this C compiler, such as gcc or 'zig cc'."`
	CPU            string   `name:"cpu" placeholder:"NAME" help:"Make code for this processor, such as haswell or cortex-m7; native is this machine's."`
	Features       Words    `placeholder:"+A,-B" help:"Turn features of the processor on or off, as in +avx2,-fma."`
	CodeModel      string   `placeholder:"MODEL" help:"Say how far apart code and data may lie, such as kernel, large or medany."`
	CFlags         Words    `name:"cflag" placeholder:"FLAG" help:"Give the C compiler one more flag."`
	Pthread        bool     `help:"Compile and link C for POSIX threads. -pthread is the same."`
	ComptimeSteps  int64    `placeholder:"N" help:"Let one compile-time evaluation take N steps."`
	ComptimeMemory int64    `placeholder:"BYTES" help:"Let compile-time evaluation use this much memory."`
}

// Code holds the options that decide what code is made.
type Code struct {
	Release      bool              `help:"Optimize. Run-time checks stay."`
	Opt          string            `placeholder:"speed|size" help:"Optimize for this. It implies --release."`
	Debug        bool              `short:"g" help:"Keep debug information in an optimized build."`
	Unchecked    bool              `help:"Leave out run-time checks."`
	TrapOverflow bool              `help:"Panic when signed arithmetic overflows."`
	Leaks        bool              `help:"At exit, report memory that was never freed."`
	Sanitize     Sanitizer         `help:"Use AddressSanitizer and UBSan, or with =thread ThreadSanitizer, through the C back end."`
	Backend      toolchain.Backend `enum:"auto,llvm,c" default:"auto" placeholder:"llvm|c" help:"The default is llvm if there is clang 15 or newer, and otherwise c."`
}

// Linking holds the options for the linker.
type Linking struct {
	Libraries    []string `name:"library" short:"l" sep:"none" placeholder:"NAME" help:"Link a C library."`
	LibraryDirs  []string `name:"library-dir" short:"L" sep:"none" placeholder:"DIR" predictor:"folder" help:"Also look for libraries in DIR."`
	LinkerScript string   `placeholder:"FILE" predictor:"file" help:"Lay the program out with a linker script."`
	LdFlags      Words    `name:"ldflag" placeholder:"FLAG" help:"Give the C compiler one more flag as it links, such as -Wl,-Map=app.map."`
}

// Emit names an output: a toolchain.Kind, or one of the texts below.
type Emit string

// The outputs that need no C compiler, and the usual one.
const (
	EmitLLVM       Emit = "llvm"
	EmitC          Emit = "c"
	EmitIR         Emit = "ir"
	EmitExecutable      = Emit(toolchain.Executable)
)

var textSuffixes = map[Emit]string{EmitLLVM: ".ll", EmitC: ".c", EmitIR: ".ir"}

// Request is everything that decides an output. It is the cache's key, so it holds no pointers.
type Request struct {
	Root  string
	Files []string // .c, .S, .s, .o and .a
	Emit  Emit
	Name  string // of a shared library's file
	Tests bool   // make the executable that runs tests
	Local bool   // the executable is only run from the cache, so it may remember where its libraries are
	// Benchmarks, with Tests, runs the bench_* functions instead.
	Benchmarks bool
	// Cover, with Tests, has the executable record the lines that run.
	Cover bool
	// Fallback holds folders to search for a module that is nowhere else.
	Fallback []string
	Packages load.Packages
	// PackageFlags holds, by a package's name, the flags for its own C files.
	PackageFlags map[string][]string
	Source
	Code
	Linking
}

func (c *Code) optimizes() bool { return c.Release || c.Opt != "" }

func (c *Code) isSmall() bool { return c.Opt == "size" }

func (c *Code) hasDebugInfo() bool { return c.Debug || !c.optimizes() }

// Machine returns the target.
func (s *Source) Machine() (*target.Target, error) {
	if s.Target == "" {
		return toolchain.DefaultTarget(s.CC), nil
	}
	return target.Lookup(s.Target)
}

// Macros returns the definitions by name. The last of one name counts.
func (s *Source) Macros() (map[string]string, error) {
	macros := map[string]string{}
	for _, definition := range s.Defines {
		name, value := project.SplitDefinition(definition)
		if !project.MacroName.MatchString(name) {
			return nil, fmt.Errorf("-D takes NAME or NAME=VALUE, and %q is not a name", name)
		}
		macros[name] = value
	}
	return macros, nil
}

// Options checks the flags that the front end reads, and returns them in its form.
func (r *Request) Options(goal frontend.Goal) (frontend.Options, error) {
	t, err := r.Machine()
	if err != nil {
		return frontend.Options{}, err
	}
	if r.ComptimeSteps < 0 || r.ComptimeMemory < 0 {
		return frontend.Options{}, errors.New("--comptime-steps and --comptime-memory cannot be negative")
	}
	if !slices.Contains([]string{"", "speed", "size"}, r.Opt) {
		return frontend.Options{}, fmt.Errorf("--opt takes speed or size, not %q", r.Opt)
	}
	compiler, err := r.Compiler(r.backend())
	if err != nil {
		return frontend.Options{}, err
	}
	macros, err := r.Macros()
	if err == nil && r.Sanitize == SanitizeThreads {
		macros["__SANITIZE_THREAD__"] = "1"
	}
	if err == nil && r.Sanitize == SanitizeMemory {
		macros["__SANITIZE_ADDRESS__"] = "1"
	}
	return frontend.Options{
		Root: r.Root, Includes: r.Includes, Fallback: r.Fallback, Packages: r.Packages, Defines: macros, Target: t, Goal: goal,
		Release: r.optimizes(), Small: r.isSmall(), Unchecked: r.Unchecked, Leaks: r.Leaks, Freestanding: r.Freestanding || t.OS == "none",
		ComptimeSteps: r.ComptimeSteps, ComptimeMemory: r.ComptimeMemory, TrapOverflow: r.TrapOverflow,
		Compiler: compiler, Benchmarks: r.Benchmarks, Cover: r.Cover,
	}, err
}

// Suffix returns the usual ending of the name of an output.
func (e Emit) Suffix(t *target.Target) string {
	if suffix, ok := textSuffixes[e]; ok {
		return suffix
	}
	return toolchain.Suffix(toolchain.Kind(e), t)
}

// Links reports whether the output is the work of a final link.
func (e Emit) Links() bool { return e == EmitExecutable || e == Emit(toolchain.Shared) }

// IsText reports whether the output is for reading, and so holds nothing but the Viper program.
func (e Emit) IsText() bool { return textSuffixes[e] != "" || e == Emit(toolchain.Assembly) }

// goal says what the front end must make. A freestanding program starts wherever its linker script says.
func (r *Request) goal(freestanding bool) frontend.Goal {
	switch {
	case r.Tests:
		return frontend.Tests
	case r.Emit == EmitExecutable && !freestanding:
		return frontend.Executable
	case r.Emit == Emit(toolchain.Library) || r.Emit == Emit(toolchain.Shared):
		return frontend.Library
	}
	return frontend.Object
}

// backend is C under --sanitize, since sanitizers instrument C as it is compiled.
func (r *Request) backend() toolchain.Backend {
	if r.Sanitize != "" {
		return toolchain.C
	}
	return r.Backend
}

// validate refuses options that contradict each other or would be ignored.
func (r *Request) validate(freestanding bool) error {
	switch {
	case r.Sanitize != "" && (r.Backend == toolchain.LLVM || r.Emit == EmitLLVM):
		return errors.New("--sanitize works through the C back end, not llvm")
	case r.Sanitize != "" && freestanding:
		return errors.New("--sanitize needs a C library, which a freestanding program lacks")
	case r.Emit.IsText() && len(r.Files) > 0:
		return fmt.Errorf("--emit %s links nothing, so it cannot use %s", r.Emit, r.Files[0])
	case !r.Emit.Links() && (len(r.Libraries) > 0 || len(r.LibraryDirs) > 0 || r.LinkerScript != ""):
		return fmt.Errorf("--emit %s has no final link: give -l, -L and --linker-script to the command that makes the program", r.Emit)
	case !r.Emit.Links() && len(r.LdFlags) > 0:
		return fmt.Errorf("--emit %s has no final link: give --ldflag to the command that makes the program", r.Emit)
	case slices.Contains(slices.Concat(r.Includes, r.Libraries, r.LibraryDirs), ""):
		return errors.New("-I, -l and -L each need a name")
	}
	for _, path := range r.Files {
		switch {
		case project.IsLinkable(path):
		case filepath.Ext(path) == ".vp":
			return fmt.Errorf("a program has one root file: import %s from %s instead", path, r.Root)
		default:
			return fmt.Errorf("%q is not a .c, .S, .s, .o or .a file to link; arguments for the program go after --", path)
		}
	}
	for _, path := range append(slices.Clip(r.Files), r.LinkerScript) {
		if _, err := os.Stat(path); err != nil && path != "" {
			return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
	}
	return nil
}

// definitions spells macros as a C compiler takes them.
func definitions(macros map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		list = append(list, name+"="+macros[name])
	}
	return list
}
