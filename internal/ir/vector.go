package ir

// Vector describes an OpVector, whose operands and result are rows of lanes in memory. They may be unaligned, and the
// result overlaps no operand.
type Vector struct {
	Kind     VectorKind
	Op       Op    // of a Lanewise: any from OpAdd to OpFloatCast but OpSwap; only floats are divided and negated
	Lanes    int64 // a power of two, up to 64
	From, To Class // of a lane of the last operand, and of the result
}

// VectorKind says what an OpVector does, and with what arguments.
type VectorKind uint8

// The kinds. A mask is a row of integers, each of which is 0 or has every bit set.
const (
	// Lanewise takes the addresses of the result and of the operands, and does Op to each lane. A comparison gives a mask,
	// and the condition of an OpSelect is one, with lanes as wide as the other operands'.
	Lanewise VectorKind = iota
	// Splat takes the address of the result, and a scalar for every lane.
	Splat
	// Lookup takes the addresses of the result, of indexes as wide as its lanes, and of a table. Each index is below Lanes.
	Lookup
	// Signs takes the address of some integers, and yields an I64 in which bit i is the sign of lane i.
	Signs
)

// Mask returns the class of the integers that are as wide as a lane of the last operand.
func (v Vector) Mask() Class { return IntClass(v.From.Size(0)) }

// IsComparison reports whether the operation is one of OpEq to OpULe.
func (op Op) IsComparison() bool { return op >= OpEq && op <= OpULe }
