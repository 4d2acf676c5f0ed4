package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

func (s *server) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	c, err := s.cursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	name, err := c.renameable()
	if err != nil {
		return nil, err
	}
	return new(c.rangeOf(name.Span)), nil
}

func (c *cursor) renameable() (occurrence, error) {
	name, ok := c.at(c.pos)
	switch spelled := c.spelling(name.Span); {
	case !ok:
		return name, refuse("there is no known name here")
	case c.isAlias(name):
	case name.Kind == moduleKind:
		return name, refuse("%s is a module: rename its file", spelled)
	case !c.isEditable(name.Declared) || c.isImported(name) || c.spelling(name.Declared) != spelled:
		return name, refuse("%s is not declared in this program's files", spelled)
	case spelled == "_" || isDunder(spelled):
		return name, refuse("the language gives %s its name", spelled)
	case c.declaration(name.Declared).isEntry(spelled):
		return name, refuse("the language gives %s its name", spelled)
	case c.declaration(name.Declared).isExtern():
		return name, refuse("%s is extern, so the linker finds it by its name", spelled)
	}
	return name, nil
}

func isDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func (d *declaration) isExtern() bool {
	switch n := orZero(d).node.(type) {
	case *syntax.FuncDecl:
		return hasWord(n.Prefixes, "extern")
	case *syntax.AnnAssign:
		return hasWord(n.Prefixes, "extern")
	}
	return false
}

// isEntry reports whether a declaration, if it had some name, would be what a program runs.
func (d *declaration) isEntry(name string) bool {
	return name == "main" && d != nil && d.kind == functionKind && d.parent.parent == nil
}

// isImported reports whether all that is known of a name's declaration is its import, as for one from a C header.
func (c *cursor) isImported(name occurrence) bool {
	d := c.declaration(name.Declared)
	return d != nil && d.kind == importKind
}

// isAlias reports whether a name comes from an import's "as", so that renaming it concerns this file alone.
func (c *cursor) isAlias(name occurrence) bool {
	o := c.outline(c.file)
	d := o.lookup(o.scopeAt(name.Start), c.spelling(name.Span))
	return name.owner == nil && d != nil && (d.kind == moduleKind || d.kind == importKind) && d.origin != d.name
}

// Rename changes nothing unless the programs mean the same afterwards, as far as compiling them again can tell.
func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	c, err := s.cursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	name, err := c.renameable()
	if err != nil {
		return nil, err
	} else if !isName(params.NewName) {
		return nil, refuse("%q cannot be a name", params.NewName)
	}
	if isDunder(params.NewName) || c.declaration(name.Declared).isEntry(params.NewName) {
		return nil, refuse("the language gives the name %s a meaning", params.NewName)
	}
	programs, list, err := c.toRename(ctx, name)
	if err != nil {
		return nil, err
	}
	r := newRenaming(list, params.NewName)
	for _, n := range programs {
		if err := n.nameInText(list); err != nil {
			return nil, err
		}
		if err := r.try(ctx, n, c.open); err != nil {
			return nil, err
		}
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, use := range list {
		at, _ := use.location(use.Span)
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: params.NewName})
	}
	return s.editor.workspaceEdit(changes, c.open), nil
}

func isName(text string) bool {
	var diagnostics diag.List
	f := new(source.Set).Add("", text)
	tokens, _ := syntax.Scan(f, &diagnostics)
	return len(diagnostics.Items) == 0 && tokens[0].Kind == syntax.Ident && int(tokens[0].End-tokens[0].Start) == len(text)
}

// toRename returns the occurrences that change with a name, and the programs that they are in.
func (c *cursor) toRename(ctx context.Context, name occurrence) (programs []*names, list []use, err error) {
	spelled := c.spelling(name.Span)
	if c.isAlias(name) {
		for _, o := range c.occurrences(c.file) {
			if c.spelling(o.Span) == spelled && o.Declared == name.Declared && o.owner == nil {
				list = append(list, use{c.program, o})
			}
		}
		return []*names{c.names}, list, nil
	}
	if programs, err = c.programsThatMayUse(ctx, name); err != nil {
		return nil, nil, err
	}
	related := c.relatives(name, programs)
	for id := range related {
		if !slices.ContainsFunc(programs, func(n *names) bool { return n.files[id.path] != nil }) {
			return nil, nil, refuse("%s overrides a method of the library", spelled)
		}
	}
	list = slices.DeleteFunc(uses(programs, related), func(u use) bool { return u.names.spelling(u.Span) != spelled })
	if d := c.declaration(name.Declared); d == nil || d.parent.kind == typeKind {
		err = unknownMember(programs, spelled, c.place(name.Declared.Start).path)
	}
	return programs, list, err
}

