package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/viper/viper/internal/cimport"
	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// checker writes, for one header at a time, a C program that prints whatever gcc sees differently.
type checker struct {
	scratch string
	program strings.Builder

	records, fields, bitFields, constants int
}

// prelude includes nothing, since the header must be seen alone.
const prelude = `
#define VIPER_SAME(what, c, viper) if ((c) != (viper)) \
	__builtin_printf("\n\t%s: %lld in gcc, %lld in Viper", what, (long long)(c), (long long)(viper));
static long viper_first(const void *p, long size) {
	for (long i = 0; i < 8 * size; i++) if (((const unsigned char *)p)[i / 8] >> i % 8 & 1) return i;
	return -1;
}
static long viper_count(const void *p, long size) {
	long n = 0;
	for (long i = 0; i < size; i++) n += __builtin_popcount(((const unsigned char *)p)[i]);
	return n;
}
int main(void) {
`

func compilesAlone(header string) bool {
	return exec.Command("gcc", "-w", "-fsyntax-only", "-x", "c", "-include", header, os.DevNull).Run() == nil
}

var definition = regexp.MustCompile(`(?m)^\s*#\s*define\s+(\w+)\s|^\s+([A-Z]\w+)\s*[,=]`)

func (c *checker) check(header string) error {
	h, err := cimport.Import(cimport.Request{Header: header, CacheDir: c.scratch})
	if err != nil {
		return err
	}
	text, err := os.ReadFile(header)
	if err != nil {
		return err
	}
	c.program.Reset()
	c.program.WriteString(prelude)
	for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
		name := match[1] + match[2]
		decl, _ := h.Lookup(name) // not every macro is a constant
		if k, ok := decl.(*cimport.Const); ok && types.IsInteger(k.Type) {
			c.constants++
			c.same(name, name, fmt.Sprintf("(__int128)%sULL", k.Int))
			c.same("sizeof "+name, "sizeof("+name+")", layout.Size(target.Host(), k.Type))
		}
	}
	spellings := h.Spellings()
	for _, spelling := range slices.Sorted(maps.Keys(spellings)) {
		decl, err := h.Lookup(spellings[spelling])
		if err != nil {
			return err
		}
		r := decl.(*cimport.TypeName).Type.(*types.Record)
		c.records++
		c.same("sizeof "+spelling, "sizeof("+spelling+")", r.Size)
		c.same("alignof "+spelling, "_Alignof("+spelling+")", r.Align)
		c.members(spelling, "", r, 0)
	}
	c.program.WriteString("}\n")

	binary := filepath.Join(c.scratch, "check")
	compile := exec.Command("gcc", "-w", "-x", "c", "-include", header, "-", "-o", binary)
	compile.Stdin = strings.NewReader(c.program.String())
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%.600s", err, out)
	}
	out, err := exec.Command(binary).Output()
	if err == nil && len(out) > 0 {
		err = fmt.Errorf("differs%s", out)
	}
	return err
}

func (c *checker) same(what, expression string, want any) {
	if text, ok := want.(string); ok {
		want = strings.Replace(text, "(__int128)-", "-(__int128)", 1)
	}
	fmt.Fprintf(&c.program, "VIPER_SAME(%q, %s, %v)\n", what, expression, want)
}

// members checks the fields of r, which lies at path and offset in the C type outer, and those of its records
// that have no name of their own.
func (c *checker) members(outer, path string, r *types.Record, offset int64) {
	for _, f := range r.Fields {
		at, name := offset+f.Offset, path+f.Name
		inner, isRecord := f.Type.(*types.Record)
		switch {
		case f.Embedded:
			c.members(outer, path, inner, at)
			continue
		case f.Name == "_" && f.BitField:
			continue
		}
		fmt.Fprintf(&c.program, "#undef %s\n", f.Name)
		if f.BitField {
			c.bitFields++
			fmt.Fprintf(&c.program, "{ static %s v = {.%s = -1};\n", outer, name)
			c.same(outer+" "+name+" first bit", "viper_first(&v, sizeof v)", 8*at+int64(f.Bit))
			c.same(outer+" "+name+" width", "viper_count(&v, sizeof v)", f.Width)
			c.program.WriteString("}\n")
			continue
		}
		c.fields++
		c.same(outer+" "+name, fmt.Sprintf("__builtin_offsetof(%s, %s)", outer, name), at)
		if a, ok := f.Type.(types.Array); !ok || a.Len != types.Flexible {
			c.same("sizeof "+outer+" "+name, fmt.Sprintf("sizeof(((%s *)0)->%s)", outer, name), layout.Size(target.Host(), f.Type))
		}
		if isRecord && inner.Name == r.Name+"_"+f.Name {
			c.members(outer, name+".", inner, at)
		}
	}
}
