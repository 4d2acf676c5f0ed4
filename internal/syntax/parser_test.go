package syntax

import "testing"

// parses checks pairs of source text and the dump of its tree.
func parses(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		tree, _, diagnostics := parseText(c[0])
		if got := dumpFile(tree); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
		for _, d := range diagnostics.Items {
			t.Errorf("%q: %s", c[0], d.Message)
		}
	}
}

func TestTypes(t *testing.T) {
	parses(t, [][2]string{
		{"x: const void*", "AnnAssign(x PointerType(Qualified(const void)))"},
		{"x: [4]T*", "AnnAssign(x ArrayType(4 PointerType(T)))"},
		{"x: [2][3]T", "AnnAssign(x ArrayType(2 ArrayType(3 T)))"},
		{"x: []const char*", "AnnAssign(x ArrayType(PointerType(Qualified(const char))))"},
		{"x: [4](T*)", "AnnAssign(x ArrayType(4 Paren(PointerType(T))))"},
		{"x: T***", "AnnAssign(x PointerType(PointerType(PointerType(T))))"},
		{"p: int*=&x", "AnnAssign(p PointerType(int) Unary(& x))"},
		{"p: int**=&x", "AnnAssign(p PointerType(PointerType(int)) Unary(& x))"},
		{"x: T* | t.CConst", "AnnAssign(x Binary(| PointerType(T) Attr(t CConst)))"},
		{"x: uint8 | t.Bit[4] = 1", "AnnAssign(x Binary(| uint8 Index(Attr(t Bit) [4])) 1)"},
		{"x: callable[[int*, A], None]", "AnnAssign(x Index(callable [List([PointerType(int) A]) Keyword(None)]))"},
		{
			"x: __attribute__(aligned(16)) T* | U",
			"AnnAssign(x Attributed([Call(aligned [Arg(16)])] Binary(| PointerType(T) U)))",
		},
		{"x: volatile bigend uint32", "AnnAssign(x Qualified(volatile Qualified(bigend uint32)))"},
		{`x: "Node"*`, `AnnAssign(x PointerType("Node"))`},
		{"x: pair(int16)", "AnnAssign(x Call(pair [Arg(int16)]))"},
		{"typedef P = list[T*]*", "Typedef(P PointerType(Index(list [PointerType(T)])))"},
		{"sizeof(T*) == 8", "Compare([==] [Call(sizeof [Arg(PointerType(T))]) 8])"},
		{"T* == U", "Compare([==] [PointerType(T) U])"},
	})
}

func TestCasts(t *testing.T) {
	parses(t, [][2]string{
		{"T*(x)", "Binary(* T Paren(x))"},
		{"T**(x)", "Binary(** T Paren(x))"},
		{"(T*)(x)", "Call(Paren(PointerType(T)) [Arg(x)])"},
		{"(T*)x", "Cast(PointerType(T) x)"},
		{"(const T**)&x.y + 1", "Binary(+ Cast(PointerType(PointerType(Qualified(const T))) Unary(& Attr(x y))) 1)"},
		{"(T*)*p", "Cast(PointerType(T) Unary(* p))"},
		{"*(T*)p = 1", "Assign([Unary(* Cast(PointerType(T) p))] 1)"},
		{"(a) * b", "Binary(* Paren(a) b)"},
		{"f(*p, **q)", "Call(f [Arg(Unary(* p)) Arg(Unary(* Unary(* q)))])"},
		{"x *= *p", "AugAssign(* x Unary(* p))"},
	})
}

func TestNew(t *testing.T) {
	parses(t, [][2]string{
		{"new T(1)", "New(Call(T [Arg(1)]))"},
		{"new a.Box[int](1).get()", "Call(Attr(New(Call(Index(Attr(a Box) [int]) [Arg(1)])) get))"},
		{"new [n]int", "New(ArrayType(n int))"},
		{"new T*", "New(PointerType(T))"},
		{"new memgr(a) heap T()", "New([heap] a Call(T))"},
		{"new heap(1)", "New(Call(heap [Arg(1)]))"},
		{"new(1)", "Call(new [Arg(1)])"},
		{"new[int](3)", "Call(Index(new [int]) [Arg(3)])"},
		{`logger.new("db")`, `Call(Attr(logger new) [Arg("db")])`},
		{"def new(new: int): pass", "FuncDecl(new [Param(new int)] [Jump(pass)])"},
		{"x.raise(y).from", "Attr(Call(Attr(x raise) [Arg(y)]) from)"},
		{"x.as(T).y", "Attr(Call(Attr(x as) [Arg(T)]) y)"},
	})
}

