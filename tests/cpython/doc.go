// Package cpython compares the standard library with CPython's. It holds only tests.
package cpython
