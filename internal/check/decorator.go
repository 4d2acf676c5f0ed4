package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks the user's own decorators. As in Python, @d on a function f means f = d(f): the name is a variable.
// A decorated method forwards to such a variable, which the module sets after the class.

// isOwnDecorator reports whether a decorator is a call to make, and not a word that the compiler knows.
func isOwnDecorator(x syntax.Expr) bool {
	name, _ := decoratorName(x)
	_, isBad := x.(*syntax.BadExpr)
	isWord := slices.Contains(functionWords, name) || slices.Contains([]string{"", "__attribute__", "role", "virtual", "novirtual"}, name)
	return !isWord && !isBad
}

// withoutDecorators returns a function without the user's own decorators, and those.
func withoutDecorators(s *syntax.FuncDecl) (*syntax.FuncDecl, []syntax.Expr) {
	var own, words []syntax.Expr
	for _, x := range s.Decorators {
		if isOwnDecorator(x) {
			own = append(own, x)
		} else {
			words = append(words, x)
		}
	}
	if own == nil {
		return s, nil
	}
	plain := *s
	plain.Decorators = words
	return &plain, own
}

// plainFunction is a nested function without its decorators, which stays the same from pass to pass.
type plainFunction struct {
	syntax     *syntax.FuncDecl
	decorators []syntax.Expr
	wraps      string // the function that @functools.wraps names
}

func (c *context) plainFunction(s *syntax.FuncDecl) plainFunction {
	if known, ok := c.memo.plain[s]; ok {
		return known
	}
	var f plainFunction
	f.syntax, f.decorators = withoutDecorators(s)
	f.decorators = slices.DeleteFunc(c.withoutHooks(f.decorators), func(x syntax.Expr) bool {
		call, _ := x.(*syntax.Call)
		if call == nil || len(call.Args) != 1 {
			return false
		}
		d, _ := c.headOf(call.Fun, 0).(*funcDecl)
		name, _ := call.Args[0].Value.(*syntax.Name)
		if d == nil || !d.has("names_wrapper") || name == nil {
			return false
		}
		f.wraps = name.ID
		return true
	})
	c.memo.plain[s] = f
	return f
}

// decorated returns the syntax of some decorators applied to a function, the last one first.
func decorated(decorators []syntax.Expr, span source.Span, function func(*context) typed.Expr) syntax.Expr {
	value := builtinAt("decorated function", span, func(c *context, _ *syntax.Call, _ types.Type) typed.Expr {
		e := function(c)
		if own := c.ownFunctionType(e); own != nil {
			return c.convert(e, own)
		}
		return e
	})
	x := syntax.Expr(&syntax.Call{ExprNode: syntax.ExprNode{Span: span}, Fun: ready(value)})
	for _, decorator := range slices.Backward(decorators) {
		x = &syntax.Call{ExprNode: syntax.ExprNode{Span: decorator.Range()}, Fun: decorator, Args: []syntax.Arg{{Value: x}}}
	}
	return x
}

// decoration returns the statement that sets the global of a decorated function.
func (k *Checker) decoration(name *syntax.Name, value syntax.Expr) *syntax.Assign {
	s := &syntax.Assign{StmtNode: syntax.StmtNode{Span: name.Span}, Targets: []syntax.Expr{name}, Value: value}
	mark(&k.decorations, s)
	return s
}

// Decorator returns a function that sets the global of the decorated function which is declared at a position.
// Compile-time code runs it in place of the module's top level. It is nil for any other global.
func (k *Checker) Decorator(declared source.Pos) *typed.Func {
	v := k.decorated[declared]
	if v == nil || v.top.bindings != 1 || v.global.IsReference() {
		return nil
	}
	_, x := declarationParts(v.top.first)
	return k.declaring(v.top.scope, nil).helper("decorate "+v.name, k.keyOf(v), nil, types.Void, v.span, func(c *context, _ []typed.Expr) steps {
		value := c.owned(c.convert(c.expr(x, v.typ), v.typ))
		return steps{&typed.Assign{Span: v.span, Target: v.place(v.span), Value: value, Mode: typed.Fill}}
	})
}

// expandDecorators rewrites the decorated functions and methods of a module's top level.
func (c *context) expandDecorators(list []syntax.Stmt) []syntax.Stmt {
	if c.scope.module.Library {
		return list
	}
	expanded := make([]syntax.Stmt, 0, len(list))
	for _, s := range list {
		switch s := s.(type) {
		case *syntax.FuncDecl:
			expanded = append(expanded, c.expandFunction(c.expandHooks(s)))
		case *syntax.TypeDecl:
			expanded = append(expanded, c.expandMethods(s)...)
		default:
			expanded = append(expanded, s)
		}
	}
	return expanded
}

func (c *context) expandFunction(s *syntax.FuncDecl) syntax.Stmt {
	plain, decorators := withoutDecorators(s)
	if decorators == nil {
		return s
	}
	for _, prefix := range s.Prefixes {
		if !isAsyncPrefix(prefix) {
			c.errorf("declaration", prefix.Span, "a decorated function is a variable, so it cannot be %s", prefix.ID)
			break
		}
	}
	d := c.newFuncDecl(plain, nil)
	c.signatures[s.Name.Span] = d
	c.scope.module.decorated = append(c.scope.module.decorated, d)
	return c.decoration(s.Name, decorated(decorators, s.Name.Span, func(*context) typed.Expr { return funcAt(d, s.Name.Span) }))
}

