package layouttest

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/viper/viper/internal/testenv"
)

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
