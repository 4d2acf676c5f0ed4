package project

import (
	"errors"
	"fmt"
	"os"
	"strings"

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

const (
	programManifest = `{
  "name": %s,
  "source_dir": "src",
  "includes": []
}
`
	libraryManifest = `{
  "name": %s,
  "kind": "library",
  "source_dir": "src"
}
`
	librarySource = `"""What a program gets from ` + "`import %s`" + `."""


def greet(name: str) -> String:
    """Returns a greeting for someone."""
    return f"Hello, {name}!"
`
	libraryTestSource = `from %s import greet


def test_greet():
    assert greet("Ada") == "Hello, Ada!"
`
)

// template is a file of a new project.
type template struct{ name, text string }

// Create starts a project in a folder, which may exist. It overwrites nothing, and makes all of the files or none.
func Create(folder string) error {
	name := inFolder(folder).Name
	if !isFileName(name) {
		return fmt.Errorf("%q cannot name a project", name)
	}
	return createAll(folder, []template{
		{manifests[0], fmt.Sprintf(programManifest, quote(name))},
		{"src/main.vp", mainSource},
		{"src/greeting.vp", greetingSource},
		{"tests/test_greeting.vp", testSource},
	})
}

// CreateLibrary is Create for a package. The folder dns-wire holds the package dns_wire.
func CreateLibrary(folder string) error {
	name := nameAfter(inFolder(folder).Name)
	if err := checkPackageName(name); err != nil {
		return err
	}
	return createAll(folder, []template{
		{manifests[0], fmt.Sprintf(libraryManifest, quote(name))},
		{"src/" + name + ".vp", fmt.Sprintf(librarySource, name)},
		{"tests/test_" + name + ".vp", fmt.Sprintf(libraryTestSource, name)},
	})
}

// nameAfter names a package after its folder or its repository.
func nameAfter(folder string) string { return strings.ReplaceAll(folder, "-", "_") }

func createAll(folder string, files []template) error {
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
