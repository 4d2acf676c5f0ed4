package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file holds the older spellings, and the modules t and c that most of them go through.
// t.Bit, t.BigEndian, t.LittleEndian and c.Asm are current, and are here because they share those modules.

var olderTypes = map[string]string{
	"CVoid": "void", "CBool": "bool", "CChar": "char", "CSignedChar": "int8", "CUnsignedChar": "uchar", "CUChar": "uchar",
	"CShort": "short", "CUnsignedShort": "ushort", "CUShort": "ushort", "CInt": "int", "CUnsignedInt": "uint", "CUInt": "uint",
	"CUnsigned": "uint", "CLong": "long", "CUnsignedLong": "ulong", "CULong": "ulong", "CLongLong": "longlong",
	"CUnsignedLongLong": "ulonglong", "CULongLong": "ulonglong", "CFloat": "float", "CDouble": "double",
	"CFloat32T": "float", "CFloat64T": "double", "CInt8T": "int8", "CInt16T": "int16", "CInt32T": "int32", "CInt64T": "int64",
	"CUInt8T": "uint8", "CUInt16T": "uint16", "CUInt32T": "uint32", "CUInt64T": "uint64", "CSizeT": "size_t",
	"CSSizeT": "ssize_t", "CPtrDiffT": "ssize_t", "CIntPtrT": "intptr_t", "CUIntPtrT": "uintptr_t", "CPtr": "rawptr",
	"CArray": "array", "Callable": "callable",
}

var olderModifiers = map[string]string{
	"CPtr": "*", "Bit": "bit", "BigEndian": "bigend", "LittleEndian": "littlend", "CConst": "const", "CVolatile": "volatile",
	"CExport": "export", "CExtern": "extern", "CStatic": "static", "CInline": "inline",
}

var olderKinds = map[string]string{"CStruct": "struct", "CUnion": "union", "CEnum": "enum", "REnum": "renum"}

var olderMarks = []string{"CTypedef", "CDefine", "CVTable", "NoVTable", "Object", "Anonymous", "State", "attr"}

func isOlderModule(name string) bool { return name == "t" || name == "c" }

func olderModule(name string, span source.Span) *moduleRef {
	return &moduleRef{Node: at(marker("module"), span), older: name}
}

func olderNames(module string) []string {
	if module == "c" {
		return []string{"Addr", "Deref", "DerefAs", "Asm", "Attribute"}
	}
	names := slices.Concat(olderMarks, slices.Collect(maps.Keys(olderTypes)), slices.Collect(maps.Keys(olderModifiers)))
	return slices.AppendSeq(names, maps.Keys(olderKinds))
}

func (c *context) olderMember(module, name string) entity {
	var nowhere source.Span
	operator := func(op string) entity {
		return builtinAt(name, nowhere, func(c *context, call *syntax.Call, want types.Type) typed.Expr {
			if !c.arity(call, "c."+name, 1, 1) {
				return c.bad(call.Span)
			}
			return c.unary(&syntax.Unary{ExprNode: call.ExprNode, Op: op, X: call.Args[0].Value}, want)
		})
	}
	switch {
	case !slices.Contains(olderNames(module), name):
		return nil
	case name == "Addr":
		return operator("&")
	case name == "Deref":
		return operator("*")
	case name == "DerefAs":
		return builtinAt(name, nowhere, (*context).storeThrough)
	case name == assemblyName:
		return builtinAt(name, nowhere, (*context).asm)
	case olderTypes[name] != "":
		return c.universe.names[olderTypes[name]]
	}
	return builtinAt("t."+name, nowhere, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		return c.fail("type", call.Fun.Range(), "%s.%s has no value: it belongs in a declaration", module, name)
	})
}

// storeThrough checks c.DerefAs(p, v), which is *p = v. A void* is taken to lead to the type of v.
func (c *context) storeThrough(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "c.DerefAs", 2, 2) {
		return c.bad(call.Span)
	}
	var s steps
	pointer, value := call.Args[0].Value, call.Args[1].Value
	if p, isPointer := c.peek(pointer).Type().(types.Pointer); isPointer && p.Elem == types.Void {
		address := c.keep(&s, c.value(pointer, nil))
		stored := c.storable(c.expr(value, nil))
		p.Elem = stored.Type()
		pointer, value = ready(c.convert(address, p)), ready(stored)
	}
	target := &syntax.Unary{ExprNode: syntax.ExprNode{Span: pointer.Range()}, Op: "*", X: pointer}
	c.assignMember(&s, target, value)
	return s.done(call.Span)
}

