package check

import (
	"math/big"
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file decides whether nested patterns cover every value. A nil pattern is a wildcard.

// coverage is one such question, which gives up rather than take exponential time.
type coverage struct {
	*context
	steps int
}

const maxCoverageSteps = 100_000

// covers reports whether the unguarded cases of a match cover a type; for a renum, only one variant of it if that is given.
func (c *context) covers(s *syntax.Match, t types.Type, v *types.Variant) bool {
	var rows [][]syntax.Expr
	for _, arm := range s.Cases {
		if arm.Guard == nil {
			rows = append(rows, []syntax.Expr{arm.Pattern})
		}
	}
	question := &coverage{context: c}
	if v != nil {
		return question.coversVariant(question.expanded(rows), v, nil)
	}
	return question.all(rows, []types.Type{t})
}

// expanded returns rows whose first pattern is a wildcard or names one constructor.
func (c *coverage) expanded(rows [][]syntax.Expr) [][]syntax.Expr {
	var list [][]syntax.Expr
	for _, row := range rows {
		with := func(x syntax.Expr) [][]syntax.Expr { return [][]syntax.Expr{append([]syntax.Expr{x}, row[1:]...)} }
		switch x := syntax.Unparen(row[0]).(type) {
		case *syntax.AsPattern:
			list = append(list, c.expanded(with(x.X))...)
		case *syntax.Binary:
			if x.Op == "|" {
				list = append(list, c.expanded(append(with(x.X), with(x.Y)...))...)
			}
		case *syntax.Name:
			if _, isDefine := c.lookup(x.ID).(*lazy); !isDefine {
				list = append(list, with(nil)...)
			}
		default:
			list = append(list, with(x)...)
		}
	}
	return list
}

// specialised keeps the rows whose first pattern may be one constructor, with its n parts in place of it.
func specialised(rows [][]syntax.Expr, n int, parts func(syntax.Expr) ([]syntax.Expr, bool)) [][]syntax.Expr {
	var list [][]syntax.Expr
	for _, row := range rows {
		if row[0] == nil {
			list = append(list, append(make([]syntax.Expr, n), row[1:]...))
		} else if inner, ok := parts(row[0]); ok && len(inner) == n {
			list = append(list, slices.Concat(inner, row[1:]))
		}
	}
	return list
}

func (c *coverage) all(rows [][]syntax.Expr, columns []types.Type) bool {
	if c.steps += len(rows) + 1; len(rows) == 0 || len(columns) == 0 || c.steps > maxCoverageSteps {
		return len(rows) > 0 && len(columns) == 0
	}
	rows = c.expanded(rows)
	t, rest := objectType(columns[0]), columns[1:]
	hasValue := func(value *big.Int) bool {
		return c.all(specialised(rows, 0, func(x syntax.Expr) ([]syntax.Expr, bool) {
			k, ok := constInt(c.peek(x))
			return nil, ok && value != nil && k.Cmp(value) == 0
		}), rest)
	}
	enum, _ := t.(*types.Enum)
	switch r := recordOf(t); {
	case !slices.ContainsFunc(rows, func(row []syntax.Expr) bool { return row[0] != nil }):
	case r != nil && r.Kind == types.Tuple:
		return c.all(specialised(rows, len(r.Args), sequenceItems), slices.Concat(r.Args, rest))
	case r != nil && r.Kind == types.Renum:
		return !slices.ContainsFunc(r.Variants, func(v *types.Variant) bool { return !c.coversVariant(rows, v, rest) })
	case enum != nil:
		return !slices.ContainsFunc(enum.Members, func(m types.EnumMember) bool { return !hasValue(m.Value) })
	case t == types.Bool:
		return hasValue(zero) && hasValue(one)
	}
	return hasValue(nil)
}

func (c *coverage) coversVariant(rows [][]syntax.Expr, v *types.Variant, rest []types.Type) bool {
	fields := v.Payload.Fields
	var columns []types.Type
	for _, f := range fields {
		columns = append(columns, f.Type)
	}
	return c.all(specialised(rows, len(fields), func(x syntax.Expr) ([]syntax.Expr, bool) {
		var args []syntax.Arg
		if call, ok := x.(*syntax.Call); ok {
			x, args = call.Fun, call.Args
		}
		parts := make([]syntax.Expr, len(fields))
		for i, arg := range args {
			if arg.Name != nil {
				i = slices.IndexFunc(fields, func(f *types.Field) bool { return f.Name == arg.Name.ID })
			}
			if i < 0 || i >= len(parts) {
				return nil, false
			}
			parts[i] = arg.Value
		}
		attr, ok := x.(*syntax.Attr)
		return parts, ok && attr.Name.ID == v.Name
	}), append(columns, rest...))
}
