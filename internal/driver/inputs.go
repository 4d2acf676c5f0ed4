package driver

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

// inputs is the state of the files that a build depends on.
type inputs struct {
	Digests map[string]string // by absolute path
	Stamps  map[string]string // of those that need not be read again while their stamps last
	Absent  []string          // their appearance would change the build
	// unsettled says that a digest may not be of what the build read, so that the build must not be remembered.
	unsettled bool
	// incomplete says that the build may have read more, with the same effect.
	incomplete bool
}

// settlingTime is the longest tick of a file system's clock.
const settlingTime = 2 * time.Second

// snapshot is taken after a build that began at start, by the disk's clock, so a file may have been saved meanwhile.
// A Viper source is compared with the text that was compiled. Other programs read the rest, so only their times tell.
func snapshot(paths, absent []string, compiled *source.Set, start time.Time) inputs {
	texts := map[string]string{}
	for _, f := range compiled.Files {
		if !f.Library {
			texts[ospath.Abs(cmp.Or(f.Fetched, f.Name))] = f.Text
		}
	}
	in := inputs{Digests: map[string]string{}, Stamps: map[string]string{}}
	for _, path := range absent {
		in.Absent = append(in.Absent, ospath.Abs(path))
	}
	slices.Sort(in.Absent)
	in.Absent = slices.Compact(in.Absent)
	for _, path := range paths {
		path = ospath.Abs(path)
		if _, seen := in.Digests[path]; seen {
			continue
		}
		data, ok := readRegular(path)
		in.Digests[path] = cache.Digest(data)
		// The disk's clock is coarse, so a file that has only just changed could change again and keep its stamp.
		if stamp, changed := stampOf(path); stamp != "" && changed.Before(start.Add(-settlingTime)) {
			in.Stamps[path] = stamp
		}
		if text, isSource := texts[path]; isSource {
			ok = ok && strings.TrimPrefix(string(data), "\uFEFF") == text
		} else {
			ok = ok && !modifiedSince(path, start)
		}
		in.unsettled = in.unsettled || !ok
	}
	return in
}

// modifiedSince leaves out a time far in the future, which comes from a wrong clock and not from an edit.
func modifiedSince(path string, start time.Time) bool {
	info, err := os.Stat(path)
	return err != nil || !info.ModTime().Before(start) && time.Until(info.ModTime()) < time.Minute
}

// readRegular refuses a pipe, which cannot be read twice.
func readRegular(path string) ([]byte, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil
}

func (in *inputs) unchanged() bool {
	for _, path := range in.Absent {
		if _, err := os.Stat(path); err == nil {
			return false
		}
	}
	for path, digest := range in.Digests {
		if stamp, _ := stampOf(path); stamp != "" && stamp == in.Stamps[path] {
			continue
		}
		if data, ok := readRegular(path); !ok || cache.Digest(data) != digest {
			return false
		}
	}
	return true
}

func (in *inputs) paths() []string { return slices.Sorted(maps.Keys(in.Digests)) }
