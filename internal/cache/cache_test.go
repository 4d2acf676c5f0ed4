package cache

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T) *Cache {
	c, err := At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func write(t *testing.T, path, text string, age time.Duration) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Error(err)
	}
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
		t.Error(err)
	}
	return path
}

func TestDamageIsAMiss(t *testing.T) {
	c := open(t)
	name, err := c.Keep(write(t, filepath.Join(c.dir, work, "a.exe"), "program", 0))
	c.Put("key", name)
	var got string
	if err != nil || !c.Get("key", &got) || !c.Has(got) {
		t.Fatalf("got %q, %v", got, err)
	}
	write(t, c.Path(name), "prog", 0)
	write(t, filepath.Join(c.dir, records, "key"), `"cut`, 0)
	if c.Has(name) || c.Get("key", &got) {
		t.Error("a cut entry was used")
	}
}

func TestReadersSeeWholeRecords(t *testing.T) {
	c := open(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for range 10 {
				c.Put("key", make([]int, 1000*(i+1)))
				if !c.Get("key", new([]int)) {
					t.Error("a record was seen half written")
				}
			}
		})
	}
	group.Wait()
}

func TestKeyKeepsValuesApart(t *testing.T) {
	if Key([]string{"a b"}) == Key([]string{"a", "b"}) || Key("a", "b") == Key("ab", "") {
		t.Error("different lists have one key")
	}
}

func TestTrim(t *testing.T) {
	c := open(t)
	const day = 24 * time.Hour
	for path, kept := range func() map[string]bool {
		defer c.trim(time.Now(), 12)
		return map[string]bool{
			write(t, c.Path("recent"), "12345", 0):                   true,
			write(t, c.Path("fits"), "12345", 2*time.Hour):           true,
			write(t, c.Path("excess"), "12345", 3*time.Hour):         false,
			write(t, filepath.Join(c.dir, work, "busy"), "", day/2):  true,
			write(t, filepath.Join(c.dir, work, "dead"), "", 2*day):  false,
			write(t, filepath.Join(c.dir, records, "a"), "", 8*day):  false,
			write(t, filepath.Join(c.dir, objects, "a"), "", 8*day):  false,
			write(t, filepath.Join(c.dir, "someone's"), "", 100*day): true,
		}
	}() {
		if _, err := os.Stat(path); (err == nil) != kept {
			t.Errorf("%s: kept is %v", filepath.Base(path), !kept)
		}
	}
}

func TestUnwritableFolder(t *testing.T) {
	t.Setenv("VIPER_CACHE", write(t, filepath.Join(t.TempDir(), "file"), "", 0))
	c, err := Open()
	if err != nil || !c.Temporary {
		t.Fatalf("got %+v, %v", c, err)
	}
	c.Close()
	if _, err := os.Stat(c.dir); err == nil {
		t.Error("the temporary cache was left behind")
	}
}
