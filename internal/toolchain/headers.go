package toolchain

import "strings"

// HeaderFolders is where a compiler looks for headers.
type HeaderFolders struct {
	Found   []string // in order
	Missing []string // it would search these too, if they existed
}

// ParseHeaderFolders reads what gcc and clang print when they preprocess with -v.
func ParseHeaderFolders(report string) HeaderFolders {
	var folders HeaderFolders
	inList := false
	for line := range strings.Lines(report) {
		line = strings.TrimRight(line, "\r\n")
		if folder, ok := strings.CutPrefix(line, "ignoring nonexistent directory "); ok {
			folders.Missing = append(folders.Missing, strings.Trim(folder, `"`))
		}
		folder, isIndented := strings.CutPrefix(line, " ")
		switch {
		case !isIndented:
			inList = strings.HasSuffix(line, "search starts here:")
		case inList && !strings.HasSuffix(folder, " (framework directory)"):
			folders.Found = append(folders.Found, folder)
		}
	}
	return folders
}
