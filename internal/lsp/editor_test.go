package lsp

import (
	"fmt"
	"strings"
	"testing"
)

const sampler = `struct Point:
    x: int

define LIMIT = 3

def scale(é: int, by: int) -> int:
    """Makes it *larger*."""
    return é * by

def main():
    p = Point(LIMIT)
    print("😀é", scale(p.x, 2), LIMT)
`

// setting returns capabilities in which one, named by a path with dots, has a value.
func setting(path, value string) string {
	steps := strings.Split(path, ".")
	return `{"` + strings.Join(steps, `": {"`) + `": ` + value + strings.Repeat("}", len(steps))
}

// ask sends a request about a place in main.vp, with the parameters of every kind of request.
func (r *rawSession) ask(method, piece string) any {
	r.Helper()
	at := asJSON(r.at("main.vp", piece).Position)
	const form = `{"textDocument": {"uri": $main}, "position": %s, "range": {"start": %[1]s, "end": %[1]s}, "newName": "y", "query": "Point"}`
	return dig(r.call(method, fmt.Sprintf(form, at)), "result")
}

// Each capability must change one part of one answer, from what an editor without any gets.
func TestCapabilities(t *testing.T) {
	const (
		markdownDoc = `{"kind":"markdown","value":"Makes it *larger*."}`
		literals    = `{"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}`
	)
	for _, c := range []struct{ capability, value, method, piece, path, without, with string }{
		{"textDocument.hover.contentFormat", `["markdown", "plaintext"]`, "textDocument/hover", "p.‸x", "contents",
			`{"kind":"plaintext","value":"x: int\n\noffset 0 in Point, size 4"}`,
			`{"kind":"markdown","value":"` + "```viper\\nx: int\\n```\\n\\noffset 0 in `Point`, size 4" + `"}`},
		{"textDocument.hover.contentFormat", `["html", "plaintext", "markdown"]`, "textDocument/hover", "p.‸x", "contents.kind", `"plaintext"`, `"plaintext"`},
		{"textDocument.completion.completionItem.documentationFormat", `["markdown"]`, "textDocument/completion", "\n‸def main", "2.documentation",
			`"Makes it *larger*."`, markdownDoc},
		{"textDocument.completion.completionItemKind.valueSet", `[21]`, "textDocument/completion", "\n‸def main", "1.kind", `12`, `21`},
		{"textDocument.signatureHelp.signatureInformation.documentationFormat", `["markdown"]`, "textDocument/signatureHelp", "p.x, ‸2",
			"signatures.0.documentation", `"Makes it *larger*."`, markdownDoc},
		{"textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport", `true`, "textDocument/signatureHelp", "p.x, ‸2",
			"signatures.0.parameters.1.label", `"by: int"`, `[14,21]`},
		{"textDocument.documentSymbol.hierarchicalDocumentSymbolSupport", `true`, "textDocument/documentSymbol", "‸", "0.children.0.name", `null`, `"x"`},
		{"textDocument.documentSymbol.symbolKind.valueSet", `[23]`, "textDocument/documentSymbol", "‸", "0.kind", `5`, `23`},
		{"workspace.symbol.symbolKind.valueSet", `[23]`, "workspace/symbol", "‸", "0.kind", `5`, `23`},
		{"textDocument.definition.linkSupport", `true`, "textDocument/definition", "‸scale(p", "0.range.start.line", `5`, `null`},
		{"textDocument.definition.linkSupport", `true`, "textDocument/definition", "‸scale(p", "0.targetRange.end.line", `null`, `7`},
		{"workspace.workspaceEdit.documentChanges", `true`, "textDocument/rename", "‸by:", "documentChanges.0.textDocument.version", `null`, `7`},
		{"textDocument.codeAction", literals + `}`, "textDocument/codeAction", "‸LIMT", "0.kind", `null`, `"quickfix"`},
		{"textDocument.codeAction", literals + `}`, "textDocument/codeAction", "‸LIMT", "0.isPreferred", `null`, `null`},
		{"textDocument.codeAction", literals + `, "isPreferredSupport": true}`, "textDocument/codeAction", "‸LIMT", "0.isPreferred", `null`, `true`},
	} {
		for capabilities, want := range map[string]string{"{}": c.without, setting(c.capability, c.value): c.with} {
			r := connectRaw(t, map[string]string{"main.vp": sampler})
			r.greet(capabilities)
			r.equal(c.method+" "+c.path+" with "+capabilities, asJSON(dig(r.ask(c.method, c.piece), c.path)), want)
		}
	}
}

