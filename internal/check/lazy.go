package check

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file makes generator expressions, map, filter, zip, enumerate, reversed and range lazy, by writing a generator
// for each. Where nothing can tell, they stay the lists that programs may index or walk twice.
//
// They are lazy in a for loop, where an Iterator or an Iterable is wanted, and when they draw on an Iterator. A variable
// starts lazy, and stays so if next takes from it or if it is walked just once; otherwise the next pass makes it a list.

// pipeline is the generator that is being written for one of those forms. Its operands become arguments.
type pipeline struct {
	*context
	params  []*syntax.Param
	args    []syntax.Arg
	lengths map[string]bool

	isLooping bool // a for loop will walk it, so it cannot outlast its statement
}

// lazyForm returns the name of a form that can be lazy, or "".
func (c *context) lazyForm(x syntax.Expr) string {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Comprehension:
		if x.Kind == "generator" {
			return x.Kind
		}
	case *syntax.Call:
		name, _ := x.Fun.(*syntax.Name)
		if name == nil || len(x.Args) == 0 || slices.ContainsFunc(x.Args, isSpread) {
			return ""
		}
		if iterationArity[name.ID] > 0 && c.lookup(name.ID) == c.universe.names[name.ID] {
			return name.ID
		}
		least := map[string]int{"map": 2, "filter": 2, "iter": 1}[name.ID]
		fits := least > 0 && (len(x.Args) == least || name.ID == "map" && len(x.Args) > least) && x.Args[len(x.Args)-1].Name == nil
		if fits && c.lookup(name.ID) == c.library("builtins").scope.names[name.ID] {
			return name.ID
		}
	}
	return ""
}

func isSpread(arg syntax.Arg) bool {
	star, ok := arg.Value.(*syntax.Unary)
	return ok && star.Op == "*"
}

// drawsOnIterator reports whether a lazy form takes its items from an Iterator, which may have no end.
func (c *context) drawsOnIterator(x syntax.Expr) bool {
	var sources []syntax.Expr
	switch form := c.lazyForm(x); form {
	case "", "range", "reversed":
		return false
	case "generator":
		sources = []syntax.Expr{syntax.Unparen(x).(*syntax.Comprehension).Clauses[0].Iter}
	default:
		for _, arg := range syntax.Unparen(x).(*syntax.Call).Args {
			sources = append(sources, arg.Value)
		}
		if form == "map" || form == "filter" {
			sources = sources[1:]
		}
	}
	return slices.ContainsFunc(sources, func(x syntax.Expr) bool {
		if c.lazyForm(x) != "" {
			return c.drawsOnIterator(x)
		}
		e := c.peek(x)
		v := c.variableOf(e)
		return isIterator(e.Type()) && (v == nil || v.lazy == nil)
	})
}

// isLazyHere reports whether x is a lazy form that must be lazy, given what is wanted of it.
func (c *context) isLazyHere(x syntax.Expr, want types.Type) bool {
	form := c.lazyForm(x)
	if form == "" || isIterator(want) {
		return form != ""
	}
	isMapOfSeveral := form == "map" && len(syntax.Unparen(x).(*syntax.Call).Args) > 2
	return isMapOfSeveral || form != "iter" && types.RoleOf(want) != types.List && c.drawsOnIterator(x)
}

// lazily checks x as an Iterator if it is a lazy form, and otherwise as it is.
func (c *context) lazily(x syntax.Expr, want types.Type) typed.Expr {
	return c.newPipeline(false).check(x, want)
}

func (c *context) newPipeline(isLooping bool) *pipeline {
	return &pipeline{context: c, lengths: map[string]bool{}, isLooping: isLooping}
}

func (p *pipeline) check(x syntax.Expr, want types.Type) typed.Expr {
	form, span := p.lazyForm(x), x.Range()
	if form == "" || form == "iter" && !isIterator(want) {
		e := p.expr(x, want)
		p.notePull(e)
		return e
	}
	each := nameAt(unwritten, span)
	if comprehension, ok := syntax.Unparen(x).(*syntax.Comprehension); ok {
		clauses := slices.Clone(comprehension.Clauses)
		clauses[0].Iter = p.iterable(clauses[0].Iter)
		return p.run(clauses, comprehension.Item, want, span)
	}
	call := syntax.Unparen(x).(*syntax.Call)
	switch form {
	case "map":
		return p.mapping(call, want)
	case "filter":
		test := syntax.Expr(each)
		if !isKeyword(call.Args[0].Value, "None") {
			test = callOf(p.function(call.Args[0].Value), span, each)
		}
		return p.run([]syntax.Clause{{Target: each, Iter: p.iterable(call.Args[1].Value), Ifs: []syntax.Expr{test}}}, each, want, span)
	case "iter":
		x = call.Args[0].Value
	}
	return p.run([]syntax.Clause{{Target: each, Iter: p.iterable(x)}}, each, want, span)
}

