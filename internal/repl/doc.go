// Package repl is the prompt of `viper repl`.
//
// # One script
//
// Viper checks a program whole: a later line may show the type of xs = [], or decide where an object is stored. So
// the prompt keeps the statements that have succeeded as one script. For each new statement it checks that script with
// the statement at its end, and interprets it from the start.
//
// The earlier statements must not act twice. All that interpreted code does beyond its own memory is a request to
// this package, which keeps the replies in a journal (replay.go). While the earlier statements run, the replies come
// from there, and nothing reaches the system. A statement that fails is not added, which undoes what it did to memory.
// Nor is one that leaves memory as it found it, so a slow expression is paid for once.
//
// The new statement may change what the earlier ones mean. So before it starts, their requests, their output and the
// values of the variables (values.go) are compared with those of the last run, and any difference refuses it.
//
// # Names
//
// A script cannot define a name twice. Each definition therefore has a symbol of its own, such as f′2, and each
// statement is renamed, in its tree, to the symbols that its names had when it was entered (script.go).
//
// A function or a type enters the script only when a statement first needs it, directly or not. So it may name what is
// defined later. When a name is defined again, the functions that use it enter again, under new symbols, when they are
// next needed (scope.go). A type has objects and a decorated function has state, so those stay as they are, with a
// warning (keeper.go).
package repl
