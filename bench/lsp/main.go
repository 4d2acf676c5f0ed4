// Lsp measures the language server over stdio, in a generated project: from an edit to its diagnostics, and to the
// answers to requests.
//
//	go run ./bench/lsp -viper ./viper
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/lsp/lsptest"
)

var (
	viper       = flag.String("viper", "viper", "the `program` to measure")
	lines       = flag.Int("lines", 10_000, "the size of the project")
	moduleLines = flag.Int("module", 500, "the size of one module")
	edits       = flag.Int("edits", 50, "how many edits of each kind to time")
	pause       = flag.Duration("pause", 400*time.Millisecond, "the longest pause before an edit; they vary, so that some meet the server at work")
	write       = flag.String("write", "", "only write the project, to this `folder`")
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	if flag.Parse(); *write != "" {
		writeProject(*write, *lines)
		return
	}
	folder, err := os.MkdirTemp("", "viper-lsp")
	check(err)
	modules, total := writeProject(folder, *lines)
	fmt.Printf("%d lines in %d modules\n\n| from an edit to | median ms | 95th percentile | slowest |\n|---|--:|--:|--:|\n", total, modules+1)

	ctx := context.Background()
	command := exec.Command(*viper, "lsp")
	command.Stderr = os.Stderr
	editor, err := lsptest.Launch(ctx, command)
	check(err)
	check(editor.Greet(ctx))
	// The module in the middle imports half of the others, and the rest import it.
	text := module(modules / 2)
	t := &typist{
		Editor: editor, ctx: ctx, file: uri.File(filepath.Join(folder, fmt.Sprintf("m%d.vp", modules/2))), version: 1,
		line: original, lineNumber: uint32(slices.Index(strings.Split(text, "\n"), original)),
	}
	check(editor.Open(ctx, t.file, text))
	t.expect(0)

	t.time("diagnostics, with no error", original+" + 1", func() { t.expect(0) })
	t.time("diagnostics, with an error", original+" + nothing", func() { t.expect(1) })
	t.time("a dangling reference, which needs the whole program", dangling, func() {
		_, err := editor.Await(ctx, t.file, func(p *protocol.PublishDiagnosticsParams) bool { return len(p.Diagnostics) > 0 })
		check(err)
	})
	t.time("hover", original+" + 1", func() {
		hover, err := editor.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: t.at(len(original))})
		if check(err); hover == nil {
			log.Fatal("there is no hover")
		}
	})
	t.time("completion after a dot", original+" + item.", func() {
		found, err := editor.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: t.at(len(t.line))})
		if items, _ := found.(protocol.CompletionItemSlice); err != nil || len(items) == 0 {
			log.Fatal("there are no completions: ", err)
		}
	})

	check(editor.Shutdown(ctx))
	check(editor.Exit(ctx))
	check(command.Wait())
	check(os.RemoveAll(folder))
}

// The line that is edited, and a version of it that only the lifetime check refuses.
const (
	original = "        total += item.count * item.price"
	dangling = "        order.last = &total"
)

type typist struct {
	*lsptest.Editor
	ctx        context.Context
	file       uri.URI
	version    int32
	line       string
	lineNumber uint32
}

func (t *typist) at(column int) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: t.file}, Position: protocol.Position{Line: t.lineNumber, Character: uint32(column)},
	}
}

func (t *typist) retype(line string) {
	t.version++
	check(t.Edit(t.ctx, t.file, t.version, protocol.Range{Start: t.at(0).Position, End: t.at(len(t.line)).Position}, line))
	t.line = line
}

func (t *typist) diagnostics() []protocol.Diagnostic {
	list, err := t.Diagnostics(t.ctx, t.file, t.version)
	check(err)
	return list
}

func (t *typist) expect(count int) {
	if list := t.diagnostics(); len(list) != count {
		log.Fatalf("want %d diagnostics, got %+v", count, list)
	}
}

// time types a line afresh each time, so that no answer is remembered.
func (t *typist) time(what, line string, await func()) {
	var times []float64
	for i := range *edits {
		t.retype(original)
		t.expect(0)
		time.Sleep(*pause * time.Duration(i) / time.Duration(*edits))
		start := time.Now()
		t.retype(line)
		await()
		times = append(times, time.Since(start).Seconds()*1000)
		t.diagnostics()
	}
	slices.Sort(times)
	fmt.Printf("| %s | %.0f | %.0f | %.0f |\n", what, times[len(times)/2], times[len(times)*95/100], times[len(times)-1])
}
