package cimport

import (
	"math"
	"math/big"
	"slices"

	"github.com/viper/viper/internal/types"
)

// This file checks an initialiser against its type, and works out the object's bytes if they are all constant numbers.

// maxImage is the size up to which an object is worked out while compiling.
const maxImage = 1 << 20

type image struct {
	bytes []byte // nil once something is known only at run time
	end   int64  // the bit after the last part that was stored
}

// initialised checks an initialiser, and returns the bytes that it gives an object of type t, or nil.
func (p *parser) initialised(t *ctype, initialiser []token) []byte {
	size, _, err := measure(p.target, t)
	check(err)
	var made image
	hasRange := slices.ContainsFunc(initialiser, func(t token) bool { return t.Text == "..." })
	if size <= maxImage && !hasRange {
		made.bytes = make([]byte, size)
	}
	p.fill(&made, t, 0, 8*size, initialiser)
	return made.bytes
}

// fill stores an item in the part that has type t, and lies in width bits from start.
func (p *parser) fill(made *image, t *ctype, start, width int64, item []token) {
	defer p.nest()()
	isBraced := len(item) > 0 && item[0].Text == "{"
	switch {
	case isBraced && (t.kind == array || t.kind == tagged):
		check(p.within(item, func(q *parser) {
			q.items(t, func(path []step, item []token) { q.fillPart(made, t, start, path, item) })
		}))
	case isBraced && len(item) > 2:
		p.fill(made, t, start, width, item[1:len(item)-1])
	case isBraced:
	case t.kind == array:
		p.fillText(made, t, start, item)
	default:
		v := p.load(p.evaluate(item))
		p.checkAssignable(v, t)
		made.store(start, width, bitsOf(p.convert(v, t)))
	}
}

func (p *parser) fillPart(made *image, t *ctype, start int64, path []step, item []token) {
	var field *types.Field
	for _, s := range path {
		t, field = s.part(), nil
		if s.whole.kind == tagged {
			field = s.whole.record.shape.Fields[s.index]
			start += 8*field.Offset + int64(field.Bit)
		} else {
			start += s.index * p.bitsIn(t)
		}
		isOutside := s.whole.kind == array && s.index >= s.whole.length
		if isOutside {
			p.fail("it has more values than %s holds", s.whole)
		}
		if field != nil && field.BigEndian {
			made.bytes = nil
		}
	}
	width := p.bitsIn(t)
	if field != nil && field.BitField {
		width = int64(field.Width)
	}
	p.fill(made, t, start, width, item)
}

func (p *parser) bitsIn(t *ctype) int64 {
	size, _, err := measure(p.target, t)
	check(err)
	return 8 * size
}

func (p *parser) fillText(made *image, t *ctype, start int64, item []token) {
	if !isTextFor(t, item) || p.lengthOfValue(t, item)-1 > t.length {
		p.fail("%s cannot start as %s", t, excerpt(item))
	}
	v := p.evaluate(item)
	if !v.isText() {
		made.bytes = nil
	}
	for i, c := range []byte(v.text) {
		made.store(start+8*int64(i), 8, big.NewInt(int64(c)))
	}
}

// bitsOf returns how a scalar is stored, or nil if that is not known.
func bitsOf(v value) *big.Int {
	switch {
	case v.why != nil || v.typ.kind == foreign:
		return nil
	case v.n != nil:
		return v.n
	case v.typ.basic == types.Float32:
		return big.NewInt(int64(math.Float32bits(float32(v.f))))
	}
	return new(big.Int).SetUint64(math.Float64bits(v.f))
}

// store gives up on a part that lies before the last one, since it may replace that.
func (m *image) store(start, width int64, n *big.Int) {
	if n == nil || start < m.end {
		m.bytes = nil
	}
	m.end = start + width
	for i := int64(0); i < width && m.bytes != nil; i++ {
		m.bytes[(start+i)/8] |= byte(n.Bit(int(i))) << ((start + i) % 8)
	}
}
