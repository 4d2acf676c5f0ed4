package check

import (
	"cmp"
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// Program is what checking a root file finds.
type Program struct {
	Checked []*typed.Func   // every function of the user's that is not generic
	Roots   []*typed.Func   // those that are exported or marked used
	Globals []*typed.Global // likewise
	// Init runs the modules' top levels, or is nil if they do nothing. Fini is for lowering to fill in.
	Init, Fini *typed.Func
	Assembly   []*ir.Asm // outside any function

	Types   []types.Type // the records and enums of the root file that are not generic
	Exports []Export
	Classes []ExportedClass // once AddBridges has run
	Tests   []string
	// Runs says that the root file is a script or has a main.
	Runs bool
}

// Check checks a root file and all that it imports.
func (k *Checker) Check(file *load.Module) *Program {
	k.root = k.module(file)
	k.visit(k.root)
	k.checkDunders()
	p := &Program{Fini: &typed.Func{Name: "<finish>", Display: "<finish>", Result: types.Void, Glue: true, Library: true, Sealed: true}}
	for _, m := range k.user {
		k.findRoots(p, m)
	}
	for _, d := range k.root.types {
		if n := d.instances[key{}]; n != nil && d.kind != "interface" {
			p.Types = append(p.Types, n.typ)
		}
	}
	for _, l := range k.root.names {
		if ref, ok := l.value.(*typeRef); ok && recordOf(ref.typ) != nil && !recordOf(ref.typ).Library && !slices.Contains(p.Types, ref.typ) && k.named[ref.typ] != nil {
			p.Types = append(p.Types, ref.typ)
		}
	}
	for _, d := range k.tests() {
		p.Tests = append(p.Tests, d.name())
	}
	if main := k.main(); main != nil {
		k.declaring(k.root.scope, nil).checkMain(main)
	}
	p.Checked, p.Init, p.Runs = k.pending.funcs, k.initialiser(), k.isScript() || k.main() != nil
	k.program = p
	return p
}

func (k *Checker) findRoots(p *Program, m *module) {
	c := k.declaring(m.scope, nil)
	p.Assembly = append(p.Assembly, c.moduleAssembly(m)...)
	for _, d := range m.funcs {
		f := d.instances[key{}]
		switch {
		case f == nil:
		case f.aliased != nil && c.resolveAlias(f):
			p.Roots = append(p.Roots, f.Func, f.Alias)
		case f.isExport:
			p.Exports = append(p.Exports, describeExport(f))
			p.Roots = append(p.Roots, cmp.Or(f.entry, f.Func))
		case f.write != nil && f.Used:
			p.Roots = append(p.Roots, f.Func)
		case f.Interrupt != "" && !f.hasAddress:
			c.warnf("attribute", d.syntax.Name.Span, "no table or register is given this handler, so it never runs").
				Hint("to replace a default handler of this name, mark it 'export'")
		}
	}
	for _, v := range m.globals {
		if v.global.Linkage != ir.Internal && v.typ != nil {
			c.refuseHandle(crossing(v.typ), v.span)
		}
		if (v.global.Linkage == ir.Export || v.global.Used) && v.typ != nil && v.typ != types.Invalid {
			p.Globals = append(p.Globals, v.global)
		}
	}
}

// isScript reports whether the root file has statements other than declarations and assignments.
func (k *Checker) isScript() bool {
	return k.root != nil && slices.ContainsFunc(k.root.statements, isScriptStatement)
}

func isScriptStatement(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Assign, *syntax.AnnAssign, *syntax.AugAssign, *syntax.BadStmt:
		return false
	case *syntax.ExprStmt:
		if call, ok := s.X.(*syntax.Call); ok && isName(call.Fun, "static_assert") {
			return false
		}
	}
	return !isFiller(s)
}

// main returns the function that the program starts at, or nil.
func (k *Checker) main() *funcDecl {
	if k.root == nil {
		return nil // a cif at its top level is still choosing its declarations
	}
	if d, ok := k.root.scope.names["main"].(*funcDecl); ok && !k.isScript() {
		return d
	}
	return nil
}

