package doc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// maxValue is the most bytes of a default or a value that a signature shows.
const maxValue = 160

// signer writes the header of one declaration.
type signer struct {
	*Index
	site *site
	code Code
}

// form describes a declaration under its public name. A function that stands for a method shows its receiver as self.
func (x *Index) form(d *site, name string, isSupplied bool) *Form {
	s := &signer{Index: x, site: d}
	form := &Form{Doc: d.doc, Declared: d.name.Span}
	for _, decorator := range d.decorators() {
		if s.showsDecorator(decorator) {
			s.text("@")
			s.expr(decorator)
			form.Decorators = append(form.Decorators, s.take())
		}
	}
	for _, prefix := range d.prefixes() {
		if s.showsPrefix(prefix.ID) {
			s.keyword(prefix.ID)
		}
	}
	switch n := d.node.(type) {
	case *syntax.FuncDecl:
		form.Signature = s.function(n, name, isSupplied)
		return form
	case *syntax.TypeDecl:
		s.typeHeader(n, name)
	case *syntax.Typedef:
		s.keyword("typedef")
		s.variable(name, nil, n.Type)
	case *syntax.Define:
		s.keyword("define")
		s.variable(name, n.Type, n.Value)
	case *syntax.AnnAssign:
		s.variable(name, n.Type, shownValue(n.Target, n.Value))
	case *syntax.Assign:
		s.variable(name, nil, shownValue(n.Targets[0], n.Value))
	default:
		s.variable(name, nil, nil)
	}
	form.Signature.Head = s.take()
	return form
}

// moduleSignature writes the statement that gives a module its parameters.
func (x *Index) moduleSignature(f *file) Signature {
	header := f.header
	s := &signer{Index: x, site: &site{name: header.Name, node: header, scope: f.top}}
	s.keyword("module")
	s.name(header.Name.ID)
	s.typeParams(header.TypeParams)
	signature := s.params(header.Params)
	if header.Extends != nil {
		s.text(" ")
		s.keyword("extends")
		s.expr(header.Extends)
	}
	signature.Tail = s.take()
	return signature
}

// showsDecorator leaves out the marks that the library has for the compiler.
func (s *signer) showsDecorator(decorator syntax.Expr) bool {
	if !s.site.scope.file.Library {
		return true
	}
	switch decorator := decorator.(type) {
	case *syntax.Name:
		return slices.Contains([]string{"property", "staticmethod", "classmethod", "noreturn"}, decorator.ID)
	case *syntax.Attr: // x.setter
		return true
	}
	return false
}

func (s *signer) showsPrefix(word string) bool {
	isTuning := word == "inline" || word == "novirtual" || word == "static"
	return !isTuning || !s.site.scope.file.Library
}

// shownValue leaves out a value that is not the variable's alone, or that only __init__ gives a meaning to.
func shownValue(target, value syntax.Expr) syntax.Expr {
	if _, isName := target.(*syntax.Name); isName {
		return value
	}
	return nil
}

func (s *signer) function(f *syntax.FuncDecl, name string, isSupplied bool) Signature {
	if !s.site.hasPrefix("define") {
		s.keyword("def")
	}
	s.name(name)
	s.typeParams(f.TypeParams)
	signature := s.params(f.Params)
	if isSupplied && len(f.Params) > 0 {
		signature.Params[0][0].Text = "self"
	}
	if f.Result != nil && !f.Broken {
		s.text(" -> ")
		s.result(f)
	}
	signature.Tail = s.take()
	return signature
}

// result links "auto" to the type that the function makes, where its first return says so.
func (s *signer) result(f *syntax.FuncDecl) {
	if name, isName := f.Result.(*syntax.Name); !isName || name.ID != "auto" {
		s.annotation(f.Result)
		return
	}
	piece := Piece{Text: "auto"}
	for stmt := range resolve.Statements(f.Body) {
		if first, isReturn := stmt.(*syntax.Return); isReturn {
			if call, isCall := first.Value.(*syntax.Call); isCall {
				piece.meaning = s.typeNamed(call.Fun, s.site)
			}
			break
		}
	}
	s.code = append(s.code, piece)
}

// params ends the head of a signature, and starts its tail.
func (s *signer) params(list []*syntax.Param) Signature {
	s.text("(")
	signature := Signature{Head: s.take()}
	hasStar := false
	for _, p := range list {
		if p.KeywordOnly && !hasStar {
			signature.Params = append(signature.Params, Code{{Text: "*"}})
		}
		hasStar = hasStar || p.KeywordOnly || p.Variadic
		s.param(p)
		signature.Params = append(signature.Params, s.take())
	}
	s.text(")")
	return signature
}

func (s *signer) param(p *syntax.Param) {
	switch {
	case p.Name == nil:
		s.text("...")
		return
	case p.Keywords:
		s.text("**")
	case p.Variadic:
		s.text("*")
	case p.Move:
		s.keyword("move")
	}
	s.text(p.Name.ID)
	equals := "="
	if p.Type != nil {
		equals = " = "
		s.text(": ")
		s.annotation(p.Type)
	}
	if p.Default != nil {
		s.text(equals)
		s.value(p.Default)
	}
}

func (s *signer) typeHeader(t *syntax.TypeDecl, name string) {
	if s.site.scope.file == s.provided {
		s.keyword(string(providedKind(t.Name.ID)))
	} else {
		s.keyword(t.Keyword)
	}
	s.name(name)
	s.typeParams(t.TypeParams)
	s.list("(", len(t.Bases), ")", func(i int) { s.annotation(t.Bases[i]) })
}

