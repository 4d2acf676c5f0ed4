package layoutview

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Table writes a table of offsets and holes for each record, and the members of each enum. methods may be nil.
func Table(w io.Writer, t *target.Target, list []types.Type, methods func(*types.Record) []string) error {
	views, err := describeAll(t, list, methods)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for i, v := range views {
		if i > 0 {
			fmt.Fprintln(out)
		}
		v.writeTable(out)
	}
	return out.Flush()
}

func (v *view) writeTable(w io.Writer) {
	name := v.Name
	if details := v.Storage + strings.Join(v.Bases, ", "); details != "" {
		name += "(" + details + ")"
	}
	fmt.Fprintf(w, "%s %s: %s\n", v.keyword(), name, v.summary())
	for _, m := range v.Members {
		fmt.Fprintf(w, "  %s = %d\n", m.Name, m.Value)
	}
	if v.Kind == "enum" {
		return
	}

	rows := grid{{"offset", "size", "field", "type"}}
	if v.Header > 0 {
		rows = append(rows, row{"0", fmt.Sprint(v.Header), "(header)", "type number, home"})
	}
	rows.add(v.Fields, v.Holes, 8*v.Size, "")
	for _, each := range v.Variants {
		rows = append(rows, row{"", "", each.Name, fmt.Sprint("tag ", each.Tag)})
		rows.add(each.Fields, each.Holes, 8*v.Size, "  ")
	}
	if len(rows) > 1 {
		rows.write(w)
	}

	if v.Counts > 0 {
		fmt.Fprintf(w, "  %s\n", v.countsNote())
	}
	if wasted := unused(v.Fields, v.Holes, v.Kind); wasted > 0 {
		fmt.Fprintf(w, "  unused: %s\n", amount(wasted))
	}
	if v.Better != nil {
		fmt.Fprintf(w, "  %s, not %d, in the order: %s\n", plural(v.Better.Size, "byte"), v.Size, strings.Join(v.Better.Fields, ", "))
	}
	if len(v.Methods) > 0 {
		fmt.Fprintf(w, "  method table:\n    %s\n", strings.Join(v.Methods, "\n    "))
	}
}

// unused counts the bits in holes. One member of a union may use another's.
func unused(fields []field, holes []span, kind string) (bits int64) {
	for _, h := range holes {
		bits += h.BitWidth
	}
	for _, f := range fields {
		if kind != "union" {
			bits += unused(f.Fields, f.Holes, f.Embedded)
		}
	}
	return bits
}

// row is an offset, a size, a name and a type.
type row [4]string

type grid []row

// add lists fields with the holes among them. A hole that reaches end is padding.
func (g *grid) add(fields []field, holes []span, end int64, indent string) {
	holesBefore := func(bit int64) {
		for ; len(holes) > 0 && holes[0].BitOffset < bit; holes = holes[1:] {
			h, name := holes[0], "(hole)"
			if bit == end && holes[len(holes)-1].end() == end {
				name = "(padding)"
			}
			*g = append(*g, newRow(h, h.BitWidth%8 != 0, indent+name, ""))
		}
	}
	for _, f := range fields {
		holesBefore(f.BitOffset)
		name, typ := f.Name, f.Type
		if f.Embedded != "" {
			name = "(embedded " + f.Embedded + ")"
		}
		if f.BigEndian {
			typ = "bigend " + typ
		}
		if f.From != "" {
			typ += ", from " + f.From
		}
		*g = append(*g, newRow(f.span, f.BitField, indent+name, typ))
		g.add(f.Fields, f.Holes, f.end(), indent+"  ")
	}
	holesBefore(end)
}

func newRow(s span, inBits bool, name, typ string) row {
	if inBits {
		return row{fmt.Sprintf("%d:%d", s.Offset, s.BitOffset%8), plural(s.BitWidth, "bit"), name, typ}
	}
	return row{fmt.Sprint(s.Offset), fmt.Sprint(s.Size), name, typ}
}

func (g grid) write(w io.Writer) {
	var widths [3]int
	for _, r := range g {
		for i := range widths {
			widths[i] = max(widths[i], source.Width(r[i]))
		}
	}
	for _, r := range g {
		gap := strings.Repeat(" ", widths[2]-source.Width(r[2]))
		line := fmt.Sprintf("  %*s  %*s  %s%s  %s", widths[0], r[0], widths[1], r[1], r[2], gap, r[3])
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
}
