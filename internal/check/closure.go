package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// contextField names what a bound method keeps of its receiver, or a nested function of its frame. No variable has it.
const contextField = "(context)"

// closure is a function as a value of a type of its own. Its fields are what it captures.
type closure struct {
	decl     *funcDecl  // of a lambda, or of a nested function that escapes
	target   typed.Expr // or what it stands for; then its field, if it has one, is the receiver or the Env
	captures []*variable
	name     string // as __name__ gives it
	wraps    string // the captured function whose name it takes instead

	node  syntax.Node // the lambda, and
	owner *function   // where that is written

	lengths map[string]bool // the parameters that are given lengths
}

// usesThis reports whether a name is reached through the instance of a parameterized module.
func (c *context) usesThis(name string) bool {
	_, isMember := c.lookup(name).(thisMember)
	return isMember || c.lookup(name) == nil && c.scope.module.parameter != nil
}

// lambdaName is what a lambda is called.
const lambdaName = "<lambda>"

func (c *context) lambda(x *syntax.Lambda, want types.Type) typed.Expr {
	body := []syntax.Stmt{&syntax.Return{StmtNode: syntax.StmtNode{Span: x.Body.Range()}, Value: x.Body}}
	decl := &syntax.FuncDecl{StmtNode: syntax.StmtNode{Span: x.Span}, Name: nameAt(lambdaName, x.Span), Params: x.Params, Body: body}
	id := c.keyOf(x, c.fn)
	describe := func(made *closure) { made.node, made.owner = x, c.fn }
	if wanted := c.named[recordOf(want, types.Function)]; wanted != nil && wanted.prototype.result != types.Void {
		result := spec{typ: wanted.prototype.result, optional: wanted.prototype.Optional}
		decl.Result, id = ready(&typeRef{at(types.Meta, x.Span), result}), c.keyOf(id, want)
	}
	k := c.captureDefaults(x.Params)
	if isBad(k.values...) {
		return c.bad(x.Span)
	}
	if c.fn.hints.escaping[x] {
		return c.escapingClosure(c.keyOf(id, true), decl, k, c.scope, describe, x.Span)
	}
	for _, name := range c.withThis(resolve.Lambda(x).FreeNames()) {
		e := c.captured(name, x.Span)
		if e == nil {
			continue
		}
		if isBad(e) {
			return e
		}
		c.captureCopy(k, name, nil, e)
	}
	return c.closureWith(id, decl, k, describe, x.Span)
}

// captured returns the value that a lambda keeps for a name, or nil if it needs none.
func (c *context) captured(name string, span source.Span) typed.Expr {
	switch e := c.lookup(name).(type) {
	case *variable:
		if e.local != nil && (e.body != c.body || c.has(e)) {
			value := c.asValue(c.read(e, span), nil)
			if e.cell != nil && types.IsClass(e.typ) && !isBad(value) {
				return trusted(addr(value))
			}
			return value
		}
	case *funcDecl:
		if e.outer != nil {
			return c.closureOver(funcAt(e, span))
		}
		if e.escapes {
			return c.nestedClosure(e, span)
		}
	}
	return nil
}

// defaultName is the name under which a lambda captures the default of a parameter.
func defaultName(p *syntax.Param) string { return "default of " + p.Name.ID }

// captureDefaults evaluates the defaults that name a variable when their lambda is made, as in lambda k=k: k.
func (c *context) captureDefaults(params []*syntax.Param) *capturing {
	k := &capturing{}
	isVariable := func(name string) bool {
		_, ok := c.lookup(name).(*variable)
		return ok
	}
	for _, p := range params {
		if p.Default != nil && slices.ContainsFunc(resolve.Expr(p.Default).FreeNames(), isVariable) {
			c.captureCopy(k, defaultName(p), nil, c.storable(c.expr(p.Default, nil)))
		}
	}
	return k
}

