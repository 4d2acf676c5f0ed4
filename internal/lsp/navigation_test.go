package lsp

import (
	"embed"
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

//go:embed testdata/shapes
var testdata embed.FS

// shapes is a program of two files, and a third that it does not import.
var shapes = func() map[string]string {
	files := map[string]string{}
	for _, name := range []string{"main.vp", "shapes.vp", "other.vp"} {
		text, _ := testdata.ReadFile("testdata/shapes/" + name)
		files[name] = string(text)
	}
	return files
}()

func TestHover(t *testing.T) {
	s := start(t, shapes, "main.vp", "shapes.vp")
	s.equal("problems", slices.Concat(s.problems("main.vp"), s.problems("shapes.vp")), []string(nil))
	for _, c := range [][]string{
		{"main.vp", "‸sizes.append", "sizes: list[int]"},
		{"main.vp", "where‸ = ", "where: Point", "size 16, align 8"},
		{"main.vp", "{where.‸y}", "y: double", "offset 8 in `Point`, size 8"},
		{"main.vp", "named.‸y", "offset 16 in `Labelled`, size 8"},
		{"main.vp", "square.‸origin", "offset 8 in `Square`, size 16"},
		{"main.vp", "packet.‸words", "offset 0 in `Packet`, 3 bits: 4 to 6, from the most significant"},
		{"main.vp", "packet.‸urgent", "bit 7"},
		{"main.vp", "packet.‸length", "offset 1 in `Packet`, size 2, big-endian"},
		{"main.vp", "token.‸value", "value: int64", "offset 8"},
		{"main.vp", "grow(Po‸int", "struct Point", "A place on the plane.", "16 bytes, align 8", "(hole)"},
		{"main.vp", "square.‸area", "def area(self) -> double", "The side, squared.\n\nIt is never negative."},
		{"main.vp", "= ‸grow(", "def scale(point: Point, factor: int = 2) -> Point"},
		{"main.vp", "shapes.‸SIDES", "define SIDES = 4"},
		{"main.vp", "Colour.‸GREEN", "GREEN = 1"},
		{"main.vp", "‸shapes.Field", "module shapes", "a packet to send them in"},
		{"main.vp", "sizes.‸append", "def append(self"},
		{"shapes.vp", "struct ‸Packet", "struct Packet", "3 bytes, align 1"},
		{"shapes.vp", "‸version:", "4 bits: 0 to 3"},
		{"shapes.vp", "self.‸colour =", "colour: Colour", "offset 32 in `Square`, size 4"},
		{"shapes.vp", "‸value: int64", "offset 8"},
		{"shapes.vp", "def ‸unused", "def unused[T](item: T) -> Point"},
	} {
		hover, err := s.Hover(s.ctx, &protocol.HoverParams{TextDocumentPositionParams: s.at(c[0], c[1])})
		if s.ok(err); hover == nil {
			t.Errorf("no hover at %s", c[1])
			continue
		}
		for _, want := range c[2:] {
			if got := hover.Contents.(*protocol.MarkupContent).Value; !strings.Contains(got, want) {
				t.Errorf("at %s, no %q in:\n%s", c[1], want, got)
			}
		}
	}
}

func (s *session) definition(name, piece string) protocol.LocationSlice {
	s.Helper()
	found, err := s.Definition(s.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: s.at(name, piece)})
	s.ok(err)
	list, _ := found.(protocol.LocationSlice)
	return list
}

func (s *session) describeAll(list []protocol.Location) string {
	var places []string
	for _, at := range list {
		places = append(places, s.describe(at))
	}
	slices.Sort(places)
	return strings.Join(places, ", ")
}

