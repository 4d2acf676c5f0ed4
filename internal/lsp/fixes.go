package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/fix"
)

// applyFix is the command that carries a fix to an editor whose code actions cannot hold edits. Its argument is the edit.
const applyFix = "viper.applyFix"

// CodeAction offers the fixes of the diagnostics on the lines of a range.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	d, open, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	only := params.Context.Only
	wantsFixes := len(only) == 0 || slices.Contains(only, protocol.CodeActionKindQuickFix)
	canFix := s.editor.takesActions || s.editor.appliesEdits
	if !wantsFixes || !canFix {
		return nil, nil
	}
	p, err := s.workspace.programOf(ctx, d.path, open, false)
	if err != nil {
		return nil, err
	}
	var actions []protocol.CommandOrCodeAction
	judge := fix.NewJudge(p.Files)
	for _, found := range p.diagnosticsByFile()[d.path] {
		at := p.rangeOf(found.Span)
		isInRange := at.End.Line >= params.Range.Start.Line && at.Start.Line <= params.Range.End.Line
		if !isInRange {
			continue
		}
		for _, offered := range p.offers(found, judge) {
			action, err := s.action(p, found, offered, open)
			if err != nil {
				return nil, err
			}
			actions = append(actions, action)
		}
	}
	return actions, nil
}

// offer is one way to be rid of a diagnostic.
type offer struct {
	title       string
	edits       []diag.Fix
	isPreferred bool
}

// offers returns the mends of a diagnostic, if `viper check --fix` would apply them, and then its suggestion.
func (p *program) offers(d *diag.Diagnostic, judge *fix.Judge) []offer {
	var offers []offer
	edits, refusal := judge.Edits(d)
	isMendable := refusal == nil && len(edits) > 0
	if isMendable {
		offers = append(offers, offer{d.MendSummary(), edits, true})
	}
	suggestion := d.Suggestion()
	if !isMendable {
		suggestion = d.Fix // a person may still want an edit that is not safe to make unseen
	}
	if suggestion != nil && p.isEditable(suggestion.Span) {
		offers = append(offers, offer{suggestion.Message, []diag.Fix{*suggestion}, len(d.Mends) == 0})
	}
	return offers
}

func (s *server) action(p *program, d *diag.Diagnostic, o offer, open snapshot) (protocol.CommandOrCodeAction, error) {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, e := range o.edits {
		target, _ := p.location(e.Span)
		changes[target.URI] = append(changes[target.URI], protocol.TextEdit{Range: target.Range, NewText: e.Replacement})
	}
	edit := s.editor.workspaceEdit(changes, open)
	if !s.editor.takesActions {
		argument, err := protocol.Marshal(edit)
		return &protocol.Command{Title: o.title, Command: applyFix, Arguments: []protocol.LSPAny{argument}}, err
	}
	action := &protocol.CodeAction{
		Title: o.title, Kind: new(protocol.CodeActionKindQuickFix),
		Diagnostics: []protocol.Diagnostic{p.convert(d)}, Edit: edit,
	}
	if s.editor.prefersActions && o.isPreferred {
		action.IsPreferred = new(true)
	}
	return action, nil
}

// ExecuteCommand hands the edit of a fix back to the editor.
func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	if params.Command != applyFix || len(params.Arguments) != 1 {
		return nil, invalidParams("the only command is %s, with one argument", applyFix)
	}
	edit, err := decode[protocol.WorkspaceEdit](params.Arguments[0])
	if err != nil {
		return nil, err
	}
	if !s.editor.appliesEdits {
		return nil, refuse("the editor takes no edits from the server")
	}
	jsonrpc2.Async(ctx) // lets the reply be read
	reply, err := s.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Edit: *edit})
	if err != nil {
		return nil, refuse("the editor could not apply the fix: %v", err)
	}
	if !orZero(reply).Applied {
		return nil, refuse("the editor did not apply the fix")
	}
	return nil, nil
}
