package toolchain

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/viper/viper/internal/depfile"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
)

// Kind is what a build makes.
type Kind string

// The kinds of output.
const (
	Executable Kind = "exe"
	Object     Kind = "obj"
	Library    Kind = "lib"
	Shared     Kind = "shared"
	Assembly   Kind = "asm"
)

// Job is one build of generated code, and of whatever is linked with it.
type Job struct {
	Kind    Kind
	Work    string   // an empty, absolute folder
	Code    []byte   // what the toolchain's back end wrote
	Units   []Unit   // in place of Code, for a large program with a final link
	Exports []string // the symbols that Code makes visible
	Name    string   // of a shared library's file

	Optimize, Freestanding bool
	Small                  bool   // optimize for size
	Debug                  bool   // make debug information
	Sanitize               string // what -fsanitize takes, or ""

	Includes, Defines []string // for C; a define is NAME=VALUE
	Shims             []string // the text of C files
	Files             []string // .c, .S, .s, .o and .a
	Libraries         []string
	LibraryDirs       []string
	RunPath           bool // have the program look for shared libraries in LibraryDirs when it starts
	LinkerScript      string
	LdFlags           []string

	// OwnFlags holds, by the path of one of Files or the text of one of Shims, flags that come before Includes for it alone.
	OwnFlags map[string][]string

	Store    ObjectStore // for Units; may be nil
	Progress func(Tally) // if not nil, is told as each unit is done
	Linking  func()      // if not nil, is told when all has been compiled
}

// Product is the outcome of a Job.
type Product struct {
	Path          string // in Job.Work
	ImportLibrary string // of a DLL, likewise
	Warnings      string // about the user's C, or from the linker
	Reads
}

// Rejected is the C compiler's refusal of generated code.
type Rejected struct{ *Failure }

//go:embed support/freestanding.c
var freestandingSupport string

// Suffix returns the usual ending of the name of an output.
func Suffix(kind Kind, t *target.Target) string {
	switch {
	case kind == Assembly:
		return ".s"
	case t.IsMinGW() && kind == Object:
		return ".o"
	case t.IsMinGW() && kind == Library:
		return ".a"
	case t.OS == "windows":
		return map[Kind]string{Executable: ".exe", Object: ".obj", Library: ".lib", Shared: ".dll"}[kind]
	case kind == Object:
		return ".o"
	case kind == Library:
		return ".a"
	case t.Arch == "wasm32":
		return ".wasm"
	case kind == Shared && t.OS == "darwin":
		return ".dylib"
	case kind == Shared:
		return ".so"
	case t.OS == "none":
		return ".elf"
	}
	return ""
}

type builder struct {
	*Toolchain
	*Job
	ctx     context.Context
	folder  string // the user's
	product Product

	linkWarnings string   // of the latest link
	scripts      []string // the text of each linker script that was read
}

// Build compiles and links.
func (t *Toolchain) Build(ctx context.Context, job *Job) (*Product, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	b := &builder{Toolchain: t, Job: job, ctx: ctx, folder: folder}
	b.product.Path = filepath.Join(job.Work, "output"+Suffix(job.Kind, t.Target))
	b.product.noteNamed(t.CFlags)
	if job.Kind == Assembly {
		return &b.product, b.compileCode(b.Code, "viper", "-S", b.product.Path, &b.product.Reads)
	}
	objects, err := b.compileAll()
	if err != nil {
		return nil, err
	}
	if job.Linking != nil {
		job.Linking()
	}
	switch job.Kind {
	case Object:
		err = b.combine(objects, b.product.Path)
	case Library:
		err = b.archive(objects)
	default:
		err = b.link(objects)
	}
	b.product.Warnings += b.linkWarnings
	return &b.product, err
}

// input is one file on its way to the linker.
type input struct {
	source, object string
	own            bool // written by Viper, not by the user
	flags          []string
	warnings       string
	Reads
}

