package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/target"
)

// Launcher starts the programs of one target on this machine.
type Launcher struct {
	Emulator    []string // the command that goes before a program; empty for this machine's own
	Environment []string // NAME=VALUE, to be added to the user's
}

// FindLauncher finds what runs a target's programs, and makes it ready. A program for Windows, which cannot remember
// where its libraries are, is told to look in libraryDirs.
func FindLauncher(ctx context.Context, t *target.Target, libraryDirs []string) (*Launcher, error) {
	host := target.Host()
	switch {
	case t.OS == "windows" && host.OS == "windows":
		return &Launcher{Environment: dllSearch("PATH", libraryDirs)}, nil
	case t == host:
		return &Launcher{}, nil
	case t.OS == "windows" && t.Arch == host.Arch:
		return findWine(ctx, t, libraryDirs)
	case t.OS == "linux" && host.OS == "linux":
		name := "qemu-" + strings.Replace(t.Arch, "i686", "i386", 1)
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, fmt.Errorf("running a program for %s needs %s: install qemu-user", t, name)
		}
		// Debian's cross packages put the target's libraries in /usr/TRIPLE.
		return &Launcher{Emulator: []string{path, "-L", "/usr/" + t.Triple}}, nil
	}
	return nil, fmt.Errorf("a program for %s cannot run on this machine: use `viper build`", t)
}

// Command returns the command that runs a program.
func (l *Launcher) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	words := slices.Concat(l.Emulator, []string{program}, args)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = append(os.Environ(), l.Environment...)
	return cmd
}

// wineOverrides keep wine from downloading Mono and Gecko, from adding to the desktop's menus, and from holding a
// program that has crashed in its debugger.
const wineOverrides = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="

func findWine(ctx context.Context, t *target.Target, libraryDirs []string) (*Launcher, error) {
	path, err := exec.LookPath("wine")
	if err != nil {
		return nil, fmt.Errorf("running a program for %s needs wine: install it, or use `viper build`", t)
	}
	wine := &Launcher{Emulator: []string{path}, Environment: dllSearch("WINEPATH", libraryDirs)}
	wine.Environment = append(wine.Environment,
		"WINEDEBUG="+cmp.Or(os.Getenv("WINEDEBUG"), "-all"),
		"WINEDLLOVERRIDES="+wineOverrides+";"+os.Getenv("WINEDLLOVERRIDES"))
	if locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "C"); locale == "C" || locale == "POSIX" {
		wine.Environment = append(wine.Environment, "LC_ALL=C.UTF-8") // or wine takes arguments and names of files for ASCII
	}
	// The first program to start sets wine up, aloud, and leaves its streams to services that outlive it.
	if err := wine.Command(ctx, "cmd", "/c", "exit").Run(); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("wine does not start (%w): `wine cmd /c exit` shows why", err))
	}
	return wine, nil
}

// dllSearch puts folders at the front of a variable that lists where Windows looks for libraries.
func dllSearch(variable string, folders []string) []string {
	if len(folders) == 0 {
		return nil
	}
	var list []string
	for _, folder := range folders {
		list = append(list, ospath.Abs(folder))
	}
	return []string{variable + "=" + strings.Join(append(list, os.Getenv(variable)), ";")}
}
