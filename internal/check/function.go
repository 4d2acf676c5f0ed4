package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// funcDecl is the declaration of a function. A method has one for each instance of its class.
type funcDecl struct {
	syntax    *syntax.FuncDecl
	scope     *scope
	owner     *named
	origin    *origin
	words     []string // prefixes, and decorators that are only a word
	attrs     *attributes
	overloads []*funcDecl
	instances map[key]*function

	property, abstract, overloaded bool
	accessor                       string // setterWord or deleterWord, for those parts of a property

	closure *closure // for a lambda
	outer   *body    // for a nested function that captures
	escapes bool     // it is one that captures, and is used as a closure that needs no frame
	wraps   string   // as for a closure

	openKinds map[*syntax.Param]string
}

var (
	functionWords = []string{"staticmethod", "classmethod", "abstractmethod", "property", setterWord, deleterWord, "override", "resizes"}
	libraryWords  = []string{"overload", "noreturn", "defers_to", "closes", "names_wrapper", "for_none", "forwards", "asks_type", "lends_defaults"}
)

func (c *context) newFuncDecl(s *syntax.FuncDecl, owner *named) *funcDecl {
	d := &funcDecl{syntax: s, scope: c.scope, owner: owner, origin: c.fn.origin, words: olderPrefixes(s.Result)}
	for _, word := range s.Prefixes {
		d.words = append(d.words, word.ID)
	}
	inLibrary := c.scope.module.Library
	for _, x := range s.Decorators {
		name, _ := decoratorName(x)
		if slices.Contains(functionWords, name) && (owner != nil || inLibrary || name == "staticmethod") || name == "role" || inLibrary && slices.Contains(libraryWords, name) {
			d.words = append(d.words, name)
		}
	}
	d.property, d.abstract, d.overloaded = d.has("property"), d.has("abstractmethod"), d.has("overload")
	for _, word := range []string{setterWord, deleterWord} {
		if d.has(word) {
			d.accessor = word
		}
	}
	return d
}

func (d *funcDecl) name() string         { return SourceName(d.syntax.Name.ID) }
func (d *funcDecl) has(word string) bool { return slices.Contains(d.words, word) }

// inModule reports whether d is a function of a parameterized module, as a method of its instances.
func (d *funcDecl) inModule() bool {
	return d.owner != nil && d.owner.decl != nil && d.owner.decl.kind == "module"
}

func (d *funcDecl) takesSelf() bool {
	switch {
	case d.closure != nil:
		return true
	case d.owner == nil || d.has("staticmethod") || d.has("classmethod"):
		return false
	case d.inModule():
		return d.name() != "new"
	case d.name() == "__new__" || d.has("static"):
		return len(d.syntax.Params) > 0 && d.syntax.Params[0].Name != nil && d.syntax.Params[0].Name.ID == "self" && d.name() != "__new__"
	}
	return true
}

// dispatched reports whether a call of the method depends on the object's class.
func (d *funcDecl) dispatched() bool {
	return d.takesSelf() && d.owner != nil && d.owner.record() != nil && d.owner.record().Virtual && !d.owner.novirtual &&
		!d.has("novirtual") && !d.has("static") && !isConstructor(d.name())
}

// params returns the parameters that a call writes.
func (d *funcDecl) params() []*syntax.Param {
	params := d.syntax.Params
	if len(params) == 0 || d.owner == nil || d.inModule() || params[0].Variadic {
		return params
	}
	if first := params[0].Name.ID; d.takesSelf() || d.has("classmethod") || d.name() == "__new__" && (first == "self" || first == "cls") {
		return params[1:]
	}
	return params
}

// isImplicit reports whether a parameter takes the type of its argument.
func (d *funcDecl) isImplicit(p *syntax.Param) bool {
	mayLackType := p.Variadic || d.closure != nil || d.name() == "__exit__" || d.name() == "__aexit__"
	return p.Type == nil && !d.has("extern") && p.Name != nil && mayLackType || d.openKindOf(p) != ""
}

func (d *funcDecl) isGeneric() bool {
	return len(d.syntax.TypeParams) > 0 || slices.ContainsFunc(d.params(), func(p *syntax.Param) bool { return d.isImplicit(p) || d.isTypeParam(p) })
}

// isTypeParam reports whether p is T: type, which each instance of a comptime def binds to a constant.
func (d *funcDecl) isTypeParam(p *syntax.Param) bool {
	return d.has("comptime") && isName(p.Type, "type") && !p.Variadic
}

