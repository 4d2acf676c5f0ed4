package lint

import (
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// HeaderAsPointer warns of a container that becomes a pointer to something else, as if it were an array.
func (l Linter) HeaderAsPointer(e typed.Expr, to types.Type) {
	r, _ := e.Type().(*types.Record)
	p, isPointer := to.(types.Pointer)
	if r == nil || !r.Library || !isPointer || types.IsClass(p.Elem) {
		return
	}
	const itself = "; for the object itself, take its address with &"
	switch r.Role {
	case types.List:
		l.differs(e.Range(), "this passes the list's header as a %s, not its items", to).Hint("write &xs[0], or pass a slice" + itself)
	case types.Text:
		l.differs(e.Range(), "this passes the String's header as a %s, not its text", to).Hint("write s.as_bytes()" + itself)
	case types.Dict, types.Set, types.Deque:
		l.differs(e.Range(), "this passes the header of the %s as a %s, not its items", r.Role, to).Hint("copy them to a list" + itself)
	}
}

// AddressOfText warns of a comparison of addresses in which one is that of constant text.
func (l Linter) AddressOfText(span source.Span, operands ...typed.Expr) {
	for _, e := range operands {
		if k, isConst := e.(*typed.Const); isConst && k.T == types.Str && k.Int == nil {
			l.differs(span, "this compares a pointer with the address of some text, and not with the text").Hint("write str(p) for the text that p leads to")
		}
	}
}

// TextOfBytes warns of String(x) or str(x) for bytes, which shows their numbers or their address.
func (l Linter) TextOfBytes(e typed.Expr, to types.Type, span source.Span) {
	var element types.Type
	switch t := e.Type().(type) {
	case types.Pointer:
		if t.Elem == types.Uint8 {
			l.differs(span, "%s of a %s shows its address", to, t).Hint("write str(p) for the text that p leads to, or an f-string for the address")
		}
	case types.Slice:
		element = t.Elem
	case types.Array:
		element = t.Elem
	case *types.Record:
		if t.Role == types.List {
			element = t.Args[0]
		}
	}
	if element == types.Uint8 {
		l.differs(span, "%s of bytes shows them as a list of numbers", to).Hint("write .decode() for the text that they hold, or an f-string for the list")
	}
}
