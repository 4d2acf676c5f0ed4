package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"reflect"
	"testing"
	"testing/fstest"
)

var sample = []member{{"viper", []byte("code"), 0o755}, {"docs/tour.md", []byte("text"), 0o644}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCollect(t *testing.T) {
	tree := fstest.MapFS{"docs/tour.md": {Data: []byte("text")}, "other": {}}
	if got := must(collect(tree, "docs")); !reflect.DeepEqual(got, sample[1:]) {
		t.Errorf("got %v", got)
	}
	if _, err := collect(tree, "LICENSE"); err == nil {
		t.Error("a missing file was left out silently")
	}
}

func TestTar(t *testing.T) {
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(packTar("v", sample))))))
	for _, want := range sample {
		header := must(archive.Next())
		if header.Name != "v/"+want.name || header.Mode != int64(want.mode) || !bytes.Equal(must(io.ReadAll(archive)), want.data) {
			t.Errorf("got %+v for %s", header, want.name)
		}
	}
}

func TestZip(t *testing.T) {
	data := must(packZip("v", sample))
	archive := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	for _, want := range sample {
		if got := must(fs.ReadFile(archive, "v/"+want.name)); !bytes.Equal(got, want.data) {
			t.Errorf("%s holds %q", want.name, got)
		}
	}
}
