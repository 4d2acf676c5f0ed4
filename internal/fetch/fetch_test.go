package fetch

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/viper/viper/internal/testenv"
)

func TestLocations(t *testing.T) {
	for _, location := range []string{"https://example.com/a.git", "git@example.com:a-b.git", "ssh://git@[::1]/a", "file:///a b", "../a", `C:\a`} {
		if err := CheckLocation(location); err != nil {
			t.Error(err)
		}
	}
	for _, location := range []string{"", "https://", "-x", "ext::x", "https::x", "other://x", "ssh://-x/a", "ssh://me@-x/a", "me@-x:a", "a\nb"} {
		if CheckLocation(location) == nil {
			t.Errorf("%q is accepted", location)
		}
	}
	for _, rev := range []string{"", "-x", "+a", "a:b", "a..b", "a^", "@{1}", "a b", "*"} {
		if CheckRevision(rev) == nil {
			t.Errorf("%q is accepted", rev)
		}
	}
}

func TestFilesStayInTheirFolder(t *testing.T) {
	file := func(path string) *blob { return &blob{path: path, data: []byte("text")} }
	link := func(path, target string) *blob { return &blob{path: path, data: []byte(target), isLink: true} }
	for _, blobs := range [][]*blob{
		{file("../out")}, {file("a/../../out")}, {file("/out")}, {file(`..\out`)}, {file(".GIT/config")}, {file("a"), file("a")},
		{link("a", "../out")}, {link("a", "/b"), file("b")}, {link("a", "a")}, {link("a", ".."), file("a/out")},
	} {
		top := t.TempDir()
		err := extract(blobs, filepath.Join(top, "files"))
		if _, missing := os.Lstat(filepath.Join(top, "out")); err == nil || missing == nil {
			t.Errorf("%s: got %v, or a file outside", blobs[0].path, err)
		}
	}
	folder := filepath.Join(t.TempDir(), "files")
	err := extract([]*blob{link("a/b", "../c"), link("c", "d"), file("d")}, folder)
	if data, _ := os.ReadFile(filepath.Join(folder, "a", "b")); err != nil || string(data) != "text" {
		t.Errorf("a link to a file of the package gives %q, %v", data, err)
	}
}

func TestHashIsFixed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "files")
	if err := extract([]*blob{{path: "a/b.vp", data: []byte("x = 1\r\n")}}, folder); err != nil {
		t.Fatal(err)
	}
	const want = "sha256:1323b3751f5fb3044b707e5848e825fc6ea72845a56a0a083a37b84f7aa7bb8e" // lock files hold it
	if got, err := Hash(folder); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNoPasswordIsAskedFor(t *testing.T) {
	testenv.Need(t, "git")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	for name, value := range map[string]string{"HOME": t.TempDir(), "GIT_CONFIG_NOSYSTEM": "1", "GIT_ASKPASS": "", "no_proxy": "*", "LC_ALL": "C"} {
		t.Setenv(name, value)
	}
	_, err := Store{filepath.Join(t.TempDir(), "packages")}.Download(t.Context(), server.URL+"/a.git", DefaultRevision)
	if err == nil || !strings.Contains(err.Error(), "prompts disabled") {
		t.Errorf("got %v", err)
	}
}
