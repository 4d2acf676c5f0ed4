package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layoutview"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	c, err := s.hurriedCursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	name, _ := c.at(c.pos)
	detail, docstring := c.describe(name)
	if detail == "" {
		return nil, nil
	}
	format := s.editor.hoverFormat
	parts := []string{codeBlock(format, "viper", detail), docstring, c.layoutOf(name.Symbol, format)}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return &protocol.Hover{
		Contents: &protocol.MarkupContent{Kind: format, Value: strings.Join(parts, "\n\n")},
		Range:    new(c.rangeOf(name.Span)),
	}, nil
}

func codeBlock(format protocol.MarkupKind, language, code string) string {
	if format == protocol.MarkupKindMarkdown {
		return "```" + language + "\n" + code + "\n```"
	}
	return code
}

func codeSpan(format protocol.MarkupKind, code string) string {
	if format == protocol.MarkupKindMarkdown {
		return "`" + code + "`"
	}
	return code
}

// detail shows a function or a type as it is declared, and a value with the type that the checker gave it.
func (n *names) detail(symbol check.Symbol) string {
	if d := n.declaration(symbol.Declared); d != nil {
		switch d.node.(type) {
		case *syntax.FuncDecl, *syntax.TypeDecl, *syntax.Typedef, *syntax.Define:
			return d.header(n.Files)
		}
		if written := d.annotation(); written != nil && hidesSpelling(symbol.Type) && !d.isInTemplate() {
			return d.id() + ": " + oneLine(n.Files, written)
		}
	}
	if e, ok := symbol.Type.(*types.Enum); ok {
		if i := slices.IndexFunc(e.Members, func(m types.EnumMember) bool { return m.Span == symbol.Declared }); i >= 0 {
			return fmt.Sprintf("%s.%s = %s", e, e.Members[i].Name, e.Members[i].Value)
		}
	}
	return symbol.Detail
}

// hidesSpelling reports whether the name of a type may leave out what an annotation said, as shared[Node] does of
// Node | None.
func hidesSpelling(t types.Type) bool {
	switch t := t.(type) {
	case types.Pointer:
		return types.IsClass(t.Elem)
	case *types.Record:
		return isBuiltIn(t) || slices.ContainsFunc(t.Args, hidesSpelling)
	}
	return false
}

func (n *names) layoutOf(symbol check.Symbol, format protocol.MarkupKind) string {
	t := n.options.Target
	if symbol.Field != nil {
		return fieldLayout(t, symbol.Owner, symbol.Field, format)
	}
	r, isRecord := symbol.Type.(*types.Record)
	switch {
	case !isSized(symbol.Type) || symbol.Kind != typeKind && (!isRecord || symbol.Kind != variableKind):
		return ""
	case symbol.Kind == typeKind && isRecord && !r.Library && !isBuiltIn(r):
		var table strings.Builder
		if layoutview.Table(&table, t, []types.Type{r}, nil) == nil {
			return codeBlock(format, "text", firstLines(strings.TrimSpace(table.String())))
		}
	}
	return fmt.Sprintf("size %d, align %d", layout.Size(t, symbol.Type), layout.Align(t, symbol.Type))
}

// isBuiltIn reports whether a record's fields are the compiler's own.
func isBuiltIn(r *types.Record) bool { return types.IsHandle(r) || r.Role == types.Optional }

func firstLines(text string) string {
	const most = 40
	if lines := strings.SplitN(text, "\n", most+1); len(lines) > most {
		return strings.Join(lines[:most], "\n") + "\n…"
	}
	return text
}

// isSized is false for what an error has left without a layout.
func isSized(t types.Type) bool {
	switch t := t.(type) {
	case *types.Record:
		return t.Placed && !t.Opaque && !slices.ContainsFunc(t.Fields, func(f *types.Field) bool { return f.Type == types.Invalid })
	case types.Array:
		return isSized(t.Elem)
	case types.Basic:
		return t != types.Invalid && t != types.Void
	case types.Pointer, types.Slice, *types.Callable, *types.Enum, *types.Interface:
		return true
	}
	return false
}

func fieldLayout(t *target.Target, owner *types.Record, f *types.Field, format protocol.MarkupKind) string {
	if owner == nil || !isSized(owner) || !isSized(f.Type) {
		return ""
	}
	placed, offset := findField(owner, f)
	if placed == nil {
		return ""
	}
	where := fmt.Sprintf("offset %d in %s", offset, codeSpan(format, owner.String()))
	text := fmt.Sprintf("%s, size %d", where, layout.Size(t, f.Type))
	if f.BitField {
		from := "least"
		if f.BigEndian {
			from = "most"
		}
		bits := fmt.Sprintf("%d bits: %d to %d", f.Width, placed.Bit, placed.Bit+f.Width-1)
		if f.Width == 1 {
			bits = fmt.Sprintf("bit %d", placed.Bit)
		}
		text = fmt.Sprintf("%s, %s, from the %s significant", where, bits, from)
	}
	if f.BigEndian {
		text += ", big-endian"
	}
	return text
}

// findField looks through the records that r embeds, and a renum's variants.
func findField(r *types.Record, wanted *types.Field) (*types.Field, int64) {
	for _, f := range r.Fields {
		if f.Declared().Span == wanted.Declared().Span && f.Name == wanted.Name {
			return f, f.Offset
		}
		if inner, ok := f.Type.(*types.Record); ok && f.Embedded {
			if found, offset := findField(inner, wanted); found != nil {
				return found, f.Offset + offset
			}
		}
	}
	for _, v := range r.Variants {
		if found, offset := findField(v.Payload, wanted); found != nil {
			return found, offset
		}
	}
	return nil, 0
}
