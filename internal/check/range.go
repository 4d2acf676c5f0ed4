package check

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file iterates over range(…).

// bounds are the arguments of a range, each in its own type.
type bounds struct {
	start, stop, step typed.Expr
	typ               types.Basic // of the numbers that it yields
	isLength          bool
}

// rangeBounds checks the arguments of a range, and reports whether they are right.
func (c *context) rangeBounds(call *syntax.Call) (bounds, bool) {
	var values []typed.Expr
	t := types.Type(types.Int32)
	isNegative, isLength := false, false
	for _, arg := range call.Args {
		e := c.asIndex(c.value(arg.Value, nil))
		if !isBad(e) && !types.IsInteger(types.Underlying(e.Type())) {
			e = c.fail("type", e.Range(), "range takes integers, not %s", e.Type())
		} else if c.isOpaque(e) {
			e = c.notANumber(e.Range())
		}
		e = c.storable(e)
		if isBad(e) {
			return bounds{}, false
		}
		k, isConst := constInt(e)
		isNegative = isNegative || isConst && k.Sign() < 0
		isLength = isLength || c.isLength(e)
		t = commonType(t, e.Type())
		values = append(values, renumber(e, promoted(e.Type()), false))
	}
	if isNegative && !types.IsSigned(t) {
		t = types.Int64
	}
	if len(values) == 1 {
		values = append([]typed.Expr{intConst(t, 0, call.Span)}, values...)
	}
	values = append(values, intConst(t, 1, call.Span))
	return bounds{values[0], values[1], values[2], t.(types.Basic), isLength && t == c.word(true)}, true
}

// surelyFits reports whether an integer is a value of type t, whatever it turns out to be.
func surelyFits(e typed.Expr, t types.Type) bool {
	if k, isConst := constInt(e); isConst {
		return inRange(k, t)
	}
	if widened, ok := e.(*typed.Convert); ok && types.IsInteger(widened.X.Type()) && surelyFits(widened.X, e.Type()) {
		return surelyFits(widened.X, t)
	}
	least, most := limitsOf(e.Type())
	return inRange(least, t) && inRange(most, t)
}

func (c *context) rangeCursor(setup *steps, call *syntax.Call, reversed bool) cursor {
	b, ok := c.rangeBounds(call)
	if !ok {
		return c.badCursor(call.Span)
	}
	span, t := call.Span, b.typ
	allFit := surelyFits(b.start, t) && surelyFits(b.stop, t)
	b.start, b.stop, b.step = c.hold(setup, b.start), c.hold(setup, b.stop), c.hold(setup, b.step)
	i := c.keep(setup, renumber(b.start, t, false))
	cur := cursor{item: i}
	if b.isLength {
		cur.item = asLength(i)
	}
	k, isFixed := constInt(b.step)
	if first, ok := constInt(b.start); ok && isFixed {
		last, known := constInt(b.stop)
		cur.surely = known && last.Cmp(first) == k.Sign()
	}
	switch {
	case isFixed && k.CmpAbs(one) == 0 && !reversed && allFit:
		cur.advance = stopUnless(compare(pick(k.Sign() > 0, "<", ">"), i, renumber(b.stop, t, false)))
		cur.step = increment(i, k.Int64())
		first, last := renumber(i, c.word(true), false), renumber(b.stop, c.word(true), false)
		cur.count = pick(k.Sign() > 0, binary("-", last, first), binary("-", first, last))
		return cur
	case isFixed && k.Sign() == 0:
		c.errorf("type", b.step.Range(), "the step of a range cannot be zero")
		return c.badCursor(span)
	case !isFixed:
		setup.add(c.require(c.compared("!=", b.step, exactInt(zero, span), span), "the step of a range is zero", span))
	}
	// Counting the rounds first keeps the last step from wrapping past the stop.
	left := c.countRounds(setup, b, allFit, span)
	oneRound, step := intConst(left.Type(), 1, span), renumber(b.step, t, false)
	if reversed {
		setup.add(set(i, binary("+", i, binary("*", retype(binary("-", left, oneRound), t), step))))
		step = binary("-", intConst(t, 0, span), step)
	}
	cur.advance = stopUnless(compare("!=", left, intConst(left.Type(), 0, span)))
	cur.step = []typed.Stmt{set(i, binary("+", i, step)), set(left, binary("-", left, oneRound))}
	cur.count = renumber(left, c.word(true), false)
	return cur
}

// countRounds returns a variable with the length of a range. Unless its bounds surely fit the type that it yields,
// as when their signs differ, it checks that the numbers between them do.
func (c *context) countRounds(setup *steps, b bounds, allFit bool, span source.Span) typed.Expr {
	count := pick(allFit, types.IntOf(int64(b.typ.Bits()/8), false), types.Uint64)
	unsigned := func(e typed.Expr) typed.Expr { return renumber(e, count, false) }
	distance := func(low, high typed.Expr) typed.Expr { return binary("-", unsigned(high), unsigned(low)) }
	none, oneRound := intConst(count, 0, span), intConst(count, 1, span)
	rounds := func(low, high, stride typed.Expr) typed.Expr {
		later := binary("/", binary("-", distance(low, high), oneRound), stride)
		return choose(c.compared("<", low, high, span), binary("+", later, oneRound), none)
	}
	ascends := c.compared(">", b.step, exactInt(zero, span), span)
	up, down := unsigned(b.step), distance(b.step, none)
	left := c.keep(setup, choose(ascends, rounds(b.start, b.stop, up), rounds(b.stop, b.start, down)))
	if allFit {
		return left
	}
	least, most := limitsOf(b.typ)
	low, high := wrapped(least, b.typ, span), wrapped(most, b.typ, span)
	startFits := and(c.compared(">=", b.start, low, span), c.compared("<=", b.start, high, span))
	travelled := binary("*", binary("-", left, oneRound), choose(ascends, up, down))
	room := choose(ascends, distance(b.start, high), distance(low, b.start))
	isEmpty := choose(ascends, c.compared(">=", b.start, b.stop, span), c.compared("<=", b.start, b.stop, span))
	fits := and(compare("!=", left, none), and(startFits, compare("<=", travelled, room)))
	setup.add(c.require(or(isEmpty, fits), "this range has numbers that do not fit "+b.typ.String()+", the common type of its bounds", span))
	return left
}
