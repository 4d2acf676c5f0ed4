package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// attributes is what __attribute__(…) can say.
type attributes struct {
	ir.Attributes
	packed, bigEndian bool
	aligned           int64
	alias             syntax.Expr // the function that this one is another name for
	spans             map[string]source.Span
}

// maxAlignment is the most that every target's object files can ask for.
const maxAlignment = 1 << 16

var attributeNames = []string{
	"packed", "aligned", "big_endian", "little_endian", "section", "always_inline", "noinline", "weak", "used", "noreturn", "cold",
	"naked", "interrupt", "alias", "import_module", "import_name",
}

// takesArguments reports whether an attribute may be written with n arguments.
func takesArguments(name string, n int) bool {
	switch name {
	case "aligned", "section", "alias", "import_module", "import_name":
		return n == 1
	case "interrupt":
		return n <= 1
	}
	return n == 0
}

var contradictions = [][2]string{
	{"big_endian", "little_endian"}, {"always_inline", "noinline"},
	{"always_inline", "naked"}, {"always_inline", "interrupt"}, {"naked", "interrupt"},
}

// attributes returns those of base, which may be nil, and of a list.
func (c *context) attributes(base *attributes, list []syntax.Expr) *attributes {
	a := &attributes{spans: map[string]source.Span{}}
	if base != nil {
		*a = *base
		a.spans = maps.Clone(base.spans)
	}
	for _, x := range list {
		x = syntax.Unparen(x)
		if tuple, ok := x.(*syntax.Tuple); ok {
			a = c.attributes(a, tuple.Items)
			continue
		}
		var args []syntax.Arg
		if call, ok := x.(*syntax.Call); ok {
			x, args = call.Fun, call.Args
		}
		name := attributeName(x)
		if name == nil {
			c.errorf("attribute", x.Range(), "expected the name of an attribute")
		} else if !slices.Contains(attributeNames, name.ID) {
			suggest(c.errorf("attribute", name.Span, "unknown attribute '%s'", name.ID), name, attributeNames)
		} else if !takesArguments(name.ID, len(args)) {
			c.errorf("attribute", name.Span, "wrong arguments for the attribute %s", name.ID)
		} else {
			a.spans[name.ID] = name.Span
			c.setAttribute(a, name.ID, args)
		}
	}
	return a
}

func (c *context) setAttribute(a *attributes, name string, args []syntax.Arg) {
	flags := map[string]*bool{
		"packed": &a.packed, "big_endian": &a.bigEndian, "always_inline": &a.AlwaysInline, "noinline": &a.NoInline,
		"weak": &a.Weak, "used": &a.Used, "noreturn": &a.NoReturn, "cold": &a.Cold, "naked": &a.Naked,
	}
	switch name {
	case "aligned":
		if n, ok := c.count(args[0].Value, "an alignment"); ok {
			a.aligned = max(a.aligned, c.alignment(n, args[0].Value.Range()))
		}
	case "section":
		if a.Section, _ = c.constantText(args[0].Value, "a section's name"); strings.ContainsFunc(a.Section, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }) {
			c.errorf("attribute", args[0].Value.Range(), "a section's name is printable ASCII without spaces or quotes")
		}
	case "interrupt":
		a.Interrupt = c.interruptKind(args, a.spans[name])
	case "alias":
		a.alias = args[0].Value
	case "import_module":
		a.ImportModule, _ = c.constantText(args[0].Value, "a module's name")
	case "import_name":
		a.ImportName, _ = c.constantText(args[0].Value, "an import's name")
	case "little_endian":
	default:
		*flags[name] = true
	}
	for _, pair := range contradictions {
		if a.spans[pair[0]].End > 0 && a.spans[pair[1]].End > 0 && slices.Contains(pair[:], name) {
			c.errorf("attribute", a.spans[name], "%s and %s contradict each other", pair[0], pair[1])
		}
	}
}

func (c *context) alignment(n int64, span source.Span) int64 {
	if n <= 0 || n&(n-1) != 0 || n > maxAlignment {
		c.errorf("attribute", span, "an alignment is a power of two up to %d, not %d", maxAlignment, n)
		return 0
	}
	return n
}

// allowed returns the attributes, after reporting those that do not apply to what.
func (c *context) allowed(a *attributes, what string, names ...string) attributes {
	if a == nil {
		return attributes{}
	}
	for _, name := range attributeNames {
		if span, ok := a.spans[name]; ok && !slices.Contains(names, name) {
			c.errorf("attribute", span, "the attribute %s does not apply to %s", name, what)
		}
	}
	return *a
}

// decorators resolves a list of decorators to attributes, and calls word for each of the others.
func (c *context) decorators(base *attributes, list []syntax.Expr, word func(string) bool) *attributes {
	for _, x := range list {
		name, args := decoratorName(x)
		if name == "__attribute__" {
			base = c.attributes(base, args)
		} else if _, isBad := x.(*syntax.BadExpr); name != "" && !word(name) && !isBad {
			c.errorf("attribute", x.Range(), "'%s' is not a decorator that applies here", c.text(x.Range())).
				Hint("your own decorators apply to functions, and to the methods of a module's classes that are not generic")
		}
	}
	return base
}
