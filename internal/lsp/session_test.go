package lsp

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/lsp/lsptest"
)

// session is an editor on a folder of files. It counts positions by itself, so that it checks the server's.
type session struct {
	*testing.T
	*lsptest.Editor
	ctx      context.Context
	folder   string
	texts    map[string]string
	versions map[string]int32
	served   chan error
}

func connect(t *testing.T, files map[string]string) *session {
	t.Helper()
	s, connection := serve(t, files)
	s.Editor = lsptest.Connect(s.ctx, connection)
	return s
}

// serve starts a server, and returns a session that has no Editor yet.
func serve(t *testing.T, files map[string]string) (*session, net.Conn) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // so that a lost message fails one test, not all
	s := &session{T: t, ctx: ctx, folder: filepath.Join(t.TempDir(), "my prøject"), texts: map[string]string{}, versions: map[string]int32{}}
	for name, text := range files {
		s.write(name, text)
	}
	c, err := cache.At(t.TempDir())
	s.ok(err)
	near, far := net.Pipe()
	s.served = make(chan error, 1)
	go func() {
		defer close(s.served)
		s.served <- Serve(ctx, far, &driver.Driver{Cache: c, Stderr: io.Discard}, driver.Source{Target: "x86_64-linux-gnu"})
	}()
	t.Cleanup(func() {
		cancel()
		_ = near.Close()
		<-s.served
	})
	return s, near
}

func start(t *testing.T, files map[string]string, open ...string) *session {
	t.Helper()
	s := connect(t, files)
	s.ok(s.Greet(s.ctx))
	for _, name := range open {
		s.open(name)
	}
	return s
}

// single starts a session on one open file, main.vp.
func single(t *testing.T, text string) *session {
	t.Helper()
	return start(t, map[string]string{"main.vp": text}, "main.vp")
}

func (s *session) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) equal(what string, got, want any) {
	s.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		s.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func (s *session) write(name, text string) {
	s.Helper()
	path := filepath.Join(s.folder, name)
	s.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	s.ok(os.WriteFile(path, []byte(text), 0o600))
	s.texts[name] = text
}

func (s *session) uri(name string) uri.URI { return uri.File(filepath.Join(s.folder, name)) }

func (s *session) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: s.uri(name)}
}

func (s *session) name(file uri.URI) string {
	name, err := filepath.Rel(s.uri("").FsPath(), file.FsPath())
	s.ok(err)
	return filepath.ToSlash(name)
}

func (s *session) open(name string) {
	s.Helper()
	s.versions[name] = 1
	s.ok(s.Open(s.ctx, s.uri(name), s.texts[name]))
}

func positionAfter(before string) protocol.Position {
	lines := strings.Split(before, "\n")
	return protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
}

func offsetOf(text string, p protocol.Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

// at returns the position of the ‸ in a piece of a file's text.
func (s *session) at(name, piece string) protocol.TextDocumentPositionParams {
	s.Helper()
	before, after, _ := strings.Cut(piece, "‸")
	i := strings.Index(s.texts[name], before+after)
	if i < 0 {
		s.Fatalf("%s does not have %q", name, piece)
	}
	return protocol.TextDocumentPositionParams{TextDocument: s.id(name), Position: positionAfter(s.texts[name][:i] + before)}
}

// replace edits the first occurrence of some text, without saving.
func (s *session) replace(name, old, text string) {
	s.Helper()
	at := protocol.Range{Start: s.at(name, "‸"+old).Position, End: s.at(name, old+"‸").Position}
	s.texts[name] = strings.Replace(s.texts[name], old, text, 1)
	s.versions[name]++
	s.ok(s.Edit(s.ctx, s.uri(name), s.versions[name], at, text))
}

func (s *session) covered(name string, r protocol.Range) string {
	return s.texts[name][offsetOf(s.texts[name], r.Start):offsetOf(s.texts[name], r.End)]
}

// describe gives a location as "file:line text".
func (s *session) describe(at protocol.Location) string {
	name := s.name(at.URI)
	return fmt.Sprintf("%s:%d %s", name, at.Range.Start.Line+1, s.covered(name, at.Range))
}

func (s *session) edited(name string, edits []protocol.TextEdit) string {
	text := s.texts[name]
	slices.SortFunc(edits, func(a, b protocol.TextEdit) int { return offsetOf(text, b.Range.Start) - offsetOf(text, a.Range.Start) })
	for _, edit := range edits {
		text = text[:offsetOf(text, edit.Range.Start)] + edit.NewText + text[offsetOf(text, edit.Range.End):]
	}
	return text
}

// problems waits for the diagnostics of a file's latest version, and describes where they are.
func (s *session) problems(name string) []string {
	s.Helper()
	list, err := s.Diagnostics(s.ctx, s.uri(name), s.versions[name])
	s.ok(err)
	return s.places(name, list)
}

// awaitProblems waits until a file has some number of diagnostics, which an edit elsewhere has changed.
func (s *session) awaitProblems(name string, count int) []string {
	s.Helper()
	list, err := s.Await(s.ctx, s.uri(name), func(p *protocol.PublishDiagnosticsParams) bool { return len(p.Diagnostics) == count })
	s.ok(err)
	return s.places(name, list)
}

func (s *session) places(name string, list []protocol.Diagnostic) []string {
	places := []string{}
	for _, d := range list {
		s.Logf("%s:%d: %s", name, d.Range.Start.Line+1, d.Message)
		places = append(places, s.describe(protocol.Location{URI: s.uri(name), Range: d.Range}))
	}
	return places
}
