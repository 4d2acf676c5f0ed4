package check

import (
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file keeps the accessors of properties: the methods that assigning and deleting call.

// The decorators of accessors, as decoratorName gives them.
const (
	setterWord  = ".setter"
	deleterWord = ".deleter"
)

type accessorKey struct{ word, property string }

func (c *context) declareAccessor(n *named, d *funcDecl) {
	id := accessorKey{d.accessor, d.name()}
	if earlier := n.accessors[id]; earlier != nil {
		c.errorf("name", d.syntax.Name.Span, "%s already has a method %s", n.typ, d.name()).Note(earlier.syntax.Name.Span, "it was defined here")
		return
	}
	n.accessors[id] = d
	n.order = append(n.order, d)
}

// accessor returns the setter or the deleter of a property, or nil.
func (k *Checker) accessor(t types.Type, word, property string) *funcDecl {
	for _, n := range k.mro(t) {
		if d := n.accessors[accessorKey{word, property}]; d != nil {
			return d
		}
	}
	return nil
}

func (k *Checker) setter(t types.Type, property string) *funcDecl {
	return k.accessor(t, setterWord, property)
}

// deleteProperty checks del x.name.
func (c *context) deleteProperty(out *steps, x *syntax.Attr) {
	owner := c.value(x.X, nil)
	if isBad(owner) {
		return
	}
	t, name := objectType(owner.Type()), x.Name.ID
	if deleter := c.accessor(t, deleterWord, name); deleter != nil {
		c.observe(x.Name, deleter, deleter)
		out.add(eval(c.apply(c.bindMethod(c.object(owner), deleter, x.Span), nil, x.Span, nil)))
	} else if m := c.method(t, name); m != nil && m.property {
		c.errorf("type", x.Span, "the property %s has no deleter", name).Hint("define one with @%s.deleter", name)
	} else {
		c.errorf("type", x.Span, deletable)
	}
}
