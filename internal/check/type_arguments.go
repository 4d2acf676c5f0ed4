package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// inference finds the arguments of a generic from the types of the values that it is given.
type inference struct {
	*context
	params     []syntax.TypeParam
	outer      *scope
	known      []typed.Expr   // written, or found inside another type
	candidates [][]typed.Expr // values whose whole type is the parameter
	decl       *funcDecl      // nil for a type
	uncalled   *funcDecl      // an async def among the arguments, where a call of it may have been meant
}

func (c *context) newInference(params []syntax.TypeParam, outer *scope, written []typed.Expr) *inference {
	in := &inference{c, params, outer, make([]typed.Expr, len(params)), make([][]typed.Expr, len(params)), nil, nil}
	copy(in.known, written)
	return in
}

func (in *inference) indexOf(x syntax.Expr) int {
	if text, ok := x.(*syntax.StringLit); ok {
		x = syntax.Unquote(text)
	}
	return slices.IndexFunc(in.params, func(p syntax.TypeParam) bool { return isName(x, p.Name.ID) })
}

// hint returns the type that an annotation stands for, if what is known by now tells it.
func (in *inference) hint(x syntax.Expr) (t types.Type) {
	if x == nil {
		return nil
	}
	s := in.outer.child()
	for i, p := range in.params {
		if in.known[i] != nil {
			s.bind(p.Name.ID, in.known[i])
		} else if mentions(x, p.Name.ID) {
			return nil
		}
	}
	if !in.quietly(func() { t = in.in(s).spec(x).typ }) {
		return nil
	}
	return t
}

// take learns from a value whose parameter has the annotation x.
func (in *inference) take(x syntax.Expr, e typed.Expr) {
	if q, ok := x.(*syntax.Qualified); ok {
		x = q.X
	}
	switch _, isEmpty := e.(*emptyRef); {
	case x == nil || isEmpty && in.indexOf(x) < 0:
	case in.indexOf(x) >= 0:
		if i := in.indexOf(x); in.known[i] == nil && !isEmpty {
			e = in.genericOperand(e)
			in.candidates[i] = append(in.candidates[i], e)
		} else if isEmpty {
			in.candidates[i] = append(in.candidates[i], e)
		}
	case isFunction(e):
	default:
		in.quietly(func() { in.unify(x, in.storable(e).Type()) })
	}
}

func isFunction(e typed.Expr) bool {
	_, ok := e.(*funcRef)
	return ok || recordOf(e.Type(), types.Closure) != nil
}

// genericOperand is asValue, where a function keeps a type of its own, so that calls of it are direct.
func (c *context) genericOperand(e typed.Expr) typed.Expr {
	switch e.(type) {
	case *funcRef, *builtinRef, *genericRef:
		return c.closureOver(e)
	case *typeRef:
		if !c.inComptime() {
			return c.closureOver(e)
		}
	}
	return c.asValue(e, nil)
}

func (c *context) genericValue(e typed.Expr) typed.Expr { return c.storable(c.genericOperand(e)) }

func (in *inference) set(i int, e typed.Expr) {
	if in.known[i] == nil {
		in.known[i] = e
	}
}

// unify learns from a type that has the form of an annotation.
func (in *inference) unify(x syntax.Expr, t types.Type) {
	if t == types.Invalid || t == types.None {
		return
	}
	if i := in.indexOf(x); i >= 0 {
		in.set(i, typeAt(t, x.Range()))
		return
	}
	switch x := x.(type) {
	case *syntax.Paren:
		in.unify(x.X, t)
	case *syntax.Qualified:
		in.unify(x.X, t)
	case *syntax.StringLit:
		if inner := syntax.Unquote(x); inner != nil {
			in.unify(inner, t)
		}
	case *syntax.PointerType:
		in.unifyTarget(x.X, t)
	case *syntax.Binary:
		if word, _ := in.in(in.outer).modifier(x.Y); word == "*" {
			in.unifyTarget(x.X, t)
		} else if isKeyword(x.Y, "None") && isOptionalType(t) {
			in.unify(x.X, objectType(t))
		} else {
			in.unify(x.X, t)
		}
	case *syntax.ArrayType:
		in.unifyArray(x.Elem, x.Len, t)
	case *syntax.Index:
		in.unifyInstance(x, t)
	}
}

