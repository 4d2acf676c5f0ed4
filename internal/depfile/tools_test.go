//go:build unix

package depfile

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/testenv"
)

func save(t *testing.T, path, text string, age time.Duration) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
		t.Fatal(err)
	}
}

// builds runs a tool, and reports whether it found the output to be out of date.
func builds(t *testing.T, tool string) bool {
	t.Helper()
	output, err := exec.Command(tool).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
	return strings.Contains(string(output), "touch out")
}

func TestMakeAndNinjaNoticeChanges(t *testing.T) {
	for _, tool := range []string{"make", "ninja"} {
		testenv.Need(t, tool)
		for _, name := range []string{"é b#$:.h", "a=b.h", "a;b.h", "a|b.h", "=a = b;|.h"} {
			t.Run(tool+" "+name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				rules, err := Format("out", []string{name, "main.vp"})
				if err != nil {
					t.Fatal(err)
				}
				save(t, "out.d", string(rules), 0)
				save(t, "Makefile", "out:\n\ttouch out\n-include out.d\n", 0)
				save(t, "build.ninja", "rule make\n  command = touch out\n  depfile = out.d\nbuild out: make\n", 0)
				save(t, "main.vp", "", time.Hour)
				save(t, name, "", time.Hour)
				builds(t, tool)

				isBeyondTool := tool == "ninja" && strings.ContainsAny(name, "=;|")
				if builds(t, tool) != isBeyondTool {
					t.Errorf("with nothing changed, building is not %v", isBeyondTool)
				}
				save(t, name, "", -time.Hour)
				if !builds(t, tool) {
					t.Error("a change was missed")
				}
				if err := os.Remove(name); err != nil || !builds(t, tool) {
					t.Errorf("a removal was missed: %v", err)
				}
			})
		}
	}
}

func TestMakeReadsAnyOutput(t *testing.T) {
	testenv.Need(t, "make")
	const name = "a=b;c|d%e f"
	t.Chdir(t.TempDir())
	rules, err := Format(name, []string{"main.vp"})
	if err != nil {
		t.Fatal(err)
	}
	save(t, "Makefile", "goal: a$(strip =)b\\\\\\;c\\|d%e\\ f\n"+string(rules)+"a%:\n\t@echo touch out\n", 0)
	save(t, name, "", time.Hour)
	save(t, "main.vp", "", 2*time.Hour)
	if builds(t, "make") {
		t.Error("it was built with nothing changed")
	}
	save(t, "main.vp", "", 0)
	if !builds(t, "make") {
		t.Error("a change was missed")
	}
}
