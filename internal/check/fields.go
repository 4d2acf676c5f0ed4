package check

import (
	"fmt"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// fields returns the fields of a record. While they are being found, it returns those found so far.
func (k *Checker) fields(r *types.Record) []*types.Field {
	n := k.link(r)
	if n == nil || n.stage != linked {
		return r.Fields
	}
	if base := k.baseOnTrial(r); base != nil {
		n.stage, base.waiting = listing, append(base.waiting, n)
		return r.Fields
	}
	n.stage = listing
	c := k.declaring(n.scope, n.origin)
	c.inheritFields(n, r)
	if r.Kind == types.Renum {
		c.variants(n, r)
	} else {
		own := len(r.Fields)
		c.declareFields(n, r, n.body)
		if r.Kind == types.Class {
			c.inferFields(n, r)
		}
		alignBitFields(k, r, r.Fields[own:])
	}
	n.stage, n.faulty = complete, n.faulty || c.broken
	delete(k.memo.members, r)
	return r.Fields
}

// inheritFields lays the bases out first. A virtual base's fields are taken one by one, and only once.
func (c *context) inheritFields(n *named, r *types.Record) {
	span := n.decl.syntax.Name.Span
	have := map[*types.Field]bool{}
	whole := map[*types.Record]bool{}
	for _, base := range r.Bases {
		inherited := c.fields(base)
		if c.named[base].stage == listing {
			c.errorf("cycle", span, "the fields of %s are needed to infer those of its base %s", r, base).Hint("declare the fields of %s in its body", base)
		}
		n.faulty = n.faulty || c.named[base].faulty
		if !base.Virtual {
			inherited = []*types.Field{{Name: base.Name, Type: base, Span: span, Embedded: true, Base: true}}
		}
		for _, f := range inherited {
			if have[f.Declared()] {
				continue
			}
			have[f.Declared()] = true
			if f.Base && !c.onlyOnce(r, f.Type.(*types.Record), whole, span) {
				continue
			}
			if base.Virtual {
				field := *f
				field.Origin, field.Packed = f.Declared(), f.Packed || base.Packed
				f = &field
			}
			c.addField(r, f, span)
		}
		r.Aligned = max(r.Aligned, base.Aligned)
	}
}

// onlyOnce notes the classes that a base without a header holds, and reports whether to store it.
func (c *context) onlyOnce(r, base *types.Record, whole map[*types.Record]bool, span source.Span) bool {
	repeated := whole[base]
	for _, inner := range base.MRO {
		if whole[inner] && len(c.flatFields(inner)) > 0 {
			c.errorf("declaration", span, "%s reaches its base %s twice, and cannot store its fields once", r, inner).
				Hint("declare it 'virtual class %s'", inner)
			return false
		}
		whole[inner] = true
	}
	return !repeated
}

// alignBitFields starts a virtual class's own fields at a boundary, so that its bit-fields take the same bits
// of their bytes in every class that inherits them.
func alignBitFields(k *Checker, r *types.Record, own []*types.Field) {
	for _, f := range own {
		if f.BitField && r.Virtual {
			own[0].Aligned = max(own[0].Aligned, layout.Align(k.Target, f.Type))
		}
	}
}

func (c *context) addField(r *types.Record, f *types.Field, span source.Span) {
	if !f.Embedded && c.isNewField(r, f) {
		r.Fields = append(r.Fields, f)
		return
	}
	names := []*types.Field{f}
	if f.Embedded && len(r.Fields) > 0 {
		names = nil
		for _, path := range c.flatFields(f.Type.(*types.Record)) {
			names = append(names, path[len(path)-1])
		}
	}
	for _, g := range names {
		if path := c.fieldTable(r)[g.Name]; path != nil && g.Name != "_" && !path[len(path)-1].Embedded {
			earlier := path[len(path)-1]
			d := c.errorf("declaration", span, "%s has two fields named %s", r, g.Name)
			if first, second := c.fieldOwner(r, earlier), c.fieldOwner(r, g); first != second {
				d.Message += fmt.Sprintf(", from %s and from %s", first, second)
			}
			d.Note(earlier.Span, "the first is declared here")
			return
		}
	}
	c.enterField(c.fieldTable(r), nil, f)
	r.Fields = append(r.Fields, f)
}

// fewFields is the count up to which searching a record's fields costs less than keeping a table of them.
const fewFields = 8

// isNewField reports whether a small record without a table plainly lacks a field of f's name.
func (k *Checker) isNewField(r *types.Record, f *types.Field) bool {
	return len(r.Fields) < fewFields && k.memo.members[r] == nil && !slices.ContainsFunc(r.Fields, func(g *types.Field) bool { return g.Embedded || g.Name == f.Name })
}

// fieldOwner returns the class, among r and its bases, that declares a field.
func (k *Checker) fieldOwner(r *types.Record, f *types.Field) *types.Record {
	for _, base := range r.MRO {
		if slices.Contains(base.Fields, f.Declared()) {
			return base
		}
	}
	return r
}

// fieldTable returns the path to each field of a record, through the records that it embeds.
func (k *Checker) fieldTable(r *types.Record) map[string][]*types.Field {
	fields := k.fields(r)
	if k.memo.members[r] == nil {
		table := make(map[string][]*types.Field, len(fields))
		for _, f := range fields {
			k.enterField(table, nil, f)
		}
		k.memo.members[r] = table
	}
	return k.memo.members[r]
}

func (k *Checker) enterField(table map[string][]*types.Field, outer []*types.Field, f *types.Field) {
	path := append(slices.Clip(outer), f)
	if earlier := table[f.Name]; f.Name != "_" && f.Name != "" && !f.Base && (earlier == nil || earlier[len(earlier)-1].Embedded) {
		table[f.Name] = path
	}
	if f.Embedded {
		for _, inner := range k.fields(f.Type.(*types.Record)) {
			k.enterField(table, path, inner)
		}
	}
}

// flatFields lists the paths to a record's named fields, in order.
func (k *Checker) flatFields(r *types.Record) [][]*types.Field {
	var paths [][]*types.Field
	var walk func(r *types.Record, outer []*types.Field)
	walk = func(r *types.Record, outer []*types.Field) {
		for _, f := range k.fields(r) {
			if path := append(outer, f); f.Embedded {
				walk(f.Type.(*types.Record), path)
			} else if f.Name != "_" && f.Name != "" {
				paths = append(paths, slices.Clone(path))
			}
		}
	}
	walk(r, nil)
	return paths
}

func (c *context) declareFields(n *named, r *types.Record, body []syntax.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.AnnAssign:
			if name, ok := s.Target.(*syntax.Name); ok && s.Prefixes == nil {
				c.declareField(n, r, name, s)
				continue
			}
		case *syntax.ExprStmt:
			if call, ok := s.X.(*syntax.Call); ok && isName(call.Fun, "static_assert") {
				if r.Library { // which is never checked whole
					c.expr(call, nil)
				}
				continue // the user's is checked with the class, when its layout is known
			}
			c.embed(r, s.X)
			continue
		}
		c.errorf("declaration", s.Range(), "expected a field, as in 'name: type', in the body of %s", r)
	}
	for i, f := range r.Fields {
		if array, ok := f.Type.(types.Array); ok && array.Len == types.Flexible && i < len(r.Fields)-1 && r.Kind != types.Union {
			c.errorf("declaration", f.Span, "%s has no length, so it must be the last field", f.Name)
		}
	}
}

