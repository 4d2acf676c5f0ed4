package project

import (
	"cmp"
	"slices"
	"strings"
)

// This file changes the dependencies in the text of a project file, and leaves every other byte as it is.

// withDependency returns the project file with an entry added, or in place of the one of its name.
func (p *Project) withDependency(d dependency) ([]byte, error) {
	entry := quote(d.name) + ": " + d.entry()
	list, exists := p.keys["dependencies"]
	if !exists {
		return p.whole.withMember(`"dependencies": ` + p.whole.nested(entry))
	}
	entries, isObject := list.fields()
	switch {
	case !isObject && !list.isNull():
		return nil, list.errorf(`"dependencies" is not an object, so nothing can be added to it: remove it first`)
	case len(entries) == 0:
		return list.replace(p.whole.nested(entry))
	}
	if old, ok := entries[d.name]; ok {
		return old.replace(d.entry())
	}
	return list.withMember(entry)
}

// withoutDependency returns the project file with an entry left out.
func (p *Project) withoutDependency(name string) ([]byte, error) {
	var entries []member
	list, exists := p.keys["dependencies"]
	if exists {
		entries, _ = list.members()
	}
	i := slices.IndexFunc(entries, func(m member) bool { return m.key == name })
	switch {
	case i < 0:
		return nil, cmp.Or(list.value, p.whole).errorf("the project has no dependency %q", name)
	case len(entries) == 1:
		return list.replace("{}")
	case i == 0:
		return value{list.doc, entries[0].keyAt.start, entries[1].keyAt.start}.replace("")
	}
	return value{list.doc, entries[i-1].end, entries[i].end}.replace("")
}

// replace returns the file with other text in place of a value.
func (v value) replace(text string) ([]byte, error) {
	return v.doc.encoding.NewEncoder().Bytes([]byte(v.doc.text[:v.start] + text + v.doc.text[v.end:]))
}

// withMember returns the file with a member added to an object, and set off as its last one is.
func (v value) withMember(text string) ([]byte, error) {
	members, _ := v.members()
	if len(members) == 0 {
		return v.replace("{" + text + "}")
	}
	last := members[len(members)-1]
	newline, indent := last.margin()
	return value{v.doc, last.end, last.end}.replace("," + cmp.Or(newline+indent, " ") + text)
}

// nested returns an object of one member, laid out to be a value of this object's.
func (v value) nested(text string) string {
	members, _ := v.members()
	if len(members) == 0 {
		return "{" + text + "}"
	}
	newline, indent := members[len(members)-1].margin()
	return "{" + newline + indent + indent + text + newline + indent + "}"
}

// margin returns the line break and the indentation before a member. Both are empty unless it starts a line.
func (m member) margin() (newline, indent string) {
	before := m.doc.text[:m.keyAt.start]
	line := strings.TrimRight(before, " \t")
	for _, newline := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(line, newline) {
			return newline, before[len(line):]
		}
	}
	return "", ""
}
