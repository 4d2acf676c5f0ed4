// Package windows runs, under wine, the programs that test what is particular to the library on Windows.
package windows
