package repl

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/target"
)

// start returns a prompt in a new working folder.
func start(t *testing.T, stdin string, output io.Writer, interrupts <-chan os.Signal) *Prompt {
	t.Helper()
	t.Chdir(t.TempDir())
	machine, err := target.Lookup("x86_64-linux-gnu")
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(Config{
		Options: frontend.Options{Root: "prompt.vp", Target: machine},
		Stdin:   strings.NewReader(stdin), Stdout: output, Stderr: output, Interrupts: interrupts,
		ReportFault: func(fault *driver.Fault) { t.Error(fault, fault.Stack) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func run(t *testing.T, p *Prompt) int {
	t.Helper()
	status, err := p.Run()
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// TestTranscripts gives a prompt the lines of each file that start with ">>> " or "... ", and expects the others.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkTranscript(t, string(text))
		})
	}
}

func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/repl.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(string(page), "```pycon\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the page has no transcript")
	}
	for _, block := range blocks {
		transcript, _, _ := strings.Cut(block, "```")
		checkTranscript(t, transcript)
	}
}

func checkTranscript(t *testing.T, transcript string) {
	t.Helper()
	var typed, want, got strings.Builder
	for line := range strings.Lines(transcript) {
		switch {
		case line == "...\n":
			typed.WriteString("\n")
		case strings.HasPrefix(line, firstPrompt), strings.HasPrefix(line, laterPrompt):
			typed.WriteString(line[len(firstPrompt):])
		default:
			want.WriteString(line)
		}
	}
	run(t, start(t, typed.String(), &got, nil))
	if diff := cmp.Diff(want.String(), got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// interrupter presses Ctrl-C when it is told to.
type interrupter struct {
	strings.Builder
	interrupts chan os.Signal
}

func (w *interrupter) Write(text []byte) (int, error) {
	if string(text) == "now\n" {
		w.interrupts <- os.Interrupt
	}
	return w.Builder.Write(text)
}

func TestInterruptLosesNothing(t *testing.T) {
	const typed = `import time
n = 1
while True:
    n += 1
    if n == 5:
        print("now")
if True:
    n = 7
    print("now")
    time.sleep(1000)
n
`
	output := &interrupter{interrupts: make(chan os.Signal, 1)}
	run(t, start(t, typed, output, output.interrupts))
	if want := "now\nKeyboardInterrupt\nnow\nKeyboardInterrupt\n1\n"; output.String() != want {
		t.Errorf("got %q, want %q", output, want)
	}
}

func TestOnlyStatementsWithLastingEffectsAreKept(t *testing.T) {
	const typed = `def total(n: int) -> int:
    return sum([i for i in range(n)])
xs = [1]
total(1000000 // 10)
print(f"{xs} is long enough to be on the heap" * 2, {1: 2})
xs.append(2)
`
	p := start(t, typed, io.Discard, nil)
	if status := run(t, p); status != 0 {
		t.Fatalf("status %d", status)
	}
	var kept []string
	for _, st := range p.session.scope.steps {
		kept = append(kept, st.text)
	}
	if diff := cmp.Diff([]string{"xs = [1]\n", "xs.append(2)\n"}, kept); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestReplayRefusesOtherRequests(t *testing.T) {
	var output strings.Builder
	p := start(t, "", &output, nil)
	if err := p.session.enter(t.Context(), "import os\nhere = len(os.getcwd()) > 0\n"); err != nil {
		t.Fatal(err, &output)
	}
	p.session.record.journal[0]++
	err := p.session.enter(t.Context(), "print('ran')\n")
	if err == nil || !strings.HasPrefix(output.String(), "<entry 2>:1:1: error: this was not run") {
		t.Errorf("got %v and %q", err, &output)
	}
}
