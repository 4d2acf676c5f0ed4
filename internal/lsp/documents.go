package lsp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/format"
)

// document is one version of a file that the editor has open.
type document struct {
	uri     uri.URI
	path    string
	version int32
	content string
}

// snapshot is the open documents at one moment, by path. It is never changed.
type snapshot map[string]*document

// overlay returns the texts by path, which a loader reads in place of the files.
func (s snapshot) overlay() map[string]string {
	texts := map[string]string{}
	for path, d := range s {
		texts[path] = d.content
	}
	return texts
}

// with returns a snapshot in which a file has another text.
func (s snapshot) with(path, content string) snapshot {
	d := document{uri: s.uri(path), path: path, content: content}
	changed := snapshot{}
	maps.Copy(changed, s)
	changed[path] = &d
	return changed
}

// uri spells a path as the editor does.
func (s snapshot) uri(path string) uri.URI {
	if d := s[path]; d != nil {
		return d.uri
	}
	return uri.File(path)
}

// documents passes snapshots from the handlers to the publisher of diagnostics.
type documents struct {
	mutex sync.Mutex
	open  snapshot
}

func (d *documents) snapshot() snapshot {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.open
}

// set replaces a document, or with nil closes it.
func (d *documents) set(path string, document *document) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	open := snapshot{path: document}
	for other, kept := range d.open {
		if other != path {
			open[other] = kept
		}
	}
	if document == nil {
		delete(open, path)
	}
	d.open = open
}

// path gives a buffer that has no file a place where it can import nothing but the library.
func (s *server) path(u uri.URI) string {
	if u.IsFile() {
		return filepath.Clean(u.FsPath())
	}
	name := strings.Map(func(r rune) rune {
		if isNamePart(r) {
			return r
		}
		return '_'
	}, string(u))
	return filepath.Join(s.workspace.scratch, "unsaved", name+".vp")
}

// document finds an open document, and the snapshot that it belongs to.
func (s *server) document(id protocol.TextDocumentIdentifier) (*document, snapshot, error) {
	open := s.documents.snapshot()
	if d := open[s.path(id.URI)]; d != nil {
		return d, open, nil
	}
	return nil, nil, refuse("%s is not open", id.URI)
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	path := s.path(item.URI)
	s.documents.set(path, &document{item.URI, path, item.Version, item.Text})
	return s.publisher.recheck()
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	old, _, err := s.document(params.TextDocument.TextDocumentIdentifier)
	if err != nil {
		return err
	}
	content := old.content
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			content = change.Text
		case *protocol.TextDocumentContentChangePartial:
			t := newText(content, s.editor.encoding)
			start, end := t.offset(change.Range.Start), t.offset(change.Range.End)
			content = content[:min(start, end)] + change.Text + content[max(start, end):]
		default:
			return fmt.Errorf("unknown kind of change %T", change)
		}
	}
	s.documents.set(old.path, &document{old.uri, old.path, params.TextDocument.Version, content})
	return s.publisher.recheck()
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.documents.set(s.path(params.TextDocument.URI), nil)
	return s.publisher.recheck()
}

// DidChangeOnDisk hears of a saved document, or of a change to a watched file.
func (s *server) DidChangeOnDisk(context.Context) error { return s.publisher.recheck() }

// Formatting leaves a file with syntax errors alone. They are on show already, and saving must not fail for them.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, _, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	formatted, _, _ := format.Source(d.path, d.content)
	if formatted == nil || string(formatted) == d.content {
		return nil, nil
	}
	return []protocol.TextEdit{difference(d.content, string(formatted), s.editor.encoding)}, nil
}
