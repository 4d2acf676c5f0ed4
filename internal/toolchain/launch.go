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
	NeedsParent bool     // the emulator is kept ready by this process, which must therefore outlast the program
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
	wine := &Launcher{Emulator: []string{path}, Environment: dllSearch("WINEPATH", libraryDirs), NeedsParent: true}
	wine.Environment = append(wine.Environment,
		"WINEDEBUG="+cmp.Or(os.Getenv("WINEDEBUG"), "-all"),
		"WINEDLLOVERRIDES="+wineOverrides+";"+os.Getenv("WINEDLLOVERRIDES"))
	if locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "C"); locale == "C" || locale == "POSIX" {
		wine.Environment = append(wine.Environment, "LC_ALL=C.UTF-8") // or wine takes arguments and names of files for ASCII
	}
	if err := keepWineRunning(ctx, wine); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("wine does not start (%w): `wine cmd /c exit` shows why", err))
	}
	return wine, nil
}

// keepWineRunning starts a shell that waits for input until the context or this process ends.
//
// Wine's services start with its first program and stop with its last. They take that first program's streams, hold
// them open after it has ended, and write their own messages there, so it must not be the user's.
func keepWineRunning(ctx context.Context, wine *Launcher) error {
	shell := wine.Command(ctx, "cmd")
	if _, err := shell.StdinPipe(); err != nil {
		return err
	}
	prompt, err := shell.StdoutPipe()
	if err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	if _, err := prompt.Read(make([]byte, 1)); err != nil {
		return cmp.Or(shell.Wait(), err)
	}
	go func() { _ = shell.Wait() }() // this keeps the pipes open
	return nil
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
