package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file gives an export its plain C symbol, and describes what a library offers to its bindings.

// Export is a function that other languages can call.
type Export struct {
	Name, Doc string
	Params    []string
	Signature *types.Callable // of its plain C symbol, or nil if it has none
	Bridge    *Bridge         // or nil

	function *function
}

// Bridge is a C function that takes a _bridge.Frame, makes one call with the arguments in that, and returns whether
// the call ended without an exception.
type Bridge struct {
	Symbol string
	Params []BridgeParam // without self
	Result types.Type    // Viper's
	// MayBeNone says that the result is a class, and is declared as T | None.
	MayBeNone bool
}

// BridgeParam is a parameter as Viper declares it.
type BridgeParam struct {
	Name                    string
	Type                    types.Type
	KeywordOnly, HasDefault bool
	Default                 any // nil unless it is a constant: a *big.Int, float64, bool or string, or types.None
}

// ExportedClass is a class whose objects other languages can make, use and drop.
type ExportedClass struct {
	Type       *types.Record
	Value      types.Type // Type, or the handle of a shared class
	Doc        string
	New, Drop  *Bridge // New is nil if it cannot be constructed
	Methods    []ExportedMethod
	Properties []ExportedProperty
}

// ExportedMethod is a method of an exported class.
type ExportedMethod struct {
	Name, Doc string
	IsStatic  bool
	Bridge    *Bridge
}

// ExportedProperty is a property or a field of an exported class.
type ExportedProperty struct {
	Name, Doc string
	Get, Set  *Bridge // Set is nil if it is read-only
}

// ExceptionClasses returns the exceptions that the program has met, each after its bases.
func (k *Checker) ExceptionClasses() (classes []*types.Record) {
	isRoot := func(r *types.Record) bool { return r.Library && r.Module == "_exceptions" && r.Bases == nil }
	for t := range k.named {
		if r := recordOf(t); r != nil && slices.ContainsFunc(r.MRO, isRoot) {
			classes = append(classes, r)
		}
	}
	slices.SortFunc(classes, func(a, b *types.Record) int {
		return cmp.Or(cmp.Compare(len(a.MRO), len(b.MRO)), cmp.Compare(qualifiedName(a), qualifiedName(b)))
	})
	return classes
}

func describeExport(f *function) Export {
	export := Export{Name: f.decl.name(), function: f}
	export.Doc, _ = syntax.Docstring(f.decl.syntax.Body)
	if f.entry != nil {
		export.Signature = f.entry.C
	}
	for _, p := range f.params {
		export.Params = append(export.Params, p.syntax.Name.ID)
	}
	return export
}

// isHosted reports whether the program has a heap and a process for other languages to share.
func (k *Checker) isHosted() bool { return !k.Freestanding && k.Target.OS != "none" }

// isExportedClass reports whether t is an export class, or the handle of one.
func (k *Checker) isExportedClass(t types.Type) bool {
	if handle := recordOf(t, types.Shared); handle != nil {
		t = handle.Args[0]
	}
	n := k.named[t]
	return types.IsClass(t) && n != nil && n.decl != nil && isExportedDecl(n.decl) && n.decl.syntax.TypeParams == nil
}

func isExportedDecl(d *typeDecl) bool {
	return d.kind == "class" && hasWord(d.syntax.Prefixes, "export")
}

// isConverted reports whether bindings turn a class into one of their own language's, and do not just point to it.
func (k *Checker) isConverted(t types.Type) bool {
	isContainer := slices.Contains([]types.Role{types.Text, types.List, types.Dict, types.Set}, types.RoleOf(t))
	return types.IsClass(t) && (isContainer || k.isExportedClass(t))
}

// givesObject reports whether an export may return an object of its own, as other functions do. Otherwise a class
// as its result is only a pointer.
func (k *Checker) givesObject(f *function) bool {
	t := f.result
	if _, isPointer := t.(types.Pointer); isPointer && f.Optional {
		t = elemOf(t)
	}
	return k.isHosted() && k.isConverted(t)
}

// passesSharedObject reports whether a function takes or gives the handle of an exported class.
func (k *Checker) passesSharedObject(f *function) bool {
	isHandle := func(t types.Type) bool { return isShared(t) && k.isExportedClass(t) }
	return isHandle(f.result) || slices.ContainsFunc(f.params, func(p *param) bool { return isHandle(p.typ) })
}

// declareExport gives a function its C symbol, unless only its bridge can call it.
func (c *context) declareExport(f *function, signature *types.Callable) {
	name := f.decl.syntax.Name
	f.isExport = true
	c.export(name)
	if c.isHosted() && c.passesSharedObject(f) && c.whyNoBridge(f) == "" {
		return
	}
	c.refuseHandlesIn(f)
	f.entry = f.Func
	if c.givesObject(f) {
		f.entry = c.objectEntry(f, signature)
	}
	f.entry.Name, f.entry.Linkage, f.entry.C = name.ID, ir.Export, signature
}

// objectEntry returns what C calls for an export that gives an object. C gets a pointer, to the heap if the object is new.
func (c *context) objectEntry(f *function, signature *types.Callable) *typed.Func {
	span := f.decl.syntax.Name.Span
	params := make([]types.Type, len(f.Params))
	for i, p := range f.Params {
		params[i] = p.Stored()
	}
	entry := c.helper(f.decl.name(), c.keyOf(f.decl), params, signature.Result, span, func(c *context, args []typed.Expr) steps {
		var s steps
		object, _ := c.onHeapIfNew(&s, directCall(f.Func, span, args...), span)
		return append(s, c.returning(object, span))
	})
	entry.Sealed, entry.Weak, entry.Used = true, f.Weak, f.Used
	f.Weak = false
	return entry
}

// onHeapIfNew makes a call whose result is a class. A new object goes to the heap, and an existing one stays where it is.
func (c *context) onHeapIfNew(s *steps, call *typed.Call, span source.Span) (object, isNew typed.Expr) {
	made, home := c.roomFor(call, nil, span)
	made.OrExisting = true
	object = c.keep(s, made)
	isNew = not(isNull(varOf(made.Local, span)))
	if isDynamic(call.T) {
		s.add(when(isNew, setHome(trusted(object), home)))
	}
	return object, isNew
}
