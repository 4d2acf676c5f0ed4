package cimport

import "github.com/viper/viper/internal/target"

// findCompiler gives the default compiler, which cannot fail as a named one can.
func findCompiler(t *target.Target, cacheDir string) *compiler {
	c, _ := chooseCompiler(Request{Target: t, CacheDir: cacheDir})
	return c
}
