package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/source"
)

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c, err := s.cursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	name, _ := c.at(c.pos)
	at, ok := c.location(name.Declared)
	if !ok {
		return protocol.LocationSlice{}, nil
	}
	if !s.editor.followsLinks {
		return protocol.LocationSlice{at}, nil
	}
	return protocol.DefinitionLinkSlice{{
		OriginSelectionRange: new(c.rangeOf(name.Span)),
		TargetURI:            at.URI, TargetRange: c.rangeOf(c.extent(name.Declared)), TargetSelectionRange: at.Range,
	}}, nil
}

// extent returns the whole declaration around a declared name.
func (n *names) extent(declared source.Span) source.Span {
	d := n.declaration(declared)
	if d == nil {
		return declared
	}
	whole := d.node.Range()
	return source.Span{Start: min(whole.Start, declared.Start), End: max(whole.End, declared.End)}
}

func (s *server) DocumentHighlight(ctx context.Context, params *protocol.DocumentHighlightParams) ([]protocol.DocumentHighlight, error) {
	c, err := s.cursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	var list []protocol.DocumentHighlight
	if name, ok := c.at(c.pos); ok && name.Declared.Start != 0 {
		for _, o := range c.occurrences(c.file) {
			if o.Declared == name.Declared {
				list = append(list, protocol.DocumentHighlight{Range: c.rangeOf(o.Span), Kind: protocol.DocumentHighlightKindText})
			}
		}
	}
	return list, nil
}

func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	c, err := s.cursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	name, ok := c.at(c.pos)
	if !ok || name.Declared.Start == 0 {
		return nil, nil
	}
	programs, err := c.programsThatMayUse(ctx, name)
	if err != nil {
		return nil, err
	}
	var list []protocol.Location
	for _, use := range uses(programs, c.relatives(name, programs)) {
		if at, ok := use.location(use.Span); ok && (params.Context.IncludeDeclaration || use.Span != use.Declared) {
			list = append(list, at)
		}
	}
	return list, nil
}

// programsThatMayUse returns the cursor's program, and those of the other files nearby that spell a name, such as tests.
func (c *cursor) programsThatMayUse(ctx context.Context, name occurrence) ([]*names, error) {
	programs := []*names{c.names}
	if d := c.declaration(name.Declared); d != nil && d.kind == variableKind && d.parent.parent != nil {
		return programs, nil // a local
	}
	spelled := c.Files.Text(name.Declared)
	if spelled == "" {
		spelled = name.Name // a module
	}
	for _, path := range c.workspace.sourcesNear(c.document.path, c.open) {
		covered := slices.ContainsFunc(programs, func(n *names) bool { return n.files[path] != nil })
		if covered || !strings.Contains(readSource(path, c.open), spelled) {
			continue
		}
		p, err := c.workspace.programOf(ctx, path, c.open, true)
		if err != nil {
			return nil, err
		}
		programs = append(programs, p.names)
	}
	return programs, nil
}

// identity tells declarations apart across programs. A module and a name may start at the same place.
type identity struct {
	place
	length source.Pos
}

func (n *names) identity(declared source.Span) identity {
	return identity{n.place(declared.Start), declared.End - declared.Start}
}

// use is an occurrence in one of several programs.
type use struct {
	*program
	occurrence
}

// uses lists the occurrences of some declarations, each once.
func uses(programs []*names, declarations map[identity]bool) []use {
	var list []use
	seen := map[place]bool{}
	for _, n := range programs {
		for _, f := range n.userFiles() {
			for _, o := range n.occurrences(f) {
				if at := n.place(o.Start); declarations[n.identity(o.Declared)] && !seen[at] {
					seen[at], list = true, append(list, use{n.program, o})
				}
			}
		}
	}
	return list
}

// relatives returns a name's declaration and, for a method, those that must keep the same name: the ones that it
// overrides or is overridden by, and those of the interfaces that their types may satisfy. A field of a renum's
// variant goes with those of its name in the other variants, since one attribute reads them all.
func (n *names) relatives(name occurrence, programs []*names) map[identity]bool {
	related := map[identity]bool{n.identity(name.Declared): true}
	method := n.declaration(name.Declared)
	for _, field := range method.sharedFields() {
		related[n.identity(field.name.Span)] = true
	}
	if method == nil || method.kind != methodKind || strings.HasPrefix(method.id(), "__") {
		return related
	}
	var groups [][]identity
	for _, each := range programs {
		groups = append(groups, each.methodGroups(method.id())...)
	}
	for before := 0; before < len(related); {
		before = len(related)
		for _, group := range groups {
			if slices.ContainsFunc(group, func(id identity) bool { return related[id] }) {
				for _, id := range group {
					related[id] = true
				}
			}
		}
	}
	return related
}

// sharedFields returns, for a field of a renum's variant, the fields of that name in all the variants.
func (d *declaration) sharedFields() (fields []*declaration) {
	if d == nil || d.kind != fieldKind || d.parent.parent == nil || d.parent.parent.keyword() != "renum" {
		return nil
	}
	for _, variant := range d.parent.parent.children {
		if field := variant.byName[d.id()]; field != nil && field.kind == fieldKind {
			fields = append(fields, field)
		}
	}
	return fields
}

// methodGroups lists, for each type, the methods of a name that it has, inherits or may be asked for by an interface.
func (n *names) methodGroups(id string) (groups [][]identity) {
	var all []*declaration
	var collect func(*outline, *declaration)
	collect = func(o *outline, d *declaration) {
		if d.kind == typeKind && n.member(d, id) != nil {
			all = append(all, d)
		}
		for _, inner := range d.scope.Children {
			collect(o, o.byScope[inner])
		}
	}
	for _, f := range n.userFiles() {
		o := n.outline(f)
		collect(o, o.top)
	}
	for _, t := range all {
		owners := n.lineage(t)
		for _, other := range all {
			if other.keyword() == "interface" && n.hasMethodsOf(t, other) {
				owners = append(owners, n.lineage(other)...)
			}
		}
		var group []identity
		for _, owner := range owners {
			for _, d := range owner.children {
				if d.kind == methodKind && d.id() == id {
					group = append(group, n.identity(d.name.Span))
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// hasMethodsOf goes by names alone. A method with a default need not be there.
func (n *names) hasMethodsOf(t, iface *declaration) bool {
	for _, part := range n.lineage(iface) {
		for _, d := range part.children {
			if d.kind == methodKind && !d.hasBody() && n.member(t, d.id()) == nil {
				return false
			}
		}
	}
	return true
}
