// Package layoutview shows where the bytes of records go: as a table, as JSON and as a diagram.
package layoutview

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// view is what all three forms say of a type. Its JSON form is the one that users read.
type view struct {
	Name     string    `json:"name"`
	Kind     string    `json:"kind"`
	Size     int64     `json:"size"`
	Align    int64     `json:"align"`
	Packed   bool      `json:"packed,omitempty"`
	Bases    []string  `json:"bases,omitempty"`
	Header   int64     `json:"header_size,omitempty"`
	Counts   int64     `json:"counts_size,omitempty"` // of a shared class: what lies before each object
	Fields   []field   `json:"fields,omitzero"`
	Holes    []span    `json:"holes,omitzero"`
	Variants []variant `json:"variants,omitempty"`
	Methods  []string  `json:"method_table,omitempty"`
	Better   *order    `json:"better_order,omitempty"`
	Storage  string    `json:"storage,omitempty"`
	Members  []member  `json:"members,omitempty"`
}

// span is a run of bytes, and exactly a run of bits, from the start of the outermost record.
type span struct {
	Offset    int64 `json:"offset"`
	Size      int64 `json:"size"`
	BitOffset int64 `json:"bit_offset"`
	BitWidth  int64 `json:"bit_width"`
}

func bitSpan(start, end int64) span {
	return span{Offset: start / 8, Size: (end+7)/8 - start/8, BitOffset: start, BitWidth: end - start}
}

func (s span) end() int64 { return s.BitOffset + s.BitWidth }

type field struct {
	Name string `json:"name"`
	Type string `json:"type"`
	span
	BitField  bool    `json:"bit_field,omitempty"`
	BigEndian bool    `json:"big_endian,omitempty"`
	From      string  `json:"inherited_from,omitempty"`
	Embedded  string  `json:"embedded,omitempty"` // the kind of record
	Fields    []field `json:"fields,omitempty"`
	Holes     []span  `json:"holes,omitempty"`
}

type variant struct {
	Name   string  `json:"name"`
	Tag    int64   `json:"tag"`
	Fields []field `json:"fields"`
	Holes  []span  `json:"holes"`
}

type member struct {
	Name  string   `json:"name"`
	Value *big.Int `json:"value"`
}

// JSON writes the layouts of records and enums as one JSON object. methods may be nil.
func JSON(w io.Writer, t *target.Target, list []types.Type, methods func(*types.Record) []string) error {
	views, err := describeAll(t, list, methods)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Target string `json:"target"`
		Types  []view `json:"types"`
	}{t.Triple, views})
}

func describeAll(t *target.Target, list []types.Type, methods func(*types.Record) []string) ([]view, error) {
	views := []view{}
	for _, typ := range list {
		v := view{Name: typ.String(), Size: layout.Size(t, typ), Align: layout.Align(t, typ)}
		switch typ := typ.(type) {
		case *types.Enum:
			v.Kind, v.Storage = "enum", typ.Base.String()
			for _, m := range typ.Members {
				v.Members = append(v.Members, member{m.Name, m.Value})
			}
		case *types.Record:
			if typ.Opaque || !typ.Placed {
				return nil, fmt.Errorf("%s %s has no layout: it is declared but not defined", typ.Kind, typ)
			}
			v.describeRecord(t, typ)
			if typ.Virtual && methods != nil {
				v.Methods = methods(typ)
			}
		default:
			return nil, fmt.Errorf("%s is not a record or an enum", typ)
		}
		views = append(views, v)
	}
	return views, nil
}

func (v *view) describeRecord(t *target.Target, r *types.Record) {
	v.Kind, v.Packed, v.Fields = r.Kind.String(), r.Packed, describeFields(t, r, 0)
	for _, base := range r.Bases {
		v.Bases = append(v.Bases, base.Name)
	}
	if r.Virtual {
		v.Header = types.HeaderSize
	}
	if r.Counted {
		v.Counts = layout.CountsSize(t)
	}
	if r.Kind != types.Renum {
		v.Holes, v.Better = holes(v.Fields, v.Header, r.Size), betterOrder(t, r)
	}
	for _, each := range r.Variants {
		fields := []field{}
		if each.Payload != nil {
			fields = describeFields(t, each.Payload, 0)
		}
		v.Variants = append(v.Variants, variant{each.Name, each.Tag, fields, holes(fields, layout.Size(t, r.Fields[0].Type), r.Size)})
	}
}

func describeFields(t *target.Target, r *types.Record, base int64) []field {
	owners := map[*types.Field]string{}
	for _, ancestor := range r.MRO {
		for _, f := range ancestor.Fields {
			owners[f] = ancestor.Name
		}
	}
	fields := []field{}
	for _, f := range r.Fields {
		start, width := 8*(base+f.Offset)+int64(f.Bit), 8*layout.Size(t, f.Type)
		if f.BitField {
			if width = int64(f.Width); width == 0 {
				continue
			}
		}
		d := field{
			Name: f.Name, Type: f.Type.String(), span: bitSpan(start, start+width),
			BitField: f.BitField, BigEndian: f.BigEndian, From: owners[f.Origin],
		}
		if inner, ok := f.Type.(*types.Record); ok && f.Embedded {
			d.Embedded, d.Fields = inner.Kind.String(), describeFields(t, inner, d.Offset)
			d.Holes = holes(d.Fields, d.Offset, d.Offset+d.Size)
		}
		fields = append(fields, d)
	}
	return fields
}

// holes finds what fields, which are in order, leave unused between two offsets. Odd bits are kept apart from
// the whole bytes beside them.
func holes(fields []field, start, end int64) []span {
	list, at := []span{}, 8*start
	reach := func(next int64) {
		for _, stop := range []int64{(at + 7) / 8 * 8, next / 8 * 8, next} {
			if stop = min(stop, next); stop > at {
				list, at = append(list, bitSpan(at, stop)), stop
			}
		}
	}
	for _, f := range fields {
		reach(f.BitOffset)
		at = max(at, f.end())
	}
	reach(8 * end)
	return list
}

// amount writes a number of bits in the largest units that it fills.
func amount(bits int64) string {
	switch {
	case bits%8 == 0:
		return plural(bits/8, "byte")
	case bits < 8:
		return plural(bits, "bit")
	}
	return plural(bits/8, "byte") + " and " + plural(bits%8, "bit")
}

func plural(n int64, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}

// summary is the size and alignment, for a heading.
func (v *view) summary() string {
	text := fmt.Sprintf("%s, align %d", plural(v.Size, "byte"), v.Align)
	if v.Packed {
		text += ", packed"
	}
	return text
}

// keyword is what the declaration starts with.
func (v *view) keyword() string {
	if v.Counts > 0 {
		return "shared " + v.Kind
	}
	return v.Kind
}

// countsNote says what a shared class has outside its own bytes.
func (v *view) countsNote() string {
	return fmt.Sprintf("a header of counts, %s, lies before each object", plural(v.Counts, "byte"))
}
