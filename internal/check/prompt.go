package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Prompt writes the statements that a script of `viper repl` has and no program can spell. Checking the script
// fills in its fields.
type Prompt struct {
	// Modules has the paths of the modules that StartOthers starts, in order.
	Modules []string
	// Globals has the types of the script's variables, by name. There are several if a later line started one anew.
	Globals map[string][]types.Type
	// Public has the names that ListPublic finds.
	Public []string

	started []string
}

// generated returns a statement that write checks.
func generated(span source.Span, write func(c *context) typed.Expr) *syntax.ExprStmt {
	function := builtinAt("prompt", span, func(c *context, _ *syntax.Call, _ types.Type) typed.Expr {
		c.root.isPrompt = true
		return write(c)
	})
	return &syntax.ExprStmt{StmtNode: syntax.StmtNode{Span: span}, X: callOf(ready(function), span)}
}

// Checkpoint calls a C function that takes and gives nothing, and that may look at any variable.
func (*Prompt) Checkpoint(symbol string, span source.Span) syntax.Stmt {
	signature := &types.Callable{Result: types.Void}
	f := &typed.Func{Name: symbol, Display: symbol, Linkage: ir.Extern, C: signature, Result: types.Void, Sealed: true}
	return generated(span, func(c *context) typed.Expr {
		s := steps{eval(directCall(f, span))}
		for _, v := range c.variables {
			c.keepAlive(&s, v, span)
		}
		c.requireUnsure(&s, span)
		return s.done(span)
	})
}

// keepAlive reads a variable that may refer to an object. Otherwise that could be moved or ended as no longer needed.
func (c *context) keepAlive(s *steps, v *variable, span source.Span) {
	isTypedGlobal := v.global != nil && v.typ != nil && !isHole(v.typ)
	if !isTypedGlobal {
		return
	}
	if hasEnded := !c.has(v) && v.endedWith != ""; hasEnded {
		return
	}
	place, _ := v.storage(span)
	_, isSlice := place.Type().(types.Slice)
	if types.IsAddress(place.Type()) || isSlice || isInterface(place.Type()) {
		c.keep(s, place)
	}
}

// Start runs the top levels of the modules at some paths. A program would run them before its first statement, and
// so a new import could change what earlier entries did.
func (p *Prompt) Start(paths []string, span source.Span) syntax.Stmt {
	p.started = append(p.started, paths...)
	return starting(span, func(*Checker) []string { return paths })
}

// StartOthers runs the top level of each module that no Start names.
func (p *Prompt) StartOthers(span source.Span) syntax.Stmt {
	return starting(span, func(k *Checker) []string {
		p.Modules = nil
		for _, m := range k.user {
			if m != k.root && !slices.Contains(p.started, m.Path) {
				p.Modules = append(p.Modules, m.Path)
			}
		}
		return p.Modules
	})
}

// starting calls a helper, whose body is written only when all the modules are known.
func starting(span source.Span, paths func(*Checker) []string) syntax.Stmt {
	id := new(int)
	write := func(c *context, _ []typed.Expr) (s steps) {
		for _, path := range paths(c.Checker) {
			if i := slices.IndexFunc(c.user, func(m *module) bool { return m.Path == path }); i >= 0 {
				s.add(eval(directCall(c.user[i].init.Func, span)))
			}
		}
		return s
	}
	return generated(span, func(c *context) typed.Expr {
		return directCall(c.helper("<import>", c.keyOf(id), nil, types.Void, span, write), span)
	})
}

// ListPublic finds the names that "import *" would take from the module that a name stands for. It finds none if some
// are C's, which cannot be listed.
func (p *Prompt) ListPublic(name *syntax.Name) syntax.Stmt {
	return generated(name.Span, func(c *context) typed.Expr {
		names := map[string]bool{}
		if c.addPublic(names, c.name(name), map[*module]bool{}) {
			p.Public = slices.Sorted(maps.Keys(names))
		}
		return steps{}.done(name.Span)
	})
}

func (c *context) addPublic(names map[string]bool, imported entity, seen map[*module]bool) (isWhole bool) {
	ref, _ := c.force(imported).(*moduleRef)
	if ref == nil || ref.module == nil {
		return false
	}
	seen[ref.module] = true
	for name, e := range ref.module.scope.names {
		if !strings.HasPrefix(name, "_") && !isPrivate(e) {
			names[name] = true
		}
	}
	for _, star := range ref.module.stars {
		inner, _ := c.force(star).(*moduleRef)
		isSeen := inner != nil && seen[inner.module]
		if !isSeen && !c.addPublic(names, star, seen) {
			return false
		}
	}
	return true
}

