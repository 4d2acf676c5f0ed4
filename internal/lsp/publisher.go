package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// rest is how long typing must pause before the whole program is checked, since that cannot be stopped half way.
const rest = 150 * time.Millisecond

// publisher sends diagnostics in two steps: those of an edited file at once, and then those of the whole program.
type publisher struct {
	client    protocol.Client
	workspace *workspace
	documents *documents
	changed   chan struct{}
	reports   map[uri.URI]report // what the editor has been told
}

// report is the diagnostics of a file.
type report struct {
	document *document // nil if it is not open
	all      []protocol.Diagnostic
	glanced  []protocol.Diagnostic // those that a glance found
}

func newPublisher(client protocol.Client, w *workspace, d *documents) *publisher {
	return &publisher{client, w, d, make(chan struct{}, 1), map[uri.URI]report{}}
}

// recheck wakes the publisher. Edits that arrive while it is at work are checked together.
func (p *publisher) recheck() error {
	select {
	case p.changed <- struct{}{}:
	default:
	}
	return nil
}

func (p *publisher) run(ctx context.Context) {
	var (
		rested  <-chan time.Time
		checked chan map[uri.URI]report // not nil while the whole program is being checked
		stale   bool                    // something has changed since that began
	)
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
			p.glance(ctx)
			rested, stale = time.After(rest), true
		case <-rested:
			rested = nil
		case reports := <-checked:
			if checked = nil; !stale {
				p.replace(ctx, reports)
			}
		}
		if stale && rested == nil && checked == nil {
			checked, stale = make(chan map[uri.URI]report, 1), false
			go func(done chan<- map[uri.URI]report, open snapshot) { done <- p.diagnose(ctx, open) }(checked, p.documents.snapshot())
		}
	}
}

// glance reports on each document that has been opened or edited.
func (p *publisher) glance(ctx context.Context) {
	open := p.documents.snapshot()
	for path, d := range open {
		was := p.reports[d.uri]
		if was.document == d || p.workspace.isLibrary(path) {
			continue
		}
		program, err := p.workspace.glance(ctx, path, open, false)
		found := ownDiagnostics(path, program, err)
		p.publish(ctx, d.uri, report{d, slices.Concat(found, was.carriedTo(d, found)), found})
	}
}

// carriedTo moves the diagnostics that only the whole program shows to a later version, so that they do not flicker.
// Those on edited lines are dropped.
func (r report) carriedTo(d *document, found []protocol.Diagnostic) (carried []protocol.Diagnostic) {
	if r.document == nil {
		return nil
	}
	edit := difference(r.document.content, d.content, inUTF16) // only its lines matter
	end := edit.Range.Start.Line + uint32(len(newText(edit.NewText, inUTF16).lines)-1)
	for _, old := range r.all {
		moved := old
		if old.Range.Start.Line > edit.Range.End.Line {
			moved.Range.Start.Line += end - edit.Range.End.Line
			moved.Range.End.Line += end - edit.Range.End.Line
		} else if old.Range.End.Line >= edit.Range.Start.Line {
			continue
		}
		if !hasDiagnostic(r.glanced, old) && !hasDiagnostic(found, moved) {
			carried = append(carried, moved)
		}
	}
	return carried
}

func hasDiagnostic(list []protocol.Diagnostic, d protocol.Diagnostic) bool {
	return slices.ContainsFunc(list, func(other protocol.Diagnostic) bool { return other.Range == d.Range && other.Code == d.Code })
}

// replace publishes whatever a check of the whole programs has changed.
func (p *publisher) replace(ctx context.Context, reports map[uri.URI]report) {
	for u := range p.reports {
		if _, still := reports[u]; !still {
			p.publish(ctx, u, report{})
			delete(p.reports, u)
		}
	}
	for _, u := range slices.Sorted(maps.Keys(reports)) {
		if r, was := reports[u], p.reports[u]; r.document != was.document || !reflect.DeepEqual(r.all, was.all) {
			r.glanced = was.glanced
			p.publish(ctx, u, r)
		}
	}
}

func (p *publisher) publish(ctx context.Context, u uri.URI, r report) {
	p.reports[u] = r
	params := &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: r.all}
	if r.document != nil {
		params.Version.Set(r.document.version)
	}
	_ = p.client.PublishDiagnostics(ctx, params) // Serve notices a broken connection
}

// diagnose reports on every open document, and on the other files of their programs that have something wrong.
func (p *publisher) diagnose(ctx context.Context, open snapshot) map[uri.URI]report {
	defer p.workspace.forgetUnused(open)
	reports := map[uri.URI]report{}
	seen := map[*program]bool{nil: true}
	for _, path := range slices.Sorted(maps.Keys(open)) {
		if p.workspace.isLibrary(path) {
			continue
		}
		program, err := p.workspace.programOf(ctx, path, open, false)
		reports[open[path].uri] = report{document: open[path], all: ownDiagnostics(path, program, err)}
		if seen[program] {
			continue
		}
		seen[program] = true
		for other, list := range program.diagnosticsByFile() {
			if open[other] == nil {
				reports[open.uri(other)] = report{all: program.convertAll(list)}
			}
		}
	}
	return reports
}

// ownDiagnostics returns those of one file, from the outcome of compiling it.
func ownDiagnostics(path string, p *program, fault error) (list []protocol.Diagnostic) {
	if fault != nil {
		return append(list, wholeFile("internal", fault.Error()+"\nThis is a fault in viper, not in your program. Please report it."))
	}
	if p.setup.err != nil {
		list = append(list, wholeFile("project", p.setup.err.Error()))
	}
	return append(list, p.convertAll(p.diagnosticsByFile()[path])...)
}
