package ir

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// sample is a correct program, with handles for breaking it.
type sample struct {
	*Program
	f, callee                    *Func
	table                        *Global
	entry, left, right           *Block
	call, sum, branch, load, ret *Instr
}

func newSample() *sample {
	s := &sample{table: &Global{Name: "a table", Size: 16, Align: 8, Data: []byte{1, 'a'}, Constant: true}}
	s.callee = &Func{
		Name: "printf", Linkage: Extern, Params: []*Param{{Of: Ptr}}, Result: I32,
		C: &types.Callable{Params: []types.Type{types.Str}, Result: types.Int32, Variadic: true},
	}
	s.table.Relocs = []Reloc{{Offset: 8, Value: s.callee}}
	s.f = &Func{Name: "m.f", Params: []*Param{{Of: Bool}}, Result: I32, Attributes: Attributes{Cold: true}}
	s.entry, s.left, s.right = s.f.NewBlock(), s.f.NewBlock(), s.f.NewBlock()
	add := func(b *Block, op Op, of Class, args ...Value) *Instr {
		i := s.f.NewInstr(op, of, 0, args...)
		b.Instrs = append(b.Instrs, i)
		return i
	}
	s.call = add(s.entry, OpCall, I32, s.callee, s.table, Const{F64, 0x3ff8000000000000})
	s.sum = add(s.entry, OpAdd, I32, s.call, Const{I32, 0xffffffff})
	s.branch = add(s.entry, OpBranch, Void, s.f.Params[0])
	s.branch.Targets, s.branch.Aux = []*Block{s.left, s.right}, Likely{}
	s.load = add(s.left, OpLoad, I32, s.f.NewSlot(4, 4))
	add(s.left, OpJump, Void).Targets = []*Block{s.right}
	s.ret = add(s.right, OpReturn, Void, s.sum)
	machine, _ := target.Lookup("x86_64-linux-gnu")
	s.Program = &Program{Target: machine, Funcs: []*Func{s.callee, s.f}, Globals: []*Global{s.table}}
	return s
}

func TestVerify(t *testing.T) {
	const closedOnly, both = false, true
	for _, c := range []struct {
		want   string
		open   bool
		damage func(s *sample)
	}{
		{"", both, func(*sample) {}},
		{"", both, func(s *sample) { s.f.NewBlock() }},
		{"add cannot take [i32 i64]", both, func(s *sample) { s.sum.Args[1] = Const{I64, 1} }},
		{"malformed", both, func(s *sample) { s.sum.Args[1] = Const{I32, 1 << 32} }},
		{"operand nil", both, func(s *sample) { s.sum.Args[1] = (*Instr)(nil) }},
		{"operand s0", both, func(s *sample) { s.load.Args[0] = &Slot{} }},
		{"v3 does not dominate", both, func(s *sample) { s.ret.Args[0] = s.load }},
		{"v1 does not dominate", both, func(s *sample) { s.sum.Args[0] = s.sum }},
		{"no reachable block", both, func(s *sample) { s.entry.Instrs = s.entry.Instrs[1:] }},
		{"only terminator", both, func(s *sample) { s.left.Instrs = s.left.Instrs[:1] }},
		{"b1 is empty", both, func(s *sample) { s.left.Instrs = nil }},
		{"is the entry", both, func(s *sample) { s.branch.Targets[0] = s.entry }},
		{"in use", both, func(s *sample) { s.load.ID = 0 }},
		{"return cannot take", both, func(s *sample) { s.ret.Args = nil }},
		{"callee takes [ptr]", both, func(s *sample) { s.call.Args = s.call.Args[:1] }},
		{"not promoted", both, func(s *sample) { s.call.Args[2] = Const{F32, 0} }},
		{"switch cannot take", both, func(s *sample) {
			s.branch.Op, s.branch.Args[0], s.branch.Aux = OpSwitch, s.sum, []uint64{1, 1}
			s.branch.Targets = append(s.branch.Targets, s.left)
		}},
		{"needs parameters", closedOnly, func(s *sample) { s.callee.Result = Void }},
		{"only in open IR", closedOnly, func(s *sample) { s.sum.Op, s.sum.Args, s.sum.Aux = OpLookup, s.sum.Args[:1], &Query{} }},
		{"operand typeid", closedOnly, func(s *sample) { s.sum.Args[1] = TypeID{Type: types.Int8} }},
		{"not part of", closedOnly, func(s *sample) { s.Globals = nil }},
		{"out of bounds", closedOnly, func(s *sample) { s.table.Relocs[0].Offset = 9 }},
		{"defined twice", closedOnly, func(s *sample) { s.Funcs = append(s.Funcs, s.f) }},
	} {
		s := newSample()
		c.damage(s)
		matches := func(err error) bool {
			return err == nil && c.want == "" || err != nil && c.want != "" && strings.Contains(err.Error(), c.want)
		}
		if err := Verify(s.Program); !matches(err) {
			t.Errorf("Verify gave %v, want %q", err, c.want)
		}
		if err := VerifyFunc(s.f); c.open && !matches(err) || !c.open && err != nil {
			t.Errorf("VerifyFunc gave %v in the case %q", err, c.want)
		}
	}
}

func TestLandingSeesOnlyWhatCameBeforeTheCall(t *testing.T) {
	s := newSample()
	s.call.Targets = []*Block{s.right}
	for _, late := range []*Instr{s.call, s.sum} {
		if s.ret.Args[0] = late; VerifyFunc(s.f) == nil {
			t.Errorf("%s is used where the call has raised", late)
		}
	}
	if s.ret.Args[0] = (Const{Of: I32}); VerifyFunc(s.f) != nil {
		t.Error(VerifyFunc(s.f))
	}
}

func TestPrint(t *testing.T) {
	const want = `global @"a table" size 16 align 8 constant = "\x01a" [8: @printf+0]

extern func @printf(p0 ptr) i32 as callable[[str], int]

func @m.f(p0 bool) i32 cold
  s0 size 4 align 4
b0:
  v0 i32 = call @printf, @"a table", f64(1.5)
  v1 i32 = add v0, i32(-1)
  branch p0 likely -> b1 b2
b1:
  v3 i32 = load s0
  jump -> b2
b2:
  return v1
`
	var got strings.Builder
	if err := Print(&got, newSample().Program); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
	for op := range OpResume + 1 {
		if opNames[op] == "" {
			t.Errorf("%s has no name", op)
		}
	}
}
