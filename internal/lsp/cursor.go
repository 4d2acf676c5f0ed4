package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/source"
)

// cursor is a position in a program whose names are known.
type cursor struct {
	*names
	document *document
	open     snapshot // newer than the program's, if only other programs' files have changed
	file     *source.File
	pos      source.Pos
}

// compiler is workspace.programOf or workspace.glance.
type compiler func(ctx context.Context, path string, open snapshot, names bool) (*program, error)

// cursor knows the whole program.
func (s *server) cursor(ctx context.Context, at protocol.TextDocumentPositionParams) (*cursor, error) {
	return s.cursorBy(ctx, s.workspace.programOf, at)
}

// hurriedCursor is for the requests that are made while typing. It knows the whole program only in a generic or
// a mixin, whose meaning may come from other files, and in a closure, which is checked when it is called.
func (s *server) hurriedCursor(ctx context.Context, at protocol.TextDocumentPositionParams) (*cursor, error) {
	c, err := s.cursorBy(ctx, s.workspace.glance, at)
	if err != nil {
		return nil, err
	}
	if scope := c.scopeOfLine(c.pos); scope.isInTemplate() || scope.isInClosure() {
		return s.cursor(ctx, at)
	}
	return c, nil
}

func (s *server) cursorBy(ctx context.Context, compile compiler, at protocol.TextDocumentPositionParams) (*cursor, error) {
	d, open, err := s.document(at.TextDocument)
	if err != nil {
		return nil, err
	}
	p, err := compile(ctx, d.path, open, true)
	if err != nil {
		return nil, err
	}
	f := p.files[d.path]
	if f == nil {
		return nil, refuse("%s could not be compiled", d.path)
	}
	return &cursor{p.names, d, open, f, p.pos(f, at.Position)}, nil
}

// scopeOfLine is the scope of a position which, on a line that has nothing yet, is past the end of its block.
func (c *cursor) scopeOfLine(pos source.Pos) *declaration {
	written := strings.TrimRight(c.file.Text[:pos-c.file.Base], " \t\r\n")
	scope := c.outline(c.file).scopeAt(c.file.Base + source.Pos(len(written)))
	for scope.parent != nil && scope.node.Range().End < pos && c.Files.Position(scope.node.Range().Start).Column >= c.Files.Position(pos).Column {
		scope = scope.parent
	}
	return scope
}
