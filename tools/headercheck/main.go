// Headercheck imports C headers, and has gcc confirm the layout of each record and the value of each integer constant.
//
// Usage: go run ./tools/headercheck [HEADER or FOLDER]...
//
// Without arguments it checks every header directly under /usr/include/linux and /usr/include/netinet.
// A header that gcc cannot compile alone is skipped.
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func main() {
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"/usr/include/linux", "/usr/include/netinet"}
	}
	if err := run(os.Stdout, args); err != nil {
		fmt.Fprintln(os.Stderr, "headercheck:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, args []string) error {
	headers, err := list(args)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "headercheck")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nothing can be done about it

	var c checker
	c.scratch = scratch
	checked, failed := 0, 0
	for _, header := range headers {
		if !compilesAlone(header) {
			continue
		}
		checked++
		if err := c.check(header); err != nil {
			failed++
			fmt.Fprintf(w, "%s: %v\n", header, err)
		}
	}
	fmt.Fprintf(w, "%d of %d headers agree with gcc (%d more do not compile alone): %d records, %d fields, %d bit-fields, %d constants\n",
		checked-failed, checked, len(headers)-checked, c.records, c.fields, c.bitFields, c.constants)
	if failed > 0 || checked == 0 {
		return fmt.Errorf("%d headers differ, and %d were checked", failed, checked)
	}
	return nil
}

func list(args []string) (headers []string, err error) {
	for _, arg := range args {
		if arg, err = filepath.Abs(arg); err != nil {
			return nil, err
		}
		if filepath.Ext(arg) == ".h" {
			headers = append(headers, arg)
			continue
		}
		entries, err := os.ReadDir(arg)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".h" {
				headers = append(headers, filepath.Join(arg, entry.Name()))
			}
		}
	}
	return headers, nil
}
