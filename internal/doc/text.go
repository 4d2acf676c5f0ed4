package doc

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/layoutview"
)

// textWidth is the most columns that a signature takes on a terminal before it is wrapped.
const textWidth = 100

// Text describes an entry for a terminal, with a line or two for each of its members. Layout may be nil.
func (x *Index) Text(e *Entry, layout *layoutview.Public) string {
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, strings.TrimRight(part, "\n"))
		}
	}
	heading := fmt.Sprintf("%s (%s)", e.Title(), e.Kind)
	if e.SameAs != nil {
		heading += ", the same as " + e.SameAs.Title()
		e = e.SameAs
	}
	add(heading)
	for _, block := range e.Blocks() {
		add(blockText(block))
	}
	if layout != nil {
		add("Layout:\n" + indented(layout.Table(), "  "))
	}
	for _, section := range e.Sections() {
		add(section.Title + ":\n" + indented(membersText(section.Entries), "  "))
	}
	if e.Kind != Field && e.Kind != Property {
		for _, inheritance := range x.Inherited(e) {
			add("From " + inheritance.From.Title() + ":\n" + indented(namesText(inheritance.Members), "  "))
		}
	}
	return Printable(strings.Join(parts, "\n\n")) + "\n"
}

// Headers returns the decorators and signatures of some forms, with their conditions as comments.
func Headers(forms []*Form) string {
	var lines []string
	for _, form := range forms {
		lines = append(lines, form.Code(textWidth).String()+conditionComment(form))
	}
	return strings.Join(lines, "\n")
}

func blockText(block Block) string {
	headers := Headers(block.Forms)
	if headers == "" { // a plain module
		return block.Doc
	}
	return headers + "\n" + indented(block.Doc, "    ")
}

func membersText(members []*Entry) string {
	var lines []string
	for _, member := range members {
		for _, form := range member.Forms {
			lines = append(lines, formLine(form))
		}
		if summary := member.Summary(); summary != "" {
			lines = append(lines, "    "+summary)
		}
	}
	return strings.Join(lines, "\n")
}

// formLine returns a form on one line.
func formLine(form *Form) string {
	var words []string
	for _, decorator := range form.Decorators {
		words = append(words, decorator.String())
	}
	return strings.Join(append(words, form.Signature.Line().String()), " ") + conditionComment(form)
}

func conditionComment(form *Form) string {
	if form.Condition == "" {
		return ""
	}
	return "  # if " + form.Condition
}

// namesText fills lines with the names of entries.
func namesText(entries []*Entry) string {
	lines := []string{""}
	for _, e := range entries {
		if len(lines[len(lines)-1])+len(e.Name) > textWidth {
			lines = append(lines, "")
		}
		last := &lines[len(lines)-1]
		*last = strings.TrimPrefix(*last+" "+e.Name, " ")
	}
	return strings.Join(lines, "\n")
}

func indented(text, margin string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			out.WriteString(margin)
		}
		out.WriteString(line)
	}
	return out.String()
}

var (
	paragraphEnd = regexp.MustCompile(`\n\s*\n`)
	sentenceEnd  = regexp.MustCompile("[.!?] [A-Z`]")
)

// Summary returns the first sentence of an entry's docstring.
func (e *Entry) Summary() string {
	const longest = 200
	paragraph := paragraphEnd.Split(e.Doc(), 2)[0]
	text := strings.Join(strings.Fields(paragraph), " ")
	if end := sentenceEnd.FindStringIndex(text); end != nil {
		text = text[:end[0]+1]
	}
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// Printable spells out the characters that would command a terminal or reorder text, and replaces bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			fmt.Fprintf(&out, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
