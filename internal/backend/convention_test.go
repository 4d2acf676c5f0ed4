package backend_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/viper/viper/internal/abi/abitest"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

var seeds = flag.Uint64("seeds", 1, "how many samples of C signatures to run")

// peerRuntime needs no libc, so that it links for any processor. A wrong value ends the process with its
// signature's number plus one. The pattern avoids NaNs.
const peerRuntime = `
typedef __SIZE_TYPE__ size_t;
void *memcpy(void *to, const void *from, size_t n) { volatile char *t = to; while (n--) t[n] = ((const char *)from)[n]; return to; }
void *memmove(void *to, const void *from, size_t n) { return memcpy(to, from, n); }
void *memset(void *to, int c, size_t n) { volatile char *t = to; while (n--) t[n] = c; return to; }
#if defined __arm__
#define ALIASES(n) void __aeabi_memcpy##n(void *t, void *f, size_t s) { memcpy(t, f, s); } \
  void __aeabi_memmove##n(void *t, void *f, size_t s) { memcpy(t, f, s); } \
  void __aeabi_memset##n(void *t, size_t s, int c) { memset(t, c, s); } \
  void __aeabi_memclr##n(void *t, size_t s) { memset(t, 0, s); }
ALIASES() ALIASES(4) ALIASES(8)
__asm__(".thumb_func\n.globl leave\nleave: movs r7, #1; svc 0\n.thumb_func\n.globl _start\n_start: bl run");
#elif defined __aarch64__
__asm__(".globl leave, _start\nleave: mov x8, #93; svc 0\n_start: bl run");
#elif defined __riscv
__asm__(".globl leave, _start\nleave: li a7, 93; ecall\n_start: call run");
#elif defined __i386__
__asm__(".globl leave, _start\nleave: mov 4(%esp), %ebx; mov $1, %eax; int $0x80\n_start: call run");
#elif defined MS_ABI
__asm__(".globl leave, _start\nleave: mov %ecx, %edi; mov $60, %eax; syscall\n_start: sub $32, %rsp; call run");
#else
__asm__(".globl leave, _start\nleave: mov $60, %eax; syscall\n_start: call run");
#endif
void leave(int status);
static unsigned char pattern(int id, int k) { return (id * 37 + k * 11 + 1) & 0xbf; }
void fill(unsigned char *p, int size, int id, int bits) { for (int k = 0; k < size; k++) p[k] = pattern(id, k) & bits; }
static void same(const void *p, const void *mask, int size, int id) {
  for (int k = 0; k < size; k++)
    if ((((unsigned char *)p)[k] ^ pattern(id, k)) & ((unsigned char *)mask)[k]) leave((id >> 5) + 1);
}
`

// marks returns C that sets every bit of a value that holds data.
func marks(t types.Type, path string) (text string) {
	switch t := t.(type) {
	case types.Array:
		for k := range t.Len {
			text += marks(t.Elem, fmt.Sprintf("%s[%d]", path, k))
		}
	case *types.Record:
		for _, f := range t.Fields {
			if !f.BitField {
				text += marks(f.Type, path+"."+f.Name)
			} else if f.Name != "_" {
				text += path + "." + f.Name + " = -1; "
			}
		}
	default:
		text = fmt.Sprintf("memset((char *)&%s, %d, sizeof %s); ", path, bitsOf(t), path)
	}
	return text
}

func bitsOf(t types.Type) uint64 {
	if t == types.Bool {
		return 1
	}
	return 255
}

// crossings builds the two sides of a program in which each signature is called from C and from the IR.
type crossings struct {
	*builder
	c      strings.Builder
	fill   *ir.Func
	checks map[types.Type]*ir.Func
}

