package lsp

import (
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/source"
)

// program is one run of the front end.
type program struct {
	*frontend.Result
	workspace *workspace
	setup     *setup
	options   frontend.Options
	open      snapshot                // what it was compiled from
	files     map[string]*source.File // the user's, by path
	stamps    map[string]string       // of the files that it read or looked for
	names     *names                  // nil if it was compiled only for diagnostics
	texts     sync.Map                // from *source.File to *text
}

// isCurrent reports whether compiling again would give the same.
func (p *program) isCurrent(open snapshot) bool {
	for path, stamp := range p.stamps {
		if open[path] != nil || cache.Stamp(path) != stamp {
			return false
		}
	}
	for path := range p.files {
		if was, is := p.open[path], open[path]; was != nil && (is == nil || is.content != was.content) {
			return false
		}
	}
	return p.setup.isCurrent()
}

// text returns a file as the editor has it, and the position of its first byte. The compiler drops a byte order
// mark, and so do editors as they read a file; but one may be in a document all the same.
func (p *program) text(f *source.File) (*text, source.Pos) {
	content, base := f.Text, f.Base
	if d := p.open[f.Name]; d != nil && strings.HasPrefix(d.content, byteOrderMark) {
		content, base = d.content, base-source.Pos(len(byteOrderMark))
	}
	t, known := p.texts.Load(f)
	if !known {
		t, _ = p.texts.LoadOrStore(f, newText(content, p.workspace.editor.encoding))
	}
	return t.(*text), base
}

func (p *program) pos(f *source.File, at protocol.Position) source.Pos {
	t, base := p.text(f)
	return max(base+source.Pos(t.offset(at)), f.Base)
}

func (p *program) rangeOf(span source.Span) protocol.Range {
	f := p.Files.File(span.Start)
	if f == nil {
		return protocol.Range{}
	}
	t, base := p.text(f)
	return t.between(int(span.Start-base), int(span.End-base))
}

// location is false for a span that is in no file that the editor could open.
func (p *program) location(span source.Span) (protocol.Location, bool) {
	f := p.Files.File(span.Start)
	if f == nil {
		return protocol.Location{}, false
	}
	path := f.Name
	if f.Library {
		var err error
		if path, err = p.workspace.libraryPath(f); err != nil {
			return protocol.Location{}, false
		}
	}
	return protocol.Location{URI: p.open.uri(path), Range: p.rangeOf(span)}, true
}

// place identifies a position across programs.
type place struct {
	path   string
	offset int
}

func (p *program) place(pos source.Pos) place {
	if f := p.Files.File(pos); f != nil {
		return place{f.Name, int(pos - f.Base)}
	}
	return place{}
}

// isEditable leaves out the files of fetched packages too.
func (p *program) isEditable(span source.Span) bool {
	return p.isUsers(span) && p.Files.File(span.Start).Fetched == ""
}

func (p *program) isUsers(span source.Span) bool {
	f := p.Files.File(span.Start)
	return f != nil && !f.Library
}
