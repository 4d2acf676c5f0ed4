package ir

import (
	"errors"
	"fmt"
	"slices"
)

// operation checks an instruction's classes, targets and Aux against its Op.
func (v *verifier) operation(i *Instr) error {
	open := i.Op >= OpTest && i.Op <= OpRelease || i.Op == OpThrow || i.Op == OpResume
	open = open || i.Volatile && (i.Op == OpCopy || i.Op == OpZero)
	mayRaise := i.Op == OpCall || i.Op == OpDispatch || i.Op == OpHost
	switch {
	case v.closed() && (open || mayRaise && len(i.Targets) > 0):
		return errors.New("this form exists only in open IR")
	case !i.Op.IsTerminator() && len(i.Targets) > 0 && (!mayRaise || len(i.Targets) > 1):
		return errors.New("too many targets")
	case i.Op == OpCall:
		return call(i)
	}
	var ok bool
	switch {
	case i.Op <= OpSelect:
		ok = arithmetic(i)
	case i.Op <= OpBitcast:
		ok = len(i.Args) == 1 && v.converts(i.Op, i.Args[0].Class(), i.Of)
	case i.Op <= OpZero:
		ok = v.memory(i)
	case i.Op == OpAsm:
		ok = assembly(i)
	case i.Op == OpAtomic:
		ok = atomic(i)
	case i.Op == OpVector:
		ok = auxIs[Vector](i) && classAt(i, 0) == Ptr
	case i.Op == OpAlloca:
		ok = len(i.Args) == 1 && classAt(i, 0).IsInteger() && i.Of == Ptr
	case i.Op < OpJump:
		ok = openForm(i)
	default:
		ok = i.Of == Void && v.terminator(i)
	}
	if !ok {
		return fmt.Errorf("%s cannot take %v and give %s, or has the wrong Aux or targets", i.Op, classes(i.Args), i.Of)
	}
	return nil
}

func classes(args []Value) []Class {
	list := make([]Class, len(args))
	for k, a := range args {
		list[k] = a.Class()
	}
	return list
}

func takes(args []Value, want ...Class) bool {
	return slices.EqualFunc(args, want, func(a Value, c Class) bool { return a.Class() == c })
}

// classAt returns the class of an argument, or Void if there is none.
func classAt(i *Instr, k int) Class {
	if k < len(i.Args) {
		return i.Args[k].Class()
	}
	return Void
}

func arithmetic(i *Instr) bool {
	c := classAt(i, 0)
	unary, binary := takes(i.Args, i.Of), takes(i.Args, i.Of, i.Of)
	compares, number := i.Of == Bool && takes(i.Args, c, c), c.IsInteger() || c.IsFloat()
	switch i.Op {
	case OpAdd, OpSub, OpMul, OpDiv:
		return binary && number
	case OpNeg:
		return unary && number
	case OpAnd, OpOr, OpXor:
		return binary && (c.IsInteger() || c == Bool)
	case OpSwap:
		return unary && c.IsInteger()
	case OpSqrt:
		return unary && c.IsFloat()
	case OpEq, OpNe:
		return compares
	case OpLt, OpLe:
		return compares && number
	case OpULt, OpULe:
		return compares && !c.IsFloat()
	case OpSelect:
		return takes(i.Args, Bool, i.Of, i.Of)
	}
	return binary && c.IsInteger()
}

func (v *verifier) converts(op Op, from, to Class) bool {
	switch op {
	case OpTrunc:
		return from.IsInteger() && to.IsInteger() && to < from
	case OpZeroExt:
		return to.IsInteger() && from < to
	case OpSignExt:
		return from.IsInteger() && to.IsInteger() && from < to
	case OpIntToFloat, OpUintToFloat:
		return from.IsInteger() && to.IsFloat()
	case OpFloatToInt, OpFloatToUint:
		return from.IsFloat() && to.IsInteger()
	case OpFloatCast:
		return from.IsFloat() && to.IsFloat() && from != to
	}
	integer, other := min(from, to), max(from, to)
	return other == Ptr && v.isWord(integer) || integer == I32 && other == F32 || integer == I64 && other == F64
}

// isWord reports whether c can be the integer as wide as a pointer.
func (v *verifier) isWord(c Class) bool {
	return (c == I32 || c == I64) && (v.pointer == 0 || c.Size(0) == v.pointer)
}

