package project

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// rivalArchives warns of each archive that defines a name which another project's does too. A linker takes the first
// definition that it meets with no word, so one of the two projects would call the other's function.
func rivalArchives(projects []*Project) (warnings []string) {
	type definition struct {
		by      *Project
		archive string
	}
	defined := map[string]definition{}
	for _, p := range projects {
		for _, archive := range p.archives() {
			isReported := false
			for _, name := range archiveSymbols(archive) {
				first, isDefined := defined[name]
				isRival := isDefined && first.by != p && ospath.Real(first.archive) != ospath.Real(archive)
				if !isDefined {
					defined[name] = definition{p, archive}
				} else if isRival && !isReported {
					isReported = true
					warnings = append(warnings, fmt.Sprintf("viper: warning: %s of %s and %s of %s both define '%s', and the whole program gets just one of them",
						first.archive, first.by.Name, archive, p.Name, name))
				}
			}
		}
	}
	return warnings
}

// archives lists the static libraries that a project brings: in c_sources, or in a folder of its own -L.
func (p *Project) archives() []string {
	s := &p.Settings
	paths := slices.DeleteFunc(slices.Clone(s.CSources), func(path string) bool { return filepath.Ext(path) != ".a" })
	for _, name := range slices.Concat(s.Libraries, ValuesOf(s.LdFlags, "-l")) {
		for _, folder := range ValuesOf(s.LdFlags, "-L") {
			if path := ospath.Join(folder, "lib"+name+".a"); isFile(path) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// archiveSymbols reads the index of an archive in GNU's form, and gives nothing for any other file. It leaves out
// the names of compilers and of C++, which archives may rightly share.
func archiveSymbols(path string) []string {
	const (
		start              = "!<arch>\n/ " // the index is the first member, and is named /
		sizeAt, sizeEnd    = 56, 66
		indexAt, wordBytes = 68, 4
	)
	file, err := os.Open(path)
	if err != nil {
		return nil // the linker reports it
	}
	defer func() { _ = file.Close() }() // it was only read
	header := make([]byte, indexAt)
	if _, err := io.ReadFull(file, header); err != nil || !bytes.HasPrefix(header, []byte(start)) {
		return nil
	}
	size, _ := strconv.ParseInt(strings.TrimSpace(string(header[sizeAt:sizeEnd])), 10, 64)
	index, err := io.ReadAll(io.LimitReader(file, size))
	if err != nil || len(index) < wordBytes {
		return nil
	}
	namesAt := wordBytes * (1 + int64(binary.BigEndian.Uint32(index))) // after the count, and an offset for each name
	names := strings.Split(string(index[min(namesAt, int64(len(index))):]), "\x00")
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name[0] == '_' || strings.Contains(name, ".") })
}
