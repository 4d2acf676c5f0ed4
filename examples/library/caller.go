//go:build ignore

package main

import (
	"fmt"
	"log"

	"caller/geometry"
)

func main() {
	corners := []geometry.Point{{X: 0, Y: 0}, {X: 3, Y: 0}, {X: 3, Y: 4}}
	fmt.Println(geometry.PolygonName(3), "of area", geometry.Area(corners))

	middle := geometry.Midpoint(corners[0], corners[2])
	fmt.Printf("midpoint %g, %g\n", middle.X, middle.Y)

	var colour geometry.Colour
	colour.SetGreen(50)
	colour = geometry.Dimmed(colour)
	fmt.Println("green", colour.Green())

	path := geometry.PathNew()
	defer geometry.PathFree(path)
	for _, corner := range corners {
		geometry.PathAdd(path, corner)
	}
	fmt.Println("length", geometry.PathLength(path))

	values := []float64{1, 2}
	geometry.Scale(values, 3)
	fmt.Printf("scaled %g, %g\n", values[0], values[1])

	plot, err := geometry.NewPolygon(corners, "field")
	if err != nil {
		log.Fatal(err)
	}
	defer plot.Drop()
	text, err := plot.Describe(2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	_, err = geometry.NewPolygon(corners[:2], "line")
	fmt.Println(err)
}
