package c

// restraints returns the directives that keep gcc from assuming what is untrue of this program. They are in the text
// so that they hold for whoever compiles it. Clang has only flags for these, which package toolchain gives it.
func (e *emitter) restraints() string {
	var pragmas string
	// gcc knows a function by its name in C, which here is never the library's. It can still make a loop into a call.
	if e.builtins.None {
		pragmas += `#pragma GCC optimize("no-tree-loop-distribute-patterns")` + "\n"
	}
	if e.volatiles.MayUseZero {
		pragmas += `#pragma GCC optimize("no-delete-null-pointer-checks")` + "\n"
	}
	if pragmas == "" {
		return ""
	}
	return "#ifndef __clang__\n" + pragmas + "#endif\n\n"
}