// expandMethods returns a class whose decorated methods forward to globals, and the statements that set those.
func (c *context) expandMethods(s *syntax.TypeDecl) []syntax.Stmt {
	class := *s
	class.Body = nil
	var globals []syntax.Stmt
	for _, member := range s.Body {
		method, isMethod := member.(*syntax.FuncDecl)
		if !isMethod || !slices.ContainsFunc(method.Decorators, isOwnDecorator) || s.TypeParams != nil || isDunderOfLife(method.Name.ID) {
			class.Body = append(class.Body, member)
			continue
		}
		plain, decorators := withoutDecorators(method)
		decorators = c.withoutHooks(decorators)
		name := nameAt(s.Name.ID+"."+method.Name.ID, method.Name.Span)
		original := *plain
		original.Name = name
		original.Decorators = slices.DeleteFunc(slices.Clone(plain.Decorators), func(x syntax.Expr) bool { return !isName(x, "staticmethod") })
		mark(&c.undecorated, &original)
		class.Body = append(class.Body, &original, forwarder(plain, name))
		globals = append(globals, c.decoration(name, decorated(decorators, name.Span, func(c *context) typed.Expr {
			return c.member(c.name(s.Name), name, name.Span)
		})))
	}
	if globals == nil {
		return []syntax.Stmt{s}
	}
	return append([]syntax.Stmt{&class}, globals...)
}

// isUndecorated reports whether a method is one that only its decorators are given.
func (k *Checker) isUndecorated(m *funcDecl) bool { return k.undecorated[m.syntax] }

// isDunderOfLife reports whether a method makes or ends its object, so that it must stay as it is written.
func isDunderOfLife(name string) bool {
	return isConstructor(name) || name == "__del__" || name == "__copy__"
}

// forwarder returns a method with the signature of another, which calls a global.
func forwarder(method *syntax.FuncDecl, global *syntax.Name) *syntax.FuncDecl {
	call := &syntax.Call{ExprNode: global.ExprNode, Fun: global}
	for _, p := range method.Params {
		if p.Name != nil {
			call.Args = append(call.Args, syntax.Arg{Value: p.Name})
		}
	}
	forwards := *method
	result := syntax.Expr(call)
	if yields(method.Body) {
		forwards.Prefixes = slices.DeleteFunc(slices.Clone(method.Prefixes), isAsyncPrefix)
	} else if slices.ContainsFunc(method.Prefixes, isAsyncPrefix) {
		result = &syntax.Unary{ExprNode: global.ExprNode, Op: "await", X: call}
	}
	forwards.Body = []syntax.Stmt{&syntax.Return{StmtNode: syntax.StmtNode{Span: global.Span}, Value: result}}
	return &forwards
}

func isAsyncPrefix(prefix *syntax.Name) bool { return prefix.ID == "async" }

// declareDecorated makes the variable of a nested function with decorators, which the function itself may use.
func (c *context) declareDecorated(d *funcDecl) *variable {
	name := d.syntax.Name
	v := c.in(c.home).newVariable(name)
	v.hints, v.key = &c.fn.hints, name
	c.signatures[name.Span] = d
	t := c.fn.hints.types[name]
	if t == nil { // most decorators keep the signature
		t = types.Invalid
		if own := c.ownFunctionType(funcAt(c.in(c.home).newFuncDecl(d.syntax, nil), name.Span)); own != nil {
			t = own
		}
	}
	c.giveType(v, spec{typ: t})
	return v
}

// assignDecorated gives that variable its value.
func (c *context) assignDecorated(out *steps, v *variable, d *funcDecl, decorators []syntax.Expr) {
	name := d.syntax.Name
	value := c.storable(c.expr(decorated(decorators, name.Span, func(c *context) typed.Expr { return c.use(d, name) }), nil))
	if !isBad(value) && !types.Identical(value.Type(), v.typ) {
		c.settle(v, value.Type())
	}
	c.store(out, v, name, value, nil)
}

// withSignature returns a Callable's prototype with the names and the defaults of the function that was decorated, if
// fn is such a variable and its parameters are still as many.
func (c *context) withSignature(prototype *function, fn typed.Expr) *function {
	var d *funcDecl
	switch fn := fn.(type) {
	case *typed.GlobalVar:
		d = c.signatures[fn.Global.Span]
	case *typed.Field:
		d = c.signatures[fn.Field.Span]
	default:
		if v := c.variableOf(fn); v != nil {
			d = c.signatures[v.span]
		}
	}
	if d == nil || len(d.params()) != len(prototype.params) {
		return prototype
	}
	named := *prototype
	named.scope, named.params = d.scope, nil
	for i, p := range prototype.params {
		named.params = append(named.params, &param{syntax: d.params()[i], typ: p.typ, local: p.local})
	}
	return &named
}
