package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/target"
)

// This file tries a compiler on a small file before it is given a program, so that a target, a processor or a flag
// that it cannot serve is reported as that. What it has accepted once is remembered.

// conventionMacros tell whether two compilers' code can be linked together.
var conventionMacros = []string{
	"__x86_64__", "__i386__", "__aarch64__", "__thumb__", "__riscv", "__wasm__", "__linux__", "__APPLE__", "_WIN32", "__MINGW32__",
	"__ARM_PCS_VFP", "__riscv_float_abi_soft", "__riscv_float_abi_double",
}

// probeFormat takes the condition under which the code would not be the target's.
const probeFormat = `#if %s
#error the code would be for another machine or calling convention
#elif defined __ARM_PCS_VFP && !defined __ARM_FP
#error the target passes floats in an FPU, which this processor lacks
#elif (defined __i386__ || defined __x86_64__ && defined __SSE__) && !defined __SSE2__
#error without SSE2, floats would round differently
#endif
double probe(double x) { return x * 3; }
`

// probeText is C that compiles only for a target.
func probeText(t *target.Target) string {
	mismatch := fmt.Sprint("__SIZEOF_POINTER__ != ", t.PointerSize)
	for _, name := range conventionMacros {
		switch {
		case t.Macros[name] != "":
			mismatch += " || !defined " + name
		case name != "__linux__" || t.OS != "none": // a compiler for Linux makes bare ELF as well
			mismatch += " || defined " + name
		}
	}
	return fmt.Sprintf(probeFormat, mismatch)
}

// probe compiles the small file with a compiler's flags and some more, and returns the output. A failure is the
// compiler's complaints alone.
func (f finder) probe(c *compiler, t *target.Target, flags ...string) (string, error) {
	var output string
	text := probeText(t)
	command := c.with(flags)
	key := cache.Key("probe", c.stamp(), command, text)
	if f.cache.Get(key, &output) {
		return output, nil
	}
	work, err := os.MkdirTemp("", "viper-probe-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }() // the system clears what is left
	source, result := filepath.Join(work, "probe.c"), filepath.Join(work, "probe.s")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		return "", err
	}
	if _, err := run(f.ctx, "", work, append(command, "-S", source, "-o", result)...); err != nil {
		return "", complaints(err)
	}
	data, err := os.ReadFile(result)
	if err != nil {
		return "", errors.New("it wrote no code")
	}
	f.cache.Put(key, string(data))
	return string(data), nil
}

var complaint = regexp.MustCompile(`(?:error|note): (?:#error )?(.+?)(?: \[-W.*\])?\r?\n`)

// complaints keeps a compiler's first error, and its list of what it would accept.
func complaints(err error) error {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return err
	}
	var lines []string
	for i, match := range complaint.FindAllStringSubmatch(failure.Output, -1) {
		if i == 0 || strings.HasPrefix(match[1], "valid ") {
			lines = append(lines, strings.TrimSpace(match[1]))
		}
	}
	if lines == nil {
		return err
	}
	return errors.New(strings.Join(slices.Compact(lines), "\n"))
}

// check refuses what has no meaning for a target, which a compiler might pass over in silence.
func (u Tuning) check(t *target.Target) error {
	switch {
	case u.CPU == nativeCPU && t.Arch != target.Host().Arch:
		return fmt.Errorf("--cpu native means this machine's processor, which cannot run code for %s: name a processor", t)
	case u.CodeModel != "" && (t.Family == target.Thumb || t.Family == target.Wasm):
		return fmt.Errorf("%s has no code models: leave out --code-model", t)
	case u.addsFPU() && (t.Arch == "thumbv6m" || t.Arch == "thumbv7m"):
		return fmt.Errorf("no processor of %s has an FPU: use thumbv7em-none-eabi", t)
	case u.Pthread && (t.OS == "none" || t.OS == "wasi"):
		return fmt.Errorf("%s has no POSIX threads: leave out -pthread", t)
	}
	return nil
}

