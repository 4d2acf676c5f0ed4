package target

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// processors holds what depends on the instruction set alone, by Target.Arch.
var processors = map[string]struct {
	pointerSize int64
	macros      []string
}{
	"x86_64":    {8, []string{"__x86_64__", "__x86_64", "__amd64__"}},
	"i686":      {4, []string{"__i386__", "__i686__"}},
	"aarch64":   {8, []string{"__aarch64__"}},
	"thumbv7em": {4, []string{"__arm__", "__thumb__", "__ARM_EABI__"}},
	"riscv64":   {8, []string{"__riscv"}},
	"wasm32":    {4, []string{"__wasm__", "__wasm32__"}},
}

// systemMacros is keyed by Target.OS.
var systemMacros = map[string][]string{
	"linux":   {"__linux__", "__unix__", "__ELF__"},
	"darwin":  {"__APPLE__", "__MACH__"},
	"windows": {"_WIN32"},
	"wasi":    {"__wasi__"},
	"none":    {"__ELF__"},
	"freebsd": {"__FreeBSD__", "__unix__", "__ELF__"},
	"netbsd":  {"__NetBSD__", "__unix__", "__ELF__"},
	"openbsd": {"__OpenBSD__", "__unix__", "__ELF__"},
}

var known = []*Target{
	describe("x86_64", "linux"),
	describe("aarch64", "linux"),
	describe("aarch64", "darwin"),
	describe("x86_64", "windows"),
	describe("i686", "linux"),
	describe("riscv64", "linux"),
	describe("thumbv7em", "none"),
	describe("wasm32", "wasi"),
}

var host = sync.OnceValue(func() *Target { return forGo(runtime.GOARCH, runtime.GOOS) })

// All returns the targets that every host can compile for. Targets are shared and must not be changed.
func All() []*Target { return slices.Clone(known) }

// Host returns the machine that the compiler runs on, which need not be one of All.
func Host() *Target { return host() }

// Lookup finds a target by its triple, in which the vendors "unknown" and "pc" mean nothing.
func Lookup(triple string) (*Target, error) {
	plain := strings.NewReplacer("-unknown-", "-", "-pc-", "-").Replace(triple)
	targets := All()
	if !slices.Contains(targets, Host()) {
		targets = append(targets, Host())
	}
	var triples []string
	for _, t := range targets {
		if t.Triple == plain {
			return t, nil
		}
		triples = append(triples, t.Triple)
	}
	return nil, fmt.Errorf("unknown target %q; the known ones are %s", triple, strings.Join(triples, ", "))
}

// forGo returns the target for Go's names of a processor and a system.
func forGo(goarch, goos string) *Target {
	arch, ok := map[string]string{"amd64": "x86_64", "386": "i686", "arm64": "aarch64", "wasm": "wasm32"}[goarch]
	if !ok {
		arch = goarch
	}
	system, ok := map[string]string{"android": "linux", "ios": "darwin", "wasip1": "wasi"}[goos]
	if !ok {
		system = goos
	}
	for _, t := range known {
		if t.Arch == arch && t.OS == system {
			return t
		}
	}
	return describe(arch, system)
}

func describe(arch, system string) *Target {
	suffix, ok := map[string]string{
		"linux": "linux-gnu", "darwin": "apple-darwin", "windows": "windows-msvc", "none": "none-eabi",
	}[system]
	if !ok {
		suffix = system
	}
	pointer := processors[arch].pointerSize
	if pointer == 0 { // only the host can be a processor that is not listed
		pointer = strconv.IntSize / 8
	}
	t := &Target{Triple: arch + "-" + suffix, Arch: arch, OS: system, PointerSize: pointer, LongSize: pointer, Int64Align: 8}
	switch {
	case system == "windows":
		t.LongSize, t.BitFields = 4, Microsoft
	case arch == "i686":
		t.Int64Align = 4
	case arch == "thumbv7em", arch == "aarch64" && system != "darwin":
		t.BitFields = Arm
	}
	t.UnsignedChar = t.BitFields == Arm || arch == "riscv64"
	t.SplitsMisaligned = arch == "thumbv7em" || arch == "riscv64"
	t.Macros = macros(t)
	return t
}

func macros(t *Target) map[string]string {
	flags := slices.Concat(processors[t.Arch].macros, systemMacros[t.OS], []string{"__LITTLE_ENDIAN__"})
	switch {
	case t.LongSize == 8:
		flags = append(flags, "__LP64__")
	case t.PointerSize == 4:
		flags = append(flags, "__ILP32__")
	default:
		flags = append(flags, "_WIN64")
	}
	pointer, long := strconv.FormatInt(t.PointerSize, 10), strconv.FormatInt(t.LongSize, 10)
	all := map[string]string{
		"SIZEOF_VOID_P": pointer, "__SIZEOF_POINTER__": pointer,
		"SIZEOF_LONG": long, "__SIZEOF_LONG__": long,
	}
	for _, name := range flags {
		all[name] = "1"
	}
	return all
}
