package format

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// scramble lengthens some names of a program, and scatters comments, line breaks and commas inside its brackets.
func scramble(random *rand.Rand, text string) string {
	file := new(source.Set).Add("", text)
	tokens, _ := syntax.Scan(file, &diag.List{})
	var out strings.Builder
	done, depth := 0, 0
	for i := 0; i < len(tokens); i++ {
		if tokens[i].Kind == syntax.FStart {
			i = int(tokens[i].Match)
		}
		token := tokens[i]
		if token.Kind.Closes() {
			if depth--; random.IntN(12) == 0 {
				out.WriteString(",")
			}
		} else if token.Kind.Opens() {
			depth++
		}
		out.WriteString(text[done : token.End-file.Base])
		done = int(token.End - file.Base)
		if token.Kind == syntax.Ident && token.End-token.Start == 1 {
			out.WriteString(strings.Repeat("x", random.IntN(40)))
		}
		if noise := []string{"\n", " # a\n", "\n# b\n", "# c\n# d\n"}; depth > 0 && random.IntN(12) == 0 {
			out.WriteString(noise[random.IntN(len(noise))])
		}
	}
	return out.String()
}

func TestAnyLayout(t *testing.T) {
	random, parsed := rand.New(rand.NewPCG(1, 2)), 0
	for _, part := range samples(t) {
		for range 60 {
			if _, parses := checked(t, scramble(random, part)); parses {
				parsed++
			}
		}
	}
	if parsed < 1000 {
		t.Errorf("only %d programs parse", parsed)
	}
}
