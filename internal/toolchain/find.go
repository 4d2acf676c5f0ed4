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
	"regexp"
	"strconv"
	"strings"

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
	compiler
	// forC compiles C files. It is the system's own where there is one, since Viper follows gcc where clang passes a
	// record differently, and reads headers as that compiler does.
	forC compiler
	// linker drives the link. It is MinGW's gcc where there is one, since only that knows its own run time.
	linker compiler
	memory Memory
}

type compiler struct {
	path  string
	clang int // its major version, or 0 for another compiler
}

// Memory keeps what compilers have said of themselves, as a cache.Cache does.
type Memory interface {
	Get(key string, record any) bool
	Put(key string, record any)
}

// Choice is what a user has said about the C compiler. The zero Choice leaves all to Find.
type Choice struct {
	Backend Backend
	CC      string
}

// Find chooses a compiler: the one that cc names, if any; for LLVM the newest clang; and for C the target's own.
// What it has to ask a compiler, it remembers in c.
func Find(ctx context.Context, c Memory, t *target.Target, backend Backend, cc string) (*Toolchain, error) {
	f := finder{ctx, c}
	var found compiler
	switch {
	case cc != "":
		var err error
		if found, err = f.named(cc); err != nil {
			return nil, unusable(cc, err)
		}
	case backend == C:
		if found = f.native(t); found.path == "" {
			found = f.newestClang()
		}
	default:
		if found = f.newestClang(); found.clang < oldestClang {
			found = cmp.Or(f.native(t), found)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cc != "" && f.isOnlyForHost(found, t):
		return nil, fmt.Errorf("%s compiles for this machine, not for %s: name clang or that target's compiler with --cc", found.path, t)
	case found.path == "" && t == target.Host():
		return nil, fmt.Errorf("no C compiler was found: install clang %d or newer, or gcc (on Debian or Ubuntu, "+
			"`apt install gcc`; on macOS, `xcode-select --install`), or name one with --cc", oldestClang)
	case found.path == "":
		return nil, fmt.Errorf("no C compiler for %s was found: install clang %d or newer, or name one with --cc", t, oldestClang)
	case backend == LLVM && found.clang < oldestClang:
		return nil, f.lacksClang(found, cc != "")
	case backend != C && found.clang >= oldestClang:
		tools := &Toolchain{LLVM, t, found, found, found, c}
		if cc == "" && (t.OS == "linux" || isMinGW(t)) {
			tools.forC = cmp.Or(f.native(t), found)
		}
		if isMinGW(t) {
			tools.linker = tools.forC
		}
		return tools, nil
	}
	return &Toolchain{C, t, found, found, found, c}, nil
}

// FindForHeaders finds the toolchain that a build would use, for a command that only reads headers. Where a build would
// be refused it makes do with the default, and with no compiler at all it gives nil.
func FindForHeaders(ctx context.Context, c Memory, t *target.Target, choice Choice) (*Toolchain, error) {
	if choice.CC != "" {
		if _, err := (finder{ctx, c}).named(choice.CC); err != nil {
			return nil, unusable(choice.CC, err)
		}
	}
	for _, attempt := range []Choice{choice, {CC: choice.CC}, {}} {
		if tools, err := Find(ctx, c, t, attempt.Backend, attempt.CC); err == nil {
			return tools, nil
		}
	}
	return nil, ctx.Err()
}

func unusable(cc string, cause error) error {
	return fmt.Errorf("cannot use the C compiler %q: %w", cc, cause)
}

// isOnlyForHost spots the system's own gcc being asked for another machine's code, which it would silently not make.
func (f finder) isOnlyForHost(c compiler, t *target.Target) bool {
	isCross := t.Arch != target.Host().Arch || t.OS != target.Host().OS
	return isCross && c.clang == 0 && ospath.Real(c.path) == ospath.Real(f.native(target.Host()).path)
}

// lacksClang explains why the LLVM back end cannot be used.
func (f finder) lacksClang(found compiler, isNamed bool) error {
	if !isNamed && found.clang == 0 {
		found = cmp.Or(f.newestClang(), found)
	}
	problem := found.path + " is not clang"
	if found.clang > 0 {
		problem = fmt.Sprintf("%s is version %d", found.path, found.clang)
	}
	return fmt.Errorf("the LLVM back end needs clang %d or newer, and %s: install one, or use --backend c", oldestClang, problem)
}

// String describes the toolchain to a user.
func (t *Toolchain) String() string { return fmt.Sprintf("%s (back end %s)", t.path, t.Backend) }

// CommandForC returns the program that compiles C files, with its flags for the target.
func (t *Toolchain) CommandForC() []string {
	return append([]string{t.forC.path}, t.forC.targetFlags(t.Target)...)
}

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
	parts := []string{string(t.Backend), t.Target.Triple, cache.Stamp(t.path), cache.Stamp(t.forC.path)}
	for _, name := range []string{"as", "ld"} {
		path, _ := t.tool(name) // there may be none
		parts = append(parts, cache.Stamp(path))
	}
	for _, name := range environment {
		parts = append(parts, os.Getenv(name))
	}
	return strings.Join(parts, "\x00")
}

