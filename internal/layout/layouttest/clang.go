package layouttest

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

// SuitClang takes from a record what clang lays out unlike gcc, whom Viper follows: on MinGW, bit-fields that are
// in a union or under any kind of packing.
func SuitClang(on *target.Target, r *types.Record) {
	hasBits := slices.ContainsFunc(r.Fields, func(f *types.Field) bool { return f.BitField })
	if on.BitFields != target.MinGW || !hasBits {
		return
	}
	r.Kind, r.Packed, r.MaxPack = types.Struct, false, 0
	for _, f := range r.Fields {
		f.Packed = false
	}
}

// Clang returns the path of the newest clang, which Debian installs only under a name with its version.
func Clang(t testing.TB) string {
	t.Helper()
	for version := 30; version >= 14; version-- {
		if path, err := exec.LookPath(fmt.Sprint("clang-", version)); err == nil {
			return path
		}
	}
	return testenv.Need(t, "clang")
}
