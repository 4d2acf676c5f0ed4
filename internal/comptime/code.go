package comptime

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// code is a function translated for a register machine. Every register holds zero-extended bits.
type code struct {
	steps []step
	sites []site // for each step, what is too large or too rarely needed to keep in it

	// A frame has a register for each value, and after them those that initial gives: the parameters,
	// the slots, and the constants.
	values  int
	initial []uint64
	// A slot in locals lives in memory, and its register holds its address. Any other is only loaded
	// and stored whole, and its register holds its contents.
	locals    []*ir.Slot
	firstSlot int32
	localSize uint64

	exception       int32 // the register of Func.Exception
	exceptionStored bool  // whether that slot is among locals
}

// step is an instruction. Unless its opcode says otherwise, it computes register d from a and b.
type step struct {
	op      opcode
	shift   uint8 // 64 less the width of the operands
	d, a, b int32
	c       int32
	mask    uint64 // of the result
}

type site struct {
	pos source.Pos
	*detail
}

type detail struct {
	instr   *ir.Instr
	args    []int32
	callee  *function // of a direct call
	query   *query
	landing int32            // where an exception goes, or -1
	cases   map[uint64]int32 // of a switch
}

type opcode uint8

// The opcodes that the inner loop runs.
const (
	opMove opcode = iota // also truncates
	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl
	opShr
	opUShr
	opDiv
	opRem
	opUDiv
	opURem
	opSignExt
	opSelect // a if c, else b
	opEq
	opNe
	opLt
	opLe
	opULt
	opULe
	opFloatAdd // these four take doubles
	opFloatSub
	opFloatMul
	opFloatDiv
	opLoad  // c bytes at a+b
	opStore // d, as c bytes at a+b
	opJump  // to d
	opIfEq  // these six compare a with b, and go to d if that holds, else to c
	opIfNe
	opIfLt
	opIfLe
	opIfULt
	opIfULe
	opCheck // calls as its detail says, unless a holds

	// The rest leave it.
	opCall // the callee of the detail, or else the function at a
	opDispatch
	opReturn
	opThrow
	opResume
	opSwitch // to d by default
	opOther  // as the detail's instruction says
)

var integerOps = map[ir.Op]opcode{
	ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opMul, ir.OpAnd: opAnd, ir.OpOr: opOr, ir.OpXor: opXor,
	ir.OpShl: opShl, ir.OpShr: opShr, ir.OpUShr: opUShr,
	ir.OpDiv: opDiv, ir.OpRem: opRem, ir.OpUDiv: opUDiv, ir.OpURem: opURem,
	ir.OpEq: opEq, ir.OpNe: opNe, ir.OpLt: opLt, ir.OpLe: opLe, ir.OpULt: opULt, ir.OpULe: opULe,
	ir.OpOffset: opAdd, ir.OpSignExt: opSignExt,
	ir.OpTrunc: opMove, ir.OpZeroExt: opMove, ir.OpBitcast: opMove,
}

var doubleOps = map[ir.Op]opcode{ir.OpAdd: opFloatAdd, ir.OpSub: opFloatSub, ir.OpMul: opFloatMul, ir.OpDiv: opFloatDiv}
