package format

import (
	"sort"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// leaf is a token as it will be printed. A whole f-string is one leaf.
type leaf struct {
	source.Span
	text     string
	notes    *notes
	reach    int32 // the distance to the bracket that closes this one, or 0
	operand  int32 // the length of the statement's operand that starts here, which may be put in parentheses, or 0
	kind     syntax.Kind
	priority priority // of a line break before this leaf
	role     role
}

// notes are the comments around a leaf.
type notes struct {
	above []source.Span // on lines of their own
	after string
}

// role is a set of facts about a leaf that only the tree can tell.
type role uint16

const (
	tight      role = 1 << iota // no space comes before it
	loose                       // a colon with a space before it
	inert                       // a comma that separates no items of the brackets around it
	collection                  // a bracket whose items take a line each, if they do not fit on its own
	parameters                  // the bracket at which a declaration is split
	single                      // a bracket whose one item needs its comma
	redundant                   // a parenthesis that is left out
	opened                      // a bracket that is split even if it fits
	startsBody                  // the first leaf of a block
	declares                    // the first leaf of a function or a type that has a block
	docstring
	fragile // starts a statement that would mean something else at the start of a line
)

// priority orders the places where a line may break. The highest goes first.
type priority uint8

const (
	noBreak priority = iota
	dotBreak
	powerBreak
	productBreak
	sumBreak
	shiftBreak
	ampBreak
	caretBreak
	pipeBreak
	compareBreak
	stringBreak
	andBreak
	orBreak
	conditionalBreak
	commaBreak
	clauseBreak
)

func (l *leaf) is(r role) bool     { return l.role&r != 0 }
func (l *leaf) commentAbove() bool { return l.notes != nil && len(l.notes.above) > 0 }
func (l *leaf) commentAfter() bool { return l.notes != nil && l.notes.after != "" }

func (l *leaf) annotate() *notes {
	if l.notes == nil {
		l.notes = &notes{}
	}
	return l.notes
}

// document is a file's leaves. Newline, Indent, Dedent and EOF are among them, and are empty.
type document struct {
	text   string
	base   source.Pos
	leaves []leaf
	values map[string]bool // the names that the file binds to something other than a type
}

func newDocument(tree *syntax.File) *document {
	tokens, comments := syntax.Scan(tree.Source, &diag.List{})
	d := &document{text: tree.Source.Text, base: tree.Source.Base, leaves: make([]leaf, 0, len(tokens))}
	for i := 0; i < len(tokens); i++ {
		l := leaf{Span: tokens[i].Span, kind: tokens[i].Kind}
		if l.kind == syntax.FStart {
			i = int(tokens[i].Match)
			l.kind, l.End = syntax.String, tokens[i].End
		}
		l.text = spell(l.kind, d.slice(l.Start, l.End))
		d.leaves = append(d.leaves, l)
	}
	matchBrackets(d.leaves)
	d.attach(comments)
	return d
}

func (d *document) slice(start, end source.Pos) string { return d.text[start-d.base : end-d.base] }

// at returns the index of the leaf that holds pos, or else of the first one after it.
func (d *document) at(pos source.Pos) int {
	return sort.Search(len(d.leaves)-1, func(i int) bool { return d.leaves[i].End > pos })
}

// next returns the index of the leaf after leaf i, or after the bracket that closes it.
func next(leaves []leaf, i int) int { return i + int(leaves[i].reach) + 1 }

func matchBrackets(leaves []leaf) {
	var open []int
	for i := range leaves {
		if kind := leaves[i].kind; kind.Opens() {
			open = append(open, i)
		} else if kind.Closes() {
			opener := open[len(open)-1]
			leaves[opener].reach, open = int32(i-opener), open[:len(open)-1]
		}
	}
}

// attach gives each comment to the leaf that it follows on its line, or else to the next leaf.
// One that ends a statement goes to the Newline.
func (d *document) attach(comments []source.Span) {
	for _, comment := range comments {
		i := d.at(comment.Start)
		if l := &d.leaves[i]; l.Start < comment.Start && comment.Start < l.End {
			continue // inside an f-string
		}
		if strings.TrimLeft(d.lineBefore(comment.Start), " \t\f") == "" {
			above := &d.leaves[i].annotate().above
			*above = append(*above, comment)
			continue
		}
		owner := i - 1
		for d.leaves[owner].kind == syntax.Indent || d.leaves[owner].kind == syntax.Dedent {
			owner--
		}
		if l := &d.leaves[i]; l.kind == syntax.Comma && d.leaves[owner].kind != syntax.Newline && !d.commentFollows(l) {
			owner = i
		}
		d.leaves[owner].annotate().after = d.comment(comment)
	}
}

// commentFollows reports whether a comment lies beside l, or between it and the line of the leaf before.
func (d *document) commentFollows(l *leaf) bool {
	i := d.at(l.Start)
	return strings.Count(d.slice(d.leaves[i-1].End, d.leaves[i+1].Start), "#") > 1
}

// lineBefore returns the text from the start of the line to pos.
func (d *document) lineBefore(pos source.Pos) string {
	before := d.text[:pos-d.base]
	return before[strings.LastIndexAny(before, "\r\n")+1:]
}

// comment returns a comment's text, with a space after the sign unless it is a marker such as #! or ###.
func (d *document) comment(span source.Span) string {
	text := strings.TrimRightFunc(d.slice(span.Start, span.End), unicode.IsSpace)
	if len(text) > 1 && !strings.Contains(" !:#'", text[1:2]) {
		return "# " + text[1:]
	}
	return text
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// spell returns the usual spelling of a token.
func spell(kind syntax.Kind, text string) string {
	switch kind {
	case syntax.Int, syntax.Float:
		if len(text) > 2 && text[1]|0x20 == 'x' {
			return "0x" + strings.ToUpper(text[2:])
		}
		return strings.ToLower(text)
	case syntax.String:
		start := strings.IndexAny(text, `"'`)
		prefix, quoted := strings.TrimPrefix(strings.ToLower(text[:start]), "u"), text[start:]
		prefix = strings.ReplaceAll(prefix, "l", "L") // as C has it, and not like a 1
		if strings.Contains(quoted, "\r") {
			quoted = lineEndings.Replace(quoted)
		}
		if !strings.Contains(quoted, `"`) {
			quotes := `"`
			if strings.HasPrefix(quoted, "'''") {
				quotes = `"""`
			}
			quoted = quotes + quoted[len(quotes):len(quoted)-len(quotes)] + quotes
		}
		return prefix + quoted
	}
	return text
}
