package driver

import (
	"os"
	"testing"
	"time"

	"github.com/viper/viper/internal/source"
)

func save(t *testing.T, path, text string, at time.Time) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, at, at); err != nil {
		t.Fatal(err)
	}
}

func TestInputs(t *testing.T) {
	start := time.Now()
	before := start.Add(-time.Hour)
	compiled := &source.Set{}
	compiled.Add("main.vp", "\uFEFFa")
	for _, row := range []struct {
		name, path, text string
		at               time.Time
		during, reusable bool
	}{
		{"saved again unchanged", "a.h", "h", start, false, true},
		{"changed with its size and time kept", "a.h", "H", before, false, false},
		{"an import appears", "new.vp", "", before, false, false},
		{"a source changes during the build", "main.vp", "b", before, true, false},
		{"a source is saved unchanged during the build", "main.vp", "\uFEFFa", start, true, true},
		{"a header changes during the build", "a.h", "H", start.Add(time.Second), true, false},
		{"a header is dated next year", "a.h", "h", start.AddDate(1, 0, 0), true, true},
	} {
		t.Chdir(t.TempDir())
		save(t, "main.vp", "\uFEFFa", before)
		save(t, "a.h", "h", before)
		if row.during {
			save(t, row.path, row.text, row.at)
		}
		in := snapshot([]string{"main.vp", "a.h"}, []string{"new.vp"}, compiled, start)
		save(t, row.path, row.text, row.at)
		if got := !in.unsettled && in.unchanged(); got != row.reusable {
			t.Errorf("%s: reusable is %v", row.name, got)
		}
	}
}

func TestStampsNoticeAChangeThatKeepsSizeAndTime(t *testing.T) {
	t.Chdir(t.TempDir())
	before := time.Now().Add(-time.Hour)
	save(t, "a.h", "h", before)
	in := snapshot([]string{"a.h"}, nil, &source.Set{}, time.Now().Add(time.Hour))
	if !in.unchanged() {
		t.Error("an untouched file counts as changed")
	}
	_, first := stampOf("a.h")
	for latest := first; latest.Equal(first) && !first.IsZero(); _, latest = stampOf("a.h") {
		save(t, "a.h", "H", before) // until the disk's clock has ticked
	}
	save(t, "a.h", "H", before)
	if in.unchanged() {
		t.Error("the change was missed")
	}
}
