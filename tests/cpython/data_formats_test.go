package cpython

import (
	"testing"

	"github.com/viper/viper/internal/testenv"
)

// The program is Python too, and makes the same random choices in each language.
func TestDataFormats(t *testing.T) {
	t.Parallel()
	const root = "_programs/data_formats.vp"
	args := []string{*seed, *rounds}
	probe := command(t, "", testenv.Need(t, "python3"), "-c", hasRecentFormats)
	if probe.Run() == nil {
		args = append(args, "recent")
	}
	want := output(t, python(t, "", root, args...))
	requireSame(t, output(t, command(t, "", build(t, root), args...)), want)
}

// hasRecentFormats succeeds in the releases of CPython whose every detail the modules follow.
const hasRecentFormats = "import sys; sys.exit(not (3, 12, 4) <= sys.version_info < (3, 13))"
