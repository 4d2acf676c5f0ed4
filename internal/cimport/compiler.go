package cimport

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/viper/viper/internal/target"
)

// compiler is what a target's C compiler brings to every file.
type compiler struct {
	macros string
	dirs   []string
	hosted bool // there is a C library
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

// findCompiler asks the first compiler that knows t. Without one, the freestanding headers still work.
func findCompiler(t *target.Target, cacheDir string) *compiler {
	found := answer{Macros: describeTarget(t)}
	for _, command := range candidates(t) {
		if a, ok := ask(command, cacheDir); ok {
			found = a
			break
		}
	}
	c := &compiler{macros: found.Macros + operators, dirs: found.Dirs}
	has := func(name string) bool {
		return slices.ContainsFunc(found.Dirs, func(dir string) bool { return exists(filepath.Join(dir, name)) })
	}
	// A cross compiler may search the host's glibc, which lacks the target's half.
	libc := slices.IndexFunc(found.Dirs, func(dir string) bool { return exists(filepath.Join(dir, "stdio.h")) })
	c.hosted = libc >= 0 && (!exists(filepath.Join(found.Dirs[libc], "gnu-versions.h")) || has("bits/wordsize.h"))
	if !c.hosted {
		c.dirs = slices.DeleteFunc(slices.Clone(c.dirs), func(dir string) bool { return exists(filepath.Join(dir, "stdio.h")) })
		c.macros += "#define __STDC_HOSTED__ 0\n"
	}
	c.dirs = append(c.dirs, builtinDir)
	return c
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func candidates(t *target.Target) [][]string {
	commands := [][]string{{t.Triple + "-gcc"}}
	if t == target.Host() {
		commands = [][]string{strings.Fields(os.Getenv("CC")), {"cc"}, {"gcc"}}
	}
	commands = append(commands, []string{"clang", "--target=" + t.Triple})
	for version := 30; version >= 14; version-- {
		commands = append(commands, []string{fmt.Sprint("clang-", version), "--target=" + t.Triple})
	}
	return commands
}

// answer is what a compiler says of itself.
type answer struct {
	Macros  string
	Dirs    []string
	Ignored []string // folders that it would search if they existed
}

func ask(command []string, cacheDir string) (a answer, ok bool) {
	if len(command) == 0 {
		return a, false
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return a, false
	}
	info, err := os.Stat(path)
	if err != nil {
		return a, false
	}
	key := digest(path, command, info.Size(), info.ModTime().UnixNano(),
		os.Getenv("CPATH"), os.Getenv("C_INCLUDE_PATH"), os.Getenv("SDKROOT"), os.Getenv("INCLUDE"))
	if load(cacheDir, key, &a) && !slices.ContainsFunc(a.Ignored, exists) &&
		!slices.ContainsFunc(a.Dirs, func(dir string) bool { return !exists(dir) }) {
		return a, true
	}

	var report bytes.Buffer
	cmd := exec.Command(path, slices.Concat(command[1:], []string{"-x", "c", "-E", "-dM", "-v", "-"})...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), &report
	out, err := cmd.Output()
	if err != nil || !bytes.HasPrefix(out, []byte("#define")) {
		return a, false
	}
	a = answer{Macros: strings.ReplaceAll(string(out), "\r", "")}
	searching := false
	for line := range strings.Lines(report.String()) {
		line = strings.TrimRight(line, "\r\n")
		if dir, ok := strings.CutPrefix(line, "ignoring nonexistent directory "); ok {
			a.Ignored = append(a.Ignored, strings.Trim(dir, `"`))
		}
		if !strings.HasPrefix(line, " ") {
			searching = strings.HasSuffix(line, "search starts here:")
		} else if dir, err := filepath.EvalSymlinks(line[1:]); searching && err == nil {
			if dir, err = filepath.Abs(dir); err == nil {
				a.Dirs = append(a.Dirs, dir)
			}
		}
	}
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
	if unsignedChar(t) {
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

// unsignedChar reports whether C's plain char has no sign on t.
func unsignedChar(t *target.Target) bool {
	return t.BitFields == target.Arm || t.Arch == "riscv64"
}
