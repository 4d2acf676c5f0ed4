package toolchain

import (
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A linker drops all code that it cannot reach from the entry point. When there is none, it writes what is left, often
// nothing, and succeeds. This file refuses such an image.

const usualEntry = "_start"

var (
	missingEntry = regexp.MustCompile(`(?m)^.*cannot find entry symbol (.+?);.*\n`)
	entryCommand = regexp.MustCompile(`\bENTRY\s*\(`)
)

// ensureEntry follows a link with the given arguments, since only then are the script's INCLUDEs known.
func (b *builder) ensureEntry(args []string) error {
	scripts := readScript(b.LinkerScript) + "\n" + strings.Join(b.scripts, "\n")
	hasEntry := entryCommand.MatchString(scripts)
	mayHaveEntry := hasEntry || b.product.Incomplete && strings.Contains(scripts, "INCLUDE")
	if b.LinkerScript != "" && !mayHaveEntry {
		// GNU's linker does not start at _start unless a script or a flag says so. A flag of the user's comes later, and wins.
		if err := b.runLinker(append([]string{"-Wl,--entry=" + usualEntry}, args...)); err != nil {
			return err
		}
	}
	return b.checkEntry(hasEntry)
}

// checkEntry looks at an executable that has been linked.
func (b *builder) checkEntry(scriptHasEntry bool) error {
	missing := missingEntry.FindStringSubmatch(b.linkWarnings)
	if missing == nil {
		if !hasCode(b.product.Path, true) {
			return errors.New("the link left no code: the linker script's ENTRY must name a function, in a section that it loads")
		}
		return nil
	}
	name := missing[1]
	switch {
	case name != usualEntry || scriptHasEntry:
		return fmt.Errorf("the linker script's ENTRY is '%[1]s', which nothing defines: write `export def %[1]s()`, or correct the name", name)
	case !hasCode(b.product.Path, false):
		return errors.New("the program has nowhere to start, so the link left no code: write `export def _start()`, " +
			"or put ENTRY(NAME) in a linker script to name an exported function")
	}
	// A board that starts from a table of vectors needs no entry point.
	b.linkWarnings = missingEntry.ReplaceAllLiteralString(b.linkWarnings,
		"viper: warning: there is no ENTRY or _start, so the image has only what its kept sections reach: put ENTRY(NAME) in the linker script\n")
	return nil
}

// hasCode reports whether an image holds a function or, if it has an entry point, instructions there.
func hasCode(path string, hasEntry bool) bool {
	image, err := elf.Open(path)
	if err != nil { // a script may ask for another format, such as a raw binary
		return hasEntry && len(firstBytes(path)) > 0
	}
	defer func() { _ = image.Close() }() // it was only read
	symbols, _ := image.Symbols()        // an empty image may have none
	for index, section := range image.Sections {
		if section.Type != elf.SHT_PROGBITS || section.Size == 0 {
			continue
		}
		holdsFunction := slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
			return elf.ST_TYPE(s.Info) == elf.STT_FUNC && int(s.Section) == index
		})
		holdsEntry := hasEntry && section.Flags&elf.SHF_EXECINSTR != 0 && image.Entry-section.Addr < section.Size
		if holdsFunction || holdsEntry {
			return true
		}
	}
	return false
}