// function is an instance of a funcDecl, a module's top level, or a helper.
type function struct {
	*typed.Func
	decl   *funcDecl
	scope  *scope
	origin *origin
	self   types.Type
	params []*param
	result types.Type // nil while it is being inferred

	volatile       []int // the parameters that this instance takes as volatile, though they are not declared so
	yieldsVolatile bool  // its result refers to a volatile object

	hasAddress bool // the program takes that of its entry
	isExport   bool
	entry      *typed.Func // what C calls, if anything: this function, or one that adapts it
	aliased    syntax.Expr // the argument of its attribute alias

	yields   *generator // if it is the body of one
	hints    hints
	write    func(*context) []typed.Stmt // checks the body
	checking bool
	last     *body // the pass that counts, if it calls a function or reads a global
}

// param is a parameter that a call writes.
type param struct {
	syntax *syntax.Param
	typ    types.Type
	local  *typed.Local // nil for one that is bound to a constant

	isIndex bool // it is an integer that the library takes, for which an object may stand by its __index__
}

// mixedInto returns the class that a mixin's method is being compiled for, or nil.
func (f *function) mixedInto() types.Type {
	if f.decl != nil && f.decl.owner != nil && f.decl.owner.novirtual && f.self != f.decl.owner.typ {
		return f.self
	}
	return nil
}

func (f *function) signature() string {
	params := make([]string, len(f.params))
	for i, p := range f.params {
		params[i] = p.syntax.Name.ID + ": " + p.typ.String()
		if p.syntax.Move {
			params[i] = "move " + params[i]
		}
	}
	text := pick(f.Async, "async ", "") + f.decl.name() + "(" + strings.Join(params, ", ") + ")"
	if f.result != types.Void && f.result != nil {
		text += " -> " + f.result.String()
	}
	return text
}

// hasInvalidType reports whether a part of the signature has an error, so that nothing more should be said of it.
func (f *function) hasInvalidType() bool {
	return f.result == types.Invalid || slices.ContainsFunc(f.params, func(p *param) bool { return p.typ == types.Invalid })
}

// sameSignature reports whether have can stand in for want. A class and a pointer to it pass alike.
func (c *context) sameSignature(have, want *function) bool {
	if have.hasInvalidType() || want.hasInvalidType() {
		return true
	}
	same := func(a, b *param) bool {
		return a.syntax.Move == b.syntax.Move && (types.Identical(a.local.Stored(), b.local.Stored()) || types.Identical(a.typ, b.typ))
	}
	derived, base := recordOf(objectType(have.result)), recordOf(objectType(want.result))
	areReferences := types.IsAddress(have.result) && types.IsAddress(want.result) || isShared(have.result) && isShared(want.result)
	covariant := areReferences && derived != nil && base != nil &&
		c.link(derived) != nil && derived.Virtual && derived.Inherits(base) && base.Virtual
	return have.Async == want.Async && slices.EqualFunc(have.params, want.params, same) && (types.Identical(have.result, want.result) || covariant)
}

// methodSelf returns the type that a method is compiled for, when it is found through t.
func (k *Checker) methodSelf(d *funcDecl, t types.Type) types.Type {
	switch {
	case d.owner == nil && d.closure == nil:
		return nil
	case d.owner == nil || t == nil:
		return t
	case d.owner.novirtual || d.has("classmethod"):
		return t
	case d.owner.record() != nil && !d.owner.record().Virtual && d.owner.typ != t && mentions(d.syntax, "super"):
		return t // the next class in its order depends on t
	}
	return d.owner.typ
}

// mentions reports whether any of some names occurs in a piece of syntax.
func mentions(node syntax.Node, names ...string) bool {
	found := false
	syntax.Inspect(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			found = found || slices.Contains(names, n.ID)
		case *syntax.StringLit:
			found = found || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(n.Value, name) }) && len(names[0]) < 3
		}
		return !found
	})
	return found
}

// instantiate returns an instance of a function, with its signature checked; or nil after an error.
// Implicit has the types of the parameters that take their argument's, or that are types.
func (c *context) instantiate(d *funcDecl, self types.Type, typeArgs []typed.Expr, implicit []types.Type, span source.Span) *function {
	return c.instantiateVolatile(d, self, typeArgs, implicit, nil, span)
}

