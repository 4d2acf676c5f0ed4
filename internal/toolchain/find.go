// Package toolchain finds and runs the C compiler, the linker and the archiver.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
)

// Backend is the language that Viper hands to the C compiler.
type Backend string

// The back ends. Auto is LLVM where there is a clang that is new enough, and otherwise C.
const (
	Auto Backend = "auto"
	LLVM Backend = "llvm"
	C    Backend = "c"
)

// oldestClang is the first version that the LLVM back end can use: 14 crashes as it optimizes opaque pointers.
const oldestClang = 15

// Toolchain is a C compiler that makes code for a target.
type Toolchain struct {
	Backend Backend // never Auto
	Target  *target.Target
	Tuning
	// Attributes are what the LLVM back end must say of each function, for the user's flags to have their effect.
	Attributes []string

	*compiler
	// forC compiles C files. It is the system's own where there is one, since Viper follows gcc where clang passes a
	// record differently, and reads headers as that compiler does.
	forC *compiler
	// linker drives the link. It is MinGW's compiler where there is one, since only that knows its own run time.
	linker *compiler
	// processor tells this machine's from another's under --cpu native, since machines may share a cache.
	processor string
	memory    Memory
}

// Memory keeps what compilers have said of themselves, as a cache.Cache does.
type Memory interface {
	Get(key string, record any) bool
	Put(key string, record any)
}

// Choice is what a user has said about the C compiler. The zero Choice leaves all to Find.
type Choice struct {
	Backend Backend
	CC      string // a command, of one word or several
	Tuning
}

// Find chooses a compiler: the one that is named, if any; for LLVM the newest clang; and for C the target's own.
// What it has to ask a compiler, it remembers in c.
func Find(ctx context.Context, c Memory, t *target.Target, choice Choice) (*Toolchain, error) {
	if err := choice.check(t); err != nil {
		return nil, err
	}
	f := finder{ctx, c}
	found, err := f.choose(t, choice)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	tools := &Toolchain{Backend: C, Target: t, Tuning: choice.Tuning, memory: c}
	if choice.Backend != C && found.clang >= oldestClang {
		tools.Backend = LLVM
	}
	if err := f.assign(tools, found, choice.CC != ""); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if choice.CPU == nativeCPU {
		tools.processor, err = run(ctx, "", "", tools.with([]string{"-E", "-dM", "-x", "c", "-"})...)
	}
	if err == nil && tools.Backend == LLVM {
		tools.Attributes, err = f.functionAttributes(tools.compiler, t, choice.generatedCodeFlags())
	}
	return tools, err
}

// choose finds the compiler for generated code.
func (f finder) choose(t *target.Target, choice Choice) (found *compiler, err error) {
	if choice.CC == "" {
		found = f.best(t, choice.Backend)
	} else if found, err = f.named(choice.CC); err != nil {
		return nil, unusable(choice.CC, err)
	}
	switch {
	case found == nil:
		return nil, noCompiler(t, target.Host().OS)
	case choice.Backend == LLVM && found.clang < oldestClang:
		return nil, f.lacksClang(found, choice.CC != "")
	}
	return found, nil
}

// best chooses among the compilers that are installed, or gives nil.
func (f finder) best(t *target.Target, backend Backend) *compiler {
	native := sync.OnceValue(func() *compiler { return f.first(nativeNames(t)...) })
	lacksSDK := t.OS == "darwin" && target.Host().OS != "darwin" && os.Getenv("SDKROOT") == ""
	if lacksSDK || t.IsMinGW() && native() == nil {
		if zig := f.zig(t); zig != nil { // it brings the libraries that clang would lack
			return zig
		}
	}
	if backend == C && native() != nil {
		return native()
	}
	clang := f.newestClang()
	if clang.version() >= oldestClang {
		return clang
	}
	if found := cmp.Or(native(), clang); found != nil {
		return found
	}
	return cmp.Or(f.first(gnuTriple(t)+"-gcc"), f.zig(t))
}

// assign gives each job of a toolchain to a compiler, with its flags for the machine.
func (f finder) assign(tools *Toolchain, found *compiler, isNamed bool) (err error) {
	t := tools.Target
	tune := func(c *compiler, wanted Tuning) (*compiler, error) {
		if !isNamed && t == target.Host() && reflect.ValueOf(wanted).IsZero() {
			c.machine = c.machineFlags(t, wanted, "") // there is nothing to doubt
			return c, nil
		}
		return f.tune(c, t, wanted)
	}
	hasOwnCompiler := !isNamed && tools.Backend == LLVM && (t.OS == "linux" || t.IsMinGW())
	if hasOwnCompiler {
		if native := f.first(nativeNames(t)...); native != nil {
			// If it refuses, being too old for the processor, clang stands in.
			if tuned, err := tune(native, tools.Tuning); err == nil {
				tools.forC = tuned
			}
		}
	}
	wanted := tools.Tuning
	if tools.forC != nil {
		wanted.CFlags = wanted.generatedCodeFlags()
	}
	if tools.compiler, err = tune(found, wanted); err != nil {
		return err
	}
	tools.forC, tools.linker = cmp.Or(tools.forC, tools.compiler), tools.compiler
	if t.IsMinGW() {
		tools.linker = tools.forC
	}
	return nil
}

