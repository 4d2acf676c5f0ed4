package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file checks __llvmir__(f"{irout(y)} = mul i32 {irinp(a)}, {irinp(b)}"). Later stages take it for inline
// assembly, whose template is the instruction without its result.

var (
	// llvmControl lists the instructions that would change the blocks of the function around them.
	llvmControl = []string{
		"br", "callbr", "catchpad", "catchret", "catchswitch", "cleanuppad", "cleanupret", "indirectbr", "invoke", "landingpad",
		"phi", "resume", "ret", "switch", "unreachable",
	}
	llvmString = regexp.MustCompile(`"[^"]*"`)
	llvmWord   = regexp.MustCompile(`[@!]?[\w.$-]+`)
)

func (c *context) inlineIR(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "__llvmir__", 1, 1) {
		return c.bad(call.Span)
	}
	c.noteUnsafe(lint.Assembly, call.Span)
	x := syntax.Unparen(call.Args[0].Value)
	parts := []syntax.FPart{{X: x}}
	if text, isFString := x.(*syntax.FString); isFString {
		parts = text.Parts
	}
	e := &typed.Asm{Node: at(types.Void, call.Span), Asm: &ir.Asm{Pos: call.Start, IsLLVM: true}}
	var template strings.Builder
	for _, part := range parts {
		text, ok := c.pieceOfIR(e, part, strings.TrimSpace(template.String()) == "", x.Range())
		if !ok {
			return c.bad(call.Span)
		}
		template.WriteString(text)
	}
	instruction, isAssigned := strings.CutPrefix(strings.TrimSpace(template.String()), "=")
	if isAssigned != (len(e.Outputs) == 1) {
		return c.fail("asm", x.Range(), "an instruction with a result starts with '{irout(name)} ='")
	}
	e.Asm.Template = strings.TrimSpace(instruction)
	if why := faultOfIR(e.Asm.Template); why != "" {
		return c.fail("asm", x.Range(), "%s", why)
	}
	return e
}

// pieceOfIR returns what a part of the f-string adds to the template, and adds its operand to e.
func (c *context) pieceOfIR(e *typed.Asm, part syntax.FPart, isFirst bool, whole source.Span) (text string, ok bool) {
	call, _ := syntax.Unparen(part.X).(*syntax.Call)
	switch {
	case part.Conversion != 0 || part.Spec != nil:
		c.errorf("asm", part.X.Range(), "__llvmir__ takes no conversion and no format spec")
		return "", false
	case call != nil && isName(call.Fun, "irout"):
		if !isFirst || len(e.Outputs) > 0 {
			c.errorf("asm", call.Span, "irout names the instruction's result, so it comes first, and once")
			return "", false
		}
		return "", c.operandOfIR(call, "irout", &e.Asm.Outputs, &e.Outputs) && c.isResultOfIR(e.Outputs[0])
	case call != nil && isName(call.Fun, "irinp"):
		number := len(e.Outputs) + len(e.Inputs)
		return "%" + strconv.Itoa(number) + " ", c.operandOfIR(call, "irinp", &e.Asm.Inputs, &e.Inputs)
	case part.X != nil:
		text, ok = c.constantOfIR(part.X)
	default:
		text, ok = part.Text, true
	}
	if strings.Contains(text, "%") {
		c.errorf("asm", whole, "an instruction cannot name LLVM's own values with %%").Hint("read a variable with {irinp(x)}, and assign one with {irout(y)}")
		return "", false
	}
	return text, ok
}

func (c *context) operandOfIR(call *syntax.Call, name string, described *[]ir.AsmOperand, operands *[]typed.Expr) bool {
	if !c.arity(call, name, 1, 1) {
		return false
	}
	e := c.storable(c.expr(call.Args[0].Value, nil))
	if name == "irinp" {
		e = c.decayed(e)
	}
	if isBad(e) {
		return false
	}
	if types.IsAggregate(e.Type()) {
		c.errorf("type", e.Range(), "%s takes a number or a pointer, not a %s", name, e.Type())
		return false
	}
	c.noteReinterpreted(e.Type())
	*described, *operands = append(*described, ir.AsmOperand{}), append(*operands, e)
	return true
}

func (c *context) isResultOfIR(place typed.Expr) bool {
	return c.writable(place) && !isBad(c.address(place, nil, place.Range()))
}

// constantOfIR returns the text of a placeholder that is no operand.
func (c *context) constantOfIR(x syntax.Expr) (string, bool) {
	e := c.constant(x, nil)
	if text, isText := constText(e); isText {
		return text, true
	}
	if n, isNumber := constInt(e); isNumber && types.IsInteger(e.Type()) {
		return n.String(), true
	}
	if !isBad(e) {
		c.errorf("type", x.Range(), "a constant in an instruction is text or an integer, not a %s", e.Type()).Hint("pass it with irinp(…)")
	}
	return "", false
}

// faultOfIR says why a template cannot stand among the compiler's own instructions, or returns "". LLVM checks the rest.
func faultOfIR(template string) string {
	code := llvmString.ReplaceAllString(template, " ")
	switch {
	case template == "" || strings.ContainsFunc(template, unicode.IsControl) || strings.ContainsAny(code, `;"`):
		return "__llvmir__ takes one instruction, on one line and with no comment"
	case strings.Count(code, "{") != strings.Count(code, "}"):
		return "the braces of this instruction do not match"
	}
	for _, word := range llvmWord.FindAllString(code, -1) {
		if slices.Contains(llvmControl, word) {
			return "inline LLVM IR cannot use " + word + ", since control must go on to the next statement"
		}
	}
	return ""
}
