package driver

import (
	"slices"

	"github.com/viper/viper/internal/cimport"
)

// flagsByFile returns the flags that each C file and shim has of its own, so that it finds its project's headers first.
func (r *Request) flagsByFile(shims []string) map[string][]string {
	if len(r.Packages.Others) == 0 {
		return nil
	}
	flags := map[string][]string{}
	for _, path := range r.Files {
		name, folders := r.Packages.HeaderSearch(path, r.Includes)
		flags[path] = slices.Concat(includeFlags(folders), r.PackageFlags[name])
	}
	for _, shim := range shims {
		flags[shim] = includeFlags(r.Packages.HeaderFolders(cimport.ShimPackage(shim), r.Includes))
	}
	return flags
}

func includeFlags(folders []string) []string {
	flags := make([]string, len(folders))
	for i, folder := range folders {
		flags[i] = "-I" + folder
	}
	return flags
}
