package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// module is one file's names.
type module struct {
	*load.Module
	scope      *scope
	resolved   *resolve.Scope // made when it is first needed
	stars      []*lazy        // from … import *
	imports    []*lazy
	decorated  []*funcDecl // which no name leads to
	funcs      []*funcDecl
	types      []*typeDecl
	names      []*lazy        // defines and typedefs
	globals    []*variable    // in source order
	statements []syntax.Stmt  // what runs at start-up, with the arms of cif chosen
	assembly   []*syntax.Call // of c.Asm, outside any function
	incomplete bool           // an import * failed, so an unknown name may be a follow-on error
	visited    bool
	isPythons  bool // it imports typing or its kin
	isPrompt   bool // its statements lie in files of their own, and start the other modules
	unsure     unsureVariables

	hooks        map[string]bool // whether each decorator that it names is one
	declarations declarations    // made for the first mend

	init      *function
	parameter *typeDecl // for a parameterized module, the type of its instances
	value     *named    // for a plain one, the type of the module as a value
	checker   *Checker
}

func (k *Checker) module(file *load.Module) *module {
	m := k.modules[file]
	if m == nil {
		m = &module{Module: file, checker: k, hooks: map[string]bool{}}
		m.scope = &scope{module: m, names: make(map[string]entity, len(file.File.Body))}
		k.modules[file] = m
		k.respell(m)
		if k.Lines != nil && !m.Library {
			k.Lines.File(m.File)
		}
		k.declaring(m.scope, nil).declareModule(m)
	}
	return m
}

func (k *Checker) library(name string) *module {
	if file := k.Loader.Standard(name); file != nil {
		return k.module(file)
	}
	return nil
}

// starred finds a name among those of from … import *.
func (m *module) starred(name string, seen []*module) entity {
	if len(m.stars) == 0 || strings.HasPrefix(name, "_") || slices.Contains(seen, m) {
		return nil
	}
	c := m.checker.declaring(m.scope, nil)
	for _, star := range slices.Backward(m.stars) {
		ref, ok := c.force(star).(*moduleRef)
		if !ok {
			m.incomplete = true
		} else if ref.older != "" && name == "State" {
			continue // programs have types of this name, which another import * may bring
		} else if ref.module == nil {
			if e := c.foreignMember(ref, nameAt(name, star.name.Span)); e != nil {
				return e
			}
		} else if e := ref.module.scope.names[name]; e != nil && !isPrivate(e) {
			return e
		} else if e := ref.module.starred(name, append(seen, m)); e != nil {
			return e
		}
	}
	return nil
}

func isPrivate(e entity) bool {
	switch e := e.(type) {
	case *funcDecl:
		return e.has("static")
	case *typeDecl:
		return hasWord(e.syntax.Prefixes, "static")
	case *variable:
		return e.top.private
	}
	return false
}

func (c *context) declareModule(m *module) {
	m.statements = c.declareAll(c.declareParameters(m))
	assigned := map[string]bool{}
	for _, s := range m.statements {
		c.declareGlobals(s, assigned)
	}
	m.init = c.moduleFunction(m)
}

