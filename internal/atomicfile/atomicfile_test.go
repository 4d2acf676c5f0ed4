package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRewriteKeepsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	for _, err := range []error{Write(file, []byte("old"), 0o600), os.Chmod(file, 0o676), os.Symlink("file", link), Rewrite(link, []byte("new"))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	entries, _ := os.ReadDir(dir)
	if string(text) != "new" || info.Mode() != 0o676 || len(entries) != 2 || entries[1].Type() != os.ModeSymlink {
		t.Errorf("got %q, %v, %v", text, info.Mode(), entries)
	}
}

func TestFailureNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	if err := Write(path, nil, 0o600); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".viper-") {
		t.Errorf("got %v", err)
	}
}

func TestRewriteAllChangesNothingIfOneFails(t *testing.T) {
	dir := t.TempDir()
	first := filepath.Join(dir, "first")
	if err := Write(first, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := RewriteAll([]File{{first, []byte("new")}, {filepath.Join(dir, "missing"), nil}})
	text, _ := os.ReadFile(first)
	entries, _ := os.ReadDir(dir)
	if err == nil || string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %q, %v", err, text, entries)
	}
}
