package std_test

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/cache"
)

// These modules have arms for other systems, or say that a system lacks what they need.
func TestSystemModulesOnOtherTargets(t *testing.T) {
	store, err := cache.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ module, triple, complaint string }{
		{"subprocess", "aarch64-apple-darwin", ""},
		{"subprocess", "wasm32-wasi", "subprocess is for Linux, macOS and Windows"},
		{"logging", "x86_64-windows-msvc", ""},
		{"argparse", "x86_64-windows-msvc", ""},
		{"logging", "wasm32-wasi", ""},
		{"datetime", "i686-linux-gnu", ""},
		{"datetime", "thumbv7em-none-eabi", "local time needs a C library"},
	} {
		report := checkFor(t, store, "_system/"+c.module+"_module", c.triple)
		if (report == "") != (c.complaint == "") || !strings.Contains(report, c.complaint) {
			t.Errorf("%s for %s: want %q, got:\n%s", c.module, c.triple, c.complaint, report)
		}
	}
}