func TestDefinition(t *testing.T) {
	s := start(t, shapes, "main.vp", "shapes.vp")
	for _, c := range [][3]string{
		{"main.vp", "{‸where.y}", "main.vp:14 where"},
		{"main.vp", "\"😀\", ‸thing", "main.vp:6 thing"},
		{"main.vp", "thing.‸area", "shapes.vp:38 area"},
		{"main.vp", "square.‸area", "shapes.vp:54 area"},
		{"main.vp", "named.‸y", "shapes.vp:10 y"},
		{"main.vp", "= ‸grow(", "shapes.vp:67 scale"},
		{"main.vp", "as ‸grow", "shapes.vp:67 scale"},
		{"main.vp", "‸factor=", "shapes.vp:67 factor"},
		{"main.vp", "‸side=", "shapes.vp:49 side"},
		{"main.vp", "Colour.‸GREEN", "shapes.vp:27 GREEN"},
		{"main.vp", "Token.‸Number", "shapes.vp:31 Number"},
		{"main.vp", "from ‸shapes", "shapes.vp:1 "},
		{"main.vp", "‸print", ""},
		{"shapes.vp", "return self.‸side", "shapes.vp:51 side"},
		{"shapes.vp", "Point(‸x=", "shapes.vp:9 x"},
		{"shapes.vp", "scale(‸corner", "shapes.vp:72 corner"},
		{"shapes.vp", "item: ‸T", "shapes.vp:71 T"},
	} {
		s.equal(c[1], s.describeAll(s.definition(c[0], c[1])), c[2])
	}
}

func TestDefinitionInTheLibrary(t *testing.T) {
	s := start(t, shapes, "main.vp")
	found := s.definition("main.vp", "sizes.‸append")
	if len(found) != 1 {
		t.Fatalf("got %v", found)
	}
	text, err := os.ReadFile(found[0].URI.FsPath())
	s.ok(err)
	s.texts["library"] = string(text)
	s.equal("the name there", s.covered("library", found[0].Range), "append")
}

func TestReferences(t *testing.T) {
	s := start(t, shapes, "main.vp", "shapes.vp")
	for _, c := range [][3]string{
		{"main.vp", "‸square =", "main.vp:12 square, main.vp:21 square, main.vp:21 square"},
		{"shapes.vp", "def ‸scale", "main.vp:14 grow, main.vp:22 scale, main.vp:3 grow, main.vp:3 scale, other.vp:5 scale, shapes.vp:73 scale"},
		{"shapes.vp", "‸x: int", "main.vp:20 x, other.vp:5 x, other.vp:5 x, shapes.vp:68 x, shapes.vp:68 x"},
		{"shapes.vp", "define ‸SIDES", "main.vp:14 SIDES, shapes.vp:72 SIDES, shapes.vp:73 SIDES"},
	} {
		found, err := s.References(s.ctx, &protocol.ReferenceParams{TextDocumentPositionParams: s.at(c[0], c[1])})
		s.ok(err)
		s.equal(c[1], s.describeAll(found), c[2])
	}
	marked, err := s.DocumentHighlight(s.ctx, &protocol.DocumentHighlightParams{TextDocumentPositionParams: s.at("main.vp", "‸square =")})
	s.ok(err)
	s.equal("highlights", len(marked), 4)
}

func TestSymbols(t *testing.T) {
	s := start(t, shapes, "shapes.vp")
	s.replace("shapes.vp", "return 100", "return 100 +")
	found, err := s.DocumentSymbol(s.ctx, &protocol.DocumentSymbolParams{TextDocument: s.id("shapes.vp")})
	s.ok(err)
	var show func([]protocol.DocumentSymbol) string
	show = func(list []protocol.DocumentSymbol) string {
		var names []string
		for _, symbol := range list {
			s.equal("selection", s.covered("shapes.vp", symbol.SelectionRange), symbol.Name)
			if names = append(names, symbol.Name); len(symbol.Children) > 0 {
				names[len(names)-1] += "(" + show(symbol.Children) + ")"
			}
		}
		return strings.Join(names, " ")
	}
	s.equal("outline", show(found.(protocol.DocumentSymbolSlice)), "SIDES Point(x y) Packet(version words urgent length) Labelled(label) "+
		"Colour(RED GREEN) Token(Number(value) End) Measured(area) Shape(origin area) Square(__init__ side colour area) Field(area) scale unused")

	var everywhere []protocol.SymbolInformation
	_, err = s.Conn.Call(s.ctx, protocol.MethodWorkspaceSymbol, &protocol.WorkspaceSymbolParams{Query: "SCL"}, &everywhere)
	s.ok(err)
	var places []protocol.Location
	for _, symbol := range everywhere {
		places = append(places, symbol.Location)
	}
	s.equal("in the workspace", s.describeAll(places), "other.vp:4 test_scale, shapes.vp:67 scale")
}
