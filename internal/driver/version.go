package driver

import "runtime/debug"

// version is set when a release is linked.
var version string

// Version names this build of the compiler.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
