// Package syntax scans and parses Viper source. One tree serves the compiler, the formatter and the server.
package syntax

import (
	"math/big"

	"github.com/viper/viper/internal/source"
)

// Node is any part of the tree.
type Node interface{ Range() source.Span }

// Expr is an expression, a type or a pattern: they share one grammar.
type Expr interface {
	Node
	expr()
}

// Stmt is a statement or a declaration.
type Stmt interface {
	Node
	stmt()
}

// ExprNode is embedded in every expression.
type ExprNode struct{ source.Span }

// StmtNode is embedded in every statement.
type StmtNode struct{ source.Span }

func (ExprNode) expr() {}
func (StmtNode) stmt() {}

// File is a parsed source file.
type File struct {
	Source   *source.File
	Body     []Stmt
	Comments []source.Span
}

// Expressions. Operators are held as they are spelled.
type (
	// BadExpr stands for text that has been reported as a syntax error.
	BadExpr struct{ ExprNode }
	// Name is an identifier.
	Name struct {
		ExprNode
		ID string
	}
	// IntLit is an integer.
	IntLit struct {
		ExprNode
		Value *big.Int
	}
	// FloatLit is a floating-point number.
	FloatLit struct {
		ExprNode
		Value float64
	}
	// StringLit is one or more adjacent string literals, decoded.
	StringLit struct {
		ExprNode
		Value string
		Bytes bool // b"…"
	}
	// WideLit is a StringLit of which some part is written L"…", and so is stored as UTF-16.
	WideLit struct {
		ExprNode
		Value string
	}
	// Keyword is True, False, None or "...".
	Keyword struct {
		ExprNode
		Word string
	}
	// FString is adjacent string literals of which one at least is an f-string.
	FString struct {
		ExprNode
		Parts []FPart
	}
	// Paren is (X).
	Paren struct {
		ExprNode
		X Expr
	}
	// Unary is one of - + ~ not await * & before X. The star also spreads an argument.
	Unary struct {
		ExprNode
		Op string
		X  Expr
	}
	// Binary is an arithmetic or bitwise operator, "and" or "or". The cast T*(x) parses as a product.
	Binary struct {
		ExprNode
		Op   string
		X, Y Expr
	}
	// Compare is a chain of == != < <= > >= "in" "not in" "is" "is not".
	Compare struct {
		ExprNode
		Ops      []string
		Operands []Expr
	}
	// Conditional is Then if Cond else Else.
	Conditional struct {
		ExprNode
		Cond, Then, Else Expr
	}
	// Call is Fun(Args). The cast (T*)(x) parses as a call of a Paren.
	Call struct {
		ExprNode
		Fun  Expr
		Args []Arg
	}
	// Index is X[Args].
	Index struct {
		ExprNode
		X    Expr
		Args []Expr
	}
	// Slice is Low:High:Step inside an Index. Any part may be nil.
	Slice struct {
		ExprNode
		Low, High, Step Expr
	}
	// Attr is X.Name. In unfinished code the name is empty.
	Attr struct {
		ExprNode
		X    Expr
		Name *Name
	}
	// Tuple is a, b. Its span includes its own parentheses, and no Paren wraps it.
	Tuple struct {
		ExprNode
		Items []Expr
	}
	// List is [a, b].
	List struct {
		ExprNode
		Items []Expr
	}
	// Set is {a, b}.
	Set struct {
		ExprNode
		Items []Expr
	}
	// Dict is {k: v} or {}.
	Dict struct {
		ExprNode
		Keys, Values []Expr
	}
	// Comprehension is a "list", "set" or "dict" comprehension, or a "generator" expression.
	Comprehension struct {
		ExprNode
		Kind      string
		Key, Item Expr // Key is nil except in a dict
		Clauses   []Clause
	}
	// Lambda is lambda Params: Body.
	Lambda struct {
		ExprNode
		Params []*Param
		Body   Expr
	}
	// Walrus is Name := Value.
	Walrus struct {
		ExprNode
		Name  *Name
		Value Expr
	}
	// PointerType is X*.
	PointerType struct {
		ExprNode
		X Expr
	}
	// ArrayType is [Len]Elem; Len may be nil. Pointer stars belong to Elem.
	ArrayType struct {
		ExprNode
		Len, Elem Expr
	}
	// Qualified is const, volatile, bigend or littlend before X. It binds tighter than a pointer star.
	Qualified struct {
		ExprNode
		Word string
		X    Expr
	}
	// Attributed is __attribute__(Attrs) X, where X is the whole rest of the type.
	Attributed struct {
		ExprNode
		Attrs []Expr
		X     Expr
	}
	// Cast is (Type)X, where Type is a PointerType and X, a unary expression, does not start with "(".
	Cast struct {
		ExprNode
		Type, X Expr
	}
	// New is new [memgr(Allocator)] [Words] X, where X is a type or a call of one.
	New struct {
		ExprNode
		Words     []*Name // heap, stack, hlife, slife
		Allocator Expr
		X         Expr
	}
	// Comptime is comptime X, where X is a unary expression.
	Comptime struct {
		ExprNode
		X Expr
	}
	// AsPattern is X as Name, in a case.
	AsPattern struct {
		ExprNode
		X    Expr
		Name *Name
	}
)

