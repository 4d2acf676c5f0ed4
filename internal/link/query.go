package link

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/types"
)

// Each query meets each live type under its root exactly once: when the later of the two is found.

// typeID records a use of a type's number.
func (w *World) typeID(t types.Type, isLive bool) {
	index := w.types.Index(t)
	for len(w.state) <= index {
		w.state = append(w.state, unseen)
	}
	if !isLive || w.state[index] == live {
		w.state[index] = max(w.state[index], named)
		return
	}
	w.state[index] = live
	w.live = append(w.live, index)

	join := func(root *types.Record) {
		w.members[root] = append(w.members[root], index)
		if known := w.rooted[root]; len(known) > 0 {
			w.later(func() {
				for _, q := range known {
					w.ask(q, index)
				}
			})
		}
	}
	join(nil)
	if class, ok := t.(*types.Record); ok {
		join(class)
		for _, base := range class.MRO {
			if base != class {
				join(base)
			}
		}
	}
}

// query records that an instruction with the given operation asks a question.
func (w *World) query(question *ir.Query, op ir.Op) *query {
	q := w.queries[question]
	if q == nil {
		q = &query{Query: question, byType: map[int]ir.Value{}, targeted: map[*ir.Func]bool{}}
		w.queries[question] = q
		w.rooted[q.Root] = append(w.rooted[q.Root], q)
		known := w.members[q.Root]
		w.later(func() {
			for _, index := range known {
				w.ask(q, index)
			}
		})
	}
	if op == ir.OpLookup && !q.lookedUp || op == ir.OpDispatch && !q.dispatched {
		q.lookedUp = q.lookedUp || op == ir.OpLookup
		q.dispatched = q.dispatched || op == ir.OpDispatch
		for _, a := range q.answers {
			w.use(q, a.value)
		}
	}
	return q
}

func (w *World) ask(q *query, index int) {
	var value ir.Value
	if e := w.earlier; e != nil && e.queries[q.Query] != nil && index < len(e.state) && e.state[index] == live {
		value = e.queries[q.Query].byType[index]
	} else {
		value = q.Answer(w.types.At(index))
	}
	if value != nil {
		q.byType[index] = value
		q.answers = append(q.answers, answer{index, value})
		w.use(q, value)
	}
}

// use makes an answer reachable in the ways that the query is used.
func (w *World) use(q *query, value ir.Value) {
	if q.lookedUp {
		w.value(value)
	}
	if !q.dispatched {
		return
	}
	if target := value.(*ir.Func); !q.targeted[target] {
		q.targeted[target] = true
		q.targets = append(q.targets, target)
		w.ifRaises(&w.function(target).raiser, func() { w.raise(&q.raiser) })
	}
}
