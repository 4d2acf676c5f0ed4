package driver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
)

// explain restates the toolchain's complaint in terms of the Viper program, where it can.
func (d *Driver) explain(err error, r *Request, p *ir.Program) error {
	if rejected, ok := errors.AsType[*toolchain.Rejected](err); ok {
		err = d.explainRejection(rejected, p)
		if _, isFault := errors.AsType[*Fault](err); isFault && len(r.CFlags)+len(r.Features) > 0 {
			return fmt.Errorf("the program cannot be compiled with these --cflag or --features: %w", rejected)
		}
		return err
	}
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok {
		if list := refusedShim(failure.Output, p); list != nil {
			return d.Report(p.Files, list)
		}
	}
	missing, ok := errors.AsType[*toolchain.Unresolved](err)
	if !ok {
		return err
	}
	if len(missing.Libraries) > 0 {
		return fmt.Errorf("cannot find the library '%s': install its development package, or give its folder with -L",
			strings.Join(missing.Libraries, "' or '"))
	}
	var list diag.List
	places := externs(p)
	for _, name := range missing.Symbols {
		pos, declared := places[name]
		switch {
		case declared:
			list.Errorf("link", source.Span{Start: pos, End: pos}, "nothing that is linked defines '%s'", name).
				Hint("give its library with -l or `cimport … link`, or name its .c, .o or .a file on the command line")
		case p.Freestanding && arithmeticHelper.MatchString(name):
			return lacksHelper(name, p.Target)
		default:
			return err // the user's C wants it, and the linker says where
		}
	}
	list.Sort(p.Files)
	return d.Report(p.Files, &list)
}

// arithmeticHelper matches the functions that compilers call for what a processor cannot do, such as __muldf3.
var arithmeticHelper = regexp.MustCompile(`^__(aeabi_\w+|[a-z]+[sdt][fi]\d?)$`)

func lacksHelper(name string, t *target.Target) error {
	libgcc := map[target.Family]string{target.Thumb: "gcc-arm-none-eabi", target.RISCV: "gcc-riscv64-unknown-elf"}[t.Family]
	if libgcc == "" {
		return fmt.Errorf("%s does '%s' in software: link a library that defines it, built for this target", t, name)
	}
	return fmt.Errorf("this processor does '%s' in software, which libgcc has: install %s, or link a library that defines it", name, libgcc)
}

// externs gives each outside symbol the place of its first use in the user's code, or else of its declaration.
func externs(p *ir.Program) map[string]source.Pos {
	places := map[string]source.Pos{}
	for _, s := range symbols(p, ir.Extern) {
		places[s.name] = s.pos
	}
	for _, instr := range slices.Backward(userInstructions(p)) {
		for _, arg := range instr.Args {
			if f, ok := arg.(*ir.Func); ok && f.Linkage == ir.Extern {
				places[f.Name] = instr.Pos
			}
			if g, ok := arg.(*ir.Global); ok && g.Linkage == ir.Extern {
				places[g.Name] = instr.Pos
			}
		}
	}
	return places
}

// refuseInlineIR reports the uses of __llvmir__ in a program that is to be written as C.
func (d *Driver) refuseInlineIR(p *ir.Program) error {
	var list diag.List
	for _, instr := range userInstructions(p) {
		if block, isAssembly := instr.Aux.(*ir.Asm); isAssembly && block.IsLLVM {
			list.Errorf("asm", source.Span{Start: block.Pos, End: block.Pos}, "inline LLVM IR needs the LLVM back end, and this build uses the C back end").
				Hint("build with --backend llvm, which needs clang 15 or newer, and without --sanitize")
		}
	}
	if !list.HasErrors() {
		return nil
	}
	list.Sort(p.Files)
	return d.Report(p.Files, &list)
}

// explainRejection blames inline assembly or IR, the only text that reaches the C compiler unchecked. Without any, the
// compiler itself is at fault.
func (d *Driver) explainRejection(rejected *toolchain.Rejected, p *ir.Program) error {
	var complaints []string
	for line := range strings.Lines(rejected.Output) {
		if _, text, ok := strings.Cut(strings.Replace(line, "Error:", "error:", 1), "error: "); ok {
			complaints = append(complaints, strings.TrimSpace(text))
		}
	}
	blocks := slices.Clone(p.Assembly)
	for _, instr := range userInstructions(p) {
		if block, isAssembly := instr.Aux.(*ir.Asm); isAssembly && block.Pos != 0 {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) == 0 || len(complaints) == 0 {
		return &Fault{Message: "the generated code was refused: " + rejected.Error()}
	}
	var list diag.List
	what := "inline assembly"
	if blocks[0].IsLLVM {
		what = "inline LLVM IR"
	}
	first := list.Errorf("asm", source.Span{Start: blocks[0].Pos, End: blocks[0].Pos}, "%s was refused: %s", what, complaints[0])
	for _, block := range blocks[1:min(len(blocks), 10)] {
		first.Note(source.Span{Start: block.Pos, End: block.Pos}, "or the mistake is in this block")
	}
	return d.Report(p.Files, &list)
}

// refusedShim reports the C compiler's complaint about a header's macro at the line that uses it, or returns nil.
// The code for each use has its symbol as the name of its file.
func refusedShim(output string, p *ir.Program) *diag.List {
	places := externs(p)
	for line := range strings.Lines(output) {
		file, _, _ := strings.Cut(line, ":")
		_, complaint, isError := strings.Cut(line, "error: ")
		if pos, isSymbol := places[file]; isSymbol && isError {
			var list diag.List
			list.Errorf("cimport", source.Span{Start: pos, End: pos}, "this use of a macro is not valid C: %s", strings.TrimSpace(complaint))
			return &list
		}
	}
	return nil
}

func userInstructions(p *ir.Program) []*ir.Instr {
	var list []*ir.Instr
	for _, f := range p.Funcs {
		for _, block := range f.Blocks {
			for _, instr := range block.Instrs {
				if file := p.Files.File(instr.Pos); file != nil && !file.Library {
					list = append(list, instr)
				}
			}
		}
	}
	return list
}