func TestSoftKeywords(t *testing.T) {
	parses(t, [][2]string{
		{"struct = new + module * t - c", "Assign([struct] Binary(- Binary(+ new Binary(* module t)) c))"},
		{"match(x)", "Call(match [Arg(x)])"},
		{"match[0]: int = 1", "AnnAssign(Index(match [0]) int 1)"},
		{"match * 2", "Binary(* match 2)"},
		{"defer(x)", "Call(defer [Arg(x)])"},
		{"defer f(x)", "Defer([Call(f [Arg(x)])])"},
		{"defer *p = 1", "Defer([Assign([Unary(* p)] 1)])"},
		{"defer: int = 1", "AnnAssign(defer int 1)"},
		{"static = export", "Assign([static] export)"},
		{"static static = 1", "Assign([static] [static] 1)"},
		{"comptime(x)", "Call(comptime [Arg(x)])"},
		{"comptime f(x) + 1", "Binary(+ Comptime(Call(f [Arg(x)])) 1)"},
		{"const * volatile", "Binary(* const volatile)"},
		{
			"define(type, typedef, cimport, cif, fn)",
			"Call(define [Arg(type) Arg(typedef) Arg(cimport) Arg(cif) Arg(fn)])",
		},
		{"fallthrough = default", "Assign([fallthrough] default)"},
		{"fn f(move, move x: T): pass", "FuncDecl(f [Param(move) Param(x T Move)] [Jump(pass)])"},
		{
			"struct S:\n default: int\n defer: T\n fallthrough\n union: int",
			"TypeDecl(struct S [AnnAssign(default int) AnnAssign(defer T) fallthrough AnnAssign(union int)])",
		},
	})
}

func TestOperators(t *testing.T) {
	parses(t, [][2]string{
		{
			"a or b and not c == d | e ^ f & g << h + i * j",
			"Binary(or a Binary(and b Unary(not Compare([==] [c Binary(| d Binary(^ e Binary(& f Binary(<< g Binary(+ h Binary(* i j))))))]))))",
		},
		{"-a ** -b ** c", "Unary(- Binary(** a Unary(- Binary(** b c))))"},
		{"*p ** 2", "Binary(** Unary(* p) 2)"},
		{"a - b - c", "Binary(- Binary(- a b) c)"},
		{"a < b is not c not in d", "Compare([< is not not in] [a b c d])"},
		{"a if b else c if d else e", "Conditional(b a Conditional(d c e))"},
		{"(n := 1), (), (a,)", "Tuple([Paren(Walrus(n 1)) Tuple() Tuple([a])])"},
		{"x[1:2, ::3, :]", "Index(x [Slice(1 2) Slice(3) Slice()])"},
		{"lambda a, *b, c=1: a", "Lambda([Param(a) Param(b Variadic) Param(c 1 KeywordOnly)] a)"},
		{"f(x for x in y if z)", "Call(f [Arg(Comprehension(generator x [Clause(x y [z])]))])"},
		{
			"{k: v for k, v in d}, {1}, {}, {1: 2,}",
			"Tuple([Comprehension(dict k v [Clause(Tuple([k v]) d)]) Set([1]) Dict() Dict([1] [2])])",
		},
		{"[1, 2][0]", "Index(List([1 2]) [0])"},
	})
}

func TestLiterals(t *testing.T) {
	parses(t, [][2]string{
		{"0x_FF, 0o17, 0b11, 1_000, 00, 18446744073709551616", "Tuple([255 15 3 1000 0 18446744073709551616])"},
		{
			"1.5, 1_0.0e-1, .5, 2., 1if x else 2",
			"Tuple([FloatLit(1.5) FloatLit(1) FloatLit(0.5) FloatLit(2) Conditional(x 1 2)])",
		},
		{`'a' "\x41\u00e9\101\N{EM DASH}\n" r'\n'`, `"aAéA—\n\\n"`},
		{`b"\xff\0"`, `b"\xff\x00"`},
		{"\"\"\"a\r\nb\\\nc\"\"\"", `"a\nbc"`},
		{`f"a{x!r:>{w}}{{}}" "b"`, "FString([FPart(a) FPart(x !r [FPart(>) FPart(w)]) FPart({}b)])"},
		{
			`f"{x = }{d["k"]:=5}{a != b}"`,
			`FString([FPart(x = ) FPart(x !r) FPart(Index(d ["k"]) [FPart(=5)]) FPart(Compare([!=] [a b]))])`,
		},
		{"ﬁ = é", "Assign([fi] é)"},
	})
}

