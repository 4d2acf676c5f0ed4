package cimport

import (
	"strings"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// maxAlign is the largest alignment that gcc accepts.
const maxAlign = 1 << 28

// attributes are the parts of __attribute__, __declspec and [[…]] that matter to a caller.
type attributes struct {
	aligned, vectorSize int64
	mode                string
	why                 error // one of them cannot be honoured
	convention          error // a function is called in some other way than the target's

	packed, bigEndian, transparent, noReturn, returnsTwice, threadLocal bool
}

// attributes adds to a any that come next.
func (p *parser) attributes(a *attributes) {
	for {
		var list []token
		switch word := p.keyword(); {
		case word == "__attribute__":
			p.next()
			p.expect("(")
			list = p.group("(", ")")
			p.expect(")")
		case word == "__declspec":
			p.next()
			list = p.group("(", ")")
		case p.peek() == "[" && p.look(1) == "[":
			p.next()
			list = p.group("[", "]")
			p.expect("]")
		case word == "_Alignas":
			list = p.tokens[p.at:]
			p.next()
			list = list[:len(p.group("(", ")"))+3]
		case word == "_Noreturn", word == "_Thread_local":
			list = p.tokens[p.at : p.at+1]
			p.next()
		default:
			return
		}
		if err := p.within(list, func(q *parser) {
			for q.peek() != "" {
				q.attribute(a)
			}
		}); err != nil {
			a.why = err
		}
	}
}

func (p *parser) attribute(a *attributes) {
	name := strings.ToLower(strings.Trim(p.next(), "_"))
	var args []token
	if p.peek() == "(" {
		args = p.group("(", ")")
	}
	var err error
	switch name {
	case "packed":
		a.packed = true
	case "noreturn":
		a.noReturn = true
	case "returns_twice":
		a.returnsTwice = true
	case "thread", "thread_local":
		a.threadLocal = true
	case "transparent_union":
		a.transparent = true
	case "aligned", "align", "alignas":
		a.aligned = max(a.aligned, p.alignment(args))
	case "vector_size":
		a.vectorSize, err = p.count(args)
		check(err)
	case "mode", "scalar_storage_order":
		if len(args) != 1 {
			p.fail("%s takes one argument", name)
		}
		if name == "mode" {
			a.mode = strings.Trim(args[0].Text, "_")
		} else {
			a.bigEndian = args[0].Text == `"big-endian"`
		}
	case "ms_struct", "gcc_struct", "ext_vector_type", "neon_vector_type", "neon_polyvector_type", "overloadable", "address_space":
		p.fail("Viper has nothing like the attribute %s", name)
	case "ms_abi", "sysv_abi", "stdcall", "fastcall", "thiscall", "regparm", "vectorcall", "regcall", "pcs":
		if !p.isUsualConvention(name) {
			a.convention = p.errorf("Viper cannot call a function with the convention %s", name)
		}
	}
}

func (p *parser) isUsualConvention(name string) bool {
	switch name {
	case "ms_abi":
		return p.target.OS == "windows"
	case "sysv_abi":
		return p.target.OS != "windows"
	case "stdcall", "fastcall", "thiscall", "regparm":
		return p.target.Arch != "i686"
	}
	return false
}

func (p *parser) alignment(args []token) (n int64) {
	if len(args) == 0 {
		return largestAlign(p.target)
	}
	check(p.within(args, func(q *parser) {
		var err error
		if q.startsType(0) {
			_, n, err = measure(q.target, q.typeName())
		} else {
			n, err = q.count(q.until())
		}
		check(err)
	}))
	if n&(n-1) != 0 || n > maxAlign {
		p.fail("an alignment must be a power of two up to %d, not %d", maxAlign, n)
	}
	return n
}

// apply builds a declarator's type, with the attributes that change it.
func (p *parser) apply(a attributes, base *ctype, build func(*ctype) *ctype) *ctype {
	if a.vectorSize > 0 {
		align := a.vectorSize
		if p.target.Family == target.AArch64 || p.target.Family == target.Thumb {
			align = min(align, largestAlign(p.target))
		}
		base = standIn("vector", a.vectorSize, align)
	}
	if a.mode != "" {
		base = p.withMode(base, a.mode).qualified(base.isConst, base.isVolatile)
	}
	t := build(base)
	switch {
	case a.why != nil:
		return brokenBy(a.why)
	case a.convention != nil && t.kind == pointer:
		return pointerTo(brokenBy(a.convention))
	case a.convention != nil && t.kind == function:
		return brokenBy(a.convention)
	}
	return t
}

// withMode resizes a type as gcc's attribute mode does.
func (p *parser) withMode(t *ctype, mode string) *ctype {
	word := p.target.PointerSize
	size := map[string]int64{"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": word, "pointer": word, "unwind_word": word}[mode]
	switch {
	case t.isInteger() && size > 0:
		return basic(types.IntOf(size, types.IsSigned(t.basic)))
	case t.isInteger() && mode == "TI":
		return standIn("__int128", 16, 16)
	case t.isFloat() && mode == "SF":
		return basic(types.Float32)
	case t.isFloat() && mode == "DF":
		return basic(types.Float64)
	}
	return brokenBy(p.errorf("Viper has no type of mode %s", mode))
}
