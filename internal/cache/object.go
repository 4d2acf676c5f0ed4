package cache

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
)

// This file keeps the objects of a program's units. An entry is the object, and then its digest.

// Load returns the object that has a key, if there is a sound one.
func (c *Cache) Load(key string) ([]byte, bool) {
	entry, err := read(filepath.Join(c.dir, objects, key))
	size := len(entry) - sha256.Size
	if err != nil || size < 0 {
		return nil, false
	}
	sum := sha256.Sum256(entry[:size])
	return entry[:size], bytes.Equal(sum[:], entry[size:])
}

// Save stores an object, which it first writes in a Work folder. One that cannot be stored is only missed later.
func (c *Cache) Save(key string, data []byte, work string) {
	sum := sha256.Sum256(data)
	draft := filepath.Join(work, key)
	if os.WriteFile(draft, append(data[:len(data):len(data)], sum[:]...), 0o600) == nil {
		_ = os.Rename(draft, filepath.Join(c.dir, objects, key))
	}
}
