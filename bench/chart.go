package main

import (
	"bytes"
	"fmt"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	barsLeft   = 100
	barHeight  = 9
	rowGap     = 10
	headHeight = 64  // of a group's title and legend
	unitWidth  = 280 // of the fastest peer's bar
)

// longestBar is the ratio at which a bar is cut off.
const longestBar = 2

// chart draws each program's time over that of the fastest peer, one group below another.
func chart(tables []table) []byte {
	var groups bytes.Buffer
	height := 0
	for _, t := range tables {
		fmt.Fprintf(&groups, `<g transform="translate(0 %d)">`+"\n", height)
		height += drawGroup(&groups, t)
		groups.WriteString("</g>\n")
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Run time of Viper and its peers</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%[3]s</svg>
`, chartWidth, height, &groups)
}

// drawGroup returns the height of what it drew.
func drawGroup(svg *bytes.Buffer, t table) int {
	compilers := t.group.compilers()
	rowHeight := (barHeight+1)*len(compilers) + rowGap
	bottom := headHeight + rowHeight*len(t.timings)
	fmt.Fprintf(svg, `<text x="%d" y="22"><tspan font-weight="bold">%s: %.2f</tspan> of the fastest peer's time, on %s (shorter is better)</text>`+"\n",
		rowGap, t.group.name, t.mean(), t.group.about)
	for i, c := range compilers {
		x := barsLeft + 90*i
		fmt.Fprintf(svg, `<rect x="%d" y="35" width="12" height="12" fill="%s"/><text x="%d" y="46">%s</text>`+"\n", x, c.colour, x+17, c.name)
	}
	fmt.Fprintf(svg, `<path d="M%d %dV%d" stroke="#d0d7de"/>`+"\n", barsLeft+unitWidth, headHeight-6, bottom-4)
	for row, timed := range t.timings {
		top := headHeight + rowHeight*row
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", barsLeft-10, top+rowHeight/2-1, timed.name)
		for i, seconds := range timed.seconds {
			drawBar(svg, top+(barHeight+1)*i, seconds/timed.fastestPeer(), compilers[i].colour)
		}
	}
	return bottom + 4
}

func drawBar(svg *bytes.Buffer, y int, ratio float64, colour string) {
	width, label := unitWidth*min(ratio, longestBar), fmt.Sprintf("%.2f", ratio)
	if ratio > longestBar {
		label = fmt.Sprintf("… %.1f", ratio)
	}
	fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/><text x="%.0f" y="%d" font-size="10">%s</text>`+"\n",
		barsLeft, y, width, barHeight, colour, barsLeft+width+4, y+barHeight-1, label)
}
