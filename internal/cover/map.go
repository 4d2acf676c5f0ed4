// Package cover finds which lines of a program its tests run.
//
// The checker marks the start of each statement. A Survey numbers the lines that have such marks, and turns each mark
// into a store to that line's byte. The bytes are a file that the program maps into memory, so they outlast a panic, a
// crash or a kill, and threads and forked processes share them. A Report adds up those files over all tests.
package cover

// Variable is the environment variable that names the file of a test's bytes. The library's _cover reads it.
const Variable = "VIPER_COVER_FILE"

// Map describes the user's files in one build.
type Map struct {
	Files []File
	Size  int // of the file of bytes: one for each of the Compiled lines of each file, in order
}

// File says what one build knows of a file's lines. Each list is sorted.
//
// Builds may disagree, since each has its own instances of generics. A line counts if any build has it as Live, or if
// one has it among its Statements and none has it as Excluded.
type File struct {
	Path       string // absolute, with links followed
	Statements []int  // where one starts
	Compiled   []int  // that have a byte
	Live       []int  // that are compiled into code that may be called when the program runs
	Excluded   []int  // in a block that is not compiled, or in a function that only the compiler runs
}
