package bindgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/types"
)

// This file writes the Python classes of exported classes and of exceptions.

var (
	builtinExceptions = strings.Fields(`BaseException KeyboardInterrupt Exception ArithmeticError OverflowError ZeroDivisionError
		AssertionError AttributeError EOFError LookupError IndexError KeyError RuntimeError NotImplementedError RecursionError
		StopIteration StopAsyncIteration TypeError ValueError UnicodeError UnicodeDecodeError UnicodeEncodeError OSError
		ConnectionError BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError BlockingIOError
		ChildProcessError InterruptedError ProcessLookupError FileExistsError FileNotFoundError IsADirectoryError
		NotADirectoryError PermissionError TimeoutError MemoryError`)
	arithmeticMethods = strings.Fields("add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor")
	comparisonMethods = strings.Fields("eq ne lt le gt ge")
	// reservedMethods would take over how Python finds an object's members.
	reservedMethods = strings.Fields("__getattr__ __getattribute__ __setattr__ __delattr__ __class__ __slots__ __dict__ __init_subclass__")
)

func isBuiltinException(r *types.Record) bool {
	return r.Library && slices.Contains(builtinExceptions, r.Name)
}

func (p *pythonWriter) exceptionBases(r *types.Record) string {
	var bases []string
	for _, base := range r.Bases {
		if slices.Contains(p.exceptions, base) {
			bases = append(bases, p.classNames[base])
		}
	}
	return strings.Join(bases, ", ")
}

func (p *pythonWriter) exception(r *types.Record) {
	if !isBuiltinException(r) {
		p.line("\n\nclass %s(%s):", p.classNames[r], p.exceptionBases(r))
		p.body("    ", r.Doc, "pass")
		p.line("\n")
	}
	p.line("_rt.errors_by_hash[%#x] = %s", frontend.TypeHash(r), p.classNames[r])
}

// exportedBases returns the nearest ancestors of a class that are exported.
func (p *pythonWriter) exportedBases(c *class) (names []string) {
	var bases []*types.Record
	for _, ancestor := range c.Type.MRO[1:] {
		isInherited := slices.ContainsFunc(bases, func(base *types.Record) bool { return base.Inherits(ancestor) })
		if p.classOf[ancestor] != nil && !isInherited {
			bases, names = append(bases, ancestor), append(names, p.classNames[ancestor])
		}
	}
	return names
}

// pythonMember is a method or a property, with its name in Python.
type pythonMember struct {
	name string
	*routine
	isProperty bool
	set        *routine
}

// operator returns the word between a special method's underscores, or nothing.
func (m pythonMember) operator() string {
	word, hasPrefix := strings.CutPrefix(m.name, "__")
	if word, hasSuffix := strings.CutSuffix(word, "__"); hasPrefix && hasSuffix {
		return word
	}
	return ""
}

func (m pythonMember) isArithmetic(prefix string) bool {
	word, ok := strings.CutPrefix(m.operator(), prefix)
	return ok && slices.Contains(arithmeticMethods, word)
}

// givesSelf reports whether Python needs the object as the result of a method that has none.
func (m pythonMember) givesSelf() bool {
	return m.result == nil && (m.isArithmetic("i") || m.operator() == "enter")
}

func (m pythonMember) isBinary() bool {
	return m.isArithmetic("") || m.isArithmetic("r") || m.isArithmetic("i") || slices.Contains(comparisonMethods, m.operator())
}

func (m pythonMember) givesCursor() bool { return m.operator() == "iter" || m.operator() == "reversed" }

func (p *pythonWriter) members(c *class) (members []pythonMember) {
	names := newNamespace(p.keywords, "")
	for _, r := range c.methods {
		m := pythonMember{name: r.name, routine: r}
		if m.operator() == "" {
			m.name = names.claim(identifier(r.name))
		}
		isUselessCursor := m.givesCursor() && (r.result == nil || r.result.form == plainForm || r.result.form == addressForm)
		if !isUselessCursor && !slices.Contains(reservedMethods, r.name) {
			members = append(members, m)
		}
	}
	for _, each := range c.properties {
		members = append(members, pythonMember{names.claim(identifier(each.get.name)), each.get, true, each.set})
	}
	return members
}

