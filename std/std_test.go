package std_test

import (
	"cmp"
	"io/fs"
	"strings"
	"testing"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/std"
)

// parseAll returns the top-level statements of each module, with the arms of cif flattened.
func parseAll(t *testing.T) map[string][]syntax.Stmt {
	t.Helper()
	modules := map[string][]syntax.Stmt{}
	for _, name := range std.Paths() {
		text, err := fs.ReadFile(std.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		var files source.Set
		var found diag.List
		file := syntax.Parse(files.Add(name, string(text)), &found)
		if len(found.Items) > 0 {
			var report strings.Builder
			if err := diag.Render(&report, &files, &found, false); err != nil {
				t.Fatal(err)
			}
			t.Error(report.String())
		}
		modules[std.ModuleName(name)] = flatten(file.Body)
	}
	return modules
}

func flatten(body []syntax.Stmt) []syntax.Stmt {
	var all []syntax.Stmt
	for _, s := range body {
		choice, ok := s.(*syntax.If)
		if !ok || !choice.Comptime {
			all = append(all, s)
			continue
		}
		for _, arm := range choice.Arms {
			all = append(all, flatten(arm.Body)...)
		}
		all = append(all, flatten(choice.Else)...)
	}
	return all
}

// declared returns the names that a statement offers to other modules, and whether it is a declaration.
func declared(s syntax.Stmt) ([]string, bool) {
	public := func(prefixes []*syntax.Name, name *syntax.Name) []string {
		if len(prefixes) > 0 && prefixes[0].ID == "static" {
			return nil
		}
		return []string{name.ID}
	}
	switch s := s.(type) {
	case *syntax.FuncDecl:
		return public(s.Prefixes, s.Name), true
	case *syntax.TypeDecl:
		return public(s.Prefixes, s.Name), true
	case *syntax.AnnAssign:
		return public(s.Prefixes, s.Target.(*syntax.Name)), true
	case *syntax.Define:
		return public(nil, s.Name), true
	case *syntax.Typedef:
		return public(nil, s.Name), true
	case *syntax.FromImport:
		var names []string
		for _, item := range s.Items {
			names = append(names, cmp.Or(item.Alias, item.Path[0]).ID)
		}
		return names, true
	case *syntax.Import:
		return nil, true
	case *syntax.ExprStmt:
		_, isDoc := s.X.(*syntax.StringLit)
		return nil, isDoc
	}
	return nil, false
}

func dotted(path []*syntax.Name) string {
	var names []string
	for _, name := range path {
		names = append(names, name.ID)
	}
	return strings.Join(names, ".")
}

// Imports are lazy, so no program would notice a misspelled one until it used that name on that target.
func TestModulesOnlyDeclareAndImportWhatExists(t *testing.T) {
	modules := parseAll(t)
	offered := map[string]bool{}
	for _, builtin := range resolve.Builtins() {
		offered["builtins."+builtin.Name] = true
	}
	for module, body := range modules {
		for _, s := range body {
			names, ok := declared(s)
			if !ok {
				t.Errorf("%s has a top-level %T", module, s)
			}
			for _, name := range names {
				offered[module+"."+name] = true
			}
		}
	}
	for module, body := range modules {
		for _, s := range body {
			if from, ok := s.(*syntax.FromImport); ok {
				for _, item := range from.Items {
					if name := dotted(from.Path) + "." + item.Path[0].ID; !offered[name] {
						t.Errorf("%s imports %s, which does not exist", module, name)
					}
				}
			}
		}
	}
}