func (c *context) embed(r *types.Record, x syntax.Expr) {
	t := c.sized(c.typ(x), x.Range())
	inner := recordOf(t, types.Struct, types.Union, types.Class)
	if inner != nil {
		c.fields(inner)
	}
	if n := c.named[t]; inner != nil && n != nil && n.stage != complete {
		c.errorf("cycle", x.Range(), "%s contains itself", r)
	} else if inner != nil {
		c.addField(r, &types.Field{Name: inner.Name, Type: inner, Span: x.Range(), Embedded: true}, x.Range())
	} else if t != types.Invalid {
		c.errorf("declaration", x.Range(), "only a struct, a union or a class can be embedded, not %s", t)
	}
}

func (c *context) declareField(n *named, r *types.Record, name *syntax.Name, s *syntax.AnnAssign) {
	annotation := c.spec(s.Type)
	annotation.attrs = c.decorators(annotation.attrs, s.Decorators, func(string) bool { return false })
	f := c.newField(n, name, annotation, s.Type.Range())
	if array, ok := f.Type.(types.Array); ok && array.Len == types.Flexible && s.Value != nil {
		f.Type = c.declaring(c.scope, n.origin).convert(c.value(s.Value, array), array).Type()
	}
	if m := n.methods[name.ID]; m != nil && r.Kind != types.Instance {
		c.errorf("declaration", m.syntax.Name.Span, "%s is both a field and a method of %s", name.ID, r)
	}
	if inherited := c.redeclared(n, f, s); inherited != nil {
		f = inherited
	} else {
		c.addField(r, f, name.Span)
	}
	c.observeField(name, r, f)
	if !c.isListed(f) && (s.Rules.Required || s.Rules.Omitted != nil) {
		c.fieldRules[f] = s.Rules
	}
	if s.Value != nil {
		declared := c.scope
		n.setDefault(f, func(c *context, _ source.Span) typed.Expr { return c.in(declared).fieldValue(s.Value, f) })
	}
}

func (n *named) setDefault(f *types.Field, value func(*context, source.Span) typed.Expr) {
	if n.defaults == nil {
		n.defaults = map[*types.Field]func(*context, source.Span) typed.Expr{}
	}
	n.defaults[f] = value
}

