package backend

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// An optimizer knows the C library by name. It works out calls while compiling, replaces one function by another,
// and turns loops into calls. That is mostly welcome, and this file says where it is not.

var (
	// introduced are the functions that an optimizer calls unasked. One that the program defines could be made to
	// call itself.
	introduced = strings.Fields(`memcpy memmove memset memcmp memchr mempcpy memrchr bcmp bzero calloc
		strlen strnlen wcslen strcpy stpcpy strncpy strchr strcmp strncmp strdup puts putchar fwrite fputc fputs
		__aeabi_memcpy __aeabi_memcpy4 __aeabi_memcpy8 __aeabi_memmove __aeabi_memmove4 __aeabi_memmove8
		__aeabi_memset __aeabi_memset4 __aeabi_memset8 __aeabi_memclr __aeabi_memclr4 __aeabi_memclr8`)

	// understood are other functions whose calls an optimizer drops or rewrites. The program's own may mean anything.
	understood = append(withFloatForms("sqrt fabs floor ceil trunc round rint nearbyint copysign fmod ldexp"),
		strings.Fields(`malloc realloc aligned_alloc free printf fprintf sprintf snprintf
		strcat strncat strrchr strstr strspn strcspn strpbrk strndup strtol strtoul atoi atol abs labs llabs isdigit`)...)

	// inexact are the functions for which C allows more than one result, so that any rewriting may change it.
	inexact = withFloatForms(`pow exp exp2 exp10 expm1 log log2 log10 log1p cbrt hypot erf erfc tgamma lgamma
		sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh fmin fmax`)
)

// Builtins says what an optimizer must not assume of the C library.
type Builtins struct {
	None   bool     // it may assume nothing, and add no calls
	Except []string // otherwise, the functions that it must call as they are written; sorted
}

// FindBuiltins looks through a closed program.
func FindBuiltins(p *ir.Program) Builtins {
	if p.Freestanding || p.Target.OS == "none" {
		return Builtins{None: true}
	}
	var exports, externs []string
	for _, f := range p.Funcs {
		switch f.Linkage {
		case ir.Export:
			exports = append(exports, f.Name)
		case ir.Extern:
			externs = append(externs, f.Name)
		}
	}
	return builtinsOf(exports, externs)
}

// BuiltinsFor is FindBuiltins for a hosted program of which only the exports are known.
func BuiltinsFor(exports []string) Builtins { return builtinsOf(exports, inexact) }

func builtinsOf(exports, externs []string) Builtins {
	var except []string
	for _, name := range exports {
		if slices.Contains(introduced, name) {
			return Builtins{None: true}
		}
		if slices.Contains(understood, name) || slices.Contains(inexact, name) {
			except = append(except, name)
		}
	}
	for _, name := range externs {
		if slices.Contains(inexact, name) {
			except = append(except, name)
		}
	}
	slices.Sort(except)
	return Builtins{Except: slices.Compact(except)}
}

// withFloatForms splits a list of functions on doubles, and adds the form of each that takes floats.
func withFloatForms(list string) (names []string) {
	for name := range strings.FieldsSeq(list) {
		names = append(names, name, name+"f")
	}
	return names
}
