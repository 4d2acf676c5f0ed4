package toolchain

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
)

// This file finds the C compilers that are installed.

// compiler is one C compiler.
type compiler struct {
	command  []string // the program, and the words that always follow it
	programs []string // those that the command names: any wrappers such as ccache, and last the compiler itself
	clang    int      // its major version, or 0 for another compiler
	isZig    bool     // it is `zig cc`: clang, with other names for machines, and its own linkers and C libraries

	// machine holds its flags for the target and the processor, for compiling and linking alike.
	machine []string
}

func (c *compiler) String() string { return strings.Join(c.command, " ") }

// with returns the command that runs the compiler for its machine, with more arguments.
func (c *compiler) with(args ...[]string) []string {
	return slices.Concat(c.command, c.machine, slices.Concat(args...))
}

// stamp changes when any program of the command does.
func (c *compiler) stamp() string {
	parts := slices.Clone(c.command)
	for _, path := range c.programs {
		parts = append(parts, cache.Stamp(path))
	}
	return strings.Join(parts, "\x00")
}

// version is clang's, or 0 for another compiler or none.
func (c *compiler) version() int {
	if c == nil {
		return 0
	}
	return c.clang
}

type finder struct {
	ctx   context.Context
	cache Memory
}

var (
	clangVersion = regexp.MustCompile(`clang version (\d+)`)
	commandWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	quotedText   = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	zigCommand   = regexp.MustCompile(`zig[^\s/\\]*\s?cc\b`)
)

// splitCommand cuts a command at the spaces that are not in quotes, or in the name of a program that exists.
// A backslash is itself, as it is in a path on Windows.
func splitCommand(text string) []string {
	var words []string
	for _, span := range slices.Backward(commandWord.FindAllStringIndex(text, -1)) {
		if _, err := exec.LookPath(text[:span[1]]); err == nil {
			words, text = []string{text[:span[1]]}, text[span[1]:]
			break
		}
	}
	for _, word := range commandWord.FindAllString(text, -1) {
		words = append(words, quotedText.ReplaceAllString(word, "$1$2"))
	}
	return words
}

// locate finds the programs of a command, and gives them paths that hold in any folder.
func locate(text string) (*compiler, error) {
	c := &compiler{command: splitCommand(text), isZig: zigCommand.MatchString(text)}
	if len(c.command) == 0 {
		return nil, exec.ErrNotFound
	}
	for i, word := range c.command {
		path, err := exec.LookPath(word)
		switch {
		case err != nil && i == 0:
			return nil, errors.Unwrap(err)
		case err != nil, c.isZig && i > 0 && word == "cc":
			continue
		case i == 0 || filepath.Base(word) != word:
			c.command[i] = ospath.Abs(path)
		}
		c.programs = append(c.programs, ospath.Abs(path))
	}
	return c, nil
}

// named finds a compiler and its version. Each installation is run for that only once.
func (f finder) named(command string) (*compiler, error) {
	c, err := locate(command)
	if err != nil {
		return nil, err
	}
	key := cache.Key("clang version", c.stamp())
	if f.cache.Get(key, &c.clang) {
		return c, nil
	}
	banner, err := run(f.ctx, "", "", c.with([]string{"--version"})...)
	if err != nil {
		return nil, err
	}
	if match := clangVersion.FindStringSubmatch(banner); match != nil {
		c.clang, _ = strconv.Atoi(match[1]) // digits
	}
	f.cache.Put(key, c.clang)
	return c, nil
}

// first finds the first of some compilers that is installed, or gives nil.
func (f finder) first(commands ...string) *compiler {
	for _, command := range commands {
		if found, err := f.named(command); err == nil {
			return found
		}
	}
	return nil
}

// gnuTriple is what the names of GNU's tools for a target start with.
func gnuTriple(t *target.Target) string {
	switch {
	case t.IsMinGW():
		return t.Arch + "-w64-mingw32"
	case t.Family == target.Thumb:
		return "arm-none-eabi"
	case t.Family == target.RISCV && t.OS == "none":
		return "riscv64-unknown-elf" // for 32 bits too
	}
	return t.Triple
}

// isLocal reports whether a target has this machine's processor and system. Windows has two such.
func isLocal(t *target.Target) bool { return t.Arch == target.Host().Arch && t.OS == target.Host().OS }

// nativeNames lists the compilers that come with a target's C library.
func nativeNames(t *target.Target) []string {
	switch {
	case t.OS == "none" || t.Env == "msvc":
		return nil
	case t.IsMinGW() && isLocal(t):
		return []string{gnuTriple(t) + "-gcc", gnuTriple(t) + "-clang", "gcc"}
	case t.IsMinGW():
		return []string{gnuTriple(t) + "-gcc", gnuTriple(t) + "-clang"}
	case isLocal(t):
		return []string{"cc", "gcc"}
	}
	return []string{gnuTriple(t) + "-gcc"}
}

// zig finds `zig cc`, for the targets whose C library it has.
func (f finder) zig(t *target.Target) *compiler {
	if zigTriple(t) == "" {
		return nil
	}
	return f.first("zig cc")
}

func (f finder) newestClang() *compiler {
	newest := f.first("clang") // there may be only numbered ones
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range namesIn(folder) {
			number, ok := strings.CutPrefix(name, "clang-")
			if !ok {
				continue
			}
			if version, err := strconv.Atoi(strings.TrimSuffix(number, ".exe")); err == nil && version > newest.version() {
				if path, err := exec.LookPath(ospath.Join(folder, name)); err == nil {
					newest = &compiler{command: []string{path}, programs: []string{path}, clang: version}
				}
			}
		}
	}
	return newest
}

// namesIn lists a folder of PATH without sorting it. Like exec.LookPath, it distrusts a relative one.
func namesIn(folder string) []string {
	if !filepath.IsAbs(folder) {
		return nil
	}
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	names, _ := dir.Readdirnames(0) // what could be read will do
	_ = dir.Close()
	return names
}
