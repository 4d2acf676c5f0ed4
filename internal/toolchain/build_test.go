package toolchain

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCache(t *testing.T) *cache.Cache {
	c, err := cache.At(t.TempDir())
	must(t, err)
	return c
}

func find(t *testing.T, machine *target.Target, backend Backend) *Toolchain {
	tools, err := Find(t.Context(), newCache(t), machine, Choice{Backend: backend})
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	return tools
}

func build(t *testing.T, tools *Toolchain, job Job) *Product {
	t.Helper()
	job.Work = t.TempDir()
	product, err := tools.Build(t.Context(), &job)
	must(t, err)
	return product
}

func enterHelper(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("my value.h", []byte("#define VALUE (BASE + 2)\n"), 0o600))
	must(t, os.WriteFile("helper.c", []byte("#include \"my value.h\"\nint helper(void) { return VALUE; }\n"), 0o600))
}

const callsHelper = "int helper(void), shim(void);\nint answer(void) { return helper() + shim(); }\n"

var helperJob = Job{
	Code: []byte(callsHelper), Exports: []string{"answer"}, Files: []string{"helper.c"},
	Defines: []string{"BASE=30"}, Shims: []string{"int shim(void) { return 10; }\n"},
}

func TestOutputsLinkAndAreTheSameFromAnyFolder(t *testing.T) {
	tools := find(t, target.Host(), C)
	for _, kind := range []Kind{Object, Library, Shared} {
		job := helperJob
		job.Kind = kind
		var outputs [2][]byte
		var product *Product
		for i := range outputs {
			enterHelper(t)
			product = build(t, tools, job)
			outputs[i], _ = os.ReadFile(product.Path)
		}
		if !bytes.Equal(outputs[0], outputs[1]) || !slices.Contains(product.Inputs, "my value.h") {
			t.Errorf("%s: the two builds differ, or the header is not among %q", kind, product.Inputs)
		}
		program := build(t, tools, Job{Kind: Executable, Code: []byte("int answer(void);\nint main(void) { return answer(); }\n"), Files: []string{product.Path}})
		if exit, ok := errors.AsType[*exec.ExitError](exec.Command(program.Path).Run()); !ok || exit.ExitCode() != 42 {
			t.Errorf("%s: got %v, want 42", kind, exit)
		}
	}
}

func TestLibraryTakesInArchives(t *testing.T) {
	tools := find(t, target.Host(), C)
	enterHelper(t)
	job := helperJob
	job.Kind = Library
	inner := build(t, tools, job)
	outer := build(t, tools, Job{Kind: Library, Code: []byte("int answer(void);\nint less(void) { return answer() - 42; }\n"), Files: []string{inner.Path}})
	program := build(t, tools, Job{Kind: Executable, Code: []byte("int less(void);\nint main(void) { return less(); }\n"), Files: []string{outer.Path}})
	must(t, exec.Command(program.Path).Run())
}

func TestSharedShowsOnlyExports(t *testing.T) {
	if target.Host().OS != "linux" {
		t.Skip("skipped: this reads ELF")
	}
	enterHelper(t)
	job := helperJob
	job.Kind = Shared
	file, err := elf.Open(build(t, find(t, target.Host(), C), job).Path)
	must(t, err)
	symbols, err := file.DynamicSymbols()
	must(t, errors.Join(err, file.Close()))
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return s.Section == elf.SHN_UNDEF })
	if len(symbols) != 1 || symbols[0].Name != "answer" {
		t.Errorf("got %v", symbols)
	}
}

func TestFailuresAreTold(t *testing.T) {
	tools := find(t, target.Host(), C)
	failure := func(code string, libraries ...string) error {
		_, err := tools.Build(t.Context(), &Job{Kind: Executable, Work: t.TempDir(), Code: []byte(code), Libraries: libraries})
		return err
	}
	if got, ok := errors.AsType[*Unresolved](failure("int gone(void);\nint main(void) { return gone(); }")); !ok || !slices.Equal(got.Symbols, []string{"gone"}) {
		t.Errorf("got %v", got)
	}
	if got, ok := errors.AsType[*Unresolved](failure("int main(void) { return 0; }", "no-such")); !ok || !slices.Equal(got.Libraries, []string{"no-such"}) {
		t.Errorf("got %v", got)
	}
	if _, ok := errors.AsType[*Rejected](failure("not C")); !ok {
		t.Error("bad code was not told from a bad link")
	}
}

func TestEveryTargetNeedsNoSysroot(t *testing.T) {
	for _, machine := range target.All() {
		t.Run(machine.Triple, func(t *testing.T) {
			t.Parallel()
			product := build(t, find(t, machine, LLVM), Job{Kind: Library, Code: []byte("define ptr @same(ptr %p) {\n  ret ptr %p\n}\n")})
			if data, _ := os.ReadFile(product.Path); !bytes.HasPrefix(data, []byte("!<arch>")) || !bytes.Contains(data, []byte("same")) {
				t.Errorf("got %q", data)
			}
		})
	}
}

// The program asks for what a Cortex-M lacks, and exits through Linux's system call with the number of wrong answers.
const bareMetal = `
typedef unsigned long long u64;
volatile long long n = -1000000000007, d = 1000;
volatile u64 most = ~0ULL, half = (1ULL << 63) + 1;
struct big { int v[100]; } a = {{[99] = 7}}, b;
void _start(void) {
    b = a;
    a = (struct big){0};
    int wrong = (n / d != -1000000000) + (n % d != -7) + (most / half != 1) + (most % half != (1ULL << 63) - 2) + (b.v[99] != 7) + a.v[99];
    __asm__ volatile("mov r0, %0; movs r7, #1; svc 0" : : "r"(wrong) : "r0");
}`

func TestFreestandingSupport(t *testing.T) {
	qemu := testenv.Need(t, "qemu-arm")
	machine, err := target.Lookup("thumbv7em-none-eabi")
	must(t, err)
	for _, optimize := range []bool{false, true} {
		product := build(t, find(t, machine, C), Job{Kind: Executable, Code: []byte(bareMetal), Freestanding: true, Optimize: optimize})
		must(t, exec.Command(qemu, product.Path).Run())
	}
}
