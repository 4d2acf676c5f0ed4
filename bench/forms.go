package main

import (
	"fmt"
	"math"
	"strconv"
)

// formTimes prints the table of forms, and compares the generator with its loop written by hand.
func (b *bench) formTimes() error {
	if _, err := b.runTable(formGroup); err != nil {
		return err
	}
	return b.compareWithHand(formGroup.workloads[1])
}

func (b *bench) compareWithHand(w workload) error {
	sources := []string{"main.vp", "hand.vp"}
	for _, name := range sources {
		if err := runAll(command{b.viper, "build", "--release", b.source(w.name, name), "-o", b.path(name + ".exe")}); err != nil {
			return err
		}
	}
	best := []float64{math.Inf(1), math.Inf(1)}
	for range b.runs {
		for i, name := range sources {
			seconds, err := command{b.path(name + ".exe"), strconv.Itoa(w.size)}.expect(w.name + " " + w.checksum)
			if err != nil {
				return err
			}
			best[i] = min(best[i], seconds)
		}
	}
	fmt.Printf("\n`%s` takes %.2f of the time of the same loop written by hand.\n", w.name, best[0]/best[1])
	return nil
}
