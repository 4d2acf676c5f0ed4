// Package lsp is the language server. It answers from the compiler's own front end, which it runs on the text in
// the editor; where the checker does not go, as in a generic without instances, it falls back on the syntax tree.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/driver"
)

// ErrNoShutdown says that the editor left without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor left without a shutdown request")

type stage uint8

const (
	starting stage = iota
	serving
	stopping
)

// server handles one message at a time, in order. Only diagnostics are worked out in the background.
type server struct {
	client    protocol.Client
	workspace *workspace
	documents documents
	publisher *publisher
	exit      chan error
	stage     stage
	editor    *editor // the workspace's
}

// Serve speaks the protocol until the editor leaves or ctx ends. The flags apply to every program.
func Serve(ctx context.Context, connection io.ReadWriteCloser, d *driver.Driver, flags driver.Source) error {
	w, err := newWorkspace(d, flags)
	if err != nil {
		return err
	}
	defer w.close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	conn := jsonrpc2.NewConn(newWire(connection), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), workspace: w, editor: &w.editor, exit: make(chan error, 1)}
	s.publisher = newPublisher(s.client, w, &s.documents)
	conn.Go(ctx, s.guard(s.dispatch))
	go s.publisher.run(ctx)

	select {
	case err := <-s.exit:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-conn.Done():
		if err := conn.Err(); err != nil {
			return fmt.Errorf("cannot talk to the editor: %w", err)
		}
		return s.farewell()
	}
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// guard keeps to the protocol's life cycle, and lets no message end the connection by failing.
func (s *server) guard(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if p := recover(); p != nil {
				fault := driver.Recovered(p)
				fmt.Fprint(os.Stderr, fault.Stack)
				result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, fault.Error())
			}
			if err != nil && !request.IsCall() {
				fmt.Fprintf(os.Stderr, "viper lsp: %s: %v\n", request.Method(), err)
				err = nil
			}
		}()
		switch method := request.Method(); {
		case method == protocol.MethodExit:
		case strings.HasPrefix(method, "$/") && !request.IsCall(): // optional; a cancelled request has been answered by now
			return nil, nil
		case s.stage == starting && method != protocol.MethodInitialize:
			return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "initialize must come first")
		case s.stage == serving && method == protocol.MethodInitialize:
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
		case s.stage == stopping:
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
		}
		return next(ctx, request)
	}
}

// refuse is the answer to a well-formed request that cannot be met. Editors show its text.
func refuse(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), fmt.Sprintf(format, args...))
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	*s.editor = newEditor(params.Capabilities)
	s.stage = serving
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "viper", Version: protocol.NewOptional(driver.Version())},
		Capabilities: s.editor.offer(),
	}, nil
}

// Initialized asks to hear of changes on the disk. Without that, they are noticed at the next edit or request.
func (s *server) Initialized(ctx context.Context) error {
	if !s.editor.watchesFiles {
		return nil
	}
	options, err := protocol.Marshal(&protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*.{vp,vpj,h}")}, {GlobPattern: protocol.Pattern("**/project.json")}},
	})
	if err != nil {
		return err
	}
	registration := protocol.Registration{ID: "sources", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}
	go func(ctx context.Context) { // the reply can only be read once this handler has returned
		_ = s.client.RegisterCapability(ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{registration}})
	}(jsonrpc2.DetachContext(ctx))
	return nil
}

func (s *server) Shutdown(context.Context) error {
	s.stage = stopping
	return nil
}

func (s *server) Exit(context.Context) error {
	select {
	case s.exit <- s.farewell():
	default:
	}
	return nil
}

func (s *server) farewell() error {
	if s.stage != stopping {
		return ErrNoShutdown
	}
	return nil
}