// declareAll binds the declarations among some statements, and returns the others. The conditions
// of cif are evaluated last, so that they can use the names around them.
func (c *context) declareAll(list []syntax.Stmt) []syntax.Stmt {
	var rest, chosen []syntax.Stmt
	for _, s := range c.expandDecorators(list) {
		if !c.declare(s) {
			rest = append(rest, s)
		}
	}
	for _, s := range rest {
		if cif, ok := s.(*syntax.If); ok && cif.Comptime {
			chosen = append(chosen, c.declareAll(c.chosenArm(cif))...)
		} else {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// declare binds the names of a declaration, and reports whether s is one.
func (c *context) declare(s syntax.Stmt) bool {
	m, atTop := c.scope.module, c.scope == c.scope.module.scope
	switch s := newerDeclaration(s).(type) {
	case *syntax.FuncDecl:
		decl := c.newFuncDecl(s, nil)
		if c.declareInstanceFunction(decl) {
			break
		} else if earlier, ok := c.scope.names[s.Name.ID].(*funcDecl); ok && decl.overloaded {
			earlier.overloads = append(earlier.overloads, decl)
		} else if c.define(s.Name, decl); atTop {
			m.funcs = append(m.funcs, decl)
		}
	case *syntax.TypeDecl:
		decl := &typeDecl{syntax: s, scope: c.scope, kind: declaredKind(s), origin: c.fn.origin}
		c.noteDeclared(decl)
		if c.define(s.Name, decl); atTop {
			m.types = append(m.types, decl)
		}
	case *syntax.Typedef:
		c.defineLazily(s.Name, func(c *context) entity { return &typeRef{at(types.Meta, s.Span), c.spec(s.Type)} }).typedef = s.Type
	case *syntax.Define:
		c.defineLazily(s.Name, func(c *context) entity { return c.definedValue(s) })
	case *syntax.Import, *syntax.FromImport, *syntax.CImport:
		c.declareImport(s)
	case *syntax.ModuleDecl:
		c.errorf("module", s.Name.Span, "'module' must be the first statement of its file after the imports")
	default:
		return false
	}
	return true
}

func (c *context) define(name *syntax.Name, e entity) {
	earlier := c.scope.names[name.ID]
	_, isVariable := earlier.(*variable)
	if l, ok := earlier.(*lazy); earlier != nil && (!ok || !l.isAlias) && (c.fn.Name == "" || !isVariable) {
		d := c.errorf("name", name.Span, "'%s' is already defined", name.ID).Note(declaredAt(earlier), "it was defined here")
		if c.fn.Name != "" {
			d.Hint("a declaration does not depend on which branch runs: choose between two with cif")
		}
		return
	}
	c.scope.bind(name.ID, e)
}

func declaredAt(e entity) source.Span {
	switch e := e.(type) {
	case *funcDecl:
		return e.syntax.Name.Span
	case *typeDecl:
		return e.syntax.Name.Span
	case *lazy:
		return e.name.Span
	case *variable:
		return e.span
	case *typeRef:
		return e.Span
	case thisMember:
		return e.name.Span
	}
	return source.Span{}
}

// defineLazily binds a name. Inside a function it is worked out at once, while the variables are as they are.
func (c *context) defineLazily(name *syntax.Name, resolve func(*context) entity) *lazy {
	l := &lazy{name: name}
	s, from, k := c.scope, c.fn.origin, c.Checker
	l.resolve = func() entity { return resolve(k.declaring(s, from)) }
	if c.fn.Name != "" {
		l.value = c.force(resolve(c))
	} else if s == s.module.scope {
		s.module.names = append(s.module.names, l)
	}
	c.define(name, l)
	return l
}

func (c *context) definedValue(s *syntax.Define) entity {
	var want types.Type
	if s.Type != nil {
		want = c.typ(s.Type)
	}
	value := c.constant(s.Value, want)
	if t := c.typeIn(value); t != nil {
		return typeAt(t, s.Span)
	}
	return value
}

func (c *context) declareImport(s syntax.Stmt) {
	from := c.scope.module
	bind := func(name *syntax.Name, resolve func(*context) entity) {
		k, scope := c.Checker, c.scope
		l := &lazy{name: name, isAlias: true, resolve: func() entity { return resolve(k.declaring(scope, nil)) }}
		if earlier, ok := c.scope.names[name.ID].(*lazy); name.ID == "*" {
			from.stars = append(from.stars, l)
		} else if ok && earlier.isAlias {
			if c.fn.Name != "" && !sameImport(c.force(earlier), c.force(l)) {
				c.errorf("name", name.Span, "'%s' is already imported as something else", name.ID).Hint("an import does not depend on which branch runs: choose with cif")
			}
			c.scope.bind(name.ID, l)
		} else {
			c.define(name, l)
		}
		if from.imports = append(from.imports, l); c.fn.Name != "" && !from.Library {
			c.force(l)
		}
	}
	switch s := s.(type) {
	case *syntax.CImport:
		alias := cmp.Or(s.Alias, nameAt("*", s.Span))
		bind(alias, func(c *context) entity { return c.importHeader(s) })
	case *syntax.Import:
		for _, item := range s.Items {
			bind(cmp.Or(item.Alias, item.Path[0]), func(c *context) entity {
				if m := c.importPath(0, item.Path); item.Alias != nil || len(item.Path) == 1 || isBad(m) {
					return m
				}
				return c.importPath(0, item.Path[:1])
			})
		}
	case *syntax.FromImport:
		parent := &lazy{name: nameAt("import", s.Span)}
		k := c.Checker
		parent.resolve = func() entity { return k.declaring(from.scope, nil).importPath(s.Dots, s.Path, s.Span) }
		if s.Star {
			bind(nameAt("*", s.Span), func(*context) entity { return parent })
		}
		for _, item := range s.Items {
			bind(cmp.Or(item.Alias, item.Path[0]), func(c *context) entity {
				if ref, ok := c.force(parent).(*moduleRef); ok {
					e := c.moduleEntity(ref, item.Path[0])
					c.observe(item.Path[0], e, e)
					return e
				}
				return c.bad(s.Span)
			})
		}
	}
}

func sameImport(a, b entity) bool {
	if m, ok := a.(*moduleRef); ok {
		other, _ := b.(*moduleRef)
		return other != nil && m.module == other.module
	}
	_, isComputed := a.(func(*context, source.Span) typed.Expr)
	return isComputed || a == b
}

func (c *context) importPath(dots int, path []*syntax.Name, whole ...source.Span) typed.Expr {
	var span source.Span
	if len(path) == 0 {
		span = whole[0]
	} else {
		span = source.Span{Start: path[0].Start, End: path[len(path)-1].End}
	}
	names := syntax.IDs(path)
	file, err := c.Loader.Import(c.scope.module.Module, dots, names)
	if dots == 0 && len(names) == 1 && isOlderModule(names[0]) && err != nil {
		return olderModule(names[0], span)
	} else if err != nil {
		return c.fail("import", span, "%v", err)
	}
	if dots == 0 && c.Loader.HidesPackage(c.scope.module.Module, file, names[0]) {
		c.warnf("import", span, "this imports %s, which hides the package %s", file.File.Source.Name, names[0]).Hint("rename that module")
	}
	m := c.module(file)
	if !m.Library {
		c.scope.module.imports = append(c.scope.module.imports, &lazy{value: &moduleRef{module: m}})
	}
	return &moduleRef{Node: at(marker("module"), span), module: m}
}

// moduleEntity returns a name of a module, or a module of a package.
func (c *context) moduleEntity(ref *moduleRef, name *syntax.Name) entity {
	m := ref.module
	if m == nil {
		if e := c.foreignMember(ref, name); e != nil {
			return e
		}
		return c.noForeignMember(ref, name)
	}
	if m.Library && !c.scope.module.Library && name.ID != "" {
		if file := c.Loader.Overshadowed(c.scope.module.Module, m.Module, name.ID); file != nil {
			return c.innerModule(file, name.Span)
		}
	}
	e := m.scope.names[name.ID]
	if l, ok := e.(*lazy); ok && l.busy && l.isAlias {
		e = nil // a package that imports its own module
	}
	if e == nil {
		e = m.starred(name.ID, nil)
	}
	if e == nil && m == c.library("builtins") {
		e = c.universe.names[name.ID]
	}
	if e == nil && name.ID == "new" && m.parameter != nil {
		return thisMember{m, nameAt("new", m.parameter.syntax.Name.Span)}
	}
	if e == nil && name.ID != "" {
		if file := c.Loader.Member(m.Module, name.ID); file != nil {
			return c.innerModule(file, name.Span)
		}
	}
	switch {
	case e == nil && (name.ID == "__name__" || name.ID == "__doc__"):
		return c.in(m.scope).name(name)
	case e == nil && name.ID == "":
		c.observeMembers(name, ref)
		return c.bad(name.Span)
	case e == nil:
		c.observeMembers(name, ref)
		suggest(c.errorf("name", name.Span, "module %s has no '%s'", m.Name, name.ID), name, slices.Collect(maps.Keys(m.scope.names)))
		return c.bad(name.Span)
	case isPrivate(e) && m != c.scope.module:
		c.errorf("name", name.Span, "'%s' is static, so it is private to module %s", name.ID, m.Name)
	}
	return e
}

// innerModule imports a module that is named as a member of another.
func (c *context) innerModule(file *load.Module, span source.Span) *moduleRef {
	inner := &moduleRef{Node: at(marker("module"), span), module: c.module(file)}
	c.scope.module.imports = append(c.scope.module.imports, &lazy{value: inner})
	return inner
}

func (c *context) moduleMember(ref *moduleRef, name *syntax.Name) typed.Expr {
	if m := ref.module; m != nil && m.parameter != nil {
		if e := c.parameterizedMember(m, name); e != nil {
			return e
		}
	}
	e := c.use(c.moduleEntity(ref, name), name)
	if f, ok := e.(*funcRef); ok && f.decl.property {
		return c.apply(f, nil, name.Span, nil)
	}
	return e
}

// isFiller reports whether a statement does nothing: pass, ... or a string.
func isFiller(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Jump:
		return s.Word == "pass"
	case *syntax.ExprStmt:
		_, isText := s.X.(*syntax.StringLit)
		return isText || isKeyword(s.X, "...")
	}
	return false
}

func isEmptyBody(body []syntax.Stmt) bool {
	return !slices.ContainsFunc(body, func(s syntax.Stmt) bool { return !isFiller(s) })
}
