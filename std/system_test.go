package std_test

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
)

// These modules have arms for other systems, or say that a system lacks what they need.
func TestSystemModulesOnOtherTargets(t *testing.T) {
	store, err := cache.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ module, triple, complaint string }{
		{"subprocess", "aarch64-apple-darwin", ""},
		{"subprocess", "x86_64-windows-msvc", "subprocess is for Linux and macOS"},
		{"logging", "x86_64-windows-msvc", ""},
		{"logging", "wasm32-wasi", ""},
		{"datetime", "i686-linux-gnu", ""},
		{"datetime", "thumbv7em-none-eabi", "local time needs a C library"},
	} {
		r := driver.Request{Root: "../tests/library/_system/" + c.module + "_module.vp"}
		r.Target = c.triple
		options, err := r.Options(frontend.Check)
		if err != nil {
			t.Fatal(err)
		}
		result, err := (&driver.Driver{Cache: store}).Compile(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		var report strings.Builder
		if err := diag.Render(&report, result.Files, result.Diagnostics, false); err != nil {
			t.Fatal(err)
		}
		if (report.Len() == 0) != (c.complaint == "") || !strings.Contains(report.String(), c.complaint) {
			t.Errorf("%s for %s: want %q, got:\n%s", c.module, c.triple, c.complaint, &report)
		}
	}
}
