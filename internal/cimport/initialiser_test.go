package cimport

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
)

func TestArrayLengthsMatchGCC(t *testing.T) {
	gcc := testenv.Need(t, "gcc")
	h := mustImport(t, NewSession(), Request{Header: "initialisers.h", From: "testdata"})
	var assertions []string
	for _, name := range h.Names() {
		if strings.HasPrefix(name, "t_") {
			size := layout.Size(target.Host(), find[*Var](t, h, name).Type)
			assertions = append(assertions, fmt.Sprintf(`_Static_assert(sizeof(%s) == %d, "%[1]s is not %[2]d bytes");`, name, size))
		}
	}
	if len(assertions) < 30 {
		t.Fatalf("only %d arrays were found", len(assertions))
	}
	check := exec.Command(gcc, "-w", "-fsyntax-only", "-include", "testdata/initialisers.h", "-x", "c", "-")
	check.Stdin = strings.NewReader(strings.Join(assertions, "\n"))
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestUncountableArraysAreErrors(t *testing.T) {
	for text, message := range map[string]string{
		"int a[] = {[__builtin_clrsb(8)] = 1};":                                "a.h:1:30: it uses __builtin_clrsb",
		"typedef int v __attribute__((vector_size(8))); v a[] = {1, 2, 3, 4};": "unless each has its braces",
		"struct s { int n; } a[] = {[0].m = 1};":                               "a member that is not there",
		"int a[] = {[0][1] = 1};":                                              "not an array",
		"int a[] = {1,, 2};":                                                   "cannot be counted",
		"struct s a[] = {1};":                                                  "declared but not defined",
	} {
		want(t, mustImport(t, NewSession(), Request{Header: "a.h", From: folder(t, "a.h", text)}), "a", "!"+message)
	}
}
