package cimport

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
)

// compiler is what a target's C compiler brings to every file.
type compiler struct {
	macros string
	dirs   []string
	absent []string // folders that it would search if they existed
	hosted bool     // there is a C library
}

// operators stand in for the preprocessor operators that the library lacks.
const operators = `
#define __has_attribute(x) 1
#define __has_c_attribute(x) 0
#define __has_cpp_attribute(x) 0
#define __has_declspec_attribute(x) 0
#define __has_warning(x) 0
#define __building_module(x) 0
#define __is_identifier(x) 1
#define __is_target_arch(x) 0
#define __is_target_vendor(x) 0
#define __is_target_os(x) 0
#define __is_target_environment(x) 0
#define __is_target_variant_os(x) 0
#define __is_target_variant_environment(x) 0
#define __viper_pragma(x) _Pragma(x) __viper_said(x)
`

// chooseCompiler asks the compiler that would build the program's C. Without one, the freestanding headers still work.
func chooseCompiler(req Request) (*compiler, error) {
	tools, err := toolchain.FindForHeaders(context.Background(), memory(req.CacheDir), req.Target, req.Compiler)
	if err != nil {
		return nil, err
	}
	if tools == nil {
		return newCompiler(answer{Macros: describeTarget(req.Target)}), nil
	}
	found, ok := ask(tools, req.CacheDir)
	switch {
	case !ok && req.Compiler.CC != "":
		return nil, fmt.Errorf("the C compiler %q does not list its macros for %s when given -E -dM", req.Compiler.CC, req.Target)
	case !ok: // this clang does not know the target, and so cannot build for it either
		found = answer{Macros: describeTarget(req.Target)}
	}
	return newCompiler(found), nil
}

func newCompiler(found answer) *compiler {
	c := &compiler{macros: found.Macros + operators, dirs: absolutePaths(found.Found), absent: absolutePaths(found.Missing)}
	has := func(name string) bool {
		return slices.ContainsFunc(c.dirs, func(dir string) bool { return ospath.Exists(ospath.Join(dir, name)) })
	}
	// A cross compiler may search the host's glibc, which lacks the target's half.
	libc := slices.IndexFunc(c.dirs, func(dir string) bool { return ospath.Exists(ospath.Join(dir, "stdio.h")) })
	c.hosted = libc >= 0 && (!ospath.Exists(ospath.Join(c.dirs[libc], "gnu-versions.h")) || has("bits/wordsize.h"))
	if !c.hosted {
		c.dirs = slices.DeleteFunc(c.dirs, func(dir string) bool { return ospath.Exists(ospath.Join(dir, "stdio.h")) })
		c.macros += "#define __STDC_HOSTED__ 0\n"
	}
	c.dirs = append(c.dirs, builtinDir)
	return c
}

func absolutePaths(paths []string) []string {
	list := make([]string, len(paths))
	for i, path := range paths {
		list[i] = ospath.Abs(path)
	}
	return list
}

// answer is what a compiler says of itself.
type answer struct {
	Macros string
	toolchain.HeaderFolders
}

// isCurrent reports whether the same folders exist as when the compiler answered.
func (a *answer) isCurrent() bool {
	isGone := func(dir string) bool { return !ospath.Exists(dir) }
	return !slices.ContainsFunc(a.Missing, ospath.Exists) && !slices.ContainsFunc(a.Found, isGone)
}

func ask(tools *toolchain.Toolchain, cacheDir string) (answer, bool) {
	command := tools.CommandForC()
	key := digest(command, tools.Identity())
	var known answer
	if load(cacheDir, key, &known) && known.isCurrent() {
		return known, true
	}

	var report bytes.Buffer
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"-x", "c", "-E", "-dM", "-v", "-"})...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), &report
	cmd.WaitDelay = toolchain.OutputGrace
	out, err := cmd.Output()
	if !toolchain.Succeeded(err) || !bytes.HasPrefix(out, []byte("#define")) {
		return answer{}, false
	}
	a := answer{strings.ReplaceAll(string(out), "\r", ""), toolchain.ParseHeaderFolders(report.String())}
	store(cacheDir, key, a)
	return a, true
}

// describeTarget gives the macros that portable headers test, for when there is no compiler to ask.
func describeTarget(t *target.Target) string {
	word := "long"
	if t.LongSize < t.PointerSize {
		word = "long long"
	}
	macros := map[string]string{
		"__STDC__": "1", "__STDC_VERSION__": "201710L", "__CHAR_BIT__": "8", "__GNUC__": "4", "__GNUC_MINOR__": "2",
		"__SIZEOF_SHORT__": "2", "__SIZEOF_INT__": "4", "__SIZEOF_LONG_LONG__": "8",
		"__SIZE_TYPE__": "unsigned " + word, "__PTRDIFF_TYPE__": word, "__WCHAR_TYPE__": "int",
		"__ORDER_LITTLE_ENDIAN__": "1234", "__ORDER_BIG_ENDIAN__": "4321", "__BYTE_ORDER__": "1234",
	}
	for name, value := range t.Macros {
		if strings.HasPrefix(name, "_") {
			macros[name] = value
		}
	}
	if t.UnsignedChar {
		macros["__CHAR_UNSIGNED__"] = "1"
	}
	switch {
	case t.OS == "windows":
		macros["__WCHAR_TYPE__"] = "unsigned short"
	case t.BitFields == target.Arm:
		macros["__WCHAR_TYPE__"] = "unsigned int"
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		fmt.Fprintf(&text, "#define %s %s\n", name, macros[name])
	}
	return text.String()
}
