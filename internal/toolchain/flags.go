package toolchain

import "slices"

// This file holds the flags that decide what code the C compiler makes.

func (b *builder) sanitizerFlags() []string {
	if !b.Sanitize {
		return nil
	}
	return []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
}

func (b *builder) codeFlags(c compiler) []string {
	flags := slices.Concat(c.targetFlags(b.Target), b.sanitizerFlags(), []string{"-ffp-contract=off", "-ffile-prefix-map=" + b.Work + "=."})
	if b.Optimize {
		flags = append(flags, "-O2")
	}
	// Viper emits only what is reachable, so small sections pay only where the optimizer or another program drops some.
	if b.Optimize || b.Kind != Executable || b.Freestanding {
		flags = append(flags, "-ffunction-sections", "-fdata-sections")
	}
	if b.Target.Arch == "i686" {
		flags = append(flags, "-msse2", "-mfpmath=sse") // the x87 rounds twice
	}
	if b.Target.OS == "windows" {
		flags = append(flags, "-mno-incremental-linker-compatible") // no timestamp
	}
	if b.Freestanding {
		flags = append(flags, "-ffreestanding", "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
	}
	switch {
	case b.Target.OS == "windows" || b.Target.OS == "none" || b.Target.Arch == "wasm32":
	case b.Kind != Executable:
		flags = append(flags, "-fPIC")
	case b.Freestanding:
		flags = append(flags, "-fno-pic")
	}
	return flags
}
