package check

import (
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// topLevel is what is known of a global beyond its type.
type topLevel struct {
	module   *module
	first    syntax.Stmt // the statement that declares it, if that binds nothing else and is in no block
	scope    *scope
	bindings int
	private  bool
	direct   bool // it holds its object, as nothing ever binds it to another
	alone    bool // no start-up code sets it: it is the library's, a class's or C's
	initial  typed.Expr
	settled  bool // initial is known, or is known not to be a constant
	busy     bool
	name     string
}

// declareGlobals binds the names that a top-level statement assigns. Assigned has those that earlier ones assign.
func (c *context) declareGlobals(s syntax.Stmt, assigned map[string]bool) {
	m := c.scope.module
	defer c.countOtherBindings(s, assigned)
	for inner := range resolve.Statements([]syntax.Stmt{s}) {
		targets := resolve.Targets(inner)
		for _, name := range resolve.Starred(inner) {
			if c.scope.names[name.ID] == nil {
				targets = append(targets, name)
			}
		}
		for _, x := range targets {
			name, ok := x.(*syntax.Name)
			if !ok {
				continue
			}
			if v, ok := c.scope.names[name.ID].(*variable); ok {
				v.top.bindings++
				continue
			}
			var first syntax.Stmt
			_, value := declarationParts(inner)
			isDeclaration := inner == s && len(targets) == 1 && (value != nil || isAnnotated(inner))
			if isDeclaration && !assigned[name.ID] {
				first = s
			}
			v := c.newGlobal(name, first, "")
			v.top.alone = m.Library || v.top.alone
			if assigned[name.ID] {
				v.top.bindings++
			}
			c.define(name, v)
			if c.scope.names[name.ID] == entity(v) {
				m.globals = append(m.globals, v)
			}
		}
	}
}

// countOtherBindings notes the names that a top-level statement binds with :=, a pattern or an except.
func (c *context) countOtherBindings(s syntax.Stmt, assigned map[string]bool) {
	if c.scope.module.Library {
		return
	}
	targets := map[string]bool{}
	for inner := range resolve.Statements([]syntax.Stmt{s}) {
		for _, x := range resolve.Targets(inner) {
			if name, ok := x.(*syntax.Name); ok {
				targets[name.ID] = true
			}
		}
	}
	for name := range resolve.Block([]syntax.Stmt{s}).Assigned() {
		assigned[name] = true
		if v, ok := c.scope.names[name].(*variable); ok && !targets[name] {
			v.top.bindings++
		}
	}
}

func isAnnotated(s syntax.Stmt) bool {
	_, ok := s.(*syntax.AnnAssign)
	return ok
}

// declarationParts returns the annotation and the value of name: T = value, or of name = value.
func declarationParts(s syntax.Stmt) (annotation, value syntax.Expr) {
	switch s := s.(type) {
	case *syntax.AnnAssign:
		return s.Type, s.Value
	case *syntax.Assign:
		if _, ok := s.Targets[0].(*syntax.Name); ok && len(s.Targets) == 1 {
			return nil, s.Value
		}
	}
	return nil, nil
}

func prefixesOf(s syntax.Stmt) []string {
	var words []string
	var prefixes []*syntax.Name
	switch s := s.(type) {
	case *syntax.AnnAssign:
		prefixes, words = s.Prefixes, olderPrefixes(s.Type)
	case *syntax.Assign:
		prefixes = s.Prefixes
	}
	for _, word := range prefixes {
		words = append(words, word.ID)
	}
	return words
}

// newGlobal makes a global. One with a prefix belongs to a class.
func (c *context) newGlobal(name *syntax.Name, first syntax.Stmt, prefix string) *variable {
	m, words := c.scope.module, prefixesOf(first)
	top := &topLevel{module: m, first: first, scope: c.scope, bindings: 1, private: slices.Contains(words, "static"), alone: prefix != "", name: name.ID}
	v := &variable{name: name.ID, span: name.Span, top: top, global: &typed.Global{Name: m.Name + "." + prefix + name.ID, Variable: name.ID, Span: name.Span}}
	if slices.Contains(words, "extern") {
		v.global.Name, v.global.Linkage, top.alone = name.ID, ir.Extern, true
		return v
	} else if slices.Contains(words, "export") {
		v.global.Name, v.global.Linkage = name.ID, ir.Export
		c.export(name)
	}
	k := c.Checker
	if k.decorations[first] {
		k.decorated[name.Start] = v
	}
	v.global.Initial = func() (typed.Expr, bool) {
		k.settleGlobal(v)
		return top.initial, top.initial == nil
	}
	return v
}

// typeGlobal finds the type of a global: from its annotation, from the module's top level, or if that is
// being checked and has not got so far, from its first value.
func (k *Checker) typeGlobal(v *variable) {
	top := v.top
	annotation, _ := declarationParts(top.first)
	isForConstant := k.used.nesting > 0 && k.decorations[top.first] // which the top level may need in turn
	if annotation == nil && !top.alone && !isForConstant {
		top.module.init.Define()
	}
	if v.typ == nil && top.first != nil {
		k.settleGlobal(v)
	}
}

// settleGlobal checks the declaration of a global by itself, for its type and for a constant first value.
func (k *Checker) settleGlobal(v *variable) {
	top := v.top
	if top.settled || top.busy || top.first == nil {
		return
	}
	top.busy = true
	defer func() { top.busy, top.settled = false, true }()
	c := k.declaring(top.scope, nil)
	annotation, x := declarationParts(top.first)
	if annotation != nil && v.typ == nil {
		c.annotateGlobal(v, annotation, x)
	}
	if !top.alone {
		c.diagnostics = &diag.List{} // the top level reports
	}
	var value typed.Expr
	switch {
	case v.global.Linkage == ir.Extern:
		if x != nil {
			c.errorf("declaration", x.Range(), "an extern variable is only declared, so it has no value")
		}
		return
	case x == nil:
		value = c.zeroValue(v.typ, v.span)
	case v.typ == nil:
		value = c.storable(c.expr(x, nil))
		top.direct = top.bindings == 1 && isMade(value)
		c.giveType(v, spec{typ: value.Type()})
	case isHole(v.typ):
		return
	default:
		value = c.expr(x, v.typ)
	}
	if value = c.convert(value, v.typ); typed.IsConstant(value) && !v.global.IsReference() && !c.broken && !c.Lifecycle(v.typ).Drops {
		top.initial = value
	} else if top.alone && !c.broken {
		if build, ok := value.(*typed.Composite); !ok || len(build.Items) > 0 || !top.module.Library {
			c.errorf("declaration", v.span, "%s belongs to a class, so its first value must be a constant that needs no destroying", v.name).
				Hint("declare a field with '%s: T = …', or a global at the top level", v.name)
		}
		top.initial = &typed.Composite{Node: at(v.global.Stored(), v.span)}
	}
}

// isMade reports whether e is surely a new object.
func isMade(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Composite, *typed.Build, *typed.Copy, *typed.Move, *typed.Take, *emptyRef:
		return true
	case *typed.Seq:
		return isMade(e.X)
	case *typed.Cond:
		return isMade(e.Then) && isMade(e.Else)
	case *typed.Call:
		return e.Func != nil && e.Func.Role == ir.RoleFresh
	}
	return false
}

