package lsp

import (
	"go.lsp.dev/protocol"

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
		switch at, hasPlace := p.location(note.Span); {
		case hasPlace && p.workspace.editor.showsRelated:
			related = append(related, protocol.DiagnosticRelatedInformation{Location: at, Message: note.Message})
		case hasPlace:
			message += "\n" + p.shown(note.Span.Start) + ": " + note.Message
		default:
			message += "\n" + note.Message
		}
	}
	if suggestion := d.Suggestion(); suggestion != nil {
		message += "\n" + suggestion.Message
	}
	if len(d.Mends) > 0 {
		message += "\n" + d.MendSummary()
	}
	converted := wholeFile(d.Code, message)
	if converted.RelatedInformation = related; p.isUsers(d.Span) {
		converted.Range = p.rangeOf(d.Span)
	}
	if d.Severity == diag.Warning {
		converted.Severity = protocol.DiagnosticSeverityWarning
	}
	if d.Code == "deprecated" && p.workspace.editor.showsDeprecated {
		converted.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagDeprecated)
	}
	return converted
}