func callOf(function syntax.Expr, span source.Span, args ...syntax.Expr) *syntax.Call {
	call := &syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Fun: function}
	for _, x := range args {
		call.Args = append(call.Args, syntax.Arg{Value: x})
	}
	return call
}

func (p *pipeline) mapping(call *syntax.Call, want types.Type) typed.Expr {
	span, function := call.Span, p.function(call.Args[0].Value)
	var items, sources []syntax.Expr
	for i, arg := range call.Args[1:] {
		items, sources = append(items, nameAt(fmt.Sprintf("%s %d", unwritten, i), span)), append(sources, p.iterable(arg.Value))
	}
	clause := syntax.Clause{Target: items[0], Iter: sources[0]}
	if len(items) > 1 {
		clause = syntax.Clause{Target: &syntax.Tuple{ExprNode: call.ExprNode, Items: items}, Iter: callOf(nameAt("zip", span), span, sources...)}
	}
	return p.run([]syntax.Clause{clause}, callOf(function, span, items...), want, span)
}

// operand returns the name under which the generator gets a value that is evaluated now.
func (p *pipeline) operand(e typed.Expr) syntax.Expr {
	if _, isType := e.(*typeRef); isType || isScalarConstant(e) {
		return ready(e)
	}
	name := nameAt(fmt.Sprintf("operand %d", len(p.params)), e.Range())
	isOwn := types.IsClass(e.Type()) && isMade(e)
	p.params = append(p.params, &syntax.Param{Span: name.Span, Name: name, Move: isOwn && !p.isLooping})
	p.args, p.lengths[name.ID] = append(p.args, syntax.Arg{Value: ready(e)}), p.holdsLength(e)
	return name
}

func (p *pipeline) function(x syntax.Expr) syntax.Expr {
	e := p.expr(x, nil)
	ref, isFunction := e.(*funcRef)
	_, isGeneric := e.(*genericRef)
	_, isBuiltin := e.(*builtinRef)
	if isGeneric || isBuiltin || isFunction && ref.receiver == nil && ref.decl.outer == nil {
		return ready(e)
	}
	if isFunction {
		e = p.closureOver(e)
	}
	if p.closureIn(e.Type()) != nil && !p.isLooping {
		p.willEscape(e)
	}
	return p.operand(e)
}

// iterable returns what to loop over. The forms that a loop knows by itself stay, around their operands.
func (p *pipeline) iterable(x syntax.Expr) syntax.Expr {
	call, form := p.iterationCall(x)
	if call == nil && p.lazyForm(x) != "" {
		return p.operand(p.newPipeline(p.isLooping).check(x, nil))
	}
	if call == nil {
		e := p.expr(x, nil)
		p.noteWalk(e)
		return p.operand(e)
	}
	for i, arg := range call.Args {
		isWalked := form == "zip" || form == "enumerate" && i == 0 || form == "reversed" && p.lazyForm(arg.Value) == "range"
		if isWalked {
			call.Args[i].Value = p.iterable(arg.Value)
		} else {
			call.Args[i].Value = p.operand(p.expr(arg.Value, nil))
		}
	}
	return call
}

// run writes the generator, and calls it.
func (p *pipeline) run(clauses []syntax.Clause, item syntax.Expr, want types.Type, span source.Span) typed.Expr {
	node := syntax.StmtNode{Span: span}
	body := []syntax.Stmt{&syntax.Yield{StmtNode: node, Value: item}}
	for _, clause := range slices.Backward(clauses) {
		for _, test := range slices.Backward(clause.Ifs) {
			body = []syntax.Stmt{&syntax.If{StmtNode: node, Arms: []syntax.Arm{{Span: span, Cond: test, Body: body}}}}
		}
		body = []syntax.Stmt{&syntax.For{StmtNode: node, Target: clause.Target, Iter: clause.Iter, Body: body, Async: clause.Async}}
	}
	decl := &syntax.FuncDecl{StmtNode: node, Name: nameAt("<generator>", span), Params: p.params, Body: body}
	if isIterator(want) {
		decl.Result = ready(typeAt(want, span))
	}
	function := p.escapingClosure(p.keyOf(decl), decl, &capturing{}, p.scope, func(made *closure) { made.lengths = p.lengths }, span)
	return p.apply(function, p.args, span, nil)
}

