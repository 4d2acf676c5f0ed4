package tests

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/layout/layouttest"
	"github.com/viper/viper/internal/testenv"
)

// builtExample builds a program of examples/ with --leaks, and returns a function that runs it.
func builtExample(t *testing.T, name string) func(stdin string, args ...string) outcome {
	t.Helper()
	h := newHarness(t)
	c := &testCase{request: driver.Request{Root: filepath.Join("..", "examples", name), Emit: driver.EmitExecutable}}
	r := &c.request
	r.Leaks = true
	product, err := h.driver(t).Translate(t.Context(), r, h.compileCase(t, c, r, false), h.toolchain(t, r), t.TempDir())
	must(t, err)
	return func(stdin string, args ...string) outcome {
		t.Helper()
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), product.Path, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
}

func requirePrinted(t *testing.T, got outcome, want string) {
	t.Helper()
	(&testCase{stdout: want}).requireOutcome(t, got)
}

func TestExampleReadelf(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads this system's programs as ELF")
	}
	readelf, run, dir := testenv.Need(t, "readelf"), builtExample(t, "readelf.vp"), t.TempDir()
	self, err := os.Executable()
	must(t, err)
	paths := []string{"/bin/ls", self}
	source := filepath.Join(dir, "object.c")
	must(t, os.WriteFile(source, []byte("_Thread_local int n = 1; const char *f(void) { return \"text\" + n; }\n"), 0o600))
	for _, triple := range []string{"i386-linux-gnu", "powerpc-linux-gnu", "aarch64_be-linux-gnu"} { // each word size and byte order
		path := filepath.Join(dir, triple+".o")
		must(t, exec.CommandContext(t.Context(), layouttest.Clang(t), "--target="+triple, "-fno-addrsig", "-c", source, "-o", path).Run())
		paths = append(paths, path)
	}
	for _, path := range paths {
		cmd := exec.CommandContext(t.Context(), readelf, "-hSW", path)
		cmd.Env = append(cmd.Environ(), "LC_ALL=C")
		want, err := cmd.Output()
		must(t, err)
		want, _, _ = bytes.Cut(want, []byte("Key to Flags:"))
		requirePrinted(t, run("", path), string(want))
	}

	whole, err := os.ReadFile("/bin/ls")
	must(t, err)
	for why, data := range map[string][]byte{"outside the file": whole[:len(whole)/2], "not an ELF file": whole[1:]} {
		must(t, os.WriteFile(source, data, 0o600))
		if got := run("", source); got.status != 1 || !strings.Contains(got.stderr, why) {
			t.Errorf("want status 1 and %q, got %d and %q", why, got.status, got.stderr)
		}
	}
}

func TestExampleScene(t *testing.T) {
	t.Parallel()
	got := builtExample(t, "scene.vp")("")
	type circle struct {
		Radius    float64 `xml:"r,attr"`
		Fill      string  `xml:"fill,attr"`
		Stroke    string  `xml:"stroke,attr"`
		Thickness float64 `xml:"stroke-width,attr"`
	}
	type scene struct {
		Box         string     `xml:"viewBox,attr"`
		Description string     `xml:"desc"`
		Circles     []circle   `xml:"g>g>circle"`
		Rays        []struct{} `xml:"g>g>line"`
	}
	var have scene
	must(t, xml.Unmarshal([]byte(got.stdout), &have))
	want := scene{
		Box:         "0 0 320 200",
		Description: fmt.Sprintf("painted area %.1f", 320*200+12*50+math.Pi*(20*20+32*32)),
		Circles:     []circle{{20, "gold", "orange", 2}, {32, "seagreen", "darkgreen", 2}},
		Rays:        make([]struct{}, 6),
	}
	if difference := cmp.Diff(want, have); difference != "" || got.status != 0 {
		t.Errorf("status %d, %s\n(-want +got):\n%s", got.status, got.stderr, difference)
	}
}

func TestExamplePipeline(t *testing.T) {
	t.Parallel()
	const log = "  ERROR [db] password hunter2 refused  \n\nINFO [db] up\nERROR [web] down\nERROR [db] /health\nERROR [db] full"
	requirePrinted(t, builtExample(t, "pipeline/main.vp")(log), `  1 ERROR [db] password *** refused
  2 ERROR [db] full
2 passed errors(service='db') and keep(text='/health', wanted=False)
`)
}

func TestExampleCRC32(t *testing.T) {
	t.Parallel()
	run := builtExample(t, "crc32.vp")
	for _, text := range []string{"", "a", strings.Repeat("more than one buffer \x00\xff", 9000)} {
		requirePrinted(t, run(text), fmt.Sprintf("%08x\n", crc32.ChecksumIEEE([]byte(text))))
	}
}

func TestExampleStructOfArrays(t *testing.T) {
	t.Parallel()
	requirePrinted(t, builtExample(t, "struct_of_arrays.vp")(""), `Particle(alive=True, position=11.5, speed=0.5)
666 alive
as rows: 24000 bytes, as columns: 13000 bytes
  alive at 0
  position at 1000
  speed at 9000
`)
}

func TestExampleFunctionTable(t *testing.T) {
	t.Parallel()
	requirePrinted(t, builtExample(t, "function_table.vp")(""), `CodecTable.name at 0
CodecTable.encode at 8
CodecTable.decode at 16
shift [121, 108, 115, 104, 117] viper
mask [86, 73, 80, 69, 82] viper
`)
}
