package toolchain

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/viper/viper/internal/target"
)

// This file holds what is particular to Windows.

// defaultTargets holds the answers of DefaultTarget, by its argument.
var defaultTargets sync.Map

// DefaultTarget is this machine. On Windows, where that may mean MinGW's libraries or Microsoft's, it is the one that
// the compiler can link.
func DefaultTarget(cc string) *target.Target {
	host := target.Host()
	mingw, err := target.Lookup(host.Arch + "-windows-gnu")
	if host.OS != "windows" || err != nil {
		return host
	}
	choose, _ := defaultTargets.LoadOrStore(cc, sync.OnceValue(func() *target.Target {
		if usesMicrosoftLibraries(cc, mingw) {
			return host
		}
		return mingw
	}))
	return choose.(func() *target.Target)()
}

// usesMicrosoftLibraries reports whether the compiler is a clang that finds Visual Studio. An installed MinGW comes first.
func usesMicrosoftLibraries(cc string, mingw *target.Target) bool {
	if cc == "" {
		isInstalled := func(name string) bool { _, err := exec.LookPath(name); return err == nil }
		if slices.ContainsFunc(nativeNames(mingw), isInstalled) {
			return false
		}
		cc = "clang"
	}
	c, err := locate(cc)
	if err != nil || c.isZig {
		return false
	}
	macros, _ := run(context.Background(), "", "", c.with([]string{"-E", "-dM", "-include", "stdio.h", "-x", "c", "-"})...)
	return strings.Contains(macros, "#define _MSC_VER ")
}

// windowsFlags leave the time out of an image, and give it the 8 MB of stack that Linux does. zig needs neither.
func (b *builder) windowsFlags() []string {
	switch {
	case b.linker.isZig:
		return []string{"-Wl,--gc-sections"}
	case b.Target.IsMinGW():
		return []string{"-Wl,--gc-sections", "-Wl,--no-insert-timestamp", "-Wl,--stack,8388608"}
	}
	return []string{"-Wl,/Brepro", "-Wl,/stack:8388608"}
}

// windowsRuntime names the libraries that Viper's own calls; a program imports only those that it uses. It comes last,
// so that what the compiler adds after it is linked statically, and the program needs no DLL of MinGW's.
func (b *builder) windowsRuntime() []string {
	libraries := []string{"-lws2_32", "-ladvapi32"}
	switch {
	case b.linker.isZig:
		return append(libraries, "-lapi-ms-win-core-synch-l1-2-0")
	case b.Target.IsMinGW():
		return append(libraries, "-lsynchronization", "-static-libgcc", "-Wl,-Bstatic")
	}
	return append(libraries, "-lsynchronization", "-llegacy_stdio_definitions") // the UCRT has printf only in its headers
}

// ImportLibraryName is what linkers look for to link against a DLL.
func ImportLibraryName(dll string, t *target.Target) string {
	stem := strings.TrimSuffix(dll, filepath.Ext(dll))
	if t.IsMinGW() {
		return "lib" + strings.TrimPrefix(stem, "lib") + ".dll.a"
	}
	return stem + ".lib"
}

func (b *builder) prepareWindowsLink(objects []string) error {
	if b.Target.IsMinGW() && !b.linker.isZig {
		if err := b.settleWeakDefinitions(objects); err != nil {
			return err
		}
	}
	if b.Kind == Shared {
		return b.nameDLL()
	}
	return nil
}

// nameDLL has a DLL linked under its final name, which its import library records.
func (b *builder) nameDLL() error {
	name := b.Name
	if filepath.Ext(name) == "" {
		name += ".dll" // as Windows assumes
	}
	folder := filepath.Join(b.Work, "dll")
	b.product.Path, b.product.ImportLibrary = filepath.Join(folder, name), filepath.Join(b.Work, "import.a")
	return os.Mkdir(folder, 0o700)
}

// dllFlags make a DLL and its import library. The back ends mark the exports.
func (b *builder) dllFlags() []string {
	if !b.Target.IsMinGW() {
		return []string{"-shared", "-Xlinker", "/implib:" + b.product.ImportLibrary}
	}
	flags := []string{"-shared", "-Xlinker", "--out-implib", "-Xlinker", b.product.ImportLibrary}
	if b.linker.isZig {
		return flags
	}
	// With no export, the linker would show everything. It would also derive an address from the work folder's name.
	return append(flags, "-Wl,--exclude-all-symbols", "-Wl,--disable-auto-image-base")
}
