package repl

import (
	"bufio"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/peterh/liner"
)

func TestEntriesEnd(t *testing.T) {
	entries := []string{
		"x = 1 # (\n",
		"def f():\n    a = 1\n\n# at the margin\n\treturn a\n\n",
		"@cache\n@other(1,\n2)\ndef g(): return 1\n",
		"if x: pass\nelif y:\n    pass\nelse: pass\n",
		"cif A:\r\n    pass\r\ncelse:\r\n    pass\r\n",
		"def h(): return 1\n",
		"xs = [(1,\n\n')'), # ]\n{2:\n3}]\n",
		"class A:\n    '''a\n\nb = ( \\'''\n    '''\n",
		"print(r\"\"\"a\n\"\"\", (\n))\n",
		"f'''{x}\n{(1,\n2)}\n'''\n",
		"'a\\\nb\\\nc'\n",
		"x = 1 + \\\n2\n",
		"print('never closed\n",
		"f'{x\n",
		"(]\n",
		"for i in xs:\n    pass",
	}
	in := &input{reader: bufio.NewReader(strings.NewReader(strings.Join(entries, "")))}
	var got []string
	for {
		text, err := in.readEntry(t.Context())
		if err != nil {
			break
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(entries, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// A new version of liner or of bufio may rename the fields that readAhead reads.
func TestReadAheadFindsItsFields(t *testing.T) {
	state := liner.NewLiner()
	defer func() { _ = state.Close() }()
	if n := readAhead(state); n != 0 {
		t.Errorf("got %d", n)
	}
}
