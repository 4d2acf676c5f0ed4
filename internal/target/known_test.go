package target

import (
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	for _, want := range append(All(), Host()) {
		if got, err := Lookup(want.Triple); got != want {
			t.Errorf("Lookup(%q) = %v, %v", want.Triple, got, err)
		}
	}
	if got, _ := Lookup("x86_64-pc-windows-msvc"); got == nil || got.LongSize != 4 || got.Macros["_WIN64"] != "1" {
		t.Errorf("a triple with a vendor gave %#v", got)
	}
	_, err := Lookup("z80")
	for _, known := range All() {
		if err == nil || !strings.Contains(err.Error(), known.Triple) {
			t.Errorf("the error %q does not list %s", err, known)
		}
	}
}

func TestOtherHosts(t *testing.T) {
	for _, c := range []struct{ goarch, goos, triple, macro string }{
		{"amd64", "darwin", "x86_64-apple-darwin", "__APPLE__"},
		{"amd64", "windows", "x86_64-windows-msvc", "_WIN64"},
		{"arm64", "windows", "aarch64-windows-msvc", "_WIN32"},
		{"amd64", "freebsd", "x86_64-freebsd", "__FreeBSD__"},
		{"386", "linux", "i686-linux-gnu", "__i386__"},
	} {
		if got := forGo(c.goarch, c.goos); got.Triple != c.triple || got.Macros[c.macro] != "1" {
			t.Errorf("%s/%s is %#v", c.goos, c.goarch, got)
		}
	}
}
