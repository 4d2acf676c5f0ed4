package unit

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
)

// pin marks what must stay in one object, in the program's order: all that something outside the program can name or
// place, and all that has to do with the user's assembly, whose labels and macros reach no further than their object.
func (g *graph) pin() {
	inAssembly := g.wordsOfAssembly()
	for _, s := range g.all {
		if s.linkage == ir.Extern {
			continue
		}
		isVisible := s.linkage == ir.Export || s.Used || s.Section != ""
		isMachines := s.Naked || s.Interrupt != ""
		mayUseLabel := slices.ContainsFunc(s.uses, func(used *symbol) bool { return used.linkage == ir.Extern && inAssembly[used.name] })
		s.isPinned = s.isPinned || isVisible || isMachines || mayUseLabel
	}
	for _, f := range g.program.Funcs {
		if f.Alias != nil {
			g.symbols[f.Alias].isPinned = true
		}
		if f == g.program.Init || f == g.program.Fini {
			g.symbols[f].isPinned = true
		}
	}
	for g.pinInliners() {
	}
}

// wordsOfAssembly returns each word that could be a label, with and without the underscore that some targets add.
func (g *graph) wordsOfAssembly() map[string]bool {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`:;,="()[]+-*/`, r) }
	words := map[string]bool{}
	for _, asm := range g.asm {
		for word := range strings.FieldsFuncSeq(asm.Template, isSeparator) {
			words[word], words[strings.TrimPrefix(word, "_")] = true, true
		}
	}
	return words
}

// pinInliners pins the callers of pinned functions that must be inlined, and reports whether it found any.
func (g *graph) pinInliners() (found bool) {
	needsPin := func(callee *symbol) bool { return callee.isPinned && mustInline(callee.value.(*ir.Func)) }
	for _, s := range g.all {
		if !s.isPinned && slices.ContainsFunc(s.calls, needsPin) {
			s.isPinned, found = true, true
		}
	}
	return found
}
