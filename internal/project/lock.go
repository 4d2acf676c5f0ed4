package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/atomicfile"
	"github.com/viper/viper/internal/fetch"
)

const (
	lockName    = "project.lock"
	lockVersion = 1
	lockRule    = `a lock file is {"version": 1, "packages": [PACKAGE…]}`
	pinRule     = `a locked package has "name", "git", "rev", "commit" and "hash"`
)

// lock holds the commit that each request for a git package has come to. Two requests may come to the same one.
type lock map[request]pin

// request is a git dependency, as it is written.
type request struct{ name, git, rev string }

func (d dependency) request() request { return request{d.name, d.git, d.rev} }

// pin is a commit, and the hash of its files.
type pin struct {
	commit, hash string
	at           value // in the lock file, if it came from there
}

// readLock gives an empty lock where there is no file.
func readLock(name string) (lock, error) {
	data, err := readDocument(name)
	if errors.Is(err, fs.ErrNotExist) {
		return lock{}, nil
	}
	if err != nil {
		return nil, err
	}
	return parseLock(name, data)
}

func parseLock(name string, data []byte) (lock, error) {
	whole, err := parseDocument(name, data, "a lock file is JSON; restore it, or delete it to choose the commits again")
	if err != nil {
		return nil, err
	}
	fields, _ := whole.fields()
	version, hasVersion := fields["version"]
	packages, hasPackages := fields["packages"]
	switch {
	case hasVersion && version.String() != fmt.Sprint(lockVersion):
		return nil, version.errorf("this viper reads lock files of version %d, not %.20s", lockVersion, version.value)
	case !hasVersion || !hasPackages || len(fields) != 2:
		return nil, whole.errorf(lockRule)
	}
	entries, isList := packages.items()
	if !isList {
		return nil, packages.errorf(lockRule)
	}
	l := lock{}
	for _, entry := range entries {
		if err := l.parseEntry(entry); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l lock) parseEntry(entry value) error {
	r, p := request{}, pin{at: entry}
	err := decodeFields(entry, map[string]field{
		"name": {&r.name, checkPackageName}, "git": {&r.git, fetch.CheckLocation}, "rev": {&r.rev, fetch.CheckRevision},
		"commit": {&p.commit, checkCommit}, "hash": {&p.hash, checkHash},
	}, pinRule)
	_, isRepeated := l[r]
	switch {
	case err != nil:
		return err
	case slices.Contains([]string{r.name, r.git, r.rev, p.commit, p.hash}, ""):
		return entry.errorf(pinRule)
	case isRepeated:
		return entry.errorf("the package %s is locked twice: delete one of the two", r.name)
	case fetch.IsCommit(r.rev) && r.rev != p.commit:
		return entry.errorf("the package %s asks for the commit %s, but is locked at another", r.name, r.rev)
	}
	l[r] = p
	return nil
}

func checkCommit(commit string) error {
	if !fetch.IsCommit(commit) {
		return fmt.Errorf("%q is not the whole name of a commit", commit)
	}
	return nil
}

var hashForm = regexp.MustCompile(`^` + fetch.HashPrefix + `[0-9a-f]{64}$`)

func checkHash(hash string) error {
	if !hashForm.MatchString(hash) {
		return fmt.Errorf("%q is not a hash, which is %s and 64 hexadecimal digits", hash, fetch.HashPrefix)
	}
	return nil
}

func (l lock) sorted() []request {
	return slices.SortedFunc(maps.Keys(l), func(a, b request) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.git, b.git), cmp.Compare(a.rev, b.rev))
	})
}

const pinFormat = `
    {
      "name": %s,
      "git": %s,
      "rev": %s,
      "commit": %q,
      "hash": %q
    }`

// String returns the text of the lock's file.
func (l lock) String() string {
	var entries []string
	for _, r := range l.sorted() {
		entries = append(entries, fmt.Sprintf(pinFormat, quote(r.name), quote(r.git), quote(r.rev), l[r].commit, l[r].hash))
	}
	return fmt.Sprintf("{\n  \"version\": %d,\n  \"packages\": [%s\n  ]\n}\n", lockVersion, strings.Join(entries, ","))
}

// write replaces the lock's file. A project with no git package has none.
func (l lock) write(name string) error {
	if len(l) == 0 {
		return os.Remove(name)
	}
	return atomicfile.Write(name, []byte(l.String()), 0o666)
}
