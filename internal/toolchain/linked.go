package toolchain

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/depfile"
	"github.com/viper/viper/internal/ospath"
)

// This file finds what a link depended on. A linker for ELF lists what it read, but none lists where it looked in vain
// or the members of a thin archive. The other linkers are not asked: having no scripts, they read what they are given.

var (
	scriptComment = regexp.MustCompile(`(?s)"[^"\n]*"|/\*.*?\*/|#[^\n]*`)
	scriptWord    = regexp.MustCompile(`"[^"\n]*"|[^\s"(),;]+`)
	searchFlag    = regexp.MustCompile(`(^|,)-[lL]`)
	searchDir     = regexp.MustCompile(`\bSEARCH_DIR\s*\(\s*(?:"=?([^"]+)"|=?([^\s)]+))`)
)

func (b *builder) isELF() bool {
	return b.Target.OS != "windows" && b.Target.OS != "darwin" && b.Target.Arch != "wasm32"
}

// noteLink notes what a link read. The linker's own list is empty if it made none.
func (b *builder) noteLink(list string) {
	var reads Reads
	listed := slices.DeleteFunc(depfile.ParseLinker(list), b.isScratch)
	named := slices.Concat(b.LibraryDirs, filepath.SplitList(os.Getenv("LIBRARY_PATH")))
	folders := reads.existing(slices.Concat([]string{"."}, named, b.compilersLibraryFolders()))

	// GNU's linker lists an INCLUDE as the script wrote it. A script that is found may add folders for the next.
	for _, path := range listed {
		known := len(reads.Inputs)
		if !reads.try(path) && !reads.findAll(path, folders) {
			reads.Incomplete = true
		}
		for _, input := range reads.Inputs[known:] {
			folders = reads.existing(append(folders, b.noteScript(input)...))
		}
	}
	for _, path := range slices.Clone(reads.Inputs) {
		for _, name := range namesOf(path, folders) {
			for _, rival := range rivals(name) {
				reads.watch(rival, folders)
			}
		}
	}

	given := b.givenToLinker(named, folders, list == "")
	for _, path := range given.Inputs {
		isUnlistedScript := b.isELF() && !slices.ContainsFunc(listed, sameAs(path)) && readScript(path) != ""
		reads.Incomplete = reads.Incomplete || isUnlistedScript
	}
	reads.add(given)
	reads.noteNamed(b.LdFlags)
	if list == "" && slices.ContainsFunc(b.LdFlags, searchFlag.MatchString) {
		reads.Incomplete = true // only the linker knows where the user's own flags led it
	}
	if depfile.ShortensPaths(list) && b.goesUpFromLink(named) {
		reads.Incomplete = true
	}
	for _, path := range slices.Clone(reads.Inputs) {
		reads.Inputs = append(reads.Inputs, thinMembers(path)...)
	}
	b.product.add(reads)
}

// givenToLinker finds the files of the command line without the linker's help.
func (b *builder) givenToLinker(named, folders []string, isOnlySource bool) Reads {
	var given Reads
	given.Inputs = slices.DeleteFunc(slices.Clone(b.Files), isSource)
	if b.LinkerScript != "" {
		given.Inputs = append(given.Inputs, b.LinkerScript)
	}
	if isOnlySource {
		named = folders
	}
	for _, library := range b.Libraries {
		names := []string{"lib" + library + Suffix(Shared, b.Target), "lib" + library + ".a", library + ".lib"}
		if b.Target.IsMinGW() {
			names = append(names, "lib"+library+".dll.a", library+".dll.a", library+".dll")
		}
		if exact, ok := strings.CutPrefix(library, ":"); ok {
			names = []string{exact}
		}
		for _, folder := range named {
			// Without the linker's word, any of them may be the one. With it, the first will do.
			isFound := slices.ContainsFunc(names, func(name string) bool { return given.try(ospath.Join(folder, name)) })
			if isFound && !isOnlySource {
				break
			}
		}
	}
	return given
}

