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

func TestRenameReachesTheProjectFromAnyFolder(t *testing.T) {
	const use = "import util\n\nprint(util.twice(1))\n"
	for _, from := range []string{"src/main.vp", "src/other.vp", "src/inner/part.vp", "tests/test_util.vp", "examples/demo/main.vp"} {
		t.Run(from, func(t *testing.T) {
			files := map[string]string{
				"project.vpj":        `{"source_dir": "src"}`,
				"src/util.vp":        "def twice(n: int) -> int:\n    return 2 * n\n",
				"tests/test_util.vp": use,
				"examples/simple.vp": use,
				from:                 use,
			}
			s := start(t, files, from)
			edit, err := s.rename(from, "twice", "double_it")
			s.ok(err)
			for name, text := range files {
				s.equal(name, s.edited(name, edit.Changes[s.uri(name)]), strings.ReplaceAll(text, "twice", "double_it"))
			}
		})
	}
}

func TestFolderLinkedIntoAProject(t *testing.T) {
	s := start(t, map[string]string{
		"app/project.vpj":        `{"source_dir": "src", "defines": {"N": 1}}`,
		"app/src/util.vp":        "def twice(n: int) -> int:\n    return 2 * n\n",
		"app/tests/test_util.vp": "",
	})
	s.ok(os.Symlink(filepath.Join(s.folder, "app", "tests"), filepath.Join(s.folder, "link")))
	s.write("link/test_util.vp", "import util\n\nprint(util.twice(N))\n")
	s.open("link/test_util.vp")
	s.equal("problems", s.problems("link/test_util.vp"), []string{})
}