func (x *crossings) checker(t types.Type) *ir.Func {
	if x.checks[t] == nil {
		name := fmt.Sprint("check", len(x.checks))
		x.checks[t] = x.declareC(name, ir.Extern, callable(types.Void, types.VoidPointer, types.Int32))
		fmt.Fprintf(&x.c, "void %s(void *p, int id) { static %s; %ssame(p, &m, sizeof m, id); }\n", name, abitest.Declare(t, "m"), marks(t, "m"))
	}
	return x.checks[t]
}

func (x *crossings) slot(t types.Type) *ir.Slot {
	s := x.f.NewSlot(layout.Size(x.Target, t), layout.Align(x.Target, t))
	s.Type = t
	return s
}

// make fills storage with a pattern, and returns the value as the IR passes it.
func (x *crossings) make(t types.Type, at ir.Value, id int) ir.Value {
	x.call(x.fill, at, i32(uint64(layout.Size(x.Target, t))), i32(uint64(id)), i32(bitsOf(t)))
	if types.IsAggregate(t) {
		return at
	}
	return x.add(ir.OpLoad, ir.ClassOf(t), at)
}

func (x *crossings) check(t types.Type, value ir.Value, id int) {
	if !types.IsAggregate(t) {
		slot := x.slot(t)
		x.store(slot, value)
		value = slot
	}
	x.call(x.checker(t), value, i32(uint64(id)))
}

func (x *crossings) inC(n int, c *types.Callable) {
	variable := func(t types.Type, name string, id int) string {
		return fmt.Sprintf("%s; fill((void *)&%s, sizeof %s, %d, %d); ", abitest.Declare(t, name), name, name, id, bitsOf(t))
	}
	var callee, caller string
	var args []string
	for k, t := range c.Params {
		args = append(args, fmt.Sprint("a", k))
		callee += fmt.Sprintf("%s(&a%d, %d); ", x.checker(t).Name, k, n<<5+k)
		caller += variable(t, args[k], n<<5+k)
	}
	call := fmt.Sprintf("ours%d(%s);", n, strings.Join(args, ", "))
	if c.Result != types.Void {
		callee += variable(c.Result, "r", n<<5+31) + "return r;"
		call = fmt.Sprintf("%s = %s %s(&r, %d);", abitest.Declare(c.Result, "r"), call, x.checker(c.Result).Name, n<<5+31)
	}
	fmt.Fprintf(&x.c, "%s { %s }\n%s; void ourCall%d(void *);\nstatic void test%d(void) { %s%s ourCall%d(theirs%d); }\n",
		abitest.Prototype(c, fmt.Sprint("theirs", n)), callee, abitest.Prototype(c, fmt.Sprint("ours", n)), n, n, caller, call, n, n)
}

func (x *crossings) inIR(n int, c *types.Callable) {
	f := x.declareC(fmt.Sprint("ours", n), ir.Export, c)
	lent := len(f.Params) - len(c.Params)
	for k, t := range c.Params {
		x.check(t, f.Params[lent+k], n<<5+k)
	}
	var result ir.Value
	if lent > 0 {
		x.make(c.Result, f.Params[0], n<<5+31)
	} else if c.Result != types.Void {
		result = x.make(c.Result, x.slot(c.Result), n<<5+31)
	}
	x.end(ir.OpReturn, result)

	args := []ir.Value{x.declareC(fmt.Sprint("ourCall", n), ir.Export, callable(types.Void, c)).Params[0]}
	if n%2 == 0 {
		args[0] = x.declareC(fmt.Sprint("theirs", n), ir.Extern, c)
	}
	if lent > 0 {
		args = append(args, x.slot(c.Result))
	}
	for k, t := range c.Params {
		args = append(args, x.make(t, x.slot(t), n<<5+k))
	}
	call := x.add(ir.OpCall, resultOf(c), args...)
	if call.Aux = c; lent > 0 {
		x.check(c.Result, args[1], n<<5+31)
	} else if c.Result != types.Void {
		x.check(c.Result, call, n<<5+31)
	}
	x.end(ir.OpReturn, nil)
}