func (c *context) annotateGlobal(v *variable, annotation, x syntax.Expr) {
	s, isThreadLocal := c.variableSpec(annotation, x), false
	if a, ok := v.top.first.(*syntax.AnnAssign); ok {
		s.attrs = c.decorators(s.attrs, a.Decorators, func(word string) bool {
			isThreadLocal = isThreadLocal || word == "thread_local" && v.top.module.Library
			return isThreadLocal
		})
	}
	if slices.Contains(prefixesOf(v.top.first), "thread_local") {
		isThreadLocal = true
		c.declareThreadLocal(v, s, x)
	}
	a := c.allowed(s.attrs, "a global", "aligned", "section", "weak", "used")
	v.global.Attributes, v.global.Aligned = a.Attributes, a.aligned
	v.global.ThreadLocal = isThreadLocal && c.hasThreads()
	if v.top.direct = v.top.bindings == 1 && (x == nil || v.top.alone); v.top.bindings == 1 && types.IsClass(s.typ) && x != nil {
		c.quietly(func() {
			v.top.direct = isMade(c.objectFor(c.expr(x, s.typ), s.typ)) && c.objectFor(c.expr(x, s.typ), s.typ).Type() == s.typ
		})
	}
	if c.giveType(v, s); v.global.IsReference() && v.global.Linkage != ir.Internal {
		c.errorf("declaration", v.span, "C can name a global of class type only if it is made where it is declared, and bound only once")
	}
}

