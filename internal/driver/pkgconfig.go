package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/target"
)

var (
	// escapedWord is a word of pkg-config's, which puts a backslash before a space that is part of one.
	escapedWord = regexp.MustCompile(`(?:\\.|\S)+`)
	escape      = regexp.MustCompile(`\\(.)`)
)

// pkgConfig returns the --cflags or the --libs of the system's libraries, for a project and then for each of its packages.
func (s *Source) pkgConfig(ctx context.Context, p *project.Project, kind string) ([][]string, error) {
	flags := make([][]string, len(p.All()))
	for i, each := range p.All() {
		names := each.Settings.PkgConfig
		if len(names) == 0 {
			continue
		}
		t, err := s.Machine()
		if err != nil {
			return nil, err
		}
		// This machine's headers would be read without complaint, and might lay their types out wrongly.
		if t != target.Host() && os.Getenv("PKG_CONFIG")+os.Getenv("PKG_CONFIG_LIBDIR") == "" {
			return nil, fmt.Errorf("%s: pkg-config knows this machine's libraries: for %s, set PKG_CONFIG to that target's program, "+
				"or PKG_CONFIG_LIBDIR to its .pc files", each.Position("pkg_config"), t)
		}
		program := cmp.Or(os.Getenv("PKG_CONFIG"), "pkg-config")
		output, err := exec.CommandContext(ctx, program, append([]string{kind}, names...)...).Output()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if failure, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(failure.Stderr)))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: pkg-config cannot find %s: %w", each.Position("pkg_config"), strings.Join(names, ", "), err)
		}
		for _, word := range escapedWord.FindAllString(string(output), -1) {
			flags[i] = append(flags[i], escape.ReplaceAllString(word, "$1"))
		}
	}
	return flags, nil
}

// addLinkerFlags takes -lNAME and -LDIR as the command's own -l and -L, so that a program that is run finds its
// libraries. Among other flags they stay as they are, since their order may matter.
func (l *Linking) addLinkerFlags(flags []string) {
	folders := project.ValuesOf(flags, "-L")
	libraries := project.ValuesOf(flags, "-l")
	l.LibraryDirs = append(l.LibraryDirs, folders...)
	if hasOthers := len(folders)+len(libraries) < len(flags); hasOthers {
		l.LdFlags = append(l.LdFlags, flags...)
	} else {
		l.Libraries = append(l.Libraries, libraries...)
	}
}
