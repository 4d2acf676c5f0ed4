package lsp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"go.lsp.dev/jsonrpc2"
)

// frameWriter is the writing half of jsonrpc2's stream with headers.
type frameWriter interface {
	jsonrpc2.Stream
	WriteFrame(ctx context.Context, body []byte) (int64, error)
}

// wire is the stream to the editor. A jsonrpc2 connection ends at the first message that it cannot decode, even an
// empty one, so wire answers those itself and passes on the rest.
type wire struct {
	frameWriter
	in *textproto.Reader
}

func newWire(connection io.ReadWriteCloser) *wire {
	return &wire{jsonrpc2.NewHeaderStream(connection).(frameWriter), textproto.NewReader(bufio.NewReader(connection))}
}

// ReadFrame returns the next well-formed message or batch. A connection calls it in place of Read.
func (w *wire) ReadFrame(ctx context.Context) ([]byte, int64, error) {
	for {
		body, err := w.readBody()
		if err != nil {
			return nil, 0, err
		}
		rejection := reject(body)
		if rejection == nil {
			return body, int64(len(body)), nil
		}
		if _, err := w.Write(ctx, rejection); err != nil {
			return nil, 0, err
		}
	}
}

// readBody fails for good after a bad header, since nothing then says where the next message starts.
func (w *wire) readBody() ([]byte, error) {
	header, err := w.in.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("a message has no valid Content-Length: %w", err)
	}
	var body bytes.Buffer // grows with what arrives, whatever the header claims
	_, err = io.CopyN(&body, w.in.R, int64(length))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return body.Bytes(), err
}

// reject returns the answer to a body that is no JSON-RPC message, and otherwise nil.
func reject(body []byte) *jsonrpc2.Response {
	var members map[string]json.RawMessage
	err := json.Unmarshal(body, &members)
	if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
		return jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.Errorf(jsonrpc2.ParseError, "the message is not JSON: %v", malformed))
	}
	isBatch := bytes.HasPrefix(bytes.TrimSpace(body), []byte("["))
	if isBatch {
		return nil // the connection answers each bad member
	}
	_, err = jsonrpc2.DecodeMessage(body)
	hasNullID := members["method"] != nil && string(members["id"]) == "null" // JSON-RPC allows that, but LSP does not
	if err == nil && !hasNullID {
		return nil
	}
	const want = `a request is an object with "jsonrpc": "2.0", a string as its "method", and an integer or a string as its "id"`
	return jsonrpc2.NewResponse(requestID(members), nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, want))
}

// requestID finds the id of an invalid request, so that the editor does not wait for ever. The zero ID is sent as null.
func requestID(members map[string]json.RawMessage) jsonrpc2.ID {
	isResponse := members["method"] == nil && (members["result"] != nil || members["error"] != nil)
	if isResponse {
		return jsonrpc2.ID{} // its id is one of the server's own
	}
	if number, err := strconv.ParseInt(string(members["id"]), 10, 64); err == nil {
		return jsonrpc2.NewNumberID(number)
	}
	var text *string
	if json.Unmarshal(members["id"], &text) == nil && text != nil {
		return jsonrpc2.NewStringID(*text)
	}
	return jsonrpc2.ID{}
}
