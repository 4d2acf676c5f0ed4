// Package cache keeps the results of builds between runs.
//
// It takes no locks. Every entry appears by a rename and is checked when it is read, so builds may run at once or be
// killed, and any file may be deleted at any time.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/ospath"
)

// The parts of a cache. Nothing outside them is ever deleted, since VIPER_CACHE may name a folder with other files.
const (
	records = "viper-records"
	outputs = "viper-outputs"
	objects = "viper-objects"
	headers = "viper-headers"
	work    = "viper-work"
)

var parts = []string{records, outputs, objects, headers, work}

// Cache is a folder of records, found by key, and of files, found by their contents.
type Cache struct {
	dir string
	// Temporary says that the usual folder cannot be written, so that this one goes at Close.
	Temporary bool
}

// Folder returns where the user's cache is: VIPER_CACHE, or viper in the system's folder for caches.
func Folder() (string, error) {
	if dir := os.Getenv("VIPER_CACHE"); dir != "" {
		return ospath.Abs(dir), nil
	}
	dir, err := os.UserCacheDir()
	return ospath.Join(dir, "viper"), err
}

// Open opens the user's cache or, if that cannot be written, a temporary one.
func Open() (*Cache, error) {
	if dir, err := Folder(); err == nil {
		if c, err := At(dir); err == nil {
			return c, nil
		}
	}
	dir, err := os.MkdirTemp("", "viper-")
	if err != nil {
		return nil, fmt.Errorf("no folder to build in; set VIPER_CACHE to one that can be written: %w", err)
	}
	c, err := At(dir)
	if err != nil {
		_ = os.RemoveAll(dir) // the first error is the one to report
		return nil, err
	}
	c.Temporary = true
	return c, nil
}

// At opens the cache in an absolute folder, which it makes if need be.
func At(dir string) (*Cache, error) {
	for _, part := range parts {
		if err := os.MkdirAll(ospath.Join(dir, part), 0o700); err != nil {
			return nil, err
		}
	}
	dir = ospath.Real(dir) // so that no name in it depends on a link
	// Only the owner of a folder on a writable disk can set its time.
	return &Cache{dir: dir}, os.Chtimes(filepath.Join(dir, work), time.Time{}, time.Now())
}

// Close removes a temporary cache.
func (c *Cache) Close() {
	if c.Temporary {
		_ = os.RemoveAll(c.dir) // the system clears what is left
	}
}

// Headers returns the folder for translated C headers.
func (c *Cache) Headers() string { return filepath.Join(c.dir, headers) }

// Work makes an empty folder for one build, which the caller removes.
func (c *Cache) Work() (string, error) { return os.MkdirTemp(filepath.Join(c.dir, work), "") }

// Digest names some contents.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Key names a list of values, which must hold no pointers.
func Key(values ...any) string { return Digest(fmt.Appendf(nil, "%#v", values)) }

// Stamp identifies the installed version of a program without reading it.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())
}

// Get reads the record that has a key, and reports whether there is a sound one.
func (c *Cache) Get(key string, record any) bool {
	data, err := read(filepath.Join(c.dir, records, key))
	return err == nil && json.Unmarshal(data, record) == nil
}

// Put stores a record. One that cannot be stored is only missed later, so there is no error.
func (c *Cache) Put(key string, record any) {
	if data, err := json.Marshal(record); err == nil {
		_ = atomicfile.Write(filepath.Join(c.dir, records, key), data, 0o600)
	}
}

// Keep moves a file from a Work folder into the cache, and returns its name there.
func (c *Cache) Keep(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	name := Digest(data) + filepath.Ext(path)
	// Windows cannot replace a program that is running, and has no need to.
	if err := os.Rename(path, c.Path(name)); err != nil && !c.Has(name) {
		return "", err
	}
	return name, nil
}

// Has reports whether a kept file is still there, and whole.
func (c *Cache) Has(name string) bool {
	data, err := read(c.Path(name))
	return err == nil && name == Digest(data)+filepath.Ext(name)
}

// Path returns where a kept file is.
func (c *Cache) Path(name string) string { return filepath.Join(c.dir, outputs, name) }

// read reads an entry, and marks it as used.
func read(path string) ([]byte, error) {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is trimmed early
	return os.ReadFile(path)
}
