package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
)

// Unresolved is a link that failed for want of symbols or libraries.
type Unresolved struct {
	*Failure
	Symbols, Libraries []string
}

// How GNU's, LLVM's, Apple's and Microsoft's linkers say that something is missing.
var (
	missingSymbol = regexp.MustCompile("undefined reference to [`']([^']+)'|undefined (?:hidden )?symbol: (\\S+)|" +
		`"_([^"]+)", referenced from|unresolved external symbol (\S+)`)
	missingLibrary = regexp.MustCompile(`(?:cannot find|unable to find library|library not found for) -l(:?[^:\n]+)|library '([^']+)' not found`)
)

// combine makes one object of several.
func (b *builder) combine(objects []string, output string) error {
	switch {
	case len(objects) == 1:
		return os.Rename(objects[0], output)
	case b.Target.OS == "windows" || b.Target.OS == "darwin" && target.Host().OS != "darwin":
		return fmt.Errorf("no linker here merges objects for %s into one: use --emit lib, and give any other libraries to the final link", b.Target)
	}
	return b.runLinker(slices.Concat(b.linkerChoice(), []string{"-r", "-nostdlib", "-o", output}, objects))
}

// archive makes a static library. An archive cannot hold another, so what is needed of one is merged in.
func (b *builder) archive(objects []string) error {
	if slices.ContainsFunc(objects, isArchive) {
		merged := filepath.Join(b.Work, "merged.o")
		if err := b.combine(objects, merged); err != nil {
			return err
		}
		objects = []string{merged}
	}
	ar := []string{b.tool("ar")}
	switch last := len(b.command) - 1; {
	case b.isZig && b.command[last] == "cc":
		ar = append(slices.Clone(b.command[:last]), "ar")
	case ar[0] == "":
		return fmt.Errorf("no ar for %s was found: install LLVM's tools or the target's binutils", b.Target)
	}
	mode := "qcsD" // D leaves out times and owners; Apple's ar reads ZERO_AR_DATE instead
	if target.Host().OS == "darwin" {
		mode = "qcs"
	}
	_, err := run(b.ctx, "", b.Work, slices.Concat(ar, []string{mode, b.product.Path}, objects)...)
	return err
}

func (b *builder) link(objects []string) error {
	if b.Freestanding && (b.Target.OS == "windows" || b.Target.OS == "darwin") {
		return fmt.Errorf("a program for %s cannot start without the system's libraries: use --emit obj, or leave out --freestanding", b.Target)
	}
	if b.Target.OS == "windows" {
		if err := b.prepareWindowsLink(objects); err != nil {
			return err
		}
	}
	startGroup, endGroup := b.groupFlags(objects)
	args := slices.Concat(b.sanitizerFlags(), b.linkerChoice(), []string{"-o", b.product.Path}, startGroup, objects, b.imageFlags())
	if b.Kind == Shared {
		flags, err := b.sharedFlags()
		if err != nil {
			return err
		}
		args = append(args, flags...)
	}
	if b.LinkerScript != "" {
		args = append(args, "-T", operand(b.LinkerScript))
	}
	args = slices.Concat(args, b.libraryFlags(), endGroup, b.LdFlags, b.runtimeFlags())
	if err := b.runLinker(args); err != nil {
		return err
	}
	choosesEntry := b.Freestanding || b.LinkerScript != ""
	if b.Kind == Executable && b.isELF() && choosesEntry {
		return b.ensureEntry(args)
	}
	return nil
}

// groupFlags let a library need an archive that is named before it. Only GNU's linker minds their order.
func (b *builder) groupFlags(objects []string) (start, end []string) {
	mayBeGNU := (b.isELF() || b.Target.IsMinGW()) && !b.linker.isZig
	if !mayBeGNU || len(b.Libraries) == 0 || !slices.ContainsFunc(objects, isArchive) {
		return nil, nil
	}
	return []string{"-Wl,--start-group"}, []string{"-Wl,--end-group"}
}

