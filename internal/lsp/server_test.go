package lsp

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func (s *session) fails(err error, code jsonrpc2.Code) {
	s.Helper()
	if e, ok := errors.AsType[*jsonrpc2.Error](err); !ok || e.Code != code {
		s.Errorf("got the error %v, want code %d", err, code)
	}
}

func TestLifeCycle(t *testing.T) {
	s := connect(t, map[string]string{"main.vp": "x = 1\n"})
	hover := &protocol.HoverParams{TextDocumentPositionParams: s.at("main.vp", "‸x")}
	_, err := s.Hover(s.ctx, hover)
	s.fails(err, jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized))
	s.ok(s.Greet(s.ctx))
	s.fails(s.Greet(s.ctx), jsonrpc2.InvalidRequest)

	// None of these may end the connection.
	_, err = s.Hover(s.ctx, hover)
	s.fails(err, jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed))
	_, err = s.Conn.Call(s.ctx, "viper/unknown", map[string]int{}, nil)
	s.fails(err, jsonrpc2.MethodNotFound)
	s.ok(s.Conn.Notify(s.ctx, "$/unknown", nil))
	s.ok(s.Conn.Notify(s.ctx, protocol.MethodTextDocumentDidOpen, []int{1}))
	s.ok(s.Edit(s.ctx, s.uri("main.vp"), 2, protocol.Range{}, "not open"))

	s.open("main.vp")
	hover.Position = protocol.Position{Line: 1 << 31, Character: 1 << 31}
	_, err = s.Hover(s.ctx, hover)
	s.ok(err)

	s.ok(s.Shutdown(s.ctx))
	_, err = s.Hover(s.ctx, hover)
	s.fails(err, jsonrpc2.InvalidRequest)
	s.ok(s.Exit(s.ctx))
	s.ok(<-s.served)
}

func TestExitWithoutShutdown(t *testing.T) {
	s := start(t, nil)
	s.ok(s.Exit(s.ctx))
	if err := <-s.served; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestFormatting(t *testing.T) {
	s := single(t, "def main( ):\r\n    print( \"😀\",1+2 )\r\n    print(3)\r\n")
	format := func() []protocol.TextEdit {
		edits, err := s.Formatting(s.ctx, &protocol.DocumentFormattingParams{TextDocument: s.id("main.vp")})
		s.ok(err)
		return edits
	}
	s.equal("formatted", s.edited("main.vp", format()), "def main():\r\n    print(\"😀\", 1 + 2)\r\n    print(3)\r\n")
	s.replace("main.vp", "print(3)", "print(3")
	s.equal("edits of a file with errors", len(format()), 0)
}

func TestDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "è", "ĩ", "😀", "😁", "\n", "\r\n", "\r"}
	sample := func() string {
		var b strings.Builder
		for range random.IntN(6) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 5000 {
		before, after := sample(), sample()
		e := []encoding{"utf-8", "utf-16", "utf-32"}[random.IntN(3)]
		edit, text := difference(before, after, e), newText(before, e)
		if got := before[:text.offset(edit.Range.Start)] + edit.NewText + before[text.offset(edit.Range.End):]; got != after {
			t.Fatalf("%+v turns %q into %q, not %q", edit, before, got, after)
		}
	}
}

// Every request must be answered at any position of a file that is cut short anywhere, as it is while being typed.
func TestRequestsWhileTyping(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s := start(t, shapes, "main.vp", "shapes.vp")
	for range 40 {
		name := []string{"main.vp", "shapes.vp"}[random.IntN(2)]
		whole := []rune(shapes[name])
		cut := random.IntN(len(whole))
		before, after := string(whole[:cut]), string(whole[min(len(whole), cut+random.IntN(30)):])
		s.replace(name, s.texts[name], before+after)
		at := protocol.TextDocumentPositionParams{TextDocument: s.id(name), Position: positionAfter(before)}
		_, hover := s.Hover(s.ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
		_, completion := s.Completion(s.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
		_, signature := s.SignatureHelp(s.ctx, &protocol.SignatureHelpParams{TextDocumentPositionParams: at})
		_, references := s.References(s.ctx, &protocol.ReferenceParams{TextDocumentPositionParams: at})
		_, symbols := s.DocumentSymbol(s.ctx, &protocol.DocumentSymbolParams{TextDocument: s.id(name)})
		if err := errors.Join(hover, completion, signature, references, symbols); err != nil {
			t.Errorf("%v\nin %s:\n%s‸%s", err, name, before, after)
		}
		s.replace(name, s.texts[name], shapes[name])
	}
}
