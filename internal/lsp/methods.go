package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// method handles one kind of message, given its parameters as JSON.
type method func(s *server, ctx context.Context, params []byte) (any, error)

// The members that parameters must have. The decoder would take a missing one for zero, and so for another place.
var (
	aDocument = []string{"textDocument.uri"}
	aPosition = []string{"textDocument.uri", "position.line", "position.character"}
	aRange    = []string{"textDocument.uri", "range.start.line", "range.start.character", "range.end.line", "range.end.character"}
)

// methods is all that the server understands. Package protocol's own dispatcher calls bad parameters a parse error.
var methods = map[string]method{
	protocol.MethodInitialize:  request((*server).Initialize),
	protocol.MethodInitialized: signal((*server).Initialized),
	protocol.MethodShutdown:    signal((*server).Shutdown),
	protocol.MethodExit:        signal((*server).Exit),

	protocol.MethodTextDocumentDidOpen:            notification((*server).DidOpen, "textDocument.uri", "textDocument.text"),
	protocol.MethodTextDocumentDidChange:          notification((*server).DidChange, "textDocument.uri", "contentChanges"),
	protocol.MethodTextDocumentDidClose:           notification((*server).DidClose, aDocument...),
	protocol.MethodTextDocumentDidSave:            signal((*server).DidChangeOnDisk),
	protocol.MethodWorkspaceDidChangeWatchedFiles: signal((*server).DidChangeOnDisk),

	protocol.MethodTextDocumentHover:             request((*server).Hover, aPosition...),
	protocol.MethodTextDocumentCompletion:        request((*server).Completion, aPosition...),
	protocol.MethodTextDocumentSignatureHelp:     request((*server).SignatureHelp, aPosition...),
	protocol.MethodTextDocumentDefinition:        request((*server).Definition, aPosition...),
	protocol.MethodTextDocumentReferences:        request((*server).References, aPosition...),
	protocol.MethodTextDocumentDocumentHighlight: request((*server).DocumentHighlight, aPosition...),
	protocol.MethodTextDocumentPrepareRename:     request((*server).PrepareRename, aPosition...),
	protocol.MethodTextDocumentRename:            request((*server).Rename, slices.Concat(aPosition, []string{"newName"})...),
	protocol.MethodTextDocumentCodeAction:        request((*server).CodeAction, aRange...),
	protocol.MethodTextDocumentDocumentSymbol:    request((*server).DocumentSymbol, aDocument...),
	protocol.MethodTextDocumentFormatting:        request((*server).Formatting, aDocument...),
	protocol.MethodWorkspaceSymbol:               request((*server).Symbols, "query"),
	protocol.MethodWorkspaceExecuteCommand:       request((*server).ExecuteCommand, "command"),
}

// dispatch hands a message to its method. Every error that it returns has a code.
func (s *server) dispatch(ctx context.Context, message *jsonrpc2.Request) (any, error) {
	handle := methods[message.Method()]
	if handle == nil && !message.IsCall() {
		return nil, nil // editors send many that a server need not know
	}
	if handle == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "the server has no method %q", message.Method())
	}
	result, err := handle(s, ctx, message.Params())
	if _, hasCode := errors.AsType[*jsonrpc2.Error](err); err != nil && !hasCode {
		return nil, jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())
	}
	return result, err
}

func request[P, R any](handle func(*server, context.Context, *P) (R, error), required ...string) method {
	return func(s *server, ctx context.Context, raw []byte) (any, error) {
		params, err := decode[P](raw, required...)
		if err != nil {
			return nil, err
		}
		return handle(s, ctx, params)
	}
}

func notification[P any](handle func(*server, context.Context, *P) error, required ...string) method {
	return request(func(s *server, ctx context.Context, params *P) (any, error) { return nil, handle(s, ctx, params) }, required...)
}

// signal is a message whose parameters do not matter.
func signal(handle func(*server, context.Context) error) method {
	return func(s *server, ctx context.Context, _ []byte) (any, error) { return nil, handle(s, ctx) }
}

// decode reads an object that must have some members, which are given as paths with dots.
func decode[P any](raw []byte, required ...string) (*P, error) {
	var object map[string]any
	if json.Unmarshal(raw, &object) != nil || object == nil {
		return nil, invalidParams("they must be an object")
	}
	for _, path := range required {
		if !hasMember(object, path) {
			return nil, invalidParams("%s is missing", path)
		}
	}
	params := new(P)
	if err := protocol.Unmarshal(raw, params); err != nil {
		return nil, invalidParams("%v", err)
	}
	return params, nil
}

func hasMember(value any, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value != nil
}

func invalidParams(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: "+format, args...)
}