// earlyGlobal reports whether the top level may read a global before the line that declares it.
func (c *context) earlyGlobal(v *variable) bool {
	if v.top == nil || v.endedWith != "" {
		return false
	}
	if annotation, _ := declarationParts(v.top.first); annotation != nil && v.top.bindings == 1 {
		c.settleGlobal(v)
		return v.top.initial != nil || v.top.alone
	}
	return v.typ != nil && v.top.assignedInFunctions()
}

// staticRoot returns the annotated global, bound once and to a value, of which x is a part; or nil.
func (c *context) staticRoot(x syntax.Expr) *variable {
	switch x := x.(type) {
	case *syntax.Attr:
		return c.staticRoot(x.X)
	case *syntax.Index:
		return c.staticRoot(x.X)
	case *syntax.Name:
		if v, ok := c.lookup(x.ID).(*variable); ok && v.top != nil && v.top.bindings == 1 && isAnnotated(v.top.first) {
			if c.typeGlobal(v); v.typ != nil && !v.global.IsReference() && !types.IsAddress(v.typ) {
				return v
			}
		}
	}
	return nil
}

// moduleFunction returns the function that runs a module's top level.
func (c *context) moduleFunction(m *module) *function {
	f := &function{Func: &typed.Func{Name: m.Name + ".<module>", Display: "<module>", Result: types.Void, Module: true}, scope: m.scope, result: types.Void}
	file := m.File.Source
	f.Span = source.Span{Start: file.Base, End: file.Base + source.Pos(len(file.Text))}
	f.write = func(c *context) []typed.Stmt {
		for _, v := range m.globals {
			if v.body, v.index = c.body, len(c.variables); v.hints != nil {
				v.typ, v.top.settled, v.top.initial = nil, false, nil
			}
			v.stored, v.borrowed, v.endedWith = false, false, ""
			c.variables = append(c.variables, v)
		}
		list := c.stmts(m.statements)
		c.shareVariables()
		return append(c.newCells(c.variables), list...)
	}
	k := c.Checker
	f.Check = func() { k.checkBody(f, k.Diagnostics) }
	return f
}

// staticStart reports whether the statement that declares a global has nothing to do, as its value is data that
// the statements before it cannot have replaced.
func (c *context) staticStart(v *variable, s syntax.Stmt, value typed.Expr, before steps) bool {
	if !v.isDeclaredBy(s) || v.global.IsReference() || isHole(v.typ) {
		return false
	}
	if v.top.settled = true; typed.IsConstant(value) && !isBad(value) && !c.Lifecycle(v.typ).Drops {
		v.top.initial = value
		mayBeReplaced := v.top.assignedInFunctions() && slices.ContainsFunc(before, typed.RunsCode)
		return v.top.alone || !mayBeReplaced && !c.keepsGlobalObject(v, value)
	}
	if isTable := c.Freestanding && v.global.Section != "" && !c.Lifecycle(v.typ).Drops; isTable && !isBad(value) {
		c.warnf("attribute", v.span, "%s is computed by the start-up code, so its section holds zeros in the image", v.name).
			Hint("a table that the processor reads must be constant: hold functions as callable[…], and addresses as pointers")
	}
	return v.top.alone
}

// keepsGlobalObject reports whether a global starts as a reference that must keep another global's object when
// that is replaced. The ownership analysis learns of it only from a store.
func (c *context) keepsGlobalObject(v *variable, value typed.Expr) bool {
	if v.global.Const || c.Freestanding {
		return false
	}
	isGlobalObject := func(tree typed.Tree) bool {
		g, ok := tree.(*typed.GlobalVar)
		return ok && c.Lifecycle(g.T).HoldsObjects
	}
	return typed.Contains(value, func(tree typed.Tree) bool {
		e, isExpr := tree.(typed.Expr)
		return isExpr && (v.global.Keeps || isInterface(e.Type())) && typed.Contains(e, isGlobalObject)
	})
}

// isDeclaredBy reports whether v is a global, and s is the statement that declares it and does nothing else.
func (v *variable) isDeclaredBy(s syntax.Stmt) bool {
	return s != nil && v.top != nil && v.top.first == s
}
