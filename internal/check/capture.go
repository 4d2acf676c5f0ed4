package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file lets a lambda or a nested function outlive the function that made it.
//
// One that never becomes a Callable uses that function's frame, and costs nothing. One that does *escapes*: a pass that
// sees the conversion leaves a hint, and in the next the closure is a record of what it captures. A variable that never
// changes is copied there. Any other moves to a *cell*, a shared object that the function and its closures all use.
// A name that only refers to another's object stays a reference, which package own checks.

// cell is the shared object that holds a captured variable.
type cell struct {
	handle *typed.Local
	field  *types.Field // nil while the variable has no type
	isMade bool         // the code that makes it has been written
	owns   bool         // it holds the variable's object, and not a reference
}

// captureHints is what earlier passes have learned about closures.
type captureHints struct {
	escaping map[syntax.Node]bool // lambdas and nested functions
	pending  []syntax.Node        // that the next pass should take as escaping
	cells    map[string]bool      // by name: whether the cell owns its object
}

// closureIn returns what a value of a closure's type stands for, and nil for any other type.
func (k *Checker) closureIn(t types.Type) *closure {
	if recordOf(t, types.Closure) == nil {
		return nil
	}
	return k.named[t].closure
}

// willEscape reports whether a closure still uses its function's frame, and will not in the next pass.
func (c *context) willEscape(e typed.Expr) bool {
	closure := c.closureIn(e.Type())
	node, owner := closure.node, closure.owner
	if ref, ok := closure.target.(*funcRef); ok && ref.decl.outer != nil {
		node, owner = ref.decl.syntax, ref.decl.outer.fn
	}
	if owner == nil || !owner.checking || owner.hints.escaping[node] || len(recordOf(e.Type()).Fields) == 0 {
		return false
	}
	owner.hints.pending = append(owner.hints.pending, node)
	return true
}

// settleCaptures asks for another pass if a closure has turned out to escape, or a variable to need a cell.
// It comes last, since only a closure that uses the frame can show the type of a variable.
func (c *context) settleCaptures() {
	hints := &c.fn.hints
	if !hints.changed {
		c.dryRunAll(slices.DeleteFunc(slices.Clone(c.nested), hasNoClosures), nil)
	}
	pending := hints.pending
	hints.pending = nil
	if hints.changed {
		return
	}
	for _, node := range pending {
		hints.changed = hints.changed || !hints.escaping[node]
		mark(&hints.escaping, node)
	}
	for _, v := range c.variables {
		if !v.escapes || v.cell != nil || !c.needsCell(v) {
			continue
		}
		if hints.cells == nil {
			hints.cells = map[string]bool{}
		}
		_, isKnown := hints.cells[v.name]
		hints.cells[v.name], hints.changed = c.ownsItsObjects(v), hints.changed || !isKnown
	}
}

// hasNoClosures reports whether a nested function can make none that escapes with a variable from around it.
func hasNoClosures(d *funcDecl) bool {
	found := false
	syntax.Inspect(&syntax.Defer{Body: d.syntax.Body}, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Lambda, *syntax.FuncDecl, *syntax.Comprehension:
			found = true
		}
		return !found
	})
	return !found || d.outer == nil
}

func (c *context) ownsItsObjects(v *variable) bool {
	return types.IsText(v.typ) || types.IsClass(v.typ) && v.owns && !v.refersElsewhere
}

// needsCell reports whether a closure's own copy of a variable could be told from the variable.
func (c *context) needsCell(v *variable) bool {
	if v.typ == nil || v.typ == types.Invalid || isHole(v.typ) {
		return false
	}
	_, isSlice := v.typ.(types.Slice)
	isReference := types.IsClass(v.typ) && !c.ownsItsObjects(v) || heldArray(v.typ) && v.param
	isImmutable := !types.IsAggregate(v.typ) || types.IsHandle(v.typ) || isInterface(v.typ) || isSlice ||
		recordOf(v.typ, types.Closure) != nil || isOptionalType(v.typ) && !types.IsAggregate(recordOf(v.typ).Args[0])
	mayChange := v.changes || !v.isCapture && (&context{c.Checker, v.body, c.scope}).changesUnseen(v)
	return mayChange || !isReference && !isImmutable
}

// noteStore records an assignment, for needsCell.
func (c *context) noteStore(v *variable, value typed.Expr) {
	isInLoop := slices.ContainsFunc(c.exits, func(e *exit) bool { return e.kind == "for" || e.kind == "while" })
	v.changes = v.changes || v.stored || v.param || isInLoop
	v.refersElsewhere = v.refersElsewhere || !typed.IsTemporary(value) && !c.made[value]
}

// useCell moves a new variable to a cell, if an earlier pass has asked for that.
func (c *context) useCell(v *variable) {
	if owns, ok := c.fn.hints.cells[v.name]; ok && v.local != nil && !v.local.Self {
		v.cell = &cell{handle: v.local, owns: owns}
	}
}

