package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// body is the state of one pass over a function. A pass may learn a variable's type too late for an
// earlier line, as with xs = [] or s = "": it then leaves a hint, and the function is checked again.
type body struct {
	fn          *function
	diagnostics *diag.List
	broken      bool
	home        *scope // where new variables go

	flow
	tryFlow
	variables   []*variable
	moves       []*variable
	captures    map[*variable]*variable // of a closure that escapes, by their originals
	exits       []*exit
	handling    []*variable // the exceptions of the handlers around this point
	finishing   int         // the finally blocks around this point
	arrays      []*newArray
	awaited     awaited     // the call that is being awaited, or held by a with
	unawaited   source.Span // the latest call that made a coroutine
	comparing   bool        // the wanted type is that of another operand, to which nothing need convert
	deferring   bool
	augmented   source.Span            // the last x += y, whose value has no text of its own
	declared    map[string]bool        // by global or nonlocal
	globalsRead map[string]source.Span // which must not become locals later
	nested      []*funcDecl
	unrolled    int                         // rounds of comptime for
	made        map[typed.Expr]bool         // new objects that were evaluated ahead
	sources     map[*typed.Local]typed.Expr // of the checker's own variables
	callees     []*function
	topCalls    []lint.TopCall

	collecting *named      // the class whose fields this pass is to find
	guessing   *variable   // a dict without a type, whose first stored value is being looked at
	sandbox    bool        // a constant expression, which sees the variables around it but not their values
	runtimeUse source.Span // where a sandbox needs such a value

	widened map[typed.Expr]typed.Expr // what each narrowed name is without its narrowing
}

// maxPasses bounds how often one function is checked, so that the cost stays linear.
const maxPasses = 200

// hints is what earlier passes have learned about variables, by the syntax that first binds them.
type hints struct {
	types            map[syntax.Node]types.Type
	optional         map[syntax.Node]bool // it started as None, and is then bound to objects
	lengths, retyped map[syntax.Node]bool // a length decided its type; and a use has overruled that
	eager            map[syntax.Node]bool // it is given a form that could be lazy, and is used as a list
	tryStarts        map[*syntax.Try]tryStart
	captureHints
	changed bool
}

func (k *Checker) enter(f *function, collecting *named) *context {
	s := f.scope.child()
	f.hints.changed, f.Shared = false, nil
	return &context{k, &body{fn: f, diagnostics: &diag.List{}, home: s, collecting: collecting}, s}
}

func (k *Checker) checkBody(f *function, diagnostics *diag.List) {
	if r := recordOf(f.self); r != nil {
		k.fields(r)
	}
	k.used.nesting++
	defer func(was bool) { k.used.nesting, f.checking = k.used.nesting-1, was }(f.checking)
	f.checking = true
	working := k.Working
	k.Working = pick(f.Library, working, f.Span.Start)
	for pass, inferred := 1, f.result == nil; ; pass++ {
		if inferred {
			f.result = nil
		}
		c := k.enter(f, nil)
		var list []typed.Stmt
		if k.used.nesting > maxNesting {
			c.errorf("limit", f.Span, "more than %d functions and declarations need one another to be checked", maxNesting)
		} else {
			list = f.write(c)
		}
		c.settleLate()
		c.settleLaziness()
		c.settleCaptures()
		c.settleTryStarts()
		if f.hints.changed && pass < maxPasses {
			continue
		}
		if f.hints.changed {
			c.diagnostics.Items = nil // they are of types that were still to change
			c.reportEndlessInference(f.Span, "variables")
		}
		c.reportUnsettled()
		c.warnOfArrays()
		k.tryStarts = append(k.tryStarts, c.assumedStarts...)
		f.result = cmp.Or(f.result, types.Type(types.Void))
		f.Body, f.Result, f.Broken = append(list, block()), f.compiledResult(), f.Broken || c.broken
		diagnostics.Items = append(diagnostics.Items, c.diagnostics.Items...)
		for _, callee := range c.callees {
			if f.Broken { // lowering will not reach them
				k.pending.funcs = append(k.pending.funcs, callee.Func)
			}
		}
		if f.Module {
			f.last = c.body
		}
		for _, d := range c.nested {
			c.checkEagerly(d, nil)
		}
		if !inferred && c.canRecheck() {
			f.Recheck = func() { k.checkBody(f, &diag.List{}) }
		}
		k.Working = working
		return
	}
}

// canRecheck reports whether the function that has been checked stands alone, and no one is listening to the checker.
func (c *context) canRecheck() bool {
	f := c.fn
	isPlain := f.decl != nil && f.decl.outer == nil && f.decl.closure == nil && f.Generator == nil && !f.Module && !f.Broken
	hasInner := len(c.nested) > 0 || f.Shared != nil
	return isPlain && !hasInner && c.Observer == nil && c.Safety == nil
}

