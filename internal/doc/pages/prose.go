package pages

import (
	"regexp"
	"strings"

	"github.com/viper/viper/internal/doc"
)

// paragraph is part of a docstring.
type paragraph struct {
	Text       string
	IsVerbatim bool // it keeps its lines and spaces
}

// itemStart matches the line that starts an item of a list, or a field such as ":param x:".
var itemStart = regexp.MustCompile(`^([-*+] |\d+[.)] |[:@]\w+)`)

// paragraphs cuts a docstring at blank lines and at the items of lists. What is indented, fenced with ``` or starts with >>>
// is verbatim.
func paragraphs(docstring string) (list []paragraph) {
	lines := strings.Split(doc.Printable(docstring), "\n")
	for len(lines) > 0 {
		first := lines[0]
		var count int
		switch {
		case isBlank(first):
			count = 1
		case isFence(first):
			count = runLength(lines, func(line string) bool { return !isFence(line) })
			list = append(list, verbatim(lines[1:count]))
			count = min(count+1, len(lines))
		case isIndented(first):
			count = runLength(lines, func(line string) bool { return isIndented(line) || isBlank(line) })
			list = append(list, verbatim(lines[:count]))
		case strings.HasPrefix(first, ">>>"):
			count = runLength(lines, func(line string) bool { return !isBlank(line) })
			list = append(list, verbatim(lines[:count]))
		default:
			isItem := itemStart.MatchString(first)
			count = runLength(lines, func(line string) bool { return !startsParagraph(line) && (isItem || !isIndented(line)) })
			list = append(list, paragraph{Text: strings.Join(lines[:count], "\n")})
		}
		lines = lines[count:]
	}
	return list
}

// runLength counts the first line, and those after it that continue it.
func runLength(lines []string, continues func(string) bool) int {
	count := 1
	for count < len(lines) && continues(lines[count]) {
		count++
	}
	return count
}

func verbatim(lines []string) paragraph {
	// Dedent takes no margin from the first line, so that is an empty one.
	return paragraph{doc.Dedent("\n" + strings.Join(lines, "\n")), true}
}

func startsParagraph(line string) bool {
	return isBlank(line) || isFence(line) || strings.HasPrefix(line, ">>>") || itemStart.MatchString(line)
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
func isFence(line string) bool { return strings.HasPrefix(line, "```") }
func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

// span is part of a paragraph.
type span struct {
	Text   string
	IsCode bool
}

var codeSpan = regexp.MustCompile("``([^`]+)``|`([^`]+)`")

// spans finds the code between backticks.
func spans(text string) (list []span) {
	at := 0
	for _, match := range codeSpan.FindAllStringIndex(text, -1) {
		list = append(list, span{Text: text[at:match[0]]}, span{strings.Trim(text[match[0]:match[1]], "`"), true})
		at = match[1]
	}
	return append(list, span{Text: text[at:]})
}