func (in *inference) unifyTarget(x syntax.Expr, t types.Type) {
	if t = crossing(t); isDataPointer(t) {
		in.unify(x, elemOf(t))
	}
}

func (in *inference) unifyArray(elem, length syntax.Expr, t types.Type) {
	if array, ok := t.(types.Array); ok {
		if i := in.indexOf(length); i >= 0 {
			in.set(i, number(array.Len, length.Range()))
		}
		in.unify(elem, array.Elem)
	}
}

func (in *inference) unifyAll(patterns []syntax.Expr, list []types.Type) {
	for i := range min(len(patterns), len(list)) {
		in.unify(patterns[i], list[i])
	}
}

func (in *inference) unifyInstance(x *syntax.Index, t types.Type) {
	var decl *typeDecl
	switch head := in.in(in.outer).peek(x.X).(type) {
	case *genericRef:
		decl = head.decl
	case *moduleRef:
		if head.module != nil {
			decl = head.module.parameter
		}
	case *typeRef:
		in.unifyTarget(x.Args[0], t)
	case *builtinRef:
		in.unifyOpen(head.name, x.Args, t)
		in.unifyStructural(head.name, x.Args, objectType(t))
	}
	if decl == nil {
		return
	}
	n := in.instanceAmong(objectType(t), decl)
	if decl.hasRole(types.Dict) && isDefaultDict(t) {
		n = in.named[objectType(t)]
	}
	if decl.kind == "interface" {
		n = in.named[in.inferInterface(decl, objectType(t), x.Span)]
	}
	if n == nil {
		return
	}
	for i, arg := range n.args[:min(len(n.args), len(x.Args))] {
		if ref, ok := arg.(*typeRef); ok {
			in.unify(x.Args[i], ref.typ)
		} else if j := in.indexOf(x.Args[i]); j >= 0 {
			in.set(j, arg)
		}
	}
}

// unifyOpen learns from a type for the annotations that several kinds of value convert to.
func (in *inference) unifyOpen(name string, args []syntax.Expr, t types.Type) {
	switch r := recordOf(t, types.Function); name {
	case "Optional":
		in.unify(args[0], pick(isShared(t), t, objectType(t)))
	case "shared", "weak":
		in.unify(args[0], objectType(t))
	case "AsyncIterator":
		if isIterator(t) {
			in.unify(args[0], recordOf(t).Args[0])
		}
	case "Iterator", "Iterable", "Sequence":
		if item := in.itemType(t, args[0].Range()); item != nil {
			in.unify(args[0], item)
		}
	case "Callable":
		if r == nil || len(args) != 2 {
			return
		}
		params, _ := sequenceItems(args[0])
		last := len(r.Args) - 1
		in.unifyAll(params, r.Args[:last])
		in.unify(args[0], in.tupleType(r.Args[:last], r.Span))
		in.unify(args[1], r.Args[last])
	}
}

func (in *inference) unifyStructural(name string, args []syntax.Expr, t types.Type) {
	_, isSlice := t.(types.Slice)
	signature, isCallable := t.(*types.Callable)
	switch r := recordOf(t); {
	case name == "slice" && (isSlice || heldArray(t)):
		in.unify(args[0], elementType(t))
	case name == "slice" && types.RoleOf(t) == types.List, name == "tuple" && r != nil && r.Kind == types.Tuple:
		in.unifyAll(args, r.Args)
	case name == "array" || name == "rawarray":
		in.unifyArray(args[0], args[len(args)-1], t)
	case name == "callable" && isCallable && len(args) == 2:
		params, _ := sequenceItems(args[0])
		in.unifyAll(params, signature.Params)
		in.unify(args[1], signature.Result)
	}
}

