package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// member is one file of an archive.
type member struct {
	name string
	data []byte
	mode fs.FileMode
}

// epoch dates every member, so that an archive does not depend on when it was made.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// collect reads files and whole folders.
func collect(tree fs.FS, paths ...string) ([]member, error) {
	var members []member
	for _, top := range paths {
		err := fs.WalkDir(tree, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(tree, path)
			members = append(members, member{path, data, 0o644})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

func packTar(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + m.name, Size: int64(len(m.data)), Mode: int64(m.mode), ModTime: epoch}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return out.Bytes(), err
}

func packZip(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: folder + "/" + m.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(m.mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
