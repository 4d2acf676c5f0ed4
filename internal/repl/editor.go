package repl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode"

	"github.com/peterh/liner"

	"github.com/viper/viper/internal/atomicfile"
)

// pastePause is the longest wait between two pieces of one pasted text.
const pastePause = 20 * time.Millisecond

// editor edits lines on the terminal.
type editor struct {
	*liner.State
	history string // its file, or ""
}

func newEditor(history string) *editor {
	e := &editor{liner.NewLiner(), history}
	e.SetCtrlCAborts(true)
	e.SetMultiLineMode(true)
	e.SetWordCompleter(insertTab)
	if saved, err := os.ReadFile(history); err == nil {
		_, _ = e.ReadHistory(bytes.NewReader(saved)) // it keeps what comes before a damaged line
	}
	return e
}

// insertTab indents by four spaces. Later in a line, as in pasted text, a tab is itself.
func insertTab(line string, position int) (head string, completions []string, tail string) {
	characters := []rune(line)
	head, tail = string(characters[:position]), string(characters[position:])
	if strings.TrimSpace(head) == "" {
		return head, []string{"    "}, tail
	}
	return head, []string{"\t"}, tail
}

// close gives the terminal back as it was, and saves the history.
func (e *editor) close() error {
	err := e.Close()
	var lines bytes.Buffer
	if count, _ := e.WriteHistory(&lines); count > 0 && e.history != "" {
		_ = atomicfile.Write(e.history, lines.Bytes(), 0o600) // the prompt works without it
	}
	return err
}

func (e *editor) remember(line string) {
	if strings.TrimSpace(line) != "" {
		e.AppendHistory(strings.TrimSuffix(line, "\n"))
	}
}

func (e *editor) readLine(prompt string) (string, error) {
	line, err := e.Prompt(prompt)
	switch {
	case errors.Is(err, liner.ErrPromptAborted):
		return "", context.Canceled
	case errors.Is(err, io.EOF):
		fmt.Println()
		return "", err
	case err != nil:
		return "", err
	}
	return line + "\n", nil
}

// readAfter reads a line after some text that is on the screen already. The editor redraws whole lines, so that text
// becomes its prompt.
func (e *editor) readAfter(printed string) (string, error) {
	if strings.ContainsFunc(printed, func(r rune) bool { return unicode.Is(unicode.C, r) }) {
		fmt.Println()
		return e.readLine("")
	}
	fmt.Print("\r")
	return e.readLine(printed)
}

// hasMore reports whether more has come than the line that was just read, as when text is pasted.
func (e *editor) hasMore() bool { return readAhead(e.State) > 0 || terminalHasInput(pastePause) }

// readAhead returns how many bytes are in the bufio.Reader of a liner.State, which has no method for that.
func readAhead(state *liner.State) int64 {
	reader := reflect.ValueOf(state).Elem().FieldByName("r").Elem()
	if !reader.IsValid() { // on Windows it reads the console's events
		return 0
	}
	return reader.FieldByName("w").Int() - reader.FieldByName("r").Int()
}
