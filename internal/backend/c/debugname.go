package c

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// names hands out the identifiers of one function's variables, or of one record's fields.
type names struct {
	reserved *regexp.Regexp
	taken    map[string]int
}

// keywords has C's and GNU's, and the macros that the prelude or a compiler defines.
const keywords = "alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double|else|enum|extern|false|float|" +
	"for|goto|if|inline|int|long|nullptr|register|restrict|return|short|signed|sizeof|static|static_assert|struct|switch|" +
	"thread_local|true|typedef|typeof|typeof_unqual|union|unsigned|void|volatile|while|_[_A-Z].*|_vp_.*|_(cdecl|stdcall|fastcall|thiscall|pascal)|" +
	"linux|unix|i386|mips|sparc|sun|powerpc|[A-Z][A-Z0-9_]+"

var (
	reservedForFields = regexp.MustCompile(`^(` + keywords + `|u8)$`)
	// A variable must not hide what the prelude declares, or a generated name.
	reservedForVariables = regexp.MustCompile(`^(` + keywords + `|[iuf](8|16|32|64)|[psv]\d+|s\d+_.*|vp[a-zA-Z0-9]+(_.*)?|word|ptr|signs|` +
		`interrupt_frame|record\d+|(any|loose)_([uf]\d+|ptr)|saturate_f\d+_[iu]\d+)$`)
)

// take returns a new identifier that is as near to a name as C allows.
func (n *names) take(name string) string {
	isForeign := strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !isAlphanumeric(r) })
	if isForeign || n.reserved.MatchString(name) {
		name = "_vp_" + escape(name)
	}
	if n.taken == nil {
		n.taken = map[string]int{}
	}
	unique := name
	for n.taken[unique] > 0 {
		n.taken[name]++
		unique = name + "_" + strconv.Itoa(n.taken[name])
	}
	n.taken[unique]++
	return unique
}

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// escape makes any text a part of an identifier, in a way that the printers undo.
func escape(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		if isAlphanumeric(rune(c)) {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "_%02x", c)
		}
	}
	return out.String()
}
