package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks what firmware and kernels ask for: naked functions, interrupt handlers, aliases, and assembly
// outside any function.

// assemblyName is that of the built-in c.Asm.
const assemblyName = "Asm"

// allowedOnFunction returns a function's attributes, after reporting those that do not apply to it.
func (c *context) allowedOnFunction(d *funcDecl, a *attributes) attributes {
	common := []string{"section", "always_inline", "noinline", "weak", "used", "noreturn", "cold"}
	switch {
	case a != nil && a.alias != nil:
		return c.allowed(a, "an alias", "alias", "weak", "used", "noreturn")
	case d.has("extern"):
		return c.allowed(a, "an extern def", append(common, "import_module", "import_name")...)
	}
	return c.allowed(a, "a function with a body", append(common, "aligned", "naked", "interrupt")...)
}

// declareMachineAttributes checks a function, whose linkage is settled, against its attributes.
func (c *context) declareMachineAttributes(f *function, a attributes) {
	name := f.decl.syntax.Name
	if imported := cmp.Or(a.spans["import_module"], a.spans["import_name"]); imported.End > 0 && c.Target.Family != target.Wasm {
		c.errorf("attribute", imported, "only WebAssembly imports from its host, and the target is %s", c.Target).
			Hint("declare it under 'cif defined(__wasm__):'")
	}
	if a.alias != nil {
		c.declareAlias(f, a)
	}
	if !f.Naked && f.Interrupt == "" {
		return
	}
	if !f.decl.isPlain() || f.Async || f.decl.isGenerator() {
		c.errorf("declaration", name.Span, "a naked function or an interrupt handler is a plain function, and %s is not", name.ID)
		return
	}
	if f.C == nil {
		f.C, f.Sealed, f.entry = c.cSignature(f, name.Span), true, f.Func
		c.refuseHandlesIn(f)
	}
	f.NoInline, f.Inline = true, false
	switch {
	case f.Interrupt != "":
		c.declareInterrupt(f)
	case c.Target.Family == target.Wasm:
		c.errorf("attribute", a.spans["naked"], "WebAssembly has no naked functions")
	}
}

// interruptKinds returns the kinds of handler that the target has, with the default first.
func (c *context) interruptKinds() []string {
	switch {
	case c.Target.OS != "none":
		return nil
	case c.Target.Family == target.RISCV:
		return []string{"machine", "supervisor"}
	}
	return []string{"any"}
}

func (c *context) interruptKind(args []syntax.Arg, span source.Span) string {
	kinds := c.interruptKinds()
	if kinds == nil {
		c.errorf("attribute", span, "on %s the operating system takes the interrupts", c.Target).
			Hint("choose a target that has none, such as thumbv7m-none-eabi or riscv32-none-elf")
		return ""
	}
	if len(args) == 0 {
		return kinds[0]
	}
	kind, known := c.constantText(args[0].Value, "an interrupt's kind")
	switch {
	case len(kinds) == 1:
		c.errorf("attribute", args[0].Value.Range(), "%s has one kind of interrupt handler, so the attribute takes no argument", c.Target)
	case known && !slices.Contains(kinds, kind):
		c.errorf("attribute", args[0].Value.Range(), "an interrupt's kind is %s", strings.Join(kinds, " or "))
	}
	return kind
}

// declareInterrupt checks that a handler takes what the processor passes.
func (c *context) declareInterrupt(f *function) {
	params, span := f.C.Params, f.decl.syntax.Name.Span
	if f.result != types.Void {
		c.errorf("declaration", span, "an interrupt handler has no result")
	}
	if c.Target.Family == target.RISCV {
		f.CodeAlign = max(f.CodeAlign, 4) // the two low bits of mtvec are its mode
	}
	if c.Target.Family != target.X86 {
		if len(params) > 0 {
			c.errorf("declaration", span, "an interrupt handler for %s takes nothing", c.Target)
		}
		return
	}
	takesFrame := len(params) > 0 && isDataPointer(params[0])
	takesCode := len(params) == 2 && params[1] == c.word(false)
	if !takesFrame || len(params) > 1 && !takesCode {
		c.errorf("declaration", span, "an interrupt handler for %s takes a pointer to its frame, and then a size_t if there is an error code", c.Target)
	}
}

// refuseInterruptCall reports a call of a function that returns from an interrupt, and not to its caller.
func (c *context) refuseInterruptCall(f *function, span source.Span) {
	if f.Interrupt != "" {
		c.errorf("call", span, "%s is an interrupt handler, so only the processor can call it", f.decl.name()).
			Hint("move its work to a function that both call")
	}
}

// nakedBody checks the body of a naked function, which has no frame to run anything but assembly in.
func (c *context) nakedBody() []typed.Stmt {
	var body steps
	for _, s := range c.chosenStatements(c.fn.decl.syntax.Body) {
		if isFiller(s) {
			continue
		}
		call := c.assemblyCall(s)
		if call == nil {
			c.errorf("declaration", s.Range(), "a naked function has no frame, so its body is only c.Asm")
			continue
		}
		if e, ok := c.asm(call, nil).(*typed.Asm); ok {
			c.refuseRegisterOperands(e)
			e.Asm.Clobbers = []string{"memory"}
			body.add(eval(e))
		}
	}
	return body
}

