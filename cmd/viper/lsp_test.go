package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/lsp/lsptest"
	"github.com/viper/viper/internal/testenv"
)

// Package lsp tests each feature. These tests run the real command, which TestMain puts on the PATH.

const edited = `struct Pair:
    small: char
    large: void*

def main():
    pair = Pair( )
    print("😀", pair.larg)
`

// editing returns a command that works in a folder with main.vp, and that cannot hang the tests.
func editing(t *testing.T, program string, args ...string) (context.Context, *exec.Cmd) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = t.TempDir()
	command.Env = os.Environ()
	for _, name := range []string{"VIPER_CACHE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		command.Env = append(command.Env, name+"="+filepath.Join(command.Dir, ".home"))
	}
	if err := os.WriteFile(filepath.Join(command.Dir, "main.vp"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	return ctx, command
}

func TestServerOverStdio(t *testing.T) {
	ctx, command := editing(t, "viper", "lsp", "--stdio", "--target", "thumbv7em-none-eabi")
	editor, err := lsptest.Launch(ctx, command)
	if err != nil {
		t.Fatal(err)
	}
	file := uri.File(filepath.Join(command.Dir, "main.vp"))
	// What runs at compile time must not print into the protocol.
	noisy := edited + "\ndef noisy() -> int:\n    print(\"noise\")\n    return 1\n\ndefine N = comptime noisy()\n"
	if err := errors.Join(editor.Greet(ctx), editor.Open(ctx, file, noisy)); err != nil {
		t.Fatal(err)
	}
	misspelled := protocol.Range{Start: protocol.Position{Line: 6, Character: 21}, End: protocol.Position{Line: 6, Character: 25}}
	if list, err := editor.Diagnostics(ctx, file, 1); err != nil || len(list) == 0 || list[0].Range != misspelled {
		t.Fatalf("got %+v, %v", list, err)
	}
	hover, err := editor.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: file}, Position: protocol.Position{Line: 2, Character: 5},
	}})
	if err != nil || hover == nil || !strings.Contains(hover.Contents.(*protocol.MarkupContent).Value, "offset 4 in `Pair`, size 4") {
		t.Errorf("got %+v, %v", hover, err)
	}
	if err := errors.Join(editor.Shutdown(ctx), editor.Exit(ctx), command.Wait()); err != nil {
		t.Error(err)
	}
}

func TestServerEndsWithItsInput(t *testing.T) {
	for input, want := range map[string]string{"": "without a shutdown", "hello\r\n\r\n": "cannot talk to the editor"} {
		_, command := editing(t, "viper", "lsp")
		command.Stdin = strings.NewReader(input)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != failed || !strings.Contains(string(output), want) {
			t.Errorf("after %q: %v, %s", input, command.ProcessState, output)
		}
	}
}

func TestServerInNeovim(t *testing.T) {
	folder, err := filepath.Abs("../../editors/neovim")
	if err != nil {
		t.Fatal(err)
	}
	_, command := editing(t, testenv.Need(t, "nvim"), "--headless", "-n", "-i", "NONE",
		"-u", filepath.Join(folder, "viper.lua"), "main.vp", "-S", filepath.Join(folder, "test.lua"))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const want = `struct Pair:
    small: char
    wide: void*


def main():
    pair = Pair()
    print("😀", pair.wide)
`
	if got, err := os.ReadFile(filepath.Join(command.Dir, "main.vp")); err != nil || string(got) != want {
		t.Errorf("Neovim saved:\n%s%v", got, err)
	}
}
