package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// This file holds what a package may ask of the build. A flag can make a C compiler start any program or write any
// file, so only those that are known to do neither are allowed.

func oneOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

var (
	// ownCFlag reaches only the package's C files, so none may change how a header's types are laid out.
	ownCFlag = oneOf(
		`-std=\w+`, `-O[0-3gsz]?`, `-g`, `-w`, `-pedantic(-errors)?`, `-W[a-z][a-z0-9-]+(=[a-z0-9-]+)?`, `-fvisibility=(hidden|default)`,
		`-f(no-)?(PIC|pic|builtin|common|fast-math|math-errno|omit-frame-pointer|stack-protector(-strong|-all)?|strict-aliasing|unroll-loops|wrapv)`,
		`-m(arch|tune)=\w[\w.+-]*`, `-m(no-)?(aes|avx\w*|bmi2?|crc32|fma|pclmul|popcnt|sha|sse[\d.]*|ssse3)`,
	)
	packageLdFlag = oneOf(
		`-l\w[\w.+-]*`, `-L.+`, `-pthread`, `-static`, `-rdynamic`, `-nostdlib`, `-nostartfiles`, `-mwindows`,
		`-Wl,--(no-)?(as-needed|gc-sections)`, `-Wl,--(wrap|undefined)=\w+`, `-Wl,-framework,\w+`,
	)
	libraryName = oneOf(`\w[\w.+-]*`)
)

// vet refuses what a package may not ask for. It sorts its C flags into defines, header folders and those for its own files.
func (p *Project) vet() error {
	s := &p.Settings
	var own []string
	for _, flag := range s.CFlags {
		switch {
		case hasValue(flag, "-D"):
			p.define(p.keys["cflags"].value, flag[2:])
		case flag == "-pthread":
			s.Pthread = true
		case hasValue(flag, "-I") || ownCFlag.MatchString(flag):
			own = append(own, flag)
		default:
			return p.refuse("cflags", flag)
		}
	}
	s.CFlags = own
	if i := slices.IndexFunc(s.LdFlags, func(flag string) bool { return !packageLdFlag.MatchString(flag) }); i >= 0 {
		return p.refuse("ldflags", s.LdFlags[i])
	}
	if i := slices.IndexFunc(s.Libraries, func(name string) bool { return !libraryName.MatchString(name) }); i >= 0 {
		return p.keys["libraries"].errorf(`"libraries" has %q, which is not the name of a library, such as "z"`, s.Libraries[i])
	}
	return p.confine()
}

func (p *Project) refuse(key, flag string) error {
	return p.keys[key].errorf("a package may not pass %q, since such a flag could start a program or write a file: "+
		"if it is needed, it belongs in the application's %q", flag, key)
}

// confine keeps the paths of a fetched package inside its repository.
func (p *Project) confine() error {
	s := &p.Settings
	for _, setting := range []struct {
		key   string
		paths []string
	}{
		{"source_dir", []string{p.SourceDir}}, {"includes", p.Includes}, {"c_sources", s.CSources}, {"linker_script", []string{s.LinkerScript}},
		{"cflags", ValuesOf(s.CFlags, "-I")}, {"ldflags", ValuesOf(s.LdFlags, "-L")},
	} {
		for _, path := range setting.paths {
			if p.origin.top != "" && path != "" && !liesIn(p.origin.top, path) {
				return p.keys[setting.key].errorf("%q leads to %s, but a package that is fetched may not leave its repository", setting.key, path)
			}
		}
	}
	return nil
}

func hasValue(flag, prefix string) bool { return flag != prefix && strings.HasPrefix(flag, prefix) }

// ValuesOf returns the rest of each flag that starts with a prefix.
func ValuesOf(flags []string, prefix string) (values []string) {
	for _, flag := range flags {
		if hasValue(flag, prefix) {
			values = append(values, flag[len(prefix):])
		}
	}
	return values
}

// liesIn reports whether a path is a folder or below it.
func liesIn(folder, path string) bool {
	relative, err := filepath.Rel(ospath.Abs(folder), ospath.Abs(path))
	return err == nil && filepath.IsLocal(relative)
}
