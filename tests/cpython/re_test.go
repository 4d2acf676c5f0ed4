package cpython

import "testing"

// CPython makes up patterns, some of them damaged, with texts and templates. Both match, split and replace with each.
func TestRegularExpressions(t *testing.T) {
	t.Parallel()
	testScript(t, "patterns")
}
