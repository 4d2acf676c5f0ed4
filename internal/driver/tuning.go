package driver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/viper/viper/internal/toolchain"
)

// Words holds the values of a flag that may be repeated. Each may start with a hyphen, as in --cflag -O3.
type Words []string

// Decode reads one value.
func (w *Words) Decode(context *kong.DecodeContext) error {
	token := context.Scan.Pop()
	if token.IsEOL() || token.String() == "" {
		return errors.New("it needs a value")
	}
	*w = append(*w, token.String())
	return nil
}

// LongPthread respells -pthread, which has one hyphen as in C compilers, unless it is the value of another flag.
func LongPthread(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		isValue := i > 0 && (args[i-1] == "--cflag" || args[i-1] == "--ldflag")
		if arg == "-pthread" && !isValue {
			args[i] = "--pthread"
		}
	}
	return args
}

// featureName is the name of a feature.
var featureName = regexp.MustCompile(`^\w[\w.+-]*$`)

// Compiler returns what the flags ask of the C compiler.
func (s *Source) Compiler(backend toolchain.Backend) (toolchain.Choice, error) {
	choice := toolchain.Choice{Backend: backend, CC: s.CC}
	choice.Tuning = toolchain.Tuning{CPU: s.CPU, CodeModel: s.CodeModel, Pthread: s.Pthread, CFlags: s.CFlags}
	isSeparator := func(c rune) bool { return c == ',' || c == ' ' }
	for feature := range strings.FieldsFuncSeq(strings.Join(s.Features, ","), isSeparator) {
		if feature[0] != '+' && feature[0] != '-' {
			feature = "+" + feature
		}
		if !featureName.MatchString(feature[1:]) {
			return choice, fmt.Errorf("--features takes a list such as +avx2,-fma, and %q is not a feature", feature)
		}
		choice.Features = append(choice.Features, feature)
	}
	return choice, nil
}
