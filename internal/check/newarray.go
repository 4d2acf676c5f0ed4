package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// newSized checks new [n]T, where n is known only at run time.
func (c *context) newSized(array *syntax.ArrayType, allocator typed.Expr, x *syntax.New) (p, count typed.Expr) {
	var s steps
	span, t := x.Span, c.typ(array.Elem)
	count = c.hold(&s, c.sliceBound(array.Len))
	size, ok := c.sizeOf(t, span)
	if !ok || isBad(count) {
		return c.bad(span), nil
	} else if hasWord(x.Words, "stack") || hasWord(x.Words, "slife") {
		return c.fail("type", array.Len.Range(), "an array made with stack or slife needs a constant length"), nil
	}
	most := number(layout.Limit(c.Target)/max(size, 1), span)
	s.add(c.require(and(c.compared(">=", count, number(0, span), span), c.compared("<=", count, most, span)), "the length of a new array is negative or too large", span))
	bytes := binary("*", renumber(count, c.word(false), false), intConst(c.word(false), size, span))
	p = c.keep(&s, retype(c.obtain(allocator, bytes, c.alignConst(t, span), span), types.Pointer{Elem: t, Raw: types.AlwaysRaw}))
	s.add(c.counting(intConst(c.word(true), 0, span), count, func(i typed.Expr) typed.Stmt {
		return &typed.Assign{Span: span, Target: trusted(binary("+", p, i)), Value: c.zeroValue(t, span), Mode: typed.Fill}
	}))
	return s.then(p), count
}

// counted remembers the length of a new array of objects, which its pointer does not tell. The variable
// that takes the pointer claims it, so that destroy can end every element.
func (c *context) counted(p, count typed.Expr) typed.Expr {
	if t := elemOf(p.Type()); !isBad(p) && (c.Lifecycle(t).Drops || types.IsClass(t) && isDynamic(t)) {
		c.arrays = append(c.arrays, &newArray{pointer: p, count: count})
	}
	return p
}

// newArray is an array of objects that new has made.
type newArray struct {
	pointer, count typed.Expr
	holder         *variable
	destroyed      bool
}

// claimArray notes that a variable is assigned e. One that is assigned twice holds no array that is known.
func (c *context) claimArray(v *variable, e typed.Expr) {
	for _, a := range c.arrays {
		if a.pointer == e && !v.stored && v.body == c.body {
			a.holder = v
		} else if a.holder == v {
			a.holder, a.destroyed = nil, false
		}
	}
	v.stored = true
}

// warnOfArrays warns about the new arrays of objects whose length no destroy knows.
func (c *context) warnOfArrays() {
	for _, a := range c.arrays {
		if !a.destroyed {
			c.warnf("lifetime", a.pointer.Range(), "a pointer does not tell its array's length, so destroy() through it ends only the first %s", elemOf(a.pointer.Type())).
				Hint("destroy it through the variable that it is first assigned to, in this function; or use a list")
		}
	}
}

func (c *context) destroyArray(a *newArray, p, allocator typed.Expr, span source.Span) typed.Stmt {
	a.destroyed = true
	word := c.word(true)
	each := c.counting(intConst(word, 0, span), a.count, func(i typed.Expr) typed.Stmt {
		return &typed.Drop{Span: span, X: trusted(binary("+", p, binary("-", binary("-", a.count, i), intConst(word, 1, span)))), Why: ir.Destroyed}
	})
	return block(each, eval(c.giveBack(allocator, p, number(0, span), c.alignConst(elemOf(p.Type()), span), span)))
}
