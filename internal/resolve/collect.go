package resolve

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// This file is the first pass: it makes the scopes, and lists the occurrences of names.

// role is what an occurrence does with its name.
type role uint8

const (
	uses role = iota
	takesAddress
	declares
	assigns
	matches   // a bare name in a pattern, until the second pass finds that it uses or assigns
	mayAssign // *name among targets, which stores through a pointer if the name has another meaning
	saysGlobal
	saysNonlocal
)

// occurrence is one name in the tree. Unless it binds the name, its Site has only a Name.
type occurrence struct {
	Site
	role     role
	index    int // in the tree's list
	scope    *Scope
	inHeader bool

	// The second pass fills these in, from the name's meaning.
	binding *Binding
	depth   int
}

// region is what lies directly in the header or the body of a scope.
type region struct {
	occurrences []*occurrence
	scopes      []*Scope
}

// position is a region that the walk is in.
type position struct {
	scope    *Scope
	inHeader bool
}

func (p position) region() *region {
	if p.inHeader {
		return &p.scope.header
	}
	return &p.scope.body
}

type collector struct {
	tree *resolution
	position
}

// collect returns the top scope of what walk visits.
func collect(tree *resolution, node syntax.Node, walk func(*collector)) *Scope {
	top := &Scope{Kind: FileScope, Node: node, tree: tree}
	top.home = top
	top.frame = top
	c := &collector{tree, position{scope: top}}
	walk(c)
	c.finish(top)
	return top
}

// nest makes a scope inside the current one, and walks its two regions.
func (c *collector) nest(kind ScopeKind, node syntax.Node, header, body func()) *Scope {
	outer := c.position
	parent := outer.scope
	s := &Scope{Kind: kind, Node: node, Parent: parent, tree: c.tree, span: node.Range(), depth: parent.depth + 1}
	s.home = s
	s.frame = s
	if kind == UnrolledScope {
		s.home = parent.home
	}
	if kind == UnrolledScope || kind == ComprehensionScope {
		s.frame = parent.frame
	}
	parent.Children = append(parent.Children, s)
	outer.region().scopes = append(outer.region().scopes, s)
	c.tree.scopes[node] = s

	c.position = position{s, true}
	header()
	c.position = position{s, false}
	s.first = len(c.tree.occurrences)
	body()
	c.finish(s)
	c.position = outer
	return s
}

func (c *collector) finish(s *Scope) {
	s.end = len(c.tree.occurrences)
	if s.Kind == ComprehensionScope { // the only kind whose header does not come first in the source
		slices.SortStableFunc(s.Children, func(a, b *Scope) int { return cmp.Compare(a.span.Start, b.span.Start) })
	}
}

// add lists an occurrence, unless a syntax error has left its name out.
func (c *collector) add(at position, role role, site Site) {
	if site.Name == nil || site.Name.ID == "" {
		return
	}
	o := &occurrence{Site: site, role: role, index: len(c.tree.occurrences), scope: at.scope, inHeader: at.inHeader}
	c.tree.occurrences = append(c.tree.occurrences, o)
	at.region().occurrences = append(at.region().occurrences, o)
}

func (c *collector) declare(name *syntax.Name, kind Kind, node syntax.Node) {
	c.add(c.position, declares, Site{Name: name, Kind: kind, Node: node})
}

// assign lists a name that node gives a value, or for the role matches, may give one.
func (c *collector) assign(role role, name *syntax.Name, node syntax.Node) {
	at := c.position
	switch {
	case at.inHeader:
		at = position{scope: at.scope.Parent}
	case (role == assigns || role == mayAssign) && at.scope.home.Kind == FileScope:
		at.scope = at.scope.home
	}
	kind := Variable
	if at.scope.Kind == TypeScope {
		kind = Field
	}
	c.add(at, role, Site{Name: name, Kind: kind, Node: node})
}

func (c *collector) exprs(list ...syntax.Expr) {
	for _, x := range list {
		syntax.Inspect(x, c.visit)
	}
}

func (c *collector) stmts(list []syntax.Stmt) {
	for _, s := range list {
		syntax.Inspect(s, c.visit)
	}
}

// visit walks a node that binds names or has a scope. It leaves the inside of any other to Inspect.
func (c *collector) visit(n syntax.Node) (descend bool) {
	switch n := n.(type) {
	case syntax.Expr:
		return !c.expr(n)
	case syntax.Stmt:
		return !c.statement(n) && !c.declaration(n)
	}
	return true
}

func (c *collector) expr(x syntax.Expr) (walked bool) {
	switch x := x.(type) {
	case *syntax.Name:
		c.add(c.position, uses, Site{Name: x})
	case *syntax.Unary:
		name, isName := syntax.Unparen(x.X).(*syntax.Name)
		if x.Op != "&" || !isName {
			return false
		}
		c.add(c.position, takesAddress, Site{Name: name})
	case *syntax.Call:
		name := addressedBy(x)
		if name == nil {
			return false
		}
		c.exprs(x.Fun)
		c.add(c.position, takesAddress, Site{Name: name})
	case *syntax.Walrus:
		c.assign(assigns, x.Name, x)
		c.exprs(x.Value)
	case *syntax.Lambda:
		header := func() { c.parameters(x.Params) }
		body := func() { c.exprs(x.Body) }
		c.nest(LambdaScope, x, header, body)
	case *syntax.Comprehension:
		c.comprehension(x)
	default:
		return false
	}
	return true
}

