package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/unicode/norm"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/ospath"
)

// Store is the part of the cache that has a folder for each commit of each package. Trimming leaves it alone, since
// only the network could bring a package back. A folder appears by a rename, so builds may run at once.
type Store struct{ Folder string }

// OpenStore finds the user's store. It writes nothing, so a cache that is read-only will do.
func OpenStore() (Store, error) {
	folder, err := cache.Folder()
	if err != nil {
		return Store{}, fmt.Errorf("there is no folder to keep packages in; set VIPER_CACHE: %w", err)
	}
	return Store{ospath.Join(folder, "viper-packages")}, nil
}

// Short returns as much of a commit's name as is shown.
func Short(commit string) string { return commit[:12] }

// Path returns where a commit of a package is, or would be.
func (s Store) Path(name, commit string) string { return ospath.Join(s.Folder, name+"@"+Short(commit)) }

// Download holds the files of a commit, in a temporary folder.
type Download struct {
	Folder, Commit, Hash string
	work                 string
}

// Download fetches a revision from a URL or an absolute path. The caller closes the result.
func (s Store) Download(ctx context.Context, location, rev string) (*Download, error) {
	if err := cmp.Or(CheckLocation(location), CheckRevision(rev)); err != nil {
		return nil, err
	}
	work, err := s.work()
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s; set VIPER_CACHE to a folder that can be written: %w", location, err)
	}
	d := &Download{Folder: filepath.Join(work, "files"), work: work}
	if err := d.fill(ctx, location, rev); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot fetch %s: %w", location, err)
	}
	return d, nil
}

// work makes a folder on the store's disk, which the cache trims if a killed command leaves it.
func (s Store) work() (string, error) {
	c, err := cache.At(ospath.Dir(s.Folder))
	if err != nil {
		return "", err
	}
	return c.Work()
}

func (d *Download) fill(ctx context.Context, location, rev string) (err error) {
	r := &repository{ctx, filepath.Join(d.work, "git")}
	if d.Commit, err = r.fetch(location, rev); err != nil {
		return err
	}
	blobs, err := r.list(d.Commit)
	if err != nil {
		return err
	}
	if err := r.read(blobs); err != nil {
		return err
	}
	if err := extract(blobs, d.Folder); err != nil {
		return err
	}
	d.Hash, err = Hash(d.Folder)
	return err
}

// Close removes what has not been kept.
func (d *Download) Close() { _ = os.RemoveAll(d.work) } // the cache trims what is left

// Keep moves a download into the store, in place of any damaged copy.
func (s Store) Keep(d *Download, name string) error {
	if err := os.MkdirAll(s.Folder, 0o777); err != nil {
		return err
	}
	folder := s.Path(name, d.Commit)
	isKept := func() bool {
		hash, err := Hash(folder)
		return err == nil && hash == d.Hash
	}
	if os.Rename(d.Folder, folder) == nil || isKept() { // another build may have come first
		return nil
	}
	_ = os.Rename(folder, filepath.Join(d.work, "damaged")) // if that fails, so does the next
	if err := os.Rename(d.Folder, folder); err != nil && !isKept() {
		return err
	}
	return nil
}

// HashPrefix names the algorithm of a Hash.
const HashPrefix = "sha256:"

// Hash sums up the names and the contents of the files in a folder.
func Hash(folder string) (string, error) {
	files, sum := os.DirFS(folder), sha256.New()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		data, err := fs.ReadFile(files, name)
		fmt.Fprintf(sum, "%x %s\x00", sha256.Sum256(data), norm.NFC.String(name))
		return err
	})
	return fmt.Sprintf("%s%x", HashPrefix, sum.Sum(nil)), err
}
