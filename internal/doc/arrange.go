package doc

import "slices"

// This file arranges an entry as both the pages and the terminal show it.

// Block is the forms that one docstring describes.
type Block struct {
	Forms []*Form
	Doc   string
}

// Blocks groups the forms of an entry by their docstrings, so that each is shown once.
func (e *Entry) Blocks() (blocks []Block) {
	places := map[string]int{}
	for _, form := range e.Forms {
		if _, isPlaced := places[form.Doc]; !isPlaced {
			places[form.Doc] = len(blocks)
			blocks = append(blocks, Block{Doc: form.Doc})
		}
		block := &blocks[places[form.Doc]]
		block.Forms = append(block.Forms, form)
	}
	return blocks
}

// Section is the members of one sort, in the order of the source.
type Section struct {
	Title   string
	Entries []*Entry
}

const unnamedTitle = "Types in signatures"

var sectionOrder = []string{
	"Members", "Variants", "Types", "Fields", "Properties", "Methods", "Functions", "Constants", "Variables", "Modules", unnamedTitle,
}

var sectionTitles = map[Kind]string{
	Member: "Members", Field: "Fields", Property: "Properties", Method: "Methods", Function: "Functions", Constant: "Constants",
	Variable: "Variables", Module: "Modules",
}

// Sections sorts the members of an entry by their kinds.
func (e *Entry) Sections() (sections []Section) {
	byTitle := map[string][]*Entry{}
	for _, member := range e.Members {
		title := member.sectionTitle()
		byTitle[title] = append(byTitle[title], member)
	}
	for _, title := range sectionOrder {
		sections = append(sections, Section{title, byTitle[title]})
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return s.Entries == nil })
}

func (e *Entry) sectionTitle() string {
	switch {
	case e.Unnamed:
		return unnamedTitle
	case e.Parent.Kind == Renum && (e.Kind == Member || e.Kind == Class || e.Kind == Struct):
		return "Variants"
	case e.Kind.IsType():
		return "Types"
	}
	return sectionTitles[e.Kind]
}
