package ir

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/types"
)

var classNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"}

var opNames = map[Op]string{
	OpAdd: "add", OpSub: "sub", OpMul: "mul", OpDiv: "div", OpNeg: "neg", OpUDiv: "udiv", OpRem: "rem", OpURem: "urem",
	OpAnd: "and", OpOr: "or", OpXor: "xor", OpShl: "shl", OpShr: "shr", OpUShr: "ushr", OpSwap: "swap", OpSqrt: "sqrt",
	OpEq: "eq", OpNe: "ne", OpLt: "lt", OpLe: "le", OpULt: "ult", OpULe: "ule", OpSelect: "select",
	OpTrunc: "trunc", OpZeroExt: "zeroext", OpSignExt: "signext", OpIntToFloat: "inttofloat",
	OpUintToFloat: "uinttofloat", OpFloatToInt: "floattoint", OpFloatToUint: "floattouint", OpFloatCast: "floatcast",
	OpBitcast: "bitcast", OpLoad: "load", OpStore: "store", OpOffset: "offset", OpCopy: "copy", OpZero: "zero",
	OpCall: "call", OpAsm: "asm", OpAlloca: "alloca", OpTest: "test", OpLookup: "lookup", OpDispatch: "dispatch", OpCheck: "check",
	OpAtomic: "atomic", OpVector: "vector", OpPause: "pause", OpAdvance: "advance", OpCrosses: "crosses",
	OpHost: "host", OpReached: "reached", OpYield: "yield", OpFrame: "frame", OpFrameSize: "framesize",
	OpBorn: "born", OpMade: "made", OpEnded: "ended", OpExpire: "expire", OpLeave: "leave",
	OpDrop: "drop", OpVacate: "vacate", OpMoved: "moved", OpClone: "clone", OpRestore: "restore", OpDisown: "disown",
	OpHandOver: "handover", OpSole: "sole", OpRelease: "release",
	OpJump: "jump", OpBranch: "branch", OpSwitch: "switch", OpReturn: "return", OpUnreachable: "unreachable",
	OpThrow: "throw", OpResume: "resume",
}

func (c Class) String() string {
	if int(c) < len(classNames) {
		return classNames[c]
	}
	return "class" + strconv.Itoa(int(c))
}

func (op Op) String() string {
	if name, ok := opNames[op]; ok {
		return name
	}
	return "op" + strconv.Itoa(int(op))
}

func (z Zone) String() string {
	return [...]string{"anywhere", "list scalars", "fields", "list fields", "record fields", "named field"}[z]
}

// Print writes a program's globals and functions for people to read.
func Print(w io.Writer, p *Program) error {
	out := bufio.NewWriter(w)
	for _, g := range p.Globals {
		printGlobal(out, g)
	}
	if p.Init != nil {
		fmt.Fprintln(out, "init", operand(p.Init))
	}
	if p.Fini != nil {
		fmt.Fprintln(out, "fini", operand(p.Fini))
	}
	for _, f := range p.Funcs {
		fmt.Fprintln(out)
		printFunc(out, f)
	}
	return out.Flush()
}

// PrintFunc writes one function, which may be open or fail to verify.
func PrintFunc(w io.Writer, f *Func) error {
	out := bufio.NewWriter(w)
	printFunc(out, f)
	return out.Flush()
}

var linkageWords = [...]string{Export: "export ", Extern: "extern "}

func printGlobal(out *bufio.Writer, g *Global) {
	fmt.Fprintf(out, "%sglobal %s size %d align %d%s%s", linkageWords[g.Linkage], operand(g), g.Size, g.Align,
		when(g.Constant, " constant"), g.words())
	if len(g.Data) > 0 {
		fmt.Fprintf(out, " = %+q", g.Data)
	}
	for _, r := range g.Relocs {
		fmt.Fprintf(out, " [%d: %s%+d]", r.Offset, operand(r.Value), r.Addend)
	}
	fmt.Fprintln(out)
}

