package cimport

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/viper/viper/internal/ospath"
)

// The preprocessor shortens "link/../x.h" to "x.h" before it opens a file, which is not what the system would find. So
// it never sees a "..": that is hidden in all that goes in, and revealed in all that comes out. The stand-in is an
// identifier, so that it survives in a macro that names a header too.
const hiddenDots = "__viper_up"

// upwardSteps matches "../" where it starts a path or a step of one.
var upwardSteps = regexp.MustCompile(`[\s"<(,/\\](\.\./)+`)

func hideDots(text string) string {
	if !strings.Contains(text, "../") {
		return text
	}
	return upwardSteps.ReplaceAllStringFunc(text, func(steps string) string {
		return strings.ReplaceAll(steps, "..", hiddenDots)
	})
}

func revealDots(text string) string { return strings.ReplaceAll(text, hiddenDots, "..") }

// revealPath gives the file that the preprocessor means by a name.
func revealPath(name string) string {
	if !strings.Contains(name, hiddenDots) {
		return name
	}
	return ospath.Clean(revealDots(name))
}

// revealToken spells the value of __FILE__, which is among the files seen so far, as that file's name is spelled.
func revealToken(text string, files map[string]int32) string {
	if !strings.Contains(text, hiddenDots) {
		return text
	}
	name, err := strconv.Unquote(text)
	if _, isFile := files[name]; isFile && err == nil {
		return strconv.Quote(revealPath(name))
	}
	return revealDots(text)
}