// callClosure checks a call of a closure, and passes the defaults that it has captured.
func (c *context) callClosure(fn typed.Expr, args []syntax.Arg, span source.Span, want types.Type) typed.Expr {
	var s steps
	closure, fields := c.closureIn(fn.Type()), recordOf(fn.Type()).Fields
	var params []*syntax.Param
	if closure.decl != nil {
		params = closure.decl.params()
	}
	for n, p := range params {
		i := slices.IndexFunc(fields, func(f *types.Field) bool { return p.Default != nil && f.Name == defaultName(p) })
		isNamed := func(arg syntax.Arg) bool { return isName(argumentName(arg), p.Name.ID) }
		if i < 0 || n < len(args) && args[n].Name == nil || slices.ContainsFunc(args, isNamed) {
			continue
		}
		fn = c.once(&s, fn)
		value := part(fn, fields[i])
		if value.Type() != closure.captures[i].typ {
			value = deref(value)
		}
		args = append(slices.Clip(args), syntax.Arg{Name: p.Name, Value: ready(value)})
	}
	return s.then(c.apply(c.closureTarget(fn), args, span, want))
}

// closureType returns the one type of an id, so that each pass over a function sees the same.
func (c *context) closureType(id key, name string, span source.Span, fields []*types.Field, describe func() *closure) *named {
	id = c.extend(id, types.Closure)
	if c.structural[id] == nil {
		c.structural[id] = c.anonymous(name, types.Closure, span, fields)
		c.structural[id].closure = describe()
	}
	return c.structural[id]
}

func (c *context) closureOf(n *named, values []typed.Expr, span source.Span) typed.Expr {
	made := &typed.Composite{Node: at(n.typ, span)}
	for i, f := range n.record().Fields {
		made.Items = append(made.Items, typed.Item{Field: f, Value: values[i]})
	}
	return c.settled(made)
}

// closureOver returns a function, a method with its receiver, a built-in or a type as a closure.
func (c *context) closureOver(e typed.Expr) typed.Expr {
	span := e.Range()
	var id key
	var name string
	var values []typed.Expr
	switch ref := e.(type) {
	case *typeRef:
		id, name = c.keyOf(ref.typ), ref.typ.String()
	case *genericRef:
		id, name = c.keyOf(ref.decl), SourceName(ref.decl.syntax.Name.ID)
	case *builtinRef:
		id, name = c.keyOf(ref.name), ref.name
		if c.universe.names[name] == nil || isSpecialForm(name) {
			return c.fail("type", span, "%s can only be called", ref.name)
		}
	case *funcRef:
		id, name = c.keyOf(ref.decl, ref.self, ref.static, c.constantKeys(ref.typeArgs)), ref.decl.name()
		if ref.decl.outer != nil {
			values = append(values, c.environment(ref, span))
		} else if handle := c.handleBehind(ref.receiver); handle != nil {
			values = append(values, handle)
		} else if ref.receiver != nil && types.IsClass(ref.self) {
			values = append(values, liveAddr(ref.receiver))
		} else if ref.receiver != nil {
			values = append(values, c.owned(ref.receiver))
		}
	}
	var fields []*types.Field
	for _, value := range values {
		id, fields = c.extend(id, value.Type()), append(fields, &types.Field{Name: contextField, Type: value.Type()})
	}
	return c.closureOf(c.closureType(id, "function "+name, span, fields, func() *closure { return &closure{target: e, name: name[strings.LastIndexByte(name, '.')+1:]} }), values, span)
}

// handleBehind returns the handle that a bound method keeps of its receiver, or nil if that is not shared.
func (c *context) handleBehind(receiver typed.Expr) typed.Expr {
	if receiver == nil {
		return nil
	}
	if d, ok := receiver.(*typed.Deref); ok {
		if pointer, ok := d.X.(*typed.Field); ok && pointer.Aliased {
			return pointer.X
		}
	}
	if types.IsClass(receiver.Type()) && c.isCounted(receiver.Type()) {
		return c.asHandle(receiver)
	}
	return nil
}