// takeFunction learns from a function that is given for a callable or an interface, once its parameters may be known.
func (in *inference) takeFunction(x syntax.Expr, e typed.Expr) {
	index, ok := x.(*syntax.Index)
	if !ok || !isFunction(e) {
		return
	}
	if head, _ := in.in(in.outer).headOf(x, 0).(*builtinRef); head != nil && head.name == "Callable" {
		if own := in.ownFunctionType(e); own != nil {
			in.unify(x, own)
			return
		}
		e = in.genericOperand(e)
	}
	params, isCallable := sequenceItems(index.Args[0])
	var operands []typed.Expr
	for _, p := range params {
		if t := in.hint(p); t != nil {
			operands = append(operands, in.standIn(t, e.Range()))
		}
	}
	in.quietly(func() {
		if _, isNamed := e.(*funcRef); isCallable && len(operands) == len(params) && !isNamed {
			in.unify(index.Args[len(index.Args)-1], in.typeOf(in.apply(e, arguments(operands...), e.Range(), nil)))
		} else {
			in.unify(x, in.asValue(e, nil).Type())
		}
	})
}

func (in *inference) settle() {
	for i, values := range in.candidates {
		if in.known[i] == nil && values != nil {
			in.known[i] = typeAt(in.unite(values, values[0].Range()), values[0].Range())
		}
	}
}

func (in *inference) advice(name string) string {
	if in.uncalled != nil {
		return "to make a coroutine of " + in.uncalled.name() + ", call it"
	}
	return "write it, as in " + name + "[…](…)"
}

// finish returns the arguments, or reports the first that is not known.
func (in *inference) finish(name string, span source.Span, quiet bool) ([]typed.Expr, bool) {
	in.settle()
	for i, p := range in.params {
		if in.known[i] != nil && p.Bound != nil && in.typeIn(in.known[i]) != nil && slices.Contains(in.known, nil) {
			in.quietly(func() { in.unify(p.Bound, in.typeIn(in.known[i])) })
		}
	}
	if i := slices.Index(in.known, nil); i >= 0 {
		if in.broken = true; !quiet {
			in.errorf("generic", span, "cannot tell the type argument %s of %s", in.params[i].Name.ID, name).Hint("%s", in.advice(name))
		}
		return nil, false
	}
	return in.known, true
}

// fromArguments checks the arguments of a call and learns from them, and from the defaults of the others.
// It reports whether any had an error.
func (in *inference) fromArguments(params []*syntax.Param, bound []argument) (faulty bool) {
	for i := range bound {
		x := params[bound[i].param].Type
		e := in.checkGenericArgument(&bound[i], params[bound[i].param])
		if starred, ok := e.(*spreading); ok {
			e = in.standIn(cmp.Or(in.itemType(starred.items.Type(), e.Range()), types.Type(types.Invalid)), e.Range())
		}
		if in.take(x, e); in.indexOf(x) >= 0 && in.known[in.indexOf(x)] == nil && !isHole(e.Type()) && e == bound[i].value {
			list := in.candidates[in.indexOf(x)]
			bound[i].value = list[len(list)-1]
		}
		if ref, isFunction := e.(*funcRef); isFunction && ref.decl.has("async") {
			in.uncalled = ref.decl
		}
		_, isUnknown := e.(*holeRef)
		faulty = faulty || isBad(e) || isUnknown
	}
	in.settle()
	for _, a := range bound {
		in.takeFunction(params[a.param].Type, a.value)
	}
	for _, p := range params {
		if i := in.indexOf(p.Type); p.Default != nil && i >= 0 && in.known[i] == nil {
			in.take(p.Type, in.in(in.outer).peek(p.Default))
		}
	}
	in.settle()
	return faulty
}