func TestStatements(t *testing.T) {
	parses(t, [][2]string{
		{"defer if p: f(p)\nelse: g", "Defer([If([Arm(p [Call(f [Arg(p)])])] [g])])"},
		{"defer if p else q", "Conditional(p defer q)"},
		{"a = b, c = 1, 2", "Assign([a Tuple([b c])] Tuple([1 2]))"},
		{
			"for a, (b, c) in x, y: break for\nelse: pass",
			"For(Tuple([a Tuple([b c])]) Tuple([x y]) [Jump(break for)] [Jump(pass)])",
		},
		{"if a: b; c\nelif d: e\nelse: f", "If([Arm(a [b c]) Arm(d [e])] [f])"},
		{"cif A: b\ncelif (C): d\ncelse: e", "If(Comptime [Arm(A [b]) Arm(Paren(C) [d])] [e])"},
		{"comptime for f in fields(T): pass", "For(Comptime f Call(fields [Arg(T)]) [Jump(pass)])"},
		{
			"switch x:\n case 1 | 2: fallthrough\n default: pass",
			"Match(Switch x [Case(Binary(| 1 2) [Jump(fallthrough)]) Case([Jump(pass)])])",
		},
		{
			"match *p:\n case A.B(w, h=1) as v if w: pass\n case T* as q: pass",
			"Match(Unary(* p) [Case(AsPattern(Call(Attr(A B) [Arg(w) Arg(h 1)]) v) w [Jump(pass)]) Case(AsPattern(PointerType(T) q) [Jump(pass)])])",
		},
		{
			"try: a\nexcept (A, B) as e: raise C from e\nelse: b\nfinally: c",
			"Try([a] [Handler(Tuple([A B]) e [Raise(C e)])] [b] [c])",
		},
		{"with a as b, c: pass", "With([WithItem(a b) WithItem(c)] [Jump(pass)])"},
		{"with (a as b, c,): pass", "With([WithItem(a b) WithItem(c)] [Jump(pass)])"},
		{"with (a): pass", "With([WithItem(Paren(a))] [Jump(pass)])"},
		{"defer:\n a\n b", "Defer([a b])"},
		{"del a, b[0]; global c, d; assert e, f", "Del([a Index(b [0])]) Scope(global [c d]) Assert(e f)"},
	})
}

func TestDeclarations(t *testing.T) {
	parses(t, [][2]string{
		{"import a.b as x, c", "Import([ImportItem([a b] x) ImportItem([c])])"},
		{"from ..a import (b as c, d,)", "FromImport(2 [a] [ImportItem([b] c) ImportItem([d])])"},
		{"from . import *", "FromImport(1 Star)"},
		{`cimport "z.h" as z link "z", "m"`, `CImport("z.h" z ["z" "m"])`},
		{
			"module ring[T](n: int = 1) extends base(n)",
			"ModuleDecl(ring [TypeParam(T)] [Param(n int 1)] Call(base [Arg(n)]))",
		},
		{"define N: uint16 = 8", "Define(N uint16 8)"},
		{"define F(x: int) -> int: return x", "FuncDecl([define] F [Param(x int)] int [Return(x)])"},
		{"type A = int", "Typedef(A int)"},
		{
			"extern def printf(f: str, ...) -> int*",
			"FuncDecl([extern] printf [Param(f str) Param(Variadic)] PointerType(int))",
		},
		{
			"export static inline def f[T: B, N: int](a, *, b=1): pass",
			"FuncDecl([export static inline] f [TypeParam(T B) TypeParam(N int)] [Param(a) Param(b 1 KeywordOnly)] [Jump(pass)])",
		},
		{
			"@a.b(1)\nnovirtual class J(Link[J], K): pass",
			"TypeDecl([Call(Attr(a b) [Arg(1)])] [novirtual] class J [Index(Link [J]) K] [Jump(pass)])",
		},
		{"@__attribute__(used)\nexport x: int = 1", "AnnAssign([Call(__attribute__ [Arg(used)])] [export] x int 1)"},
		{
			"enum Mode(uint8):\n READ, WRITE\n APPEND: uint8 = 8",
			"TypeDecl(enum Mode [uint8] [Tuple([READ WRITE]) AnnAssign(APPEND uint8 8)])",
		},
		{
			"interface I:\n def f(self) -> str\n def g(self): ...",
			"TypeDecl(interface I [FuncDecl(f [Param(self)] str) FuncDecl(g [Param(self)] [Keyword(...)])])",
		},
	})
}
