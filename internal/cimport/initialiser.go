package cimport

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file pairs the items of an initialiser with the parts of an object, and so finds the length of an array.
//
// C lets an initialiser leave out inner braces and jump about with designators, so counting commas is not enough.
// As a C compiler does, it keeps a path from the array down to the part that the next value is for.

// completed returns t, with the length that an initialiser gives it if it is an array that has none.
func (p *parser) completed(t *ctype, initialiser []token) *ctype {
	if t.kind != array || t.length != types.Flexible {
		return t
	}
	var length int64
	if err := p.within(initialiser, func(q *parser) { length = q.countElements(t) }); err != nil {
		return brokenBy(err)
	}
	return arrayOf(t.elem, length)
}

// step is an array or a record, and the index of one of its parts.
type step struct {
	whole *ctype
	index int64
}

// part returns the type of the element or member.
func (s step) part() *ctype {
	if s.whole.kind == array {
		return s.whole.elem
	}
	return s.whole.record.members[s.index]
}

// settle passes over unnamed bit-fields, which take no value, and reports whether the step is then at a part.
func (s *step) settle() bool {
	if s.whole.kind == array {
		return s.index < s.whole.length
	}
	fields := s.whole.record.shape.Fields
	for ; s.index < int64(len(fields)); s.index++ {
		if f := fields[s.index]; !f.BitField || f.Name != "_" {
			return true
		}
	}
	return false
}

// advance moves to the next part, and reports whether there is one. A union takes only one value.
func (s *step) advance() bool {
	s.index++
	isUnion := s.whole.kind == tagged && s.whole.record.keyword == "union"
	return !isUnion && s.settle()
}

func (p *parser) countElements(t *ctype) (length int64) {
	_, err := t.elem.shape()
	check(err)
	if p.peek() != "{" {
		return p.lengthOfValue(t, p.until())
	}
	p.items(t, func(path []step, item []token) {
		if path == nil {
			length = p.lengthOfValue(t, item)
		} else {
			length = max(length, path[0].index+1)
		}
	})
	return length
}

// items reads the braces that initialise an array or a record, and calls each with every item and the path to its
// part. The path is nil for text that fills the whole.
func (p *parser) items(t *ctype, each func(path []step, item []token)) {
	p.expect("{")
	path := []step{{whole: t}}
	hasRoom := path[0].settle()
	for isFirst := true; !p.accept("}"); isFirst = false {
		isDesignated := p.peek() == "[" || p.peek() == "."
		if isDesignated {
			path = p.designation(t)
			hasRoom = path[0].settle()
		}
		item := p.until(",")
		if len(item) == 0 || p.peek() == "" {
			p.fail("the elements of this array cannot be counted")
		}
		p.accept(",")
		if isFirst && !isDesignated && t.kind == array && isTextFor(t, item) {
			p.expect("}")
			each(nil, item)
			return
		}
		if !hasRoom && t.length != types.Flexible {
			p.fail("it has more values than %s holds", t)
		}
		path = p.descend(path, item)
		each(path, item)
		hasRoom = path[len(path)-1].advance()
		for !hasRoom && len(path) > 1 { // a part that is full gives way to the next one of its whole
			path = path[:len(path)-1]
			hasRoom = path[len(path)-1].advance()
		}
	}
}

// designation reads designators such as `[1 ... 3].name[0] =`, and returns the path to the last part that they name.
func (p *parser) designation(t *ctype) (path []step) {
	for p.peek() == "[" || p.peek() == "." {
		if p.accept(".") {
			members := pathToMember(t, p.name())
			if members == nil {
				p.fail("a designator names a member that is not there")
			}
			path = append(path, members...)
		} else {
			if t.kind != array {
				p.fail("a designator indexes something that is not an array")
			}
			path = append(path, step{t, p.lastIndex(p.group("[", "]"))})
		}
		t = path[len(path)-1].part()
	}
	p.accept("=") // which GNU C may leave out
	return path
}