func (c *context) checkMain(d *funcDecl) {
	f := d.instances[key{}]
	if f != nil && f.Broken {
		return
	}
	if f == nil || d.has("comptime") || f.result != types.Void && !types.IsInteger(f.result) || len(f.params) != 0 && (len(f.params) != 2 || !types.IsInteger(f.params[0].typ) || bitsOf(f.params[0].typ) < 32 ||
		!c.converts(c.standIn(pointerTo(types.Str), d.syntax.Span), f.params[1].typ)) {
		c.errorf("declaration", d.syntax.Name.Span, "main is a plain function: it takes nothing or (argc: int, argv: str*), and returns nothing or an int")
	}
}

// initialiser returns a function that runs the top level of each module, imports first.
func (k *Checker) initialiser() *typed.Func {
	var calls steps
	for _, m := range k.user {
		if k.root.isPrompt && m != k.root {
			continue
		}
		if slices.ContainsFunc(m.init.Body, func(s typed.Stmt) bool { b, ok := s.(*typed.Block); return !ok || len(b.Body) > 0 }) {
			calls.add(eval(directCall(m.init.Func, m.init.Span)))
		}
	}
	if calls == nil {
		return nil
	}
	return &typed.Func{Name: "<start>", Display: "<start>", Span: k.root.init.Span, Result: types.Void, Glue: true, Sealed: true, Body: calls}
}

// Rank returns the place, in the order of initialisation, of the module that a position is in.
func (k *Checker) Rank(pos source.Pos) int {
	file := k.Files.File(pos)
	rank := slices.IndexFunc(k.user, func(m *module) bool { return m.File.Source == file })
	if rank < 0 && k.root.isPrompt && file != nil && !file.Library {
		return slices.Index(k.user, k.root)
	}
	return rank
}

// Entry returns C's main. With tests, that runs the test whose index is its argument.
func (k *Checker) Entry(tests bool) *typed.Func {
	c, span := k.declaring(k.root.scope, nil), source.Span{Start: k.root.init.Span.Start, End: k.root.init.Span.Start}
	if k.main() != nil {
		span = k.main().syntax.Name.Span
	}
	if at, isTaken := k.exported["main"]; isTaken {
		c.errorf("name", at, "main cannot be exported here: the program's own start has that symbol").Hint("remove 'export'")
	}
	params := []types.Type{types.Int32, pointerTo(types.Str)}
	f := c.helper("main", key{}, params, types.Int32, span, func(c *context, args []typed.Expr) steps {
		s := steps{eval(c.callLibrary("_runtime", "start", span, args...))}
		if k.program.Init != nil {
			s.add(eval(directCall(k.program.Init, span)))
		}
		status := typed.Expr(intConst(types.Int32, 0, span))
		if main := k.main(); tests {
			index := c.keep(&s, c.parsed(types.Int32, arguments(c.element(args[1], number(1, span), span)), span))
			for i, d := range k.tests() {
				s.add(when(compare("==", index, intConst(types.Int32, int64(i), span)), eval(c.runTest(d))))
			}
		} else if main != nil {
			// The library's may differ from C's, which on Windows are not UTF-8.
			words := []typed.Expr{c.callLibrary("_runtime", "main_argc", span), c.callLibrary("_runtime", "main_argv", span)}
			call := c.apply(funcAt(main, span), arguments(words[:len(main.params())]...), span, nil)
			if call.Type() == types.Void {
				s.add(eval(call))
			} else {
				status = c.keep(&s, c.cast(call, types.Int32, span))
			}
		}
		return append(s, eval(directCall(k.program.Fini, span)), c.returning(c.callLibrary("_runtime", "finish", span, status), span))
	})
	f.Linkage, f.Sealed, f.C = ir.Export, true, &types.Callable{Params: params, Result: types.Int32}
	return f
}

// DispatchedMethods lists the dispatched methods of a virtual class, each as "Owner.name".
func (k *Checker) DispatchedMethods(r *types.Record) []string {
	var names []string
	for _, m := range k.allMethods(r) {
		if m.dispatched() && m.name() != "__del__" {
			names = append(names, m.owner.typ.String()+"."+m.name())
		}
	}
	return names
}
