package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

var completionKinds = map[string]protocol.CompletionItemKind{
	variableKind: protocol.CompletionItemKindVariable, fieldKind: protocol.CompletionItemKindField,
	functionKind: protocol.CompletionItemKindFunction, methodKind: protocol.CompletionItemKindMethod,
	typeKind: protocol.CompletionItemKindClass, constantKind: protocol.CompletionItemKindConstant,
	moduleKind: protocol.CompletionItemKindModule, keywordKind: protocol.CompletionItemKindKeyword,
}

// Completion lists all that could stand at the cursor. The editor narrows the list to what has been typed.
func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	c, err := s.hurriedCursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	start, end := wordAround(c.file.Text, int(c.pos-c.file.Base))
	typed := newPrefix(c.file.Text[:start])
	var symbols []check.Symbol
	switch n := len(typed.tokens); {
	case typed.inProse || n > 0 && typed.tokens[n-1].Kind == syntax.Float:
	case n > 0 && typed.tokens[n-1].Kind == syntax.Dot:
		symbols, err = c.membersAt(ctx, typed, start, end)
	default:
		symbols = c.inScope(c.file.Base + source.Pos(start))
	}
	return s.editor.completionItems(symbols, strings.HasPrefix(c.file.Text[start:end], "_")), err
}

// membersAt has the checker look for a member that nothing has, and say which there are.
func (c *cursor) membersAt(ctx context.Context, typed *prefix, start, end int) ([]check.Symbol, error) {
	const unknown = "no_such_member__"
	if members, ok := c.members[c.file.Base+source.Pos(start)]; ok {
		return c.described(members), nil
	}
	asked := func(n *names, base source.Pos) bool {
		_, ok := n.members[base+source.Pos(start)]
		return ok
	}
	n, base, err := c.finished(ctx, c.file.Text[:start]+unknown, typed.endings(c.file.Text[end:]), asked)
	if n != nil {
		return n.described(n.members[base+source.Pos(start)]), nil
	}
	return c.declaredMembers(typed, start), err
}

// described gives each symbol the detail and the docstring that hovering would.
func (n *names) described(symbols []check.Symbol) []check.Symbol {
	symbols = slices.Clone(symbols)
	for i, symbol := range symbols {
		symbols[i].Detail, symbols[i].Doc = n.detail(symbol), n.docstringOf(symbol)
	}
	return symbols
}

// declaredMembers serves where the checker does not go: after self, a type or a module, in a generic without instances.
func (c *cursor) declaredMembers(typed *prefix, start int) (symbols []check.Symbol) {
	n := len(typed.tokens)
	if n < 2 || n > 2 && typed.tokens[n-3].Kind == syntax.Dot {
		return nil
	}
	scope := c.scopeOfLine(c.file.Base + source.Pos(start))
	owner := c.symbolOf(c.outline(c.file).lookup(scope, typed.text(typed.tokens[n-2])))
	for _, d := range c.lineage(c.ownerOf(owner)) {
		for _, member := range d.children {
			if member.kind != parameterKind {
				symbols = append(symbols, c.symbolOf(member))
			}
		}
	}
	return c.described(symbols)
}

func (c *cursor) inScope(pos source.Pos) (symbols []check.Symbol) {
	for _, d := range c.outline(c.file).visible(c.scopeOfLine(pos)) {
		symbol := c.symbolOf(d)
		symbol.Name = d.id()
		symbols = append(symbols, symbol)
	}
	return append(c.described(symbols), builtins()...)
}

// completionItems leaves out the names that start with an underscore, until one is typed.
func (e *editor) completionItems(symbols []check.Symbol, underscored bool) protocol.CompletionItemSlice {
	items := protocol.CompletionItemSlice{}
	seen := map[string]bool{}
	for _, symbol := range symbols {
		if seen[symbol.Name] || strings.HasPrefix(symbol.Name, "_") && !underscored {
			continue
		}
		seen[symbol.Name] = true
		item := protocol.CompletionItem{
			Label:         symbol.Name,
			Kind:          knownKind(completionKinds[symbol.Kind], e.completionKinds, olderCompletionKinds),
			Documentation: documentation(e.completionFormat, symbol.Doc),
		}
		if symbol.Detail != "" {
			item.Detail.Set(symbol.Detail)
		}
		items = append(items, item)
	}
	return items
}
