package format

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// loosest returns the highest priority of the breaks between leaves lo and hi, outside brackets, and their number.
func (p *printer) loosest(lo, hi int) (top priority, count int) {
	for i := next(p.leaves, lo); i < hi; i = next(p.leaves, i) {
		switch here := p.leaves[i].priority; {
		case here > top:
			top, count = here, 1
		case here == top:
			count++
		}
	}
	if top == noBreak || top == dotBreak && count == 1 { // one dot is not a chain of calls
		return noBreak, 0
	}
	return top, count
}

// parenthesize wraps the first operand of a long statement that needs it, so that it can break at its operators.
func (p *printer) parenthesize(depth int) {
	for lo := range p.leaves {
		hi := lo + int(p.leaves[lo].operand)
		if hi == lo {
			continue
		}
		tail := len(p.leaves) - hi // a colon or nothing, or else the next operand's ", (" or " if ("
		if tail > 1 {
			tail = len(p.leaves[hi].text) + len("  (")
		}
		if p.fits(0, hi, depth, tail) {
			continue
		}
		if imported := p.leaves[0].kind == syntax.KwFrom; imported || p.needsParentheses(lo, hi, depth) {
			open := leaf{kind: syntax.LParen, text: "(", role: opened}
			if top, _ := p.loosest(lo, hi); imported || top == commaBreak {
				open.role |= collection
			}
			p.leaves[lo].role |= tight
			p.leaves = slices.Insert(p.leaves, hi, leaf{kind: syntax.RParen, text: ")", role: tight})
			p.leaves = slices.Insert(p.leaves, lo, open)
			p.measure()
		}
		return
	}
}

func (p *printer) needsParentheses(lo, hi, depth int) bool {
	last := -1 // the last bracket that can be opened on the first line
	for i := lo; i < hi && p.short(0, i+1, depth, 0); i = next(p.leaves, i) {
		if p.splittable(i) {
			last = i
		}
	}
	if !p.short(0, lo, depth, len(" (")) || p.forced(0, lo) {
		top, _ := p.loosest(lo, hi)
		return top != noBreak && !p.fits(lo-1, hi, depth, len(") "))
	}
	switch top, count := p.loosest(lo, hi); {
	case top == noBreak:
		return last < 0 && p.fits(lo, hi, depth+1, 0)
	case count == 1 && top <= compareBreak && last >= 0 && next(p.leaves, last) == hi:
		return p.fits(lo, hi, depth+1, 0)
	}
	return true
}

// splittable reports whether leaf i opens brackets that have something in them, if only a comment.
func (p *printer) splittable(i int) bool {
	return p.leaves[i].reach > 1 || p.leaves[i].reach == 1 && p.forced(i, i+2)
}

// atBrackets writes leaves lo to hi, opening as few brackets as it can. Extra columns will follow them.
func (p *printer) atBrackets(lo, hi, depth, extra int) {
	for from := lo; !p.fits(lo, hi, depth, extra); {
		open := p.chooseBracket(lo, from, hi, depth)
		if open < 0 {
			break
		}
		p.flat(lo, open+1, depth)
		p.endLine()
		lo = next(p.leaves, open) - 1
		from = lo + 1
		p.body(open, lo, depth+1)
		p.commentsAbove(&p.leaves[lo], depth+1)
		p.endLine()
	}
	p.flat(lo, hi, depth)
}

// chooseBracket returns the last bracket between from and hi that opens within the line that starts at lo, unless an
// earlier one must be split. It returns -1 if splitting would not help.
func (p *printer) chooseBracket(lo, from, hi, depth int) int {
	choice := -1
	for i := from; i < hi; i = next(p.leaves, i) {
		l, end := &p.leaves[i], next(p.leaves, i)
		if choice >= 0 && !p.short(lo, i+1, depth, 0) {
			break
		}
		switch {
		case !p.splittable(i):
		case p.forced(i, end), l.is(parameters):
			return i
		case l.kind == syntax.LBracket && l.reach == 2: // a[i] and list[T] read better whole
		default:
			choice = i
		}
	}
	if choice >= 0 && p.short(lo, hi, depth, 1) && p.forced(lo, hi) { // only a comment between the brackets is in the way
		return -1
	}
	return choice
}

// body writes what lies between two brackets.
func (p *printer) body(open, end, depth int) {
	lo, bracket := open+1, &p.leaves[open]
	if lo == end {
		return
	}
	top, _ := p.loosest(lo, end)
	trailing := p.leaves[end-1].kind == syntax.Comma
	imported := p.leaves[0].kind == syntax.KwFrom
	switch {
	case top == commaBreak && p.isNumberTable(lo, end, depth):
		p.fill(lo, end, depth)
	case top == commaBreak && (trailing || bracket.is(collection) || !p.fits(lo, end, depth, 0)):
		p.atBreaks(lo, end, depth, top, 1)
	case top < commaBreak && (bracket.is(parameters) || imported):
		p.part(lo, end, depth, 1)
	default:
		p.part(lo, end, depth, 0)
		return
	}
	if !trailing {
		p.write(",", depth)
	}
}

// part writes leaves that lie inside brackets, where a line may break at an operator.
func (p *printer) part(lo, hi, depth, extra int) {
	if p.leaves[hi-1].kind == syntax.Comma {
		extra = 0
	}
	if top, _ := p.loosest(lo, hi); top != noBreak && !p.fits(lo, hi, depth, extra) {
		p.atBreaks(lo, hi, depth, top, extra)
	} else {
		p.atBrackets(lo, hi, depth, extra)
	}
}

// atBreaks starts a line at each break of the given priority.
func (p *printer) atBreaks(lo, hi, depth int, at priority, extra int) {
	for i := next(p.leaves, lo); i < hi; i = next(p.leaves, i) {
		if p.leaves[i].priority == at {
			p.part(lo, i, depth, 0)
			p.endLine()
			lo = i
		}
	}
	p.part(lo, hi, depth, extra)
}

// isNumberTable reports whether a list holds only numbers, and more than a line of them.
func (p *printer) isNumberTable(lo, hi, depth int) bool {
	if p.leaves[hi-1].kind == syntax.Comma {
		hi--
	}
	for i := lo; i < hi; i++ {
		switch l := &p.leaves[i]; {
		case l.kind == syntax.Int, l.kind == syntax.Float, l.kind == syntax.Comma:
		case l.kind != syntax.Sign || l.priority == sumBreak:
			return false
		}
	}
	return p.leaves[lo-1].is(collection) && !p.short(lo, hi, depth, 0)
}

// fill puts as many items on each line as fit.
func (p *printer) fill(lo, hi, depth int) {
	item := lo
	for i := lo + 1; i <= hi; i++ {
		if i < hi && p.leaves[i].priority != commaBreak {
			continue
		}
		extra := 0
		if p.leaves[i-1].kind != syntax.Comma {
			extra = len(",")
		}
		if item > lo && !p.fits(lo, i, depth, extra) {
			p.flat(lo, item, depth)
			p.endLine()
			lo = item
		}
		item = i
	}
	p.flat(lo, hi, depth)
}
