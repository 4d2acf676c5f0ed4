package own

import (
	"fmt"
	"math/rand"
	"testing"
)

var (
	toElements = step{kind: elements}
	toPointee  = step{kind: pointee}
)

func toField(name string) step { return step{kind: field, name: name} }

func follow(p *place, steps ...step) *place {
	for _, s := range steps {
		p = p.then(s)
	}
	return p
}

func TestPlacesAreInterned(t *testing.T) {
	root := newRoot(&place{origin: fromSlot})
	first := follow(root, toField("items"), toElements)
	if again := follow(root, toField("items"), toElements); again != first {
		t.Error("one path gave two places")
	}
	if other := follow(root, toField("names"), toElements); other.mayBe(first) {
		t.Error("the elements of two fields may be one place")
	}
}

func TestOwnershipStopsAtPointers(t *testing.T) {
	root := newRoot(&place{origin: fromSlot})
	member := follow(root, toField("items"))
	element := follow(member, toElements)
	target := follow(root, toField("next"), toPointee)
	if !member.isInline(root) || !member.isSingle() {
		t.Error("a field is one piece of its object")
	}
	if !element.isUnder(root) || element.isInline(root) || element.isSingle() {
		t.Error("an element is owned, but lies elsewhere and is one of many")
	}
	if target.mayBeUnder(root) {
		t.Error("a pointer owns its target")
	}
}

func TestRecursivePathsEnd(t *testing.T) {
	for name, steps := range map[string][]step{
		"tree": {toField("children"), toElements},
		"list": {toField("next"), toPointee},
	} {
		p := newRoot(&place{origin: fromParam})
		for range 4 {
			p = follow(p, steps...)
		}
		if !p.isVague() || follow(p, steps...) != p {
			t.Errorf("the way down a %s does not reach a fixed point", name)
		}
	}
}

// A summary may widen any place, so the wider one must answer "may" wherever the exact one does.
func TestWideningLosesNoOverlap(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	choices := []step{toField("a"), toField("b"), toElements, toPointee}
	root := newRoot(&place{origin: fromParam})
	walk := func(p *place) *place {
		for range random.Intn(6) {
			p = p.then(choices[random.Intn(len(choices))])
		}
		return p
	}
	for round := range 5000 {
		outer := walk(root)
		inner := walk(outer)
		if !inner.mayBeUnder(outer) {
			continue
		}
		if !inner.widened().mayBeUnder(outer) || !inner.mayBeUnder(outer.widened()) {
			t.Fatalf("round %d: widening separated a place from its owner", round)
		}
	}
}

func TestReferenceSetsAreBounded(t *testing.T) {
	a := New(Config{})
	var set refs
	var added []*place
	for i := range 4 * maxRefs {
		p := follow(a.common.param(i), toField(fmt.Sprint("f", i)))
		a.addRef(&set, ref{place: p})
		added = append(added, p)
	}
	if len(set) > maxRefs+1 || !set.hasWild() {
		t.Fatalf("a set grew to %d references, or never became wild", len(set))
	}
	for _, p := range added[:maxRefs] {
		if set.index(p) < 0 && set.index(p.widened()) < 0 {
			t.Errorf("parameter %d was lost", p.root.index)
		}
	}
}

func TestAddingToASetSparesItsCopies(t *testing.T) {
	a := New(Config{})
	original := refs{{a.common.param(0), doubtful}}
	shared := original
	if !a.addRef(&shared, ref{a.common.param(0), older}) {
		t.Fatal("new marks changed nothing")
	}
	if shared[0].marks != older {
		t.Errorf("a reference that arrives once without doubt has the marks %b", shared[0].marks)
	}
	if original[0].marks != doubtful {
		t.Error("the original changed")
	}
}
