package llvm

import (
	"strings"

	"github.com/viper/viper/internal/abi"
	"github.com/viper/viper/internal/backend"
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// operand is an LLVM parameter or result. Its attributes end in a space.
type operand struct{ kind, attributes string }

// crossing says how one IR parameter, or a result slot, becomes LLVM operands.
type crossing struct {
	abi.Pass
	size, align int64 // of an aggregate
	operands    []operand
}

// signature is a function's type in LLVM.
type signature struct {
	result   operand
	params   []crossing // one for each IR parameter
	extra    []crossing // for one call of a variadic
	lent     bool       // the first is the slot for a C function's result
	variadic bool
}

var extensions = [...]string{abi.SignExtend: "signext ", abi.ZeroExtend: "zeroext "}

func plainOperand(c ir.Class) operand { return operand{classTypes[c], when(c == ir.Bool, "zeroext ")} }

func (e *emitter) funcSignature(f *ir.Func) *signature {
	if f.C != nil {
		return e.cSignature(usage{f.C, f.Linkage != ir.Extern, e.chars.Signed(f, f.C)})
	}
	s := &signature{result: plainOperand(f.Result), params: make([]crossing, len(f.Params))}
	for k, p := range f.Params {
		o := plainOperand(p.Of)
		o.attributes += when(p.Role == ir.Receiver && p.Of == ir.Ptr && !e.usesZero, "nonnull ") + when(p.Role == ir.ResultSlot, "noalias ")
		s.params[k].operands = []operand{o}
	}
	return s
}

// usage is a C signature, as the caller or the callee sees it.
type usage struct {
	*types.Callable
	isCallee, signedChars bool
}

func (e *emitter) cSignature(c usage) *signature {
	if e.signatures[c] == nil {
		e.signatures[c] = e.classify(c, nil)
	}
	return e.signatures[c]
}

func (e *emitter) classify(c usage, extra []types.Type) *signature {
	call, err := abi.Classify(e.target, c.Callable, extra...)
	if err != nil { // carry on with anything, since nothing will be written
		e.err, call = err, &abi.Call{Params: make([]abi.Pass, len(c.Params)+len(extra))}
	}
	e.extendChars(c, call)
	s := &signature{variadic: c.Variadic, lent: types.IsAggregate(c.Result), result: operand{kind: "void"}}
	if s.lent {
		slot := e.crossing(c.Result, call.Result)
		switch slot.Kind {
		case abi.Indirect:
			slot.operands[0].attributes = "noalias sret(" + byteArray(slot.size) + ") align " + itoa(slot.align) + " "
		case abi.Split:
			s.result.kind = slot.operands[0].kind
			if len(slot.operands) == 2 {
				s.result.kind = "{ " + s.result.kind + ", " + slot.operands[1].kind + " }"
			}
			slot.operands = nil
		}
		s.params = append(s.params, slot)
	} else {
		s.result = operand{classTypes[ir.ClassOf(c.Result)], extensions[call.Result.Extension]}
	}
	for k, t := range c.Params {
		s.params = append(s.params, e.crossing(t, call.Params[k]))
	}
	for k, t := range extra {
		s.extra = append(s.extra, e.crossing(t, call.Params[len(c.Params)+k]))
	}
	return s
}

// extendChars promises nothing of a char that arrives, and extends one that leaves as the other side declares it.
func (e *emitter) extendChars(c usage, call *abi.Call) {
	extend := func(t types.Type, pass *abi.Pass, arrives bool) {
		switch {
		case !backend.IsAmbiguousChar(e.target, t):
		case arrives:
			pass.Extension = abi.AsIs
		case !c.signedChars:
			pass.Extension = abi.ZeroExtend
		}
	}
	extend(c.Result, &call.Result, !c.isCallee)
	for k, t := range c.Params {
		extend(t, &call.Params[k], c.isCallee)
	}
}

func (e *emitter) crossing(t types.Type, pass abi.Pass) crossing {
	e.records.mention(t)
	c := crossing{Pass: pass, size: layout.Size(e.target, t), align: layout.Align(e.target, t)}
	switch pass.Kind {
	case abi.Scalar, abi.Indirect:
		c.operands = []operand{{classTypes[ir.ClassOf(t)], extensions[pass.Extension]}}
	case abi.OnStack:
		c.operands = []operand{{"ptr", "byval(" + byteArray(c.size) + ") align " + itoa(pass.StackAlign) + " "}}
	case abi.Split:
		for _, part := range pass.Parts {
			c.operands = append(c.operands, operand{part.String(), when(pass.StackAlign > 0, "alignstack("+itoa(pass.StackAlign)+") ")})
		}
	}
	return c
}

// extent returns how many bytes the aggregate and its parts cover.
func (c crossing) extent() int64 {
	if n := len(c.Parts); n > 0 {
		return max(c.size, c.Parts[n-1].End())
	}
	return c.size
}

// declare spells the signature around a name, which is empty for a function type.
func (s *signature) declare(name string, attributes bool) string {
	var params []string
	for _, p := range s.params {
		for _, o := range p.operands {
			params = append(params, strings.TrimSpace(o.kind+" "+when(attributes, o.attributes)))
		}
	}
	if s.variadic {
		params = append(params, "...")
	}
	return when(attributes, s.result.attributes) + s.result.kind + " " + name + "(" + strings.Join(params, ", ") + ")"
}