// closureTarget returns what a call of a closure calls.
func (c *context) closureTarget(e typed.Expr) typed.Expr {
	r := recordOf(e.Type())
	closure := c.named[r].closure
	if closure.decl != nil {
		return &funcRef{Node: at(marker("function"), e.Range()), decl: closure.decl, self: r, receiver: e}
	}
	target, ok := closure.target.(*funcRef)
	if !ok || len(r.Fields) == 0 {
		return closure.target
	}
	ref := *target
	if context := part(e, r.Fields[0]); ref.decl.outer != nil {
		ref.env = context
	} else {
		ref.receiver = c.object(context)
	}
	return &ref
}

// functionValue returns a function as a callable if it can be one, and otherwise as a closure.
func (c *context) functionValue(e typed.Expr, want types.Type) typed.Expr {
	ref, _ := e.(*funcRef)
	if _, isCallable := want.(*types.Callable); isCallable || isInterface(want) || recordOf(want, types.Closure, types.Function) != nil ||
		ref == nil || ref.receiver != nil || ref.decl.outer != nil || ref.decl.takesSelf() || ref.decl.isGeneric() && len(ref.typeArgs) == 0 {
		return c.closureOver(e)
	}
	f := c.instantiate(ref.decl, c.methodSelf(ref.decl, ref.self), slices.Clone(ref.typeArgs), nil, ref.Span)
	if f == nil || f.Broken {
		return c.bad(ref.Span)
	}
	var signature *types.Callable
	if f.entry != nil {
		signature = f.entry.C
	}
	if signature == nil && (f.Async || types.IsClass(f.result) || !c.quietly(func() { signature = c.cSignature(f, ref.Span) })) {
		return c.closureOver(e)
	}
	return c.convert(c.closureOver(e), signature)
}

// coerceCallable converts None, or a closure that captures nothing, to a C function pointer.
func (c *context) coerceCallable(e typed.Expr, to *types.Callable) typed.Expr {
	r, span := recordOf(e.Type(), types.Closure), e.Range()
	if e.Type() == types.None {
		return retype(e, to)
	} else if r == nil {
		return nil
	} else if len(r.Fields) > 0 {
		c.errorf("type", span, "this function captures %s, so it cannot be a callable", pick(r.Fields[0].Name == contextField, "its surroundings", r.Fields[0].Name)).
			Hint("take it as a type parameter, or as an interface with __call__")
		return c.bad(span)
	}
	if ref, ok := c.named[r].closure.target.(*funcRef); ok && ref.decl.mayHaveEntry() {
		if f := c.instantiate(ref.decl, nil, nil, nil, span); f != nil && f.entry != nil && types.Identical(f.entry.C, to) {
			c.noteUnsafeCall(f.entry, span)
			f.hasAddress = true
			return &typed.FuncAddr{Node: at(to, span), Func: f.entry}
		}
	}
	call := func(c *context, args []typed.Expr) typed.Expr {
		return c.apply(c.zeroValue(r, span), arguments(args...), span, to.Result)
	}
	operands := make([]typed.Expr, len(to.Params))
	for i, t := range to.Params {
		operands[i] = c.standIn(t, span)
	}
	var result typed.Expr
	if ref, ok := c.named[r].closure.target.(*funcRef); ok && !ref.decl.isGeneric() && !c.quietly(func() { result = call(c, operands) }) {
		if f := c.signatureOf(ref.decl, ref.self, span); f != nil && !f.Broken {
			return c.fail("type", span, "expected %s, but this is %s", to, f.signature())
		}
	}
	switch result = call(c, operands); {
	case isBad(result):
		return result
	case to.Variadic || to.Result != types.Void && (!c.converts(result, to.Result) || types.IsClass(result.Type())):
		return c.fail("type", span, "expected %s, but this function gives %s", to, result.Type())
	}
	thunk := c.helper(r.Name, c.keyOf(r, to), to.Params, to.Result, span, func(c *context, args []typed.Expr) steps { return c.yielding(call(c, args), span) })
	thunk.C, thunk.Sealed = to, true
	if _, direct := callIn(result); direct != nil && direct.Func != nil {
		thunk.CodeAlign, thunk.Section = direct.Func.CodeAlign, direct.Func.Section // its address stands for the function's
	}
	return &typed.FuncAddr{Node: at(to, span), Func: thunk}
}

