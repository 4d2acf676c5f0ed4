package lsp

import (
	"context"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// prefix is the statement that is being typed, as far as the cursor.
type prefix struct {
	file    *source.File
	tokens  []syntax.Token // of the statement's logical line
	open    []int          // which of them are brackets or f-strings that have not been closed
	inProse bool           // the cursor is in a comment or a string
}

// newPrefix scans the text up to the cursor, with a name after it so that the last token is never cut short.
func newPrefix(before string) *prefix {
	const mark = " x"
	p := &prefix{file: new(source.Set).Add("", before+mark)}
	tokens, _ := syntax.Scan(p.file, &diag.List{})
	last := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.Ident && p.offset(t.End) == len(p.file.Text) })
	if last < 0 {
		p.inProse = true
		last = slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.EOF || p.offset(t.End) > len(before) })
	}
	for _, t := range tokens[:last] {
		switch {
		case t.Kind == syntax.Newline:
			p.tokens, p.open = nil, nil
			continue
		case t.Kind == syntax.Indent || t.Kind == syntax.Dedent:
			continue
		case t.Kind.Opens() || t.Kind == syntax.FStart:
			p.open = append(p.open, len(p.tokens))
		case (t.Kind.Closes() || t.Kind == syntax.FEnd) && len(p.open) > 0:
			p.open = p.open[:len(p.open)-1]
		}
		p.tokens = append(p.tokens, t)
	}
	return p
}

func (p *prefix) offset(pos source.Pos) int { return int(pos - p.file.Base) }

func (p *prefix) text(t syntax.Token) string { return p.file.Text[p.offset(t.Start):p.offset(t.End)] }

// closers returns what would close the brackets that are open at the cursor.
func (p *prefix) closers() string {
	var text strings.Builder
	for _, i := range slices.Backward(p.open) {
		if t := p.tokens[i]; t.Kind == syntax.FStart {
			text.WriteString(strings.TrimLeft(p.text(t), "fFrR"))
		} else {
			text.WriteByte(")]}"[t.Kind-syntax.LParen])
		}
	}
	return text.String()
}

// endings lists ways to finish the statement at the cursor, each with the rest of the file: as it stands, with the
// brackets closed, and as the header of a block that may have no body yet.
func (p *prefix) endings(after string) []string {
	closed, nextLine := p.closers(), fromLineEnd(after)
	list := []string{after, closed + nextLine}
	if len(p.tokens) > 0 {
		switch p.text(p.tokens[0]) {
		case "if", "elif", "while", "for", "with", "match", "switch", "case", "except", "def", "class", "cif", "celif":
			list = append(list, closed+":"+nextLine, closed+": pass"+nextLine)
		}
	}
	return slices.Compact(list)
}

func fromLineEnd(text string) string {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return text[i:]
	}
	return ""
}

// finished compiles the cursor's program with each ending after some text, until one is good enough. It returns the
// names of that program and the position of the text's start, or nil.
func (c *cursor) finished(ctx context.Context, text string, endings []string, good func(*names, source.Pos) bool) (*names, source.Pos, error) {
	for _, ending := range endings {
		p, err := c.workspace.variant(ctx, c.program, c.open.with(c.file.Name, text+ending))
		if err != nil {
			return nil, 0, err
		}
		if f := p.files[c.file.Name]; f != nil && good(p.names, f.Base) {
			return p.names, f.Base, nil
		}
	}
	return nil, 0, nil
}
