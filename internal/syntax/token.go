package syntax

import "github.com/viper/viper/internal/source"

// Kind classifies a token. Soft keywords are Ident.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Illegal      // text that the scanner has reported
	Newline      // ends a logical line; like Indent and Dedent, it is empty and sits at the end of the token before
	Indent
	Dedent

	Ident
	Int
	Float
	String
	FStart // an f-string's prefix and opening quotes
	FText
	FEnd

	LParen
	LBracket
	LBrace
	RParen
	RBracket
	RBrace
	Comma
	Colon
	Semicolon
	Dot
	Ellipsis
	Arrow
	Bang
	Equals
	ColonEquals
	OpEquals // += and its kin
	Relation // == != < <= > >=
	Pipe
	Caret
	Amp
	Shift
	Sign  // + -
	Slash // / // %
	At
	Star
	StarStar
	Tilde

	Constant // True, False, None
	KwAnd
	KwAs
	KwAsync
	KwAwait
	KwElse
	KwFor
	KwFrom
	KwIf
	KwIn
	KwIs
	KwLambda
	KwNot
	KwOr
	KwYield

	// The keywords from here on never stand inside brackets.

	KwAssert
	KwBreak
	KwClass
	KwDef
	KwDel
	KwElif
	KwExcept
	KwFinally
	KwImport
	KwJump // pass, continue
	KwRaise
	KwReturn
	KwScope // global, nonlocal
	KwTry
	KwWhile
	KwWith
)

// Token is one lexeme.
type Token struct {
	source.Span
	// Match is the index of the token that closes a bracket or an f-string, and for others the token's own index.
	Match int32
	Kind  Kind
	// faulty marks a Newline whose line has a lexical error.
	faulty bool
}

// IsKeyword reports whether k is a reserved word.
func (k Kind) IsKeyword() bool { return k >= Constant }

// Opens reports whether k is an opening bracket.
func (k Kind) Opens() bool { return LParen <= k && k <= LBrace }

// Closes reports whether k is a closing bracket.
func (k Kind) Closes() bool { return RParen <= k && k <= RBrace }

func (k Kind) closer() Kind { return k + RParen - LParen }

func (k Kind) statementOnly() bool { return k >= KwAssert }

// wordKind returns the kind of a keyword, or Ident. A switch is several times faster than a map.
func wordKind(word string) Kind {
	switch word {
	case "True", "False", "None":
		return Constant
	case "and":
		return KwAnd
	case "as":
		return KwAs
	case "assert":
		return KwAssert
	case "async":
		return KwAsync
	case "await":
		return KwAwait
	case "break":
		return KwBreak
	case "class":
		return KwClass
	case "def":
		return KwDef
	case "del":
		return KwDel
	case "elif":
		return KwElif
	case "else":
		return KwElse
	case "except":
		return KwExcept
	case "finally":
		return KwFinally
	case "for":
		return KwFor
	case "from":
		return KwFrom
	case "global", "nonlocal":
		return KwScope
	case "if":
		return KwIf
	case "import":
		return KwImport
	case "in":
		return KwIn
	case "is":
		return KwIs
	case "lambda":
		return KwLambda
	case "not":
		return KwNot
	case "or":
		return KwOr
	case "pass", "continue":
		return KwJump
	case "raise":
		return KwRaise
	case "return":
		return KwReturn
	case "try":
		return KwTry
	case "while":
		return KwWhile
	case "with":
		return KwWith
	case "yield":
		return KwYield
	}
	return Ident
}

// spelling is the text of the kinds that the parser asks for by name.
var spelling = map[Kind]string{
	LParen: "(", RParen: ")", RBracket: "]", RBrace: "}", Colon: ":", Equals: "=",
	KwElse: "else", KwIn: "in", KwImport: "import",
}