func (c *context) nestedFunction(out *steps, s *syntax.FuncDecl) {
	plain := c.plainFunction(s)
	d := c.in(c.home).newFuncDecl(plain.syntax, nil)
	d.wraps = plain.wraps
	var decorated *variable
	if len(plain.decorators) > 0 {
		decorated = c.declareDecorated(d)
	}
	switch {
	case !c.capturesVariables(d.syntax, map[string]bool{}):
	case c.fn.hints.escaping[d.syntax]:
		d.escapes = true
	case d.isGenerator() || d.has("async"):
		d.outer, c.fn.hints.pending = c.body, append(c.fn.hints.pending, d.syntax)
	default:
		d.outer = c.body
	}
	c.observe(s.Name, d, d)
	c.nested = append(c.nested, d)
	if decorated != nil {
		c.assignDecorated(out, decorated, d, plain.decorators)
	} else {
		c.in(c.home).define(s.Name, d)
	}
}

// capturesVariables reports whether a nested function uses a variable around it, itself or through another.
func (c *context) capturesVariables(s *syntax.FuncDecl, seen map[string]bool) bool {
	siblings := map[string]*syntax.FuncDecl{}
	if outer := c.fn.decl; outer != nil {
		for s := range resolve.Statements(outer.syntax.Body) {
			if f, ok := s.(*syntax.FuncDecl); ok {
				siblings[f.Name.ID] = f
			}
		}
	}
	seen[s.Name.ID] = true
	return slices.ContainsFunc(c.namesOf(s).FreeNames(), func(name string) bool {
		switch e := c.lookup(name).(type) {
		case *variable:
			if e.local != nil || c.declared[name] {
				return e.local != nil
			}
		case *funcDecl:
			if e.outer != nil || e.escapes {
				return true
			}
		}
		return c.assignsLocal(name) || c.usesThis(name) && c.lookup("THIS") != nil || siblings[name] != nil && !seen[name] && c.capturesVariables(siblings[name], seen)
	})
}

// shareVariables puts the variables that nested functions use in the function's Env.
func (c *context) shareVariables() {
	used := map[string]bool{}
	for _, d := range c.nested {
		if d.outer != nil {
			used["THIS"], c.fn.Shared = true, []*typed.Local{}
		}
		if d.outer != nil || d.escapes { // one that uses the Env may make a closure of the other
			for _, name := range c.namesOf(d.syntax).FreeNames() {
				used[name] = true
			}
		}
	}
	for _, v := range c.variables {
		if c.fn.Shared != nil && v.local != nil && used[v.name] && v.typ != nil {
			c.fn.Shared = append(c.fn.Shared, v.local)
			v.local.Shared = len(c.fn.Shared)
		}
	}
}

// reaches reports whether this function is nested in the one that a pass belongs to, and has its Env.
func (c *context) reaches(outer *body) bool {
	for d := c.fn.decl; d != nil && d.outer != nil; d = d.outer.fn.decl {
		if d.outer == outer {
			return true
		}
	}
	return false
}

// environment returns the hidden argument of a nested function.
func (c *context) environment(ref *funcRef, span source.Span) typed.Expr {
	if outer := ref.decl.outer; ref.env == nil && outer != c.body && !c.reaches(outer) {
		return c.fail("name", span, "%s uses the variables of another function, which this one cannot reach", ref.decl.name())
	}
	return cmp.Or(ref.env, typed.Expr(&typed.Env{Node: at(types.VoidPointer, span), Of: ref.decl.outer.fn.Func}))
}
