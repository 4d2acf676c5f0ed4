package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// typeDecl is the declaration of a type, which is generic or has one instance.
type typeDecl struct {
	syntax    *syntax.TypeDecl
	scope     *scope
	kind      string // the keyword, or "module"
	origin    *origin
	instances map[key]*named
	family    family

	isManaged            bool        // see noteManaged
	isSurveyed, isShared bool        // see declaresShared
	extends              syntax.Expr // of a module
	params               []*syntax.Param
}

// stage is how much is known of a named type.
type stage uint8

const (
	created  stage = iota
	linking        // its bases are being resolved
	linked         // its members and its bases are known
	listing        // its fields are being found
	complete       // so are its fields
)

// named is what the checker knows of a record, an enum or an interface.
type named struct {
	decl   *typeDecl // nil for a tuple and the like
	typ    types.Type
	args   []typed.Expr
	scope  *scope
	origin *origin
	stage  stage
	faulty bool // a member or a base could not be understood, so a missing one is no news

	isAsync bool // it is an AsyncIterator

	body                 []syntax.Stmt // what declares neither a method nor a name
	methods              map[string]*funcDecl
	order                []*funcDecl
	methodNames          map[string]bool // with those of its bases and listed interfaces; made by lacksName
	accessors            map[accessorKey]*funcDecl
	interfaces           []*types.Interface // listed among its bases
	novirtual            bool
	bigEndian            bool
	validated, extending bool
	parent               types.Type // of a module that extends another
	derived              bool       // some class inherits from it
	isOnTrial            bool       // see tryMethods
	waiting              []*named   // the subclasses whose fields were asked for meanwhile

	labels    []typed.Expr // the values of an enum's members, by their numbers, if they are not integers
	defaults  map[*types.Field]func(*context, source.Span) typed.Expr
	hints     hints
	closure   *closure
	module    *module   // for a plain module as a value
	prototype *function // of a Callable
	box       *box
	generator *generator
	undispatched
}

func (n *named) record() *types.Record {
	r, _ := n.typ.(*types.Record)
	return r
}

var recordKinds = map[string]types.RecordKind{
	"struct": types.Struct, "union": types.Union, "class": types.Class, "renum": types.Renum, "module": types.Instance,
	"tuple": types.Tuple,
}

// typeArgs checks the arguments of a generic as they are written.
func (c *context) typeArgs(list []syntax.Expr, params []syntax.TypeParam, s *scope) []typed.Expr {
	args := make([]typed.Expr, len(list))
	for i, x := range list {
		if i < len(params) && c.in(s).constantParam(params[i]) != nil {
			args[i] = c.constant(x, nil)
		} else {
			args[i] = typeAt(c.typ(x), x.Range())
		}
	}
	return args
}

// constantParam returns the type of a constant parameter, and nil for a type parameter.
func (c *context) constantParam(p syntax.TypeParam) types.Type {
	switch p.Bound.(type) {
	case *syntax.Name, *syntax.Attr:
		var ref *typeRef
		c.quietly(func() { ref, _ = c.expr(p.Bound, nil).(*typeRef) })
		if ref != nil && !types.IsAggregate(ref.typ) && ref.typ != types.Meta && ref.typ != types.Invalid {
			return ref.typ
		}
	}
	return nil
}

// bindParams returns a scope that binds the parameters of a generic, its instance's key, and the arguments as text.
func (c *context) bindParams(outer *scope, params []syntax.TypeParam, args []typed.Expr) (s *scope, id key, text string, ok bool) {
	s = outer.child()
	if len(params) == 0 {
		return s, id, "", true
	}
	shown := make([]string, len(args))
	for i, p := range params {
		if t := c.in(outer).constantParam(p); t != nil {
			args[i] = c.convert(c.asValue(args[i], t), t)
		}
		if ref, isType := args[i].(*typeRef); isType && ref.typ != types.Invalid {
			s.bind(p.Name.ID, &typeRef{ref.Node, spec{typ: asTypeArgument(ref.typ), isParameter: true}})
			id, shown[i] = c.extend(id, ref.typ), ref.typ.String()
		} else if isType || isBad(args[i]) {
			c.broken = true
			return nil, id, "", false
		} else {
			s.bind(p.Name.ID, args[i])
			id, shown[i] = c.extend(id, c.constantKey(args[i])), c.constantName(args[i])
		}
	}
	return s, id, "[" + strings.Join(shown, ", ") + "]", true
}