// compilersLibraryFolders asks the compiler where it has the linker look. Each installation is asked only once.
func (b *builder) compilersLibraryFolders() []string {
	if b.linker.isZig {
		return nil // its libraries are a part of it
	}
	var folders []string
	key := cache.Key("library folders", b.Identity(), b.linker.machine)
	if b.memory.Get(key, &folders) {
		return folders
	}
	answer, err := run(b.ctx, "", b.Work, b.linker.with([]string{"-print-search-dirs"})...)
	if err != nil {
		b.product.Incomplete = true
		return nil
	}
	for line := range strings.Lines(answer) {
		if list, ok := strings.CutPrefix(strings.TrimSpace(line), "libraries: ="); ok {
			folders = filepath.SplitList(list)
		}
	}
	if b.isELF() {
		folders = append(folders, "/usr/local/lib/"+b.Target.Triple, "/usr/local/lib") // GNU's linker adds these itself
	}
	b.memory.Put(key, folders)
	return folders
}

// noteScript keeps the text of a file if it is a linker script, and returns the folders that it adds to the search.
func (b *builder) noteScript(path string) []string {
	script := readScript(path)
	if script == "" {
		return nil
	}
	b.scripts = append(b.scripts, script)
	return append(captures(searchDir, script), ospath.Dir(path))
}

// goesUpFromLink reports whether a folder, or a name in a script, means something else when it is shortened as text.
func (b *builder) goesUpFromLink(folders []string) bool {
	paths := slices.Concat(folders, scriptWord.FindAllString(strings.Join(b.scripts, "\n"), -1))
	return slices.ContainsFunc(paths, func(path string) bool {
		path = strings.Trim(path, `"`)
		return ospath.Clean(path) != filepath.Clean(path)
	})
}

// rivals lists the names that could be taken in place of one: -l accepts a library of either kind.
func rivals(name string) []string {
	if kind := filepath.Ext(name); kind == ".a" || kind == ".so" {
		stem := strings.TrimSuffix(name, kind)
		return []string{stem + ".so", stem + ".a"}
	}
	return []string{name}
}

func sameAs(path string) func(string) bool {
	return func(other string) bool {
		return filepath.Clean(other) == filepath.Clean(path) || ospath.Real(other) == ospath.Real(path)
	}
}

// firstBytes reads enough of a file to tell what kind it is.
func firstBytes(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(file, 64)) // what could be read will do
	_ = file.Close()
	return head
}

// readScript returns a linker script without its comments, or nothing for an object, an archive or a library.
func readScript(path string) string {
	if head := firstBytes(path); bytes.HasPrefix(head, []byte("!<")) || bytes.IndexByte(head, 0) >= 0 {
		return ""
	}
	text, _ := os.ReadFile(path) // the cache keeps nothing whose input cannot be read
	return scriptComment.ReplaceAllStringFunc(string(text), func(match string) string {
		if match[0] == '"' {
			return match
		}
		return " "
	})
}

// thinMembers lists the files that a thin archive points to. Their names are in its table of long names, which only
// its table of symbols can come before.
func thinMembers(path string) []string {
	const (
		magic      = "!<thin>\n"
		headerSize = 60
	)
	if !bytes.HasPrefix(firstBytes(path), []byte(magic)) {
		return nil
	}
	data, _ := os.ReadFile(path) // as in readScript
	rest := strings.TrimPrefix(string(data), magic)
	for len(rest) >= headerSize {
		name := strings.TrimSpace(rest[:16])
		size, err := strconv.Atoi(strings.TrimSpace(rest[48:58]))
		rest = rest[headerSize:]
		if err != nil || size < 0 || size > len(rest) {
			return nil
		}
		if name == "//" {
			return memberPaths(path, rest[:size])
		}
		rest = rest[min(size+size%2, len(rest)):]
	}
	return nil
}

func memberPaths(archive, table string) []string {
	var paths []string
	for line := range strings.Lines(table) {
		if member, ok := strings.CutSuffix(line, "/\n"); ok {
			paths = append(paths, ospath.Resolve(ospath.Dir(archive), member))
		}
	}
	return paths
}
