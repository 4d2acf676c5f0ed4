package toolchain

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/depfile"
	"github.com/viper/viper/internal/ospath"
)

// This file finds what the assembler reads through .incbin and .include, which a C compiler's list of dependencies
// leaves out. GNU's assembler can be asked. Clang's cannot, so its input is read here.

var (
	adjacentLiterals = regexp.MustCompile(`"\s*"`)
	mentionsFile     = regexp.MustCompile(`\.incbin|\.include[\s\\]`)
	assemblyString   = regexp.MustCompile(`\basm(?: \w+)* "([^"]*)"`)
	escapedByte      = regexp.MustCompile(`\\(?:[[:xdigit:]]{2}|\\)`)
	// fileDirective matches strings too, only so as to pass over them. A name with a backslash is a macro's parameter.
	fileDirective = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|\B\.(?i:(incbin|include))\b[ \t]*(?:"([^"\\\n]+)")?`)
)

// mayReadFiles is a quick test of preprocessed C, or of LLVM's IR, that spares most programs all the rest.
func mayReadFiles(code []byte) bool {
	code = bytes.ToLower(code)
	if !bytes.Contains(code, []byte(".inc")) {
		return false
	}
	return mentionsFile.Match(adjacentLiterals.ReplaceAll(code, nil))
}

// compilation is one run of a C compiler.
type compilation struct {
	*compiler
	dir            string // where it runs; empty for the user's folder
	flags          []string
	stage          string // -c or -S
	source, output string
}

func (b *builder) compile(c compilation, more ...string) (warnings string, err error) {
	return run(b.ctx, c.dir, b.Work, c.with(c.flags, more, []string{c.stage, c.source, "-o", c.output})...)
}

// compileWatching compiles a file whose preprocessed text is code, and notes in reads what its assembly takes in.
func (b *builder) compileWatching(c compilation, code []byte, reads *Reads, more ...string) (warnings string, err error) {
	if !mayReadFiles(code) {
		return b.compile(c, more...)
	}
	// Wherever the compiler runs, a name is looked for in the user's folder and then in those of -I.
	folders := []string{b.folder}
	for _, folder := range b.Includes {
		folders = append(folders, ospath.Abs(folder))
	}
	if c.dir != "" {
		pass := "-Xassembler"
		if c.clang > 0 {
			pass = "-Xclang"
		}
		for _, folder := range folders {
			c.flags = append(slices.Clip(c.flags), pass, "-I"+folder)
		}
	}
	notes := filepath.Join(b.Work, filepath.Base(c.output)+".notes")
	if c.clang == 0 {
		more = append(more, "-Xassembler", "--MD="+notes)
	}
	if warnings, err = b.compile(c, more...); err != nil {
		return "", err
	}
	switch {
	case c.clang == 0 && c.stage == "-c":
		b.noteAssemblersList(notes, c.source, folders, reads)
	case c.clang == 0: // nothing was assembled
	case isAssembly(c.source):
		reads.followDirectives(code, folders, map[string]bool{})
	case filepath.Ext(c.source) == ".ll":
		reads.followDirectives(assemblyIn(code), folders, map[string]bool{})
	default:
		// In LLVM's IR, the pieces of each string have been put together, and nothing is assembled yet.
		c.stage, c.output = "-S", notes
		_, printErr := b.compile(c, "-emit-llvm", "-O0")
		ir, readErr := os.ReadFile(notes)
		reads.Incomplete = reads.Incomplete || printErr != nil || readErr != nil
		reads.followDirectives(assemblyIn(ir), folders, map[string]bool{})
	}
	return warnings, nil
}

// noteAssemblersList reads the dependencies that GNU's assembler wrote.
func (b *builder) noteAssemblersList(list, source string, folders []string, reads *Reads) {
	text, err := os.ReadFile(list)
	reads.Incomplete = reads.Incomplete || err != nil
	for _, path := range depfile.Parse(string(text)) {
		// It also lists the names that .file gives for debuggers.
		isLabel := path == filepath.Base(source) || !ospath.Exists(path)
		if isLabel || b.isScratch(path) {
			continue
		}
		reads.Inputs = append(reads.Inputs, path)
		for _, name := range namesOf(path, folders) {
			reads.watch(name, folders)
		}
	}
}

// assemblyIn returns the inline assembly in LLVM's IR.
func assemblyIn(ir []byte) []byte {
	var assembly []byte
	for _, block := range assemblyString.FindAllSubmatch(ir, -1) {
		assembly = append(assembly, escapedByte.ReplaceAllFunc(block[1], unescapeByte)...)
		assembly = append(assembly, '\n')
	}
	return assembly
}

func unescapeByte(escape []byte) []byte {
	if value, err := hex.DecodeString(string(escape[1:])); err == nil {
		return value
	}
	return escape[1:]
}

// followDirectives notes the files that assembly names, and those that they name in turn.
func (r *Reads) followDirectives(assembly []byte, folders []string, seen map[string]bool) {
	for _, match := range fileDirective.FindAllSubmatch(assembly, -1) {
		directive, name := strings.ToLower(string(match[1])), string(match[2])
		if directive == "" {
			continue
		}
		path, found := r.findFirst(name, folders)
		r.Incomplete = r.Incomplete || !found
		if found && directive == "include" && !seen[path] {
			seen[path] = true
			text, _ := os.ReadFile(path) // the cache keeps nothing whose input cannot be read
			r.followDirectives(text, folders, seen)
		}
	}
}