// imageFlags drop what is not needed from an executable or a shared library.
func (b *builder) imageFlags() []string {
	var flags []string
	switch {
	case b.Target.OS == "darwin":
		flags = []string{"-Wl,-dead_strip"}
	case b.Target.OS == "windows":
		flags = b.windowsFlags()
	case b.Target.Family == target.Wasm:
		flags = b.wasmFlags()
	default:
		flags = []string{"-Wl,--gc-sections"}
	}
	// These C libraries are linked statically, and bring their own debug information.
	if !b.Debug && (b.Target.Family == target.Wasm || b.Target.IsMinGW()) {
		flags = append(flags, "-Wl,-S")
	}
	if b.needsFixedAddress(b.Target) && !b.Freestanding {
		flags = append(flags, "-no-pie")
	}
	return flags
}

// wasmFlags show the host the program's exports. Its main is for the C library to call.
func (b *builder) wasmFlags() []string {
	flags := prefixed("-Wl,--export=", slices.DeleteFunc(slices.Clone(b.Exports), func(name string) bool { return name == "main" }))
	if b.Freestanding && !slices.Contains(b.Exports, usualEntry) {
		flags = append(flags, "-Wl,--no-entry")
	}
	return flags
}

// linkerChoice picks lld where there is unlikely to be a linker made for the target.
func (b *builder) linkerChoice() []string {
	switch t := b.Target; {
	case b.prefersLLD():
		// GNU's linker keeps each section whose __start_ symbol is used.
		return []string{"-fuse-ld=lld", "-Wl,-z,nostart-stop-gc"}
	case b.linker.clang == 0 || b.linker.isZig || t == target.Host() || t.Family == target.Wasm:
		return nil
	case t.OS == "darwin" && target.Host().OS == "darwin": // Apple's links for either processor
		return nil
	case (t.OS == "linux" || t.IsMinGW()) && b.tool("ld") != "":
		return nil
	case t.OS == "none" && t.Family == target.X86:
		// For its own triple clang would hand the link to gcc. With no library, Linux's makes the same image.
		return []string{"--target=" + t.Arch + "-linux-gnu", "-fuse-ld=lld", "-Wl,--build-id=none,--no-eh-frame-hdr"}
	}
	return []string{"-fuse-ld=lld"}
}

// prefersLLD reports whether lld should link a large program in the usual linker's place, being several times as fast.
// A user's script or flag may have been written for the usual one.
func (b *builder) prefersLLD() bool {
	isPlain := b.LinkerScript == "" && len(b.LdFlags) == 0 && !b.Freestanding
	return b.Units != nil && isPlain && b.Target == target.Host() && b.Target.OS == "linux" && b.ownLLD() != ""
}

// ownLLD finds the lld that was installed with clang, or gives "".
func (t *Toolchain) ownLLD() string {
	if t.clang < oldestClang || t.isZig {
		return ""
	}
	path, _ := exec.LookPath(filepath.Join(t.home(), "ld.lld"))
	return path
}

// sharedFlags make a shared library in which only the exports are visible.
func (b *builder) sharedFlags() ([]string, error) {
	switch {
	case b.Target.OS == "none":
		return nil, fmt.Errorf("%s has no shared libraries: use --emit lib", b.Target)
	case b.Target.Arch == "wasm32":
		return []string{"-mexec-model=reactor"}, nil
	case b.needsFixedAddress(b.Target):
		return nil, fmt.Errorf("a shared library cannot have the code model %q: use --emit lib", b.CodeModel)
	case b.Target.OS == "windows":
		return b.dllFlags(), nil
	case b.Target.OS == "darwin":
		return append(prefixed("-Wl,-exported_symbol,_", b.Exports), "-shared", "-install_name", "@rpath/"+b.Name), nil
	}
	visible := ""
	if len(b.Exports) > 0 {
		visible = `global: "` + strings.Join(b.Exports, `"; "`) + `";`
	}
	script := filepath.Join(b.Work, "exports.map")
	return []string{"-shared", "-Xlinker", "--version-script=" + script}, os.WriteFile(script, []byte("{ "+visible+" local: *; };\n"), 0o600)
}

// libraryFlags names the libraries and their folders.
func (b *builder) libraryFlags() []string {
	flags := prefixed("-L", b.LibraryDirs)
	for _, dir := range b.LibraryDirs {
		if b.RunPath && b.Target.OS != "windows" {
			flags = append(flags, "-Xlinker", "-rpath", "-Xlinker", ospath.Abs(dir))
		}
	}
	for _, name := range b.Libraries {
		if name == "pthread" && b.Target.IsMinGW() {
			flags = append(flags, "-pthread") // which is linked statically, as the rest of MinGW's run time is
		} else {
			flags = append(flags, "-l"+name)
		}
	}
	return flags
}

