package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/check"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// openCall is a call whose arguments are being typed.
type openCall struct {
	callee   syntax.Token
	argument int
	keyword  string // of that argument
}

// innermostCall finds the nearest open bracket that follows a name, or a name and its type arguments.
func (p *prefix) innermostCall() (call openCall, ok bool) {
	for level, bracket := range slices.Backward(p.open) {
		name := bracket - 1
		if name > 0 && p.tokens[name].Kind == syntax.RBracket {
			name = p.opener(name) - 1
		}
		if p.tokens[bracket].Kind != syntax.LParen || name < 0 || p.tokens[name].Kind != syntax.Ident {
			continue
		} else if name > 0 && (p.tokens[name-1].Kind == syntax.KwDef || p.tokens[name-1].Kind == syntax.KwClass) {
			break
		}
		end := len(p.tokens)
		if level+1 < len(p.open) {
			end = p.open[level+1]
		}
		call.callee = p.tokens[name]
		for i, depth := bracket+1, 0; i < end; i++ {
			switch kind := p.tokens[i].Kind; {
			case kind.Opens():
				depth++
			case kind.Closes():
				depth--
			case depth == 0 && kind == syntax.Comma:
				call.argument, call.keyword = call.argument+1, ""
			case depth == 0 && kind == syntax.Equals:
				call.keyword = p.text(p.tokens[i-1])
			}
		}
		return call, true
	}
	return call, false
}

func (p *prefix) opener(closer int) int {
	for depth := 0; closer > 0; closer-- {
		if kind := p.tokens[closer].Kind; kind.Closes() {
			depth++
		} else if kind.Opens() {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return closer
}

func (s *server) SignatureHelp(ctx context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	c, err := s.hurriedCursor(ctx, params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	offset := int(c.pos - c.file.Base)
	typed := newPrefix(c.file.Text[:offset])
	call, ok := typed.innermostCall()
	if !ok {
		return nil, nil
	}
	var callee occurrence
	resolves := func(n *names, base source.Pos) bool {
		callee, ok = n.at(base + source.Pos(typed.offset(call.callee.Start)))
		return ok
	}
	n := c.names
	if !resolves(n, c.file.Base) {
		// The arguments are left out, since they are what is unfinished.
		bare := c.file.Text[:typed.offset(call.callee.End)] + "()"
		if n, _, err = c.finished(ctx, bare, newPrefix(bare).endings(fromLineEnd(c.file.Text[offset:])), resolves); n == nil {
			return nil, err
		}
	}
	return n.signature(callee.Symbol, call), nil
}

// parameter is one as a signature shows it.
type parameter struct {
	name, text string
	variadic   bool
}

// outward is what a caller sees of a function.
type outward struct {
	params      []parameter
	result, doc string // the result has its arrow
}

// outwardOfType describes a function pointer or a Callable.
func outwardOfType(t types.Type) (o outward, ok bool) {
	var all []types.Type // the parameters, then the result
	switch t := t.(type) {
	case *types.Callable:
		all = append(slices.Clone(t.Params), t.Result)
	case *types.Record:
		if t.Kind == types.Function {
			all = t.Args
		}
	}
	if all == nil {
		return o, false
	}
	for _, param := range all[:len(all)-1] {
		o.params = append(o.params, parameter{text: param.String()})
	}
	if result := all[len(all)-1]; result != types.Void {
		o.result = " -> " + result.String()
	}
	return o, true
}

// outwardOfDeclaration describes a function, a method or a constructor as it is written.
func (n *names) outwardOfDeclaration(callee check.Symbol) (o outward, ok bool) {
	d := n.declaration(callee.Declared)
	if d == nil || d.kind != functionKind && d.kind != methodKind && d.keyword() == "" {
		return o, false
	}
	taker, declared := n.parameters(d)
	isSupplied := callee.Kind == methodKind && d.kind == functionKind
	if isSupplied && len(declared) > 0 {
		declared = declared[1:] // the receiver
	}
	for _, p := range declared {
		written, _ := p.node.(*syntax.Param)
		o.params = append(o.params, parameter{p.id(), p.header(n.Files), written != nil && written.Variadic})
	}
	if f, isFunction := d.node.(*syntax.FuncDecl); isFunction {
		o.result = result(n.Files, f)
	}
	o.doc = n.docstringAt(taker.name.Span)
	return o, true
}

// outwardOf prefers the declaration. A decorated function keeps its parameters' names while they are as many, but its
// result is the one that the decorator gives.
func (n *names) outwardOf(callee check.Symbol) (outward, bool) {
	declared, isDeclared := n.outwardOfDeclaration(callee)
	typed, isTyped := outwardOfType(callee.Type)
	if !isTyped || callee.Kind == typeKind {
		return declared, isDeclared
	}
	typed.doc = declared.doc
	if isDeclared && len(declared.params) == len(typed.params) {
		typed.params = declared.params
	}
	return typed, true
}

func (n *names) signature(callee check.Symbol, call openCall) *protocol.SignatureHelp {
	o, ok := n.outwardOf(callee)
	if !ok {
		return nil
	}
	list, suffix, doc := o.params, o.result, cmp.Or(o.doc, n.docstringOf(callee))
	editor := &n.workspace.editor
	info := protocol.SignatureInformation{Label: callee.Name + "(", Documentation: documentation(editor.signatureFormat, doc)}
	for i, p := range list {
		if i > 0 {
			info.Label += ", "
		}
		info.Parameters = append(info.Parameters, editor.parameterAfter(info.Label, p.text))
		info.Label += p.text
	}
	info.Label += ")" + suffix
	return &protocol.SignatureHelp{
		Signatures: []protocol.SignatureInformation{info}, ActiveSignature: new(uint32(0)),
		ActiveParameter: protocol.NewNullable(uint32(call.active(list))),
	}
}

// parameterAfter marks the parameter that follows some text in a signature. Offsets there always count UTF-16 units.
func (e *editor) parameterAfter(before, text string) protocol.ParameterInformation {
	if e.takesLabelOffsets {
		return protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{inUTF16.units(before), inUTF16.units(before + text)}}
	}
	return protocol.ParameterInformation{Label: protocol.String(text)}
}

// active returns the parameter that takes the argument, or an index past them all.
func (call openCall) active(list []parameter) int {
	if call.keyword != "" {
		if i := slices.IndexFunc(list, func(p parameter) bool { return p.name == call.keyword }); i >= 0 {
			return i
		}
		return len(list)
	}
	if i := slices.IndexFunc(list, func(p parameter) bool { return p.variadic }); i >= 0 {
		return min(i, call.argument)
	}
	return call.argument
}
