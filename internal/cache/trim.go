package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	trimEvery = time.Hour
	maxAge    = 7 * 24 * time.Hour
	maxSize   = 1 << 30
	// No build that is still running has left a file alone for this long.
	minAge     = time.Hour
	maxWorkAge = 24 * time.Hour
)

// Trim deletes, at most once an hour, what killed builds left, what has gone unused for a week, and the least
// recently used of what exceeds 1 GiB.
func (c *Cache) Trim() {
	marker := filepath.Join(c.dir, "viper-trimmed")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < trimEvery {
		return
	}
	_ = os.WriteFile(marker, []byte("\n"), 0o600) // on a full disk, trimming is all the more wanted
	c.trim(time.Now(), maxSize)
}

// trim ignores errors: another build may be deleting the same files.
func (c *Cache) trim(now time.Time, limit int64) {
	type entry struct {
		part string
		fs.FileInfo
	}
	var entries []entry
	for _, part := range parts {
		list, _ := os.ReadDir(filepath.Join(c.dir, part))
		for _, item := range list {
			if info, err := item.Info(); err == nil {
				entries = append(entries, entry{part, info})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, e := range entries {
		size += e.Size()
		age := now.Sub(e.ModTime())
		if e.part == work && age > maxWorkAge || e.part != work && (age > maxAge || size > limit && age > minAge) {
			_ = os.RemoveAll(filepath.Join(c.dir, e.part, e.Name()))
		}
	}
}
