package format

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// line is a statement, a header, a decorator or, without leaves, a comment.
type line struct {
	leaves  []leaf
	comment string
	depth   int
	blanks  int // before it
}

func (l *line) starts(kinds ...syntax.Kind) bool {
	return len(l.leaves) > 0 && slices.Contains(kinds, l.leaves[0].kind)
}

func (l *line) is(r role) bool { return len(l.leaves) > 0 && l.leaves[0].is(r) }

func (l *line) imports() bool {
	return l.starts(syntax.KwImport, syntax.KwFrom) ||
		len(l.leaves) > 1 && l.leaves[0].text == "cimport" && l.leaves[1].kind == syntax.String
}

// gatherer cuts a document into lines.
type gatherer struct {
	*document
	result  []line
	columns []int      // of the blocks that were open at the last statement, as the author indented them
	end     source.Pos // of the last token or comment
}

func (d *document) lines() []line {
	g := gatherer{document: d, columns: []int{0}, end: d.base}
	depth := 0
	for i := 0; i < len(d.leaves); i++ {
		switch l := &d.leaves[i]; l.kind {
		case syntax.Indent:
			depth++
		case syntax.Dedent:
			depth--
		case syntax.EOF:
			g.commentsAbove(l, 0)
		default:
			g.commentsAbove(l, depth)
			g.columns = append(g.columns[:depth], g.column(l.Start))
			start := i
			for d.leaves[i].kind != syntax.Newline {
				i++
			}
			g.logicalLine(d.leaves[start:i], &d.leaves[i], depth)
		}
	}
	return g.result
}

func (g *gatherer) column(pos source.Pos) int {
	column := 0
	for _, c := range g.lineBefore(pos) {
		if column++; c == '\t' {
			column += 7 - (column-1)%8
		}
	}
	return column
}

// blanksBefore counts the empty lines between the last token or comment and pos.
func (g *gatherer) blanksBefore(pos source.Pos) int {
	lines := strings.Split(lineEndings.Replace(g.slice(g.end, pos)), "\n")
	return max(len(lines)-2, 0)
}

// commentsAbove adds the comments before a statement. Where blocks end, each stays in the one that it lines up with.
func (g *gatherer) commentsAbove(l *leaf, depth int) {
	if !l.commentAbove() {
		return
	}
	level := max(depth, len(g.columns)-1)
	for _, comment := range l.notes.above {
		for column := g.column(comment.Start); level > depth && column < g.columns[level]; {
			level--
		}
		g.result = append(g.result, line{comment: g.comment(comment), depth: level, blanks: g.blanksBefore(comment.Start)})
		g.end = comment.End
	}
	l.notes.above = nil
}

// logicalLine gives each statement of a line, and the header before them, a line of its own.
func (g *gatherer) logicalLine(leaves []leaf, newline *leaf, depth int) {
	blanks := g.blanksBefore(leaves[0].Start)
	g.end = newline.End
	if last := len(leaves) - 1; leaves[last].kind == syntax.Semicolon {
		leaves = leaves[:last]
	}
	if leaves[0].kind == syntax.At {
		leaves[1].role |= tight
	}
	start := 0
	if !slices.ContainsFunc(leaves[1:], func(l leaf) bool { return l.is(fragile) }) {
		for i := 1; i < len(leaves); i++ {
			semicolon := leaves[i].kind == syntax.Semicolon
			if semicolon || leaves[i-1].kind == syntax.Colon && leaves[i].is(startsBody) {
				g.result = append(g.result, line{leaves: leaves[start:i], depth: depth, blanks: blanks})
				if start, blanks = i, 0; semicolon {
					start++
				} else {
					depth++
				}
			}
		}
	} else {
		for i := range leaves {
			leaves[i].role, leaves[i].operand = leaves[i].role&^(redundant|declares), 0
		}
	}
	last := line{leaves: leaves[start:], depth: depth, blanks: blanks}
	if newline.commentAfter() {
		last.comment = newline.notes.after
	}
	g.result = append(g.result, last)
}

// spaceLines sets the blank lines: the author's, up to two at the top level and one inside a block,
// and always that many around a function or a type.
func spaceLines(lines []line) {
	var declarations []int // the depths of those that are open
	for i := range lines {
		l := &lines[i]
		l.blanks = min(l.blanks, gap(l.depth))
		for n := len(declarations); n > 0 && declarations[n-1] >= l.depth; n-- {
			declarations, l.blanks = declarations[:n-1], gap(l.depth)
		}
		switch {
		case i == 0, lines[i-1].depth < l.depth, lines[i-1].starts(syntax.At):
			l.blanks = 0
		case lines[i-1].depth == l.depth && (lines[i-1].is(docstring) || lines[i-1].imports() && !l.imports() && l.leaves != nil):
			l.blanks = max(l.blanks, 1)
		}
		if l.is(declares) {
			declarations = append(declarations, l.depth)
			spaceDeclaration(lines[:i+1])
		}
	}
}

// spaceDeclaration puts blank lines above the last line, its decorators and the comments that touch them.
func spaceDeclaration(lines []line) {
	i := len(lines) - 1
	depth := lines[i].depth
	for i > 0 && lines[i].blanks == 0 && lines[i-1].depth == depth &&
		(lines[i-1].leaves == nil || lines[i-1].starts(syntax.At)) {
		i--
	}
	if i > 0 && lines[i-1].depth >= depth {
		lines[i].blanks = gap(depth)
	}
}

func gap(depth int) int {
	if depth == 0 {
		return 2
	}
	return 1
}