// FPart is literal text when X is nil, and otherwise {X!Conversion:Spec}.
// The parser turns {x=} into text followed by the field.
type FPart struct {
	Text       string
	X          Expr
	Conversion byte // 0, 'r', 's' or 'a'
	Spec       []FPart
}

// Arg is an argument. Name is nil unless it is given by keyword.
type Arg struct {
	Name  *Name
	Value Expr
}

// Clause is for Target in Iter, with the conditions that follow it.
type Clause struct {
	Target, Iter Expr
	Ifs          []Expr
	Async        bool
}

// Param is a parameter of a function, a lambda or a module.
type Param struct {
	source.Span
	Name          *Name // nil for C's "..."
	Type, Default Expr
	Move          bool
	Variadic      bool // *args or ...
	Keywords      bool // **kwargs, which can only be passed on
	KeywordOnly   bool // after * or *args
}

// TypeParam is T, T: Bound or N: int.
type TypeParam struct {
	Name  *Name
	Bound Expr
}

// Statements.
type (
	// BadStmt stands for text that has been reported as a syntax error.
	BadStmt struct{ StmtNode }
	// ExprStmt is an expression alone, docstrings and an enum's "A, B" included.
	ExprStmt struct {
		StmtNode
		X Expr
	}
	// Assign is Targets[0] = Targets[1] = … = Value.
	Assign struct {
		StmtNode
		Prefixes []*Name
		Targets  []Expr
		Value    Expr
	}
	// AnnAssign is Target: Type, with an optional value.
	AnnAssign struct {
		StmtNode
		Decorators          []Expr
		Prefixes            []*Name // export, extern, static
		Target, Type, Value Expr
		Rules               FieldRules // set by package python
	}
	// AugAssign is Target Op= Value. Op lacks the equals sign.
	AugAssign struct {
		StmtNode
		Op            string
		Target, Value Expr
	}
	// Jump is pass, continue, fallthrough, break, "break for" or "break while".
	Jump struct {
		StmtNode
		Word string
	}
	// Return is return, with an optional value.
	Return struct {
		StmtNode
		Value Expr
	}
	// Yield is yield with an optional value, or yield from.
	Yield struct {
		StmtNode
		Value Expr
		From  bool
	}
	// Raise is raise [Value [from Cause]].
	Raise struct {
		StmtNode
		Value, Cause Expr
	}
	// Assert is assert Cond[, Message].
	Assert struct {
		StmtNode
		Cond, Message Expr
	}
	// Del is del Targets.
	Del struct {
		StmtNode
		Targets []Expr
	}
	// Scope is global or nonlocal.
	Scope struct {
		StmtNode
		Word  string
		Names []*Name
	}
	// Defer is defer Stmt, or defer with a block.
	Defer struct {
		StmtNode
		Body []Stmt
	}
	// If is if/elif/else or, when Comptime, cif/celif/celse.
	If struct {
		StmtNode
		Comptime bool
		Arms     []Arm
		Else     []Stmt
	}
	// While is a while loop.
	While struct {
		StmtNode
		Cond       Expr
		Body, Else []Stmt
	}
	// For is a for loop, or comptime for.
	For struct {
		StmtNode
		Comptime, Async bool
		Target, Iter    Expr
		Body, Else      []Stmt
	}
	// Match is match or switch.
	Match struct {
		StmtNode
		Switch  bool
		Subject Expr
		Cases   []*Case
	}
	// Try is try/except/else/finally.
	Try struct {
		StmtNode
		Body          []Stmt
		Handlers      []*Handler
		Else, Finally []Stmt
	}
	// With is a with statement.
	With struct {
		StmtNode
		Async bool
		Items []WithItem
		Body  []Stmt
	}
	// Import is import a.b as x, ….
	Import struct {
		StmtNode
		Items []ImportItem
	}
	// FromImport is from a.b import x as y, … or *.
	FromImport struct {
		StmtNode
		Dots  int // leading dots of a relative import
		Path  []*Name
		Items []ImportItem // each path has one name
		Star  bool
	}
	// CImport is cimport "header" as Alias link "library", ….
	CImport struct {
		StmtNode
		Header    *StringLit
		Alias     *Name
		Libraries []*StringLit
	}
	// FuncDecl is a function. "define F(x)" is one with the prefix define.
	FuncDecl struct {
		StmtNode
		Decorators []Expr
		Prefixes   []*Name // export, extern, static, inline, virtual, novirtual, comptime, define
		Name       *Name
		TypeParams []TypeParam
		Params     []*Param
		Result     Expr
		Body       []Stmt // nil when the declaration has no colon
		Inferred   bool   // set by package python: its result is that of its body
		Broken     bool   // the header has a syntax error, so Params may be incomplete; Result is a BadExpr
	}
	// TypeDecl is a "class", "struct", "union", "enum", "renum" or "interface".
	TypeDecl struct {
		StmtNode
		Decorators []Expr
		Prefixes   []*Name // virtual, novirtual, shared, static, export
		Keyword    string
		KeywordAt  source.Pos

		Name       *Name
		TypeParams []TypeParam
		Bases      []Expr
		Body       []Stmt
		Traits     []string // set by package python: the classes of std/_traits.vp whose methods it borrows
		Enclosing  string   // set by package python: what a dataclass prints before its name, such as "Outer."
	}
	// Typedef is typedef Name = Type.
	Typedef struct {
		StmtNode
		Name *Name
		Type Expr
	}
	// Define is define Name[: Type] = Value.
	Define struct {
		StmtNode
		Name        *Name
		Type, Value Expr
	}
	// ModuleDecl is module Name[TypeParams](Params) extends Extends.
	ModuleDecl struct {
		StmtNode
		Name       *Name
		TypeParams []TypeParam
		Params     []*Param
		Extends    Expr
	}
)

