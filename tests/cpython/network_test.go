package cpython

import (
	"runtime"
	"testing"
)

// Both languages make the same random calls on sockets, and must get the same results and errors.
func TestSockets(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("sockets need Linux or macOS")
	}
	const root = "_programs/network.vp"
	want := output(t, python(t, "", root, *seed, *rounds))
	requireSame(t, output(t, command(t, "", build(t, root), *seed, *rounds)), want)
}