func (s *signer) typeParams(list []syntax.TypeParam) {
	s.list("[", len(list), "]", func(i int) {
		s.text(list[i].Name.ID)
		if list[i].Bound != nil {
			s.text(": ")
			s.annotation(list[i].Bound)
		}
	})
}

// list writes items between brackets, or nothing if there are none.
func (s *signer) list(opener string, count int, closer string, item func(int)) {
	for i := range count {
		s.text(opener)
		item(i)
		opener = ", "
	}
	if count > 0 {
		s.text(closer)
	}
}

func (s *signer) variable(name string, annotation, value syntax.Expr) {
	s.name(name)
	if annotation != nil {
		s.text(": ")
		s.annotation(annotation)
	}
	if value != nil {
		s.text(" = ")
		s.value(value)
	}
}

// value writes an expression, or the start of a long one.
func (s *signer) value(expr syntax.Expr) {
	start := len(s.code)
	s.expr(expr)
	room := maxValue
	for i := start; i < len(s.code); i++ {
		text := s.code[i].Text
		if len(text) > room {
			s.code[i] = Piece{Text: strings.ToValidUTF8(text[:room], "") + "…", Role: s.code[i].Role}
			s.code = s.code[:i+1]
			return
		}
		room -= len(text)
	}
}

func (s *signer) annotation(expr syntax.Expr) { s.write(expr, true) }
func (s *signer) expr(expr syntax.Expr)       { s.write(expr, false) }

// write copies an expression from the source, onto one line. In an annotation, a string may name a type.
func (s *signer) write(expr syntax.Expr, isAnnotation bool) {
	if _, isBad := expr.(*syntax.BadExpr); isBad {
		s.text("…")
		return
	}
	f := s.site.scope.file
	at := expr.Range().Start
	for _, leaf := range leavesOf(expr) {
		s.text(f.between(at, leaf.Range().Start))
		at = leaf.Range().End
		piece := Piece{Text: escapedLineEnds.Replace(f.text(leaf.Range())), Role: Literal}
		switch leaf := leaf.(type) {
		case *syntax.Name, *syntax.Attr:
			piece = Piece{Text: f.between(leaf.Range().Start, at), meaning: s.meaningOf(leaf, s.site).first()}
		case *syntax.StringLit:
			if isAnnotation {
				piece.meaning = s.lookup(leaf.Value, s.site).first()
			}
		}
		s.code = append(s.code, piece)
	}
	s.text(f.between(at, expr.Range().End))
}

// leavesOf lists the literals and the dotted names in an expression, in order.
func leavesOf(expr syntax.Expr) (leaves []syntax.Expr) {
	syntax.Inspect(expr, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name, *syntax.Attr:
			if !isDottedName(n) {
				return true
			}
			leaves = append(leaves, n.(syntax.Expr))
			return false
		case *syntax.StringLit, *syntax.WideLit, *syntax.FString, *syntax.IntLit, *syntax.FloatLit, *syntax.Keyword:
			leaves = append(leaves, n.(syntax.Expr))
			return false
		}
		return true
	})
	slices.SortFunc(leaves, func(a, b syntax.Expr) int { return cmp.Compare(a.Range().Start, b.Range().Start) })
	return leaves
}

func isDottedName(n syntax.Node) bool {
	if attr, isAttr := n.(*syntax.Attr); isAttr {
		return isDottedName(attr.X)
	}
	_, isName := n.(*syntax.Name)
	return isName
}

func (f *file) text(span source.Span) string {
	from := f.File.Source
	return from.Text[span.Start-from.Base : span.End-from.Base]
}

var (
	escapedLineEnds = strings.NewReplacer("\r\n", `\n`, "\r", `\n`, "\n", `\n`)

	lineBreaks     = regexp.MustCompile(`([ \t]*(#[^\r\n]*|\\)?[\r\n]+[ \t]*)+`)
	besideBrackets = regexp.MustCompile(`([(\[{])\n|,?\n([)\]}])`)
)

// between returns text that holds no literal, without its comments and line breaks.
func (f *file) between(start, end source.Pos) string {
	text := f.text(source.Span{Start: start, End: max(start, end)})
	if !strings.ContainsAny(text, "\r\n") {
		return text
	}
	text = lineBreaks.ReplaceAllString(text, "\n")
	text = besideBrackets.ReplaceAllString(text, "$1$2")
	return strings.ReplaceAll(text, "\n", " ")
}

func (s *signer) text(text string) {
	if text != "" {
		s.code = append(s.code, Piece{Text: text})
	}
}

func (s *signer) keyword(word string) {
	s.code = append(s.code, Piece{Text: word, Role: Keyword}, Piece{Text: " "})
}

func (s *signer) name(name string) { s.code = append(s.code, Piece{Text: name, Role: Declared}) }

// take returns what has been written, and starts anew.
func (s *signer) take() Code {
	code := s.code
	s.code = nil
	return code
}

// Line returns a signature on one line.
func (s Signature) Line() Code {
	line := slices.Clone(s.Head)
	for i, p := range s.Params {
		if i > 0 {
			line = append(line, Piece{Text: ", "})
		}
		line = append(line, p...)
	}
	return append(line, s.Tail...)
}

// Wrapped returns a signature on one line if that fits a width, and otherwise with a line for each parameter.
func (s Signature) Wrapped(width int) Code {
	if line := s.Line(); len(s.Params) == 0 || source.Width(line.String()) <= width {
		return line
	}
	lines := slices.Clone(s.Head)
	for _, p := range s.Params {
		lines = append(lines, Piece{Text: "\n    "})
		lines = append(lines, p...)
		lines = append(lines, Piece{Text: ","})
	}
	lines = append(lines, Piece{Text: "\n"})
	return append(lines, s.Tail...)
}
