package ir

import "strings"

// This file knows the C functions that work on their caller's frame. Like a C compiler, it knows them by name.

// IsAlloca reports whether a C symbol is one of the names of alloca.
func IsAlloca(symbol string) bool {
	return symbol == "alloca" || symbol == "_alloca" || symbol == "__builtin_alloca"
}

// IsSetjmp reports whether a C symbol is setjmp, or another function of C's library that returns twice.
func IsSetjmp(symbol string) bool {
	switch strings.TrimLeft(symbol, "_") {
	case "setjmp", "setjmpex", "sigsetjmp", "savectx", "vfork", "getcontext":
		return true
	}
	return false
}

// ReturnsTwice reports whether f may return again after it has returned.
func (f *Func) ReturnsTwice() bool { return f.Linkage == Extern && (f.Twice || IsSetjmp(f.Name)) }

// MayResume reports whether f uses a function that returns twice. Control may then go back to there from any later
// call, which no edge shows.
func (f *Func) MayResume() bool {
	for in := range f.Instrs {
		for _, arg := range in.Args {
			if callee, ok := arg.(*Func); ok && callee.ReturnsTwice() {
				return true
			}
		}
	}
	return false
}