type finder struct {
	ctx   context.Context
	cache Memory
}

var clangVersion = regexp.MustCompile(`clang version (\d+)`)

// named finds a compiler and its version. Each installation is run for that only once.
func (f finder) named(name string) (compiler, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return compiler{}, errors.Unwrap(err)
	}
	path = ospath.Abs(path)
	found, key := compiler{path: path}, cache.Key("clang version", cache.Stamp(path))
	if !f.cache.Get(key, &found.clang) {
		banner, err := run(f.ctx, "", "", path, "--version")
		if err != nil {
			return compiler{}, err
		}
		if match := clangVersion.FindStringSubmatch(banner); match != nil {
			found.clang, _ = strconv.Atoi(match[1]) // digits
		}
		f.cache.Put(key, found.clang)
	}
	return found, nil
}

// gnuTriple is what the names of GNU's tools for a target start with.
func gnuTriple(t *target.Target) string {
	if isMinGW(t) {
		return t.Arch + "-w64-mingw32"
	}
	return t.Triple
}

// native finds the system's own compiler for a target.
func (f finder) native(t *target.Target) compiler {
	names := []string{gnuTriple(t) + "-gcc"}
	if t == target.Host() && t.OS != "windows" { // a gcc on Windows has MinGW's ABI, not the target's
		names = []string{"cc", "gcc"}
	}
	for _, name := range names {
		if found, err := f.named(name); err == nil {
			return found
		}
	}
	return compiler{}
}

func (f finder) newestClang() compiler {
	newest, _ := f.named("clang") // there may be only numbered ones
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range namesIn(folder) {
			number, ok := strings.CutPrefix(name, "clang-")
			if !ok {
				continue
			}
			if version, err := strconv.Atoi(strings.TrimSuffix(number, ".exe")); err == nil && version > newest.clang {
				if path, err := exec.LookPath(ospath.Join(folder, name)); err == nil {
					newest = compiler{path, version}
				}
			}
		}
	}
	return newest
}

// namesIn lists a folder of PATH without sorting it. Like exec.LookPath, it distrusts a relative one.
func namesIn(folder string) []string {
	if !filepath.IsAbs(folder) {
		return nil
	}
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	names, _ := dir.Readdirnames(0) // what could be read will do
	_ = dir.Close()
	return names
}

// tool finds a program such as ar: LLVM's, which knows every target, beside clang, or else the target's own.
func (t *Toolchain) tool(name string) (string, error) {
	var names []string
	if resolved, err := filepath.EvalSymlinks(t.path); err == nil && t.clang > 0 {
		names = append(names, filepath.Join(filepath.Dir(resolved), "llvm-"+name))
	}
	if t.Target == target.Host() {
		names = append(names, name)
	}
	for _, candidate := range append(names, gnuTriple(t.Target)+"-"+name, "llvm-"+name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no %s for %s was found: install LLVM's tools or the target's binutils", name, t.Target)
}
