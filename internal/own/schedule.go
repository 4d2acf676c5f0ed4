package own

import (
	"slices"
	"sync"

	"github.com/viper/viper/internal/parallel"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file decides when each function is analysed, so that every core is used and the results do not depend on it.
//
// Functions are put in waves, each of which calls only earlier ones, except round a cycle. Those of one wave are analysed
// in company, during which none changes anything that another can see. Their summaries are passed on afterwards, in order.
// The few that must change more, say by tracking a holder, stop at that point, and are then analysed in solitude.

// maxCompany is how many functions have all their facts in memory at once.
const maxCompany = 256

func inWaves(funcs []*function) (waves [][]*function) {
	funcs = slices.Clone(funcs)
	slices.SortStableFunc(funcs, func(f, g *function) int { return f.wave - g.wave })
	for start, i := 0, 1; i <= len(funcs); i++ {
		if i == len(funcs) || funcs[i].wave != funcs[start].wave || i-start == maxCompany {
			waves, start = append(waves, funcs[start:i]), i
		}
	}
	return waves
}

// settle analyses functions until none is dirty. Each half of the waves settles before the next is looked at: a long
// caller then waits for a cycle among its callees, and does not run once for each round of it.
func (a *Analysis) settle(waves [][]*function) {
	isDirty := func(f *function) bool { return f.dirty }
	for slices.ContainsFunc(waves, func(wave []*function) bool { return slices.ContainsFunc(wave, isDirty) }) {
		if len(waves) == 1 {
			a.analyseWave(waves[0])
			continue
		}
		a.settle(waves[:len(waves)/2])
		a.settle(waves[len(waves)/2:])
	}
}

func (a *Analysis) analyseWave(wave []*function) {
	var company []*function
	for _, f := range wave {
		f.inCompany = f.dirty && !f.needsSolitude
		if f.inCompany {
			company, f.dirty = append(company, f), false
		}
	}
	a.each(company, (*function).analyseInCompany)
	for _, f := range wave {
		isAnalysed := f.inCompany && !f.needsSolitude
		f.inCompany = false
		if !isAnalysed && f.dirty {
			f.dirty, isAnalysed = false, true
			f.analyse()
		}
		if isAnalysed {
			f.conclude()
		}
	}
}

// each does some work that changes nothing which other functions see.
func (a *Analysis) each(funcs []*function, do func(*function)) {
	if a.isWhole() {
		parallel.Each(funcs, do)
		return
	}
	for _, f := range funcs { // compile-time code is analysed while the checker is at work
		do(f)
	}
}

// interrupted is the panic that stops a pass.
type interrupted struct{}

func (f *function) analyseInCompany() {
	defer func() {
		if f.needsSolitude {
			_ = recover() // it is interrupted
		}
	}()
	f.analyse()
}

// beAlone must come before any change to what other functions see. In company, it does not return.
func (f *function) beAlone() {
	if f.inCompany {
		f.needsSolitude, f.dirty = true, true
		panic(interrupted{})
	}
}

// Lifecycle asks the checker, which can answer only one question at a time.
func (a *Analysis) Lifecycle(t types.Type) typed.Lifecycle {
	if !a.isWhole() {
		return a.Config.Lifecycle(t) // the answer may not be final
	}
	return a.lifecycles.get(t, func() typed.Lifecycle {
		a.asking.Lock()
		defer a.asking.Unlock()
		return a.Config.Lifecycle(t)
	})
}

// memo remembers the results of a function. Those who ask at once all get the same one.
type memo[K comparable, V any] struct{ known sync.Map }

func (m *memo[K, V]) get(key K, find func() V) V {
	value, isKnown := m.known.Load(key)
	if !isKnown {
		value, _ = m.known.LoadOrStore(key, find())
	}
	return value.(V)
}
