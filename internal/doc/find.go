package doc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
)

// maxListed bounds the choices that an error lists.
const maxListed = 20

// How well a name fits an entry, from the best. Only the entries of the best fit count.
const (
	fullInProject = iota // the full name of something in the project
	fullInPackage        // likewise in a package
	everyday             // a full name in the library, a built-in name, or a bare one of the project
	bareInModule         // a bare name of any other module
	bareInType           // a member's name without that of its type
	fits
)

var fullFits = map[Origin]int{Project: fullInProject, Package: fullInPackage, Library: everyday}

// Find returns the one entry that a name means. The name may leave out its start, and "std." asks for the library's.
// The error for an unknown or an ambiguous name lists the choices.
func (x *Index) Find(name string) (*Entry, error) {
	found := x.Matches(name)
	switch len(found) {
	case 0:
		return nil, x.unknown(name)
	case 1:
		return found[0], nil
	}
	var choices []string
	for _, e := range found {
		choices = append(choices, x.choice(e))
	}
	return nil, fmt.Errorf("'%s' could mean any of these:%s", Printable(name), listed(choices))
}

// choice returns the name that finds just this entry.
func (x *Index) choice(e *Entry) string {
	if e.Group.Origin == Library && !slices.Equal(x.Matches(e.FullName()), []*Entry{e}) {
		return e.Group.Name + "." + e.FullName()
	}
	return e.FullName()
}

func listed(names []string) string {
	if more := len(names) - maxListed; more > 0 {
		names = append(names[:maxListed:maxListed], fmt.Sprintf("and %d more", more))
	}
	return "\n  " + Printable(strings.Join(names, "\n  "))
}

// Matches returns the entries that fit a name best.
func (x *Index) Matches(name string) []*Entry {
	var byFit [fits][]*Entry
	try := func(start *Entry, spelling string, fit int) {
		rest, isPrefix := strings.CutPrefix(name+".", spelling+".")
		if !isPrefix {
			return
		}
		if e := x.descend(start, rest); e != nil {
			byFit[fit] = append(byFit[fit], e)
		}
	}
	for _, group := range x.Groups {
		for _, module := range group.Modules {
			try(module, module.Name, fullFits[group.Origin])
			if group.Origin == Library {
				try(module, group.Name+"."+module.Name, everyday)
			}
			for _, tail := range tails(module.Name) {
				try(module, tail, bareFit(module))
			}
			for e := range module.All() {
				if e != module {
					try(e, e.Name, bareFit(e))
				}
			}
		}
	}
	for _, found := range byFit {
		if found != nil {
			return distinct(found)
		}
	}
	return nil
}

// tails returns b.c and c for a.b.c.
func tails(name string) (list []string) {
	for i := range len(name) {
		if name[i] == '.' {
			list = append(list, name[i+1:])
		}
	}
	return list
}

func bareFit(e *Entry) int {
	switch {
	case e.Parent != nil && e.Parent.Parent != nil:
		return bareInType
	case e.isBuiltIn() || e.Group.Origin == Project:
		return everyday
	}
	return bareInModule
}

// descend follows a path of members, each of which ends with a dot. It returns nil if there is no such path.
func (x *Index) descend(e *Entry, path string) *Entry {
	for path != "" && e != nil {
		var name string
		name, path, _ = strings.Cut(path, ".")
		e = x.member(e, name)
	}
	return e
}

func (x *Index) member(e *Entry, name string) *Entry {
	if member := e.byName[name]; member != nil {
		return member
	}
	for _, inheritance := range x.Inherited(e) {
		if member := inheritance.From.byName[name]; slices.Contains(inheritance.Members, member) {
			return member
		}
	}
	if e.Parent == nil && e.Group.Origin != Library { // a program can reach whatever a module imports
		return x.entryOf(x.exportedBy(e.file, name).first(), e)
	}
	return nil
}

// distinct keeps one entry of each declaration, and prefers the one that describes it.
func distinct(found []*Entry) (list []*Entry) {
	seen := map[any]int{}
	for _, e := range found {
		var key any = e
		if e.sites != nil {
			key = e.sites[0]
		}
		if i, isSeen := seen[key]; !isSeen {
			seen[key] = len(list)
			list = append(list, e)
		} else if e.SameAs == nil && list[i].SameAs != nil {
			list[i] = e
		}
	}
	return list
}

func (x *Index) unknown(name string) error {
	message := fmt.Sprintf("there is no public name '%s'", Printable(name))
	switch likely := x.suggestions(name); len(likely) {
	case 0:
		return errors.New(message)
	case 1:
		return fmt.Errorf("%s; did you mean '%s'?", message, Printable(likely[0]))
	default:
		return fmt.Errorf("%s; did you mean one of these?%s", message, listed(likely))
	}
}

// suggestions tries the members of what the name starts with, then whole names, and then its last part anywhere.
func (x *Index) suggestions(name string) (likely []string) {
	dot := strings.LastIndex(name, ".")
	last := name[dot+1:]
	if dot > 0 {
		for _, owner := range x.Matches(name[:dot]) {
			if member := diag.Suggest(last, x.memberNames(owner)); member != "" {
				likely = append(likely, owner.Title()+"."+member)
			}
		}
	}
	if likely != nil {
		return likely
	}
	titles := map[string][]string{} // by the last part
	var all []string
	for e := range x.All() {
		titles[e.Name] = append(titles[e.Name], e.Title())
		all = append(all, e.Title())
	}
	if whole := diag.Suggest(name, all); whole != "" {
		return []string{whole}
	}
	if titles[last] != nil {
		return titles[last]
	}
	return titles[diag.Suggest(last, slices.Collect(maps.Keys(titles)))]
}

func (x *Index) memberNames(e *Entry) (names []string) {
	members := slices.Clone(e.Members)
	for _, inheritance := range x.Inherited(e) {
		members = append(members, inheritance.Members...)
	}
	for _, member := range members {
		names = append(names, member.Name)
	}
	return names
}