// checkBounds reports whether the arguments that a scope binds are within their bounds.
func (c *context) checkBounds(s *scope, params []syntax.TypeParam, span source.Span) bool {
	ok := true
	for _, p := range params {
		if arg, isType := s.names[p.Name.ID].(*typeRef); isType && p.Bound != nil && !isName(p.Bound, "type") {
			if why := c.in(s).outsideBound(arg.typ, p.Bound); why != nil {
				d := c.errorf("bound", span, "%s is outside the bound of %s: %s", arg.typ, p.Name.ID, strings.Join(why, "; "))
				d.Note(p.Bound.Range(), "the bound is here")
				ok = false
			}
		}
	}
	return ok
}

// outsideBound says why a type is not within a bound, or returns nil.
func (c *context) outsideBound(t types.Type, x syntax.Expr) []string {
	if tuple, ok := x.(*syntax.Tuple); ok {
		if slices.ContainsFunc(tuple.Items, func(x syntax.Expr) bool { return types.Identical(c.typ(x), t) }) {
			return nil
		}
		return []string{"it is none of " + c.text(x.Range())}
	}
	t = objectType(t)
	e := c.expr(x, nil)
	if generic, ok := e.(*genericRef); ok {
		var found types.Type
		if generic.decl.kind == "interface" {
			found = c.inferInterface(generic.decl, t, x.Range())
		} else if n := c.instanceAmong(t, generic.decl); n != nil {
			found = n.typ
		} else if n := c.named[t]; n != nil && n.stage == linking {
			return nil // a recursive base, which is what is being declared
		}
		if found == nil {
			return []string{"it is not a " + generic.decl.syntax.Name.ID}
		}
		e = typeAt(found, x.Range())
	}
	switch limit := c.specOf(e).typ.(type) {
	case *types.Interface:
		c.scope.bounds = append(c.scope.bounds, bound{t, limit})
		if n := c.named[t]; n != nil && n.stage == linking || c.unsatisfied(t, limit, t) == nil {
			return nil
		}
		return c.unsatisfied(t, limit, limit)
	case *types.Record:
		if n := c.link(t); n != nil && n.stage == linking || n != nil && n.record() != nil && n.record().Inherits(limit) {
			return nil
		}
	default:
		if limit == types.Invalid || types.Identical(limit, t) {
			return nil
		}
	}
	return []string{"it is not a " + c.text(x.Range())}
}

// instanceAmong returns the instance of a generic that t is, or inherits.
func (c *context) instanceAmong(t types.Type, decl *typeDecl) *named {
	n := c.named[t]
	if n == nil || n.decl == decl {
		return n
	}
	for _, base := range c.mro(t) {
		if base.decl == decl {
			return base
		}
	}
	return nil
}

// objectType looks through a pointer to a record, and through an optional or a shared object's handle.
func objectType(t types.Type) types.Type {
	if p, ok := t.(types.Pointer); ok && recordOf(p.Elem) != nil {
		t = p.Elem
	}
	if isWrapper(t) {
		return recordOf(t).Args[0]
	}
	return t
}