// dryRun checks a function only for what it shows about fields, globals and captured variables.
// It returns the diagnostics, which nothing has seen.
func (k *Checker) dryRun(f *function, collecting *named) (faults []*diag.Diagnostic) {
	if f != nil && k.generators[f.Func] != nil {
		f = k.generators[f.Func].body
	}
	if f == nil || f.checking || f.write == nil || f.result == nil {
		return nil
	}
	shared := f.Shared
	f.checking = true
	for range maxPasses {
		c := k.enter(f, collecting)
		f.write(c)
		faults = c.diagnostics.Items
		if !f.hints.changed || collecting != nil {
			break
		}
	}
	if collecting != nil && f.hints.changed {
		collecting.hints.changed = true
	}
	f.checking, f.Shared = false, shared
	return faults
}

func (c *context) dryRunAll(list []*funcDecl, self types.Type) {
	for _, d := range list {
		if !d.isGeneric() && !d.escapes && d.name() != "__init__" {
			c.dryRun(c.instantiate(d, self, nil, nil, d.syntax.Name.Span), nil)
		}
	}
}

// settleLate lets other functions show the types of the variables that this one leaves open.
func (c *context) settleLate() {
	if c.fn.hints.changed || !slices.ContainsFunc(c.variables, c.isOpen) {
		return
	}
	c.dryRunAll(c.nested, nil)
	if m := c.scope.module; c.fn.Module {
		c.dryRunAll(m.funcs, nil)
		for _, d := range m.types {
			if d.kind == "class" && d.syntax.TypeParams == nil && !c.fn.hints.changed {
				n := c.link(c.instantiateType(d, nil, d.syntax.Span))
				c.dryRunAll(n.order, n.typ)
				if init := n.methods["__init__"]; init != nil && !init.isGeneric() {
					c.dryRun(c.instantiate(init, n.typ, nil, nil, init.syntax.Span), nil)
				}
			}
		}
	}
}

// isOpen reports whether another function may show, or change, the type of a variable.
func (c *context) isOpen(v *variable) bool {
	return isHole(v.typ) || v.hints != nil && c.mayChange(v.typ) && (len(c.nested) > 0 || v.top != nil && (v.typ != types.Str || v.top.assignedInFunctions()))
}

func (c *context) reportUnsettled() {
	quiet := c.diagnostics.HasErrors()
	for _, v := range c.variables {
		if isHole(v.typ) {
			if !quiet {
				c.unsettled(v.name, v.typ, v.span)
			}
			c.broken, quiet = true, true
			c.giveType(v, spec{typ: types.Invalid})
		}
	}
}

func (c *context) functionBody() []typed.Stmt {
	f, d := c.fn, c.fn.decl
	for _, local := range f.Params {
		if local.Shared = 0; local.Name != "" {
			c.declareParam(local)
		}
	}
	var s steps
	if d.closure != nil {
		c.unpackCaptures(&s, d.closure)
	}
	s.add(c.moveParametersToCells()...)
	if f.yields != nil { // it has taken its arguments, and waits for the first step
		s.add(&typed.Yield{Span: d.syntax.Name.Span, X: null(types.VoidPointer, d.syntax.Name.Span)})
	}
	c.copyTypeParams(&s)
	c.lintDefaults()
	if d.abstract && isEmptyBody(d.syntax.Body) {
		return []typed.Stmt{c.panicking("the abstract method "+f.Display+" was called", d.syntax.Name.Span)}
	}
	s.add(c.stmts(d.syntax.Body)...)
	c.dead = c.dead || d.syntax.Body == nil
	if !c.dead && f.result != nil && f.result != types.Void && f.result != types.Invalid {
		c.errorf("flow", d.syntax.Name.Span, "%s can reach its end without returning %s", d.name(), f.result).Hint("end every path with return or raise")
	} else if !c.dead && f.NoReturn {
		s.add(&typed.Region{Loop: true, Body: endlessLoop()})
	}
	c.shareVariables()
	return append(c.newCells(c.variables), s...)
}

func endlessLoop() []typed.Stmt {
	top := &typed.Label{}
	return []typed.Stmt{top, jump(top)}
}

func (c *context) declareParam(local *typed.Local) {
	v := &variable{name: local.Name, span: local.Span, typ: local.Type, local: local, owns: local.Owned, borrowed: !local.Owned, param: true}
	if reference, ok := local.Type.(types.Reference); ok {
		v.typ = reference.Elem
	}
	if closure := c.fn.decl.closure; closure != nil {
		v.length = closure.lengths[v.name]
	}
	v.refersElsewhere = !local.Owned
	c.register(v, c.home)
	c.flow.assign(v)
	c.observeVariable(nameAt(v.name, v.span), v)
}

func (c *context) reportEndlessInference(span source.Span, what string) {
	c.errorf("limit", span, "the types of the %s here depend on one another through more than %d steps", what, maxPasses).
		Hint("annotate some of them")
}
