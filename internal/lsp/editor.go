package lsp

import (
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editor is what the client said that it can do, as far as that bears on what the server sends.
type editor struct {
	encoding encoding

	hoverFormat, completionFormat, signatureFormat protocol.MarkupKind

	// Nil if the editor knows only the kinds of the protocol's first version.
	completionKinds                           []protocol.CompletionItemKind
	documentSymbolKinds, workspaceSymbolKinds []protocol.SymbolKind

	nestsSymbols, followsLinks, takesLabelOffsets        bool
	showsRelated, showsDeprecated                        bool // in a diagnostic
	takesActions, prefersActions                         bool // without the first, a fix is a command
	appliesEdits, checksVersions, prepares, watchesFiles bool
}

func newEditor(c protocol.ClientCapabilities) editor {
	text := orZero(c.TextDocument)
	workspace := orZero(c.Workspace)
	completion := orZero(text.Completion)
	signature := orZero(orZero(text.SignatureHelp).SignatureInformation)
	symbols := orZero(text.DocumentSymbol)
	diagnostics := orZero(text.PublishDiagnostics)
	actions := orZero(text.CodeAction)
	return editor{
		encoding: encoding(preferred(orZero(c.General).PositionEncodings,
			protocol.PositionEncodingKindUTF16, protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF32)),

		hoverFormat:      preferredFormat(orZero(text.Hover).ContentFormat),
		completionFormat: preferredFormat(orZero(completion.CompletionItem).DocumentationFormat),
		signatureFormat:  preferredFormat(signature.DocumentationFormat),

		completionKinds:      orZero(completion.CompletionItemKind).ValueSet,
		documentSymbolKinds:  orZero(symbols.SymbolKind).ValueSet,
		workspaceSymbolKinds: orZero(orZero(workspace.Symbol).SymbolKind).ValueSet,

		nestsSymbols:      orZero(symbols.HierarchicalDocumentSymbolSupport),
		followsLinks:      orZero(orZero(text.Definition).LinkSupport),
		takesLabelOffsets: orZero(orZero(signature.ParameterInformation).LabelOffsetSupport),
		showsRelated:      orZero(diagnostics.RelatedInformation),
		showsDeprecated:   slices.Contains(diagnostics.TagSupport.ValueSet, protocol.DiagnosticTagDeprecated),
		takesActions:      actions.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		prefersActions:    orZero(actions.IsPreferredSupport),
		appliesEdits:      orZero(workspace.ApplyEdit),
		checksVersions:    orZero(orZero(workspace.WorkspaceEdit).DocumentChanges),
		prepares:          orZero(orZero(text.Rename).PrepareSupport),
		watchesFiles:      orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
	}
}

// orZero reads a capability, which is off if it is left out.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// preferred returns the editor's first choice among those that the server knows, or else the first of those.
func preferred[T comparable](choices []T, known ...T) T {
	for _, choice := range choices {
		if slices.Contains(known, choice) {
			return choice
		}
	}
	return known[0]
}

func preferredFormat(choices []protocol.MarkupKind) protocol.MarkupKind {
	return preferred(choices, protocol.MarkupKindPlainText, protocol.MarkupKindMarkdown)
}

// offer is what the server says that it can do for this editor.
func (e *editor) offer() protocol.ServerCapabilities {
	yes := protocol.Boolean(true)
	offer := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKind(e.encoding),
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes,
		},
		CompletionProvider:    &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
		SignatureHelpProvider: &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},

		HoverProvider: yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentHighlightProvider: yes,
		DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, RenameProvider: yes, DocumentFormattingProvider: yes,
	}
	if e.prepares {
		offer.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	switch {
	case e.takesActions:
		offer.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	case e.appliesEdits:
		offer.CodeActionProvider = yes
		offer.ExecuteCommandProvider = protocol.ExecuteCommandOptions{Commands: []string{applyFix}}
	}
	return offer
}

// What stands in for each kind that the server uses and the protocol's first version lacks.
var (
	olderCompletionKinds = map[protocol.CompletionItemKind]protocol.CompletionItemKind{
		protocol.CompletionItemKindConstant: protocol.CompletionItemKindValue,
	}
	olderSymbolKinds = map[protocol.SymbolKind]protocol.SymbolKind{
		protocol.SymbolKindStruct: protocol.SymbolKindClass, protocol.SymbolKindEnumMember: protocol.SymbolKindConstant,
	}
)

// knownKind returns a kind, or what stands in for it if the editor has not listed it.
func knownKind[K comparable](kind K, listed []K, older map[K]K) K {
	if standIn, isNew := older[kind]; isNew && !slices.Contains(listed, kind) {
		return standIn
	}
	return kind
}

// documentation returns a docstring for a completion or a signature.
func documentation(format protocol.MarkupKind, text string) protocol.InlayHintTooltip {
	switch {
	case text == "":
		return nil
	case format == protocol.MarkupKindMarkdown:
		return &protocol.MarkupContent{Kind: format, Value: text}
	}
	return protocol.String(text)
}

// workspaceEdit names the version of each open document where it can, so that the editor applies no stale edit.
func (e *editor) workspaceEdit(changes map[uri.URI][]protocol.TextEdit, open snapshot) *protocol.WorkspaceEdit {
	if !e.checksVersions {
		return &protocol.WorkspaceEdit{Changes: changes}
	}
	versions := map[uri.URI]*int32{}
	for _, d := range open {
		versions[d.uri] = new(d.version)
	}
	whole := &protocol.WorkspaceEdit{}
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		change := &protocol.TextDocumentEdit{}
		change.TextDocument.URI = file
		change.TextDocument.Version = versions[file]
		for _, edit := range changes[file] {
			change.Edits = append(change.Edits, &edit)
		}
		whole.DocumentChanges = append(whole.DocumentChanges, change)
	}
	return whole
}
