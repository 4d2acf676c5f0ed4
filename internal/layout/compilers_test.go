package layout_test

import (
	"debug/elf"
	"flag"
	"fmt"
	"math/bits"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
	"github.com/viper/viper/internal/types"
)

var (
	seed  = flag.Uint64("seed", 1, "for the random records")
	count = flag.Int("records", 1500, "how many random records to try on each target")
)

// placed lays out the random records, once adapt has had its way with each.
func placed(t *testing.T, on *target.Target, adapt func(*target.Target, *types.Record)) []*types.Record {
	t.Helper()
	records := layouttest.Records(*seed, *count)
	for _, r := range records {
		adapt(on, r)
		if err := layout.Place(on, r); err != nil {
			t.Fatal(err)
		}
	}
	return records
}

func compile(t *testing.T, source, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, append(args, "-w", "-x", "c", "-")...)
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", program, err, out)
	}
	return string(out)
}

func compare(t *testing.T, r *types.Record, want string) {
	t.Helper()
	if got := layouttest.Describe(r); got != want {
		t.Fatalf("%sViper: %s\nC:     %s", layouttest.C([]*types.Record{r}), got, want)
	}
}

var dumped = regexp.MustCompile(`(?s)Type: \w+ (R\d+)\s.*?\sSize:(\d+).*?\sAlignment:(\d+).*?FieldOffsets: \[(.*?)\]`)

func TestRandomRecordsMatchClang(t *testing.T) {
	clang := layouttest.Clang(t)
	for _, on := range target.All() {
		t.Run(on.Triple, func(t *testing.T) {
			records := placed(t, on, layouttest.SuitClang)
			source := layouttest.C(records)
			for _, r := range records {
				source += fmt.Sprintf("int size%s = sizeof(%[1]s);\n", r.Name)
			}
			dump := compile(t, source, clang, "--target="+on.Triple, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-simple")
			layouts := map[string][]string{}
			for _, match := range dumped.FindAllStringSubmatch(dump, -1) {
				layouts[match[1]] = match[2:]
			}
			for _, r := range records {
				found := layouts[r.Name]
				if found == nil {
					t.Fatalf("clang did not describe %s", r)
				}
				size, _ := strconv.Atoi(found[0])
				align, _ := strconv.Atoi(found[1])
				want := fmt.Sprintf("size %d, align %d, bits", size/8, align/8)
				for i, offset := range strings.Split(found[2], ", ") {
					if r.Fields[i].Name != "_" {
						want += " " + offset
					}
				}
				compare(t, r, want)
			}
		})
	}
}

// gcc describes no layouts, so they are read from the constants in an object file.
func TestRandomRecordsMatchGCC(t *testing.T) {
	commands := map[string][]string{
		"x86_64-linux-gnu":   {"x86_64-linux-gnu-gcc"},
		"i686-linux-gnu":     {"x86_64-linux-gnu-gcc", "-m32"},
		"aarch64-linux-gnu":  {"aarch64-linux-gnu-gcc"},
		"x86_64-windows-gnu": {"x86_64-linux-gnu-gcc", "-mms-bitfields"}, // which is MinGW's default
	}
	for _, on := range target.All() {
		if command := commands[on.Triple]; command != nil {
			t.Run(on.Triple, func(t *testing.T) { checkWithGCC(t, on, testenv.Need(t, command[0]), command[1:]) })
		}
	}
}

// suitGCC adds aligned(N) to some bit-fields, over which gcc and clang differ. It takes it from packed records on
// MinGW, where gcc may overlook it after a bit-field.
func suitGCC(on *target.Target, r *types.Record) {
	isPacked := r.Packed || slices.ContainsFunc(r.Fields, func(f *types.Field) bool { return f.Packed })
	for i, f := range r.Fields {
		if f.BitField && (i+len(r.Name))%11 == 0 {
			f.Aligned = 1 << (f.Width % 5)
		}
		if on.BitFields == target.MinGW && isPacked && i > 0 && r.Fields[i-1].BitField {
			f.Aligned = 0
		}
	}
}

func checkWithGCC(t *testing.T, on *target.Target, gcc string, args []string) {
	t.Helper()
	records := placed(t, on, suitGCC)
	var source strings.Builder
	source.WriteString(layouttest.C(records))
	for _, r := range records {
		fmt.Fprintf(&source, "const char %s_size[sizeof(%[1]s)] = {1}, %[1]s_align[_Alignof(%[1]s)] = {1};\n", r.Name)
		for _, f := range r.Fields {
			if f.BitField && f.Name != "_" {
				fmt.Fprintf(&source, "const %s %[1]s_%s = {.%[2]s = -1};\n", r.Name, f.Name)
			} else if !f.BitField {
				fmt.Fprintf(&source, "const char %s_%s[] = {[__builtin_offsetof(%[1]s, %[2]s)] = 1};\n", r.Name, f.Name)
			}
		}
	}
	object := filepath.Join(t.TempDir(), "records.o")
	compile(t, source.String(), gcc, append(args, "-c", "-fno-pic", "-o", object)...)
	constants := readConstants(t, object)
	for _, r := range records {
		want := fmt.Sprintf("size %d, align %d, bits", len(constants[r.Name+"_size"]), len(constants[r.Name+"_align"]))
		for _, f := range r.Fields {
			if data := constants[r.Name+"_"+f.Name]; f.Name != "_" {
				first := slices.IndexFunc(data, func(b byte) bool { return b != 0 })
				want += fmt.Sprint(" ", 8*first+bits.TrailingZeros8(data[first]))
			}
		}
		compare(t, r, want)
	}
}

func readConstants(t *testing.T, object string) map[string][]byte {
	t.Helper()
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	data, err := file.Section(".rodata").Data()
	if err != nil {
		t.Fatal(err)
	}
	constants := map[string][]byte{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT {
			constants[s.Name] = data[s.Value : s.Value+s.Size]
		}
	}
	return constants
}
