package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/target"
)

// Settings are a project's defaults for the flags of the same names.
type Settings struct {
	CPU, CodeModel            string
	Opt                       string // what a release build optimizes for
	Features, CFlags, LdFlags []string
	Pthread, Debug            bool

	Defines                        []Define
	CSources, Libraries, PkgConfig []string
	Target, LinkerScript           string
}

// Define is a compile-time constant.
type Define struct {
	Name, Value string
	at          value
}

// HeaderFlags are the C flags that only say how to read headers. The others may start any program, so checking a
// project, or opening it in an editor, leaves them out.
func (s *Settings) HeaderFlags() []string {
	return slices.DeleteFunc(slices.Clone(s.CFlags), func(flag string) bool {
		return len(flag) <= 2 || !slices.Contains([]string{"-D", "-U", "-I"}, flag[:2])
	})
}

var settingNames = []string{
	"name", "kind", "source_dir", "includes", "dependencies", "defines", "c_sources", "libraries", "pkg_config", "target", "linker_script",
	"cpu", "features", "code_model", "cflags", "ldflags", "pthread", "opt", "debug",
}

const aText, aList, aTruth = "text", "a list of texts", "true or false"

// setDefault applies a key that stands for a flag. A value of another type is only warned of, as an unknown key is.
func (p *Project) setDefault(m member) error {
	s := &p.Settings
	switch m.key {
	case "cpu":
		decodeInto(p, &s.CPU, m, aText)
	case "code_model":
		decodeInto(p, &s.CodeModel, m, aText)
	case "opt":
		decodeInto(p, &s.Opt, m, aText)
	case "features":
		decodeInto(p, &s.Features, m, aList)
	case "cflags":
		decodeInto(p, &s.CFlags, m, aList)
		p.resolveFolders(s.CFlags, "-I")
	case "ldflags":
		decodeInto(p, &s.LdFlags, m, aList)
		p.resolveFolders(s.LdFlags, "-L")
	case "pthread":
		decodeInto(p, &s.Pthread, m, aTruth)
	case "debug":
		decodeInto(p, &s.Debug, m, aTruth)
	case "defines":
		p.setDefines(m)
	case "target":
		p.setTarget(m)
	case "linker_script":
		decodeInto(p, &s.LinkerScript, m, aText)
		if s.LinkerScript != "" {
			s.LinkerScript = p.resolveFile(m, s.LinkerScript)
		}
	case "libraries":
		decodeInto(p, &s.Libraries, m, aList)
	case "c_sources":
		return p.setCSources(m)
	case "pkg_config":
		return p.setPkgConfig(m)
	default:
		p.warnOfUnknown(m)
	}
	return nil
}

func (p *Project) warnOfUnknown(m member) {
	if likely := diag.Suggest(m.key, settingNames); likely != "" {
		p.warn(m.keyAt, "%q has no effect: did you mean %q?", m.key, likely)
		return
	}
	p.warn(m.keyAt, "%q has no effect: the settings are %s", m.key, strings.Join(settingNames, ", "))
}

func decodeInto[T any](p *Project, setting *T, m member, kind string) {
	var decoded T
	if !m.decode(&decoded) {
		p.warn(m.value, "%q has no effect: it must be %s, not %s", m.key, kind, m.value)
		return
	}
	*setting = decoded
}

// setTarget only warns of an unknown target, since the original compiler's project files have their own.
func (p *Project) setTarget(m member) {
	var triple string
	decodeInto(p, &triple, m, aText)
	if triple == "" {
		return
	}
	t, err := target.Lookup(triple)
	if err != nil {
		p.warn(m.value, `"target" has no effect: %v`, err)
		return
	}
	p.Settings.Target = t.Triple
}

// setDefines reads an object, or a list of what -D takes.
func (p *Project) setDefines(m member) {
	var definitions []string
	members, isObject := m.members()
	if !isObject {
		decodeInto(p, &definitions, m, `an object such as {"SIZE": 64}, or a list such as ["SIZE=64"]`)
	}
	for _, definition := range definitions {
		p.define(m.value, definition)
	}
	for _, entry := range members {
		if text, ok := definedText(entry.value); ok && !strings.Contains(entry.key, "=") {
			p.define(entry.keyAt, entry.key+"="+text)
		} else {
			p.warn(entry.keyAt, "the define %q has no effect: it must be a name for text, a number, true or false", entry.key)
		}
	}
}

func definedText(v value) (text string, ok bool) {
	switch v.String()[0] {
	case '"':
		ok = v.decode(&text)
		return text, ok
	case 't':
		return "1", true
	case 'f':
		return "0", true
	case 'n', '[', '{':
		return "", false
	}
	return v.String(), true
}

// MacroName matches what may be defined.
var MacroName = regexp.MustCompile(`^[\pL_][\pL\pN\pM_]*$`)

// SplitDefinition reads NAME=VALUE, or NAME, which as in C means NAME=1.
func SplitDefinition(definition string) (name, text string) {
	name, text, hasText := strings.Cut(definition, "=")
	if !hasText {
		text = "1"
	}
	return name, text
}

// define adds NAME or NAME=VALUE.
func (p *Project) define(at value, definition string) {
	name, text := SplitDefinition(definition)
	if !MacroName.MatchString(name) || strings.ContainsAny(text, "\x00\r\n") {
		p.warn(at, "the define %q has no effect: it must be a name, with a value of one line", definition)
		return
	}
	p.Settings.Defines = append(p.Settings.Defines, Define{name, text, at})
}

// IsLinkable reports whether a file is of a kind that can be linked into a program.
func IsLinkable(path string) bool {
	return slices.Contains([]string{".c", ".S", ".s", ".o", ".a", ".obj", ".lib"}, filepath.Ext(path))
}

func (p *Project) setCSources(m member) error {
	var names []string
	decodeInto(p, &names, m, aList)
	for _, name := range names {
		if !IsLinkable(name) {
			return m.errorf(`"c_sources" has %q, which is not a .c, .S, .s, .o or .a file`, name)
		}
		p.Settings.CSources = append(p.Settings.CSources, p.resolveFile(m, name))
	}
	return nil
}

// resolveFile only warns of a missing file, which only a build needs.
func (p *Project) resolveFile(m member, name string) string {
	path := p.resolve(name)
	if !isFile(path) {
		p.warn(m.value, "%q has %q, but there is no such file", m.key, name)
	}
	return path
}

// pkgConfigName is a name, with perhaps a version. It is no option, and no path.
var pkgConfigName = regexp.MustCompile(`^(\w[\w.+-]*)( (?:=|[<>]=?) \d[\w.]*)?$`)

func (p *Project) setPkgConfig(m member) error {
	decodeInto(p, &p.Settings.PkgConfig, m, aList)
	for _, name := range p.Settings.PkgConfig {
		parts := pkgConfigName.FindStringSubmatch(name)
		if parts == nil || strings.HasSuffix(strings.ToLower(parts[1]), ".pc") {
			return m.errorf(`"pkg_config" has %q, which is not a name such as "zlib" or "zlib >= 1.2"`, name)
		}
	}
	return nil
}

// resolveFolders makes the folders of flags such as -Iinclude relative to the project file.
func (p *Project) resolveFolders(flags []string, prefix string) {
	for i, flag := range flags {
		if folder, ok := strings.CutPrefix(flag, prefix); ok && folder != "" {
			flags[i] = prefix + p.resolve(folder)
		}
	}
}
