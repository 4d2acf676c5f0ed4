package layoutview

import "fmt"

// panel is one picture of some bytes. Members of a union and variants of a renum overlap, so each gets its own.
type panel struct {
	caption string
	cells   []cell
}

// cell is a run of bits as they are drawn: bytes in order, each with its most significant bit first.
type cell struct {
	start, end   int64
	name, detail string
	style        int // an index into fills, or one of the styles below
}

const (
	unusedStyle = -1 - iota
	systemStyle // a header or a tag
)

// panels divides a record into pictures.
func (v *view) panels() []*panel {
	var b panelBuilder
	if v.Kind == "renum" {
		for _, each := range v.Variants {
			p := b.open(each.Name)
			p.cells = []cell{{0, v.Fields[0].end(), fmt.Sprint("tag = ", each.Tag), v.Fields[0].Type, systemStyle}}
			b.add(p, each.Fields, each.Holes)
		}
		return b.list
	}
	if v.Kind == "union" {
		b.alternatives(v.Fields, 0, v.Size)
		return b.list
	}
	p := b.open("")
	if v.Header > 0 {
		p.cells = []cell{{0, 32, "type number", "header", systemStyle}, {32, 64, "home", "header", systemStyle}}
	}
	b.add(p, v.Fields, v.Holes)
	return b.list
}

type panelBuilder struct {
	list   []*panel
	fields int
}

func (b *panelBuilder) open(caption string) *panel {
	b.list = append(b.list, &panel{caption: caption})
	return b.list[len(b.list)-1]
}

func (b *panelBuilder) alternatives(fields []field, start, end int64) {
	for _, f := range fields {
		caption := "as " + f.Name
		if f.Embedded != "" {
			caption = "or as"
		}
		b.add(b.open(caption), []field{f}, holes([]field{f}, start, end))
	}
}

func (b *panelBuilder) add(p *panel, fields []field, gaps []span) {
	for _, h := range gaps {
		if h.BitWidth%8 == 0 { // odd bits show through from behind their byte's fields
			p.cells = append(p.cells, cell{h.BitOffset, h.end(), "padding", "", unusedStyle})
		}
	}
	for _, f := range fields {
		switch {
		case f.Embedded == "union" && len(f.Fields) > 0:
			b.add(p, f.Fields[:1], holes(f.Fields[:1], f.Offset, f.Offset+f.Size))
			b.alternatives(f.Fields[1:], f.Offset, f.Offset+f.Size)
		case f.Embedded != "":
			b.add(p, f.Fields, f.Holes)
		default:
			p.cells = append(p.cells, f.cells(b.fields%len(fills))...)
			b.fields++
		}
	}
}

// cells draws one field. A little-endian bit-field fills each byte from the right, so it may come in pieces.
func (f field) cells(style int) (list []cell) {
	name, detail := f.Name, f.Type
	if f.BigEndian && f.Size > 1 {
		detail = "bigend " + detail
	}
	if f.BitField {
		detail = plural(f.BitWidth, "bit")
	}
	if f.BitField && f.Name == "_" {
		name, detail, style = "reserved", "", unusedStyle
	}
	switch {
	case f.BitWidth == 0 && len(f.Type) > 1 && f.Type[:2] == "[]":
		return []cell{{f.BitOffset, f.BitOffset, name + " …", detail, style}}
	case f.BitWidth == 0:
		return nil
	case !f.BitField || f.BigEndian:
		return []cell{{f.BitOffset, f.end(), name, detail, style}}
	}
	for at := f.BitOffset; at < f.end(); {
		first, stop := at/8*8, min(f.end(), at/8*8+8)
		c := cell{2*first + 8 - stop, 2*first + 8 - at, name, detail, style}
		if at == first && f.end()-at >= 8 { // whole bytes stay together
			stop = f.end() / 8 * 8
			c.start, c.end = at, stop
		}
		if stop-at < f.BitWidth && style != unusedStyle {
			c.name, c.detail = fmt.Sprintf("%s[%d:%d]", name, stop-1-f.BitOffset, at-f.BitOffset), ""
		}
		list, at = append(list, c), stop
	}
	return list
}
