package format

import "github.com/viper/viper/internal/syntax"

// statement marks the blocks of s, and the operands that parentheses may come and go around.
func (d *document) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Assign:
		d.operands(s.Value)
	case *syntax.AnnAssign:
		switch d.first(s).text {
		case "defer", "cif", "celif", "celse":
			d.first(s).role |= fragile
		}
		d.operands(s.Value)
	case *syntax.AugAssign:
		d.operands(s.Value)
	case *syntax.Define:
		d.operands(s.Value)
	case *syntax.Return:
		d.operands(s.Value)
	case *syntax.Yield:
		d.operands(s.Value)
	case *syntax.Assert:
		d.operands(s.Cond, s.Message)
	case *syntax.FromImport:
		d.importedNames(s)
	case *syntax.ModuleDecl:
		d.signature(s.Name, s.Params)
	case *syntax.FuncDecl:
		d.signature(s.Name, s.Params)
		d.declaration(s, s.Body)
	case *syntax.TypeDecl:
		d.signature(s.Name, nil)
		d.declaration(s, s.Body)
	default:
		d.compound(s)
	}
}

func (d *document) compound(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Defer:
		if d.leaves[d.at(s.Start)+1].kind == syntax.Colon {
			d.blocks(s.Body)
		}
	case *syntax.If:
		for _, arm := range s.Arms {
			d.operands(arm.Cond)
			d.blocks(arm.Body)
		}
		d.blocks(s.Else)
	case *syntax.While:
		d.operands(s.Cond)
		d.blocks(s.Body, s.Else)
	case *syntax.For:
		d.operands(s.Iter)
		d.blocks(s.Body, s.Else)
	case *syntax.Match:
		d.operands(s.Subject)
		for _, c := range s.Cases {
			d.operands(c.Pattern, c.Guard)
			d.blocks(c.Body)
		}
	case *syntax.Try:
		for _, h := range s.Handlers {
			d.blocks(h.Body)
		}
		d.blocks(s.Body, s.Else, s.Finally)
	case *syntax.With:
		d.withItems(s)
		d.blocks(s.Body)
	}
}

func (d *document) blocks(blocks ...[]syntax.Stmt) {
	for _, block := range blocks {
		if len(block) > 0 {
			d.first(block[0]).role |= startsBody
		}
	}
}

// signature marks the brackets after a declared name.
func (d *document) signature(name *syntax.Name, params []*syntax.Param) {
	for i := d.at(name.Start) + 1; d.leaves[i].kind.Opens(); i = next(d.leaves, i) {
		if d.leaves[i].role |= tight; d.leaves[i].kind == syntax.LParen && params != nil {
			d.leaves[i].role |= parameters
		}
	}
	d.params(params)
}

// declaration leaves "def f(): ..." on one line, and like a declaration without a body, close to its neighbours.
func (d *document) declaration(s syntax.Stmt, body []syntax.Stmt) {
	if len(body) == 0 {
		return
	}
	if i := d.at(body[0].Range().Start); d.leaves[i].kind == syntax.Ellipsis &&
		d.leaves[i-1].kind == syntax.Colon && d.leaves[i+1].kind == syntax.Newline {
		return
	}
	d.first(s).role |= declares
	d.blocks(body)
	if _, isType := s.(*syntax.TypeDecl); isType {
		d.markDocstring(body)
	}
}

func (d *document) markDocstring(body []syntax.Stmt) {
	if len(body) == 0 {
		return
	}
	if s, ok := body[0].(*syntax.ExprStmt); ok {
		if _, ok := s.X.(*syntax.StringLit); ok {
			d.first(s).role |= docstring
		}
	}
}

// operands drops the parentheses around whole operands. The printer adds a pair where a long line needs one.
func (d *document) operands(list ...syntax.Expr) {
	for _, x := range list {
		if x == nil {
			continue
		}
		for paren, ok := x.(*syntax.Paren); ok && d.dropParentheses(d.at(paren.Start)); paren, ok = x.(*syntax.Paren) {
			x = paren.X
		}
		first := d.at(x.Range().Start)
		d.leaves[first].operand = int32(d.at(x.Range().End-1) + 1 - first)
	}
}

// withItems lets several bare items be put in parentheses. After a lambda, those would read as a tuple's.
func (d *document) withItems(s *syntax.With) {
	first := d.at(s.Start) + 1
	if s.Async {
		first++
	}
	if len(s.Items) == 1 {
		return
	}
	if d.leaves[first].Start < s.Items[0].X.Range().Start {
		d.leaves[first].role |= collection
		return
	}
	end := first
	for ; d.leaves[end].kind != syntax.Colon; end = next(d.leaves, end) {
		if d.leaves[end].kind == syntax.KwLambda {
			return
		}
	}
	d.leaves[first].operand = int32(end - first)
}

func (d *document) importedNames(s *syntax.FromImport) {
	if s.Star {
		return
	}
	first, end := d.at(s.Items[0].Path[0].Start), d.at(s.End-1)+1
	if d.leaves[first-1].kind == syntax.LParen {
		end--
		if d.leaves[first-1].role |= collection; d.leaves[end-1].kind == syntax.Comma || !d.dropParentheses(first-1) {
			return
		}
	}
	d.leaves[first].operand = int32(end - first)
}

// dropParentheses leaves out the pair that opens at i, unless it holds a comment or something that reads badly bare.
func (d *document) dropParentheses(open int) bool {
	end := next(d.leaves, open) - 1
	if d.leaves[open].commentAfter() || d.leaves[end].commentAbove() {
		return false
	}
	for i := open + 1; i < end; i = next(d.leaves, i) {
		l, last := &d.leaves[i], &d.leaves[next(d.leaves, i)-1]
		if l.commentAbove() || last.commentAfter() || l.kind == syntax.ColonEquals || l.kind == syntax.KwLambda {
			return false
		}
	}
	d.leaves[open].role |= redundant
	d.leaves[end].role |= redundant
	return true
}