// coerceIterator converts anything that can be iterated to an Iterator, or returns nil.
func (c *context) coerceIterator(e typed.Expr, to *types.Record) typed.Expr {
	item, span := c.itemType(e.Type(), e.Range()), e.Range()
	if item == nil || !c.converts(c.standIn(item, span), to.Args[0]) && !c.isA(item, to.Args[0]) {
		return nil
	}
	p, each := c.newPipeline(false), nameAt(unwritten, span)
	return p.run([]syntax.Clause{{Target: each, Iter: p.operand(e)}}, each, to, span)
}

// laziness is how a variable that was given a lazy form is used.
type laziness struct {
	key             syntax.Node
	loops           int // around its assignment
	reads           map[source.Span]bool
	isWalked        bool
	isPulled        bool // it is used as only an iterator can be
	mayRepeat       bool
	isAssignedAgain bool
}

// lazyValue returns the first value of a variable as an Iterator, or nil if it is to be checked as usual.
func (c *context) lazyValue(name *syntax.Name, x syntax.Expr) (typed.Expr, *laziness) {
	form := c.lazyForm(x)
	if form == "" || form == "range" || form == "iter" || c.fn.hints.eager[name] || c.isLazyHere(x, nil) {
		return nil, nil
	}
	uses := &laziness{key: name, loops: c.loopDepth(), reads: map[source.Span]bool{}}
	var e typed.Expr
	if !c.quietly(func() { e = c.lazily(x, nil) }) {
		return nil, nil
	}
	return e, uses
}

func (c *context) loopDepth() (depth int) {
	for _, e := range c.exits {
		if e.kind == "for" || e.kind == "while" {
			depth++
		}
	}
	return depth
}

func (c *context) noteLazyRead(v *variable, span source.Span) {
	if v.lazy != nil {
		v.lazy.reads[span] = true
		v.lazy.mayRepeat = v.lazy.mayRepeat || v.body != c.body || c.loopDepth() > v.lazy.loops
	}
}

func (c *context) noteWalk(e typed.Expr) {
	if v := c.variableOf(e); v != nil && v.lazy != nil {
		v.lazy.isWalked = true
	}
}

func (c *context) notePull(e typed.Expr) {
	if v := c.variableOf(e); v != nil && v.lazy != nil {
		v.lazy.isPulled = true
	}
}

// settleLaziness makes a list of each lazy variable that is used as one.
func (c *context) settleLaziness() {
	for _, v := range c.variables {
		uses := v.lazy
		if uses == nil || uses.isPulled {
			continue
		}
		isWalkedOnce := uses.isWalked && len(uses.reads) == 1 && !uses.mayRepeat && !uses.isAssignedAgain && !c.isUsedElsewhere(v)
		if !isWalkedOnce {
			mark(&c.fn.hints.eager, uses.key)
			c.fn.hints.changed = true
		}
	}
}

// isUsedElsewhere reports whether other functions may read a variable.
func (c *context) isUsedElsewhere(v *variable) bool {
	if v.top == nil {
		binding := c.ownNames().Lookup(v.name)
		return binding != nil && binding.Captured
	}
	usesIt := func(s *resolve.Scope) bool {
		return s.Kind != resolve.ComprehensionScope && slices.Contains(s.FreeNames(), v.name)
	}
	return c.scope.module != c.root || slices.ContainsFunc(c.ownNames().Children, usesIt)
}

// checkFeedback warns of a generator expression that looks at the container which it is about to fill.
func (c *context) checkFeedback(container, items syntax.Expr) {
	x, isComprehension := syntax.Unparen(items).(*syntax.Comprehension)
	if !isComprehension || x.Kind != "generator" || c.drawsOnIterator(x) {
		return
	}
	looks := false
	syntax.Inspect(x, func(n syntax.Node) bool {
		part, isExpr := n.(syntax.Expr)
		looks = looks || isExpr && isSamePath(container, part)
		return !looks && n != syntax.Node(x.Clauses[0].Iter)
	})
	if looks {
		c.warnf("python", x.Span, "this makes all its items before any is added, where Python adds each in turn").Hint("write a loop")
	}
}
