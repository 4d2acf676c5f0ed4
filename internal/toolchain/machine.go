package toolchain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/target"
)

// This file spells a target and a processor in the words of each compiler.

// Tuning is what a user asks of the C compiler besides a target.
type Tuning struct {
	CPU       string
	Features  []string // each starts with + or -
	CodeModel string
	Pthread   bool
	CFlags    []string
}

// nativeCPU stands for the processor of this machine.
const nativeCPU = "native"

// needsFixedAddress reports whether the code model rules out position-independent code.
func (u Tuning) needsFixedAddress(t *target.Target) bool {
	return u.CodeModel == "kernel" || u.CodeModel == "large" && t.Family == target.AArch64
}

// codeFlag matches the flags that bear on the code made, and not on how C is read.
var codeFlag = regexp.MustCompile(`^(-[fmgOX]|-Wa,|-pg$|--coverage$)`)

// generatedCodeFlags picks the user's flags that are for generated code too.
func (u Tuning) generatedCodeFlags() []string {
	var flags []string
	for i, flag := range u.CFlags {
		isValue := i > 0 && (u.CFlags[i-1] == "-mllvm" || strings.HasPrefix(u.CFlags[i-1], "-X"))
		if isValue || codeFlag.MatchString(flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// machineFlags are for compiling and linking alike. On RISC-V, isa is what the features are added to.
func (c *compiler) machineFlags(t *target.Target, u Tuning, isa string) []string {
	var flags []string
	switch {
	case c.isZig:
		flags = zigFlags(t, u)
	case c.clang > 0 && (t != target.Host() || t.OS == "windows"): // there, a clang may be for either kind
		flags = append([]string{"--target=" + t.Triple}, c.processorFlags(t, u, isa)...)
	default:
		flags = c.processorFlags(t, u, isa)
	}
	if t.OS == "darwin" && t != target.Host() && !c.isZig {
		flags = append(flags, "-mmacosx-version-min=11.0") // without a version, clang assumes no thread-local storage
	}
	if model := cmp.Or(u.CodeModel, t.Defaults.CodeModel); model != "" {
		flags = append(flags, "-mcmodel="+model)
	}
	if u.needsFixedAddress(t) {
		flags = append(flags, "-fno-pic")
	}
	if u.Pthread && t.OS != "darwin" && t.Env != "msvc" { // those have no library for it
		flags = append(flags, "-pthread")
	}
	return flags
}

func (c *compiler) processorFlags(t *target.Target, u Tuning, isa string) []string {
	switch t.Family {
	case target.X86:
		return slices.Concat(flagFor("-march=", u.CPU), c.x86Flags(t), spellFeatures(u.Features, "-m", "-mno-"))
	case target.Thumb:
		return thumbFlags(t, u)
	case target.AArch64:
		if t.OS == "darwin" && len(u.Features) > 0 {
			u.CPU = cmp.Or(u.CPU, "apple-m1")
		}
		if u.CPU == "" && len(u.Features) == 0 {
			return nil
		}
		return []string{armProcessor("armv8-a", u)}
	case target.RISCV:
		return c.riscvFlags(t, u, isa)
	}
	return append(flagFor("-mcpu=", u.CPU), spellFeatures(u.Features, "-m", "-mno-")...)
}

// flagFor gives no flag for an empty value.
func flagFor(prefix, value string) []string {
	if value == "" {
		return nil
	}
	return []string{prefix + value}
}

// spellFeatures replaces the sign of each feature.
func spellFeatures(features []string, on, off string) []string {
	words := make([]string, len(features))
	for i, feature := range features {
		words[i] = on + feature[1:]
		if feature[0] == '-' {
			words[i] = off + feature[1:]
		}
	}
	return words
}

func (c *compiler) x86Flags(t *target.Target) []string {
	var flags []string
	if t.Arch == "i686" {
		flags = append(flags, "-msse2", "-mfpmath=sse") // the x87 rounds twice
	}
	if t.NoRedZone {
		flags = append(flags, "-mno-red-zone")
	}
	if t.SoftFloat {
		flags = append(flags, "-mno-sse", "-mno-mmx", "-mno-80387")
	}
	if t.SoftFloat && c.clang > 0 {
		flags = append(flags, "-Xclang", "-target-feature", "-Xclang", "+soft-float")
	}
	return flags
}

// armProcessor names the processor, or else the instruction set, with the features as its extensions.
func armProcessor(isa string, u Tuning) string {
	extensions := strings.Join(spellFeatures(u.Features, "+", "+no"), "")
	if u.CPU != "" {
		return "-mcpu=" + u.CPU + extensions
	}
	return "-march=" + isa + extensions
}

func (u Tuning) addsFPU() bool {
	return slices.ContainsFunc(u.Features, func(feature string) bool { return strings.HasPrefix(feature, "+fp") })
}

func thumbFlags(t *target.Target, u Tuning) []string {
	changesFPU := u.addsFPU() || slices.Contains(u.Features, "-fp")
	if changesFPU && t.Arch == "thumbv7em" {
		u.CPU = cmp.Or(u.CPU, "cortex-m4") // clang ignores the feature unless it follows a processor
	}
	switch {
	case t.SoftFloat && u.addsFPU():
		return []string{"-mthumb", armProcessor(t.Defaults.ISA, u), "-mfloat-abi=softfp"}
	case t.SoftFloat:
		return []string{"-mthumb", armProcessor(t.Defaults.ISA, u), "-mfloat-abi=soft"}
	case u.CPU != "":
		return []string{"-mthumb", armProcessor(t.Defaults.ISA, u), "-mfloat-abi=hard"}
	}
	return []string{"-mthumb", armProcessor(t.Defaults.ISA, u), "-mfloat-abi=hard", "-mfpu=" + t.Defaults.FPU}
}

func (c *compiler) riscvFlags(t *target.Target, u Tuning, isa string) []string {
	flags := append(flagFor("-mcpu=", u.CPU), flagFor("-mabi=", t.Defaults.ABI)...)
	switch {
	case len(u.Features) > 0:
		flags = append(flags, "-march="+changeISA(isa, u.Features))
	case u.CPU == "":
		flags = append(flags, flagFor("-march=", t.Defaults.ISA)...)
	}
	if c.clang == 0 && t.OS == "none" {
		flags = append(flags, "-misa-spec=2.2") // in which, as for clang, the csr instructions need no extension
	}
	return flags
}

var extensionVersion = regexp.MustCompile(`\d+p\d+$`)

// changeISA adds extensions to RISC-V's name of an instruction set, and removes others. The name is in the form that
// an object records, such as rv32i2p1_m2p0_zicsr2p0.
func changeISA(isa string, features []string) string {
	const letterOrder = "iemafdqlcbkjtpvnh"
	parts := strings.Split(isa, "_")
	for i, part := range parts {
		parts[i] = extensionVersion.ReplaceAllString(part, "")
	}
	base, extensions := parts[0], parts[1:]
	for _, feature := range features {
		extensions = slices.DeleteFunc(extensions, func(name string) bool { return name == feature[1:] })
		if feature[0] == '+' {
			extensions = append(extensions, feature[1:])
		}
	}
	// Older compilers insist on this order for single letters, and that they come first.
	rank := func(name string) int {
		if len(name) > 1 {
			return len(letterOrder)
		}
		return strings.Index(letterOrder, name)
	}
	slices.SortStableFunc(extensions, func(a, b string) int { return rank(a) - rank(b) })
	return strings.Join(append([]string{base}, extensions...), "_")
}

// zigTriple is empty for a target whose C library zig does not have.
func zigTriple(t *target.Target) string {
	switch {
	case t.OS == "none" || t.Env == "msvc":
		return ""
	case t.OS == "darwin":
		return t.Arch + "-macos"
	}
	return strings.Replace(t.Triple, "i686", "x86", 1)
}

// zigFlags also undo zig's own defaults: this machine's processor, traps on undefined behaviour, and no assert.
func zigFlags(t *target.Target, u Tuning) []string {
	underscores := strings.NewReplacer("-", "_", ".", "_")
	processor := underscores.Replace(cmp.Or(u.CPU, "baseline"))
	for _, feature := range u.Features {
		processor += feature[:1] + underscores.Replace(feature[1:])
	}
	flags := []string{"-mcpu=" + processor, "-fno-sanitize=undefined", "-UNDEBUG", "-Qunused-arguments"}
	if isLocal(t) && t.OS != "windows" {
		return flags // with a target, it would not search the system's headers and libraries
	}
	return append(flags, "--target="+zigTriple(t))
}