func TestOffer(t *testing.T) {
	for _, c := range [][3]string{
		{"{}", "renameProvider", `true`},
		{setting("textDocument.rename.prepareSupport", "true"), "renameProvider", `{"prepareProvider":true}`},
		{"{}", "codeActionProvider", `null`},
		{"{}", "executeCommandProvider", `null`},
		{setting("workspace.applyEdit", "true"), "executeCommandProvider.commands", `["viper.applyFix"]`},
		{"{}", "positionEncoding", `"utf-16"`},
		{setting("general.positionEncodings", `["ebcdic"]`), "positionEncoding", `"utf-16"`},
	} {
		r := connectRaw(t, nil)
		r.equal(c[1]+" with "+c[0], asJSON(dig(r.greet(c[0]), c[1])), c[2])
	}
}

func TestPositionEncodings(t *testing.T) {
	for name, column := range map[string]int{"utf-8": 16, "utf-16": 13, "utf-32": 12} {
		r := connectRaw(t, map[string]string{"main.vp": "x = 1\nprint(\"😀é\", y)\n"})
		offer := r.greet(setting("general.positionEncodings", `["`+name+`", "utf-16"]`))
		r.equal("the encoding", dig(offer, "positionEncoding"), name)
		found := dig(r.receive("textDocument/publishDiagnostics"), "params.diagnostics.0.range")
		r.equal("the column in "+name, dig(found, "start.character"), float64(column))

		r.notify("textDocument/didChange", `{"textDocument": {"uri": $main, "version": 8}, "contentChanges": [{"text": "x", "range": `+asJSON(found)+`}]}`)
		hover := r.call("textDocument/hover", `{"textDocument": {"uri": $main}, "position": `+asJSON(dig(found, "start"))+`}`)
		r.equal("hover in "+name, dig(hover, "result.contents.value"), "x: int")
		r.equal("its range in "+name, dig(hover, "result.range"), found)
	}
}

func TestDiagnosticCapabilities(t *testing.T) {
	const twice = "def f():\n    pass\ndef f():\n    pass\n"
	const older = "import t\n\nstruct A:\n    x: int\n\nstruct B(t.Anonymous):\n    y: int\n"
	first := func(text, capabilities string) any {
		r := connectRaw(t, map[string]string{"main.vp": text})
		r.greet(capabilities)
		return dig(r.receive("textDocument/publishDiagnostics"), "params.diagnostics.0")
	}
	plain := first(twice, "{}")
	if dig(plain, "relatedInformation") != nil || !strings.Contains(asJSON(plain), `\nmain.vp:1:5: `) {
		t.Errorf("a note is not in the message: %v", plain)
	}
	related := first(twice, setting("textDocument.publishDiagnostics.relatedInformation", "true"))
	if dig(related, "relatedInformation.0.location.range.start.character") != 4.0 {
		t.Errorf("a note is not related information: %v", related)
	}
	for tags, want := range map[string]string{"[1]": "null", "[1, 2]": "[2]"} {
		d := first(older, setting("textDocument.publishDiagnostics.tagSupport.valueSet", tags))
		if dig(d, "code") != "deprecated" || asJSON(dig(d, "tags")) != want {
			t.Errorf("with the tags %s: %v", tags, d)
		}
	}
}

func TestFixAsCommand(t *testing.T) {
	r := connectRaw(t, map[string]string{"main.vp": sampler})
	r.greet(setting("workspace.applyEdit", "true"))
	command := dig(r.ask("textDocument/codeAction", "‸LIMT"), "0")
	r.send(`{"jsonrpc": "2.0", "id": 2, "method": "workspace/executeCommand", "params": ` + asJSON(command) + `}`)
	request := r.receive("workspace/applyEdit")
	changes, _ := dig(request, "params.edit.changes").(map[string]any)
	r.equal("the fix", dig(changes[string(r.uri("main.vp"))], "0.newText"), "LIMIT")
	r.send(`{"jsonrpc": "2.0", "id": ` + asJSON(dig(request, "id")) + `, "result": {"applied": true}}`)
	r.equal("the reply", asJSON(r.receive("")), `{"id":2,"jsonrpc":"2.0","result":null}`)
}

func TestWatchingFiles(t *testing.T) {
	r := connectRaw(t, nil)
	r.greet(setting("workspace.didChangeWatchedFiles.dynamicRegistration", "true"))
	r.equal("registered", dig(r.receive("client/registerCapability"), "params.registrations.0.method"), "workspace/didChangeWatchedFiles")
}
