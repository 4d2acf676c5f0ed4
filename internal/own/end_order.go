package own

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// This file finds a __del__ that reads a field, an element or a global which has ended before it.

// endsBeforeReader reports whether the end of an object destroys one of its parts, and then runs the __del__ of
// another that reads it through a link. Fields end last first, and elements in an order of their container's.
func (f *function) endsBeforeReader(l *link, e *event) bool {
	endsBoth := e.runsDestructor() && l.at.isUnder(e.place) && l.to.isUnder(e.place)
	if !endsBoth || !f.reads(e.in, l.at) {
		return false
	}
	isAmongElements := !commonOwner(l.at, l.to.place).isSingle()
	return slices.ContainsFunc(f.effectsOf(e.in).reads, func(read *place) bool {
		if !read.isUnder(l.to.place) || read.isInline(l.to.place) && l.to.kind != elements {
			return false // the bytes of a part outlast its destructor
		}
		owner := commonOwner(l.at, read)
		reader, part := l.at.childToward(owner), read.childToward(owner)
		isOtherElement := isAmongElements && !read.isInline(l.to.place)
		isLaterField := reader != l.at && part.declared > reader.declared
		return isOtherElement || isLaterField
	})
}

// commonOwner returns the innermost place that two others of one object are under.
func commonOwner(p, q *place) *place {
	for !q.isUnder(p) {
		p = p.parent
	}
	return p
}

// childToward returns the child of an ancestor that p is under, or p if it is that ancestor.
func (p *place) childToward(ancestor *place) *place {
	for p != ancestor && p.parent != ancestor {
		p = p.parent
	}
	return p
}

// checkLastDestructors looks, in the code that ends the program, for a __del__ that uses a later global's storage.
func (f *function) checkLastDestructors() {
	if f.Func != f.Finish {
		return
	}
	objectAt := map[ir.Value]*ir.Object{}
	for _, o := range f.Objects {
		objectAt[o.Home] = o
	}
	f.graph.each(func(in *ir.Instr) {
		switch in.Op {
		case ir.OpExpire:
			f.checkLastDestructor(in, in.Aux.(*ir.Object).Span.Start)
		case ir.OpDrop:
			if o := objectAt[in.Args[0]]; o != nil {
				f.checkLastDestructor(in, o.Span.Start)
			}
		}
	})
}

// checkLastDestructor checks the instruction that destroys an object which the top level made at a position.
func (f *function) checkLastDestructor(in *ir.Instr, made source.Pos) {
	check := func(p *place) {
		g := p.root.global
		isLater := g != nil && g.Variable != "" && g.Pos > made && f.Files.File(g.Pos) == f.Files.File(made)
		if isLater && p.hasStep(p.base, elements, within) && f.Lifecycle(objectIn(g)).Drops {
			f.reportEndedFirst(made, "the global "+g.Variable)
		}
	}
	for _, p := range f.effectsOf(in).reads {
		check(p)
	}
	for _, e := range f.effectsOf(in).events {
		check(e.place)
	}
}