func (v *verifier) memory(i *Instr) bool {
	second := classAt(i, 1)
	switch i.Op {
	case OpLoad:
		return takes(i.Args, Ptr) && i.Of != Void
	case OpStore:
		return takes(i.Args, Ptr, second) && i.Of == Void
	case OpOffset:
		return takes(i.Args, Ptr, second) && v.isWord(second) && i.Of == Ptr
	}
	if !takes(i.Args, Ptr, second) && i.Op == OpZero || !takes(i.Args, Ptr, Ptr, classAt(i, 2)) && i.Op == OpCopy {
		return false
	}
	size, ok := i.Args[len(i.Args)-1].(Const)
	return ok && size.Of.IsInteger() && i.Of == Void
}

func call(i *Instr) error {
	if classAt(i, 0) != Ptr {
		return errors.New("the callee is not an address")
	}
	var params []Class
	var result Class
	args := i.Args[1:]
	f, direct := i.Args[0].(*Func)
	switch c := i.Signature(); {
	case c != nil:
		params, result = cClasses(c)
		if c.Variadic && len(args) > len(params) {
			if slices.ContainsFunc(args[len(params):], func(a Value) bool { return a.Class() < I32 || a.Class() == F32 }) {
				return errors.New("an extra argument is not promoted")
			}
			args = args[:len(params)]
		}
	case direct && !f.Broken:
		params, result = paramClasses(f), f.Result
	default:
		return nil
	}
	if !takes(args, params...) || i.Of != result {
		return fmt.Errorf("the callee takes %v and gives %s, not %v and %s", params, result, classes(args), i.Of)
	}
	return nil
}

func assembly(i *Instr) bool {
	asm, ok := i.Aux.(*Asm)
	if !ok || i.Of != Void {
		return false
	}
	want := slices.Repeat([]Class{Ptr}, len(asm.Outputs))
	for _, input := range asm.Inputs {
		want = append(want, input.Of)
	}
	return takes(i.Args, want...) && !slices.ContainsFunc(asm.Outputs, func(o AsmOperand) bool { return o.Of == Void })
}

func atomic(i *Instr) bool {
	a, ok := i.Aux.(Atomic)
	value := classAt(i, 1)
	switch a.Kind {
	case AtomicFence:
		return ok && takes(i.Args) && i.Of == Void
	case AtomicLoad:
		return ok && takes(i.Args, Ptr) && (i.Of.IsInteger() || i.Of == Ptr)
	case AtomicStore:
		return takes(i.Args, Ptr, value) && i.Of == Void
	case AtomicCompareExchange:
		return takes(i.Args, Ptr, i.Of, i.Of)
	}
	return takes(i.Args, Ptr, i.Of) && (i.Of.IsInteger() || a.Kind == AtomicSwap)
}

func auxIs[T any](i *Instr) bool {
	_, ok := i.Aux.(T)
	return ok
}

func openForm(i *Instr) bool {
	switch i.Op {
	case OpTest:
		return auxIs[*Query](i) && takes(i.Args, I32) && i.Of == Bool
	case OpLookup:
		return auxIs[*Query](i) && takes(i.Args, I32) && i.Of != Void
	case OpDispatch:
		return auxIs[*Query](i) && classAt(i, 0) == I32
	case OpCheck:
		if classAt(i, 0) != Bool || classAt(i, 1) != Ptr || i.Of != Void {
			return false
		}
		f, ok := i.Args[1].(*Func)
		return ok && (f.Broken || takes(i.Args[2:], paramClasses(f)...))
	case OpHost:
		return auxIs[Host](i)
	case OpBorn, OpMade:
		return auxIs[*Object](i) && i.Of == Ptr
	case OpEnded, OpExpire:
		return auxIs[*Object](i) && i.Of == Void
	case OpLeave, OpPause, OpCrosses, OpReached:
		return takes(i.Args)
	}
	return classAt(i, 0) == Ptr
}

func (v *verifier) terminator(i *Instr) bool {
	targets := len(i.Targets)
	switch i.Op {
	case OpJump:
		return takes(i.Args) && targets == 1
	case OpBranch:
		return takes(i.Args, Bool) && targets == 2
	case OpSwitch:
		cases, ok := i.Aux.([]uint64)
		if !ok || len(i.Args) != 1 || !classAt(i, 0).IsInteger() || targets != len(cases)+1 {
			return false
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(cases)))
		return len(distinct) == len(cases) && (len(cases) == 0 || v.validOperand(Const{classAt(i, 0), slices.Max(cases)}))
	case OpReturn:
		return targets == 0 && len(i.Args) <= 1 && classAt(i, 0) == v.f.Result
	case OpThrow:
		return takes(i.Args, Ptr) && targets == 1 && v.f.Exception != nil
	case OpUnreachable, OpResume:
		return takes(i.Args) && targets == 0
	}
	return false
}
