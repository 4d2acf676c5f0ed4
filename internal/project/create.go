package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/viper/viper/internal/ospath"
)

const mainSource = `from greeting import greet


def main():
    print(greet("world"))
`

const greetingSource = `def greet(name: str) -> String:
    return f"Hello, {name}!"
`

const testSource = `from greeting import greet


def test_greet():
    assert greet("Ada") == "Hello, Ada!"
`

// Create starts a project in a folder, which may exist. It overwrites nothing, and makes all of the files or none.
func Create(folder string) error {
	name := inFolder(folder).Name
	if !isFileName(name) {
		return fmt.Errorf("%q cannot name a project", name)
	}
	quoted, _ := json.Marshal(name) // text always encodes
	files := []struct{ name, text string }{
		{"project.vpj", fmt.Sprintf("{\n  \"name\": %s,\n  \"source_dir\": \"src\",\n  \"includes\": []\n}\n", quoted)},
		{"src/main.vp", mainSource},
		{"src/greeting.vp", greetingSource},
		{"tests/test_greeting.vp", testSource},
	}
	taken := append([]string{}, manifests...)
	for _, file := range files {
		taken = append(taken, file.name)
	}
	for _, name := range taken {
		if _, err := os.Lstat(ospath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written", ospath.Join(folder, name))
		}
	}
	for i, file := range files {
		if err := create(ospath.Join(folder, file.name), file.text); err != nil {
			for _, made := range files[:i] {
				err = errors.Join(err, os.Remove(ospath.Join(folder, made.name)))
			}
			return err
		}
	}
	return nil
}

func create(path, text string) error {
	if err := os.MkdirAll(ospath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