// addressedBy returns the variable of c.Addr(name) or irout(name), through which it may change; or nil.
func addressedBy(call *syntax.Call) *syntax.Name {
	callee := syntax.Unparen(call.Fun)
	if attr, isMember := callee.(*syntax.Attr); isMember {
		callee = attr.Name
	}
	word, _ := callee.(*syntax.Name)
	if word == nil || word.ID != "Addr" && word.ID != "irout" || len(call.Args) != 1 {
		return nil
	}
	name, _ := syntax.Unparen(call.Args[0].Value).(*syntax.Name)
	return name
}

func (c *collector) comprehension(x *syntax.Comprehension) {
	header := func() {
		if len(x.Clauses) > 0 {
			c.exprs(x.Clauses[0].Iter)
		}
	}
	body := func() {
		c.exprs(x.Key, x.Item)
		for i, clause := range x.Clauses {
			c.targets(clause.Target, clause.Target)
			if i > 0 {
				c.exprs(clause.Iter)
			}
			c.exprs(clause.Ifs...)
		}
	}
	c.nest(ComprehensionScope, x, header, body)
}

func (c *collector) statement(s syntax.Stmt) (walked bool) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		if !c.inEnum() {
			return false
		}
		c.constants(s.X)
	case *syntax.Assign:
		c.targets(s, s.Targets...)
		c.exprs(s.Value)
	case *syntax.AnnAssign:
		c.exprs(s.Decorators...)
		c.targets(s, s.Target)
		c.exprs(s.Type, s.Value)
	case *syntax.AugAssign:
		c.targets(s, s.Target)
		c.exprs(s.Value)
	case *syntax.For:
		c.loop(s)
	case *syntax.With:
		for _, item := range s.Items {
			c.exprs(item.X)
			c.targets(s, item.Target)
		}
		c.stmts(s.Body)
	case *syntax.Try:
		c.try(s)
	case *syntax.Match:
		c.match(s)
	case *syntax.Scope:
		c.outerNames(s)
	default:
		return false
	}
	return true
}

func (c *collector) inEnum() bool {
	decl, ok := c.scope.Node.(*syntax.TypeDecl)
	return ok && (decl.Keyword == "enum" || decl.Keyword == "renum")
}

// targets walks what node assigns to.
func (c *collector) targets(node syntax.Node, list ...syntax.Expr) {
	if c.inEnum() {
		c.constants(list...)
		return
	}
	for _, x := range list {
		for _, name := range starredIn(x) {
			c.assign(mayAssign, name, node)
		}
	}
	for _, x := range appendTargets(nil, list...) {
		if name, ok := x.(*syntax.Name); ok {
			c.assign(assigns, name, node)
		} else {
			c.exprs(x)
		}
	}
}

// constants walks the members of an enum, or the target of a comptime for.
func (c *collector) constants(list ...syntax.Expr) {
	for _, x := range appendTargets(nil, list...) {
		if name, ok := x.(*syntax.Name); ok {
			c.declare(name, Constant, name)
		} else {
			c.exprs(x)
		}
	}
}

func (c *collector) loop(s *syntax.For) {
	if s.Comptime {
		c.unrolled(s)
	} else {
		c.targets(s, s.Target)
		c.exprs(s.Iter)
		c.stmts(s.Body)
	}
	c.stmts(s.Else)
}

func (c *collector) unrolled(s *syntax.For) {
	header := func() { c.exprs(s.Iter) }
	body := func() {
		c.constants(s.Target)
		c.stmts(s.Body)
	}
	round := c.nest(UnrolledScope, s, header, body)
	if len(s.Body) > 0 { // the else is outside
		round.span.End = s.Body[len(s.Body)-1].Range().End
	}
}

func (c *collector) try(s *syntax.Try) {
	c.stmts(s.Body)
	for _, h := range s.Handlers {
		c.exprs(h.Type)
		c.assign(assigns, h.Name, s)
		c.stmts(h.Body)
	}
	c.stmts(s.Else)
	c.stmts(s.Finally)
}

func (c *collector) match(s *syntax.Match) {
	c.exprs(s.Subject)
	for _, arm := range s.Cases {
		c.patterns(s, arm.Pattern)
		c.exprs(arm.Guard)
		c.stmts(arm.Body)
	}
}

func (c *collector) patterns(s *syntax.Match, list ...syntax.Expr) {
	for _, x := range list {
		if !c.pattern(s, syntax.Unparen(x)) {
			c.exprs(x)
		}
	}
}

// pattern walks x unless it is only a value to compare with.
func (c *collector) pattern(s *syntax.Match, x syntax.Expr) (walked bool) {
	switch x := x.(type) {
	case *syntax.Name:
		if x.ID == "_" {
			return true
		}
		if s.Switch {
			return false
		}
		c.assign(matches, x, s)
	case *syntax.Unary:
		return x.Op == "*" && c.pattern(s, x.X)
	case *syntax.AsPattern:
		c.patterns(s, x.X)
		c.assign(assigns, x.Name, s)
	case *syntax.Tuple:
		c.patterns(s, x.Items...)
	case *syntax.List:
		c.patterns(s, x.Items...)
	case *syntax.Binary:
		if x.Op != "|" {
			return false
		}
		c.patterns(s, x.X, x.Y)
	case *syntax.Call:
		c.exprs(x.Fun)
		for _, arg := range x.Args {
			c.patterns(s, arg.Value)
		}
	default:
		return false
	}
	return true
}

// outerNames walks a global or nonlocal statement.
func (c *collector) outerNames(s *syntax.Scope) {
	role := saysGlobal
	if s.Word == "nonlocal" {
		role = saysNonlocal
	}
	for _, name := range s.Names {
		c.add(position{scope: c.scope.home}, role, Site{Name: name})
	}
}
