package format

import (
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// printer writes lines. Its other methods take ranges of the current line's leaves.
type printer struct {
	*document
	out     strings.Builder
	started bool   // the output line has text
	pending string // the comment that will end the output line

	leaves []leaf
	totals []total // totals[i] sums up leaves[:i]
}

// total lets any range of leaves be measured in constant time.
type total struct {
	width  int // with the space before each leaf
	forced int // the leaves that cannot share a line with the one before
}

func (p *printer) line(l *line) {
	for range l.blanks {
		p.out.WriteByte('\n')
	}
	if l.leaves == nil {
		p.write(l.comment, l.depth)
		p.endLine()
		return
	}
	p.load(l.leaves)
	if !p.fits(0, len(p.leaves), l.depth, 0) {
		p.parenthesize(l.depth)
	}
	p.atBrackets(0, len(p.leaves), l.depth, 0)
	p.pending = l.comment
	p.endLine()
}

// load makes a copy of leaves the current line.
func (p *printer) load(leaves []leaf) {
	p.leaves = p.leaves[:0]
	for _, l := range leaves {
		if !l.is(redundant) {
			if l.operand > 0 { // it may have followed a redundant parenthesis
				l.role &^= tight
			}
			p.leaves = append(p.leaves, l)
		}
	}
	p.measure()
}

func (p *printer) measure() {
	matchBrackets(p.leaves)
	for i := range p.leaves {
		// A trailing comma asks for one item a line.
		if l := &p.leaves[i]; l.reach > 0 && !l.is(single) && p.leaves[i+int(l.reach)-1].kind == syntax.Comma {
			l.role |= opened
		}
	}
	var sum total
	p.totals = append(p.totals[:0], sum)
	for i := range p.leaves {
		l := &p.leaves[i]
		firstLine, _, _ := strings.Cut(l.text, "\n")
		if sum.width += source.Width(firstLine); !l.is(tight) {
			sum.width++
		}
		if i > 0 && (l.commentAbove() || p.leaves[i-1].commentAfter() || p.leaves[i-1].is(opened)) {
			sum.forced++
		}
		p.totals = append(p.totals, sum)
	}
}

// short reports whether leaves lo to hi, and extra more columns, are narrow enough for one line.
func (p *printer) short(lo, hi, depth, extra int) bool {
	width := p.totals[hi].width - p.totals[lo].width
	if !p.leaves[lo].is(tight) {
		width--
	}
	return depth*indentWidth+width+extra <= maxWidth
}

// forced reports whether a comment or a trailing comma breaks the line between leaves lo and hi.
func (p *printer) forced(lo, hi int) bool { return p.totals[hi].forced > p.totals[lo+1].forced }

func (p *printer) fits(lo, hi, depth, extra int) bool {
	return p.short(lo, hi, depth, extra) && !p.forced(lo, hi)
}

// flat writes leaves, and starts a new line only where a comment demands it.
func (p *printer) flat(lo, hi, depth int) {
	for i := lo; i < hi; i++ {
		l := &p.leaves[i]
		if p.commentsAbove(l, depth); p.pending != "" {
			p.endLine()
		}
		if p.started && !l.is(tight) {
			p.out.WriteByte(' ')
		}
		if p.write(l.text, depth); l.commentAfter() {
			p.pending = l.notes.after
		}
	}
}

func (p *printer) commentsAbove(l *leaf, depth int) {
	if !l.commentAbove() {
		return
	}
	for _, comment := range l.notes.above {
		p.endLine()
		p.write(p.comment(comment), depth)
	}
	p.endLine()
	l.notes.above = nil
}

func (p *printer) write(text string, depth int) {
	if !p.started {
		p.out.WriteString(strings.Repeat(" ", depth*indentWidth))
	}
	p.started = true
	p.out.WriteString(text)
}

func (p *printer) endLine() {
	if !p.started {
		return
	}
	if p.pending != "" {
		p.out.WriteString("  " + p.pending)
	}
	p.out.WriteByte('\n')
	p.started, p.pending = false, ""
}
