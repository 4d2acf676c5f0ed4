package lsp

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

// forms has a use of each counted or suspended form. A test may type in place of each pass.
const forms = `shared class Node:
    def __init__(self, value: int):
        self.value = value
        self.next: Node | None = None
        self.title: Optional[String] = None

    @traced
    def grow(self, by: int) -> int:
        return self.value + by

shared interface Shape:
    def area(self) -> int

struct Point:
    x: int

def traced[F](f: F) -> F:
    return f

def shown(f: Callable[[int], int]) -> Callable[[int], String]:
    return lambda n: str(f(n))

def fixed(f: Callable[[int], int]) -> Callable[[], int]:
    return lambda: f(1)

@shown
def square(side: int) -> int:
    """Its area."""
    return side * side

@fixed
def same(n: int) -> int:
    return n

def counter(start: Point) -> Callable[[], int]:
    count = 0
    def advance() -> int:
        nonlocal count
        moved = start
        count += moved.x
        pass # in a closure
        return count
    return advance

def walk(node: Node) -> Iterator[int]:
    last = Point(node.value)
    pass # in a generator
    yield last.x

def use(shape: Shape, parent: weak[Node], spot: Point | None, data: slice[uint8], label: Optional[String]):
    node = Node(1)
    tick = counter(Point(2))
    items = walk(node)
    boxed = shared[Point](1)
    title = node.title
    first, *rest = [1, 2]
    adder: Callable[[int, str], int] = lambda a, b: a
    pass # in a function
    print(node.grow(by=1), square(side=2), tick(), rest, data.hex(), next(items), title)
`

// typingIn puts unfinished code in one of the places of forms.
func (s *session) typingIn(place, code string) protocol.TextDocumentPositionParams {
	s.Helper()
	s.replace("main.vp", s.texts["main.vp"], strings.Replace(forms, "pass # in a "+place, strings.Replace(code, "‸", "", 1), 1))
	return s.at("main.vp", code+"\n")
}

func TestHoverOverForms(t *testing.T) {
	s := single(t, forms)
	s.equal("problems", s.problems("main.vp"), []string{})
	for piece, want := range map[string]string{
		"self.‸next":       "next: Node | None",
		"‸parent: weak":    "parent: weak[Node]",
		"‸spot:":           "spot: Point | None",
		"‸label:":          "label: Optional[String]",
		"‸title = node":    "title: String | None",
		"‸node = Node":     "node: shared[Node]",
		"‸tick =":          "tick: Callable[[], int]",
		"‸items =":         "items: Iterator[int]",
		"*‸rest":           "rest: list[int]",
		"‸count += ":       "count: int",
		"‸moved.x":         "moved: Point",
		"yield ‸last":      "last: Point",
		"f(‸n))":           "n: int",
		"node.‸grow":       "def grow(self, by: int) -> int",
		"‸square(side=":    "def square(side: int) -> int",
		"data.‸hex":        "def hex(",
		"shared class ‸No": "a header of counts, 16 bytes, lies before each object",
	} {
		hover, err := s.Hover(s.ctx, &protocol.HoverParams{TextDocumentPositionParams: s.at("main.vp", piece)})
		s.ok(err)
		if hover == nil {
			t.Errorf("no hover at %s", piece)
		} else if got := hover.Contents.(*protocol.MarkupContent).Value; !strings.Contains(got, want) {
			t.Errorf("at %s, no %q in:\n%s", piece, want, got)
		}
	}
}

func TestCompletionThroughForms(t *testing.T) {
	s := single(t, forms)
	const ofNode = "grow next title value"
	for _, c := range [][3]string{
		{"function", "node.‸", ofNode},
		{"function", "node.next.‸", ofNode},
		{"function", "parent.‸", ofNode},
		{"function", "shape.‸", "area"},
		{"function", "spot.‸", "x"},
		{"function", "boxed.‸", "x"},
		{"function", "tick.‸", ""},
		{"function", "items.‸", ""},
		{"closure", "moved.‸", "x"},
		{"closure", "start.‸", "x"},
		{"generator", "last.‸", "x"},
		{"generator", "yield node.‸", ofNode},
	} {
		s.equal(c[1], strings.Join(s.completions(s.typingIn(c[0], c[1])), " "), c[2])
	}
	for code, wanted := range map[string]string{
		"node.title.‸": "upper",
		"data.‸":       "decode split",
		"first.‸":      "bit_length",
		"yi‸":          "yield shared weak Optional Callable Iterator rest square",
	} {
		got := s.completions(s.typingIn("function", code))
		for want := range strings.FieldsSeq(wanted) {
			if !slices.Contains(got, want) {
				t.Errorf("%s does not offer %s", code, want)
			}
		}
	}
}

func TestSignatureHelpForForms(t *testing.T) {
	s := single(t, forms)
	for code, want := range map[string]string{
		"adder(1, ‸":  "adder(int, str) -> int",
		"tick(‸)":     "tick() -> int",
		"square(‸":    "square(side: int) -> String",
		"same(‸":      "same() -> int",
		"node.grow(‸": "grow(by: int) -> int",
		"walk(‸":      "walk(node: Node) -> Iterator[int]",
		"data.hex(‸":  "hex(sep: str = None, bytes_per_sep: ssize_t = 1) -> String",
	} {
		help, err := s.SignatureHelp(s.ctx, &protocol.SignatureHelpParams{TextDocumentPositionParams: s.typingIn("function", code)})
		s.ok(err)
		if help == nil {
			t.Errorf("no signature at %s", code)
			continue
		}
		s.equal(code, help.Signatures[0].Label, want)
	}
}

func TestRenameThroughForms(t *testing.T) {
	s := single(t, forms)
	// Each name has one meaning in the program, so every word that matches is to change.
	for piece, name := range map[string]string{
		"nonlocal ‸count": "count", "= ‸start": "start", "return ‸advance": "advance", "yield ‸last": "last",
		"@‸traced": "traced", "def ‸shown": "shown", "‸square(side=": "square", "(‸side=": "side",
		"node.‸grow": "grow", "def ‸grow": "grow", "(‸by=": "by", "*‸rest": "rest", "weak[‸Node": "Node",
		"node.‸value": "value",
	} {
		edit, err := s.rename("main.vp", piece, "renamed")
		if err != nil {
			t.Errorf("%s: %v", piece, err)
			continue
		}
		want := regexp.MustCompile(`\b`+name+`\b`).ReplaceAllString(forms, "renamed")
		if name == "value" { // the parameter of __init__ is another
			want = strings.NewReplacer("self, renamed:", "self, value:", "= renamed", "= value").Replace(want)
		}
		s.equal(piece, s.edited("main.vp", edit.Changes[s.uri("main.vp")]), want)
	}
}

func TestSymbolsOfForms(t *testing.T) {
	var details []string
	for _, symbol := range new(editor).symbolsOf(forms, nil) {
		details = append(details, *symbol.Detail)
	}
	for _, want := range []string{"shared class Node", "shared interface Shape", "def square(side: int) -> int"} {
		if !slices.Contains(details, want) {
			t.Errorf("no %q among %q", want, details)
		}
	}
}
