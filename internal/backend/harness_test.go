package backend_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/backend/c"
	"github.com/viper/viper/internal/backend/llvm"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

// builder writes a program by hand, at the end of one block.
type builder struct {
	*ir.Program
	f      *ir.Func
	block  *ir.Block
	pos    source.Pos
	printf *ir.Func
}

func newBuilder(t *target.Target) *builder {
	return &builder{Program: &ir.Program{Target: t, Files: &source.Set{}}}
}

func (b *builder) declare(name string, linkage ir.Linkage, result ir.Class, params ...ir.Class) *ir.Func {
	f := &ir.Func{Name: name, Linkage: linkage, Result: result, Pos: b.pos}
	for k, class := range params {
		f.Params = append(f.Params, &ir.Param{Of: class, Index: k})
	}
	b.Funcs = append(b.Funcs, f)
	if linkage != ir.Extern {
		b.f, b.block = f, f.NewBlock()
	}
	return f
}

func resultOf(c *types.Callable) ir.Class {
	if types.IsAggregate(c.Result) {
		return ir.Void
	}
	return ir.ClassOf(c.Result)
}

func (b *builder) declareC(name string, linkage ir.Linkage, c *types.Callable) *ir.Func {
	var params []ir.Class
	if types.IsAggregate(c.Result) {
		params = append(params, ir.Ptr)
	}
	for _, t := range c.Params {
		params = append(params, ir.ClassOf(t))
	}
	f := b.declare(name, linkage, resultOf(c), params...)
	f.C = c
	return f
}

func callable(result types.Type, params ...types.Type) *types.Callable {
	return &types.Callable{Result: result, Params: params}
}

func (b *builder) main() { b.declareC("main", ir.Export, callable(types.Int32)) }

func (b *builder) add(op ir.Op, of ir.Class, args ...ir.Value) *ir.Instr {
	i := b.f.NewInstr(op, of, b.pos, args...)
	b.block.Instrs = append(b.block.Instrs, i)
	return i
}

func (b *builder) call(f *ir.Func, args ...ir.Value) *ir.Instr {
	return b.add(ir.OpCall, f.Result, append([]ir.Value{f}, args...)...)
}

func (b *builder) end(op ir.Op, condition ir.Value, targets ...*ir.Block) *ir.Instr {
	i := b.add(op, ir.Void)
	if i.Targets = targets; condition != nil {
		i.Args = []ir.Value{condition}
	}
	return i
}

func (b *builder) store(address, value ir.Value) { b.add(ir.OpStore, ir.Void, address, value) }

func (b *builder) at(address ir.Value, offset int64) ir.Value {
	size := b.Target.PointerSize
	return b.add(ir.OpOffset, ir.Ptr, address, ir.Const{Of: ir.IntClass(size), Bits: uint64(offset) & mask(size)})
}

func mask(size int64) uint64 { return ^uint64(0) >> (64 - 8*size) }

func i32(n uint64) ir.Const { return ir.Const{Of: ir.I32, Bits: n} }

func (b *builder) global(g *ir.Global) *ir.Global {
	b.Globals = append(b.Globals, g)
	return g
}

func (b *builder) text(s string) *ir.Global {
	return b.global(&ir.Global{Name: "text", Size: int64(len(s) + 1), Align: 1, Data: []byte(s), Constant: true, Literal: true})
}

func (b *builder) print(format string, args ...ir.Value) {
	if b.printf == nil {
		b.printf = b.declareC("printf", ir.Extern, &types.Callable{Result: types.Int32, Params: []types.Type{types.Str}, Variadic: true})
	}
	b.call(b.printf, append([]ir.Value{b.text(format)}, args...)...)
}

// route is one way from IR to machine code.
type route struct {
	name, compiler string
	llvm, optimize bool
	flags          []string
}

var (
	llvmDebug   = route{"llvm", "clang-19", true, false, []string{"-Wno-override-module", "-Werror"}}
	llvmRelease = route{"llvm -O2", "clang-19", true, true, []string{"-Wno-override-module", "-Werror", "-O2"}}
	strict      = []string{"-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"}
	gccDebug    = route{"gcc", "gcc", false, false, append([]string{"-g", "-fsanitize=undefined", "-fno-sanitize-recover=all"}, strict...)}
	gccRelease  = route{"gcc -O2", "gcc", false, true, append([]string{"-O2"}, strict...)}
	clangC      = route{"clang -O2", "clang-19", false, true, append([]string{"-O2"}, strict...)}
	routes      = []route{llvmDebug, llvmRelease, gccDebug, gccRelease, clangC}
)

func (r route) text(t *testing.T, p *ir.Program) string {
	t.Helper()
	var text bytes.Buffer
	err := ir.Verify(p)
	if err == nil && r.llvm {
		err = llvm.Emit(&text, p, llvm.Options{Debug: !r.optimize, Optimize: r.optimize})
	} else if err == nil {
		err = c.Emit(&text, p, c.Options{Debug: !r.optimize})
	}
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// compile returns the path of what the route's compiler makes of a program and further arguments.
func (r route) compile(t *testing.T, p *ir.Program, args ...string) string {
	t.Helper()
	name := "program.c"
	if r.llvm {
		name = "program.ll"
	}
	input := save(t, name, r.text(t, p))
	run(t, r.compiler, slices.Concat(r.flags, []string{input, "-o", input + ".out"}, args)...)
	return input + ".out"
}

func save(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(testenv.Need(t, program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", program, err, out)
	}
	return string(out)
}

// expect runs a program by every route.
func expect(t *testing.T, p *ir.Program, want string) {
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			got, lines := strings.Split(run(t, r.compile(t, p, "-lm")), "\n"), strings.Split(want, "\n")
			for k := range min(len(got), len(lines)) {
				if got[k] != lines[k] {
					t.Fatalf("line %d is %q, want %q", k+1, got[k], lines[k])
				}
			}
			if len(got) != len(lines) {
				t.Fatalf("got %d lines, want %d", len(got), len(lines))
			}
		})
	}
}

func needX86Linux(t *testing.T) {
	if target.Host().Triple != "x86_64-linux-gnu" {
		t.Skip("skipped: this test runs only on x86-64 Linux")
	}
}
