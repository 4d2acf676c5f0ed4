package lsp

import (
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestDiagnosticsFollowEdits(t *testing.T) {
	for name, start := range map[string]string{"plain": "", "byte order mark": byteOrderMark} {
		t.Run(name, func(t *testing.T) {
			s := single(t, start+"größe = len(\"😀😀\") + nothing\r\n\r\ndef main():\r\n    print(\"😀\", größe)\r\n")
			s.equal("at first", s.problems("main.vp"), []string{"main.vp:1 nothing"})
			s.replace("main.vp", "nothing", "1")
			s.equal("when mended", s.problems("main.vp"), []string{})
			s.replace("main.vp", "größe)", "gröe)")
			s.equal("when misspelled", s.problems("main.vp"), []string{"main.vp:4 gröe"})

			actions, err := s.CodeAction(s.ctx, &protocol.CodeActionParams{
				TextDocument: s.id("main.vp"), Range: protocol.Range{Start: protocol.Position{Line: 3}, End: protocol.Position{Line: 3}},
			})
			if s.ok(err); len(actions) != 1 {
				t.Fatalf("got the actions %v", actions)
			}
			fixed := s.edited("main.vp", actions[0].(*protocol.CodeAction).Edit.Changes[s.uri("main.vp")])
			s.equal("fixed", fixed, strings.Replace(s.texts["main.vp"], "gröe", "größe", 1))
		})
	}
}

func TestEditsApplyInOrder(t *testing.T) {
	s := single(t, "def main():\n    print(v0)\n")
	for i := range 200 {
		s.replace("main.vp", fmt.Sprintf("v%d)", i), fmt.Sprintf("v%d)", i+1))
	}
	s.equal("problems", s.problems("main.vp"), []string{"main.vp:2 v200"})
}

func TestWarningsAndNotes(t *testing.T) {
	s := single(t, "def f():\n    pass\n\ndef f():\n    pass\n\ndef g(n: int) -> int:\n    return n % -2\n")
	list, err := s.Diagnostics(s.ctx, s.uri("main.vp"), 1)
	if s.ok(err); len(list) != 2 || len(list[0].RelatedInformation) != 1 {
		t.Fatalf("got %+v", list)
	}
	s.equal("note", s.describe(list[0].RelatedInformation[0].Location), "main.vp:1 f")
	s.equal("severities", []protocol.DiagnosticSeverity{list[0].Severity, list[1].Severity},
		[]protocol.DiagnosticSeverity{protocol.DiagnosticSeverityError, protocol.DiagnosticSeverityWarning})
}

func TestDiagnosticsAcrossAProject(t *testing.T) {
	s := start(t, map[string]string{
		"project.vpj":      `{"source_dir": "src", "includes": ["lib"]}`,
		"src/main.vp":      "import util\n\ndef main():\n    print(util.twice(2))\n",
		"src/util.vp":      "import base\n\ndef twice(n: int) -> int:\n    return n * base.TWO\n",
		"lib/base.vp":      "define TWO = 2\n",
		"tests/test_it.vp": "from util import twice\n\ndef test_it():\n    assert twice(1) == 2\n",
	}, "src/util.vp", "tests/test_it.vp")
	s.equal("a module", s.problems("src/util.vp"), []string{})
	s.equal("a test", s.problems("tests/test_it.vp"), []string{})

	s.replace("src/util.vp", "twice", "double_it")
	s.equal("a file that is not open", s.awaitProblems("src/main.vp", 1), []string{"src/main.vp:4 twice"})
	s.equal("another program", s.awaitProblems("tests/test_it.vp", 1), []string{"tests/test_it.vp:1 twice"})

	s.ok(s.DidClose(s.ctx, &protocol.DidCloseTextDocumentParams{TextDocument: s.id("src/util.vp")}))
	s.awaitProblems("src/main.vp", 0)
	s.awaitProblems("tests/test_it.vp", 0)

	s.write("lib/base.vp", "define THREE = 3\n")
	s.ok(s.DidChangeWatchedFiles(s.ctx, &protocol.DidChangeWatchedFilesParams{}))
	s.texts["src/util.vp"] = strings.Replace(s.texts["src/util.vp"], "double_it", "twice", 1)
	s.equal("after a change on the disk", s.awaitProblems("src/util.vp", 1), []string{"src/util.vp:4 TWO"})
}

func TestMissingModuleAppears(t *testing.T) {
	s := single(t, "import later\n")
	s.equal("at first", s.problems("main.vp"), []string{"main.vp:1 later"})
	s.texts["later.vp"] = "x = 1\n" // never saved
	s.open("later.vp")
	s.awaitProblems("main.vp", 0)
}

func TestBadProjectFile(t *testing.T) {
	s := start(t, map[string]string{"project.vpj": "{oops", "main.vp": "x = y\n"}, "main.vp")
	list, err := s.Diagnostics(s.ctx, s.uri("main.vp"), 1)
	if s.ok(err); len(list) != 2 || !strings.Contains(fmt.Sprint(list[0].Message), "project.vpj:1:2") {
		t.Errorf("got %+v", list)
	}
}

func TestBufferWithoutAFile(t *testing.T) {
	s := start(t, nil)
	s.ok(s.Open(s.ctx, "untitled:Untitled-1", "import math\nprint(math.pi, nothing)\n"))
	list, err := s.Diagnostics(s.ctx, "untitled:Untitled-1", 1)
	if s.ok(err); len(list) != 1 || list[0].Range.Start != (protocol.Position{Line: 1, Character: 15}) {
		t.Errorf("got %+v", list)
	}
}

// Only a check of the whole program finds a dangling reference, and it must stay on show in between.
func TestLateDiagnosticsDoNotFlicker(t *testing.T) {
	s := single(t, "# top\n\ndef f() -> int*:\n    n = 1\n    return &n\n")
	s.awaitProblems("main.vp", 1)
	s.replace("main.vp", "# top", "# top\n# more")
	if got := s.problems("main.vp"); len(got) != 1 || !strings.HasPrefix(got[0], "main.vp:6 ") {
		t.Errorf("after an edit above it: %v", got)
	}
	s.replace("main.vp", "n = 1", "global n")
	s.replace("main.vp", "# top", "n = 1")
	s.awaitProblems("main.vp", 0)
}
