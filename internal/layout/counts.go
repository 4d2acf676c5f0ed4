package layout

import "github.com/viper/viper/internal/target"

// CountsSize returns the size of the Counts of std/_shared.vp, which lie just before each shared object:
// a size_t and two 32-bit numbers.
func CountsSize(t *target.Target) int64 { return t.PointerSize + 8 }
