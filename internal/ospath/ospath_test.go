//go:build unix

package ospath

import (
	"errors"
	"os"
	"testing"
)

func TestPathsNameWhatTheSystemFinds(t *testing.T) {
	top := Real(t.TempDir())
	t.Chdir(top)
	if err := errors.Join(os.MkdirAll("far/inner", 0o700), os.Symlink("far/inner", "link")); err != nil {
		t.Fatal(err)
	}
	for _, row := range [][2]string{
		{Clean("far/./inner/../x"), "far/x"},
		{Clean("far/.."), "."},
		{Clean("link/../x"), "link/../x"},
		{Clean("link/../../x"), "link/../../x"},
		{Clean("link/../inner/../x"), "link/../x"},
		{Clean("missing/../x"), "missing/../x"},
		{Clean("a..b//c/"), "a..b/c"},
		{Join("", "link", "..", "x"), "link/../x"},
		{Resolve("far", "/x"), "/x"},
		{Dir("link/../x"), "link/.."},
		{Dir("x"), "."},
		{Parent("link"), "."},
		{Parent("."), ".."},
		{Parent("link/.."), "link/../.."},
		{Real("link/.."), top + "/far"},
	} {
		if row[0] != row[1] {
			t.Errorf("got %q, want %q", row[0], row[1])
		}
	}
	t.Chdir(top + "/link") // as a shell does, this puts the link in PWD
	if got := Real(".."); got != top+"/far" {
		t.Errorf("above a linked working folder is %q", got)
	}
}
