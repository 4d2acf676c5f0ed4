package backend_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// newDebuggee makes a program whose main, on line 10, calls Shape.area, which has a local of each kind of type on line 4.
func newDebuggee(t *testing.T, machine *target.Target) *ir.Program {
	b := newBuilder(machine)
	file, other := b.Files.Add("my shapés.vp", strings.Repeat("x\r\n", 12)), b.Files.Add("other.vp", "x\n")
	line := func(n source.Pos) { b.pos = file.Base + 3*(n-1) }
	field := func(name string, typ types.Type, width int, big bool) *types.Field {
		return &types.Field{Name: name, Type: typ, BitField: width > 0, Width: width, BigEndian: big}
	}
	mode := &types.Enum{Named: types.Named{Name: "Mode"}, Base: types.Uint8, Members: []types.EnumMember{{Name: "WRITE", Value: big.NewInt(200)}}}
	flags := record(t, machine, &types.Record{Packed: true}, "Flags",
		field("low", types.Uint8, 3, false), field("signed", types.Int8, 5, false), field("mode", mode, 0, false))
	header := record(t, machine, &types.Record{Packed: true}, "Header",
		field("version", types.Uint8, 4, true), field("words", types.Uint8, 4, true), field("length", types.Uint16, 0, true))
	node := &types.Record{}
	record(t, machine, node, "Node", field("next", types.Pointer{Elem: node}, 0, false), field("flag", types.Bool, 0, false))
	shape := record(t, machine, &types.Record{Kind: types.Renum, Variants: []*types.Variant{
		{Name: "Circle", Payload: &types.Record{Fields: []*types.Field{field("radius", types.Float32, 0, false)}}},
		{Name: "Square", Tag: 1, Payload: &types.Record{Fields: []*types.Field{field("side", types.Int32, 0, false)}}},
		{Name: "Empty", Tag: 2},
	}}, "Shape", field("__tag", types.Int32, 0, false))

	line(1)
	b.global(&ir.Global{Name: "shapes.total", Size: 4, Align: 4, Type: types.Int32, Data: []byte{42}, Pos: b.pos}).Used = true
	line(2)
	area := b.declare("shapes.Shape.area", ir.Internal, ir.Void, ir.I32, ir.Ptr)
	area.Params[1].Name, area.Params[1].Type = "lent", shape
	area.Display, area.Params[0].Name = "Shape.area", "scale"
	local := func(name string, typ types.Type, data string) *ir.Slot {
		s := area.NewSlot(layout.Size(machine, typ), layout.Align(machine, typ))
		s.Name, s.Type, s.Pos = name, typ, b.pos
		if data != "" {
			b.add(ir.OpZero, ir.Void, s, i32(uint64(s.Size)))
			b.add(ir.OpCopy, ir.Void, s, b.text(data), i32(uint64(len(data))))
		}
		return s
	}
	start := area.NewBlock()
	b.end(ir.OpJump, nil, start)
	b.block = start
	scale := local("scale", types.Int32, "")
	scale.Argument = 1
	b.store(scale, area.Params[0])
	line(3)
	local("flags", flags, "\xed\xc8")
	local("header", header, "\x45\x01\x02")
	local("node", node, "\x00")
	local("shape", shape, "\x01\x00\x00\x00\x09")
	local("nothing", shape, "\x02")
	local("grid", types.Array{Elem: types.Array{Elem: types.Int16, Len: 2}, Len: 2}, "\x01\x00\x02\x00\x03")
	view := local("view", types.Slice{Elem: types.Char}, "\x00")
	b.store(view, b.text("text"))
	b.pos = other.Base
	b.print("")
	line(4)
	b.print("%d\n", b.load(ir.I32, scale))
	b.end(ir.OpReturn, nil)

	line(9)
	b.main()
	line(10)
	b.call(area, i32(7), b.text("\x02\x00\x00\x00\x00\x00\x00"))
	line(11)
	b.end(ir.OpReturn, i32(0))
	return b.Program
}

func TestDebugger(t *testing.T) {
	needX86Linux(t)
	lines := []string{"my shapés.vp:4", "other.vp:1", "my shapés.vp:10"}
	for _, c := range []struct {
		route
		want []string
	}{
		{gccDebug, lines},
		{llvmDebug, append([]string{
			"Shape.area (scale=7, lent=...) at my shapés.vp:3", "lent = {__tag = Empty}",
			`flags = {low = 5 '\005', signed = -3 '\375', mode = WRITE}`,
			`header = {version = 4 '\004', words = 5 '\005', length = 258}`, "node = {next = 0x0, flag = false}",
			"shape = {__tag = Square, Square = {side = 9}}", "nothing = {__tag = Empty}", "grid = {{1, 2}, {3, 0}}",
			`"text", len = 0}`, "$1 = 42",
		}, lines...)},
	} {
		args := []string{"-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set charset UTF-8"}
		for _, command := range []string{
			"break -qualified 'Shape.area'", "break other.vp:1", "break 'my shapés.vp':4", "run", "continue", "backtrace",
			"continue", "info locals", "info args", "print total", "output 0",
		} {
			args = append(args, "-ex", command)
		}
		got := run(t, "gdb", append(args, c.compile(t, newDebuggee(t, target.Host())))...)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q is missing from\n%s", c.name, want, got)
				break
			}
		}
	}
}

func TestLinesAgreeWithPositions(t *testing.T) {
	files := &source.Set{}
	for _, text := range []string{"a\nbb\r\n\r\nc\rd\n\n", "", "\r\r\né"} {
		files.Add("f", text)
	}
	lines, last := backend.NewLines(files), files.Files[2]
	for pos := range last.Base + source.Pos(len(last.Text)) + 1 {
		if file, line := lines.Find(pos); file != files.Position(pos).File || line != files.Position(pos).Line {
			t.Errorf("position %d is on line %d, want %d", pos, line, files.Position(pos).Line)
		}
	}
}
