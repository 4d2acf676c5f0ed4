package layoutview

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// The measures of the diagram, in pixels but for rowBits.
const (
	rowBits   = 32
	bitWidth  = 24
	rowHeight = 42
	margin    = 20
	left      = 72 // leaves room for offsets
	width     = left + rowBits*bitWidth + margin

	nameSize, smallSize = 13, 10
	longestUpright      = 20 // columns of a name that is turned on its side
)

var fills = []string{"#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#ede9fe"}

const svgStart = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img"
 font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" fill="#111827">
<title>%s</title>
<defs><pattern id="unused-bits" width="8" height="8" patternUnits="userSpaceOnUse">
<path d="M0 0h8v8H0z" fill="#f9fafb"/><path d="M-1 1l2-2M0 8l8-8M7 9l2-2" stroke="#d1d5db"/></pattern></defs>
<rect width="100%%" height="100%%" fill="#fff"/>
`

// Attributes of text.
const (
	muted   = ` fill="#4b5563"`
	centred = ` text-anchor="middle"`
	ending  = ` text-anchor="end"`
)

// SVG draws each record as rows of 32 bits, as a protocol's specification would. methods may be nil.
func SVG(w io.Writer, t *target.Target, list []types.Type, methods func(*types.Record) []string) error {
	views, err := describeAll(t, list, methods)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, draw(t, views))
	return err
}

func draw(t *target.Target, views []view) string {
	c := canvas{y: margin}
	var names []string
	for _, v := range views {
		c.view(&v)
		names = append(names, v.Name)
	}
	c.text(margin, c.y, smallSize, muted, t.Triple+". Each byte has its most significant bit on the left; numbers are little-endian unless bigend.")
	title := escape("The layout of " + strings.Join(names, ", "))
	return fmt.Sprintf(svgStart, width, c.y+margin, title) + c.String() + "</svg>\n"
}

// canvas is filled from the top; y is where the next thing goes.
type canvas struct {
	strings.Builder
	y int
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // writing to memory cannot fail
	return b.String()
}

func (c *canvas) text(x, y, size int, attributes, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" font-size="%d"%s>%s</text>`+"\n", x, y, size, attributes, escape(text))
}

// line writes a line of text at the left edge of the rows.
func (c *canvas) line(text string) {
	c.text(left, c.y+14, nameSize, "", shorten(text, nameSize, rowBits*bitWidth))
	c.y += 20
}

// extent estimates how wide text is in a monospaced font.
func extent(text string, size int) int { return (source.Width(text)*size*61 + 99) / 100 }

func shorten(text string, size, room int) string {
	if extent(text, size) <= room {
		return text
	}
	for i := range text {
		if extent(text[:i]+"………", size) > room {
			return text[:i] + "…"
		}
	}
	return text
}

func (c *canvas) view(v *view) {
	summary := v.summary()
	c.text(left, c.y+16, 16, ` font-weight="bold"`, shorten(v.keyword()+" "+v.Name, 16, width-left-2*margin-extent(summary, nameSize)))
	c.text(width-margin, c.y+16, nameSize, muted+ending, summary)
	c.y += 26
	if v.Counts > 0 {
		c.line(v.countsNote())
	}
	for _, m := range v.Members {
		c.line(fmt.Sprint(m.Name, " = ", m.Value))
	}
	if v.Kind != "enum" && v.Size > 0 {
		c.ruler(min(8*v.Size, rowBits))
		for _, p := range v.panels() {
			c.panel(p)
		}
	}
	if len(v.Methods) > 0 {
		c.line("method table")
	}
	for _, name := range v.Methods {
		c.line("· " + name)
	}
	c.y += 24
}

func (c *canvas) ruler(bits int64) {
	for bit := range int(bits) {
		x, tick := left+bit*bitWidth, 5
		if bit%8 == 0 {
			c.text(x+4*bitWidth, c.y+12, smallSize, muted+centred, fmt.Sprintf("+%d", bit/8))
			tick = 28
		}
		c.text(x+bitWidth/2, c.y+26, smallSize, muted+centred, fmt.Sprint(7-bit%8))
		fmt.Fprintf(c, `<path d="M%d %dv-%d" stroke="#9ca3af"/>`+"\n", x, c.y+32, tick)
	}
	fmt.Fprintf(c, `<path d="M%d %dv-28" stroke="#9ca3af"/>`+"\n", left+int(bits)*bitWidth, c.y+32)
	c.text(left-8, c.y+26, smallSize, muted+ending, "offset")
	c.y += 32
}

