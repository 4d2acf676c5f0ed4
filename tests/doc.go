// Package tests runs the Viper programs in its folders, and the examples in the manual, on every executor.
// DEVELOPERS.md says how to write one.
package tests
