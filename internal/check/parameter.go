package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds parameterized modules. An instance is a record of the parameters, and the module's
// functions are its methods, whose receiver is named THIS.

// thisMember is a parameter or a function of a parameterized module, or BASE, as a bare name.
type thisMember struct {
	module *module
	name   *syntax.Name // where it is declared
}

// declareParameters returns the statements of a module, without its module line.
func (c *context) declareParameters(m *module) []syntax.Stmt {
	body := m.File.Body
	i := slices.IndexFunc(body, func(s syntax.Stmt) bool {
		switch s.(type) {
		case *syntax.Import, *syntax.FromImport, *syntax.CImport:
			return false
		}
		return !isFiller(s)
	})
	if i < 0 {
		return body
	}
	s, ok := body[i].(*syntax.ModuleDecl)
	if !ok {
		return body
	}
	if file := m.Name[strings.LastIndexByte(m.Name, '.')+1:]; s.Name.ID != file && c.root != nil && m != c.root {
		c.errorf("module", s.Name.Span, "a module has the name of its file, which is %s", file)
	}
	decl := &syntax.TypeDecl{StmtNode: s.StmtNode, Keyword: "module", Name: s.Name, TypeParams: s.TypeParams}
	m.parameter = &typeDecl{syntax: decl, scope: m.scope, kind: "module", extends: s.Extends, params: s.Params}
	for _, p := range s.Params {
		if p.Name == nil || p.Type == nil || p.Variadic {
			c.errorf("module", p.Span, "a module's parameter has a name and a type")
			continue
		}
		decl.Body = append(decl.Body, &syntax.AnnAssign{StmtNode: syntax.StmtNode{Span: p.Span}, Target: p.Name, Type: p.Type, Value: p.Default})
		c.define(p.Name, thisMember{m, p.Name})
	}
	if m.scope.names[s.Name.ID] == nil {
		m.scope.bind(s.Name.ID, &moduleRef{Node: at(marker("module"), s.Name.Span), module: m})
	}
	if m.scope.bind("instance", thisMember{m, nameAt("instance", s.Name.Span)}); s.Extends != nil {
		m.scope.bind("BASE", thisMember{m, nameAt("BASE", s.Extends.Range())})
	}
	return slices.Delete(slices.Clone(body), i, i+1)
}

// declareInstanceFunction makes a function of a parameterized module a method, and reports whether it is one.
func (c *context) declareInstanceFunction(d *funcDecl) bool {
	m := c.scope.module
	if m.parameter == nil || c.scope != m.scope || d.has("extern") || d.has("export") || d.has("comptime") || d.has("define") {
		return false
	}
	c.define(d.syntax.Name, thisMember{m, d.syntax.Name})
	m.parameter.syntax.Body = append(m.parameter.syntax.Body, d.syntax)
	return true
}

func (m *module) isParameter(name string) bool {
	return m.parameter != nil && slices.ContainsFunc(m.parameter.params, func(p *syntax.Param) bool { return p.Name != nil && p.Name.ID == name })
}

// this returns the instance that the function being checked takes, or nil.
func (c *context) this(span source.Span) typed.Expr {
	e := c.lookup("THIS")
	if e == nil || c.scope.module.parameter == nil {
		return nil
	}
	observer := c.Observer
	c.Observer = nil
	defer func() { c.Observer = observer }()
	return c.use(e, nameAt("THIS", span))
}

func (c *context) useThisMember(m *module, name *syntax.Name) typed.Expr {
	if m != c.scope.module {
		return c.parameterizedMember(m, name)
	}
	this := c.this(name.Span)
	switch {
	case this == nil && (name.ID == "BASE" || m.isParameter(name.ID)):
		return c.fail("module", name.Span, "%s belongs to an instance of %s, and there is none here", name.ID, m.Name)
	case this == nil || name.ID == "instance":
		if self, ok := c.lookup("Self").(*typeRef); ok && recordOf(self.typ, types.Instance) != nil {
			return c.staticMember(self.typ, name, name.Span)
		}
		return c.parameterizedMember(m, name)
	case name.ID == "BASE":
		return c.baseOf(this)
	}
	return c.member(this, name, name.Span)
}

// inheritedFunction returns the function of a module's parent that a bare name means, or nil.
func (c *context) inheritedFunction(name *syntax.Name) typed.Expr {
	if m := c.scope.module; m.parameter != nil && m.parameter.extends != nil {
		if this := c.this(name.Span); this != nil && c.findMethod(this.Type(), name.ID) != nil {
			return c.member(this, name, name.Span)
		}
	}
	return nil
}

