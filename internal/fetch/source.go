// Package fetch gets the files of a git commit, and keeps them in the cache.
//
// Nothing of a package's runs. Git only fetches into an empty, bare repository and prints what is in it, so there is
// no checkout, and no hook, filter or submodule. The files are written here, and are all regular files.
package fetch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// protocols are those that git may use. Any other would start a helper, as ext:: does.
var protocols = []string{"https", "ssh", "http", "git", "file"}

var (
	// scpLike is git's short form of an ssh URL. A host of one letter would be a drive.
	scpLike  = regexp.MustCompile(`^[^/\\:]{2,}:`)
	revision = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_./+@=-]*$`)
	commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	noHost   = regexp.MustCompile(`^(https?|ssh|git)://(/|$)`)
	// dashedHost finds a user or a host that ssh would take for an option.
	dashedHost = regexp.MustCompile(`^(\w+://)?([^/]*@)?\[?(-|%2[dD])`)
)

// IsURL reports whether git takes a location for a URL, and not for a path.
func IsURL(location string) bool { return scpLike.MatchString(location) }

// IsLocal reports whether a repository is on this machine.
func IsLocal(location string) bool { return !IsURL(location) || strings.HasPrefix(location, "file://") }

// IsCommit reports whether a revision is the whole name of a commit.
func IsCommit(rev string) bool { return commitID.MatchString(rev) }

// CheckLocation refuses what is not plainly the URL or the path of a repository.
func CheckLocation(location string) error {
	isUnreadable := func(c rune) bool { return unicode.IsControl(c) || c == unicode.ReplacementChar }
	before, after, _ := strings.Cut(location, ":")
	namesProtocol := IsURL(location) && (strings.HasPrefix(after, "//") || strings.HasPrefix(after, ":"))
	switch {
	case location == "" || noHost.MatchString(location) || strings.ContainsFunc(location, isUnreadable):
		return fmt.Errorf("%q is not the URL of a git repository", location)
	case dashedHost.MatchString(location):
		return fmt.Errorf("%q is not the URL of a git repository: it could be read as an option", location)
	case namesProtocol && (!slices.Contains(protocols, before) || strings.HasPrefix(after, ":")):
		return fmt.Errorf("%q cannot be fetched: the protocols are %s", location, strings.Join(protocols, ", "))
	}
	return nil
}

// CheckRevision refuses what is not plainly the name of a branch, a tag or a commit.
func CheckRevision(rev string) error {
	if !revision.MatchString(rev) || strings.Contains(rev, "..") {
		return fmt.Errorf("%q is not the name of a branch, a tag or a commit", rev)
	}
	return nil
}
