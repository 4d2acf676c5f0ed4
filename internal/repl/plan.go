package repl

import (
	"context"
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file decides whether an assignment changes a variable, as in a program, or starts another of the same name.

// plan says what a statement does with the variables that it assigns and that exist already.
type plan struct {
	renewed []string // these start anew, and so may take another type
	endsOld bool     // and the variables that they leave are deleted, if no code can see them
	// bindsFirst lets the functions that an assignment's value calls use its targets, which are new.
	bindsFirst bool
}

// plans returns the ways in which a statement may treat the variables that exist, the best first.
func (s *session) plans(ctx context.Context, st statement, r *resolved) ([]plan, error) {
	reassigned := s.scope.reassigned(r)
	for _, site := range r.sites {
		if _, isRead := site.Node.(*syntax.AugAssign); isRead {
			reassigned = slices.DeleteFunc(reassigned, func(name string) bool { return name == site.Name.ID })
		}
	}
	isAwaited := func(target *syntax.Name) bool { return s.scope.isUsed(target.ID) }
	if len(reassigned) == 0 && slices.ContainsFunc(r.targets, isAwaited) {
		return []plan{{}, {bindsFirst: true}}, nil
	}
	if len(reassigned) == 0 {
		return []plan{{}}, nil
	}
	if r.targets != nil {
		return s.plansOfAssignment(ctx, st, r, reassigned)
	}
	t, err := s.try(ctx, st, plan{})
	if err != nil {
		return nil, err
	}
	// For a loop's target of another type the checker starts a variable by itself, but functions would not see that one.
	restarted := slices.DeleteFunc(slices.Clone(reassigned), func(name string) bool {
		return len(t.script.typesOf(s.scope.names[name].symbol)) < 2
	})
	if t.isSound() {
		return append(renewing(restarted), plan{}), nil
	}
	return slices.Concat([]plan{{}}, renewing(reassigned)), nil
}

// plansOfAssignment compares the type that each target would have as a new variable with the one that it has.
func (s *session) plansOfAssignment(ctx context.Context, st statement, r *resolved, reassigned []string) ([]plan, error) {
	t, err := s.try(ctx, st, plan{renewed: reassigned})
	if err != nil || !t.isSound() {
		return []plan{{}}, err
	}
	_, isAnnotated := r.node.(*syntax.AnnAssign)
	var differing, retyped []string
	for _, name := range reassigned {
		before, after := t.script.typesOf(s.scope.names[name].symbol), t.script.typesOf(t.names[name].symbol)
		if slices.EqualFunc(before, after, types.Identical) {
			continue
		}
		differing = append(differing, name)
		keepsType := s.scope.names[name].isAnnotated || s.scope.isUsed(name) || slices.EqualFunc(before, after, isWiderNumber)
		if isAnnotated || !keepsType {
			retyped = append(retyped, name)
		}
	}
	best := renewing(retyped)
	if best == nil {
		best = []plan{{}}
	}
	return slices.Concat(best, renewing(differing), renewing(reassigned)), nil
}

func renewing(names []string) []plan {
	if len(names) == 0 {
		return nil
	}
	return []plan{{renewed: names, endsOld: true}, {renewed: names}}
}

// isWiderNumber reports whether a variable would lose range or fractions by taking the type of its new value.
func isWiderNumber(variable, value types.Type) bool {
	have, isBasic := variable.(types.Basic)
	given, isAlsoBasic := value.(types.Basic)
	if !isBasic || !isAlsoBasic || !types.IsNumber(have) || !types.IsNumber(given) || given == types.Char {
		return false
	}
	if types.IsFloat(have) != types.IsFloat(given) {
		return types.IsFloat(have)
	}
	return have.Bits() > given.Bits() && types.IsSigned(have) == types.IsSigned(given)
}
