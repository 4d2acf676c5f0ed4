package lsp

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

// typing puts unfinished code before a line of a file, and returns where its ‸ is.
func (s *session) typing(name, before, code string) protocol.TextDocumentPositionParams {
	s.Helper()
	s.replace(name, s.texts[name], strings.Replace(shapes[name], before, strings.Replace(code, "‸", "", 1)+"\n"+before, 1))
	return s.at(name, code+"\n"+before)
}

func (s *session) completions(at protocol.TextDocumentPositionParams) []string {
	s.Helper()
	found, err := s.Completion(s.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
	s.ok(err)
	var labels []string
	for _, item := range found.(protocol.CompletionItemSlice) {
		labels = append(labels, item.Label)
	}
	slices.Sort(labels)
	return labels
}

const lastLine = "    print(token.value"

func TestCompletionAfterADot(t *testing.T) {
	s := start(t, shapes, "main.vp", "shapes.vp")
	for code, want := range map[string]string{
		"where.‸":                         "x y",
		"where.‸y":                        "x y",
		"where.y‸":                        "x y",
		"print(\"😀\", where.‸":            "x y",
		"print([1, grow(where).‸)":        "x y",
		"print(f\"{where.‸":               "x y",
		"print(f\"{where.‸}\")":           "x y",
		"if where.‸":                      "x y",
		"while 1 < (where.‸":              "x y",
		"n = 1 + square.origin.‸":         "x y",
		"n = [p.‸ for p in [where]]":      "x y",
		"print(1,\n        where.‸":       "x y",
		"(&where).‸":                      "x y",
		"named.‸":                         "label x y",
		"square.‸":                        "area colour origin side",
		"n = Colour.‸":                    "GREEN RED",
		"match token:\n     case Token.‸": "End Number",
		"n: shapes.‸":                     "Colour Field Labelled Measured Packet Point SIDES Shape Square Token scale unused",
		"# where.‸":                       "",
		"print(\"where.‸\")":              "",
		"n = 1.‸":                         "",
	} {
		s.equal(code, strings.Join(s.completions(s.typing("main.vp", lastLine, "    "+code)), " "), want)
	}
	if got := s.completions(s.typing("main.vp", lastLine, "    sizes.‸")); !slices.Contains(got, "append") || slices.Contains(got, "__len__") {
		t.Errorf("a list has %v", got)
	}
	s.equal("in a generic", s.completions(s.typing("shapes.vp", "    return scale(corner", "    Colour.‸")), []string{"GREEN", "RED"})
	s.equal("in a method", s.completions(s.typing("shapes.vp", "        return self.side", "        self.‸")), []string{"area", "colour", "origin", "side"})
}

func TestCompletionOfNames(t *testing.T) {
	s := start(t, shapes, "main.vp")
	for _, code := range []string{"    ‸", "    wh‸", "    print(1 + ‸"} {
		got := s.completions(s.typing("main.vp", lastLine, code))
		for _, want := range []string{"where", "grow", "shapes", "report", "print", "String", "uint8", "while"} {
			if !slices.Contains(got, want) {
				t.Errorf("%q does not offer %s", code, want)
			}
		}
		if slices.Contains(got, "thing") {
			t.Errorf("%q offers a parameter of another function", code)
		}
	}
}

func TestOfferedBuiltinsExist(t *testing.T) {
	text := ""
	for _, symbol := range builtins() {
		if symbol.Kind != keywordKind {
			text += "def use_" + symbol.Name + "():\n    " + symbol.Name + "\n"
		}
	}
	s := single(t, text+"def control():\n    not_built_in\n")
	list, err := s.Diagnostics(s.ctx, s.uri("main.vp"), 1)
	s.ok(err)
	undefined := slices.DeleteFunc(slices.Clone(list), func(d protocol.Diagnostic) bool { return d.Code != protocol.String("name") })
	if got := s.places("main.vp", undefined); len(got) != 1 || !strings.HasSuffix(got[0], "not_built_in") {
		t.Errorf("these are not defined: %v", got)
	}
}

func TestSignatureHelp(t *testing.T) {
	s := start(t, shapes, "main.vp")
	const scale = "scale(point: Point, factor: int = 2) -> Point"
	for code, want := range map[string][2]string{
		"shapes.scale(‸":                     {scale, "point: Point"},
		"shapes.scale(Point(1, 2), ‸":        {scale, "factor: int = 2"},
		"shapes.scale(factor=1, point=‸)":    {scale, "point: Point"},
		"if shapes.scale(where, [1, (2, 3‸":  {scale, "factor: int = 2"},
		"print(shapes.scale(Point(1, ‸":      {"Point(x: int, y: double)", "y: double"},
		"Square(1,\n        ‸":               {"Square(side: double, colour: Colour = Colour.RED)", "colour: Colour = Colour.RED"},
		"square.area(‸)":                     {"area() -> double", ""},
		"shapes.unused[int](‸":               {"unused(item: T) -> Point", "item: T"},
		"f: callable[[char], int]\n    f(‸)": {"f(char) -> int", "char"},
		"shapes.scale(where)‸":               {},
	} {
		help, err := s.SignatureHelp(s.ctx, &protocol.SignatureHelpParams{TextDocumentPositionParams: s.typing("main.vp", lastLine, "    "+code)})
		s.ok(err)
		var got [2]string
		if help != nil {
			signature := help.Signatures[0]
			got[0] = signature.Label
			if active, _ := help.ActiveParameter.Get(); int(active) < len(signature.Parameters) {
				ends := signature.Parameters[active].Label.(protocol.ParameterInformationLabelTuple)
				got[1] = signature.Label[ends[0]:ends[1]]
			}
		}
		s.equal(code, got, want)
	}
}

func TestCompletionInAGenericThatAnotherFileUses(t *testing.T) {
	s := start(t, map[string]string{
		"main.vp": "import lib\n\nstruct Pair:\n    left: int\n\nlib.show(Pair())\n",
		"lib.vp":  "def show[T](item: T):\n    item.\n",
	}, "lib.vp")
	s.equal("members", s.completions(s.at("lib.vp", "item.‸")), []string{"left"})
}