func newCrossings(t *testing.T, machine *target.Target, seed uint64, count int) *crossings {
	sample, err := abitest.Generate(machine, seed, count, true)
	if err != nil {
		t.Fatal(err)
	}
	x := &crossings{builder: newBuilder(machine), checks: map[types.Type]*ir.Func{}}
	x.fill = x.declareC("fill", ir.Extern, callable(types.Void, types.VoidPointer, types.Int32, types.Int32, types.Int32))
	x.c.WriteString(peerRuntime)
	for _, r := range sample.Records {
		x.c.WriteString(abitest.Definition(r))
	}
	var tests string
	for n, c := range sample.Signatures {
		x.inC(n, c)
		x.inIR(n, c)
		tests += fmt.Sprintf("test%d(); ", n)
	}
	x.c.WriteString("void run(void) { " + tests + "leave(0); }\n")
	return x
}

// machineFlags gives what a compiler needs to make code with a target's convention, in an object that Linux can run.
func machineFlags(compiler, triple string) []string {
	switch {
	case triple == "x86_64-linux-gnu":
		return nil
	case triple == "x86_64-windows-gnu" && compiler == "gcc":
		return []string{"-mabi=ms", "-mms-bitfields", "-DMS_ABI"}
	case triple == "x86_64-windows-gnu":
		return []string{"--target=x86_64-pc-windows-elf", "-mno-stack-arg-probe"}
	case triple == "x86_64-none-elf":
		return []string{"--target=" + triple, "-mno-sse", "-mno-80387", "-Xclang", "-target-feature", "-Xclang", "+soft-float"}
	case triple == "thumbv7em-none-eabihf":
		return []string{"--target=" + triple, "-mfpu=fpv4-sp-d16"}
	}
	return []string{"--target=" + triple}
}

func TestCallsToAndFromC(t *testing.T) {
	needX86Linux(t)
	byClang := []route{llvmDebug, {compiler: "clang-19"}}
	for _, c := range []struct {
		triple, peer, emulator string
		count                  int
		routes                 []route
	}{
		{"x86_64-linux-gnu", "gcc", "", 120, []route{llvmDebug, llvmRelease, {compiler: "gcc"}, {compiler: "clang-19", flags: strict}}},
		{"x86_64-windows-gnu", "gcc", "", 40, []route{llvmDebug, {compiler: "gcc"}, {compiler: "clang-19"}}},
		{"x86_64-none-elf", "clang-19", "", 40, byClang},
		{"aarch64-linux-gnu", "clang-19", "qemu-aarch64", 40, byClang},
		{"i686-linux-gnu", "clang-19", "qemu-i386", 40, byClang},
		{"riscv64-linux-gnu", "clang-19", "qemu-riscv64", 40, byClang},
		{"riscv64-none-elf", "clang-19", "qemu-riscv64", 40, byClang},
		{"riscv32-none-elf", "clang-19", "qemu-riscv32", 40, byClang},
		{"thumbv7em-none-eabi", "clang-19", "qemu-arm", 40, byClang},
		{"thumbv7em-none-eabihf", "clang-19", "qemu-arm", 40, byClang},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(c.triple, "/", seed), func(t *testing.T) {
				t.Parallel()
				machine, _ := target.Lookup(c.triple)
				x := newCrossings(t, machine, seed, c.count)
				peer := save(t, "peer.c", x.c.String())
				run(t, c.peer, append(machineFlags(c.peer, c.triple), "-w", "-ffreestanding", "-c", peer, "-o", peer+".o")...)
				for _, r := range c.routes {
					object := r.compile(t, x.Program, append(machineFlags(r.compiler, c.triple), "-c")...)
					run(t, "ld.lld-19", object, peer+".o", "-o", object+".exe")
					t.Log("compiled by", r.compiler, r.name)
					if c.emulator == "" {
						run(t, object+".exe")
					} else {
						run(t, c.emulator, object+".exe")
					}
				}
			})
		}
	}
}
