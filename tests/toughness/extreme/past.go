package extreme

import (
	"strings"

	"github.com/viper/viper/internal/syntax"
)

// Excess is a program that the compiler must refuse.
type Excess struct {
	Name   string
	Error  string // part of the message
	Target string // empty for the host
	Files  func() Files
}

func excess(name, message string, parts ...string) Excess {
	return Excess{Name: name, Error: message, Files: func() Files { return file(parts...) }}
}

// Excesses lists programs that are past each limit.
func Excesses() []Excess {
	repeat := strings.Repeat
	return []Excess{
		{Name: "file of 33 MiB", Error: "larger than", Files: func() Files { return file(repeat("x = 1\n", (syntax.MaxFileSize+1<<20)/6)) }},
		excess("200,000 nested brackets", "nested more than", "x = ", repeat("(", 200_000), "1", repeat(")", 200_000)),
		excess("500,000 signs", "nested more than", "x = ", repeat("-", 500_000), "1"),
		excess("200,000 additions", "chains more than", "x = ", repeat("1 + ", 200_000), "1"),
		excess("number of 200,000 digits", "digits", "x = ", repeat("9", 200_000)),

		excess("generic function that grows", "without end", "def f[T](x: T):\n    f(&x)\n\ndef main():\n    f(1)"),
		excess("generic function that forks", "without end", "def f[T](x: T):\n    f(&x)\n    f((x, 1))\n\ndef main():\n    f(1)"),
		excess("generic function that doubles", "without end", "def f[T](x: T*):\n    y: tuple[T*, T*]\n    f(&y)\n\ndef main():\n    n = 1\n    f(&n)"),
		excess("generic function that counts", "without end", "def f[N: int]():\n    f[N + 1]()\n\ndef main():\n    f[0]()"),
		excess("generic record that grows", "without end", "struct A[T]:\n    a: A[T*]\n\nx: A[int]"),
		excess("generic class that grows", "without end",
			"class A[T]:\n    def f(self):\n        A[list[T]]().f()\n\ndef main():\n    A[int]().f()"),
		excess("generic base that grows", "without end", "class A[T](A[T*]):\n    pass\n\nx: A[int]"),

		excess("1,000 locals typed through calls", "depend on one another", "def same[T](x: T) -> T:\n    return x\n\ndef main():\n",
			each(1001, "    s§ = \"\"\n"), each(1000, "    s§ = same(s¶)\n"), last(1000, "    s§ = String()")),
		excess("300 fields typed by the next", "depend on one another", "class A:\n    def __init__(self):\n",
			each(301, "        self.s§ = \"\"\n"), each(300, "        self.s§ = self.s¶\n"), last(300, "        self.s§ = String()")),

		excess("record that contains itself", "itself", "struct A:\n    a: A"),
		excess("records that contain each other", "itself", "struct A:\n    b: [2]B\n\nclass B:\n    a: tuple[int, A]"),
		excess("class that is its own base", "itself", "class A(B):\n    pass\n\nclass B(A):\n    pass"),
		excess("typedef of itself", "itself", "typedef A = B*\ntypedef B = A"),
		excess("record of its own size", "its own fields", "struct A:\n    a: [sizeof(A)]char"),
		excess("result that needs itself", "is needed", "comptime def f(T: type) -> f(int):\n    return T\n\nx: f(int)"),
		excess("20,000 records inside each other", "more than", each(20_000, "struct S§:\n    s: S¶\n"), last(20_000, "struct S§:\n    n: int")),
		excess("20,000 constants that need the next", "more than", each(20_000, "define N§ = N¶ + 1\n"), last(20_000, "define N§ = 0")),

		excess("array of 2**62 bytes", "too large", "x: [1 << 62]char"),
		excess("array whose size overflows", "too large", "x: [1 << 30][1 << 30][1 << 30]int64"),
		excess("record that doubles 60 times", "too large", "struct S0:\n    n: int\n", each(60, "struct S¶:\n    a: S§\n    b: S§\n")),
		excess("tuple that doubles 60 times", "too large", "def f(t0: int):\n", each(60, "    t¶ = (t§, t§)\n")),
		{Name: "array of 4 GiB on a 32-bit target", Error: "too large", Target: "thumbv7em-none-eabi", Files: func() Files { return file("x: [1 << 32]char") }},

		excess("2 ** 2 ** 2 ** 2 ** 2 ** 2", "too large", "x = 2 ** 2 ** 2 ** 2 ** 2 ** 2"),
		excess("1 << 2**40", "too large", "x = 1 << (1 << 40)"),
		excess("constant that squares 60 times", "too large", "define N0 = 3\n", each(60, "define N¶ = N§ * N§\n"), "x = N60"),
		excess("text that doubles 60 times", "too large", "define S0 = \"ab\"\n", each(60, "define S¶ = S§ + S§\n")),
		excess("type that doubles 60 times", "too large", "typedef T0 = int\n", each(60, "typedef T¶ = callable[[T§], T§]\n")),
		excess("defaults that double 30 times", "more than", "struct S0:\n    n: char = 1\n", each(30, "struct S¶:\n    a: S§\n    b: S§\n"), "x: S30"),
		excess("unrolling of 10**9 rounds", "at most", "def main():\n    comptime for i in range(1000000000):\n        pass"),
		excess("unrolling of 1,000**3 rounds", "at most",
			"def main():\n comptime for i in range(1000):\n  comptime for j in range(1000):\n   comptime for k in range(1000):\n    pass"),
		excess("endless loop at compile time", "steps", "def f() -> int:\n    while True:\n        pass\n\ndefine N = comptime f()"),
		excess("endless recursion at compile time", "calls", "def f(n: int) -> int:\n    return f(n + 1) + 1\n\ndefine N = comptime f(0)"),
		excess("huge allocation at compile time", "memory",
			"def f() -> int:\n    p = new [1 << 30]char\n    return p[0]\n\ndefine N = comptime f()"),
	}
}
