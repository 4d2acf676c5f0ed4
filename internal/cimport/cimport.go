// Package cimport translates the declarations of C headers into Viper's types.
//
// modernc.org/cc preprocesses a header, and this package reads the declarations from its tokens. That library's
// own parser and checker are not used, because they refuse a whole header over one declaration and lose attributes
// and pragmas that change a layout. Here, what cannot be translated is an error only for whoever looks it up.
package cimport

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
	"github.com/viper/viper/internal/types"
)

// Request names a header and says how to read it.
type Request struct {
	Header   string
	From     string // the folder of the importing file, which is searched first
	Includes []string
	Defines  map[string]string
	Target   *target.Target // nil for the host
	Compiler toolchain.Choice
	CacheDir string // empty for no cache
	// Search, if not nil, tells the package that a file is from, or "", and the folders that it has in place of Includes.
	Search func(file string, includes []string) (pkg string, folders []string)
}

// Session imports the headers of one compilation, so that a C record is one type in all of them.
// It and its headers are for one goroutine at a time.
type Session struct {
	compilers map[compilerKey]*compiler
	headers   map[string]*Header
	imported  []*Header
	records   map[recordKey]*types.Record
}

type compilerKey struct {
	target *target.Target
	choice string // its digest
}

// NewSession returns a session that has imported nothing.
func NewSession() *Session {
	return &Session{
		compilers: map[compilerKey]*compiler{},
		headers:   map[string]*Header{},
		records:   map[recordKey]*types.Record{},
	}
}

// Import reads a header in a session of its own.
func Import(req Request) (*Header, error) { return NewSession().Import(req) }

// Import reads a header. An error inside the header starts with its file, line and column.
func (s *Session) Import(req Request) (*Header, error) {
	if req.Target == nil {
		req.Target = target.Host()
	}
	c, err := s.compilerFor(req)
	if err != nil {
		return nil, err
	}
	j, err := newJob(req, c)
	if err != nil {
		return nil, err
	}
	key := digest(req.Target.Triple, j)
	if h := s.headers[key]; h != nil {
		return h, nil
	}
	u := new(unit)
	if !load(req.CacheDir, key, u) || !u.fresh() {
		if u, err = j.preprocess(); err != nil {
			return nil, err
		}
		store(req.CacheDir, key, u)
	}
	sc, err := parse(u, j, req.Target)
	if err != nil {
		return nil, err
	}
	h := newHeader(s, j, u, sc)
	h.Absent = slices.Concat(h.Absent, c.absent)
	s.headers[key], s.imported = h, append(s.imported, h)
	h.completeOpaque()
	return h, nil
}

func (s *Session) compilerFor(req Request) (*compiler, error) {
	key := compilerKey{req.Target, digest(req.Compiler)}
	if s.compilers[key] == nil {
		c, err := chooseCompiler(req)
		if err != nil {
			return nil, err
		}
		s.compilers[key] = c
	}
	return s.compilers[key], nil
}

// job is everything that decides the outcome of preprocessing, apart from the contents of files.
type job struct {
	Name       string   // as in an #include
	Path       string   // where that is found
	From       string   // searched first for the header itself
	Includes   []string // absolute
	Package    string   // the one that has the header, or empty
	System     []string
	Predefined string
	Defines    string // as #define lines
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func newJob(req Request, c *compiler) (*job, error) {
	if req.Header == "" {
		return nil, errors.New("the name of a C header cannot be empty")
	}
	if filepath.IsAbs(req.Header) {
		req.From, req.Header = filepath.Split(req.Header)
	}
	j := &job{Name: filepath.ToSlash(req.Header), From: ospath.Abs(req.From), System: c.dirs, Predefined: c.macros}
	_, folders := req.search(ospath.Join(req.From, filepath.Base(req.Header)))
	j.setIncludes(folders, req.Compiler.CFlags)
	for _, name := range slices.Sorted(maps.Keys(req.Defines)) {
		value := req.Defines[name]
		if !identifier.MatchString(name) {
			continue
		}
		if strings.ContainsAny(value, "\r\n") || strings.HasSuffix(value, `\`) {
			return nil, fmt.Errorf("the value of -D %s must be one line to be a C macro", name)
		}
		j.Defines += "#undef " + name + "\n#define " + name + " " + value + "\n"
	}
	for _, dir := range slices.Concat([]string{j.From}, j.Includes, j.System) {
		if _, err := readFile(ospath.Join(dir, j.Name)); err == nil {
			j.Path = ospath.Join(dir, j.Name)
			break
		} else if errors.Is(err, errUnreadable) {
			return nil, err
		}
	}
	switch {
	case j.Path == "" && !c.hosted:
		return nil, fmt.Errorf("cannot find the C header %q, and no C library for %s is installed; add its folder with -I",
			req.Header, req.Target)
	case j.Path == "":
		return nil, fmt.Errorf("cannot find the C header %q; install the library's development files, or add their folder with -I",
			req.Header)
	case strings.ContainsAny(j.Name, "\"\r\n"):
		return nil, fmt.Errorf("no #include can name %q: it has a quote or a line break", req.Header)
	}
	if pkg, folders := req.search(j.Path); pkg != "" { // a package's header means the same, whoever imports it
		j.Package = pkg
		j.setIncludes(folders, req.Compiler.CFlags)
	}
	return j, nil
}

func (req *Request) search(file string) (pkg string, folders []string) {
	if req.Search == nil {
		return "", req.Includes
	}
	return req.Search(file, req.Includes)
}

func (j *job) setIncludes(folders, cflags []string) {
	j.Includes = nil
	for _, dir := range absolutePaths(folders) {
		// As in C, naming a system folder does not move it in the search. One that a flag has added is no such folder.
		isSame := func(other string) bool { return ospath.Real(other) == ospath.Real(dir) }
		addsIt := func(flag string) bool { return strings.HasPrefix(flag, "-I") && isSame(flag[len("-I"):]) }
		isOfSystem := slices.ContainsFunc(j.System, isSame) && !slices.ContainsFunc(cflags, addsIt)
		if !isOfSystem && !slices.Contains(j.Includes, dir) {
			j.Includes = append(j.Includes, dir)
		}
	}
}

// isSystem reports whether a file belongs to the C library or the compiler.
func (j *job) isSystem(path string) bool {
	return slices.ContainsFunc(j.System, func(dir string) bool {
		return strings.HasPrefix(path, dir+string(filepath.Separator))
	})
}