func (a Attributes) words() string {
	return when(a.Section != "", " section "+strconv.Quote(a.Section)) + when(a.Weak, " weak") + when(a.Used, " used") +
		when(a.Inline, " inline") + when(a.AlwaysInline, " always_inline") + when(a.NoInline, " noinline") +
		when(a.NoReturn, " noreturn") + when(a.Cold, " cold") + when(a.Naked, " naked") +
		when(a.Interrupt != "", " interrupt "+a.Interrupt)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func printFunc(out *bufio.Writer, f *Func) {
	roles := [...]string{Receiver: " receiver", Owned: " owned", ResultSlot: " result", Hidden: " hidden"}
	params := make([]string, len(f.Params))
	for k, p := range f.Params {
		params[k] = operand(p) + " " + p.Of.String() + roles[p.Role]
	}
	fmt.Fprintf(out, "%sfunc %s(%s) %s%s", linkageWords[f.Linkage], operand(f), strings.Join(params, ", "), f.Result, f.words())
	if f.C != nil {
		fmt.Fprint(out, " as ", f.C)
	}
	fmt.Fprintln(out)
	for _, s := range f.Slots {
		fmt.Fprintf(out, "  %s size %d align %d%s", operand(s), s.Size, s.Align, when(s.Name != "", " "+s.Name))
		if s.Type != nil {
			fmt.Fprint(out, ": ", s.Type)
		}
		fmt.Fprintln(out, when(s == f.Exception, " exception"))
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(out, "b%d:\n", b.Index)
		for _, i := range b.Instrs {
			fmt.Fprintln(out, " ", i)
		}
	}
}

// String returns the instruction as Print shows it.
func (i *Instr) String() string {
	var s strings.Builder
	if i.Of != Void {
		fmt.Fprintf(&s, "%s %s = ", operand(i), i.Of)
	}
	s.WriteString(i.Op.String() + when(i.Volatile, " volatile"))
	for k, a := range i.Args {
		s.WriteString(when(k > 0, ",") + " " + operand(a))
	}
	if i.Align > 0 {
		fmt.Fprintf(&s, " align %d", i.Align)
	}
	s.WriteString(when(i.Zone != Anywhere, " in "+i.Zone.String()))
	switch aux := i.Aux.(type) {
	case Likely:
		s.WriteString(" likely")
	case []uint64, Atomic, Ending, Motion, *types.Callable:
		fmt.Fprint(&s, " ", aux)
	case *Query:
		fmt.Fprintf(&s, " %q", aux.Name)
	case *Asm:
		fmt.Fprintf(&s, " %q %v %v %v", aux.Template, aux.Outputs, aux.Inputs, aux.Clobbers)
	case *Object:
		fmt.Fprintf(&s, " object(%v, %d)", aux.Type, aux.Span.Start)
	}
	for k, b := range i.Targets {
		s.WriteString(when(k == 0, " ->"))
		if b == nil {
			s.WriteString(" nil")
		} else {
			fmt.Fprintf(&s, " b%d", b.Index)
		}
	}
	return s.String()
}

func operand(v Value) string {
	if isNil(v) {
		return "nil"
	}
	switch v := v.(type) {
	case *Instr:
		return "v" + strconv.Itoa(int(v.ID))
	case *Param:
		return "p" + strconv.Itoa(v.Index)
	case *Slot:
		return "s" + strconv.Itoa(v.Index)
	case *Global:
		return symbol(v.Name)
	case *Func:
		return symbol(v.Name)
	case TypeID:
		return fmt.Sprintf("typeid(%v%s)", v.Type, when(v.Live, ", live"))
	case Where:
		return fmt.Sprintf("where(%d)", v.Pos)
	case Const:
		return v.String()
	}
	return fmt.Sprintf("%T", v)
}

func symbol(name string) string {
	if quoted := strconv.Quote(name); strings.ContainsAny(quoted, ` \,(`) {
		return "@" + quoted
	}
	return "@" + name
}

func (c Const) String() string {
	switch {
	case c.Of == F32:
		return fmt.Sprintf("f32(%v)", math.Float32frombits(uint32(c.Bits)))
	case c.Of == F64:
		return fmt.Sprintf("f64(%v)", math.Float64frombits(c.Bits))
	case c.Of.IsInteger():
		return fmt.Sprintf("%s(%d)", c.Of, c.Signed())
	}
	return fmt.Sprintf("%s(%d)", c.Of, c.Bits)
}

// isNil also catches a nil pointer inside the interface.
func isNil(v Value) bool {
	return v == nil || v == (*Instr)(nil) || v == (*Param)(nil) || v == (*Slot)(nil) || v == (*Global)(nil) || v == (*Func)(nil)
}
