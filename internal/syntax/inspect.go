package syntax

import "github.com/viper/viper/internal/source"

// Range covers the whole file, which makes a File a Node.
func (f *File) Range() source.Span {
	return source.Span{Start: f.Source.Base, End: f.Source.Base + source.Pos(len(f.Source.Text))}
}

// Inspect calls visit for n and then, unless that returns false, for every expression and statement below it, in
// source order. The names that declarations bind are visited; those of attributes, keyword arguments and prefixes are not.
func Inspect(n Node, visit func(Node) bool) { walker(visit).node(n) }

type walker func(Node) bool

func (w walker) node(n Node) {
	if n == nil || !w(n) {
		return
	}
	switch n := n.(type) {
	case Expr:
		w.insideExpr(n)
	case Stmt:
		w.insideStmt(n)
	case *File:
		w.blocks(n.Body)
	case *Param:
		w.params(n)
	case *Case:
		w.exprs(n.Pattern, n.Guard)
		w.blocks(n.Body)
	case *Handler:
		w.handler(n)
	}
}

func (w walker) exprs(list ...Expr) {
	for _, x := range list {
		w.node(x)
	}
}

func (w walker) names(list ...*Name) {
	for _, name := range list {
		if name != nil {
			w.node(name)
		}
	}
}

func (w walker) blocks(blocks ...[]Stmt) {
	for _, block := range blocks {
		for _, s := range block {
			w.node(s)
		}
	}
}

func (w walker) params(list ...*Param) {
	for _, param := range list {
		w.names(param.Name)
		w.exprs(param.Type, param.Default)
	}
}

func (w walker) typeParams(list []TypeParam) {
	for _, param := range list {
		w.names(param.Name)
		w.node(param.Bound)
	}
}

func (w walker) parts(list []FPart) {
	for _, part := range list {
		w.node(part.X)
		w.parts(part.Spec)
	}
}

func (w walker) imports(list []ImportItem) {
	for _, item := range list {
		w.names(item.Path...)
		w.names(item.Alias)
	}
}

func (w walker) handler(h *Handler) {
	w.node(h.Type)
	w.names(h.Name)
	w.blocks(h.Body)
}

func (w walker) insideExpr(x Expr) {
	switch x := x.(type) {
	case *FString:
		w.parts(x.Parts)
	case *Paren:
		w.node(x.X)
	case *Unary:
		w.node(x.X)
	case *Binary:
		w.exprs(x.X, x.Y)
	case *Compare:
		w.exprs(x.Operands...)
	case *Conditional:
		w.exprs(x.Then, x.Cond, x.Else)
	case *Call:
		w.node(x.Fun)
		for _, arg := range x.Args {
			w.node(arg.Value)
		}
	case *Index:
		w.node(x.X)
		w.exprs(x.Args...)
	case *Slice:
		w.exprs(x.Low, x.High, x.Step)
	case *Attr:
		w.node(x.X)
	case *Tuple:
		w.exprs(x.Items...)
	case *List:
		w.exprs(x.Items...)
	case *Set:
		w.exprs(x.Items...)
	case *Dict:
		for i, key := range x.Keys {
			w.exprs(key, x.Values[i])
		}
	case *Comprehension:
		w.exprs(x.Key, x.Item)
		for _, clause := range x.Clauses {
			w.exprs(clause.Target, clause.Iter)
			w.exprs(clause.Ifs...)
		}
	case *Lambda:
		w.params(x.Params...)
		w.node(x.Body)
	case *Walrus:
		w.exprs(x.Name, x.Value)
	case *PointerType:
		w.node(x.X)
	case *ArrayType:
		w.exprs(x.Len, x.Elem)
	case *Qualified:
		w.node(x.X)
	case *Attributed:
		w.exprs(x.Attrs...)
		w.node(x.X)
	case *Cast:
		w.exprs(x.Type, x.X)
	case *New:
		w.exprs(x.Allocator, x.X)
	case *Comptime:
		w.node(x.X)
	case *AsPattern:
		w.exprs(x.X, x.Name)
	}
}

func (w walker) insideStmt(s Stmt) {
	switch s := s.(type) {
	case *ExprStmt:
		w.node(s.X)
	case *Assign:
		w.exprs(s.Targets...)
		w.node(s.Value)
	case *AnnAssign:
		w.exprs(s.Decorators...)
		w.exprs(s.Target, s.Type, s.Value)
	case *AugAssign:
		w.exprs(s.Target, s.Value)
	case *Return:
		w.node(s.Value)
	case *Yield:
		w.node(s.Value)
	case *Raise:
		w.exprs(s.Value, s.Cause)
	case *Assert:
		w.exprs(s.Cond, s.Message)
	case *Del:
		w.exprs(s.Targets...)
	case *Scope:
		w.names(s.Names...)
	case *Defer:
		w.blocks(s.Body)
	case *If:
		for _, arm := range s.Arms {
			w.node(arm.Cond)
			w.blocks(arm.Body)
		}
		w.blocks(s.Else)
	case *While:
		w.node(s.Cond)
		w.blocks(s.Body, s.Else)
	case *For:
		w.exprs(s.Target, s.Iter)
		w.blocks(s.Body, s.Else)
	case *Match:
		w.node(s.Subject)
		for _, c := range s.Cases {
			w.exprs(c.Pattern, c.Guard)
			w.blocks(c.Body)
		}
	case *Try:
		w.blocks(s.Body)
		for _, h := range s.Handlers {
			w.handler(h)
		}
		w.blocks(s.Else, s.Finally)
	case *With:
		for _, item := range s.Items {
			w.exprs(item.X, item.Target)
		}
		w.blocks(s.Body)
	default:
		w.insideDecl(s)
	}
}

func (w walker) insideDecl(s Stmt) {
	switch s := s.(type) {
	case *Import:
		w.imports(s.Items)
	case *FromImport:
		w.names(s.Path...)
		w.imports(s.Items)
	case *CImport:
		w.node(s.Header)
		w.names(s.Alias)
		for _, library := range s.Libraries {
			w.node(library)
		}
	case *FuncDecl:
		w.exprs(s.Decorators...)
		w.names(s.Name)
		w.typeParams(s.TypeParams)
		w.params(s.Params...)
		w.node(s.Result)
		w.blocks(s.Body)
	case *TypeDecl:
		w.exprs(s.Decorators...)
		w.names(s.Name)
		w.typeParams(s.TypeParams)
		w.exprs(s.Bases...)
		w.blocks(s.Body)
	case *Typedef:
		w.exprs(s.Name, s.Type)
	case *Define:
		w.exprs(s.Name, s.Type, s.Value)
	case *ModuleDecl:
		w.names(s.Name)
		w.typeParams(s.TypeParams)
		w.params(s.Params...)
		w.node(s.Extends)
	}
}