// runtimeFlags link what every program may need: libm, or without libc the compiler's helpers for arithmetic.
func (b *builder) runtimeFlags() []string {
	switch {
	case b.Freestanding:
		flags := []string{"-nostdlib"}
		if b.Kind == Executable {
			flags = append(flags, "-static")
		}
		return append(flags, b.helperLibrary()...)
	case b.Target.OS == "windows":
		return b.windowsRuntime()
	case b.Target.OS == "darwin" || b.Target.OS == "wasi":
		return nil // libm is part of libc
	}
	return []string{"-Wl,--as-needed", "-lm"}
}

// helperLibrary finds libgcc or its like, if one is installed for the target.
func (b *builder) helperLibrary() []string {
	if b.Target.SoftFloat && b.Target.Family == target.X86 {
		return nil // any that is installed passes floats in SSE's registers
	}
	compilers := []*compiler{b.compiler}
	if b.Target.OS == "none" {
		gcc := &compiler{command: []string{gnuTriple(b.Target) + "-gcc"}}
		gcc.machine = gcc.machineFlags(b.Target, Tuning{}, "")
		compilers = append(compilers, gcc)
	}
	for _, c := range compilers {
		answer, _ := run(b.ctx, "", b.Work, c.with([]string{"-print-libgcc-file-name"})...)
		if path := strings.TrimSpace(answer); filepath.IsAbs(path) {
			if _, err := os.Stat(path); err == nil {
				return []string{path}
			}
		}
	}
	return nil
}

// runListing runs the linker, and returns its list of what it read if it can make one.
func (b *builder) runListing(args []string) (warnings, list string, err error) {
	if b.isELF() && !b.linker.isZig {
		path := filepath.Join(b.Work, "link.d")
		warnings, err = run(b.ctx, "", b.Work, b.linker.with(args, []string{"-Xlinker", "--dependency-file=" + path})...)
		if err == nil || !cannotList.MatchString(err.Error()) {
			text, _ := os.ReadFile(path) // there is none after an error
			return warnings, string(text), err
		}
	}
	warnings, err = run(b.ctx, "", b.Work, b.linker.with(args)...)
	return warnings, "", err
}

// cannotList matches a linker that is too old for the flag, or gold, which may crash on it.
var cannotList = regexp.MustCompile(`dependency-file|Segmentation fault`)

func (b *builder) runLinker(args []string) error {
	warnings, list, err := b.runListing(args)
	b.linkWarnings = warnings
	if err == nil {
		b.noteLink(list)
	}
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return err
	}
	failure.Output = strings.ReplaceAll(failure.Output, b.Work+string(filepath.Separator), "")
	missing := &Unresolved{failure, captures(missingSymbol, failure.Output), captures(missingLibrary, failure.Output)}
	switch {
	case strings.Contains(failure.Output, "invalid linker name"):
		return fmt.Errorf("linking for %s needs LLVM's linker: install lld (on Debian, lld-%d)", b.Target, b.clang)
	case (b.Target != target.Host() || b.Target.OS == "windows") && !b.Freestanding && lacksLibc.MatchString(failure.Output):
		return fmt.Errorf("linking for %s needs its C library: install %s, or use --emit obj\n%w", b.Target, libcPackage(b.Target), err)
	case missing.Symbols != nil || missing.Libraries != nil:
		return missing
	}
	return err
}

var lacksLibc = regexp.MustCompile(`crt\w*\.o|-lc\b|-lSystem|libcmt|ws2_32|libclang_rt`)

func libcPackage(t *target.Target) string {
	switch t.OS {
	case "windows":
		if t.IsMinGW() {
			return "llvm-mingw or MinGW (on Debian, gcc-mingw-w64-x86-64)"
		}
		return "Visual Studio's build tools, or MinGW for x86_64-windows-gnu"
	case "linux":
		return "a cross toolchain (on Debian, gcc-" + t.Triple + " and the libc that it recommends)"
	case "wasi":
		return "wasi-libc and clang's runtime for wasm32"
	case "darwin":
		return "zig or Apple's SDK"
	}
	return "the system's SDK"
}

// captures returns, once each, whichever group took part in each match.
func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	slices.Sort(found)
	return slices.Compact(found)
}