// FieldRules is what a dataclass or a named tuple says of a field, beyond its type.
type FieldRules struct {
	Required bool // a constructor's call must give it, unless it has a default
	Frozen   bool
	Omitted  []string // what leaves it out: "init", "place" (for a keyword-only one), "repr", "compare" or "hash"
}

// Arm is one condition of an If, and its block.
type Arm struct {
	source.Span
	Cond Expr
	Body []Stmt
}

// Case is one case of a Match. Pattern is nil for default, and alternatives are a Binary "|".
type Case struct {
	source.Span
	Pattern, Guard Expr
	Body           []Stmt
}

// Handler is except [Type [as Name]].
type Handler struct {
	source.Span
	Type Expr
	Name *Name
	Body []Stmt
}

// WithItem is X [as Target].
type WithItem struct{ X, Target Expr }

// ImportItem is a dotted path and an optional alias.
type ImportItem struct {
	Path  []*Name
	Alias *Name
}

// IDs returns the identifiers of some names, such as the parts of a dotted path.
func IDs(names []*Name) []string {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = name.ID
	}
	return ids
}

// Docstring returns the text that a block starts with, if it does.
func Docstring(body []Stmt) (string, bool) {
	if len(body) > 0 {
		if s, ok := body[0].(*ExprStmt); ok {
			if text, ok := s.X.(*StringLit); ok && !text.Bytes {
				return text.Value, true
			}
		}
	}
	return "", false
}

// Unparen returns x without the parentheses around it.
func Unparen(x Expr) Expr {
	for {
		paren, ok := x.(*Paren)
		if !ok {
			return x
		}
		x = paren.X
	}
}
