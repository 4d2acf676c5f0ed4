package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

func (c *context) resolveBases(n *named) {
	for _, x := range realBases(n.decl.syntax) {
		s := c.spec(x)
		s.typ = s.class()
		t := c.plain(s, x.Range())
		base := c.link(t)
		switch {
		case t == types.Invalid:
		case base != nil && base.stage == linking:
			c.errorf("cycle", x.Range(), "%s inherits from itself", n.typ)
		case base != nil && base.faulty:
			n.faulty = true
			fallthrough
		default:
			c.addBase(n, t, x.Range())
		}
	}
	if r := n.record(); r != nil && r.Kind == types.Class {
		c.linearize(n, r)
		c.decideHeader(n, r)
		for _, base := range r.MRO[1:] {
			c.named[base].heirs = append(c.named[base].heirs, n)
		}
	}
}

func (c *context) addBase(n *named, t types.Type, span source.Span) {
	iface, _ := t.(*types.Interface)
	switch own := n.typ.(type) {
	case *types.Enum:
		if !types.IsInteger(t) {
			c.errorf("declaration", span, "an enum is stored as an integer type, not as %s", t)
			return
		}
		own.Base = t.(types.Basic)
	case *types.Interface:
		if iface == nil {
			c.errorf("declaration", span, "an interface embeds only interfaces, and %s is not one", t)
			return
		}
		own.Embeds, n.interfaces = append(own.Embeds, iface), append(n.interfaces, iface)
	case *types.Record:
		switch base := recordOf(t, types.Class, types.Struct); {
		case iface != nil && (own.Kind == types.Class || own.Kind == types.Renum):
			n.interfaces = append(n.interfaces, iface)
		case own.Kind != types.Class:
			c.errorf("declaration", span, "a %s has no bases", own.Kind).Hint("to embed %s, write its name on a line of the body", t)
		case base == nil || c.named[base] == nil:
			c.errorf("declaration", span, "a class inherits from classes and interfaces, and %s is neither", t)
		case slices.Contains(own.Bases, base):
			c.errorf("declaration", span, "%s is a base of %s twice", base, own)
		default:
			own.Bases, c.named[base].derived = append(own.Bases, base), true
		}
	}
}

// linearize finds the C3 order.
func (c *context) linearize(n *named, r *types.Record) {
	lists := [][]*types.Record{}
	inTails := map[*types.Record]int{}
	for _, base := range r.Bases {
		lists = append(lists, base.MRO)
	}
	lists = append(lists, r.Bases)
	for _, list := range lists {
		for i := 1; i < len(list); i++ {
			inTails[list[i]]++
		}
	}
	for {
		if lists = slices.DeleteFunc(lists, func(l []*types.Record) bool { return len(l) == 0 }); len(lists) == 0 {
			return
		}
		i := slices.IndexFunc(lists, func(l []*types.Record) bool { return inTails[l[0]] <= 0 })
		if i < 0 {
			if i = 0; !c.broken {
				var stuck []string
				for _, list := range lists {
					stuck = append(stuck, list[0].Name)
				}
				slices.Sort(stuck)
				c.errorf("declaration", n.decl.syntax.Name.Span, "cannot order the bases of %s: no C3 order suits %s",
					r, strings.Join(slices.Compact(stuck), " and ")).Hint("a class must come before its own bases, and all lists of bases must agree")
			}
		}
		next := lists[i][0]
		if !slices.Contains(r.MRO, next) {
			r.MRO = append(r.MRO, next)
		}
		for i, list := range lists {
			if list[0] == next {
				if lists[i] = list[1:]; len(list) > 1 {
					inTails[list[1]]--
				}
			}
		}
	}
}

