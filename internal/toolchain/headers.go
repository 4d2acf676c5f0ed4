package toolchain

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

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

// preprocess gives a C file as its compiler sees it, with each #include left in. It notes in reads the headers that
// would change the file if they appeared, of which a compiler's own list of dependencies says nothing.
func (b *builder) preprocess(u *input, flags []string) ([]byte, error) {
	output := u.object + ".i"
	report, err := run(b.ctx, "", b.Work, b.forC.with(flags, []string{"-E", "-dI", "-v", u.source, "-o", output})...)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	folders := ParseHeaderFolders(report)
	u.Absent = append(u.Absent, folders.Missing...)
	search := headerSearch{Reads: &u.Reads, folders: folders.Found, done: map[inclusion]bool{}}
	for _, file := range search.followIncludes(u.source, text) {
		search.followTests(file)
	}
	return text, nil
}

// headerSearch repeats the searches that a preprocessor made.
type headerSearch struct {
	*Reads
	folders []string
	done    map[inclusion]bool
}

// inclusion is one request for a header.
type inclusion struct {
	name   string
	beside string // the folder that comes first, for a name in quotes
	isNext bool   // it is an #include_next
}

const headerName = `("[^"\n]+"|<[^>\n]+>)`

var (
	// A line marker ends in 1 where a file is entered, and in 2 where it is left.
	lineMarker       = regexp.MustCompile(`^# \d+ ("(?:\\.|[^"\\])*") ([12])\b`)
	includeDirective = regexp.MustCompile(`^#(?:include|import)(_next)? ` + headerName)
	// includeTest also matches a test of a macro, which has no name, and the stand-in that older compilers are given.
	includeTest = regexp.MustCompile(`(define\s+)?__has_include(_next)?\s*\(\s*(?:` + headerName + `|\w)`)
)

// followIncludes goes through the directives in preprocessed text, and returns the files that were entered.
func (s *headerSearch) followIncludes(source string, text []byte) []string {
	open, entered := []string{source}, []string{source}
	for line := range bytes.Lines(text) {
		if line[0] != '#' {
			continue
		}
		if directive := includeDirective.FindStringSubmatch(string(line)); directive != nil {
			s.follow(open[len(open)-1], directive[2], directive[1] != "")
		}
		switch marker := lineMarker.FindStringSubmatch(string(line)); {
		case marker == nil:
		case marker[2] == "1":
			file, err := strconv.Unquote(marker[1])
			s.Incomplete = s.Incomplete || err != nil
			open, entered = append(open, file), append(entered, file)
		case len(open) > 1:
			open = open[:len(open)-1]
		}
	}
	slices.Sort(entered)
	return slices.Compact(entered)
}

// followTests goes through a file's uses of __has_include, which leave no trace in preprocessed text.
func (s *headerSearch) followTests(file string) {
	text, _ := os.ReadFile(file) // some, such as <built-in>, are no files
	if !bytes.Contains(text, []byte("__has_include")) {
		return
	}
	for _, test := range includeTest.FindAllStringSubmatch(string(text), -1) {
		switch isDefinition, spelling := test[1] != "", test[3]; {
		case isDefinition:
		case spelling == "":
			s.Incomplete = true
		default:
			s.follow(file, spelling, test[2] != "")
		}
	}
}

// follow looks for a header that a file names, in quotes or in angle brackets.
func (s *headerSearch) follow(file, spelling string, isNext bool) {
	request := inclusion{name: spelling[1 : len(spelling)-1], isNext: isNext}
	folders := s.folders
	if spelling[0] == '"' {
		request.beside = ospath.Dir(file)
		folders = append([]string{request.beside}, folders...)
	}
	switch {
	case s.done[request]:
	case isNext:
		s.findAll(request.name, folders)
	default:
		s.findFirst(request.name, folders)
	}
	s.done[request] = true
}
