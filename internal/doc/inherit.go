package doc

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
)

// Inheritance is the members that an entry has from one other.
type Inheritance struct {
	From    *Entry
	Members []*Entry
}

// Inherited lists what an entry has from its bases, from the type that it names or is of, or from the module that it extends.
// A member that several have is listed under the first.
func (x *Index) Inherited(e *Entry) (list []Inheritance) {
	taken := map[string]bool{}
	for _, member := range e.Members {
		taken[member.Name] = true
	}
	for _, from := range x.ancestors(e) {
		var members []*Entry
		for _, member := range from.Members {
			isInherited := from.Kind != Module || member.Kind == Function
			if isInherited && !taken[member.Name] {
				members = append(members, member)
			}
			taken[member.Name] = true
		}
		if members != nil {
			list = append(list, Inheritance{from, members})
		}
	}
	return list
}

// ancestors lists the entries that lend members to e. Each comes before its own bases, and bases go from left to right.
func (x *Index) ancestors(e *Entry) (list []*Entry) {
	seen := map[*Entry]bool{}
	var visit func(*Entry)
	visit = func(e *Entry) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, lender := range slices.Backward(x.lenders(e)) {
			visit(lender)
		}
		list = append(list, e)
	}
	visit(e)
	slices.Reverse(list)
	return list[1:]
}

func (x *Index) lenders(e *Entry) (list []*Entry) {
	switch {
	case e.SameAs != nil:
		return []*Entry{e.SameAs}
	case e.Parent == nil:
		return x.extended(e.file)
	case e.Parent == x.prelude.entry && methodsListedUnder(e.Name) != "":
		return []*Entry{e.Parent.byName[methodsListedUnder(e.Name)]}
	}
	seen := map[*site]bool{}
	var visit func(*site)
	visit = func(d *site) {
		for _, t := range x.lendersOf(d) {
			if lender := x.entryOf(t, e.Module()); lender != nil {
				list = append(list, lender)
			} else if !seen[t] { // a hidden base may have public ones
				seen[t] = true
				visit(t)
			}
		}
	}
	for _, d := range e.sites {
		visit(d)
	}
	return list
}

// extended returns the module whose functions a parameterized one inherits, if there is one with a page.
func (x *Index) extended(f *file) []*Entry {
	if f.header == nil {
		return nil
	}
	base := f.header.Extends
	if call, isCall := base.(*syntax.Call); isCall {
		base = call.Fun
	}
	if generic, isIndex := base.(*syntax.Index); isIndex {
		base = generic.X
	}
	module := x.meaningOf(base, &site{scope: f.top}).module
	if module == nil || module.entry == nil {
		return nil
	}
	return []*Entry{module.entry}
}