// FindForHeaders finds the toolchain that a build would use, for a command that only reads headers. Where a build would
// be refused it makes do with the default, and with no compiler at all it gives nil.
func FindForHeaders(ctx context.Context, c Memory, t *target.Target, choice Choice) (*Toolchain, error) {
	if choice.CC != "" {
		if _, err := (finder{ctx, c}).named(choice.CC); err != nil {
			return nil, unusable(choice.CC, err)
		}
	}
	for _, attempt := range []Choice{choice, {CC: choice.CC, Tuning: choice.Tuning}, {Tuning: choice.Tuning}} {
		if tools, err := Find(ctx, c, t, attempt); err == nil {
			return tools, nil
		}
	}
	if _, err := Find(ctx, c, t, Choice{}); err != nil {
		return nil, ctx.Err()
	}
	return Find(ctx, c, t, choice) // the tuning is at fault, and the headers would be read wrongly without it
}

func unusable(cc string, cause error) error {
	return fmt.Errorf("cannot use the C compiler %q: %w", cc, cause)
}

// noCompiler says what to install on a system.
func noCompiler(t *target.Target, system string) error {
	switch {
	case system == "windows" && t.IsMinGW():
		return errors.New("no C compiler was found: install llvm-mingw (`winget install MartinStorsjo.LLVM-MinGW.UCRT`), MinGW-w64 " +
			"from MSYS2, zig, or clang with Visual Studio's build tools, and put it on PATH or name it with --cc")
	case t.IsMinGW():
		return fmt.Errorf("no C compiler for %s was found: install zig, %s, or name one with --cc", t, libcPackage(t))
	case isLocal(t) && system != "windows":
		return fmt.Errorf("no C compiler was found: install clang %d or newer, or gcc (on Debian or Ubuntu, "+
			"`apt install gcc`; on macOS, `xcode-select --install`), or name one with --cc", oldestClang)
	}
	return fmt.Errorf("no C compiler for %s was found: install clang %d or newer, or name one with --cc", t, oldestClang)
}

// lacksClang explains why the LLVM back end cannot be used.
func (f finder) lacksClang(found *compiler, isNamed bool) error {
	if !isNamed && found.clang == 0 {
		found = cmp.Or(f.newestClang(), found)
	}
	problem := found.String() + " is not clang"
	if found.clang > 0 {
		problem = fmt.Sprintf("%s is version %d", found, found.clang)
	}
	return fmt.Errorf("the LLVM back end needs clang %d or newer, and %s: install one, or use --backend c", oldestClang, problem)
}

// String describes the toolchain to a user.
func (t *Toolchain) String() string { return fmt.Sprintf("%s (back end %s)", t.compiler, t.Backend) }

// CommandForC returns the command that compiles C files, with its flags for the machine and the user's own.
func (t *Toolchain) CommandForC() []string { return t.forC.with(t.CFlags) }

// environment lists the variables that change what a compiler, an assembler or a linker reads or writes.
var environment = []string{
	"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", // gcc and clang
	"CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG",
	"LD_RUN_PATH", "LD_LIBRARY_PATH", "LDEMULATION", "GNUTARGET", // GNU's linker
	"SDKROOT", "DEVELOPER_DIR", "MACOSX_DEPLOYMENT_TARGET", "INCLUDE", "LIB", // Apple's and Microsoft's
	"NIX_CFLAGS_COMPILE", "NIX_LDFLAGS", // Nix's wrappers
}

// Identity changes whenever the toolchain might make other output from the same input.
func (t *Toolchain) Identity() string {
	parts := []string{string(t.Backend), t.Target.Triple, t.stamp(), t.forC.stamp(), t.processor, cache.Stamp(t.ownLLD())}
	for _, name := range []string{"as", "ld"} {
		parts = append(parts, cache.Stamp(t.tool(name)))
	}
	for _, name := range environment {
		parts = append(parts, os.Getenv(name))
	}
	return strings.Join(parts, "\x00")
}

// home is the folder that the compiler was installed in.
func (t *Toolchain) home() string { return filepath.Dir(ospath.Real(t.programs[len(t.programs)-1])) }

// tool finds a program such as ar: LLVM's, which knows every target, beside clang, or else the target's own.
// It gives "" if there is none.
func (t *Toolchain) tool(name string) string {
	var names []string
	if t.clang > 0 {
		names = append(names, filepath.Join(t.home(), "llvm-"+name))
	}
	if isLocal(t.Target) {
		names = append(names, name)
	}
	for _, candidate := range append(names, gnuTriple(t.Target)+"-"+name, "llvm-"+name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}