func (c *context) refuseRegisterOperands(e *typed.Asm) {
	needsRegister := len(e.Outputs) > 0
	for i, input := range e.Inputs {
		_, isNumber := constInt(input)
		isImmediate := slices.Contains([]string{"i", "n"}, e.Asm.Inputs[i].Constraint)
		needsRegister = needsRegister || !isNumber || !isImmediate
	}
	if needsRegister {
		c.errorf("declaration", e.Span, `in a naked function, an operand is a constant integer, as in ("i", 16)`).
			Hint("arguments are in the registers of C's convention, and an export is reached by its name")
	}
}

// chosenStatements returns a block with each cif replaced by the arm that it chooses.
func (c *context) chosenStatements(list []syntax.Stmt) []syntax.Stmt {
	var chosen []syntax.Stmt
	for _, s := range list {
		if cif, ok := s.(*syntax.If); ok && cif.Comptime {
			chosen = append(chosen, c.chosenStatements(c.chosenArm(cif))...)
		} else {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// assemblyCall returns the call of c.Asm that a statement is, or nil.
func (c *context) assemblyCall(s syntax.Stmt) *syntax.Call {
	statement, ok := s.(*syntax.ExprStmt)
	if !ok {
		return nil
	}
	call, ok := syntax.Unparen(statement.X).(*syntax.Call)
	if !ok || !c.namesAssembly(call.Fun) {
		return nil
	}
	return call
}

// namesAssembly reports whether x means c.Asm. It looks into no variable, whose type may need the top level checked.
func (c *context) namesAssembly(x syntax.Expr) bool {
	root := syntax.Unparen(x)
	if attr, ok := root.(*syntax.Attr); ok {
		root = syntax.Unparen(attr.X)
	}
	name, isName := root.(*syntax.Name)
	if !isName {
		return false
	}
	if _, isVariable := c.scope.module.scope.names[name.ID].(*variable); isVariable {
		return false
	}
	builtin, isBuiltin := c.peek(x).(*builtinRef)
	return isBuiltin && builtin.name == assemblyName
}

// takeAssembly moves a module's c.Asm statements that have only a template out of its start-up code. In a script
// they run in their turn, like its other statements.
func (c *context) takeAssembly(m *module) {
	var assembly []*syntax.Call
	var rest []syntax.Stmt
	for _, s := range m.statements {
		if call := c.assemblyCall(s); call != nil && len(call.Args) == 1 {
			assembly = append(assembly, call)
		} else {
			rest = append(rest, s)
		}
	}
	if isScript := slices.ContainsFunc(rest, isScriptStatement); !isScript {
		m.assembly, m.statements = assembly, rest
		return
	}
	for _, call := range assembly {
		c.warnf("assembly", call.Span, "this module is a script, so this assembly runs as one of its statements").
			Hint("to define symbols, move the other statements into main; to run it, add clobbers=[]")
	}
}

// moduleAssembly checks what takeAssembly took.
func (c *context) moduleAssembly(m *module) (list []*ir.Asm) {
	for _, call := range m.assembly {
		if e, ok := c.expr(call, nil).(*typed.Asm); ok {
			list = append(list, e.Asm)
		}
	}
	return list
}

func (c *context) declareAlias(f *function, a attributes) {
	d, name := f.decl, f.decl.syntax.Name
	switch {
	case f.C == nil || !isEmptyBody(d.syntax.Body):
		c.errorf("declaration", name.Span, "an alias is an export def whose body is ..., or an extern def")
	case c.Target.OS == "darwin":
		c.errorf("attribute", a.spans["alias"], "the object files of macOS have no aliases")
	default:
		f.aliased = a.alias
		if !f.Weak {
			c.export(name)
		}
	}
}

// resolveAlias finds the function that an alias stands for, and reports whether the program must define its symbol.
// A weak one gives way to an export of its name, as it would in the linker.
func (c *context) resolveAlias(f *function) bool {
	x := f.aliased
	if text, isText := syntax.Unparen(x).(*syntax.StringLit); isText {
		x = nameAt(text.Value, text.Span)
	}
	address := c.convert(c.expr(x, f.C), f.C)
	if isBad(address) {
		return false
	}
	original, isFunction := address.(*typed.FuncAddr)
	if !isFunction || original.Func.Linkage == ir.Extern {
		c.errorf("attribute", x.Range(), "an alias stands for a function that has its body in this program")
		return false
	}
	name := f.decl.syntax.Name
	if at, isTaken := c.exported[name.ID]; isTaken && at != name.Span {
		return false
	}
	c.export(name)
	f.Alias = original.Func
	return true
}