// olderWord returns Word for t.Word, for c.Word, and for a bare name, which may have been imported.
func olderWord(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Attr:
		if isName(x.X, "t") || isName(x.X, "c") {
			return x.Name.ID
		}
	case *syntax.Name:
		return x.ID
	}
	return ""
}

// modifier returns the meaning of a qualifier such as t.CPtr or t.Bit[3], and its argument.
func (c *context) modifier(x syntax.Expr) (string, syntax.Expr) {
	var arg syntax.Expr
	if index, ok := x.(*syntax.Index); ok && len(index.Args) == 1 {
		x, arg = index.X, index.Args[0]
	} else if call, ok := x.(*syntax.Call); ok && len(call.Args) == 1 {
		x, arg = call.Fun, call.Args[0].Value
	}
	word := olderModifiers[olderWord(x)]
	if word == "" || (word == "bit") != (arg != nil) {
		return "", nil
	}
	if name, ok := x.(*syntax.Name); ok {
		if e := c.force(c.lookup(name.ID)); e != c.universe.names["rawptr"] && e != c.universe.names["CPtr"] {
			if b, ok := e.(*builtinRef); !ok || b.name != "t."+name.ID {
				return "", nil
			}
		}
	}
	return word, arg
}

func (c *context) isModifier(x syntax.Expr) bool {
	word, _ := c.modifier(x)
	return word != ""
}

// modified applies x to an annotation, if x is a qualifier.
func (c *context) modified(s spec, x syntax.Expr) (spec, bool) {
	switch word, arg := c.modifier(x); word {
	case "":
		return s, false
	case "*":
		s.typ = cmp.Or(s.typ, types.Type(types.Void))
		s = c.pointerSpec(s, x.Range())
	case "bit":
		if s.width, s.bitField = c.count(arg, "a bit-field's width"); !s.bitField {
			s.typ = types.Invalid
		}
	case "export", "extern", "static", "inline":
		s.words = append(slices.Clip(s.words), word)
	default:
		if p, ok := s.typ.(types.Pointer); ok && (word == "const" || word == "volatile") {
			p.Const, p.Volatile = p.Const || word == "const", p.Volatile || word == "volatile"
			s.typ = p
		} else {
			s = c.qualify(s, word, x.Range())
		}
	}
	return s, true
}