func (c *context) decideHeader(n *named, r *types.Record) {
	for _, m := range n.order {
		if m.has("virtual") && n.novirtual {
			c.errorf("declaration", m.syntax.Name.Span, "a novirtual class cannot have the virtual method %s", m.name())
		}
		r.Virtual = r.Virtual || (m.has("virtual") || m.abstract) && !n.novirtual
	}
	r.Counted = c.isCounted(r)
	r.Virtual = r.Virtual || r.Counted || n.decl.says("virtual") || slices.ContainsFunc(r.Bases, func(b *types.Record) bool { return b.Virtual }) ||
		c.inVirtualFamily(n.decl)
}

// mro returns the types whose members t has, nearest first.
func (k *Checker) mro(t types.Type) []*named {
	n := k.link(t)
	if n == nil {
		return nil
	}
	list := []*named{n}
	if r := n.record(); r != nil {
		for _, base := range r.MRO[1:] {
			list = append(list, k.named[base])
		}
	} else if isInterface(t) {
		seen := map[*types.Interface]bool{}
		var embed func(*named)
		embed = func(n *named) {
			for _, embedded := range n.interfaces {
				if !seen[embedded] {
					seen[embedded], list = true, append(list, k.link(embedded))
					embed(k.link(embedded))
				}
			}
		}
		embed(n)
	}
	return list
}

// method finds a method of t.
func (k *Checker) method(t types.Type, name string) *funcDecl {
	n := k.link(t)
	switch {
	case n == nil:
		return nil
	case n.module != nil:
		return k.moduleFunctionNamed(n.module, name)
	case n.hidesInherited(name):
		return n.methods[name]
	case n.methods[name] != nil || len(n.interfaces) == 0 && (n.record() == nil || len(n.record().MRO) == 1):
		return n.methods[name]
	}
	return firstMethod(k.mro(t)[1:], name)
}

// firstMethod finds a method that is inherited from one of a list of types.
func firstMethod(bases []*named, name string) *funcDecl {
	for _, base := range bases {
		if m := base.methods[name]; m != nil && !m.has("static") {
			return m
		}
		if base.hidesInherited(name) {
			break
		}
	}
	return nil
}

// allMethods lists the methods of t, its own first.
func (k *Checker) allMethods(t types.Type) []*funcDecl {
	var list []*funcDecl
	seen := map[string]bool{}
	for i, n := range k.mro(t) {
		order := n.order
		if n.module != nil {
			order = slices.DeleteFunc(slices.Clone(n.module.funcs), func(f *funcDecl) bool { return isPrivate(f) })
		}
		for _, m := range order {
			if !seen[m.name()] && m.accessor == "" && (i == 0 || !m.has("static")) {
				seen[m.name()], list = true, append(list, m)
			}
		}
	}
	if parent := k.parentModule(t); parent != nil {
		list = append(list, slices.DeleteFunc(k.allMethods(parent), func(m *funcDecl) bool { return seen[m.name()] || !m.takesSelf() })...)
	}
	return list
}

// defaultMethod finds the interface, among those that t lists or is bounded by, that has a default for a method.
func (c *context) defaultMethod(t types.Type, name string) *types.Interface {
	var candidates []*types.Interface
	for _, n := range c.mro(t) {
		candidates = append(candidates, n.interfaces...)
	}
	for s := c.scope; s != nil; s = s.parent {
		for _, b := range s.bounds {
			if b.typ == t {
				candidates = append(candidates, b.iface)
			}
		}
	}
	for _, iface := range candidates {
		if c.method(iface, name) != nil {
			return iface
		}
	}
	return nil
}

func isConstructor(name string) bool { return name == "__init__" || name == "__new__" }

