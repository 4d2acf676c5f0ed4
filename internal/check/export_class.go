package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file chooses the members of an export class that other languages see, and gives each its bridge.

// classExport is an exported class whose bridges are being written.
type classExport struct {
	*context
	ExportedClass
	program *Program
	span    source.Span
}

// lifecycleMethods are called by the compiler, and not by a class's users.
var lifecycleMethods = []string{"__new__", "__init__", "__post_init__", "__del__", "__copy__"}

// isPublic follows Python: an underscore hides a member, unless it is a dunder.
func isPublic(name string) bool {
	isDunder := strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	return !strings.HasPrefix(name, "_") || isDunder && !slices.Contains(lifecycleMethods, name)
}

func (c *context) exportClass(program *Program, d *typeDecl) {
	span := d.syntax.Name.Span
	n := d.instances[key{}]
	if d.syntax.TypeParams != nil {
		c.leaveOut(d.syntax.Name, "it is generic")
	}
	if n == nil || n.faulty {
		return
	}
	x := &classExport{context: c, program: program, span: span}
	x.Type, x.Value = n.record(), c.impliedHandle(spec{typ: n.typ}, span).typ
	x.Doc, _ = syntax.Docstring(d.syntax.Body)
	x.addConstructor()
	x.Drop = c.guardedEntry(program, x.symbol("drop"), span, func(c *context, frame typed.Expr) steps {
		return steps{eval(c.apply(c.libraryInstance("_bridge", "drop", span, x.Value), arguments(frame), span, nil))}
	})
	for _, path := range c.flatFields(x.Type) {
		x.addField(path[len(path)-1])
	}
	for _, m := range c.allMethods(x.Type) {
		x.addMethod(m)
	}
	program.Classes = append(program.Classes, x.ExportedClass)
}

func (c *context) leaveOut(name *syntax.Name, why string) {
	c.warnf("export", name.Span, "the bindings leave out %s, since %s", name.ID, why).
		Hint("if that is as it should be, start its name with an underscore")
}

// symbol starts with the length of the class's name, so that no other class or function can have it.
func (x *classExport) symbol(member string) string {
	return fmt.Sprintf("%d%s_%s", len(x.Type.Name), x.Type.Name, member)
}

// crossable returns a method's instance, or nil if it can have no bridge.
func (x *classExport) crossable(m *funcDecl) *function {
	f, why := x.signatureOf(m, x.Type, x.span), "it is generic"
	if f != nil {
		why = x.whyNoBridge(f)
	}
	if why != "" && !m.scope.module.Library {
		x.leaveOut(m.syntax.Name, why)
	}
	if why != "" || f.Broken {
		return nil
	}
	return f
}

func (x *classExport) addConstructor() {
	if x.abstractMethods(x.Type) != nil || x.method(x.Type, "__new__") != nil {
		return
	}
	p := passage{symbol: x.symbol("new"), span: x.span, result: x.Value}
	p.call = func(c *context, _ typed.Expr, args []syntax.Arg) typed.Expr { return c.construct(x.Type, args, x.span) }
	if init := x.method(x.Type, "__init__"); init == nil {
		p.params = x.fieldParams()
	} else if f := x.crossable(init); f != nil {
		p.params = x.passedParams(f)
	} else {
		return
	}
	x.New = x.bridge(x.program, p)
}

// fieldParams returns the parameters of the constructor that takes a class's fields.
func (x *classExport) fieldParams() (params []passedParam) {
	needsNone := x.quietly(func() { x.construct(x.Type, nil, x.span) })
	for _, path := range x.flatFields(x.Type) {
		field := path[len(path)-1]
		if !x.isOffered(field) || x.constructorOmits(x.Type, field) {
			continue
		}
		param := passedParam{name: field.Name, typ: field.Type, keywordOnly: x.omits(field, "place")}
		if value := x.named[x.fieldOwner(x.Type, field)].defaults[field.Declared()]; value != nil {
			param.fallback = func(c *context) typed.Expr { return value(c, field.Span) }
		} else if needsNone {
			param.fallback = func(c *context) typed.Expr { return c.zeroValue(field.Type, field.Span) }
		}
		params = append(params, param)
	}
	return params
}

