package lsp

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// This file follows the members that a program names through reflection. A name that is written in the call is an
// occurrence like any other. One that is worked out cannot be edited, so a rename must not depend on it.

// answer is what hasattr said of a name. One call may give several, in a generic or a comptime for.
type answer struct {
	span  source.Span
	name  string
	found bool
}

func (n *names) Asked(span source.Span, name string, found bool) {
	n.answers[answer{span, name, found}] = true
}

func (n *names) Listed(span, declared source.Span) {
	if !slices.Contains(n.listed[declared], span) {
		n.listed[declared] = append(n.listed[declared], span)
	}
}

// reflectedMembers returns the members that the second argument of offsetof, hasattr, getattr or setattr spells out.
func (n *names) reflectedMembers(call *syntax.Call) []occurrence {
	callee, ok := call.Fun.(*syntax.Name)
	if !ok || len(call.Args) < 2 || !slices.Contains([]string{"offsetof", "hasattr", "getattr", "setattr"}, callee.ID) {
		return nil
	}
	if n.isUsers(n.meaning(callee).Declared) {
		return nil // the program's own function
	}
	subject, written := call.Args[0].Value, call.Args[1].Value
	if text, ok := syntax.Unparen(written).(*syntax.StringLit); ok {
		inner := source.Span{Start: text.Start + 1, End: text.End - 1}
		if n.Files.Text(inner) != text.Value {
			return nil
		}
		return []occurrence{n.reflectedMember(subject, text.Value, written.Range(), inner)}
	}
	if callee.ID == "offsetof" {
		return n.fieldPath(subject, written)
	}
	return nil
}

// fieldPath resolves a.b.c from a type. It returns nil for anything else, such as a constant of a module.
func (n *names) fieldPath(subject, path syntax.Expr) []occurrence {
	switch x := path.(type) {
	case *syntax.Name:
		if symbol, ok := n.observed[observation{x.Span, x.ID}]; !ok || symbol.Kind == fieldKind {
			return []occurrence{n.reflectedMember(subject, x.ID, x.Span, x.Span)}
		}
	case *syntax.Attr:
		if outer := n.fieldPath(subject, x.X); outer != nil {
			return append(outer, n.reflectedMember(x.X, x.Name.ID, x.Name.Span, x.Name.Span))
		}
	}
	return nil
}

// reflectedMember is the name that is spelled at one span, and that the checker reports at another.
func (n *names) reflectedMember(owner syntax.Expr, id string, reported, spelled source.Span) occurrence {
	if symbol, ok := n.observed[observation{reported, id}]; ok {
		return occurrence{spelled, n.original(symbol), owner}
	}
	return occurrence{spelled, n.declaredMember(owner, id), owner}
}

// changedAnswer finds a call of hasattr that answers differently in two versions of a program.
func changedAnswer(before, after *names) (position string, changed bool) {
	was, is := before.comparableAnswers(), after.comparableAnswers()
	var positions []string
	for _, pair := range [][2]map[comparableAnswer]string{{was, is}, {is, was}} {
		for a, at := range pair[0] {
			opposite := comparableAnswer{a.call, a.name, !a.found}
			if pair[1][a] == "" && pair[1][opposite] != "" {
				positions = append(positions, at)
			}
		}
	}
	if positions == nil {
		return "", false
	}
	return slices.Min(positions), true
}

// comparableAnswer is an answer in terms that a rename does not change.
type comparableAnswer struct {
	call  place
	name  string // empty if it is written in the call, where it may have been renamed
	found bool
}

// comparableAnswers maps each answer to its position.
func (n *names) comparableAnswers() map[comparableAnswer]string {
	positions := map[comparableAnswer]string{}
	for a := range n.answers {
		key := comparableAnswer{n.ordinal(a.span), a.name, a.found}
		if strings.Trim(n.Files.Text(a.span), `()"'`) == a.name {
			key.name = ""
		}
		positions[key] = n.shown(a.span.Start)
	}
	return positions
}

// nameInText refuses to rename a member if the program may compare its name with a string that would stay as it is.
func (n *names) nameInText(renamed []use) error {
	edited := map[place]bool{}
	for _, u := range renamed {
		edited[u.place(u.Start)] = true
	}
	for _, f := range n.userFiles() {
		for _, member := range n.occurrences(f) {
			if member.Span != member.Declared || !edited[n.place(member.Start)] {
				continue
			}
			for _, text := range n.literals() {
				if !edited[n.place(text.Start+1)] && n.mayBeNamedBy(member, text.Value) {
					return refuse("the program reads the name %s as text, and the string at %s may stand for it", member.Name, n.shown(text.Start))
				}
			}
		}
	}
	return nil
}

// mayBeNamedBy reports whether a string may be matched with a member's name. The library lists a record's fields
// just to print or compare it, so then only a key of JSON counts. It lists an enum's members to parse them.
func (n *names) mayBeNamedBy(member occurrence, text string) bool {
	listings := n.listed[member.Declared]
	d := n.declaration(member.Declared)
	isVariant := d != nil && d.parent.isEnum() && d.kind != methodKind
	switch {
	case text != member.Name:
		return listings != nil && strings.Contains(text, `"`+member.Name+`"`)
	case isVariant:
		return listings != nil || n.readsEnumNames()
	}
	return slices.ContainsFunc(listings, n.isUsers)
}

// readsEnumNames looks for an attribute "name" that nothing declares, which is an enum's.
func (n *names) readsEnumNames() bool {
	isEnumName := func(o occurrence) bool { return o.owner != nil && o.Kind == "" && n.spelling(o.Span) == "name" }
	return slices.ContainsFunc(n.userFiles(), func(f *source.File) bool { return slices.ContainsFunc(n.occurrences(f), isEnumName) })
}

// literals lists the strings in the user's files, but for docstrings and what goes straight to print.
func (n *names) literals() (list []*syntax.StringLit) {
	isProse := map[syntax.Node]bool{}
	for _, f := range n.userFiles() {
		syntax.Inspect(n.outline(f).tree, func(node syntax.Node) bool {
			switch x := node.(type) {
			case *syntax.ExprStmt:
				isProse[x.X] = true
			case *syntax.Call:
				callee, _ := x.Fun.(*syntax.Name)
				for _, arg := range x.Args {
					isProse[arg.Value] = callee != nil && callee.ID == "print"
				}
			case *syntax.StringLit:
				if !isProse[x] {
					list = append(list, x)
				}
			}
			return true
		})
	}
	return list
}