// validateClass checks what a class promises: its overrides, and the interfaces that it lists.
func (c *context) validateClass(n *named) {
	bases := c.mro(n.typ)[1:]
	for _, m := range n.order {
		if m.name() == "__del__" || isConstructor(m.name()) || !m.takesSelf() || m.accessor != "" {
			continue
		}
		if base := firstMethod(bases, m.name()); base != nil && base.takesSelf() {
			c.validateOverride(n, m, base, pick(m.isBorrowed(), n.decl.syntax.Name, m.syntax.Name).Span)
		}
	}
	c.checkHiding(n, bases)
	c.warnOfUndispatched(n)
	if r := n.record(); r != nil && len(r.Bases) > 1 {
		for _, base := range r.Bases {
			for _, hidden := range c.allMethods(base) {
				if m := c.method(r, hidden.name()); m != nil && m != hidden && m.owner != n && hidden.dispatched() && m.takesSelf() {
					c.validateOverride(n, m, hidden, n.decl.syntax.Name.Span)
				}
			}
		}
	}
	abstract := c.abstractMethods(n.typ) != nil
	for _, iface := range n.interfaces {
		if why := c.unsatisfied(n.typ, iface, iface); why != nil && n.record() != nil && !n.faulty && c.unsatisfied(n.typ, iface, n.typ) != nil {
			if !abstract && !n.novirtual || !n.derived {
				d := c.errorf("interface", n.decl.syntax.Name.Span, "%s does not satisfy %s: %s", n.typ, iface, strings.Join(why, "; "))
				c.mendUnsatisfied(d, n.typ, iface)
			}
		}
	}
}

func (c *context) validateOverride(n *named, m, base *funcDecl, span source.Span) {
	owner := base.owner.record()
	switch {
	case owner == nil: // an interface may repeat what it embeds
	case !owner.Virtual && !base.owner.novirtual && !base.has("novirtual") && owner.Module != n.record().Module:
		d := c.errorf("override", span, "%s overrides a method of %s, a plain class from module %s", m.name(), owner, owner.Module)
		d.Hint("declare it 'virtual class %s' to dispatch on the object, or 'novirtual class %s' to bind to the static type", owner, owner)
		if c.scope.module.isPythons { // where only the first is meant
			c.mendVirtual(d, base.owner.decl)
		}
		return
	case !owner.Virtual && !base.owner.novirtual && !base.has("novirtual") && !n.novirtual && isOverridable(m.syntax) && isOverridable(base.syntax) && m.owner == n:
		c.errorf("override", span, "%s overrides a method of %s, a plain class that cannot see this one from where it is declared", m.name(), owner).
			Hint("declare it 'virtual class %s' to dispatch on the object, or 'novirtual class %s' to bind to the static type", owner, owner)
		return
	case !base.dispatched():
		return
	}
	if m.isGeneric() || base.isGeneric() {
		if len(m.syntax.TypeParams) != len(base.syntax.TypeParams) {
			c.errorf("override", span, "%s must have as many type parameters as the method of %s that it overrides", m.name(), base.owner.typ)
		}
		return
	}
	have, want := c.instantiate(m, n.typ, nil, nil, span), c.instantiate(base, base.owner.typ, nil, nil, span)
	for i, p := range m.params() {
		if j := slices.IndexFunc(base.params(), func(q *syntax.Param) bool { return p.Name != nil && q.Name != nil && q.Name.ID == p.Name.ID }); j >= 0 && j != i {
			c.warnf("python", p.Span, "%s has another place in the method that this overrides, and a call through %s passes arguments by place", p.Name.ID, base.owner.typ)
			break
		}
	}
	if have == nil || want == nil || have.hasInvalidType() || want.hasInvalidType() {
		return
	}
	if !c.sameSignature(have, want) || m.property != base.property {
		d := c.errorf("override", span, "%s.%s does not match the method that it overrides: it is %s, and %s has %s",
			m.owner.typ, m.name(), have.signature(), base.owner.typ, want.signature()).Note(base.syntax.Name.Span, "the overridden method is here")
		c.mendSignature(d, have, want)
	}
}

func (k *Checker) abstractMethods(t types.Type) []string {
	var names []string
	if slices.ContainsFunc(k.mro(t), func(n *named) bool { return slices.ContainsFunc(n.order, func(m *funcDecl) bool { return m.abstract }) }) {
		for _, m := range k.allMethods(t) {
			if m.abstract {
				names = append(names, m.name())
			}
		}
	}
	return names
}
