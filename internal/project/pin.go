package project

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/viper/viper/internal/fetch"
	"github.com/viper/viper/internal/ospath"
)

// This file takes a git dependency to a commit whose files are in the cache, and holds those to the lock file.

// locateCommit is locate for a git dependency.
func (r *resolver) locateCommit(from origin) (origin, string, error) {
	if from.isRemote && fetch.IsLocal(from.git) {
		return from, "", from.at.errorf("the package %s is from another machine, so it cannot depend on %s, which is on this one", from.asker.Name, from.git)
	}
	if fetch.IsURL(from.git) {
		from.place = from.git
	} else {
		from.place = from.follow(from.git)
		from.git = from.place // since two projects may mean two repositories by one path
	}
	store, err := fetch.OpenStore()
	if err != nil {
		return from, "", err
	}
	pinned, err := r.pin(store, from)
	if err != nil {
		return from, "", err
	}
	r.used[from.request()] = pinned
	from.commit, from.top, from.isRemote = pinned.commit, store.Path(from.name, pinned.commit), !fetch.IsLocal(from.git)
	return from, from.top, nil
}

// pin chooses a dependency's commit, and makes sure that the store has its files.
func (r *resolver) pin(store fetch.Store, from origin) (pin, error) {
	if pinned, ok := r.used[from.request()]; ok {
		return pinned, nil
	}
	rev := from.rev
	if pinned, ok := r.locked[from.request()]; ok && !r.isUpdated(from.name) {
		if folder := store.Path(from.name, pinned.commit); ospath.Exists(folder) {
			return pinned, verify(folder, from.name, pinned)
		}
		rev = pinned.commit
	}
	if r.log == nil {
		return pin{}, from.at.errorf("the package %s has not been fetched: run `viper check`", from.name)
	}
	fmt.Fprintf(r.log, "Fetching %s from %s\n", from.name, from.git)
	download, err := store.Download(r.ctx, r.app.repository(from.git), rev)
	if err != nil {
		return pin{}, from.at.errorf("%s: %w", from.chain(), err)
	}
	defer download.Close()
	return r.keep(store, download, from.name)
}

// repository returns a location as git can use it from any folder.
func (p *Project) repository(location string) string {
	if fetch.IsURL(location) {
		return location
	}
	return ospath.Abs(p.resolve(location))
}

// follow spells a path that is in the project file at o.place, as the application's project file would.
func (o origin) follow(written string) string {
	written = strings.ReplaceAll(written, `\`, "/")
	if filepath.IsAbs(written) || o.place == "" {
		return written
	}
	if folder, isURL := strings.CutPrefix(o.place, "file://"); isURL {
		return "file://" + path.Join(folder, written)
	}
	return inProjectFile(path.Join(o.place, written))
}

// inProjectFile spells a path for any system, and so that git cannot take it for a URL or an option.
func inProjectFile(folder string) string {
	if fetch.IsURL(folder) || strings.HasPrefix(folder, "-") {
		folder = "./" + folder
	}
	return filepath.ToSlash(folder)
}

// keep moves a download to the store, unless the lock file knows its commit to have other files.
func (r *resolver) keep(store fetch.Store, download *fetch.Download, name string) (pin, error) {
	for _, asked := range r.locked.sorted() {
		if pinned := r.locked[asked]; pinned.commit == download.Commit && pinned.hash != download.Hash {
			return pin{}, pinned.at.errorf("the files that were fetched for the package %s do not have the hash in the lock file\n"+
				"    locked:  %s\n    fetched: %s\nRestore the lock file or, if you trust the repository, delete this entry", name, pinned.hash, download.Hash)
		}
	}
	return pin{commit: download.Commit, hash: download.Hash}, store.Keep(download, name)
}

// verify refuses a package in the cache whose files are not those that were locked.
func verify(folder, name string, pinned pin) error {
	hash, err := fetch.Hash(folder)
	if err != nil {
		hash = err.Error()
	}
	if hash == pinned.hash {
		return nil
	}
	return pinned.at.errorf("the files of the package %s in the cache do not have the hash in the lock file\n    locked: %s\n    cached: %s\n"+
		"If the lock file is right, delete %s to fetch them again", name, pinned.hash, hash, folder)
}
