package repl

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// entryShape follows the lines of an entry, to tell where it ends. It scans each line once.
type entryShape struct {
	isBlock bool
	// isOpen says that the logical line goes on, and carried is what has opened it: brackets, and perhaps quotes.
	isOpen  bool
	carried string
	// isDecorator says that the last logical line at the margin is one.
	isDecorator bool
}

// The words that start a statement which may have further clauses, and those that start such a clause.
var (
	openers = []string{"if", "for", "while", "try", "cif"}
	clauses = []string{"elif", "else", "except", "finally", "celif", "celse"}
)

// token is one that has text.
type token struct {
	syntax.Token
	text, rest string // its own, and all from its start on
	isUnclosed bool
}

func scan(text string) []token {
	file := (&source.Set{}).Add("", text)
	all, _ := syntax.Scan(file, &diag.List{})
	var tokens []token
	for i, t := range all {
		if t.End > t.Start {
			rest := file.Text[t.Start-file.Base:]
			opens := t.Kind.Opens() || t.Kind == syntax.FStart
			tokens = append(tokens, token{t, rest[:t.End-t.Start], rest, opens && int(t.Match) == i})
		}
	}
	return tokens
}

func isAtMargin(line string) bool {
	return !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t")
}

// isEndedBy reports whether a line is the first of the next entry.
func (s *entryShape) isEndedBy(line string) bool {
	if !s.isBlock || s.isOpen || s.isDecorator || !isAtMargin(line) {
		return false
	}
	tokens := scan(line)
	return len(tokens) > 0 && !slices.Contains(clauses, tokens[0].text)
}

func (s *entryShape) add(line string) {
	tokens := scan(s.carried + line)
	if len(tokens) == 0 {
		s.isOpen = false
		return
	}
	if !s.isOpen && isAtMargin(line) {
		s.isDecorator = tokens[0].Kind == syntax.At
		s.isBlock = s.isBlock || s.isDecorator || slices.Contains(openers, tokens[0].text)
	}
	s.carried, s.isOpen = unfinishedPart(tokens)
	if !s.isOpen && tokens[len(tokens)-1].Kind == syntax.Colon {
		s.isBlock = true
	}
}

// unfinishedPart returns text that has open all that some tokens leave open, and whether their line goes on.
func unfinishedPart(tokens []token) (carried string, isOpen bool) {
	for _, t := range tokens {
		quotes := strings.TrimLeft(t.text, "bBfFrRuUL")
		isLong := strings.HasPrefix(quotes, `"""`) || strings.HasPrefix(quotes, `'''`)
		isString := t.Kind == syntax.Illegal && strings.IndexAny(quotes, `"'`) == 0
		isContinued := strings.HasSuffix(strings.TrimRight(t.rest, "\r\n"), `\`)
		switch {
		case t.Kind == syntax.FStart && t.isUnclosed && (isLong || isContinued):
			return carried + t.rest, true
		case isString && isLong:
			return carried + quotes[:3] + "\n", true
		case isString && isContinued:
			return carried + quotes[:1] + "\\\n", true
		case t.Kind == syntax.Illegal && t.text == `\` && isContinued:
			return carried, true
		case t.Kind == syntax.Illegal, t.Kind == syntax.FStart && t.isUnclosed:
			return "", false // no further line can mend it
		case t.isUnclosed:
			carried += t.text
		}
	}
	return carried, carried != ""
}
