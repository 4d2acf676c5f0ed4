package load

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/std"
)

// project writes files that hold their own paths into a new working folder, and loads the first as the root.
func project(t *testing.T, paths ...string) (*Loader, *Module) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, path := range paths {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("# "+path), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	l := New(&source.Set{}, &diag.List{}, []string{"first", "second"}, nil)
	root, err := l.Root(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return l, root
}

// imports checks that from finds the file at path, under the given name.
func imports(t *testing.T, l *Loader, from *Module, written, path, name string) *Module {
	t.Helper()
	dotted := strings.TrimLeft(written, ".")
	m, err := l.Import(from, len(written)-len(dotted), strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' }))
	if err != nil {
		t.Fatal(err)
	}
	if filepath.ToSlash(m.Path) != path || m.Name != name {
		t.Errorf("%s is %s in %s, want %s in %s", written, m.Name, m.Path, name, path)
	}
	return m
}

func TestSearchOrder(t *testing.T) {
	l, root := project(t, "my app/main.vp", "my app/a.vp", "my app/b.vp", "my app/p/m.vp", "my app/p/a.vp",
		"first/b.vp", "first/c.vp", "second/c.vp", "second/d.vp", "second/a.vp")
	m := imports(t, l, root, "p.m", "my app/p/m.vp", "p.m")
	imports(t, l, m, "a", "my app/p/a.vp", "p.a")
	imports(t, l, m, "b", "my app/b.vp", "b")
	imports(t, l, m, "c", "first/c.vp", "c")
	imports(t, l, m, "..a", "my app/a.vp", "a")
	imports(t, l, m, "builtins", "std/builtins.vp", "builtins")
	d := imports(t, l, m, "d", "second/d.vp", "d")
	imports(t, l, d, "a", "second/a.vp", "a.2")
	if again := imports(t, l, d, "main", "my app/main.vp", "main"); again != root {
		t.Error("a cycle loads the root twice")
	}
}

func TestPackages(t *testing.T) {
	l, root := project(t, "main.vp", "p/__init__.vp", "p.vp", "bare/m.vp", "late/m.vp", "first/late.vp", "builtins/m.vp")
	p := imports(t, l, root, "p", "p/__init__.vp", "p")
	imports(t, l, p, ".", "p/__init__.vp", "p")
	imports(t, l, root, "bare", "bare/__init__.vp", "bare")
	imports(t, l, root, "late", "first/late.vp", "first.late")
	imports(t, l, root, "builtins", "std/builtins.vp", "builtins")
}

func TestUserFilesAndTheLibrary(t *testing.T) {
	l, root := project(t, "builtins.vp", "other.vp")
	library := imports(t, l, root, "builtins", "std/builtins.vp", "std.builtins")
	if _, err := l.Import(library, 0, []string{"other"}); !errors.Is(err, ErrNotFound) {
		t.Errorf("the library can see the user's files: %v", err)
	}
}

func TestLinksLeadToOneModule(t *testing.T) {
	l, root := project(t, "main.vp", "a.vp")
	if err := os.Symlink("a.vp", "b.vp"); err != nil {
		t.Skip("skipped: no symbolic links:", err)
	}
	if imports(t, l, root, "a", "a.vp", "a") != imports(t, l, root, "b", "a.vp", "a") {
		t.Error("the file is loaded twice")
	}
}

func TestMissingFiles(t *testing.T) {
	l, root := project(t, "main.vp")
	if _, err := l.Import(root, 0, []string{"a", "b"}); !errors.Is(err, ErrNotFound) || err.Error() != "no module named 'a.b'" {
		t.Errorf("got %v", err)
	}
	if !slices.Contains(l.Absent, ospath.Abs("second/a/b.vp")) || !slices.Equal(l.Inputs, []string{ospath.Abs("main.vp")}) {
		t.Errorf("read %q and missed %q", l.Inputs, l.Absent)
	}
	if _, err := l.Root("gone.vp"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "cannot read gone.vp: ") {
		t.Errorf("got %v", err)
	}
}

func TestOverlay(t *testing.T) {
	project(t, "main.vp")
	var diagnostics diag.List
	l := New(&source.Set{}, &diagnostics, nil, map[string]string{ospath.Abs("main.vp"): "x = ", ospath.Abs("unsaved.vp"): "y = 1"})
	root, err := l.Root("main.vp")
	if err != nil || len(diagnostics.Items) != 1 {
		t.Fatalf("got %v and %d diagnostics", err, len(diagnostics.Items))
	}
	if m := imports(t, l, root, "unsaved", "unsaved.vp", "unsaved"); len(m.File.Body) != 1 || l.Inputs != nil {
		t.Errorf("got %d statements after reading %q", len(m.File.Body), l.Inputs)
	}
}

func TestLibraryParses(t *testing.T) {
	names := std.Paths()
	if names == nil {
		t.Fatal("no library")
	}
	var files source.Set
	var diagnostics diag.List
	l := New(&files, &diagnostics, nil, nil)
	for _, name := range names {
		if m := l.Standard(std.ModuleName(name)); m == nil || !m.File.Source.Library {
			t.Errorf("%s is not found as part of the library", name)
		}
	}
	for _, d := range diagnostics.Items {
		at := files.Position(d.Span.Start)
		t.Errorf("%s:%d: %s", at.File.Name, at.Line, d.Message)
	}
}
