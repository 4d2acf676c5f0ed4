// Package toughness tests that no input knocks the compiler over: programs past its limits, long programs, mutants of
// the test programs, and whatever the fuzzer finds.
package toughness
