const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const wasm = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma),
  loadGrammar: async () => require("./viper.tmLanguage.json"),
}).loadGrammar("source.viper");

// Each row is a line, a part of it, and the scope where that part starts.
for (const [line, part, scope] of [
  ["struct Span:", "struct", "storage.type"],
  ["struct Span:", "Span", "entity.name.type"],
  ["struct = new + 1", "struct", "source"],
  ["struct = new + 1", "new", "source"],
  ["x = new if a else b", "new", "source"],
  ["p = new heap Node(1)", "new", "keyword.operator.word"],
  ["p = new heap Node(1)", "heap", "storage.modifier"],
  ["export def größe(p: const uint8*):", "größe", "entity.name.function"],
  ["export def größe(p: const uint8*):", "uint8", "support.type"],
  ["    match shape:", "match", "keyword.control"],
  ["    match = 1", "match", "source"],
  ["    default: int", "default", "source"],
  ["    defer free(p)", "defer", "keyword.control"],
  ["shared class Node:", "shared", "storage.modifier"],
  ["shared class Node:", "Node", "entity.name.type"],
  ["static shared interface Shape:", "shared", "storage.modifier"],
  ["shared = weak + 1", "shared", "source"],
  ["shared = weak + 1", "weak", "source"],
  ["x = shared if a else b", "shared", "source"],
  ["a: shared[Point]", "shared", "support.type"],
  ["parent: weak[Node] | None", "weak", "support.type"],
  ["x.weak[0]", "weak", "source"],
  ["f: Callable[[int], Optional[int]]", "Callable", "support.type"],
  ["f: Callable[[int], Optional[int]]", "Optional", "support.type"],
  ["def f(xs: Iterable[int]) -> Iterator[int]:", "Iterable", "support.type"],
  ["def f(xs: Iterable[int]) -> Iterator[int]:", "Iterator", "support.type"],
  ["    yield(n)", "yield", "keyword.control"],
  ["    yield from xs", "from", "keyword.control"],
  ["x.as(T)", "as", "entity.name.function"],
  ["x = 0xFF  # 'note", "0xFF", "constant.numeric"],
  ["x = 0xFF  # 'note", "note", "comment.line.number-sign"],
  ['f"{a[1:2]:#x} {{b}}" + c', "2", "constant.numeric"],
  ['f"{a[1:2]:#x} {{b}}" + c', "#x", "storage.type.format"],
  ['f"{a[1:2]:#x} {{b}}" + c', "b", "string.quoted"],
  ['f"{a[1:2]:#x} {{b}}" + c', "c", "source"],
  ['"a\\"b" + r"\\n"', "b", "string.quoted"],
  ['"a\\"b" + r"\\n"', "\\n", "string.quoted"],
]) {
  test(`${part} in ${line}`, async () => {
    const { tokens } = (await grammar).tokenizeLine(line, textmate.INITIAL);
    const token = tokens.find((token) => token.endIndex > line.indexOf(part));
    assert.equal(token.scopes.at(-1), `${scope}.viper`);
  });
}

test("nothing stays open after a line of the tour", async () => {
  for (const line of fs.readFileSync(`${__dirname}/../../internal/syntax/testdata/tour.vp`, "utf8").split("\n")) {
    assert.equal((await grammar).tokenizeLine(line, textmate.INITIAL).ruleStack.depth, 1, line);
  }
});
