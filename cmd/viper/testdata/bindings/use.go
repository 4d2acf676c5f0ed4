package main

import (
	"errors"
	"fmt"
	"syscall"

	"use/kit"
)

func same[T comparable](got, want T) {
	if got != want {
		panic(fmt.Sprint(got, " is not ", want))
	}
}

func must[T any](value T, err error) T {
	same(err, nil)
	return value
}

func main() {
	same(must(kit.TryGreet("é\x00", 2, ".")), "hello é\x00.hello é\x00.")
	same(must(kit.TryGreet("", 1, "")), "hello ")
	same(must(kit.TryShout(nil)), nil)
	quiet := "a"
	same(*must(kit.TryShout(&quiet)), "A")
	same(must(kit.TryMiddle(kit.Point{}, kit.Point{X: 2, Y: 4})), kit.Point{X: 1, Y: 2})
	values := []float64{1, 2}
	same(kit.TryScale(values, 2), nil)
	same(values[1], 4)

	_, err := kit.TryParse("")
	same(err.Error(), "Truncated: nothing to read")
	_, err = kit.TryFirstLine("no such file")
	var raised *kit.Error
	same(errors.As(err, &raised), true)
	same(raised.Errno, int(syscall.ENOENT))

	cart := must(kit.NewCart("mine", 3))
	again, isNew, err := cart.Add(5)
	same(again == cart && !isNew && err == nil, true)
	same(cart.SetName("yours"), nil)
	same(must(cart.Label("> ")), "> yours")
	same(must(cart.GetTotal()), 5)
	same(cart.Drop(), nil)
	same(kit.CountAlive(), 0)

	fmt.Println("one")
	kit.Say("two")
	fmt.Println("three")
	same(kit.TrySay("four"), nil)
	fmt.Println("five")
}
