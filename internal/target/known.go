package target

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// processors holds what depends on the instruction set alone, by Target.Arch.
var processors = map[string]struct {
	family      Family
	pointerSize int64
	macros      []string // NAME, which is 1, or NAME=VALUE
}{
	"x86_64":    {X86, 8, []string{"__x86_64__", "__x86_64", "__amd64__"}},
	"i686":      {X86, 4, []string{"__i386__", "__i686__"}},
	"aarch64":   {AArch64, 8, []string{"__aarch64__"}},
	"thumbv6m":  {Thumb, 4, []string{"__ARM_ARCH=6", "__ARM_ARCH_6M__"}},
	"thumbv7m":  {Thumb, 4, []string{"__ARM_ARCH=7", "__ARM_ARCH_7M__", "__thumb2__"}},
	"thumbv7em": {Thumb, 4, []string{"__ARM_ARCH=7", "__ARM_ARCH_7EM__", "__thumb2__"}},
	"riscv32":   {RISCV, 4, []string{"__riscv", "__riscv_xlen=32"}},
	"riscv64":   {RISCV, 8, []string{"__riscv", "__riscv_xlen=64"}},
	"wasm32":    {Wasm, 4, []string{"__wasm__", "__wasm32__"}},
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

// known lists first, of the targets for one processor and system, the one that such a host uses.
var known = []*Target{
	hosted("x86_64", "linux", "gnu"),
	hosted("aarch64", "linux", "gnu"),
	hosted("i686", "linux", "gnu"),
	hosted("riscv64", "linux", "gnu"),
	hosted("aarch64", "darwin", ""),
	hosted("x86_64", "darwin", ""),
	hosted("x86_64", "windows", "msvc"),
	hosted("x86_64", "windows", "gnu"),
	hosted("wasm32", "wasi", ""),
	bare("thumbv6m", "eabi", Defaults{ISA: "armv6-m"}),
	bare("thumbv7m", "eabi", Defaults{ISA: "armv7-m"}),
	bare("thumbv7em", "eabi", Defaults{ISA: "armv7e-m"}),
	bare("thumbv7em", "eabihf", Defaults{ISA: "armv7e-m", FPU: "fpv4-sp-d16"}),
	bare("riscv32", "elf", Defaults{ISA: "rv32imac", ABI: "ilp32"}),
	bare("riscv64", "elf", Defaults{ISA: "rv64imac", ABI: "lp64", CodeModel: "medany"}), // medlow cannot reach 0x80000000
	bare("x86_64", "elf", Defaults{}),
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
	return hosted(arch, system, map[string]string{"linux": "gnu", "windows": "msvc"}[system])
}

func hosted(arch, system, env string) *Target {
	return describe(&Target{Arch: arch, OS: system, Env: env})
}

func bare(arch, env string, defaults Defaults) *Target {
	return describe(&Target{
		Arch: arch, OS: "none", Env: env, Defaults: defaults,
		SoftFloat: defaults.FPU == "", NoRedZone: arch == "x86_64",
	})
}

// describe fills in all that follows from the parts of a target's triple.
func describe(t *Target) *Target {
	t.Triple = strings.TrimSuffix(t.Arch+"-"+t.OS+"-"+t.Env, "-")
	if t.OS == "darwin" {
		t.Triple = t.Arch + "-apple-darwin"
	}
	t.Family, t.PointerSize = processors[t.Arch].family, processors[t.Arch].pointerSize
	if t.Family == OtherFamily {
		t.PointerSize = strconv.IntSize / 8
	}
	t.LongSize, t.Int64Align = t.PointerSize, 8
	switch {
	case t.Env == "msvc":
		t.LongSize, t.BitFields = 4, Microsoft
	case t.OS == "windows":
		t.LongSize, t.BitFields = 4, MinGW
	case t.Arch == "i686":
		t.Int64Align = 4
	case t.Family == Thumb, t.Family == AArch64 && t.OS != "darwin":
		t.BitFields = Arm
	}
	t.UnsignedChar = t.BitFields == Arm || t.Family == RISCV
	t.SplitsMisaligned = t.Family == Thumb || t.Family == RISCV
	t.FollowsClang = t.OS == "darwin" || t.OS == "none" // gcc has no soft float for x86-64
	t.Macros = macros(t)
	return t
}

// conventionMacros tell apart the targets that share a processor and a system.
func conventionMacros(t *Target) []string {
	switch {
	case t.Family == Thumb && t.SoftFloat:
		return []string{"__SOFTFP__"}
	case t.Family == Thumb:
		return []string{"__ARM_PCS_VFP"}
	case t.Family == RISCV && t.SoftFloat:
		return []string{"__riscv_float_abi_soft"}
	case t.Family == RISCV:
		return []string{"__riscv_float_abi_double"}
	case t.IsMinGW():
		return []string{"__MINGW32__", "__MINGW64__"}
	}
	return nil
}

func macros(t *Target) map[string]string {
	flags := slices.Concat(processors[t.Arch].macros, systemMacros[t.OS], conventionMacros(t), []string{"__LITTLE_ENDIAN__"})
	if t.Family == Thumb {
		flags = append(flags, "__arm__", "__thumb__", "__ARM_EABI__")
	}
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
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		all[name] = cmp.Or(value, "1")
	}
	return all
}
