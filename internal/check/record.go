package check

import (
	"slices"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file makes records from the values of their fields, and from defaults.

// fromFields checks the constructor that takes a record's fields. They are evaluated in the order written.
func (c *context) fromFields(r *types.Record, args []syntax.Arg, span source.Span) typed.Expr {
	paths := c.positionalFields(r)
	var items []typed.Item
	given := map[*types.Field]bool{}
	next, failed := 0, false
	for _, arg := range args {
		var path []*types.Field
		var e typed.Expr
		if arg.Name != nil {
			if path = c.fieldTable(r)[arg.Name.ID]; path == nil {
				c.noMember(r, arg.Name)
				return c.abandon(args, span)
			}
			c.observeField(arg.Name, r, path[len(path)-1])
			if c.constructorOmits(r, path[len(path)-1]) {
				c.errorf("call", arg.Name.Span, "the constructor of %s does not take the field %s", r, arg.Name.ID)
				return c.abandon(args, span)
			}
		} else if next < len(paths) {
			path = paths[next]
		} else {
			if n := c.named[r]; n == nil || !n.faulty {
				c.errorf("call", arg.Value.Range(), "too many arguments: %s has only %s", r, plural(len(paths), "field"))
			}
			return c.abandon(args, span)
		}
		e = c.expr(arg.Value, path[len(path)-1].Type)
		if i := slices.IndexFunc(path, func(f *types.Field) bool { return f.Embedded && !f.Base && f.Type == e.Type() }); i >= 0 {
			path = path[:i+1]
		}
		f := path[len(path)-1]
		for arg.Name == nil && next < len(paths) && (slices.Contains(paths[next], f) || sharesUnion(paths[next], path)) {
			next++
		}
		if given[f] || r.Kind == types.Union && len(items) > 0 && !given[path[0]] {
			return c.fail("call", arg.Value.Range(), "the storage of the field %s of %s is given twice", f.Name, r)
		}
		for _, outer := range path {
			given[outer] = outer == f || outer.Embedded
		}
		e = c.owned(c.convertField(e, f))
		items, failed = append(items, typed.Item{Field: c.flattened(r, path), Value: e}), failed || isBad(e)
	}
	if failed {
		return c.bad(span)
	}
	return c.settled(&typed.Composite{Node: at(r, span), Items: append(items, c.defaultItems(r, r, nil, given, span)...)})
}

// sharesUnion reports whether two fields are alternatives in an embedded union.
func sharesUnion(a, b []*types.Field) bool {
	for i := range min(len(a), len(b)) - 1 {
		if a[i] == b[i] && a[i+1] != b[i+1] && recordOf(a[i].Type, types.Union) != nil {
			return true
		}
	}
	return false
}

// settled makes a constant instance of a module static, so that an interface value may refer to it anywhere.
func (c *context) settled(e *typed.Composite) typed.Expr {
	if slices.ContainsFunc(e.Items, func(item typed.Item) bool { return isBad(item.Value) }) {
		return c.bad(e.Span)
	} else if recordOf(e.T, types.Instance, types.Closure) != nil && typed.IsConstant(e) && !c.Lifecycle(e.T).Drops {
		return &typed.Static{Node: e.Node, X: e}
	}
	return e
}

// flattened returns the field that a path leads to, at its offset in the outermost record.
func (c *context) flattened(r *types.Record, path []*types.Field) *types.Field {
	if len(path) == 1 {
		return path[0]
	}
	c.place(r)
	f := *path[len(path)-1]
	for _, outer := range path[:len(path)-1] {
		f.Offset += outer.Offset
	}
	return &f
}

// defaultItems returns what the fields that were not given start as, where that is not all zero bytes.
func (c *context) defaultItems(whole, r *types.Record, outer []*types.Field, given map[*types.Field]bool, span source.Span) []typed.Item {
	var items []typed.Item
	fields := c.fields(r)
	if r.Kind == types.Union && slices.ContainsFunc(fields, func(f *types.Field) bool { return given[f] }) {
		return nil
	}
	for _, f := range fields {
		path := append(slices.Clip(outer), f)
		switch value := c.defaultOf(r, f); {
		case given[f] && f.Embedded && slices.ContainsFunc(recordOf(f.Type).Fields, func(inner *types.Field) bool { return given[inner] }):
			items = append(items, c.defaultItems(whole, recordOf(f.Type), path, given, span)...)
		case given[f]:
		case value != nil:
			items = append(items, typed.Item{Field: c.flattened(whole, path), Value: c.guarded(f.Declared(), span, func() typed.Expr { return value(c, span) })})
		case given != nil && c.rulesOf(f).Required:
			items = append(items, typed.Item{Field: f, Value: c.fail("call", span, "%s needs an argument for %s", whole, f.Name)})
		case given != nil && f.Base && c.named[f.Type].decl.syntax.Traits != nil:
			items = append(items, c.defaultItems(whole, recordOf(f.Type), path, given, span)...)
		case r.Kind == types.Instance:
			items = append(items, typed.Item{Field: f, Value: c.fail("call", span, "an instance of %s needs an argument for %s", r, f.Name)})
		case r.Kind != types.Union && c.Lifecycle(f.Type).Prepared:
			items = append(items, typed.Item{Field: c.flattened(whole, path), Value: c.guarded(f.Declared(), span, func() typed.Expr { return c.zeroValue(f.Type, span) })})
		}
		if r.Kind == types.Union && items != nil {
			break
		}
	}
	return items
}

// defaultOf returns how to check the default of a field of r, or nil if it has none.
func (k *Checker) defaultOf(r *types.Record, f *types.Field) func(*context, source.Span) typed.Expr {
	for _, class := range append([]*types.Record{r}, r.MRO...) {
		if n := k.named[class]; n != nil && n.defaults[f.Declared()] != nil {
			return n.defaults[f.Declared()]
		}
	}
	return nil
}

// zeroValue returns what a variable without a value starts as: zero, with field defaults.
func (c *context) zeroValue(t types.Type, span source.Span) typed.Expr {
	switch t := t.(type) {
	case *types.Record:
		if t.Kind == types.Instance {
			return &typed.Composite{Node: at(t, span)}
		}
		held := t
		c.fields(t)
		if zeroVariant(t) != nil && c.place(t) {
			held = zeroVariant(t).Payload
		}
		return c.settled(&typed.Composite{Node: at(t, span), Items: c.defaultItems(held, held, nil, nil, span)})
	case types.Array:
		return c.arrayOf(nil, t, span)
	}
	switch {
	case t == types.Invalid || isHole(t):
		return c.bad(span)
	case types.IsAggregate(t):
		return &typed.Composite{Node: at(t, span)}
	case types.IsFloat(t):
		return floatConst(0, t, span)
	}
	return null(t, span)
}
