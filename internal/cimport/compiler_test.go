//go:build unix

package cimport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/toolchain"
)

func TestTheNamedCompilerReadsHeaders(t *testing.T) {
	testenv.Need(t, "cc")
	dir, cache := folder(t, "which.h", "#define ANSWER WHICH\n"), t.TempDir()
	for _, which := range []string{"1", "2"} {
		cc := filepath.Join(dir, "cc"+which)
		if err := os.WriteFile(cc, []byte("#!/bin/sh\nexec cc -DWHICH="+which+" \"$@\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		request := Request{Header: "which.h", From: dir, Compiler: toolchain.Choice{CC: cc}, CacheDir: cache}
		want(t, mustImport(t, NewSession(), request), "ANSWER", "const int "+which)
	}
	_, err := Import(Request{Header: "which.h", From: dir, Compiler: toolchain.Choice{CC: "no-such-cc"}})
	if err == nil || !strings.Contains(err.Error(), `cannot use the C compiler "no-such-cc"`) {
		t.Errorf("got %v", err)
	}
}

func TestDotsGoUpFromALinksTarget(t *testing.T) {
	dir := folder(t,
		"value.h", "#define VALUE 1\n",
		"far/value.h", "#pragma once\n#define VALUE 2\nstruct once { int a; };\n",
		"far/only.h", "",
		"far/inner/up.h", "#include \"../value.h\"\n",
		"direct.h", "#include \"link/../value.h\"\n#include \"far/value.h\"\n#define TEXT \"a/../b\"\n",
		"computed.h", "#define QUOTED(x) #x\n#include QUOTED(link/../value.h)\n",
		"angled.h", "#include <link/../value.h>\n",
		"tested.h", "#if __has_include(\"link/../only.h\")\n#define VALUE 2\n#endif\n",
	)
	if err := os.Symlink("far/inner", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, request := range []Request{
		{Header: "direct.h", From: dir},
		{Header: "computed.h", From: dir},
		{Header: "angled.h", From: dir, Includes: []string{dir}},
		{Header: "tested.h", From: dir},
		{Header: "link/up.h", From: dir},
		{Header: "link/../value.h", From: dir},
		{Header: dir + "/link/../value.h"},
		{Header: "value.h", From: dir + "/link/.."},
		{Header: "value.h", Includes: []string{dir + "/link/.."}},
	} {
		want(t, mustImport(t, NewSession(), request), "VALUE", "const int 2")
	}
	want(t, mustImport(t, NewSession(), Request{Header: "direct.h", From: dir}), "TEXT", `const str "a/../b"`)
}
