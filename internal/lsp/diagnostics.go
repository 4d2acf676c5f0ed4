package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/diag"
)

func wholeFile(code, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional("viper"),
		Code: protocol.String(code), Message: protocol.String(message),
	}
}

// diagnosticsByFile gives the root those that are in none of the user's files.
func (p *program) diagnosticsByFile() map[string][]*diag.Diagnostic {
	byFile := map[string][]*diag.Diagnostic{}
	for _, d := range p.Diagnostics.Items {
		path := p.options.Root
		if p.isUsers(d.Span) {
			path = p.Files.File(d.Span.Start).Name
		}
		byFile[path] = append(byFile[path], d)
	}
	return byFile
}

func (p *program) convertAll(list []*diag.Diagnostic) (converted []protocol.Diagnostic) {
	for _, d := range list {
		converted = append(converted, p.convert(d))
	}
	return converted
}

func (p *program) convert(d *diag.Diagnostic) protocol.Diagnostic {
	message := d.Message
	var related []protocol.DiagnosticRelatedInformation
	for _, note := range d.Notes {
		if at, ok := p.location(note.Span); ok {
			related = append(related, protocol.DiagnosticRelatedInformation{Location: at, Message: note.Message})
		} else {
			message += "\n" + note.Message
		}
	}
	if d.Fix != nil {
		message += "\n" + d.Fix.Message
	}
	converted := wholeFile(d.Code, message)
	if converted.RelatedInformation = related; p.isUsers(d.Span) {
		converted.Range = p.rangeOf(d.Span)
	}
	if d.Severity == diag.Warning {
		converted.Severity = protocol.DiagnosticSeverityWarning
	}
	return converted
}

// CodeAction offers the fixes of the diagnostics on the lines of a range.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	d, open, err := s.document(params.TextDocument)
	if only := params.Context.Only; err != nil || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return nil, err
	}
	p, err := s.workspace.programOf(ctx, d.path, open, false)
	if err != nil {
		return nil, err
	}
	var actions []protocol.CommandOrCodeAction
	for _, found := range p.diagnosticsByFile()[d.path] {
		at := p.rangeOf(found.Span)
		if found.Fix == nil || !p.isUsers(found.Fix.Span) || at.End.Line < params.Range.Start.Line || at.Start.Line > params.Range.End.Line {
			continue
		}
		target, _ := p.location(found.Fix.Span)
		edit := protocol.TextEdit{Range: target.Range, NewText: found.Fix.Replacement}
		actions = append(actions, &protocol.CodeAction{
			Title: found.Fix.Message, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
			Diagnostics: []protocol.Diagnostic{p.convert(found)},
			Edit:        &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{target.URI: {edit}}},
		})
	}
	return actions, nil
}