// tuner adds the user's requests to a compiler's flags one at a time, to know which is at fault.
type tuner struct {
	finder
	compiler compiler
	target   *target.Target
	granted  Tuning
	isa      string // RISC-V's, before any feature
}

var riscvISA = regexp.MustCompile(`\.attribute\s+(?:5|arch), "(\w+)"`)

func (u *tuner) try(flags ...string) error {
	u.compiler.machine = u.compiler.machineFlags(u.target, u.granted, u.isa)
	assembly, err := u.probe(&u.compiler, u.target, flags...)
	if match := riscvISA.FindStringSubmatch(assembly); match != nil && len(u.granted.Features) == 0 {
		u.isa = match[1]
	}
	return err
}

// require tries the latest request. A compiler only warns of some that it ignores, so warnings count.
func (u *tuner) require(kind, name string) error {
	if name == "" {
		return nil
	}
	return u.refusal(fmt.Sprintf("the %s %q", kind, name), u.try("-Werror"))
}

func (u *tuner) refusal(request string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s cannot use %s for %s: %w", &u.compiler, request, u.target, cause)
}

func (u *tuner) addFeature(feature string) error {
	granted := slices.Clip(u.granted.Features)
	if u.target.Family == target.RISCV && feature[0] == '-' {
		// It is removed by leaving its name out, so only adding it shows that the name is known.
		u.granted.Features = []string{"+" + feature[1:]}
		if err := u.require("feature", feature); err != nil {
			return err
		}
	}
	u.granted.Features = append(granted, feature)
	return u.require("feature", feature)
}

// tune returns a compiler with its flags for a machine.
func (f finder) tune(found *compiler, t *target.Target, wanted Tuning) (*compiler, error) {
	u := &tuner{finder: f, compiler: *found, target: t, granted: Tuning{Pthread: wanted.Pthread}}
	if err := u.try(); err != nil {
		return nil, cannotBuild(found, t, err)
	}
	u.granted.CPU = wanted.CPU
	if err := u.require("processor", wanted.CPU); err != nil {
		return nil, err
	}
	for _, feature := range wanted.Features {
		if err := u.addFeature(feature); err != nil {
			return nil, err
		}
	}
	u.granted.CodeModel = wanted.CodeModel
	if err := u.require("code model", wanted.CodeModel); err != nil {
		return nil, err
	}
	if len(wanted.CFlags) == 0 {
		return &u.compiler, nil
	}
	err := u.try(append(slices.Clip(wanted.CFlags), "-w")...)
	return &u.compiler, u.refusal("--cflag "+strings.Join(wanted.CFlags, " "), err)
}

func cannotBuild(c *compiler, t *target.Target, cause error) error {
	const advice = "name clang or that target's compiler with --cc"
	switch {
	case c.isZig && zigTriple(t) == "":
		return fmt.Errorf("viper does not use %s for %s: %s", c, t, advice)
	case c.clang == 0 && !isLocal(t) && slices.Contains(nativeNames(target.Host()), filepath.Base(c.command[0])):
		return fmt.Errorf("%s compiles for this machine, not for %s: %s", c, t, advice)
	}
	return fmt.Errorf("%s cannot build for %s (%w): %s", c, t, cause, advice)
}

// functionAttribute matches what clang says of each function, and so does not apply to those of LLVM's text.
var functionAttribute = regexp.MustCompile(`\b(?:noredzone|noimplicitfloat|ssp(?:strong|req)?)\b|"frame-pointer"="[\w-]+"`)

// functionAttributes asks clang what the user's flags mean for a function.
func (f finder) functionAttributes(c *compiler, t *target.Target, flags []string) ([]string, error) {
	if len(flags) == 0 {
		return nil, nil
	}
	defaults := []string{"-emit-llvm", "-w", "-O2", "-fomit-frame-pointer", "-fno-stack-protector"}
	text, err := f.probe(c, t, append(defaults, flags...)...)
	_, attributes, _ := strings.Cut(text, "\nattributes #0")
	attributes, _, _ = strings.Cut(attributes, "\n")
	return functionAttribute.FindAllString(attributes, -1), err
}