// typeCell gives the cell of a variable its type. Stored is what the variable itself would store.
func (c *context) typeCell(v *variable, stored types.Type) {
	if stored == types.Invalid || isHole(stored) {
		v.cell = nil
		return
	}
	switch {
	case !types.IsClass(v.typ) && !v.loopCopy:
	case !types.IsClass(v.typ) || v.cell.owns && isLibrarys(v.typ) && c.isEmptyWhenZeroed(recordOf(v.typ)):
		stored = v.typ
	case v.cell.owns: // it has no object until one is assigned
		stored = c.optionalType(v.typ, v.span)
	default:
		stored = types.Stored(stored)
	}
	id := c.keyOf(c.fn, v.name, v.span, stored)
	if c.structural[id] == nil {
		c.structural[id] = c.anonymous("variable "+v.name, types.Struct, v.span, []*types.Field{{Name: v.name, Type: stored, Span: v.span}})
	}
	r := c.structural[id].record()
	r.Cell = true
	v.cell.field, v.cell.handle.Type = r.Fields[0], c.sharedType(types.Shared, r, v.span)
	v.cell.handle.Qualifiers, v.loopCopy = typed.Qualifiers{}, false
}

func (s *cell) readHandle(span source.Span) typed.Expr {
	if s.handle.IsReference() {
		return trusted(varOf(s.handle, span))
	}
	return varOf(s.handle, span)
}

// storage returns the place in a cell that holds its variable.
func (s *cell) storage(span source.Span) typed.Expr {
	pointer := handlePointer(s.readHandle(span))
	pointer.Aliased = true
	return &typed.Field{Node: at(s.field.Type, span), X: trusted(pointer), Field: s.field}
}

// newCells makes the cells of some variables.
func (c *context) newCells(list []*variable) (s steps) {
	for _, v := range list {
		if v.cell == nil || v.cell.field == nil || v.cell.isMade {
			continue
		}
		v.cell.isMade = true
		handle := recordOf(v.cell.handle.Type)
		s.add(set(varOf(v.cell.handle, v.span), c.newShared(&typed.Composite{Node: at(handle.Args[0], v.span)}, handle)))
	}
	return s
}

// moveParametersToCells returns the statements that put the arguments which closures share in their cells.
func (c *context) moveParametersToCells() (s steps) {
	for _, param := range slices.Clone(c.variables) {
		if _, isWanted := c.fn.hints.cells[param.name]; !isWanted || param.isCapture || param.local.Self {
			continue
		}
		name := nameAt(param.name, param.span)
		argument := param.place(param.span)
		if param.local.Owned && types.IsAggregate(param.typ) {
			argument = &typed.Move{Node: at(param.typ, param.span), Local: param.local}
		}
		v := c.newVariable(name)
		c.giveType(v, spec{typ: param.typ})
		c.store(&s, v, name, argument, nil)
	}
	return s
}

// capturing collects what a closure captures.
type capturing struct {
	captures []*variable // as its body will see them
	values   []typed.Expr
	fields   []*types.Field
}

func (k *capturing) add(v *variable, value typed.Expr) {
	k.captures, k.values = append(k.captures, v), append(k.values, value)
	k.fields = append(k.fields, &types.Field{Name: v.name, Type: value.Type()})
}

// captureCopy adds a value that the closure's body sees as a variable of its own.
func (c *context) captureCopy(k *capturing, name string, origin *variable, e typed.Expr) {
	e = c.asHandle(e)
	v := &variable{name: name, typ: e.Type(), span: declaredAt(c.lookup(name)), length: c.holdsLength(e), origin: origin}
	d, isName := e.(*typed.Deref)
	isLent := isName && (types.IsClass(d.T) || heldArray(d.T) || c.Lifecycle(d.T).Drops && !types.IsHandle(d.T) && origin == nil)
	if isLent {
		e = d.X
	}
	k.add(v, c.owned(e))
}

// captureForGood adds a variable to a closure that escapes.
func (c *context) captureForGood(k *capturing, declared *variable, span source.Span) (ok bool) {
	v := cmp.Or(c.captures[declared.original()], declared)
	if v.body != c.body && !c.reaches(v.body) {
		c.errorf("name", span, "%s is a variable of another function, which this one cannot capture", v.name)
		return false
	}
	v.escapes = true
	v.changes = v.changes || v.body == c.body && !c.has(v)
	if v.cell != nil && v.cell.field != nil {
		shared := &variable{name: v.name, typ: v.typ, span: v.span, length: v.length, origin: v.original(), cell: &cell{field: v.cell.field}}
		k.add(shared, v.cell.readHandle(span))
		return true
	}
	if c.needsCell(v) && !v.body.fn.checking {
		c.errorf("name", span, "%s is too many functions away for a closure that outlives them", v.name).Hint("pass it as an argument")
		return false
	}
	if v.typ == nil || v.typ == types.Invalid || isHole(v.typ) {
		return false
	}
	e := v.place(span)
	if v.body == c.body && c.has(v) {
		e = c.read(v, span)
	}
	c.captureCopy(k, v.name, v.original(), e)
	return true
}