// lastIndex evaluates an index, or the end of a range.
func (p *parser) lastIndex(tokens []token) int64 {
	dots := slices.IndexFunc(tokens, func(t token) bool { return t.Text == "..." })
	index, err := p.count(tokens[dots+1:])
	check(err)
	return index
}

// pathToMember leads to a member through any anonymous ones. It is nil if there is no such member.
func pathToMember(t *ctype, name string) []step {
	if t.kind != tagged {
		return nil
	}
	for i, f := range t.record.shape.Fields {
		here := step{t, int64(i)}
		if f.Name == name {
			return []step{here}
		}
		if !f.Embedded {
			continue
		}
		if rest := pathToMember(here.part(), name); rest != nil {
			return append([]step{here}, rest...)
		}
	}
	return nil
}

// descend supplies the braces that are left out: it goes down first parts until it reaches one that item fills.
func (p *parser) descend(path []step, item []token) []step {
	for {
		t := path[len(path)-1].part()
		if p.fills(item, t) {
			return path
		}
		first := step{whole: t}
		if t.kind == foreign || !first.settle() {
			p.fail("the elements of this array cannot be counted unless each has its braces")
		}
		path = append(path, first)
	}
}

// fills reports whether an item is the value of all of a t, and not only of its first part.
func (p *parser) fills(item []token, t *ctype) bool {
	switch {
	case item[0].Text == "{":
		return true
	case t.kind == array:
		return isTextFor(t, item)
	case t.kind == tagged, t.kind == foreign && t.record.alias == "vector":
		given := p.typeOfItem(item)
		return given.kind == t.kind && (t.kind == foreign || given.record == t.record)
	}
	return true
}

// typeOfItem is typeOf, but takes a compound literal's word for its type, whatever it holds.
func (p *parser) typeOfItem(item []token) *ctype {
	item = withoutParentheses(item)
	if len(item) > 0 && item[0].Text == "(" && item[len(item)-1].Text == "}" {
		inner := parser{tokens: item[1:]}
		return p.typeOf(inner.until())
	}
	return p.typeOf(item)
}

func withoutParentheses(item []token) []token {
	for len(item) > 2 && item[0].Text == "(" {
		inner := parser{tokens: item[1:]}
		if len(inner.until()) != len(item)-2 {
			break
		}
		item = item[1 : len(item)-1]
	}
	return item
}

// isTextFor reports whether an item is string literals, and the array t holds characters.
func isTextFor(t *ctype, item []token) bool {
	return t.elem.isInteger() && stringsOf(item) != nil
}

// stringsOf returns the string literals that an item consists of, or nil if it has anything else.
func stringsOf(item []token) (literals []token) {
	for _, word := range withoutParentheses(item) {
		switch {
		case strings.HasSuffix(word.Text, `"`):
			literals = append(literals, word)
		case word.Text != "u" && word.Text != "U": // the preprocessor takes these prefixes for names
			return nil
		}
	}
	return literals
}

// lengthOfValue returns the length of a string or a compound literal that initialises the array t.
func (p *parser) lengthOfValue(t *ctype, item []token) int64 {
	if !isTextFor(t, item) {
		given := p.typeOf(item)
		check(given.why)
		if given.kind != array || given.length == types.Flexible {
			p.fail("the elements of this array cannot be counted")
		}
		return given.length
	}
	length := 1 // for the zero at the end
	for _, literal := range stringsOf(item) {
		length += p.countUnits(literal, layout.Size(p.target, t.elem.basic))
	}
	return int64(length)
}

// countUnits returns how many characters of a size a string literal has: those of UTF-8, UTF-16 or UTF-32.
func (p *parser) countUnits(literal token, size int64) int {
	// Any escape but a universal name is one unit, whatever its value.
	literal.Text = escape.ReplaceAllStringFunc(literal.Text, func(s string) string {
		if s[1] == 'u' || s[1] == 'U' {
			return s
		}
		return "?"
	})
	var text string
	check(p.within([]token{literal}, func(q *parser) { _, text = q.unquote() }))
	switch size {
	case 1:
		return len(text)
	case 2:
		return len(utf16.Encode([]rune(text)))
	}
	return utf8.RuneCountInString(text)
}