// indexedItem returns the shape of the items of a class that is iterated by its length and indexes, or nil.
func indexedItem(members []pythonMember) *shape {
	find := func(name string) int {
		return slices.IndexFunc(members, func(m pythonMember) bool { return m.name == name })
	}
	if find("__iter__") >= 0 || find("__len__") < 0 || find("__getitem__") < 0 {
		return nil
	}
	item := members[find("__getitem__")]
	if len(item.params) != 1 || !types.IsInteger(item.params[0].Type) {
		return nil
	}
	return item.result
}

func (p *pythonWriter) class(c *class) {
	name := p.classNames[c.Type]
	p.line("\n\nclass %s(%s):", name, cmp.Or(strings.Join(p.exportedBases(c), ", "), "_rt.Object"))
	p.docstring("    ", c.Doc)
	p.line("    __slots__ = ()\n    _is_shared = %s", pythonBool(c.isShared()))
	p.line("    _borrows = %s", pythonBool(holds(c.Type, func(t types.Type) bool { return targetOf(t) != nil })))
	if c.construct == nil {
		p.line("    __init__ = _rt.Object.__init__")
	} else {
		params := p.pythonParams(c.construct)
		p.line("\n    def __init__(%s):", parameterList(true, params))
		p.line("        _rt.initialize(self, %s(%s))", p.bridge(c.construct, name, function{}), argumentList(false, params))
	}
	members := p.members(c)
	for _, m := range members {
		p.member(c, m)
	}
	if indexedItem(members) != nil {
		p.line("\n    __iter__ = _rt.items_of")
	}

	var offsets []string
	for _, base := range c.Type.MRO[1:] {
		if p.classOf[base] != nil {
			offsets = append(offsets, fmt.Sprintf("%s: %d", p.classNames[base], baseOffset(c.Type, base)))
		}
	}
	drop := fmt.Sprintf(`_rt.Bridge(%s, "__del__", None, {"self": _rt.Dropped(%s)}).call`, pythonText(c.Drop.Symbol), name)
	p.line("\n\n_rt.register(%s, %#x, {%s}, %s)", name, frontend.TypeHash(c.Type), strings.Join(offsets, ", "), drop)
}

// fieldView spells a view of the struct that a property gives, if that is a field which can be changed in place.
func (p *pythonWriter) fieldView(c *class, m pythonMember) string {
	if m.set == nil || m.result == nil || m.result.form != plainForm {
		return ""
	}
	record, isRecord := m.result.inC.(*types.Record)
	offset, isField := fieldOffset(c.Type, m.routine.name)
	// The fields of a virtual object lie where its exact class has them.
	if !isRecord || !isField || c.Type.Virtual {
		return ""
	}
	return fmt.Sprintf("_rt.field_view(self, %s, %s, %d)", p.classNames[c.Type], p.types[record], offset)
}

func (p *pythonWriter) member(c *class, m pythonMember) {
	owner := p.classNames[c.Type]
	params, hasSelf := p.pythonParams(m.routine), m.self != nil
	callable, arguments := p.bridge(m.routine, owner+"."+m.name, function{}), argumentList(hasSelf, params)
	list := parameterList(hasSelf, params)
	p.line("")
	switch {
	case m.isProperty:
		p.line("    @_rt.property")
	case !hasSelf:
		p.line("    @_rt.staticmethod")
	case m.operator() == "exit":
		list += ", *_exception"
	}
	p.line("    def %s(%s):", m.name, list)
	p.docstring("        ", m.doc)
	call := callable + "(" + arguments + ")"
	switch view := p.fieldView(c, m); {
	case view != "":
		call = view
	case m.givesSelf():
		p.line("        %s", call)
		call = "self"
	case m.isBinary():
		call = "_rt.operate(" + callable + ", " + arguments + ")"
	case m.givesCursor() && m.result.form != objectForm:
		call = "_rt.iter(" + call + ")"
	}
	p.line("        return %s", call)
	if m.set != nil {
		p.line("\n    @%s.setter\n    def %[1]s(self, value):\n        %s(self, value)", m.name, p.bridge(m.set, owner+"."+m.name, function{}))
	}
}