// checkGenericArgument checks an argument for a parameter whose type may not be known yet.
func (in *inference) checkGenericArgument(a *argument, p *syntax.Param) typed.Expr {
	kind := ""
	if in.decl != nil {
		kind = in.decl.openKindOf(p)
	}
	// The library says by the name of a type parameter what it does with an iterable.
	isNamed := func(name string) bool { return in.outer.module.Library && isName(p.Type, name) }
	hint := in.hint(p.Type)
	if a.value == nil && (kind == "Iterable" || isNamed("Lazy")) {
		a.value = in.lazily(a.syntax, hint)
	}
	e := in.checkArgument(a, hint)
	if _, isEmpty := e.(*emptyRef); isEmpty && kind != "" && hint != nil {
		e = in.asValue(e, hint)
	}
	if isNamed("I") {
		in.noteWalk(e)
	}
	isIterable := isNamed("I") || isNamed("Lazy") || isNamed("Indexed")
	if isIterable || kind == "Iterable" {
		e = in.membersOf(e)
		a.value = e
	}
	switch {
	case kind != "":
		a.value = in.openArgument(kind, p, e)
	case isIterable && isLibrarys(objectType(e.Type())):
		a.value = in.object(e)
	}
	return a.value
}

// instanceFor returns the instance of a function that a call needs, or nil after an error.
func (c *context) instanceFor(ref *funcRef, bound []argument, span source.Span, want types.Type) *function {
	d, self := ref.decl, c.methodSelf(ref.decl, ref.self)
	if !d.isGeneric() {
		return c.instantiate(d, self, nil, nil, span)
	}
	outer := d.scope
	if self != nil && d.closure == nil {
		outer = outer.child()
		outer.bind("Self", typeAt(self, span))
	}
	params := d.params()
	in := c.newInference(d.syntax.TypeParams, outer, ref.typeArgs)
	in.decl = d
	faulty := in.fromArguments(params, bound)
	if want != nil && d.syntax.Result != nil && slices.Contains(in.known, nil) {
		c.quietly(func() { in.unify(d.syntax.Result, want) })
	}
	typeArgs, ok := in.finish(d.name(), span, faulty)
	if !ok {
		return nil
	}
	var implicit []types.Type
	for i, p := range params {
		if d.isTypeParam(p) || d.isImplicit(p) {
			implicit = append(implicit, c.implicitType(d, p, i, bound))
		}
	}
	ref.typeArgs, ref.implicit = typeArgs, implicit
	return c.instantiate(d, self, typeArgs, implicit, span)
}

// implicitType returns the type of a parameter that takes its argument's, or the type that is its argument.
func (c *context) implicitType(d *funcDecl, p *syntax.Param, index int, bound []argument) types.Type {
	var list []types.Type
	for i := range bound {
		switch a := &bound[i]; {
		case a.param != index:
		case d.isTypeParam(p):
			if a.value.Type() == types.Meta && c.typeIn(a.value) == nil {
				a.value = c.constant(a.syntax, nil)
			}
			return c.specOf(a.value).typ
		case p.Variadic && p.Type != nil && !d.isHanded(p) && len(list) == 0 && isLastSpread(bound, i):
			return types.Slice{Elem: c.itemType(a.value.(*spreading).items.Type(), p.Span)}
		case p.Variadic && isSpreading(a.value):
			return c.fail("call", a.value.Range(), "only a tuple can be spread here, since each argument has a type of its own").Type()
		case p.Variadic && d.isHanded(p):
			list = append(list, a.value.Type())
		case p.Variadic:
			a.value = c.genericOperand(a.value)
			list = append(list, c.gatheredType(a.value))
		default:
			a.value = c.genericOperand(a.value)
			return c.storable(a.value).Type()
		}
	}
	if p.Variadic {
		return c.tupleType(list, p.Span)
	} else if d.isTypeParam(p) {
		return c.in(d.scope).typ(p.Default)
	}
	return c.storable(c.in(d.scope).peek(p.Default)).Type()
}