func (c *context) newField(n *named, name *syntax.Name, s spec, span source.Span) *types.Field {
	if n.bigEndian && !s.littleEndian {
		s.BigEndian = isSwappable(s.typ)
		s.typ, _ = swappedArray(s.typ)
	}
	a := c.allowed(s.attrs, "a field", "aligned", "packed")
	f := &types.Field{
		Name: name.ID, Type: c.sized(s.typ, span), Span: name.Span, Const: s.Const, Volatile: s.Volatile, Atomic: s.Atomic,
		BigEndian: s.BigEndian, Aligned: a.aligned, Packed: a.packed,
	}
	if s.words != nil {
		c.errorf("declaration", span, "a field cannot be %s", s.words[0])
	}
	if !s.bitField || s.typ == types.Invalid {
		return f
	}
	base, _ := types.Underlying(s.typ).(types.Basic)
	most := base.Bits()
	if base == types.Bool {
		most = 1
	}
	switch {
	case !types.IsInteger(base) && base != types.Bool:
		c.errorf("declaration", span, "a bit-field is an integer, a bool or an enum, not %s", s.typ)
	case s.width > int64(most):
		c.errorf("declaration", span, "a bit-field of %s has at most %s, not %d", s.typ, plural(most, "bit"), s.width)
	case s.width == 0 && name.ID != "_":
		c.errorf("declaration", span, "only the unnamed bit-field _ can have width 0")
	default:
		f.BitField, f.Width = true, int(s.width)
	}
	return f
}

// tryMethods checks the methods of a class for what they assign to its fields. Its subclasses have none meanwhile.
func (c *context) tryMethods(n *named, r *types.Record) {
	n.isOnTrial = true
	c.dryRunAll(n.order, r)
	for _, derived := range n.waiting {
		derived.stage = linked
		delete(c.memo.members, derived.record())
	}
	n.isOnTrial, n.waiting = false, nil
}

// baseOnTrial returns a base of r that is in tryMethods, or nil.
func (k *Checker) baseOnTrial(r *types.Record) *named {
	for _, base := range r.MRO {
		if n := k.named[base]; n != nil && n.isOnTrial {
			return n
		}
	}
	return nil
}

// inferFields adds the fields that a first self.x = … in __init__ declares, by a trial run of the checker.
func (c *context) inferFields(n *named, r *types.Record) {
	init := n.fieldSetter()
	if init == nil || len(init.syntax.Params) == 0 || init.syntax.Params[0].Name == nil {
		return
	}
	var undeclared []*syntax.Name
	for s := range resolve.Statements(init.syntax.Body) {
		for _, target := range resolve.Targets(s) {
			if attr, ok := target.(*syntax.Attr); ok && isName(attr.X, init.syntax.Params[0].Name.ID) {
				if id := attr.Name.ID; c.fieldTable(r)[id] == nil && c.setter(r, id) == nil && id != "" {
					undeclared = append(undeclared, attr.Name)
				}
			}
		}
	}
	if undeclared == nil {
		return
	} else if init.isGeneric() {
		c.errorf("declaration", undeclared[0].Span, "a generic __init__ cannot declare the field %s: declare it in the class's body", undeclared[0].ID)
		return
	}
	declared := len(r.Fields)
	var faults []*diag.Diagnostic
	unsettled := func() bool {
		return slices.ContainsFunc(r.Fields[declared:], func(f *types.Field) bool { return isHole(f.Type) })
	}
	for range maxPasses {
		r.Fields, n.hints.changed = r.Fields[:declared], false
		delete(c.memo.members, r)
		faults = c.dryRun(c.instantiate(init, r, nil, nil, r.Span), n)
		if unsettled() || slices.ContainsFunc(r.Fields[declared:], func(f *types.Field) bool { return c.inferred[f] != nil }) {
			c.tryMethods(n, r)
		}
		if !n.hints.changed {
			break
		}
	}
	if n.hints.changed {
		c.reportEndlessInference(r.Span, "fields")
		for _, f := range r.Fields[declared:] {
			f.Type = types.Invalid
		}
	}
	for _, f := range r.Fields[declared:] {
		if delete(c.inferred, f); f.Type == types.Invalid { // the real run will keep quiet about it
			c.diagnostics.Items, faults = append(c.diagnostics.Items, faults...), nil
		} else if isHole(f.Type) {
			c.unsettled(f.Name, f.Type, f.Span)
			f.Type = types.Invalid
		}
	}
}

// collectField declares a field, if target is a first self.x in the __init__ that is being tried.
func (c *context) collectField(target syntax.Expr, annotation syntax.Expr, value func() typed.Expr) {
	attr, ok := target.(*syntax.Attr)
	if !ok || c.collecting == nil || !isName(attr.X, c.fn.decl.syntax.Params[0].Name.ID) {
		return
	}
	n, r := c.collecting, c.collecting.record()
	if c.fieldTable(r)[attr.Name.ID] != nil || c.setter(r, attr.Name.ID) != nil {
		return
	}
	v := &variable{name: attr.Name.ID, span: attr.Name.Span, hints: &n.hints, key: attr}
	var s spec
	if annotation != nil {
		s = c.spec(annotation)
	} else {
		s.typ = c.initialType(v, value())
	}
	v.typ, v.field = s.typ, c.newField(n, attr.Name, s, attr.Span)
	if c.addField(r, v.field, attr.Span); annotation == nil && c.mayChange(v.typ) {
		c.inferred[v.field] = v
	}
}
