package toolchain

import (
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/target"
)

// This file holds the flags that decide what code the C compiler makes.

func (b *builder) sanitizerFlags() []string {
	if b.Sanitize == "" {
		return nil
	}
	return []string{"-fsanitize=" + b.Sanitize, "-fno-sanitize-recover=all"}
}

func (b *builder) codeFlags(c *compiler) []string {
	flags := append(b.sanitizerFlags(), "-ffp-contract=off", "-ffile-prefix-map="+b.Work+"=.")
	flags = append(flags, b.optimizerFlags(c)...)
	if c.isZig {
		flags = append(flags, "-g0") // it alone has debug information by default
	}
	// Viper emits only what is reachable, so small sections pay only where the optimizer or another program drops some.
	// Microsoft's linker would give one address to all those whose contents are equal.
	if mayDrop := b.Optimize || b.Kind != Executable || b.Freestanding; mayDrop && b.Target.OS != "windows" {
		flags = append(flags, "-ffunction-sections", "-fdata-sections")
	}
	if b.Target.Env == "msvc" {
		flags = append(flags, "-mno-incremental-linker-compatible") // no timestamp
	}
	// GNU ld 2.40 relocates the offsets of Windows's own thread-local variables, which breaks an image that is moved.
	if b.Target.IsMinGW() && c.clang > 0 && !c.isZig {
		flags = append(flags, "-femulated-tls") // as gcc has it
	}
	if b.Freestanding {
		flags = append(flags, "-ffreestanding", "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
	}
	if b.Freestanding && c.clang == 0 {
		flags = append(flags, "-fno-tree-loop-distribute-patterns") // or gcc may still turn a loop into strlen
	}
	if b.Backend == C && c.clang > 0 && b.Optimize {
		flags = append(flags, b.clangRestraints()...)
	}
	if b.Target.NeedsStackProbes() && !b.Freestanding && c.canProbeStack(b.Target) {
		flags = append(flags, "-fstack-clash-protection")
	}
	switch {
	case b.Target.OS == "windows" || b.Target.OS == "none" || b.Target.Arch == "wasm32":
	case b.needsFixedAddress(b.Target):
	case b.Kind != Executable:
		flags = append(flags, "-fPIC")
	case b.Freestanding:
		flags = append(flags, "-fno-pic")
	}
	return flags
}

func (b *builder) optimizerFlags(c *compiler) []string {
	var flags []string
	switch {
	case !b.Optimize:
		return nil
	case !b.Small:
		flags = []string{"-O2"}
	case c.clang > 0:
		flags = []string{"-Oz"}
	default:
		flags = []string{"-Os"}
	}
	if b.Target.OS == "none" {
		flags = append(flags, "-fomit-frame-pointer") // clang keeps it there
	}
	return flags
}

// clangRestraints say of C what the back ends tell LLVM and gcc in their text: that a volatile access may be to
// address 0, and which of the library's functions must be called as they are written.
func (b *builder) clangRestraints() []string {
	flags := []string{"-fno-delete-null-pointer-checks"}
	builtins := backend.BuiltinsFor(b.Exports)
	if builtins.None {
		return append(flags, "-fno-builtin")
	}
	return append(flags, prefixed("-fno-builtin-", builtins.Except)...)
}

// canProbeStack reports whether the compiler takes -fstack-clash-protection for a target without complaint.
func (c *compiler) canProbeStack(t *target.Target) bool {
	switch {
	case t.OS != "linux" && t.OS != "freebsd":
		return false
	case c.clang == 0, t.Arch == "x86_64", t.Arch == "i686":
		return true
	case t.Arch == "aarch64":
		return c.clang >= 18
	}
	return t.Arch == "riscv64" && c.clang >= 20
}
