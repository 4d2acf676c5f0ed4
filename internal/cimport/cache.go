package cimport

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/viper/viper/internal/atomicfile"
)

// cacheFormat must change whenever the same input would be stored differently.
const cacheFormat = 2

// digest hashes values that hold no pointers below the top.
func digest(values ...any) string {
	h := sha256.New()
	for _, v := range values {
		fmt.Fprintf(h, "%#v\n", v)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

func cachePath(dir, key string) string {
	return filepath.Join(dir, fmt.Sprintf("c%d-%s", cacheFormat, key))
}

// load reads a cache entry. A damaged one counts as missing.
func load(dir, key string, value any) bool {
	if dir == "" {
		return false
	}
	data, err := os.ReadFile(cachePath(dir, key))
	if err != nil || len(data) < sha256.Size {
		return false
	}
	sum, body := data[:sha256.Size], data[sha256.Size:]
	return [sha256.Size]byte(sum) == sha256.Sum256(body) && gob.NewDecoder(bytes.NewReader(body)).Decode(value) == nil
}

// store writes a cache entry if it can.
func store(dir, key string, value any) {
	var body bytes.Buffer
	if dir == "" || gob.NewEncoder(&body).Encode(value) != nil || os.MkdirAll(dir, 0o777) != nil {
		return
	}
	sum := sha256.Sum256(body.Bytes())
	_ = atomicfile.Write(cachePath(dir, key), append(sum[:], body.Bytes()...), 0o666) // a cache may be read-only or full
}

// memory lends a cache's folder to the search for a compiler.
type memory string

func (dir memory) Get(key string, record any) bool { return load(string(dir), key, record) }
func (dir memory) Put(key string, record any)      { store(string(dir), key, record) }
