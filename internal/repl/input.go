package repl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
)

// input is stdin, which has both the entries and what they read.
type input struct {
	// isInteractive says that a person types it, who needs prompts, and ends a block with an empty line.
	isInteractive bool
	editor        *editor // nil where lines cannot be edited

	// Without an editor:
	reader  *bufio.Reader
	prompts io.Writer
	waiting chan result // of a read that Ctrl-C has left unfinished

	putBack *string
}

type result struct {
	line string
	err  error
}

// readLine returns a line with its end, if it has one. After Ctrl-C the error is context.Canceled.
func (in *input) readLine(ctx context.Context, prompt string) (string, error) {
	if line := in.putBack; line != nil {
		in.putBack = nil
		return *line, nil
	}
	if in.editor != nil {
		return in.editor.readLine(prompt)
	}
	if in.isInteractive {
		_, _ = io.WriteString(in.prompts, prompt)
	}
	if in.waiting == nil {
		waiting := make(chan result, 1)
		go func() {
			line, err := in.reader.ReadString('\n')
			waiting <- result{line, err}
		}()
		in.waiting = waiting
	}
	select {
	case read := <-in.waiting:
		in.waiting = nil
		if read.line != "" && errors.Is(read.err, io.EOF) {
			return read.line, nil
		}
		return read.line, read.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readData returns a line for the script, which has printed a prompt of its own.
func (in *input) readData(ctx context.Context, printed string) (string, error) {
	if in.editor == nil || in.putBack != nil {
		return in.readLine(ctx, "")
	}
	return in.editor.readAfter(printed)
}

// endsAtEmptyLine reports whether the empty line that has just been read ends a block. In a file or in pasted text,
// the block may go on.
func (in *input) endsAtEmptyLine() bool {
	switch {
	case !in.isInteractive:
		return false
	case in.editor != nil:
		return !in.editor.hasMore()
	}
	return in.reader.Buffered() == 0 && !terminalHasInput(pastePause)
}

// The prompts.
const (
	firstPrompt = ">>> "
	laterPrompt = "... "
)

// readEntry returns the lines of one simple statement or one block. What the end of the input cuts short is an entry too.
func (in *input) readEntry(ctx context.Context) (string, error) {
	var text strings.Builder
	var shape entryShape
	for prompt := firstPrompt; ; prompt = laterPrompt {
		line, err := in.readLine(ctx, prompt)
		if errors.Is(err, io.EOF) && text.Len() > 0 {
			return text.String(), nil
		}
		if err != nil {
			return "", err
		}
		if shape.isEndedBy(line) {
			in.putBack = &line
			return text.String(), nil
		}
		if in.editor != nil {
			in.editor.remember(line)
		}
		endsBlock := !shape.isOpen && shape.isBlock && strings.TrimSpace(line) == "" && in.endsAtEmptyLine()
		text.WriteString(line)
		shape.add(line)
		if endsBlock || !shape.isOpen && !shape.isBlock {
			return text.String(), nil
		}
	}
}