func (x *classExport) isOffered(field *types.Field) bool {
	return isPublic(field.Name) && x.canCross(field.Type) && x.Lifecycle(field.Type).Copyable && !heldArray(field.Type)
}

func (x *classExport) addField(field *types.Field) {
	if !isPublic(field.Name) {
		return
	}
	if !x.isOffered(field) {
		x.leaveOut(nameAt(field.Name, field.Span), "it is an array, a handle or something that cannot be copied")
		return
	}
	property := ExportedProperty{Name: field.Name}
	property.Get = x.bridge(x.program, passage{
		symbol: x.symbol("get_" + field.Name), span: field.Span, self: x.Value, result: field.Type, call: readMember(field.Name, field.Span),
	})
	// A str or a slice would go on pointing into what the caller has freed.
	isBorrowed := x.Lifecycle(field.Type).Borrows
	set := x.setterPassage(field.Name, field.Span)
	set.params = []passedParam{{name: "value", typ: field.Type}}
	trial := func() { set.call(x.context, x.standIn(x.Type, x.span), arguments(x.standIn(field.Type, x.span))) }
	if !isBorrowed && x.quietly(trial) {
		property.Set = x.bridge(x.program, set)
	}
	x.Properties = append(x.Properties, property)
}

func readMember(name string, span source.Span) func(*context, typed.Expr, []syntax.Arg) typed.Expr {
	return func(c *context, self typed.Expr, _ []syntax.Arg) typed.Expr {
		return c.member(self, nameAt(name, span), span)
	}
}

// setterPassage assigns to a field or a property.
func (x *classExport) setterPassage(name string, span source.Span) passage {
	assign := func(c *context, self typed.Expr, args []syntax.Arg) typed.Expr {
		var s steps
		member := &syntax.Attr{ExprNode: syntax.ExprNode{Span: span}, X: ready(self), Name: nameAt(name, span)}
		c.assignMember(&s, member, args[0].Value)
		return s.done(span)
	}
	return passage{symbol: x.symbol("set_" + name), span: span, self: x.Value, result: types.Void, call: assign}
}

func (x *classExport) addMethod(m *funcDecl) {
	if !isPublic(m.name()) || m.has("static") {
		return
	}
	f := x.crossable(m)
	if f == nil {
		return
	}
	name, span := m.name(), m.syntax.Name.Span
	doc, _ := syntax.Docstring(m.syntax.Body)
	if m.property {
		x.addProperty(f, ExportedProperty{Name: name, Doc: doc})
		return
	}
	p := passage{symbol: x.symbol("call_" + name)}
	if m.takesSelf() {
		p.self = x.Value
	}
	p.call = func(c *context, self typed.Expr, args []syntax.Arg) typed.Expr {
		if self == nil {
			self = typeAt(x.Type, span)
		}
		return c.apply(c.member(self, nameAt(name, span), span), args, span, nil)
	}
	x.Methods = append(x.Methods, ExportedMethod{Name: name, Doc: doc, IsStatic: !m.takesSelf(), Bridge: x.functionBridge(x.program, f, p)})
}

func (x *classExport) addProperty(getter *function, property ExportedProperty) {
	span := getter.decl.syntax.Name.Span
	get := passage{symbol: x.symbol("get_" + property.Name), self: x.Value, call: readMember(property.Name, span)}
	property.Get = x.functionBridge(x.program, getter, get)
	if setter := x.setter(x.Type, property.Name); setter != nil {
		if f := x.crossable(setter); f != nil {
			property.Set = x.functionBridge(x.program, f, x.setterPassage(property.Name, span))
		}
	}
	x.Properties = append(x.Properties, property)
}
