package resolve

// This file has the second pass, which gives each occurrence its binding, and the third, which sums them up.

// meaning is an entry in a scope's table of names.
type meaning struct {
	binding *Binding
	scope   *Scope // whose table it is in
	since   int    // the index of the occurrence that put it there
	depth   int    // the name is free in the scopes that are deeper than this
}

// outside is the depth of an Undefined name, which is free even at the top.
const outside = -1

type binder struct {
	top       *Scope
	stacks    map[string][]meaning // of the scopes around this point, innermost last
	undefined map[string]*Binding
}

func bind(top *Scope) {
	b := &binder{top: top, stacks: map[string][]meaning{}, undefined: map[string]*Binding{}}
	b.scope(top)
}

func (b *binder) scope(s *Scope) {
	b.region(&s.header)
	b.region(&s.body)
	for name := range s.names {
		b.pop(name, s)
	}
}

// region binds the names of a region, and then those of the scopes in it. Declarations go before assignments,
// since they decide what an assignment or a pattern does wherever they stand.
func (b *binder) region(r *region) {
	for _, o := range r.occurrences {
		switch o.role {
		case declares:
			b.define(o)
		case saysGlobal, saysNonlocal:
			b.redirect(o)
		}
	}
	for _, o := range r.occurrences {
		if o.role == matches {
			o.role = b.roleInPattern(o)
		}
		if o.role == mayAssign {
			o.role = assigns
			if b.find(o).binding.Kind != Undefined {
				o.role = uses
			}
		}
		if o.role == assigns && !b.assignsAroundLoop(o) {
			b.define(o)
		}
	}
	for _, o := range r.occurrences {
		m := b.find(o)
		o.binding = m.binding
		o.depth = m.depth
	}
	for _, inner := range r.scopes {
		b.scope(inner)
	}
}

// define makes a binding, unless the name has a meaning in its scope already.
func (b *binder) define(o *occurrence) {
	if _, known := o.scope.names[o.Name.ID]; !known {
		b.enter(o, &Binding{Name: o.Name.ID, Kind: o.Kind, Scope: o.scope}, o.scope.depth)
	}
}

// redirect makes a name mean the outer one that a global or nonlocal statement asks for.
func (b *binder) redirect(o *occurrence) {
	name := o.Name.ID
	_, known := o.scope.names[name]
	if known || o.scope == b.top {
		return
	}
	if o.role == saysNonlocal {
		outer := b.innermost(name)
		b.enter(o, outer.binding, outer.depth)
		return
	}
	global := b.top.names[name].binding
	if global == nil {
		global = b.undefinedName(name)
	}
	b.enter(o, global, o.scope.depth)
}

// enter adds a name to the table of its scope and, unless it is hidden from the scopes inside, to its stack.
func (b *binder) enter(o *occurrence, binding *Binding, depth int) {
	s, name := o.scope, o.Name.ID
	m := meaning{binding: binding, scope: s, since: o.index, depth: depth}
	if s.names == nil {
		s.names = map[string]meaning{}
	}
	s.names[name] = m
	if !binding.isMember() {
		b.stacks[name] = append(b.stacks[name], m)
	}
}

// pop takes off a name's stack what s put there.
func (b *binder) pop(name string, s *Scope) {
	stack := b.stacks[name]
	last := len(stack) - 1
	if last >= 0 && stack[last].scope == s {
		b.stacks[name] = stack[:last]
	}
}

// roleInPattern says whether a bare name in a pattern is compared with the subject, or captures it.
func (b *binder) roleInPattern(o *occurrence) role {
	switch b.find(o).binding.Kind {
	case Constant, Typedef, Module, Import:
		return uses
	}
	return assigns
}

// assignsAroundLoop reports whether o is in a comptime for, and assigns what its function bound before that loop.
func (b *binder) assignsAroundLoop(o *occurrence) bool {
	if o.scope.Kind != UnrolledScope {
		return false
	}
	m := b.innermost(o.Name.ID)
	isSameFunction := m.scope != nil && m.scope.home == o.scope.home
	return isSameFunction && m.since < o.index
}

// find returns what an occurrence means. The members of a type are on no stack, so it looks for them first.
func (b *binder) find(o *occurrence) meaning {
	name := o.Name.ID
	if m, ok := o.scope.names[name]; ok {
		return m
	}
	if o.inHeader {
		if m, ok := o.scope.Parent.names[name]; ok {
			return m
		}
	}
	return b.innermost(name)
}

func (b *binder) innermost(name string) meaning {
	if stack := b.stacks[name]; len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return meaning{binding: b.undefinedName(name), depth: outside}
}

// undefinedName returns the one binding of a name wherever the tree does not bind it.
func (b *binder) undefinedName(name string) *Binding {
	if b.undefined[name] == nil {
		b.undefined[name] = &Binding{Name: name, Kind: Undefined}
	}
	return b.undefined[name]
}

// summarize records in the bindings and the scopes what the occurrences do.
func summarize(tree *resolution) {
	for _, o := range tree.occurrences {
		switch o.role {
		case takesAddress:
			o.binding.AddressTaken = true
		case saysGlobal, saysNonlocal:
			o.binding.AssignedElsewhere = true
		case declares:
			o.recordSite()
		case assigns:
			o.recordSite()
			o.recordAssignment()
		}
		if o.captures() {
			o.binding.Captured = true
		}
	}
}

func (o *occurrence) recordSite() {
	if o.binding.Scope == o.scope {
		o.binding.Sites = append(o.binding.Sites, &o.Site)
		o.scope.Sites = append(o.scope.Sites, &o.Site)
	}
}

func (o *occurrence) recordAssignment() {
	home := o.scope.home
	if home.assigned == nil {
		home.assigned = map[string]bool{}
	}
	home.assigned[o.Name.ID] = true
}

// captures reports whether o names a local of another function than the one that evaluates o.
func (o *occurrence) captures() bool {
	owner := o.binding.Scope
	isLocal := owner != nil && owner.Kind != FileScope && owner.Kind != TypeScope
	if !isLocal || owner == o.scope {
		return false
	}
	user := o.scope
	if o.inHeader {
		user = user.Parent
	}
	return user.frame != owner.frame
}
