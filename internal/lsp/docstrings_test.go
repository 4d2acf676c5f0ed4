package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/doc"
	"github.com/viper/viper/internal/source"
)

var documented = map[string]string{
	"main.vp": `import json, math, socket, sys
import units
from stdint import u8
from units import METRE as M, Length, Mode, Ruler, made

def shadowed(len: int) -> int:
    return len

def main():
    small: u8 = 1
    size: Length = M + units.METRE + made
    ruler = Ruler()
    ruler.width = ruler.marks + ruler.kept
    for i in range(sizeof(uint16)):
        print(len("a b".split()), math.pi, socket.AF_INET, Mode.FINE, small.bit_length(), size, i)
    small = uint8.from_bytes(b"a")
    text = String(json.dumps(abs(-1)))
    sys.stdout.write(text)
`,
	"units.vp": `"""Of the module."""
define METRE = 100
"""Of a define."""
typedef Length = int
"""Of a typedef."""
made: int = 0
"""Of a global."""

enum Mode:
    FINE
    """Of a member."""

class Ruler:
    marks: int
    """Of a field."""

    def __init__(self):
        self.kept = 1
        """Of an assigned field."""

    @property
    def width(self) -> int:
        """Of a property."""
        return 1

    @width.setter
    def width(self, n: int):
        pass
`,
}

func (s *session) hoverText(name, piece string) string {
	s.Helper()
	hover, err := s.Hover(s.ctx, &protocol.HoverParams{TextDocumentPositionParams: s.at(name, piece)})
	s.ok(err)
	if hover == nil {
		return ""
	}
	return hover.Contents.(*protocol.MarkupContent).Value
}

func TestHoverShowsDocstrings(t *testing.T) {
	s := start(t, documented, "main.vp", "units.vp")
	s.equal("problems", s.problems("main.vp"), []string{})
	for _, c := range [][3]string{
		{"main.vp", "import ‸units", "Of the module."},
		{"main.vp", "import ‸METRE", "Of a define."},
		{"main.vp", "= ‸M +", "Of a define."},
		{"main.vp", "units.‸METRE", "Of a define."},
		{"main.vp", "size: ‸Length", "Of a typedef."},
		{"main.vp", "+ ‸made", "Of a global."},
		{"main.vp", "Mode.‸FINE", "Of a member."},
		{"main.vp", "ruler.‸marks", "Of a field."},
		{"main.vp", "ruler.‸kept", "Of an assigned field."},
		{"main.vp", "ruler.‸width", "Of a property."},
		{"units.vp", "def ‸width(self, n", "Of a property."},
		{"units.vp", "define ‸METRE", "Of a define."},
	} {
		if got := s.hoverText(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("at %s, no %q in:\n%s", c[1], c[2], got)
		}
	}

	library := doc.New(&source.Set{}, nil)
	for piece, name := range map[string]string{
		"‸print(": "print", "‸range(": "range", "‸sizeof": "sizeof", "‸uint16": "uint16", `‸len("`: "len", "‸String(": "String",
		"‸abs(": "abs", ".‸split": "str.split", ".‸bit_length": "int.bit_length", "small: ‸u8": "stdint.u8", "math.‸pi": "math.pi",
		"socket.‸AF_INET": "socket.AF_INET", "json.‸dumps": "json.dumps", "‸json.dumps": "json", "sys.‸stdout": "sys.stdout",
		"stdout.‸write": "io.File.write", ".‸from_bytes": "int.from_bytes",
	} {
		e, err := library.Find(name)
		s.ok(err)
		if got := s.hoverText("main.vp", piece); e.Doc() == "" || !strings.Contains(got, e.Doc()) {
			t.Errorf("at %s, no %q in:\n%s", piece, e.Doc(), got)
		}
	}
	s.equal("a parameter named as a built-in", s.hoverText("main.vp", "return ‸len"), "```viper\nlen: int\n```")
}

func TestHoverOverWhatHidesABuiltIn(t *testing.T) {
	s := start(t, map[string]string{"main.vp": "cimport \"own.h\"\nprint(abs(-1))\n", "own.h": "int abs(int n);\n"}, "main.vp")
	if got := s.hoverText("main.vp", "‸abs"); strings.Contains(got, "def abs") {
		t.Errorf("C's abs is described as the library's:\n%s", got)
	}
}
