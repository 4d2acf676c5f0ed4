package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/diag"
)

// recheck wakes the publisher. Edits that arrive while it is at work are checked together.
func (s *server) recheck() error {
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return nil
}

// report is what the editor has been told about a file.
type report struct {
	document    *document // nil if it is not open
	diagnostics []protocol.Diagnostic
}

func (s *server) publishDiagnostics(ctx context.Context) {
	published := map[uri.URI]report{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
		open := s.documents.snapshot()
		reports := s.diagnose(ctx, open)
		for u := range published {
			if _, still := reports[u]; !still {
				s.publish(ctx, u, report{})
			}
		}
		for _, u := range slices.Sorted(maps.Keys(reports)) {
			if r, was := reports[u], published[u]; r.document != was.document || !reflect.DeepEqual(r.diagnostics, was.diagnostics) {
				s.publish(ctx, u, r)
			}
		}
		published = reports
		s.workspace.forgetUnused(open)
	}
}

func (s *server) publish(ctx context.Context, u uri.URI, r report) {
	params := &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: r.diagnostics}
	if r.document != nil {
		params.Version.Set(r.document.version)
	}
	_ = s.client.PublishDiagnostics(ctx, params) // Serve notices a broken connection
}

// diagnose reports on every open document, and on the other files of their programs that have something wrong.
func (s *server) diagnose(ctx context.Context, open snapshot) map[uri.URI]report {
	reports := map[uri.URI]report{}
	seen := map[*program]bool{}
	others := map[uri.URI]report{}
	for _, path := range slices.Sorted(maps.Keys(open)) {
		if s.workspace.isLibrary(path) {
			continue
		}
		own := report{document: open[path]}
		if _, err := projectOf(path); err != nil {
			own.diagnostics = append(own.diagnostics, wholeFile("project", err.Error()))
		}
		if p, err := s.workspace.programOf(ctx, path, open, false); err != nil {
			own.diagnostics = append(own.diagnostics, wholeFile("internal", err.Error()+"\nThis is a fault in viper, not in your program. Please report it."))
		} else {
			byFile := p.diagnosticsByFile()
			own.diagnostics = append(own.diagnostics, p.convertAll(byFile[path])...)
			for other, list := range byFile {
				if !seen[p] && open[other] == nil {
					others[open.uri(other)] = report{diagnostics: p.convertAll(list)}
				}
			}
			seen[p] = true
		}
		reports[open[path].uri] = own
	}
	maps.Copy(reports, others)
	return reports
}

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