// original returns the variable that a closure's own one was captured from.
func (v *variable) original() *variable { return cmp.Or(v.origin, v) }

// captureAll adds to an escaping closure the variables that some names mean in a scope, and those that the nested
// functions among them need.
func (c *context) captureAll(k *capturing, names []string, from *scope, seen map[entity]bool, span source.Span) (ok bool) {
	ok = true
	for _, name := range names {
		switch e := c.in(from).lookup(name).(type) {
		case *variable:
			if e.local != nil && !seen[e.original()] {
				seen[e.original()] = true
				ok = c.captureForGood(k, e, span) && ok
			}
		case *funcDecl:
			if e.outer != nil && e.outer.fn.checking {
				e.outer.fn.hints.pending = append(e.outer.fn.hints.pending, e.syntax)
			}
			if (e.escapes || e.outer != nil) && !seen[e] {
				seen[e] = true
				ok = c.captureAll(k, c.capturedNames(e.syntax), e.scope, seen, span) && ok
			}
		}
	}
	return ok
}

// capturedNames returns the names that a function takes from around it.
func (c *context) capturedNames(s *syntax.FuncDecl) []string {
	return c.withThis(c.namesOf(s).FreeNames())
}

func (c *context) withThis(names []string) []string {
	if slices.ContainsFunc(names, c.usesThis) && !slices.Contains(names, "THIS") {
		return append(names, "THIS")
	}
	return names
}

// escapingClosure returns a function that is written in some scope as a record of what it captures.
// Two with one id and the same captures have one type.
func (c *context) escapingClosure(id key, s *syntax.FuncDecl, k *capturing, from *scope, describe func(*closure), span source.Span) typed.Expr {
	names := c.capturedNames(s)
	if !c.captureAll(k, names, from, map[entity]bool{}, span) {
		return c.bad(span)
	}
	for _, v := range k.captures {
		outer, _ := c.in(from).lookup(v.name).(*variable)
		v.isIndirect = !slices.Contains(names, v.name) || outer == nil || outer.original() != v.origin
		id = c.keyOf(id, v.origin)
	}
	return c.in(from).closureWith(id, s, k, describe, span)
}

// closureWith returns a closure that runs some syntax, and has captured some values.
func (c *context) closureWith(id key, s *syntax.FuncDecl, k *capturing, describe func(*closure), span source.Span) typed.Expr {
	for _, f := range k.fields {
		id = c.keyOf(id, f.Name, f.Type)
	}
	name := pick(s.Name.ID == lambdaName, "lambda", "function "+s.Name.ID)
	n := c.closureType(id, name, span, k.fields, func() *closure {
		made := &closure{decl: c.newFuncDecl(s, nil), captures: k.captures, name: s.Name.ID}
		made.decl.closure = made
		describe(made)
		return made
	})
	return c.closureOf(n, k.values, span)
}

// nestedClosure returns a nested function that escapes, as a value.
func (c *context) nestedClosure(d *funcDecl, span source.Span) typed.Expr {
	return c.escapingClosure(c.keyOf(d), d.syntax, &capturing{}, d.scope, func(made *closure) { made.wraps = d.wraps }, span)
}

// unpackCaptures gives a closure's body a variable for each thing that it captured.
func (c *context) unpackCaptures(s *steps, lambda *closure) {
	self := trusted(varOf(c.fn.Params[0], c.fn.Span))
	c.captures = map[*variable]*variable{}
	for i, f := range recordOf(c.fn.self).Fields {
		captured, e := lambda.captures[i], part(self, f)
		isLent := f.Type != captured.typ || types.IsAggregate(f.Type)
		if types.IsAggregate(f.Type) {
			e = addr(e)
		}
		local := &typed.Local{Name: f.Name, Type: e.Type(), Span: captured.span, Func: c.fn.Func}
		if p, isPointer := e.Type().(types.Pointer); isPointer && isLent {
			local.Type = types.Reference{Elem: p.Elem, Const: p.Const, Volatile: p.Volatile}
		}
		v := &variable{
			name: f.Name, span: captured.span, typ: captured.typ, local: local, length: captured.length,
			origin: captured.origin, borrowed: true, param: true, isCapture: true, refersElsewhere: true,
		}
		if captured.cell != nil {
			v.cell, v.param = &cell{handle: local, field: captured.cell.field, isMade: true}, false
		}
		c.register(v, pick(captured.isIndirect, c.home.child(), c.home))
		c.flow.assign(v)
		if v.origin != nil {
			c.captures[v.origin] = v
		}
		s.add(set(varOf(local, c.fn.Span), e))
	}
}
