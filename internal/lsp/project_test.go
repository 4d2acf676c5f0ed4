package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/viper/viper/internal/fetch"
)

func TestFetchedPackage(t *testing.T) {
	t.Setenv("VIPER_CACHE", t.TempDir())
	commit := strings.Repeat("ab", 20)
	store, _ := fetch.OpenStore()
	folder := store.Path("wire", commit)
	s := start(t, map[string]string{
		"project.vpj": `{"defines": {"N": 1}, "dependencies": {"wire": {"git": "../wire"}}}`,
		"main.vp":     "import wire.util\n\nprint(wire.util.twice(N))\n",
	}, "main.vp")
	list, err := s.Diagnostics(s.ctx, s.uri("main.vp"), 1)
	if s.ok(err); len(list) == 0 || !strings.Contains(fmt.Sprint(list[0].Message), "has not been fetched") {
		t.Fatalf("got %+v", list)
	}

	s.ok(os.CopyFS(folder, fstest.MapFS{"wire.vp": {}, "util.vp": {Data: []byte("def twice(n: int) -> int:\n    return 2 * n\n")}}))
	hash, err := fetch.Hash(folder)
	s.ok(err)
	s.write("project.lock", fmt.Sprintf(`{"version": 1, "packages": [{"name": "wire", "git": "../wire", "rev": "HEAD", "commit": %q, "hash": %q}]}`, commit, hash))
	s.replace("main.vp", "(N)", "(N + 1)")
	s.equal("once it is fetched", s.awaitProblems("main.vp", 0), []string{})
	s.equal("definition", s.definition("main.vp", "twice")[0].URI.FsPath(), filepath.Join(folder, "util.vp"))
	if _, err := s.rename("main.vp", "twice", "double_it"); err == nil {
		t.Error("a name of a fetched package was renamed")
	}
}
