// Package lsptest plays the editor, for the tests and the benchmark of the language server.
package lsptest

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Editor is connected to a server, and has its requests as methods.
type Editor struct {
	protocol.Server
	Conn  jsonrpc2.Conn
	inbox *inbox
}

// inbox keeps the latest diagnostics of each file.
type inbox struct {
	protocol.UnimplementedClient
	mutex   sync.Mutex
	latest  map[uri.URI]*protocol.PublishDiagnosticsParams
	arrived chan struct{} // closed, and replaced, at each arrival
}

func (i *inbox) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.latest[params.URI] = params
	close(i.arrived)
	i.arrived = make(chan struct{})
	return nil
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// Connect returns an editor that has not initialized the server yet. It reads notifications in order.
func Connect(ctx context.Context, connection io.ReadWriteCloser) *Editor {
	i := &inbox{latest: map[uri.URI]*protocol.PublishDiagnosticsParams{}, arrived: make(chan struct{})}
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(connection), jsonrpc2.WithCodec(codec{}))
	conn.Go(ctx, protocol.ClientHandler(i, jsonrpc2.MethodNotFoundHandler))
	return &Editor{protocol.ServerDispatcher(conn), conn, i}
}

// Launch starts a server and connects to its stdin and stdout. The caller waits for the command.
func Launch(ctx context.Context, command *exec.Cmd) (*Editor, error) {
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return Connect(ctx, struct {
		io.Reader
		io.WriteCloser
	}{stdout, stdin}), nil
}

// capable is an editor that shows all that the server can say, and takes places and edits in their simpler forms.
const capable = `{"textDocument": {
	"hover": {"contentFormat": ["markdown"]},
	"completion": {"completionItem": {"documentationFormat": ["markdown"]}, "completionItemKind": {"valueSet": [21]}},
	"signatureHelp": {"signatureInformation": {"documentationFormat": ["markdown"], "parameterInformation": {"labelOffsetSupport": true}}},
	"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": {"valueSet": [22, 23]}},
	"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
	"publishDiagnostics": {"relatedInformation": true},
	"rename": {"prepareSupport": true}
}}`

// Greet initializes the server, as a capable editor.
func (e *Editor) Greet(ctx context.Context) error {
	params := &protocol.InitializeParams{}
	if err := protocol.Unmarshal([]byte(capable), &params.Capabilities); err != nil {
		return err
	}
	if _, err := e.Initialize(ctx, params); err != nil {
		return err
	}
	return e.Initialized(ctx, &protocol.InitializedParams{})
}

// Open opens a document as its version 1.
func (e *Editor) Open(ctx context.Context, file uri.URI, text string) error {
	item := protocol.TextDocumentItem{URI: file, LanguageID: "viper", Version: 1, Text: text}
	return e.DidOpen(ctx, &protocol.DidOpenTextDocumentParams{TextDocument: item})
}

// Edit replaces a range of a document.
func (e *Editor) Edit(ctx context.Context, file uri.URI, version int32, at protocol.Range, text string) error {
	return e.DidChange(ctx, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: file}, Version: version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangePartial{Range: at, Text: text}},
	})
}

// Await returns a file's diagnostics once the latest satisfy a condition.
func (e *Editor) Await(ctx context.Context, file uri.URI, ready func(*protocol.PublishDiagnosticsParams) bool) ([]protocol.Diagnostic, error) {
	for {
		e.inbox.mutex.Lock()
		latest, arrived := e.inbox.latest[file], e.inbox.arrived
		e.inbox.mutex.Unlock()
		if latest != nil && ready(latest) {
			return latest.Diagnostics, nil
		}
		select {
		case <-arrived:
		case <-e.Conn.Done():
			return nil, errors.New("the server has left")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Diagnostics waits for those of one version of a document.
func (e *Editor) Diagnostics(ctx context.Context, file uri.URI, version int32) ([]protocol.Diagnostic, error) {
	return e.Await(ctx, file, func(p *protocol.PublishDiagnosticsParams) bool {
		published, _ := p.Version.Get()
		return published == version
	})
}
