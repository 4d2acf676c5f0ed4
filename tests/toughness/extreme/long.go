package extreme

import "fmt"

// Growth is a correct program that can be made long in one way.
type Growth struct {
	Name  string
	Size  int // far above that of real programs
	Files func(size int) Files
}

// Growths lists the ways.
func Growths() []Growth {
	const function = "def f(n: int) -> int:\n"
	const main = "\ndef main(argc: int, argv: str*):\n    print(f(argc))"
	const point = "class Point:\n    x: int\n"
	return []Growth{
		{"elements of an array literal", 100_000, func(n int) Files {
			return file("table: []int = [", each(n, "§, "), "]\n", function, "    return table[n]", main)
		}},
		{"elements of a list literal", 100_000, func(n int) Files {
			return file(function, "    table = [", each(n, "§, "), "]\n    return table[n]", main)
		}},
		{"entries of a dict literal", 10_000, func(n int) Files {
			return file(function, "    table = {", each(n, `"key§": §, `), "}\n    return table[\"key1\"]", main)
		}},
		{"arms of an elif", 5_000, func(n int) Files {
			return file(function, "    if n < 0:\n        r = 0\n", each(n, "    elif n == §:\n        r = n * ¶\n"), "    else:\n        r = 1\n    return r", main)
		}},
		{"cases of a match", 5_000, func(n int) Files {
			return file(function, "    match n:\n", each(n, "        case §:\n            return n * ¶\n"), "    return 0", main)
		}},
		{"lines of a function", 20_000, func(n int) Files {
			return file(function, "    v0 = n\n", each(n/4, "    v¶ = v§ * 3\n    if v¶ > §:\n        v¶ -= n\n    n ^= v¶\n"), "    return n", main)
		}},
		{"objects of a function", 5_000, func(n int) Files {
			return file(function, each(n, "    s§ = String(\"§\")\n    n += int(s§)\n"), "    return n", main)
		}},
		{"locals that become a String because the next does", 4_000, func(n int) Files {
			return file(function, each(n+1, "    s§ = \"\"\n"), each(n, "    s§ = s¶\n"), last(n, "    s§ = f\"{n}\"\n"), "    return len(s0)", main)
		}},
		{"Strings that a loop replaces", 2_000, func(n int) Files {
			return file(function, each(n+1, "    s§ = String()\n"), "    for i in range(n):\n", each(n, "        s§ = s¶ + \"x\"\n"), "    return len(s0)", main)
		}},
		{"names with two objects", 2_000, func(n int) Files {
			return file(point, function, each(n, "    p§ = Point(§)\n    if n > §:\n        p§ = Point(n)\n"), each(n, "    n += p§.x\n"), "    return n", main)
		}},
		{"tracked names", 2_000, func(n int) Files {
			return file(point, function, "    points = [Point(n)]\n", each(n, "    p§ = points[0]\n    points.append(Point(§))\n"), each(n, "    n += p§.x\n"), "    return n", main)
		}},
		{"Strings that are stored", 2_000, func(n int) Files {
			return file(function, "    texts = [String()]\n", each(n, "    s§ = f\"{n}\"\n    if n > §:\n        texts.append(s§)\n    print(s§, texts[0])\n"), "    return n", main)
		}},
		{"objects that are changed and stored", 2_000, func(n int) Files {
			return file(point, function, "    points = [Point(n)]\n", each(n, "    p§ = Point(n)\n    p§.x += §\n    points.append(p§)\n    n += points[0].x\n    points[0].x += 1\n"), "    return n", main)
		}},
		{"defers and returns", 3_000, func(n int) Files {
			return file(function, each(n, "    defer print(§)\n    if n == §:\n        return n\n"), "    return 0", main)
		}},
		{"operators of an expression", 4_000, func(n int) Files {
			return file(function, "    return n", each(n, " + n"), main)
		}},
		{"functions that call the next", 20_000, func(n int) Files {
			return file(each(n, "def f§(n: int) -> int:\n    return f¶(n) + 1\n"), last(n, "def f§(n: int) -> int:\n    return n\n"), function, "    return f0(n)", main)
		}},
		{"globals", 20_000, func(n int) Files {
			return file("g0 = 1\n", each(n, "g¶ = g§ + 1\n"), function, last(n, "    return g§"), main)
		}},
		{"fields of a struct", 10_000, func(n int) Files {
			return file("struct S:\n", each(n, "    f§: int = §\n"), function, "    s: S\n", each(n, "    n += s.f§\n"), "    return n", main)
		}},
		{"members of an enum", 10_000, func(n int) Files {
			return file("enum E:\n", each(n, "    M§\n"), function, "    match E(n):\n", each(n, "        case E.M§:\n            n = §\n"), "    return n", main)
		}},
		{"subclasses", 2_000, func(n int) Files {
			return file("virtual class B:\n    def get(self) -> int:\n        return 0\n", each(n, "class C§(B):\n    def get(self) -> int:\n        return §\n"),
				"def ask(b: B) -> int:\n    return b.get()\n", function, each(n, "    n += ask(C§())\n"), "    return n", main)
		}},
		{"modules", 1_000, func(n int) Files {
			files := file("import m0\n", function, "    return m0.f(n)", main)
			for i := range n {
				files[fmt.Sprintf("m%d.vp", i)] = fmt.Sprintf("import m%d\nbase = %d\n%s    return m%d.f(n) + base\n", i+1, i, function, i+1)
			}
			files[fmt.Sprintf("m%d.vp", n)] = function + "    return n\n"
			return files
		}},
	}
}