// compileAll compiles everything at once, and returns the objects and archives in the order in which to link them.
func (b *builder) compileAll() ([]string, error) {
	var inputs []*input
	own := slices.Clone(b.Shims)
	if b.Freestanding && (b.Kind == Executable || b.Kind == Shared) {
		own = append(own, freestandingSupport)
	}
	for i, text := range own {
		path := filepath.Join(b.Work, fmt.Sprintf("shim%d.c", i))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
		inputs = append(inputs, &input{source: path, own: true, flags: b.OwnFlags[text]})
	}
	for _, path := range b.Files {
		if isSource(path) {
			inputs = append(inputs, &input{source: operand(path), flags: b.OwnFlags[path]})
		} else {
			inputs = append(inputs, &input{object: operand(path), Reads: Reads{Inputs: []string{path}}})
		}
	}

	objects := []string{filepath.Join(b.Work, "viper.o")}
	errs := make([]error, len(inputs)+1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var units *unitBuild
	if b.Units == nil {
		group.Go(func() error { errs[0] = b.compileCode(b.Code, "viper", "-c", objects[0], &b.product.Reads); return nil })
	} else {
		units = b.startUnits(&group)
	}
	for i, u := range inputs {
		if u.source != "" {
			u.object = filepath.Join(b.Work, fmt.Sprintf("%d-%s.o", i, strings.TrimSuffix(filepath.Base(u.source), filepath.Ext(u.source))))
			group.Go(func() error { errs[i+1] = b.compileC(u); return nil })
		}
	}
	_ = group.Wait() // errs has them, in an order that does not depend on timing
	if units != nil {
		objects, errs[0] = units.objects, cmp.Or(units.errs...)
	}

	var archives []string
	for _, u := range inputs {
		b.product.add(u.Reads)
		b.product.Warnings += u.warnings
		if isArchive(u.object) {
			archives = append(archives, u.object)
		} else {
			objects = append(objects, u.object)
		}
	}
	return append(objects, archives...), errors.Join(errs...)
}

// generatedFlags are those for compiling what the back end wrote.
func (b *builder) generatedFlags() []string {
	args := append(b.codeFlags(b.compiler), "-w", "-fno-strict-aliasing", "-fwrapv", "-fno-math-errno")
	if b.Backend == C && b.Debug {
		args = append(args, "-g")
	}
	if b.Sanitize != "" && b.clang > 0 {
		// This check wants the very types that C's side names, where generated code has only their calling convention.
		// It also puts a signature before each function, which moves an aligned one off its boundary.
		args = append(args, "-fno-sanitize=function")
	}
	if b.Kind == Assembly && b.clang > 0 && b.Target.OS == "linux" {
		args = append(args, "-fno-integrated-as") // in a form that GNU's assembler reads too
	}
	favoursSpeed := b.Optimize && !b.Small && b.clang > 0
	canAffordMore := b.Backend == LLVM && len(b.Units) == 0 && !b.Freestanding // time, and code
	if favoursSpeed && canAffordMore {
		// -O3 passes small aggregates in registers. LLVM's own threshold, 325, is for code without checks.
		args = append(args, "-O3", "-mllvm", "-inlinehint-threshold=600")
	}
	if favoursSpeed && b.Target.Arch == "x86_64" {
		// A few compares are predicted far better than one indirect jump. LLVM's own threshold here is 4, and on AArch64 13.
		args = append(args, "-mllvm", "-min-jump-table-entries=9")
		// LLVM would turn a loop's conditional moves, such as those of min and max, back into branches on the data.
		args = append(args, "-mllvm", "-x86-cmov-converter=false")
	}
	if favoursSpeed && canAffordMore && b.Target.Arch == "x86_64" {
		args = append(args, "-mllvm", "-align-all-nofallthru-blocks=4") // to 16 bytes, as gcc aligns what is jumped to
	}
	return append(args, b.generatedCodeFlags()...)
}

// compileCode compiles what the back end wrote. It runs in the work folder, whose name must not reach the output.
func (b *builder) compileCode(code []byte, stem, stage, output string, reads *Reads) error {
	name := stem + ".c"
	if b.Backend == LLVM {
		name = stem + ".ll"
	}
	if err := os.WriteFile(filepath.Join(b.Work, name), code, 0o600); err != nil {
		return err
	}
	_, err := b.compileWatching(compilation{b.compiler, b.Work, b.generatedFlags(), stage, name, filepath.Base(output)}, code, reads)
	if failure, ok := errors.AsType[*Failure](err); ok && strings.Contains(strings.ToLower(failure.Output), "error") && !isDiskFull(failure) {
		return &Rejected{failure}
	}
	return err
}

func isDiskFull(f *Failure) bool {
	return slices.ContainsFunc([]string{"No space left", "quota exceeded", "File too large", "File size limit"},
		func(text string) bool { return strings.Contains(f.Output, text) })
}

// compileC runs in the user's folder, so that paths mean, and are reported as, what the user wrote.
func (b *builder) compileC(u *input) error {
	args := slices.Concat([]string{"-ffile-prefix-map=" + b.folder + "=."}, b.codeFlags(b.forC), u.flags, prefixed("-I", b.Includes), prefixed("-D", b.Defines))
	if b.forC != b.linker && b.Kind == Executable && !b.Freestanding && !b.needsFixedAddress(b.Target) {
		args = append(args, "-fPIE") // the two compilers may have other defaults, and this suits either link
	}
	switch {
	case u.own && b.Optimize:
		args = append(args, "-w", "-fvisibility=hidden")
	case u.own:
		args = append(args, "-w", "-fvisibility=hidden", "-O2") // an inline function may have no other definition
	case b.Debug:
		args = append(args, "-g")
	}
	if isAssembly(u.source) && b.forC.clang > 0 {
		args = append(args, "-Qunused-arguments") // most of them are for C
	}
	if b.Kind == Shared && b.linker.isZig && b.Target.OS == "darwin" {
		args = append(args, "-fvisibility=hidden") // its linker ignores the list of exports
	}
	args = append(args, b.CFlags...)
	if filepath.Ext(u.source) == ".s" {
		return b.assemble(u, args)
	}
	// If this fails, so will the compilation, with the better message. If that does not, the compiler cannot tell.
	code, err := b.preprocess(u, args)
	u.Incomplete = u.Incomplete || err != nil

	rules := u.object + ".d"
	u.warnings, err = b.compileWatching(compilation{b.forC, "", args, "-c", u.source, u.object}, code, &u.Reads, "-MD", "-MT", "object", "-MF", rules)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(rules)
	u.Inputs = slices.DeleteFunc(append(u.Inputs, depfile.Parse(string(text))...), b.isScratch)
	u.Absent = slices.DeleteFunc(u.Absent, b.isScratch)
	return err
}

// assemble is for a file that does not go through the preprocessor.
func (b *builder) assemble(u *input, args []string) error {
	code, err := os.ReadFile(u.source)
	if err != nil {
		return err
	}
	u.Inputs = append(u.Inputs, u.source)
	u.warnings, err = b.compileWatching(compilation{b.forC, "", args, "-c", u.source, u.object}, code, &u.Reads)
	return err
}

// isScratch reports whether a file is the build's own.
func (b *builder) isScratch(path string) bool {
	_, isBelow := ospath.Below(b.Work, path)
	return isBelow
}

func isAssembly(path string) bool { return filepath.Ext(path) == ".S" || filepath.Ext(path) == ".s" }

func isSource(path string) bool { return filepath.Ext(path) == ".c" || isAssembly(path) }

func isArchive(path string) bool { return filepath.Ext(path) == ".a" || filepath.Ext(path) == ".lib" }

// operand keeps a file's name from being read as an option or a response file.
func operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}

func prefixed(prefix string, values []string) []string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = prefix + value
	}
	return flags
}