// instantiateVolatile is instantiate, for a call that gives some parameters volatile objects.
func (c *context) instantiateVolatile(d *funcDecl, self types.Type, typeArgs []typed.Expr, implicit []types.Type, volatile []int, span source.Span) *function {
	if f := d.instances[key{}]; f != nil && self == nil && volatile == nil {
		return f
	}
	if len(typeArgs) != len(d.syntax.TypeParams) || implicit == nil && len(typeArgs) == 0 && d.isGeneric() {
		c.errorf("generic", span, "%s is generic, so it cannot be used here", d.name())
		return nil
	}
	s, id, text, ok := c.bindParams(d.scope, d.syntax.TypeParams, typeArgs)
	if !ok || slices.Contains(implicit, types.Type(types.Invalid)) {
		c.broken = true
		return nil
	}
	if len(implicit) > 0 || self != nil {
		id = c.keyOf(id, implicit, self)
	}
	if raw := rawPositions(append(typesAmong(typeArgs), implicit...)); raw != nil || volatile != nil {
		id = c.keyOf(id, raw, volatile)
	}
	if f := d.instances[id]; f != nil {
		return f
	}
	display := d.name() + text
	if self != nil {
		display = self.String() + "." + display
	}
	f := &function{Func: &typed.Func{Display: display, Span: d.syntax.Span, Library: s.module.Library}, decl: d, scope: s, self: self, origin: d.origin}
	f.Name, f.volatile = s.module.Name+"."+display, volatile
	if d.closure != nil || c.isUndecorated(d) {
		f.Display = d.name() + text // its self is the compiler's own, or is in its name already
	}
	if volatile != nil {
		f.origin = c.originAt(span, display+" for a volatile object")
	} else if generic := text != "" || implicit != nil || d.origin != nil; generic || f.Library {
		f.origin = c.originAt(span, display)
		if generic && !c.admit(f.origin, d.name(), text+types.Join(implicit)) || !c.checkBounds(s, d.syntax.TypeParams, span) {
			return nil
		}
	}
	if d.instances == nil {
		d.instances = map[key]*function{}
	}
	d.instances[id] = f
	inner := c.declaring(s, f.origin)
	inner.declareSignature(f, implicit)
	if f.Broken = inner.broken; f.result == nil {
		diagnostics := c.Diagnostics
		if d.closure != nil {
			diagnostics = c.diagnostics
		}
		f.Check = nil
		c.checkBody(f, diagnostics)
		if f.Broken && d.closure != nil {
			delete(d.instances, id) // this may be a trial, whose errors no one sees
		}
	}
	return f
}

func (c *context) declareSignature(f *function, implicit []types.Type) {
	d := f.decl
	if f.self != nil && d.closure == nil {
		c.scope.bind("Self", typeAt(f.self, d.syntax.Name.Span))
	}
	if d.takesSelf() {
		c.declareSelf(f)
	} else if d.has("classmethod") && len(d.syntax.Params) > 0 {
		c.scope.bind(d.syntax.Params[0].Name.ID, typeAt(f.self, d.syntax.Name.Span))
	}
	variadic := false
	for _, p := range d.params() {
		switch {
		case p.Variadic && d.has("extern") && p.Type == nil:
			variadic = true
		case p.Name == nil:
			c.errorf("declaration", p.Span, "only an extern def takes C's '...'").Hint("write *args for any arguments, or *args: T for some of one type")
		case d.isTypeParam(p):
			c.scope.bind(p.Name.ID, typeAt(implicit[0], p.Span))
			f.params, implicit = append(f.params, &param{syntax: p, typ: types.Meta}), implicit[1:]
		case d.isImplicit(p):
			c.bindAnyParameters(implicit[0], p.Span)
			c.addParam(f, p, spec{typ: implicit[0]})
			implicit = implicit[1:]
		case p.Type == nil && p.Name.ID == "": // the parser has reported it
			c.addParam(f, p, spec{typ: types.Invalid})
		case p.Type == nil:
			c.errorf("type", p.Name.Span, "the parameter %s needs a type", p.Name.ID).Hint("write %s: int, or a type parameter as in def %s[T](%s: T)", p.Name.ID, d.name(), p.Name.ID)
			c.addParam(f, p, spec{typ: types.Invalid})
		case p.Move:
			c.addParam(f, p, c.spec(p.Type))
		default:
			s := c.spec(p.Type)
			s.isParameter = s.isParameter && (f.Library || nameType(s.typ) == s.typ) // an optional object is named, and not copied
			c.addParam(f, p, nameSpec(s))
		}
	}
	c.declareResult(f)
	if d.outer != nil {
		f.Outer = d.outer.fn.Func
		f.Params = append(f.Params, &typed.Local{Type: types.VoidPointer, Func: f.Func})
	}
	c.declareLinkage(f, variadic)
	required := d.owner != nil && isInterface(d.owner.typ) && isEmptyBody(d.syntax.Body)
	if f.Linkage != ir.Extern && !required {
		f.write = pick(f.Naked, (*context).nakedBody, (*context).functionBody)
		f.Check = func() { c.checkBody(f, c.Diagnostics) }
	}
	f.Result = f.compiledResult()
	if f.write != nil && d.isGenerator() {
		c.declareGenerator(f)
	}
}

