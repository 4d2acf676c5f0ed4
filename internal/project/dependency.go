package project

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/fetch"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// dependency is an entry of "dependencies", as it is written. It has a path, or else a repository and a revision.
type dependency struct {
	name, path, git, rev string
	at                   value
}

// String says where the package comes from.
func (d dependency) String() string {
	if d.git == "" {
		return d.path
	}
	return d.git + " at " + d.rev
}

// entry returns the dependency's value in a project file.
func (d dependency) entry() string {
	if d.git == "" {
		return fmt.Sprintf(`{"path": %s}`, quote(d.path))
	}
	return fmt.Sprintf(`{"git": %s, "rev": %s}`, quote(d.git), quote(d.rev))
}

const entryForms = `{"path": FOLDER} or {"git": URL, "rev": REVISION}`

// setDependencies only warns of what names neither a path nor a repository, since that may be meant for another tool.
func (p *Project) setDependencies(v value) error {
	entries, isObject := v.members()
	if !isObject && !v.isNull() {
		p.warn(v, `"dependencies" has no effect: it must be an object, such as {"wire": {"path": "../wire"}}`)
	}
	seen := map[string]bool{}
	for _, entry := range entries {
		fields, _ := entry.fields()
		_, hasPath := fields["path"]
		_, hasGit := fields["git"]
		switch {
		case !hasPath && !hasGit:
			p.warn(entry.value, "the dependency %q has no effect: it must be %s", entry.key, entryForms)
			continue
		case hasPath && hasGit:
			return entry.errorf(`the dependency %q has both "path" and "git": it must be %s`, entry.key, entryForms)
		case seen[entry.key]:
			return entry.keyAt.errorf("the dependency %q is listed twice", entry.key)
		}
		seen[entry.key] = true
		d, err := parseDependency(entry, hasGit)
		if err != nil {
			return err
		}
		p.dependencies = append(p.dependencies, d)
	}
	slices.SortFunc(p.dependencies, func(a, b dependency) int { return cmp.Compare(a.name, b.name) })
	return nil
}

func parseDependency(entry member, hasGit bool) (dependency, error) {
	d := dependency{name: entry.key, at: entry.keyAt}
	if err := checkPackageName(d.name); err != nil {
		return d, entry.keyAt.errorf("%w", err)
	}
	fields := map[string]field{"path": {&d.path, nil}}
	if hasGit {
		d.rev = fetch.DefaultRevision
		fields = map[string]field{"git": {&d.git, fetch.CheckLocation}, "rev": {&d.rev, fetch.CheckRevision}}
	}
	err := decodeFields(entry.value, fields, "a dependency is "+entryForms)
	return d, err
}

// field says where the text of a key goes, and what it must be like.
type field struct {
	text  *string
	check func(string) error // may be nil
}

// decodeFields reads an object that has only the given keys. Rule says what it must be.
func decodeFields(object value, fields map[string]field, rule string) error {
	members, isObject := object.members()
	if !isObject {
		return object.errorf("%s", rule)
	}
	for _, m := range members {
		f, isKnown := fields[m.key]
		if !isKnown {
			return m.keyAt.errorf("%q does not belong here: %s", m.key, rule)
		}
		if m.isNull() || !m.decode(f.text) || *f.text == "" {
			return m.errorf("%q must be text that is not empty", m.key)
		}
		if f.check == nil {
			continue
		}
		if err := f.check(*f.text); err != nil {
			return m.errorf("%w", err)
		}
	}
	return nil
}

// checkPackageName accepts what an import can spell, which is safe as the name of a folder too.
func checkPackageName(name string) error {
	var problems diag.List
	file := syntax.Parse(new(source.Set).Add("", "import "+name), &problems)
	if len(file.Body) == 1 && !problems.HasErrors() {
		if s, ok := file.Body[0].(*syntax.Import); ok && s.Items[0].Path[0].ID == name {
			return nil
		}
	}
	return fmt.Errorf("%q cannot name a package, since no import could spell it: use letters, digits and _", name)
}
