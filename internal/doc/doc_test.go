package doc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/project"
	"github.com/viper/viper/internal/source"
)

// indexOf documents a folder of files, which are given as names and texts by turns.
func indexOf(t *testing.T, namesAndTexts ...string) *Index {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, namesAndTexts[i]), []byte(namesAndTexts[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := project.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	files := &source.Set{}
	loader := load.New(files, &diag.List{}, []string{folder}, nil)
	groups, err := Read(p, loader)
	if err != nil {
		t.Fatal(err)
	}
	return New(files, loader, groups...)
}

func find(t *testing.T, x *Index, name string) *Entry {
	t.Helper()
	e, err := x.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func paths(module *Entry) string {
	var names []string
	for e := range module.All() {
		names = append(names, e.Path())
	}
	return strings.Join(names[1:], " ")
}

func TestPublicNames(t *testing.T) {
	x := indexOf(t, "main.vp", `
import json
from os import getcwd
from _inner import Passed, used, Marked as Marked, Result, Base
from _starred import *
from other import Shared

static def hidden(): pass
static class Hidden: pass
static count: int = 0
def _private(): pass
def test_it(): pass
total = 0
total = 1

class Shown(Base):
    _secret: int
    def __init__(self):
        self.size = used(Marked())
        self.id = 1
        self._cache = 0
    def _helper(self): pass
    def get(self) -> Result: pass
`, "_inner.vp", `
class Passed: pass
class Marked: pass
class Result:
    ok: bool
class Base:
    id: int
def used(x): pass
`, "_starred.vp", "def starred(): pass\nstatic def not_starred(): pass\n", "other.vp", "class Shared:\n    n: int\n")
	equal(t, "names", paths(find(t, x, "main")),
		"Passed Marked Shared total Shown Shown.__init__ Shown.get Shown.size Shown.id starred Result Result.ok")
	equal(t, "alias", find(t, x, "main.Shared").SameAs.FullName(), "other.Shared")
	equal(t, "bare alias", find(t, x, "Shared").FullName(), "other.Shared")
	if !find(t, x, "Result").Unnamed || find(t, x, "Passed").Unnamed {
		t.Error("only Result has no public name")
	}
}

func TestSignaturesAndDocstrings(t *testing.T) {
	x := indexOf(t, "main.vp", `
module main[T](size: int = 1)
"""Module."""
define LIMIT: int = (1 +  # why
    2)
"""Define."""
typedef Pair = tuple[
    int,
    int,
]
"""Typedef."""
extern def log(pattern: str, ...) -> int
"""Prototype."""
define TWICE(n: int) -> int:
    """Define of a function."""
    return 2 * n
async def wait[N: int](move a: T, *rest, text="# no  comment", b: const int* = None): pass
enum Mode(uint8):
    A, B
    """Members."""
class Box:
    def __init__(self, n: int):
        self.n: int = n
        """Assigned."""
    @property
    def size(self) -> int:
        """Property.

        More.
        """
    @size.setter
    def size(self, n: int): pass
cif defined(A) or defined(B):
    def both(): pass
    cif not FAST:
        define WORD = 1
    celse:
        define WORD = 2
celif N == 1:
    def both():
        """Any arm's."""
    define WORD = 1
celse:
    def both(): pass
`)
	for name, want := range map[string][2]string{
		"main":     {"module main[T](size: int = 1)", "Module."},
		"LIMIT":    {"define LIMIT: int = (1 + 2)", "Define."},
		"Pair":     {"typedef Pair = tuple[int, int]", "Typedef."},
		"main.log": {"extern def log(pattern: str, ...) -> int", "Prototype."},
		"TWICE":    {"define TWICE(n: int) -> int", "Define of a function."},
		"wait":     {`async def wait[N: int](move a: T, *rest, text="# no  comment", b: const int* = None)`, ""},
		"Mode.B":   {"B", "Members."},
		"Box.n":    {"n: int", "Assigned."},
		"Box.size": {"@property\ndef size(self) -> int\n@size.setter\ndef size(self, n: int)", "Property.\n\nMore."},
		"both":     {"def both()", "Any arm's."},
		"WORD": {"define WORD = 1  # if (defined(A) or defined(B)) and not FAST or not (defined(A) or defined(B)) and N == 1\n" +
			"define WORD = 2  # if (defined(A) or defined(B)) and FAST", ""},
	} {
		e := find(t, x, name)
		equal(t, name, Headers(e.Forms), want[0])
		equal(t, name, e.Doc(), want[1])
	}
}

func TestLinks(t *testing.T) {
	x := indexOf(t, "main.vp", `
import shapes as s
from shapes import Point as P
class T: pass
def f[T](a: T, b: s.Point, c: "P", d: list[s.Point.Inner], e: Unknown, text: str = "P"): pass
`, "shapes.vp", "class Point:\n    class Inner: pass\n")
	f := find(t, x, "f")
	var links []string
	for _, piece := range f.Forms[0].Signature.Line() {
		if target := x.Target(piece, f.Module()); target != nil {
			links = append(links, piece.Text+"="+target.Title())
		}
	}
	equal(t, "links", strings.Join(links, " "), `s.Point=shapes.Point "P"=shapes.Point list=list s.Point.Inner=shapes.Point.Inner str=str`)
}

func TestFind(t *testing.T) {
	x := indexOf(t, "main.vp", `
class Base:
    def close(self): pass
class Header(Base):
    def parse(self): pass
def format(): pass
`, "csv.vp", "def reader(): pass\n")
	for name, want := range map[string]string{
		"Header": "main.Header", "main.Header.parse": "main.Header.parse", "Header.close": "main.Base.close",
		"json": "json", "json.loads": "json.loads", "loads": "json.loads", "os.path.join": "os.path.join", "path.join": "os.path.join",
		"String": "builtins.String", "print": "builtins.print", "list.append": "builtins.list.append",
		"str.split": "builtins.String.split", "uint8.bit_length": "builtins.int.bit_length", "tuple.count": "builtins.tuple.count",
		"bytearray.hex": "builtins.bytearray.hex", "bytearray.append": "builtins.list.append", "slice.chunks": "builtins.slice.chunks",
		"re.Match.group": "re.MatchOf.group", "sys.stdout.write": "io.File.write", "KeyError.message": "builtins.Exception.message",
		"chain.from_iterable": "itertools.chain.from_iterable", "asyncio.Task": "asyncio.Task", "socket.AF_INET": "socket.AF_INET",
	} {
		equal(t, name, find(t, x, name).FullName(), want)
	}
	if find(t, x, "csv.reader").Group.Origin != Project || find(t, x, "std.csv.reader").Group.Origin != Library {
		t.Error("the project's csv comes first, and std.csv is the library's")
	}
	for name, want := range map[string]string{
		"format":       "'format' could mean any of these:\n  main.format\n  builtins.format",
		"json.laods":   "there is no public name 'json.laods'; did you mean 'json.loads'?",
		"Hedaer":       "there is no public name 'Hedaer'; did you mean 'main.Header'?",
		"jsno.dumps":   "there is no public name 'jsno.dumps'; did you mean 'json.dumps'?",
		"_list.list":   "there is no public name '_list.list'; did you mean 'list'?",
		"bisect.less":  "there is no public name 'bisect.less'",
		"qqqq\x1b[0mq": `there is no public name 'qqqq\x1b[0mq'`,
	} {
		if e, err := x.Find(name); err == nil {
			t.Errorf("%q finds %s", name, e.FullName())
		} else {
			equal(t, name, err.Error(), want)
		}
	}
}

// Files with circles and syntax errors still get their entries.
func TestBrokenModules(t *testing.T) {
	x := indexOf(t, "a.vp", `
from b import *
from b import loop
from missing import gone
typedef Self = Self
typedef Ping = Pong
typedef Pong = Ping
class _X(_Y): pass
class _Y(_X): pass
class A(B, _X):
    def __init__(self):
        self.x = 1
class B(A): pass
class C(:
    pass
def f(x: , y = ) -> :
    pass
define D =
v: = 1
`, "b.vp", "from a import *\nfrom a import loop\n")
	for _, module := range x.Groups[0].Modules {
		for e := range module.All() {
			if text := x.Text(e, nil); !strings.HasPrefix(text, e.FullName()+" (") {
				t.Errorf("%s is described as %q", e.FullName(), text)
			}
		}
	}
	equal(t, "inherited", find(t, x, "B.__init__").FullName(), "a.A.__init__")
}
