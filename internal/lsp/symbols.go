package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

var symbolKinds = map[string]protocol.SymbolKind{
	variableKind: protocol.SymbolKindVariable, fieldKind: protocol.SymbolKindField, constantKind: protocol.SymbolKindConstant,
	functionKind: protocol.SymbolKindFunction, methodKind: protocol.SymbolKindMethod, typeKind: protocol.SymbolKindClass,

	"struct": protocol.SymbolKindStruct, "union": protocol.SymbolKindStruct, "class": protocol.SymbolKindClass,
	"enum": protocol.SymbolKindEnum, "renum": protocol.SymbolKindEnum, "interface": protocol.SymbolKindInterface,
}

// symbolsOf needs only the syntax, so it serves a file with errors too.
func (e *editor) symbolsOf(content string, kinds []protocol.SymbolKind) []protocol.DocumentSymbol {
	var files source.Set
	f, t := files.Add("", content), newText(content, e.encoding)
	base := f.Base - source.Pos(len(content)-len(f.Text))
	rangeOf := func(span source.Span) protocol.Range { return t.between(int(span.Start-base), int(span.End-base)) }

	var inside func(*declaration) []protocol.DocumentSymbol
	inside = func(parent *declaration) (list []protocol.DocumentSymbol) {
		for _, d := range parent.children {
			kind, listed := symbolKinds[d.kind]
			switch {
			case !listed || d.kind == variableKind && parent.parent != nil:
				continue
			case d.keyword() != "":
				kind = symbolKinds[d.keyword()]
			case d.kind == constantKind && parent.isEnum():
				kind = protocol.SymbolKindEnumMember
			}
			list = append(list, protocol.DocumentSymbol{
				Name: d.id(), Detail: new(d.header(&files)), Kind: knownKind(kind, kinds, olderSymbolKinds), Children: inside(d),
				Range: rangeOf(d.node.Range()), SelectionRange: rangeOf(d.name.Span),
			})
		}
		return list
	}
	return inside(newOutline(syntax.Parse(f, &diag.List{})).top)
}

func flatten(file uri.URI, container *string, symbols []protocol.DocumentSymbol) (list protocol.SymbolInformationSlice) {
	for _, s := range symbols {
		list = append(list, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: s.Name, Kind: s.Kind, ContainerName: container},
			Location:              protocol.Location{URI: file, Range: s.SelectionRange},
		})
		list = append(list, flatten(file, &s.Name, s.Children)...)
	}
	return list
}

func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	d, _, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	symbols := s.editor.symbolsOf(d.content, s.editor.documentSymbolKinds)
	if s.editor.nestsSymbols {
		return protocol.DocumentSymbolSlice(symbols), nil
	}
	return flatten(d.uri, nil, symbols), nil
}

// Symbols searches the projects of the open documents for names that have the letters of the query, in order.
func (s *server) Symbols(_ context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	const most = 1000
	open := s.documents.snapshot()
	paths := map[string]bool{}
	for path := range open {
		for _, near := range s.workspace.sourcesNear(path, open) {
			paths[near] = true
		}
	}
	found := protocol.SymbolInformationSlice{}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		content := readSource(path, open)
		if open[path] == nil {
			content = strings.TrimPrefix(content, byteOrderMark)
		}
		for _, symbol := range flatten(open.uri(path), nil, s.editor.symbolsOf(content, s.editor.workspaceSymbolKinds)) {
			if len(found) < most && hasLetters(symbol.Name, params.Query) {
				found = append(found, symbol)
			}
		}
	}
	return found, nil
}

func hasLetters(name, query string) bool {
	name = strings.ToLower(name)
	for _, letter := range strings.ToLower(query) {
		var ok bool
		if _, name, ok = strings.Cut(name, string(letter)); !ok {
			return false
		}
	}
	return true
}
