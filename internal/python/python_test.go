package python

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/std"
)

// lastClass respells a program that ends with a class, and returns that class and how many imports were looked up.
func lastClass(t *testing.T, text string) (class *syntax.TypeDecl, lookups int) {
	t.Helper()
	var files source.Set
	var found diag.List
	importer := func(_ int, path []string) *syntax.File {
		lookups++
		library, err := fs.ReadFile(std.Files, strings.Join(path, ".")+".vp")
		if err != nil {
			return nil
		}
		file := files.Add("", string(library))
		file.Library = true
		return syntax.Parse(file, &found)
	}
	file := syntax.Parse(files.Add("main.vp", text), &found)
	Respell(file, importer, &found)
	if found.HasErrors() {
		t.Fatalf("%q: %s", text, found.Items[0].Message)
	}
	return file.Body[len(file.Body)-1].(*syntax.TypeDecl), lookups
}

func TestBindingDecides(t *testing.T) {
	for _, test := range []struct{ before, base, want string }{
		{"from enum import Enum", "Enum", "enum"},
		{"from enum import Enum as E", "E", "enum"},
		{"import enum as e", "e.Enum", "enum"},
		{"from enum import *", "Enum", "enum"},
		{"from enum import Enum", "(Enum)", "enum"},
		{"from typing import Protocol as Enum", "Enum", "interface"},
		{"from typing import *", "Enum", "class"},
		{"import typing", "typing.Enum", "class"},
		{"import enum\nfrom .enum import Enum", "Enum", "class"},
		{"from enum import Enum\nclass Enum: pass", "Enum", "class"},
	} {
		class, _ := lastClass(t, test.before+"\nclass C("+test.base+"): pass\n")
		if class.Keyword != test.want {
			t.Errorf("after %q, the base %s makes a %s, want %s", test.before, test.base, class.Keyword, test.want)
		}
	}
}

func TestOtherFilesLoadNothing(t *testing.T) {
	class, lookups := lastClass(t, "import math\nfrom os import *\n@dataclass\nclass C(Enum): pass\n")
	if lookups != 0 || class.Keyword != "class" || class.Traits != nil {
		t.Errorf("%d lookups, and a %s with the traits %v", lookups, class.Keyword, class.Traits)
	}
}

func TestUnknownDecoratorsAndPrefixesStay(t *testing.T) {
	class, _ := lastClass(t, "from dataclasses import dataclass\n@mine\n@dataclass\nshared class C: pass\n")
	if len(class.Decorators) != 1 || len(class.Prefixes) != 1 || !slices.Contains(class.Traits, Dataclass) {
		t.Errorf("decorators %v, prefixes %v, traits %v", class.Decorators, class.Prefixes, class.Traits)
	}
}
