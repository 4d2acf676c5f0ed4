package cimport

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// This file types the functions that C compilers have built in, and folds those that constants use.

var (
	builtinPrefix = regexp.MustCompile(`^__(builtin|atomic|sync|c11_atomic)_`)
	bitCounter    = regexp.MustCompile(`^(clz|ctz|popcount|parity|ffs)(l?l?)$`)
	givesInt      = regexp.MustCompile(`^(is(nan|inf|inf_sign|finite|normal|greater|greaterequal|less|lessequal|lessgreater|unordered)|signbit[fl]?|fpclassify|classify_type|memcmp|strcmp|strncmp)$`)
	givesBool     = regexp.MustCompile(`_overflow$|compare_exchange|bool_compare_and_swap|lock_free$|^test_and_set$`)
	givesNothing  = regexp.MustCompile(`^(unreachable|trap|prefetch|synchronize|lock_release|init|clear|store_n|store|load|exchange)$|_fence$`)
)

func isBuiltin(name string) bool { return builtinPrefix.MatchString(name) }

// builtin evaluates the compiler's own functions that headers use in constants.
func (p *parser) builtin() (v value) {
	whole := p.next()
	name := builtinPrefix.ReplaceAllString(whole, "")
	p.expect("(")
	switch name {
	case "offsetof":
		v = value{typ: p.typeName(), n: new(big.Int), place: true}
		p.expect(",")
		v = p.postfix(p.member(v))
		v = p.convert(value{typ: p.size, n: v.n, why: v.why}, p.size)
	case "inf", "huge_val", "nan", "inff", "huge_valf", "nanf":
		p.until()
		v = floating(basic(types.Float64), math.Inf(1))
		if strings.HasPrefix(name, "nan") {
			v.f = math.NaN()
		}
		if name != "inf" && strings.HasSuffix(name, "f") {
			v.typ = basic(types.Float32)
		}
	case "types_compatible_p":
		first := p.typeOf(p.until(","))
		p.expect(",")
		v = truth(sameType(first.unqualified(), p.typeOf(p.until()).unqualified()), nil)
	case "choose_expr":
		holds := p.integerConstant().isTrue()
		p.expect(",")
		arm := p.until(",")
		p.expect(",")
		if other := p.until(); !holds {
			arm = other
		}
		v = p.evaluate(arm)
	case "constant_p":
		v = truth(p.load(p.expression()).why == nil, nil)
	case "expect":
		v = p.convert(p.needScalar(p.load(p.conditional())), p.long)
		p.until()
	case "bswap16", "bswap32", "bswap64":
		t := basic(map[string]types.Basic{"16": types.Uint16, "32": types.Uint32, "64": types.Uint64}[name[len("bswap"):]])
		v = p.pass(p.expression(), t)
		p.checkAssignable(v, t)
		v = p.convert(v, t)
		if v.why == nil {
			v.n = new(big.Int).SetUint64(bits.ReverseBytes64(v.n.Uint64()) >> (64 - t.basic.Bits()))
		}
	default:
		v = p.otherBuiltin(whole, name, p.builtinArguments())
	}
	p.expect(")")
	return v
}

func (p *parser) builtinArguments() (args []value) {
	for more := p.peek() != ")"; more; more = p.accept(",") {
		args = append(args, p.load(p.assignment()))
	}
	return args
}

func (p *parser) otherBuiltin(whole, name string, args []value) value {
	giving := func(t *ctype) value { return value{typ: t, why: errRuntime, returned: true} }
	isAtomic := !strings.HasPrefix(whole, "__builtin_")
	givesOld := strings.HasPrefix(whole, "__c11_") && (name == "load" || name == "exchange")
	switch library := p.names[name]; {
	case bitCounter.MatchString(name) && len(args) == 1:
		return p.countBits(bitCounter.FindStringSubmatch(name), args[0])
	case givesInt.MatchString(name):
		return giving(basic(types.Int32))
	case givesBool.MatchString(name):
		return giving(basic(types.Bool))
	case givesNothing.MatchString(name) && !givesOld:
		return giving(basic(types.Void))
	case isAtomic && len(args) > 0 && args[0].typ.kind == pointer:
		return giving(args[0].typ.elem.unqualified())
	case slices.Contains([]string{"memcpy", "memmove", "memset", "assume_aligned"}, name):
		return giving(pointerTo(basic(types.Void)))
	case slices.Contains([]string{"strlen", "object_size", "dynamic_object_size"}, name):
		return giving(p.size)
	case !isAtomic && library != nil && library.typ.kind == function:
		return giving(library.typ.elem)
	}
	p.fail("it uses %s, which only a C compiler has", whole)
	return value{}
}

// countBits evaluates __builtin_clz or one of its kin, whose name is in parts.
func (p *parser) countBits(parts []string, x value) value {
	size := cmp.Or(map[string]int64{"l": p.target.LongSize, "ll": 8}[parts[2]], 4)
	x = p.convert(p.needScalar(x), basic(types.IntOf(size, false)))
	if x.why != nil || x.n.Sign() == 0 { // C leaves some of them undefined at zero
		return value{typ: basic(types.Int32), why: cmp.Or(x.why, errRuntime)}
	}
	n := x.n.Uint64()
	count := map[string]int{
		"clz": int(8*size) - bits.Len64(n), "ctz": bits.TrailingZeros64(n), "ffs": bits.TrailingZeros64(n) + 1,
		"popcount": bits.OnesCount64(n), "parity": bits.OnesCount64(n) % 2,
	}[parts[1]]
	return integer(basic(types.Int32), big.NewInt(int64(count)))
}

// generic reads a _Generic, and gives the value that its first operand's type chooses.
func (p *parser) generic() value {
	p.next()
	p.expect("(")
	subject := p.load(p.assignment()).typ.unqualified()
	var chosen, fallback []token
	for p.accept(",") {
		label := p.until(":")
		p.expect(":")
		switch arm := p.until(","); {
		case len(label) == 1 && label[0].Text == "default":
			fallback = arm
		case chosen == nil && sameType(p.typeOf(label), subject):
			chosen = arm
		}
	}
	p.expect(")")
	if chosen == nil && fallback == nil {
		p.fail("it has no case for %s", subject)
	}
	if chosen == nil {
		chosen = fallback
	}
	return p.evaluate(chosen)
}

// evaluate reads an expression that was passed over.
func (p *parser) evaluate(tokens []token) (v value) {
	check(p.within(tokens, func(q *parser) { v = q.assignment() }))
	return v
}