func (c *context) declareSelf(f *function) {
	d := f.decl
	self := &typed.Local{Name: "THIS", Type: f.self, Span: d.syntax.Name.Span, Func: f.Func}
	if d.closure != nil {
		self.Name = ""
	} else if params := d.syntax.Params; !d.inModule() && (len(params) == 0 || params[0].Variadic) {
		c.errorf("declaration", d.syntax.Name.Span, "the method %s needs a first parameter, self", d.name()).Hint("or mark it @staticmethod")
	} else if !d.inModule() {
		self.Name, self.Span = params[0].Name.ID, params[0].Name.Span
	}
	if _, isRecord := f.self.(*types.Record); isRecord {
		self.Type, self.Self = types.Reference{Elem: f.self, Volatile: slices.Contains(f.volatile, receiverPosition)}, true
	}
	f.Params = append(f.Params, self)
}

func (c *context) addParam(f *function, p *syntax.Param, s spec) {
	if slices.ContainsFunc(f.params, func(q *param) bool { return q.syntax.Name.ID == p.Name.ID }) {
		c.errorf("name", p.Name.Span, "there are two parameters named %s", p.Name.ID)
	}
	t := c.sized(c.plain(s, p.Span), p.Span)
	if p.Variadic && p.Type != nil && t != types.Invalid && f.decl.openKindOf(p) == "" {
		t = types.Slice{Elem: t}
	}
	local := &typed.Local{Name: p.Name.ID, Type: t, Span: p.Name.Span, Func: f.Func, Owned: p.Move || f.decl.isHanded(p), Keeps: s.optional && types.IsClass(objectType(t)), Qualifiers: typed.Qualifiers{Const: s.Const, Volatile: s.Volatile}}
	_, isArray := t.(types.Array)
	// The library only reads the values that it is lent, so they need no copy.
	lent := f.Library && !local.Owned && !p.Variadic && recordOf(t) != nil && !types.IsClass(t) && c.Lifecycle(t).Drops && !f.decl.isGenerator()
	if types.IsClass(t) || isArray && !p.Move || lent {
		isVolatile := s.Volatile || slices.Contains(f.volatile, len(f.params))
		local.Type, local.Qualifiers = types.Reference{Elem: t, Const: s.Const, Volatile: isVolatile}, typed.Qualifiers{}
	}
	if s.owning {
		c.optionalNames[local] = true
	}
	isIndex := f.Library && types.IsInteger(t) && !s.isParameter
	f.params = append(f.params, &param{syntax: p, typ: t, local: local, isIndex: isIndex})
	f.Params = append(f.Params, local)
}

func (c *context) declareResult(f *function) {
	d := f.decl
	switch x := d.syntax.Result; {
	case x == nil && d.infersResult(), f.Library && isName(x, "auto"), x == nil && d.owner != nil && (d.name() == "__iter__" || d.name() == "__reversed__") && !isEmptyBody(d.syntax.Body):
		return
	case x == nil && d.name() == "__new__":
		f.result = pointerTo(f.self)
	case x == nil:
		f.result = types.Void
	default:
		s := c.resolveSpec(x)
		s.typ = cmp.Or(s.typ, types.Type(types.Void))
		s = nameSpec(c.impliedHandle(s, x.Range()))
		d.attrs = cmp.Or(d.attrs, s.attrs)
		f.result, f.Optional, f.Owning = c.plain(s, x.Range()), s.optional, s.owning
		f.yieldsVolatile = types.IsClass(f.result) && (s.Volatile || c.liesInVolatileParameter(f))
	}
	if array, ok := f.result.(types.Array); ok && array.Len == types.Flexible {
		f.result = c.invalid(d.syntax.Result.Range(), "a result cannot be an array without a length: return a slice").typ
	}
	if name := d.name(); d.owner != nil && (name == "__init__" || name == "__del__") && f.result != types.Void && f.result != types.Invalid {
		c.errorf("declaration", d.syntax.Result.Range(), "%s has no result", name)
	} else if name == "__del__" && len(f.params) > 0 {
		c.errorf("declaration", d.syntax.Name.Span, "__del__ takes only self")
	}
	givesPointerToC := d.has("extern") || d.has("export") && !c.givesObject(f)
	if givesPointerToC || d.name() == "__new__" {
		f.result = crossingClass(f.result)
	}
	f.Result, c.broken = f.result, c.broken || f.result == types.Invalid || d.syntax.Broken
}

// infersResult reports whether a function without a declared result has that of its body: a lambda, a generator, a
// wrapper that forwards a bare *args, or the maker of a generic decorator.
func (d *funcDecl) infersResult() bool {
	forwards := slices.ContainsFunc(d.params(), func(p *syntax.Param) bool { return p.Variadic && d.isImplicit(p) })
	return d.syntax.Inferred || d.name() == lambdaName || d.isGenerator() || forwards && returnsValue(d.syntax.Body)
}

func returnsValue(body []syntax.Stmt) bool {
	for s := range resolve.Statements(body) {
		if r, isReturn := s.(*syntax.Return); isReturn && r.Value != nil && !isKeyword(r.Value, "None") {
			return true
		}
	}
	return false
}