func (c *context) instantiateType(d *typeDecl, args []typed.Expr, span source.Span) types.Type {
	if n := d.instances[key{}]; n != nil && len(args) == 0 {
		return n.typ
	}
	params, name := d.syntax.TypeParams, SourceName(d.syntax.Name.ID)
	if len(args) != len(params) {
		return c.invalid(span, "%s takes %s, not %d", name, plural(len(params), "type argument"), len(args)).typ
	}
	s, id, text, ok := c.bindParams(d.scope, params, args)
	if !ok {
		return types.Invalid
	} else if n := d.instances[id]; n != nil {
		c.checkSpelling(n.typ, typesAmong(args), span)
		return n.typ
	}
	n := &named{decl: d, args: args, scope: s, origin: d.origin}
	if len(args) > 0 {
		if n.origin = c.originAt(span, name+text); !c.admit(n.origin, name, text) {
			return types.Invalid
		}
	}
	header := types.Named{Name: name + text, Module: s.module.Name, Span: d.syntax.Name.Span}
	header.Doc, _ = syntax.Docstring(d.syntax.Body)
	header.Args = typesAmong(args)
	switch d.kind {
	case "enum":
		n.typ = &types.Enum{Named: header, Base: types.Int32}
	case "interface":
		n.typ = &types.Interface{Named: header}
	default:
		n.typ = c.newRecord(header, recordKinds[d.kind])
		n.record().Library = s.module.Library
		c.declareRecordRole(n.record(), d)
	}
	if d.instances == nil {
		d.instances = map[key]*named{}
	}
	c.named[n.typ], d.instances[id] = n, n
	if !c.checkBounds(s, params, span) {
		delete(d.instances, id)
		n.stage, n.faulty = complete, true
		return types.Invalid
	}
	switch d.kind {
	case "enum":
		c.link(n.typ)
	case "tuple":
		c.completeTuple(n.record())
	}
	return n.typ
}

// typesAmong returns the arguments of a generic that are types.
func typesAmong(args []typed.Expr) []types.Type {
	var list []types.Type
	for _, arg := range args {
		if ref, ok := arg.(*typeRef); ok {
			list = append(list, asTypeArgument(ref.typ))
		}
	}
	return list
}

func (k *Checker) newRecord(header types.Named, kind types.RecordKind) *types.Record {
	r := &types.Record{Named: header, Kind: kind}
	r.MRO = []*types.Record{r}
	k.records = append(k.records, r)
	return r
}

// anonymous makes a record that no declaration describes.
func (k *Checker) anonymous(name string, kind types.RecordKind, span source.Span, fields []*types.Field) *named {
	r := k.newRecord(types.Named{Name: name, Span: span}, kind)
	r.Fields = fields
	k.named[r] = &named{typ: r, stage: complete}
	return k.named[r]
}

// tupleType returns the one tuple of some types. Span is where it is needed, in case it is too large.
func (k *Checker) tupleType(items []types.Type, span source.Span) types.Type {
	if slices.Contains(items, types.Type(types.Invalid)) {
		return types.Invalid
	}
	items = slices.Clone(items)
	for i, t := range items {
		items[i] = asTypeArgument(t)
	}
	id := k.keyOf(types.Tuple, items)
	if k.structural[id] == nil {
		fields := make([]*types.Field, len(items))
		for i, t := range items {
			fields[i] = &types.Field{Name: strconv.Itoa(i), Type: t}
		}
		shown := types.Join(items)
		k.structural[id] = k.anonymous("tuple["+pick(len(shown) > maxInstanceName, "…", shown)+"]", types.Tuple, span, fields)
		k.structural[id].record().Args = items
	}
	k.checkSpelling(k.structural[id].typ, items, span)
	return k.structural[id].typ
}

func recordOf(t types.Type, kinds ...types.RecordKind) *types.Record {
	if r, ok := t.(*types.Record); ok && (kinds == nil || slices.Contains(kinds, r.Kind)) {
		return r
	}
	return nil
}

// link returns what is known of a type once its members and bases are; nil for one that Viper does not declare.
func (k *Checker) link(t types.Type) *named {
	switch t.(type) {
	case *types.Record, *types.Interface, *types.Enum:
	default:
		return nil
	}
	n := k.named[t]
	if n == nil || n.stage != created {
		return n
	}
	n.stage = linking
	c := k.declaring(n.scope, n.origin)
	c.declareMembers(n, n.decl.syntax.Body)
	c.borrowTraits(n)
	if c.used.nesting++; c.used.nesting > maxNesting {
		c.errorf("limit", n.decl.syntax.Name.Span, "%s is nested more than %d types deep", t, maxNesting)
	} else {
		c.decorate(n)
		c.resolveBases(n)
		c.completeOverrides(n)
	}
	c.used.nesting--
	n.stage, n.faulty = linked, n.faulty || c.broken
	if e, ok := t.(*types.Enum); ok {
		c.enumMembers(n, e)
	}
	return n
}

