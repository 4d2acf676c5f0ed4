package unit

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
)

// withoutCounts drops each #N, by which earlier stages tell namesakes apart in the order in which they meet them.
func withoutCounts(name string) string {
	before, after, found := strings.Cut(name, "#")
	if !found {
		return name
	}
	rest := strings.TrimLeft(after, "0123456789")
	if rest == after {
		before += "#"
	}
	return before + withoutCounts(rest)
}

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

// tags hands out short hashes that are all different.
type tags struct {
	counts map[uint64]uint64 // how often each hash has been asked for
	taken  map[uint64]bool
}

// tagRange allows eight letters and digits, so that two tags seldom meet by chance.
const tagRange = 1 << 41

func newTags() tags { return tags{map[uint64]uint64{}, map[uint64]bool{}} }

// take returns the next free tag for a name within a scope.
func (t tags) take(scope, name string) string {
	first := hash(scope + "\x00" + name)
	for {
		tag := (first + t.counts[first]) % tagRange
		t.counts[first]++
		if !t.taken[tag] {
			t.taken[tag] = true
			return strconv.FormatUint(tag, 36)
		}
	}
}