// unknownMember refuses where a member might be meant by an attribute that the checker has not seen, in a program
// that has the file which declares it.
func unknownMember(programs []*names, spelled, path string) error {
	known := map[place]bool{}
	var unknown []use
	for _, n := range programs {
		for _, f := range n.userFiles() {
			for _, o := range n.occurrences(f) {
				if o.owner == nil || n.files[path] == nil || n.spelling(o.Span) != spelled {
					continue
				} else if o.Kind == "" && !n.wasChecked(o.owner) {
					unknown = append(unknown, use{n.program, o})
				} else {
					known[n.place(o.Start)] = true
				}
			}
		}
	}
	for _, u := range unknown {
		if !known[u.place(u.Start)] {
			return refuse("cannot tell what %s means at %s, which has an error or is never compiled", spelled, u.shown(u.Start))
		}
	}
	return nil
}

// wasChecked reports whether the checker went through an expression. A member of it that was not reported is then
// built in, as an enum's name is.
func (n *names) wasChecked(x syntax.Expr) (checked bool) {
	syntax.Inspect(x, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok && !checked {
			_, checked = n.observed[observation{name.Span, name.ID}]
		}
		return !checked
	})
	return checked && !n.Diagnostics.HasErrors()
}

func (p *program) shown(pos source.Pos) string {
	at := p.Files.Position(pos)
	if at.File == nil {
		return filepath.Base(p.options.Root)
	}
	return fmt.Sprintf("%s:%d:%d", filepath.Base(at.File.Name), at.Line, at.Column)
}

// renaming is the text of each file that a new name changes.
type renaming struct {
	name  string
	texts map[string]string
}

func newRenaming(list []use, name string) *renaming {
	byPath := map[string][]use{}
	for _, u := range list {
		path := u.place(u.Start).path
		byPath[path] = append(byPath[path], u)
	}
	r := &renaming{name, map[string]string{}}
	for path, list := range byPath {
		slices.SortFunc(list, func(a, b use) int { return a.place(a.Start).offset - b.place(b.Start).offset })
		var changed strings.Builder
		old, done := list[0].files[path].Text, 0
		for _, u := range list {
			start := u.place(u.Start).offset
			changed.WriteString(old[done:start] + name)
			done = start + int(u.End-u.Start)
		}
		r.texts[path] = changed.String() + old[done:]
	}
	return r
}

// try compiles a program with the new name. There must be no more errors, and no name may come to mean something else.
func (r *renaming) try(ctx context.Context, before *names, open snapshot) error {
	for path, content := range r.texts {
		open = open.with(path, content)
	}
	after, err := before.workspace.variant(ctx, before.program, open)
	if err != nil {
		return err
	}
	if was, is := before.errors(), after.errors(); len(is) > len(was) {
		i := slices.IndexFunc(is, func(d *diag.Diagnostic) bool {
			return !slices.ContainsFunc(was, func(old *diag.Diagnostic) bool { return old.Message == d.Message })
		})
		d := is[max(i, 0)]
		return refuse("the name %s would cause an error at %s: %s", r.name, after.shown(d.Span.Start), d.Message)
	}
	for _, f := range before.userFiles() {
		if after.files[f.Name] == nil {
			continue
		}
		was, is := before.occurrences(f), after.names.occurrences(after.files[f.Name])
		for i := range min(len(was), len(is)) {
			if changesMeaning(before, after.names, was[i], is[i]) {
				return refuse("the name %s would change the meaning of %s at %s", r.name, before.spelling(was[i].Span), before.shown(was[i].Start))
			}
			if joinsMethods(before, after.names, was[i], is[i]) {
				return refuse("the name %s would make the method at %s override another, or be overridden", r.name, before.shown(was[i].Start))
			}
		}
	}
	if at, changed := changedAnswer(before, after.names); changed {
		return refuse("the name %s would change what hasattr answers at %s", r.name, at)
	}
	return nil
}

// changesMeaning compares one name before and after. Without errors, an unknown member is built in, as copy is, or is
// one that hasattr does not find.
func changesMeaning(before, after *names, was, is occurrence) bool {
	wasUnknown := was.Kind == ""
	if wasUnknown && (was.owner == nil || before.Diagnostics.HasErrors()) {
		return false
	}
	return before.ordinal(was.Declared) != after.ordinal(is.Declared)
}

// joinsMethods reports whether a renamed method has gained relatives, which changes what dynamic calls reach.
func joinsMethods(before, after *names, was, is occurrence) bool {
	isRenamedMethod := was.Kind == methodKind && was.Span == was.Declared && after.spelling(is.Span) != before.spelling(was.Span)
	return isRenamedMethod && len(after.relatives(is, []*names{after})) > len(before.relatives(was, []*names{before}))
}

func (p *program) errors() []*diag.Diagnostic {
	return slices.DeleteFunc(slices.Clone(p.Diagnostics.Items), func(d *diag.Diagnostic) bool { return d.Severity != diag.Error })
}

// ordinal identifies a declaration by how many names come before it in its file, which a new name does not change.
func (n *names) ordinal(declared source.Span) place {
	if !n.isUsers(declared) {
		return n.place(declared.Start)
	}
	f := n.Files.File(declared.Start)
	i, _ := slices.BinarySearchFunc(n.occurrences(f), declared.Start, func(o occurrence, pos source.Pos) int { return int(o.Start - pos) })
	return place{f.Name, i}
}
