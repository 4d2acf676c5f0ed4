package project

import (
	"encoding/json"
	"slices"
	"strings"
)

// Settings are a project's defaults for the flags of the same names.
type Settings struct {
	CPU, CodeModel            string
	Opt                       string // what a release build optimizes for
	Features, CFlags, LdFlags []string
	Pthread, Debug            bool
}

// HeaderFlags are the C flags that only say how to read headers. The others may start any program, so checking a
// project, or opening it in an editor, leaves them out.
func (s *Settings) HeaderFlags() []string {
	return slices.DeleteFunc(slices.Clone(s.CFlags), func(flag string) bool {
		return len(flag) <= 2 || !slices.Contains([]string{"-D", "-U", "-I"}, flag[:2])
	})
}

// setDefault applies a key that stands for a flag, and reports whether it is one. A value of another type is only
// warned of, as an unknown key is.
func (p *Project) setDefault(key string, value json.RawMessage) bool {
	const text, list, truth = "text", "a list of texts", "true or false"
	s := &p.Settings
	switch key {
	case "cpu":
		decodeInto(p, &s.CPU, key, value, text)
	case "code_model":
		decodeInto(p, &s.CodeModel, key, value, text)
	case "opt":
		decodeInto(p, &s.Opt, key, value, text)
	case "features":
		decodeInto(p, &s.Features, key, value, list)
	case "cflags":
		decodeInto(p, &s.CFlags, key, value, list)
		p.resolveFolders(s.CFlags, "-I")
	case "ldflags":
		decodeInto(p, &s.LdFlags, key, value, list)
		p.resolveFolders(s.LdFlags, "-L")
	case "pthread":
		decodeInto(p, &s.Pthread, key, value, truth)
	case "debug":
		decodeInto(p, &s.Debug, key, value, truth)
	default:
		return false
	}
	return true
}

func decodeInto[T any](p *Project, setting *T, key string, value json.RawMessage, kind string) {
	var decoded T
	if json.Unmarshal(value, &decoded) != nil {
		p.warn("%q has no effect: it must be %s, not %s", key, kind, value)
		return
	}
	*setting = decoded
}

// resolveFolders makes the folders of flags such as -Iinclude relative to the project file.
func (p *Project) resolveFolders(flags []string, prefix string) {
	for i, flag := range flags {
		if folder, ok := strings.CutPrefix(flag, prefix); ok && folder != "" {
			flags[i] = prefix + p.resolve(folder)
		}
	}
}
