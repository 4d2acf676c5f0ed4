package syntax

import "slices"

var blockKeywords = []Kind{KwIf, KwFor, KwWhile, KwTry, KwWith, KwDef, KwClass}

// habit explains an unexpected token that comes from another language, or returns "".
func (p *parser) habit() string {
	before := p.spelled(p.tokens[max(p.index-1, 0)])
	here, startsLine := p.spelled(p.tok), p.startsLine(p.index)
	switch {
	case p.at(Bang):
		return "logical negation is written 'not'"
	case p.at(Arrow) && p.peek(1) == Ident && !p.spaced(1):
		return "'.' reaches a field through a pointer"
	case startsLine && (here == "//" || here == "/" && p.peek(1) == Star):
		return "a comment starts with '#'"
	case p.at(LBrace) && !startsLine && p.peek(p.skip(0)) == Newline:
		return "a block is a colon and indented lines"
	case p.index < 2 || startsLine:
	case (before == ":" || before == ";") && slices.Contains(blockKeywords, p.tok.Kind):
		return "a statement with a block starts a line of its own"
	case (before == "+" || before == "-") && p.spelled(p.tokens[p.index-2]) == before:
		return "write '" + before + "= 1': there is no '" + before + before + "'"
	}
	switch {
	case p.index == 0 || startsLine || !p.tok.Kind.startsOperand():
	case before == "print":
		return "print is a function: write print(...)"
	case p.at(Ident) && p.tokens[p.index-1].Kind == Ident && p.startsLine(p.index-1) &&
		(p.peek(1) == Equals || p.endsStatement(1)):
		return "a variable is declared as 'name: type = value', or just 'name = value'"
	case before == ")" && p.index >= 3 && p.tokens[p.index-2].Kind == Ident && p.tokens[p.index-3].Kind == LParen &&
		(p.index == 3 || p.tokens[p.index-4].Kind != Ident):
		return "a cast to a type that is not a pointer is written T(x)"
	}
	return ""
}

// startsLine reports whether the token with this index is the first of a logical line.
func (p *parser) startsLine(index int) bool {
	if index == 0 {
		return true
	}
	kind := p.tokens[index-1].Kind
	return kind == Newline || kind == Indent || kind == Dedent
}
