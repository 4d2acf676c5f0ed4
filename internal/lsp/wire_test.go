package lsp

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// rawSession speaks JSON as text, so that it can send what no library would and see just what comes back.
type rawSession struct {
	*session
	out      io.Writer
	incoming chan any
}

func connectRaw(t *testing.T, files map[string]string) *rawSession {
	t.Helper()
	s, connection := serve(t, files)
	r := &rawSession{s, connection, make(chan any, 100)}
	go func() {
		defer close(r.incoming)
		in := newWire(connection)
		for {
			var message any
			body, err := in.readBody()
			if err != nil || json.Unmarshal(body, &message) != nil {
				return
			}
			r.incoming <- message
		}
	}()
	return r
}

// send writes a message, in which $main stands for the URI of main.vp.
func (r *rawSession) send(body string) {
	r.Helper()
	body = strings.ReplaceAll(body, "$main", strconv.Quote(string(r.uri("main.vp"))))
	_, err := fmt.Fprintf(r.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	r.ok(err)
}

// receive returns the next message with a method, or with "" the next response.
func (r *rawSession) receive(method string) any {
	r.Helper()
	for message := range r.incoming {
		if got, _ := dig(message, "method").(string); got == method {
			return message
		}
	}
	r.Fatal("the server has left")
	return nil
}

func (r *rawSession) call(method, params string) any {
	r.Helper()
	r.send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params))
	return r.receive("")
}

func (r *rawSession) notify(method, params string) {
	r.Helper()
	r.send(fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, params))
}

// greet initializes the server and opens main.vp, as its version 7. It returns the server's capabilities.
func (r *rawSession) greet(capabilities string) any {
	r.Helper()
	reply := r.call("initialize", `{"capabilities": `+capabilities+`}`)
	r.notify("initialized", "{}")
	r.notify("textDocument/didOpen", `{"textDocument": {"uri": $main, "version": 7, "text": `+asJSON(r.texts["main.vp"])+`}}`)
	return dig(reply, "result.capabilities")
}

// dig follows a path of members and indexes. It gives nil for what is not there.
func dig(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else {
			value = object[step]
		}
	}
	return value
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is text, or came from JSON
	return strings.TrimSpace(text.String())
}

func (r *rawSession) hasCode(what string, reply any, code jsonrpc2.Code) {
	r.Helper()
	r.equal(what, dig(reply, "error.code"), float64(code))
}

const atStart = `"textDocument": {"uri": $main}, "position": {"line": 0, "character": 0}`

func (r *rawSession) stillServes() {
	r.Helper()
	r.equal("hover", dig(r.call("textDocument/hover", "{"+atStart+"}"), "result.contents.value"), "x: int")
}

func TestBadMessages(t *testing.T) {
	r := connectRaw(t, map[string]string{"main.vp": "x = 1\n"})
	r.send("{")
	r.hasCode("before initialize", r.receive(""), jsonrpc2.ParseError)
	r.greet("{}")
	for _, c := range []struct {
		body, id string
		code     jsonrpc2.Code
	}{
		{``, "null", jsonrpc2.ParseError},
		{`hello`, "null", jsonrpc2.ParseError},
		{"\xff\x00", "null", jsonrpc2.ParseError},
		{`[{"jsonrpc": "2.0"`, "null", jsonrpc2.ParseError},
		{`{"jsonrpc": "2.0", "id": 2, "method": "shutdown"} x`, "null", jsonrpc2.ParseError},
		{`{"jsonrpc": "2.0", "id": 2, "method": "shutdown", "params": {"a" 1,,}}`, "null", jsonrpc2.ParseError},
		{`3`, "null", jsonrpc2.InvalidRequest},
		{`null`, "null", jsonrpc2.InvalidRequest},
		{`{}`, "null", jsonrpc2.InvalidRequest},
		{`[]`, "null", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": 2}`, "2", jsonrpc2.InvalidRequest},
		{`{"id": "a", "method": "shutdown"}`, `"a"`, jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "1.0", "id": 2, "method": "shutdown"}`, "2", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": 2, "method": 5}`, "2", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}`, "null", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": 1.5, "method": "shutdown"}`, "null", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": null, "method": "shutdown"}`, "null", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": 2, "result": 1, "error": {}}`, "null", jsonrpc2.InvalidRequest},
		{`{"jsonrpc": "2.0", "id": 2, "method": "viper/unknown"}`, "2", jsonrpc2.MethodNotFound},
		{`{"jsonrpc": "2.0", "id": 2, "method": "$/unknown"}`, "2", jsonrpc2.MethodNotFound},
		{`{"jsonrpc": "2.0", "id": 2, "method": "textDocument/foldingRange", "params": 5}`, "2", jsonrpc2.MethodNotFound},
		{`{"jsonrpc": "2.0", "id": 2, "method": "textDocument/hover"}`, "2", jsonrpc2.InvalidParams},
	} {
		r.send(c.body)
		reply := r.receive("")
		r.hasCode(c.body, reply, c.code)
		r.equal("the id after "+c.body, asJSON(dig(reply, "id")), c.id)
		r.stillServes()
	}
}

func TestBatch(t *testing.T) {
	r := connectRaw(t, map[string]string{"main.vp": "x = 1\n"})
	r.greet("{}")
	r.send(`[{"jsonrpc": "2.0", "id": 2, "method": "viper/unknown"}, {}]`)
	replies := r.receive("")
	r.hasCode("the first", dig(replies, "0"), jsonrpc2.MethodNotFound)
	r.hasCode("the second", dig(replies, "1"), jsonrpc2.InvalidRequest)
}

func TestBadParameters(t *testing.T) {
	r := connectRaw(t, map[string]string{"main.vp": "x = 1\n"})
	r.hasCode("initialize", r.call("initialize", `{"capabilities": 5}`), jsonrpc2.InvalidParams)
	r.greet("{}")
	for _, method := range strings.Fields(`hover completion signatureHelp definition references documentHighlight
		prepareRename rename codeAction documentSymbol formatting`) {
		for _, params := range []string{`null`, `[]`, `"text"`, `{}`, `{"textDocument": 5}`, `{"textDocument": {"uri": 5}}`} {
			r.hasCode(method+" with "+params, r.call("textDocument/"+method, params), jsonrpc2.InvalidParams)
		}
	}
	for _, position := range []string{`null`, `{"line": 0}`, `{"line": -1, "character": 0}`, `{"line": "0", "character": 0}`, `{"line": 0.5, "character": 0}`} {
		r.hasCode(position, r.call("textDocument/hover", `{"textDocument": {"uri": $main}, "position": `+position+`}`), jsonrpc2.InvalidParams)
	}
	r.hasCode("no new name", r.call("textDocument/rename", "{"+atStart+"}"), jsonrpc2.InvalidParams)
	r.hasCode("no query", r.call("workspace/symbol", "{}"), jsonrpc2.InvalidParams)
	r.hasCode("no such command", r.call("workspace/executeCommand", `{"command": "other"}`), jsonrpc2.InvalidParams)

	// These get no answer, and change nothing.
	r.notify("textDocument/didOpen", `{"textDocument": {"uri": $main}}`)
	r.notify("textDocument/didChange", `{"textDocument": {"uri": $main}, "contentChanges": [5]}`)
	r.notify("textDocument/didChange", `{"textDocument": {"uri": $main}, "contentChanges": [{}]}`)
	r.notify("viper/unknown", `[]`)
	r.send(`{"jsonrpc": "2.0", "id": 99, "result": null}`)
	r.stillServes()
}