// Echo prints the repr of an expression, unless it is None or has no value.
func (*Prompt) Echo(x syntax.Expr) syntax.Stmt {
	span := x.Range()
	stmt := generated(source.Span{Start: span.Start, End: span.Start}, func(c *context) typed.Expr {
		e := c.expr(x, nil)
		c.refuseUnawaited(x)
		if e.Type() == types.Void || isBad(e) {
			return e
		}
		return c.echo(e, span)
	})
	// The resolver must see what x uses and assigns. The call pays its argument no heed.
	stmt.X.(*syntax.Call).Args = []syntax.Arg{{Value: x}}
	return stmt
}

func (c *context) echo(e typed.Expr, span source.Span) typed.Expr {
	var s, line steps
	shown := piece{text: c.describeNonValue(e)}
	if shown.text == "" {
		shown = c.shown(&s, ready(e))
		shown.repr = true
	}
	if shown.value != nil && shown.value.Type() == types.None {
		return s.done(span)
	}
	c.write(&line, null(types.None, span), merged([]piece{shown, {text: "\n"}}), span)
	line.add(eval(c.reportFailedWrite(span)))
	s.add(when(c.isShown(shown.value, span), line...))
	return s.done(span)
}

// isShown tests that the value of a piece, if it has one, is not None.
func (c *context) isShown(value typed.Expr, span source.Span) typed.Expr {
	if d, ok := value.(*typed.Deref); ok && !d.Trusted && types.IsClass(d.T) {
		return not(isNull(d.X))
	}
	if value == nil || !isNullable(value.Type()) {
		return boolConst(true, span)
	}
	return c.isPresent(value)
}

// describeNonValue returns what the prompt shows for a function, a type or a module, and "" for anything else.
func (c *context) describeNonValue(e typed.Expr) string {
	if t := c.typeIn(e); t != nil {
		return fmt.Sprintf("<type %s>", t)
	}
	switch e := e.(type) {
	case *funcRef:
		return fmt.Sprintf("<function %s>", e.decl.name())
	case *builtinRef:
		return fmt.Sprintf("<built-in %s>", e.name)
	case *genericRef:
		return fmt.Sprintf("<generic type %s>", SourceName(e.decl.syntax.Name.ID))
	case *moduleRef:
		if e.module == nil {
			return "<module>"
		}
		return fmt.Sprintf("<module %s>", e.module.Name)
	}
	return ""
}

// End is the script's last statement. It decides what a program would decide from uses that are yet to be entered.
// A variable that is still empty, such as xs = [], gets a type for now: nothing has been put in it, so it makes no
// difference if a later entry shows another. One that may be lazy stays so, as in Python.
func (p *Prompt) End(span source.Span) syntax.Stmt {
	return generated(span, func(c *context) typed.Expr {
		c.settleLate()
		p.Globals = map[string][]types.Type{}
		isLearning := c.fn.hints.changed
		for _, v := range c.variables {
			if isHole(v.typ) && !isLearning {
				c.settle(v, c.provisionalType(v))
			}
			if v.lazy != nil {
				v.lazy.isPulled = true
			}
			if v.global != nil {
				p.Globals[v.name] = append(p.Globals[v.name], v.typ)
			}
		}
		return steps{}.done(span)
	})
}

func (c *context) provisionalType(v *variable) types.Type {
	item, text := types.Type(types.Int32), c.stringType(v.span)
	if c.holdsEmptyLists(v) {
		item = c.container("list", v.span, item)
	}
	switch v.typ {
	case hole("None"):
		return c.optionalType(item, v.span)
	case hole("dict"):
		return c.container("dict", v.span, text, item)
	case defaultDictHole:
		if made := c.defaults.values[v]; made != nil {
			item = c.withOwnedText(made, v.span)
		} else {
			item = c.container("list", v.span, item)
		}
		return c.container(string(types.DefaultDict), v.span, text, item)
	}
	return c.container(v.typ.String(), v.span, item)
}

// holdsEmptyLists reports whether a global's first value is [[] for …] or its kin.
func (c *context) holdsEmptyLists(v *variable) bool {
	return slices.ContainsFunc(c.root.statements, func(s syntax.Stmt) bool {
		assign, ok := s.(*syntax.Assign)
		return ok && syntax.Node(assign.Targets[0]) == v.key && holeOfHoles(assign.Value) != nil
	})
}
