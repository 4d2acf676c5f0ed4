package check

import (
	"maps"
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file warns of a dunder that only a subclass defines, where a base cannot dispatch to it. It takes two facts,
// which turn up in any order: an operation on the base would have used the dunder, and an object of the subclass may be
// referred to as the base.

// undispatched holds those facts for one class.
type undispatched struct {
	heirs  []*named
	missed map[string]source.Span // the dunders that it lacks, and an operation that would use each
	copied source.Span            // where an object that may be of a subclass is copied as one of it
	upcast bool                   // a reference to it is converted to one to a base
}

// noteUndispatched records an operation on an object of type t that would use some dunders, if a subclass had them.
func (c *context) noteUndispatched(t types.Type, span source.Span, names ...string) {
	n := c.named[t]
	if !types.IsClass(t) || n == nil || n.novirtual || isLibrarys(t) {
		return
	}
	for _, name := range names {
		if _, known := n.missed[name]; known || c.method(t, name) != nil {
			continue
		}
		if n.missed == nil {
			n.missed = map[string]source.Span{}
		}
		n.missed[name] = c.usersSpan(span)
		c.warnOfHeirs(n)
	}
}

// noteReference records that a pointer to an object becomes a reference to a class, which may be one of its bases.
func (c *context) noteReference(pointer typed.Expr, class types.Type) {
	n := c.named[elemOf(pointer.Type())]
	if n == nil || !types.IsClass(n.typ) || isLibrarys(n.typ) {
		return
	}
	if n.typ != class && !n.upcast {
		n.upcast = true
		c.warnOfHeirs(n)
	}
}

// usesSelfWhole reports whether a method of a class uses self other than to name a member. That object may be part
// of any subclass.
func usesSelfWhole(n *named) bool {
	return !n.novirtual && slices.ContainsFunc(n.order, func(m *funcDecl) (uses bool) {
		if !m.takesSelf() || len(m.syntax.Params) == 0 || m.syntax.Params[0].Name == nil {
			return false
		}
		self := m.syntax.Params[0].Name.ID
		syntax.Inspect(&syntax.Defer{Body: m.syntax.Body}, func(node syntax.Node) bool {
			if attr, ok := node.(*syntax.Attr); ok && isName(attr.X, self) {
				return false
			}
			name, _ := node.(*syntax.Name)
			uses = uses || name != nil && name.ID == self
			return !uses
		})
		return uses
	})
}

func (k *Checker) warnOfHeirs(n *named) {
	k.warnOfUndispatched(n)
	for _, heir := range n.heirs {
		k.warnOfUndispatched(heir)
	}
}

// warnOfUndispatched reports the dunders of a class that an operation on one of its bases misses.
func (k *Checker) warnOfUndispatched(n *named) {
	k.warnOfSlicing(n)
	order := k.mro(n.typ)
	mayBeSeenAsBase := func(class *named) bool { return class.upcast || class != n && usesSelfWhole(class) }
	for _, base := range order[1:] {
		for _, name := range slices.Sorted(maps.Keys(base.missed)) {
			if !k.offers(n.typ, name) || !slices.ContainsFunc(order, mayBeSeenAsBase) {
				continue
			}
			m := k.method(n.typ, name)
			d := k.warnOnce(k.keyOf(m), m.syntax.Name.Span, "%s.%s is not called through the base %s, where Python would call it", m.owner.typ, name, base.typ)
			d.Note(base.missed[name], "here an object of class %s is treated as its base", n.typ)
			if isDynamic(base.typ) {
				d.Hint("define %s in %s too", name, base.typ)
			} else {
				d.Hint("declare it 'virtual class %s', which adds a header", base.typ)
			}
		}
	}
}