// box is the part of a cell that is a rectangle: bits from start to end, in rows from first to last.
type box struct {
	cell
	first, last int64
	x, width    int
}

// boxes cuts a cell at the ends of rows: a part of a row, whole rows, and another part.
func (c cell) boxes() (list []box) {
	if c.start == c.end { // a flexible array, drawn to the end of its row
		c.end = c.start/rowBits*rowBits + rowBits
	}
	for at := c.start; at < c.end; {
		column := at % rowBits
		stop := min(c.end, at-column+rowBits)
		if column == 0 && c.end-at >= rowBits {
			stop = c.end / rowBits * rowBits
		}
		b := box{c, at / rowBits, (stop - 1) / rowBits, left + int(column)*bitWidth, int(min(stop-at, rowBits)) * bitWidth}
		if at > c.start && c.style != unusedStyle {
			b.detail = "continued"
		}
		list, at = append(list, b), stop
	}
	return list
}

// upright reports whether the name must be turned on its side.
func (b box) upright() bool { return b.width <= 3*bitWidth && extent(b.name, smallSize) > b.width-2 }

func (c *canvas) panel(p *panel) {
	var boxes []box
	heights := map[int64]int{} // of the rows that are drawn; the middle of a long field is left out
	for _, each := range p.cells {
		for _, b := range each.boxes() {
			boxes = append(boxes, b)
			for _, row := range []int64{b.first, min(b.first+1, b.last), b.last} {
				heights[row] = max(heights[row], rowHeight)
			}
			if b.upright() && b.style != unusedStyle {
				heights[b.first] = max(heights[b.first], min(extent(b.name, smallSize), longestUpright*smallSize*61/100)+12)
			}
		}
	}
	if p.caption != "" && len(boxes) > 0 {
		c.y += 4
		c.line(p.caption)
	}
	tops := map[int64]int{}
	rows := slices.Sorted(maps.Keys(heights))
	for i, row := range rows {
		label := fmt.Sprint(row * rowBits / 8)
		if i > 0 && i+1 < len(rows) && rows[i+1] > row+1 {
			label = "⋮"
		}
		c.text(left-8, c.y+heights[row]/2+4, smallSize, muted+ending, label)
		tops[row] = c.y
		c.y += heights[row]
	}
	for _, b := range boxes { // bits that no field takes are left showing this
		if b.start%8 != 0 || b.end%8 != 0 {
			x := left + (b.x-left)/(8*bitWidth)*8*bitWidth
			w := (b.x + b.width - x + 8*bitWidth - 1) / (8 * bitWidth) * 8 * bitWidth
			c.rectangle(x, tops[b.first], w, heights[b.first], "url(#unused-bits)", "")
		}
	}
	for _, b := range boxes {
		c.box(b, tops[b.first], tops[b.last]+heights[b.last]-tops[b.first])
	}
	c.y += 6
}

func (c *canvas) rectangle(x, y, w, h int, fill, attributes string) {
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" stroke="#374151"%s/>`+"\n", x, y, w, h, fill, attributes)
}

func (c *canvas) box(b box, top, height int) {
	fill, ink, edge := "#e5e7eb", "", ""
	switch {
	case b.style == unusedStyle:
		fill, ink = "url(#unused-bits)", muted
	case b.style >= 0:
		fill = fills[b.style]
	}
	if strings.HasSuffix(b.name, "…") {
		edge = ` stroke-dasharray="5 3"`
	}
	fmt.Fprintf(c, "<g><title>%s</title>\n", escape(strings.TrimSuffix(b.name+": "+b.detail, ": ")))
	c.rectangle(b.x, top, b.width, height, fill, edge)
	x, y, size := b.x+b.width/2, top+height/2, nameSize
	if extent(b.name, size) > b.width-6 {
		size = smallSize
	}
	switch name := shorten(b.name, size, b.width-2); {
	case b.upright() && b.style == unusedStyle:
	case b.upright():
		c.text(x, y+3, size, centred+fmt.Sprintf(` transform="rotate(-90 %d %d)"`, x, y), shorten(b.name, size, height-8))
	case b.detail != "" && extent(b.detail, smallSize) <= b.width-4:
		c.text(x, y-2, size, centred, name)
		c.text(x, y+12, smallSize, centred+muted, b.detail)
	default:
		c.text(x, y+4, size, centred+ink, name)
	}
	c.WriteString("</g>\n")
}
