package format

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// assignRoles decides the spaces and the possible breaks: first what the tree tells, then what the tokens do.
func (d *document) assignRoles(tree *syntax.File) {
	d.values = valueNames(tree)
	d.markDocstring(tree.Body)
	syntax.Inspect(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FString:
			return false
		case syntax.Expr:
			d.expression(n)
		case syntax.Stmt:
			d.statement(n)
		}
		return true
	})
	for i := 1; i < len(d.leaves); i++ {
		neighbours(&d.leaves[i-1], &d.leaves[i])
	}
}

func neighbours(before, l *leaf) {
	switch {
	case l.kind == syntax.Colon, l.kind == syntax.Dot && (before.kind == syntax.KwFrom || before.kind == syntax.Int):
	case before.kind.Opens(), l.kind.Closes(), l.kind == syntax.Comma, l.kind == syntax.Semicolon, l.kind == syntax.Dot,
		before.kind == syntax.Dot && l.kind != syntax.KwImport:
		l.role |= tight
	case before.kind == syntax.Amp && l.kind == syntax.Amp: // && is another token
		l.role &^= tight
	}
	switch {
	case l.kind == syntax.Colon && !l.is(loose):
		l.role |= tight
	case before.kind == syntax.Comma && !before.is(inert) && !l.kind.Closes():
		l.priority = commaBreak
	case before.kind == syntax.String && l.kind == syntax.String:
		l.priority = stringBreak
	case before.kind == syntax.RParen && l.kind == syntax.Dot:
		l.priority = dotBreak
	}
}

func (d *document) leafAt(pos source.Pos) *leaf { return &d.leaves[d.at(pos)] }
func (d *document) first(n syntax.Node) *leaf   { return d.leafAt(n.Range().Start) }
func (d *document) after(n syntax.Node) *leaf   { return d.leafAt(n.Range().End) }

// hug removes the spaces on both sides of the leaf after n.
func (d *document) hug(n syntax.Node) {
	i := d.at(n.Range().End)
	d.leaves[i].role |= tight
	d.leaves[i+1].role |= tight
}

var operatorBreaks = map[string]priority{
	"or": orBreak, "and": andBreak, "|": pipeBreak, "^": caretBreak, "&": ampBreak, "<<": shiftBreak, ">>": shiftBreak,
	"+": sumBreak, "-": sumBreak, "*": productBreak, "/": productBreak, "//": productBreak, "%": productBreak,
	"@": productBreak, "**": powerBreak,
}

func (d *document) expression(x syntax.Expr) {
	switch x := x.(type) {
	case *syntax.Unary:
		if x.Op != "not" && x.Op != "await" {
			d.leaves[d.at(x.Start)+1].role |= tight
		}
	case *syntax.Binary:
		if d.looksLikeCast(x) || x.Op == "**" && isSimple(x.X) && isSimple(x.Y) {
			d.hug(x.X)
		} else {
			d.after(x.X).priority = operatorBreaks[x.Op]
		}
	case *syntax.Compare:
		for _, operand := range x.Operands[:len(x.Ops)] {
			d.after(operand).priority = compareBreak
		}
	case *syntax.Conditional:
		d.after(x.Then).priority, d.after(x.Cond).priority = conditionalBreak, conditionalBreak
	case *syntax.Call:
		d.after(x.Fun).role |= tight
		for _, arg := range x.Args {
			if arg.Name != nil {
				d.hug(arg.Name)
			}
		}
	case *syntax.Index:
		if d.after(x.X).role |= tight; len(x.Args) == 1 {
			d.after(x.X).role |= single
		}
	case *syntax.Slice:
		d.sliceColons(x)
	case *syntax.Tuple:
		if len(x.Items) > 0 && x.Start < x.Items[0].Range().Start {
			if d.first(x).role |= collection; len(x.Items) == 1 {
				d.first(x).role |= single
			}
		}
	case *syntax.List, *syntax.Set, *syntax.Dict:
		d.first(x).role |= collection
	case *syntax.Comprehension:
		d.clauses(x)
	case *syntax.Lambda:
		d.params(x.Params)
		d.inertCommas(x.Start, x.Body.Range().Start)
	default:
		d.typeExpression(x)
	}
}

func (d *document) typeExpression(x syntax.Expr) {
	switch x := x.(type) {
	case *syntax.PointerType:
		star := d.leafAt(x.End - 1)
		if star.role |= tight; star.kind == syntax.OpEquals {
			star.kind, star.text = syntax.Equals, star.text[:len(star.text)-1]+" ="
		}
	case *syntax.ArrayType:
		d.first(x.Elem).role |= tight
	case *syntax.Cast:
		d.first(x.X).role |= tight
	case *syntax.Attributed:
		d.leaves[d.at(x.Start)+1].role |= tight
	case *syntax.New:
		if x.Allocator != nil {
			d.leaves[d.at(x.Allocator.Range().Start)-1].role |= tight | single
		}
	}
}

// isSimple reports whether x is a number or a dotted name, perhaps with a sign.
func isSimple(x syntax.Expr) bool {
	if signed, ok := x.(*syntax.Unary); ok && (signed.Op == "-" || signed.Op == "~") {
		x = signed.X
	}
	for {
		switch n := x.(type) {
		case *syntax.Name, *syntax.IntLit, *syntax.FloatLit:
			return true
		case *syntax.Attr:
			x = n.X
		default:
			return false
		}
	}
}

// sliceColons writes a[i:j] but a[i + 1 : j], where the colon is the loosest operator.
func (d *document) sliceColons(s *syntax.Slice) {
	spaced := false
	for _, part := range []syntax.Expr{s.Low, s.High, s.Step} {
		_, dotted := part.(*syntax.Attr)
		spaced = spaced || part != nil && (dotted || !isSimple(part))
	}
	colon := d.at(s.Start)
	for _, part := range []syntax.Expr{s.Low, s.High} {
		if part != nil {
			colon = d.at(part.Range().End)
		}
		if d.leaves[colon].kind != syntax.Colon {
			return
		}
		if !spaced {
			d.leaves[colon+1].role |= tight
		}
		if spaced && part != nil || d.leaves[colon-1].kind == syntax.Comma {
			d.leaves[colon].role |= loose
		}
		colon++
	}
}

func (d *document) clauses(x *syntax.Comprehension) {
	for _, clause := range x.Clauses {
		d.inertCommas(clause.Target.Range().Start, clause.Target.Range().End)
		for _, part := range append([]syntax.Expr{clause.Target}, clause.Ifs...) {
			keyword := d.at(part.Range().Start) - 1
			if d.leaves[keyword-1].kind == syntax.KwAsync {
				keyword--
			}
			d.leaves[keyword].priority = clauseBreak
		}
	}
}

func (d *document) inertCommas(start, end source.Pos) {
	for i := d.at(start); d.leaves[i].Start < end; i = next(d.leaves, i) {
		if d.leaves[i].kind == syntax.Comma {
			d.leaves[i].role |= inert
		}
	}
}

func (d *document) params(params []*syntax.Param) {
	for _, param := range params {
		if param.Variadic && param.Name != nil {
			d.first(param.Name).role |= tight
		}
		if param.Default != nil && param.Type == nil {
			d.hug(param.Name)
		}
	}
}