// olderPrefixes returns the prefixes that an annotation spells as | t.CExport and the like.
func olderPrefixes(x syntax.Expr) []string {
	var words []string
	if x != nil {
		for _, x := range alternatives(x) {
			if word := olderModifiers[olderWord(x)]; slices.Contains([]string{"export", "extern", "static", "inline"}, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// newerDeclaration rewrites Name: t.CTypedef and Name: t.CDefine, and returns any other statement as it is.
func newerDeclaration(s syntax.Stmt) syntax.Stmt {
	a, ok := s.(*syntax.AnnAssign)
	if !ok {
		return s
	}
	name, ok := a.Target.(*syntax.Name)
	if !ok {
		return s
	}
	var mark string
	var rest syntax.Expr
	for _, x := range alternatives(a.Type) {
		if word := olderWord(x); word == "CTypedef" || word == "CDefine" {
			mark = word
		} else if rest == nil {
			rest = x
		} else {
			rest = &syntax.Binary{ExprNode: syntax.ExprNode{Span: a.Type.Range()}, Op: "|", X: rest, Y: x}
		}
	}
	if mark == "CTypedef" && (rest == nil) != (a.Value == nil) {
		return &syntax.Typedef{StmtNode: a.StmtNode, Name: name, Type: cmp.Or(rest, a.Value)}
	} else if mark == "CDefine" && a.Value != nil {
		return &syntax.Define{StmtNode: a.StmtNode, Name: name, Type: rest, Value: a.Value}
	}
	return s
}

// declaredKind returns the keyword of a type, which a base such as t.CUnion may stand for.
func declaredKind(s *syntax.TypeDecl) string {
	for _, base := range s.Bases {
		if kind := olderKinds[olderWord(base)]; kind != "" && s.Keyword == "class" {
			return kind
		}
	}
	return s.Keyword
}

// realBases returns the bases of a type that are types.
func realBases(s *syntax.TypeDecl) []syntax.Expr {
	return slices.DeleteFunc(slices.Clone(s.Bases), func(x syntax.Expr) bool {
		return olderKinds[olderWord(x)] != "" || isAnonymousMark(x) || isName(x, "object")
	})
}

func isAnonymousMark(x syntax.Expr) bool {
	_, dotted := x.(*syntax.Attr)
	return dotted && olderWord(x) == "Anonymous"
}

// decoratorName returns the current spelling of a decorator, or "" for one without effect; and its arguments.
func decoratorName(x syntax.Expr) (string, []syntax.Expr) {
	var args []syntax.Expr
	if call, ok := x.(*syntax.Call); ok {
		x = call.Fun
		for _, arg := range call.Args {
			args = append(args, arg.Value)
		}
	}
	switch word := olderWord(x); word {
	case "Attribute":
		return "__attribute__", args
	case "CVTable":
		return "virtual", nil
	case "NoVTable":
		return "novirtual", nil
	case "Object", "life":
		return "", nil
	case "":
		if attr, ok := x.(*syntax.Attr); ok {
			return "." + attr.Name.ID, nil
		}
		return "?", nil
	default:
		return word, args
	}
}

// declareFrees reads @life(willFree(p)). Whatever else @life says has no effect.
func (c *context) declareFrees(f *function) {
	for _, x := range lifeClauses(f.decl.syntax) {
		clause, isCall := x.(*syntax.Call)
		if !isCall || olderWord(clause.Fun) != "willFree" {
			continue
		}
		for _, arg := range clause.Args {
			isFreed := func(p *typed.Local) bool { return isName(arg.Value, p.Name) && isDataPointer(p.Stored()) && !p.Owned }
			if i := slices.IndexFunc(f.Params, isFreed); i >= 0 {
				f.Frees = append(f.Frees, i)
			} else if !f.decl.isGeneric() {
				c.warnf("attribute", arg.Value.Range(), "willFree takes a parameter that is a pointer, so this has no effect")
			}
		}
	}
}

// lifeClauses returns the arguments of a function's @life(…) decorators.
func lifeClauses(s *syntax.FuncDecl) []syntax.Expr {
	var clauses []syntax.Expr
	for _, x := range s.Decorators {
		if call, isCall := x.(*syntax.Call); isCall && olderWord(call.Fun) == "life" {
			for _, arg := range call.Args {
				clauses = append(clauses, syntax.Unparen(arg.Value))
			}
		}
	}
	return clauses
}

// attributeName returns packed for packed, __packed__, "packed" and t.attr.packed.
func attributeName(x syntax.Expr) *syntax.Name {
	switch x := x.(type) {
	case *syntax.Name:
		return nameAt(strings.Trim(x.ID, "_"), x.Span)
	case *syntax.StringLit:
		return nameAt(x.Value, x.Span)
	case *syntax.Attr:
		if olderWord(x.X) == "attr" {
			return x.Name
		}
	}
	return nil
}

func (c *context) quotedType(x *syntax.StringLit) spec {
	if inner := syntax.Unquote(x); inner != nil {
		return c.resolveSpec(inner)
	}
	return c.invalid(x.Span, "this text is not a type")
}

// olderValue returns what an older spelling of a value means where a type is wanted, or nil: 0 for a
// null pointer, None for a zeroed array, and &array for the address of its first element.
func (c *context) olderValue(e typed.Expr, to types.Type) typed.Expr {
	if k, ok := e.(*typed.Const); ok && k.Untyped && k.Int != nil && k.Int.Sign() == 0 && types.IsAddress(to) {
		return null(to, k.Span)
	}
	if _, isArray := to.(types.Array); isArray && e.Type() == types.None {
		return c.zeroValue(to, e.Range())
	}
	if p, ok := e.Type().(types.Pointer); ok && types.IsAddress(to) {
		if array, ok := p.Elem.(types.Array); ok && types.Identical(array.Elem, elemOf(to)) && !array.BigEndian {
			return retype(e, to)
		}
	}
	return nil
}

// olderCast returns T*(value) for a value that is a record, which is its address; or nil.
func olderCast(e typed.Expr, to types.Type) typed.Expr {
	if r, ok := e.Type().(*types.Record); ok && r.Kind != types.Closure {
		return retype(addr(e), to)
	}
	return nil
}

// olderMethod returns x.__sizeof__, or nil for another name.
func olderMethod(t types.Type, name *syntax.Name) typed.Expr {
	if name.ID != "__sizeof__" {
		return nil
	}
	return builtinAt(name.ID, name.Span, func(c *context, call *syntax.Call, _ types.Type) typed.Expr {
		c.arity(call, name.ID, 0, 0)
		return c.sizeConst(t, call.Span)
	})
}
