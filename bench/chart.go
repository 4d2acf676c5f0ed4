package main

import (
	"bytes"
	"fmt"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	barsLeft   = 100
	barsTop    = 64
	barHeight  = 9
	rowHeight  = 50
	unitWidth  = 280 // of the fastest peer's bar
)

// longestBar is the ratio at which a bar is cut off.
const longestBar = 2

var barColours = []string{"#1a7f37", "#57606a", "#8c959f", "#54aeff"}

// chart draws each program's time over that of the fastest peer.
func chart(timings []timing) []byte {
	var svg bytes.Buffer
	bottom := barsTop + rowHeight*len(timings)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>Run time of Viper, g++, clang++ and Go</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%[3]d" y="22" font-weight="bold">Time over that of the fastest of g++, clang++ and Go (shorter is better)</text>
`, chartWidth, bottom+4, barsLeft)
	for i, name := range compilers {
		x := barsLeft + 90*i
		fmt.Fprintf(&svg, `<rect x="%d" y="35" width="12" height="12" fill="%s"/><text x="%d" y="46">%s</text>`+"\n", x, barColours[i], x+17, name)
	}
	fmt.Fprintf(&svg, `<path d="M%d %dV%d" stroke="#d0d7de"/>`+"\n", barsLeft+unitWidth, barsTop-6, bottom-4)
	for row, t := range timings {
		top := barsTop + rowHeight*row
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", barsLeft-10, top+24, t.name)
		for i, seconds := range t.seconds {
			ratio, y := seconds/t.fastestPeer(), top+(barHeight+1)*i
			width, label := unitWidth*min(ratio, longestBar), fmt.Sprintf("%.2f", ratio)
			if ratio > longestBar {
				label = fmt.Sprintf("… %.1f", ratio)
			}
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/><text x="%.0f" y="%d" font-size="10">%s</text>`+"\n",
				barsLeft, y, width, barHeight, barColours[i], barsLeft+width+4, y+barHeight-1, label)
		}
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
