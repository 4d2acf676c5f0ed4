package toolchain

import "github.com/viper/viper/internal/target"

// This file holds what is particular to linking for Windows.

// windowsLibraries are those that Viper's library calls. A program imports only the ones that it uses.
var windowsLibraries = []string{"-lws2_32", "-lsynchronization", "-lbcrypt", "-ladvapi32", "-lshell32"}

func isMinGW(t *target.Target) bool { return t.OS == "windows" && t.Env == "gnu" }

// windowsFlags leave the time out of an image.
func (b *builder) windowsFlags() []string {
	if isMinGW(b.Target) {
		return []string{"-Wl,--gc-sections", "-Wl,--no-insert-timestamp"}
	}
	return []string{"-Wl,/Brepro"}
}

// windowsRuntime comes last, so that what the compiler adds after it is linked statically and needs no DLL of MinGW's.
func (b *builder) windowsRuntime() []string {
	if isMinGW(b.Target) {
		return append([]string{"-static-libgcc", "-Wl,-Bstatic"}, windowsLibraries...)
	}
	return windowsLibraries
}
