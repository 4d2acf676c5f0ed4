package bindgen

import (
	"bytes"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

const hostileDoc = "Ends */ \"\"\" \\\n    /* ??/\n    #cgo LDFLAGS: -lmissing\n    +build ignore\x00 %d \\"

func field(name string, t types.Type) *types.Field { return &types.Field{Name: name, Type: t} }
func to(t types.Type) types.Type                   { return types.Pointer{Elem: t} }

func record(kind types.RecordKind, name string, fields ...*types.Field) *types.Record {
	return &types.Record{Named: types.Named{Name: name, Doc: hostileDoc}, Kind: kind, Fields: fields}
}

func export(name string, result types.Type, params ...*types.Field) frontend.Export {
	e := frontend.Export{Name: name, Doc: hostileDoc, Signature: &types.Callable{Result: result}}
	for _, p := range params {
		e.Params, e.Signature.Params = append(e.Params, p.Name), append(e.Signature.Params, p.Type)
	}
	return e
}

// sample describes testdata/library.c, and some records that only have to compile.
func sample(t *testing.T, on *target.Target) Library {
	t.Helper()
	place := func(r *types.Record) *types.Record {
		if err := layout.Place(on, r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	mode := &types.Enum{Named: types.Named{Name: "Mode"}, Base: types.Uint8, Members: []types.EnumMember{
		{Name: "READ", Value: big.NewInt(0)}, {Name: "APPEND", Value: big.NewInt(8)}, {Name: "None", Value: big.NewInt(9)},
	}}
	wide := &types.Enum{Named: types.Named{Name: "Wide"}, Base: types.Int64, Members: []types.EnumMember{
		{Name: "LEAST", Value: big.NewInt(math.MinInt64)}, {Name: "_x_", Value: big.NewInt(1)},
	}}
	point := place(record(types.Struct, "Point", field("x", types.Float64), field("y", types.Float64)))
	node := record(types.Struct, "Node")
	node.Fields = []*types.Field{field("next", to(node)), field("label", types.Str), field("mode", mode)}
	shape := record(types.Renum, "Shape", field("__tag", types.Int32))
	shape.Variants = []*types.Variant{
		{Name: "Circle", Payload: record(types.Struct, "Circle", field("radius", types.Float64))},
		{Name: "Rect", Tag: 1, Payload: record(types.Struct, "Rect", field("w", types.Int32), field("h", types.Int32))},
		{Name: "Empty", Tag: 7},
	}
	packet := record(types.Struct, "Packet",
		&types.Field{Name: "version", Type: types.Uint8, BitField: true, Width: 4, BigEndian: true},
		&types.Field{Name: "words", Type: types.Uint8, BitField: true, Width: 4, BigEndian: true},
		field("ports", types.Array{Elem: types.Uint16, Len: 2, BigEndian: true}),
		field("rest", types.Array{Elem: types.Uint8, Len: types.Flexible}))
	counter, line := record(types.Class, "Counter", field("count", types.Int64)), record(types.Struct, "Line", field("n", types.Int32))
	packet.Packed, counter.Virtual, line.Aligned = true, true, 64
	callback := &types.Callable{Params: []types.Type{types.Int32}, Result: types.Int32}

	empty, foreign := place(record(types.Struct, "Empty")), record(types.Struct, "timespec", field("tv_sec", types.Int64))
	foreign.Module = "time.h"
	awkward := record(types.Struct, "Box[tuple[int, char*]]", field("e", empty), field("p", place(packet)),
		&types.Field{Name: "Point", Type: point, Embedded: true}, &types.Field{Name: "m", Type: mode, BitField: true, Width: 4},
		&types.Field{Name: "c", Type: types.Char, BitField: true, Width: 3}, field("Mode", mode), field("again", mode),
		field("handle", to(record(types.Class, "Hidden"))), field("when", to(place(foreign))), field("any", &types.Interface{Named: types.Named{Name: "any"}}),
		field("table", types.Array{Elem: callback, Len: 2}), field("rows", to(types.Array{Elem: node, Len: 3})),
		field("names", types.Pointer{Elem: types.Str, Const: true}), field("text", types.Slice{Elem: types.Char, Const: true}),
		&types.Field{Name: "status", Type: types.Uint32, Volatile: true, Const: true})
	for name := range strings.FieldsSeq("class new template int type func lambda None _x __x x_ X größe 名前 size self linux allocate") {
		awkward.Fields = append(awkward.Fields, field(name, types.Int32))
	}
	return Library{
		Name: "sample", Target: on,
		Types: []types.Type{mode, wide, point, place(node), place(shape), packet, place(counter), place(line), place(awkward)},
		Exports: []frontend.Export{
			export("middle", point, field("Point", point), field("result", point)),
			export("tail", types.Str, field("string", types.Str)),
			export("twice", types.Int32, field("f", callback), field("n", types.Int32)),
			export("total", types.Int32, field("len", types.Slice{Elem: types.Int32})),
			export("area", types.Float64, field("Shape", shape)),
			export("delete", types.Int32, field("class", types.Int32), field("type", types.Int32), field("lambda", types.Int32)),
			export("describe", types.Int32, field("p", to(packet))),
			export("is_aligned", types.Bool, field("", to(line))),
			export("nodes", to(node)),
			export("counter", counter),
		},
	}
}

// workshop is a folder in which to build and run.
type workshop struct {
	*testing.T
	dir string
}

func (w workshop) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) generate(name, lang string, lib Library) {
	w.Helper()
	var text bytes.Buffer
	if err := Generate(&text, lang, lib); err != nil {
		w.Fatal(err)
	}
	w.write(name, text.String())
}

func (w workshop) run(program string, args ...string) string {
	w.Helper()
	if !strings.HasPrefix(program, "./") {
		program = testenv.Need(w, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "CGO_ENABLED=1", "GOFLAGS=", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s %v: %v\n%.4000s", program, args, err, out)
	}
	return string(out)
}

func (w workshop) wantOK(program string, args ...string) {
	w.Helper()
	if out := w.run(program, args...); !strings.HasSuffix("\n"+out, "\nok\n") { // gcc may first note that some ABI has changed
		w.Errorf("%s printed %q", program, out)
	}
}

var strict = []string{"-Wall", "-Wextra", "-Werror"}

func TestCalls(t *testing.T) {
	if target.Host().OS != "linux" {
		t.Skip("the stand-in library needs gcc and ELF")
	}
	w := workshop{t, t.TempDir()}
	if err := os.CopyFS(w.dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	lib, random := sample(t, target.Host()), newRandomLibrary(t)
	w.write("sample/doc.go", "package sample\n")
	w.write("random/doc.go", "package random\n")
	w.write("random.c", random.implementation())
	w.run("gcc", "-w", "-shared", "-fPIC", "library.c", "-o", "sample/libsample.so")
	w.run("gcc", "-w", "-shared", "-fPIC", "random.c", "-o", "random/librandom.so")

	t.Run("c", func(t *testing.T) {
		w := workshop{t, w.dir}
		w.generate("sample.h", "c", lib)
		w.generate("random.h", "c", random.Library)
		w.write("use_random.c", random.callerInC())
		for _, compiler := range []string{"gcc", "g++"} {
			w.run(compiler, append(strict, "use.c", "sample/libsample.so", "-o", "use")...)
			w.wantOK("./use")
			w.run(compiler, append(strict, "use_random.c", "random/librandom.so", "-o", "use")...)
			w.wantOK("./use")
		}
	})
	t.Run("go", func(t *testing.T) {
		w := workshop{t, w.dir}
		w.write("go.mod", "module use\n\ngo 1.21\n")
		w.generate("sample/sample.go", "go", lib)
		w.generate("random/random.go", "go", random.Library)
		w.write("use_random.go", random.callerInGo())
		w.wantOK("go", "run", "use.go", "use_random.go")
	})
	t.Run("python", func(t *testing.T) {
		w := workshop{t, w.dir}
		w.generate("sample/__init__.py", "python", lib)
		w.generate("random/bound.py", "python", random.Library)
		w.write("random/use.py", random.callerInPython())
		w.wantOK("python3", "-W", "error", "use.py")
		w.wantOK("python3", "-W", "error", "random/use.py")
	})
}

func TestHeaderCompilesForEveryTarget(t *testing.T) {
	w, clang := workshop{t, t.TempDir()}, layouttest.Clang(t)
	for _, on := range target.All() {
		lib := sample(t, on)
		if on.OS == "windows" { // Microsoft's C has no empty record
			lib.Types = lib.Types[:len(lib.Types)-1]
		}
		w.generate("sample.h", "c", lib)
		w.write("use.c", `#include "sample.h"`+"\n")
		for _, lang := range []string{"c", "c++"} {
			w.run(clang, append(strict, "--target="+on.Triple, "-ffreestanding", "-fsyntax-only", "-x", lang, "use.c")...)
		}
	}
}

func TestAssertionsCatchAnotherLayout(t *testing.T) {
	w := workshop{t, t.TempDir()}
	other, err := target.Lookup("i686-linux-gnu")
	if err != nil || target.Host().PointerSize != 8 {
		t.Skip("needs a 64-bit host")
	}
	lib := sample(t, other)
	lib.Exports = nil
	w.write("go.mod", "module use\n\ngo 1.21\n")
	for file, command := range map[string][]string{"x.c": {"gcc", "-fsyntax-only"}, "x.python": {"python3"}, "x.go": {"go", "build"}} {
		w.generate(file, filepath.Ext(file)[1:], lib)
		cmd := exec.Command(testenv.Need(t, command[0]), append(command[1:], file)...)
		cmd.Dir = w.dir
		if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("differs from the library's")) {
			t.Errorf("%s gave %v\n%.600s", command[0], err, out)
		}
	}
}

func TestRefusals(t *testing.T) {
	opaque := &types.Record{Named: types.Named{Name: "Handle"}, Opaque: true}
	for want, c := range map[string]struct {
		lang string
		lib  Library
	}{
		"the languages are":        {"rust", Library{Name: "x"}},
		"cannot be the name":       {"c", Library{Name: "a\nb"}},
		"declared but not defined": {"go", Library{Name: "x", Exports: []frontend.Export{export("f", opaque)}}},
	} {
		var out bytes.Buffer
		c.lib.Target = target.Host()
		if err := Generate(&out, c.lang, c.lib); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("wanted %q, got %v and %d bytes", want, err, out.Len())
		}
	}
}
