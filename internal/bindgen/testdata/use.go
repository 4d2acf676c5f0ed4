package main

import (
	"fmt"
	"unsafe"

	"use/sample"
)

func same[T comparable](got, want T) {
	if got != want {
		panic(fmt.Sprint(got, " is not ", want))
	}
}

func main() {
	same(sample.Middle(sample.Point{X: 1, Y: 2}, sample.Point{X: 3, Y: 6}), sample.Point{X: 2, Y: 4})
	same(sample.Tail("viper"), "iper")
	same(sample.Twice(nil, 2), -1)
	same(sample.Total([]int32{1, 2, 3}), 6)
	same(sample.Total(nil), 0)
	same(sample.Nodes().Next.Mode, sample.ModeAppend)
	same(sample.Delete(1, 2, 3), 123)
	same(sample.Counter_().Count, 42)
	same(sample.IsAligned(sample.NewLine()), true)

	s := sample.Shape{Tag: sample.ShapeKindRect}
	s.SetRectW(2)
	s.SetRectH(5)
	same(sample.Area(s), 10)

	space := new([8]byte)
	p := (*sample.Packet)(unsafe.Pointer(space))
	p.SetVersion(4)
	p.SetWords(5)
	p.SetPorts(1, 443)
	p.SetRest(1, 7)
	same(sample.Describe(p), 45450)
	same(space[0], 0x45)
	random()
	fmt.Println("ok")
}