func (c *context) declareMembers(n *named, body []syntax.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.FuncDecl:
			c.declareMethod(n, s)
		case *syntax.If:
			if !s.Comptime {
				n.body = append(n.body, s)
			} else {
				c.declareMembers(n, c.chosenArm(s))
			}
		case *syntax.BadStmt:
			n.faulty = true
		case *syntax.TypeDecl:
			if n.decl.kind == "renum" {
				n.body = append(n.body, s)
			} else if c.declare(s); slices.ContainsFunc(s.Bases, isAnonymousMark) {
				n.body = append(n.body, &syntax.ExprStmt{StmtNode: s.StmtNode, X: s.Name})
			}
		case *syntax.Assign:
			if name, ok := s.Targets[0].(*syntax.Name); ok && len(s.Targets) == 1 && n.decl.kind == "class" {
				c.define(name, c.newGlobal(name, s, n.typ.String()+"."))
			} else {
				n.body = append(n.body, s)
			}
		case *syntax.AnnAssign:
			if name, ok := s.Target.(*syntax.Name); ok && hasWord(s.Prefixes, "static") && n.decl.kind == "class" {
				c.define(name, c.newGlobal(name, s, n.typ.String()+"."))
			} else if !c.declare(s) {
				n.body = append(n.body, s)
			}
		default:
			if !isFiller(s) && !c.declare(s) {
				n.body = append(n.body, s)
			}
		}
	}
}

func (c *context) declareMethod(n *named, s *syntax.FuncDecl) {
	kind := n.decl.kind
	if isOnlyData := kind == "struct" || kind == "union"; isOnlyData && !c.scope.module.Library { // simd is a value with methods
		c.declaring(c.scope, n.origin).errorf("declaration", s.Name.Span, "a %s holds only data, so it cannot have the method %s", kind, s.Name.ID).
			Hint("make %s a class, which is laid out the same", n.typ)
	}
	if n.methods == nil {
		n.methods, n.accessors = map[string]*funcDecl{}, map[accessorKey]*funcDecl{}
	}
	decl := c.newFuncDecl(s, n)
	if decl.accessor != "" {
		c.declareAccessor(n, decl)
	} else if earlier := n.methods[s.Name.ID]; earlier == nil {
		n.methods[s.Name.ID], n.order = decl, append(n.order, decl)
	} else if decl.overloaded {
		earlier.overloads = append(earlier.overloads, decl)
	} else {
		c.errorf("name", s.Name.Span, "%s already has a method %s", n.typ, s.Name.ID).Note(earlier.syntax.Name.Span, "it was defined here")
	}
}

// decorate applies the prefixes and decorators of a type.
func (c *context) decorate(n *named) {
	s, kind := n.decl.syntax, n.decl.kind
	attrs := c.decorators(nil, s.Decorators, func(word string) bool { return word == "virtual" || word == "novirtual" || word == "role" })
	if virtual, novirtual := n.decl.says("virtual"), n.decl.says("novirtual"); virtual && novirtual {
		c.errorf("declaration", s.Name.Span, "%s cannot be both virtual and novirtual", n.typ)
	} else if virtual && kind != "class" {
		c.errorf("declaration", s.Name.Span, "a %s cannot be virtual: only a class can", kind)
	}
	n.novirtual = n.decl.says("novirtual")
	if r := n.record(); r != nil {
		a := c.allowed(attrs, "a "+kind, "packed", "aligned", "big_endian", "little_endian")
		r.Packed, r.Aligned, n.bigEndian = a.packed, a.aligned, a.bigEndian
	} else {
		c.allowed(attrs, "an "+kind)
	}
	if i := slices.IndexFunc(s.Bases, isAnonymousMark); i >= 0 {
		c.warnf("deprecated", s.Bases[i].Range(), "the base t.Anonymous is deprecated: to embed a record, write its name on a line")
	}
}

func (d *typeDecl) says(word string) bool {
	return hasWord(d.syntax.Prefixes, word) || slices.ContainsFunc(d.syntax.Decorators, func(x syntax.Expr) bool {
		name, _ := decoratorName(x)
		return name == word
	})
}