// parameterizedMember returns module.name for what concerns instances, and otherwise nil.
func (c *context) parameterizedMember(m *module, name *syntax.Name) typed.Expr {
	d := m.parameter
	_, isMember := m.scope.names[name.ID].(thisMember)
	switch {
	case m.isParameter(name.ID):
		return c.fail("module", name.Span, "%s is a parameter of each instance of %s, not of the module", name.ID, m.Name)
	case name.ID == "instance" || name.ID == "new" && !isMember:
		return c.use(d, nameAt(m.Name, name.Span))
	case !isMember && (d.extends == nil || m.scope.names[name.ID] != nil):
		return nil
	case d.syntax.TypeParams == nil:
		t := c.instantiateType(d, nil, name.Span)
		if f := c.method(t, name.ID); f != nil && f.has("static") && m != c.scope.module {
			return c.fail("name", name.Span, "'%s' is static, so it is private to module %s", name.ID, m.Name)
		} else if inherited := c.findMethod(t, name.ID); f == nil && inherited != nil && inherited.owner != nil {
			t = inherited.owner.typ
		}
		return c.staticMember(t, name, name.Span)
	}
	return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, want types.Type) typed.Expr {
		return c.callGenericModule(d, name, call, want)
	})
}

// callGenericModule calls a function of a module with type parameters, which it finds from THIS or the arguments.
func (c *context) callGenericModule(d *typeDecl, name *syntax.Name, call *syntax.Call, want types.Type) typed.Expr {
	t, args := want, call.Args
	if n := len(args); n > 0 && name.ID != "new" {
		t = objectType(c.peek(args[n-1].Value).Type())
	}
	if n := c.named[t]; n == nil || n.decl != d {
		var params []*syntax.Param
		for _, s := range d.syntax.Body {
			if f, ok := s.(*syntax.FuncDecl); ok && f.Name.ID == name.ID {
				params = f.Params
			}
		}
		t, args = c.inferFrom(d, params, args, call.Span)
	}
	return c.apply(c.staticMember(t, name, name.Span), args, call.Span, want)
}

// thisArgument returns the place of THIS among the arguments of a call, or -1.
func thisArgument(d *funcDecl, args []syntax.Arg, needed bool) int {
	if i := slices.IndexFunc(args, func(arg syntax.Arg) bool { return isName(argumentName(arg), "THIS") }); i >= 0 {
		return i
	}
	positional := len(slices.DeleteFunc(slices.Clone(args), func(arg syntax.Arg) bool { return arg.Name != nil }))
	if params := d.params(); needed || positional > len(params) && !slices.ContainsFunc(params, func(p *syntax.Param) bool { return p.Variadic }) {
		return positional - 1
	}
	return -1
}

// parentModule returns the type of the instance that a module's instance extends, or nil.
func (k *Checker) parentModule(t types.Type) types.Type {
	r := recordOf(t, types.Instance)
	if r == nil {
		return nil
	}
	n := k.link(r)
	if n.decl == nil || n.decl.extends == nil || n.extending {
		return n.parent
	}
	n.extending = true
	c := k.declaring(n.scope, n.origin)
	parent := c.extension(n, c.standIn(r, n.decl.extends.Range())).Type()
	if recordOf(parent, types.Instance) == nil {
		if n.faulty = true; parent != types.Invalid {
			c.errorf("module", n.decl.extends.Range(), "a module extends an instance of another, and this is a %s", parent)
		}
		return nil
	}
	for ancestor := parent; ancestor != nil; ancestor = k.parentModule(ancestor) {
		if ancestor == t {
			c.errorf("cycle", n.decl.extends.Range(), "the module %s extends itself", r)
			return nil
		}
	}
	n.parent = parent
	return parent
}

func (c *context) extension(n *named, this typed.Expr) typed.Expr {
	s := n.scope.child()
	s.bind("THIS", func(*context, source.Span) typed.Expr { return trusted(addr(this)) })
	return c.in(s).value(n.decl.extends, nil)
}

// baseOf returns BASE for an instance. It is worked out anew each time, so an instance holds only its own parameters.
func (c *context) baseOf(this typed.Expr) typed.Expr {
	if c.parentModule(this.Type()) == nil {
		return c.bad(this.Range())
	}
	var s steps
	base := c.extension(c.named[this.Type()], c.once(&s, this))
	return s.then(base)
}

// moduleValue returns a plain module as a value, which holds nothing.
func (c *context) moduleValue(ref *moduleRef) typed.Expr {
	m := ref.module
	if m == nil {
		return c.fail("type", ref.Span, "'%s' is not a Viper module, so it has no value", c.text(ref.Span))
	} else if m.parameter != nil {
		return c.fail("module", ref.Span, "%s has parameters: make an instance with %s.new(…)", m.Name, m.Name)
	} else if m.value == nil {
		m.value = c.anonymous(m.Name, types.Instance, source.Span{}, nil)
		m.value.module = m
	}
	return c.closureOf(m.value, nil, ref.Span)
}

func (k *Checker) moduleFunctionNamed(m *module, name string) *funcDecl {
	if d, ok := m.scope.names[name].(*funcDecl); ok && !isPrivate(d) {
		return d
	}
	return nil
}
