package c

import (
	"strconv"
	"strings"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

var (
	classTypes  = [...]string{"void", "_Bool", "u8", "u16", "u32", "u64", "f32", "f64", "ptr"}
	signedTypes = [...]string{ir.I8: "i8", ir.I16: "i16", ir.I32: "i32", ir.I64: "i64", ir.F32: "f32", ir.F64: "f64"}
)

// carrier is the C type in which an argument or a result travels.
type carrier struct {
	name      string // "void" for an aggregate that does not travel
	aggregate bool
	size      int64 // of an aggregate
	isChar    bool  // it is a whole register that holds a char, so that the C compiler assumes no extension
}

// send converts a value of a class to the carrier.
func (c carrier) send(class ir.Class, value string, signedChars bool) string {
	switch {
	case !c.isChar:
		return convert(c.name, classTypes[class], value)
	case signedChars:
		return "(u32)(i8)" + value
	}
	return "(u32)(u8)" + value
}

// signature is a function's type in C. An aggregate result has no parameter here, unlike in the IR.
type signature struct {
	result   carrier
	params   []carrier
	extra    []carrier // for one call of a variadic
	variadic bool
}

// declare spells the signature around a declarator. Parameters have their IR numbers.
func (s *signature) declare(declarator string, named bool) string {
	var list []string
	for k, p := range s.params {
		if s.result.aggregate {
			k++
		}
		if p.name != "void" && named {
			list = append(list, p.name+" p"+strconv.Itoa(k))
		} else if p.name != "void" {
			list = append(list, p.name)
		}
	}
	switch {
	case s.variadic && list != nil: // before C23, empty brackets are the only way to write a lone ...
		list = append(list, "...")
	case !s.variadic && list == nil:
		list = append(list, "void")
	}
	return s.result.name + " " + declarator + "(" + strings.Join(list, ", ") + ")"
}

func plainSignature[V ir.Value](result ir.Class, params []V) *signature {
	s := &signature{result: carrier{name: classTypes[result]}, params: make([]carrier, len(params))}
	for k, p := range params {
		s.params[k].name = classTypes[p.Class()]
	}
	return s
}

func (e *emitter) funcSignature(f *ir.Func) *signature {
	if backend.IsX86Handler(e.program.Target, f) {
		s := plainSignature(f.Result, f.Params)
		s.params[0].name = "interrupt_frame *" // clang copies what this points to, so it needs a size
		return s
	}
	if f.C != nil {
		return e.cSignature(f.C)
	}
	return plainSignature(f.Result, f.Params)
}

func (e *emitter) cSignature(c *types.Callable) *signature {
	if e.signatures[c] == nil {
		e.signatures[c] = e.classify(c, nil)
	}
	return e.signatures[c]
}

func (e *emitter) classify(c *types.Callable, extra []types.Type) *signature {
	// gcc and clang disagree about some records on x86-64, so there a record travels as a simpler one that
	// both treat as package abi says. Elsewhere the C compiler is left to decide.
	t := e.program.Target
	call, err := abi.Classify(t, c, extra...)
	carry := func(typ types.Type, pass func() abi.Pass) carrier {
		switch {
		case backend.IsAmbiguousChar(t, typ):
			return carrier{name: "u32", isChar: true}
		case !types.IsAggregate(typ):
			return carrier{name: scalarType(typ)}
		case err == nil && t.Arch == "x86_64" && !t.FollowsClang:
			return carrier{name: e.standIn(typ, pass()), aggregate: true, size: layout.Size(t, typ)}
		}
		return carrier{name: e.mirror(typ), aggregate: true, size: layout.Size(t, typ)}
	}
	s := &signature{result: carry(c.Result, func() abi.Pass { return call.Result }), variadic: c.Variadic}
	for k, param := range c.Params {
		s.params = append(s.params, carry(param, func() abi.Pass { return call.Params[k] }))
	}
	for k, arg := range extra {
		s.extra = append(s.extra, carry(arg, func() abi.Pass { return call.Params[len(c.Params)+k] }))
	}
	return s
}

func scalarType(t types.Type) string {
	if types.IsSigned(t) {
		return signedTypes[ir.ClassOf(t)]
	}
	return classTypes[ir.ClassOf(t)]
}

// standIn returns a struct, at least as large as typ, that travels as pass says on x86-64.
func (e *emitter) standIn(typ types.Type, pass abi.Pass) string {
	size, align := layout.Size(e.program.Target, typ), layout.Align(e.program.Target, typ)
	var members string
	switch pass.Kind {
	case abi.Ignored:
		return "void"
	case abi.Split:
		for k, part := range pass.Parts {
			class := ir.IntClass(part.Width)
			if part.Float {
				class += ir.F32 - ir.I32
			}
			members += " " + classTypes[class] + " m" + strconv.Itoa(k) + ";"
		}
		return e.defineRecord("struct", members, attributes{"aligned(" + itoa(align) + ")"}, 0)
	}
	members = " u8 first; u16 misaligned; u8 rest[" + itoa(max(size-3, 0)) + "];"
	return e.defineRecord("struct", members, attributes{"packed", "aligned(" + itoa(align) + ")"}, 0)
}

// mirror declares an aggregate as a C programmer would. Its members are never used: they are there to be classified.
func (e *emitter) mirror(typ types.Type) string {
	if name := e.mirrors[typ]; name != "" {
		return name
	}
	r := abi.Equivalent(e.program.Target, typ)
	var members strings.Builder
	for k := range r.Fields {
		members.WriteString(" " + e.member(r, k) + ";")
	}
	var list attributes
	list.add(r.Packed, "packed")
	list.add(r.Aligned > 0, "aligned("+itoa(r.Aligned)+")")
	keyword := "struct"
	if r.Kind == types.Union {
		keyword = "union"
	}
	name := e.defineRecord(keyword, members.String(), list, r.MaxPack)
	e.structs.WriteString("_Static_assert(sizeof(" + name + ") == " + itoa(r.Size) + ", " +
		quote("this C compiler lays out "+typ.String()+" differently") + ");\n")
	e.mirrors[typ] = name
	return name
}

func (e *emitter) member(r *types.Record, k int) string {
	f := r.Fields[k]
	typ, declarator := f.Type, " m"+strconv.Itoa(k)
	if f.BitField && f.Name == "_" {
		declarator = ""
	}
	for array, ok := typ.(types.Array); ok; array, ok = typ.(types.Array) {
		if array.Len == types.Flexible && k > 0 && r.Kind != types.Union {
			declarator += "[]"
		} else {
			declarator += "[" + itoa(max(array.Len, 0)) + "]"
		}
		typ = array.Elem
	}
	if f.BitField {
		declarator += " : " + strconv.Itoa(f.Width)
	}
	var list attributes
	list.add(f.Packed, "packed")
	list.add(f.Aligned > 0, "aligned("+itoa(f.Aligned)+")")
	if types.IsAggregate(typ) {
		return e.mirror(typ) + declarator + list.String()
	}
	return scalarType(typ) + declarator + list.String()
}

// defineRecord names a struct or union. Equal definitions share a name, so that function types match.
func (e *emitter) defineRecord(keyword, members string, list attributes, pack int64) string {
	text := "typedef " + keyword + list.String() + " {" + members + " } "
	key := text + itoa(pack)
	if name := e.structText[key]; name != "" {
		return name
	}
	name := "record" + strconv.Itoa(len(e.structText))
	e.structText[key] = name
	text += name + ";\n"
	if pack > 0 {
		text = "#pragma pack(push, " + itoa(pack) + ")\n" + text + "#pragma pack(pop)\n"
	}
	e.structs.WriteString(text)
	return name
}
