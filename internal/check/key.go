package check

import (
	"math"

	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// key identifies a list of things, by which an instance, a helper or a result is found again. Two keys are equal
// only if their lists are. The zero key is the empty list's.
type key struct{ number int }

// keyTable numbers lists. Each is the list before it and one thing more, so a lookup takes a step for each.
type keyTable struct {
	interner types.Interner
	longer   map[keyStep]key
}

type keyStep struct {
	key
	last any
}

// keyOf returns the key of some types, lists, other keys and comparable values.
func (t *keyTable) keyOf(parts ...any) (k key) {
	for _, part := range parts {
		k = t.extend(k, part)
	}
	return k
}

func (t *keyTable) extend(k key, part any) key {
	switch list := part.(type) {
	case []types.Type:
		part = keyOfList(t, list)
	case []int:
		part = keyOfList(t, list)
	case []key:
		part = keyOfList(t, list)
	case types.Type:
		part = t.interner.Intern(list)
	}
	step := keyStep{k, part}
	longer, known := t.longer[step]
	if !known {
		longer = key{len(t.longer) + 1}
		t.longer[step] = longer
	}
	return longer
}

func keyOfList[T any](t *keyTable, list []T) (k key) {
	for _, item := range list {
		k = t.extend(k, item)
	}
	return k
}

// constantKey returns a key that two constants share only if they are equal.
func (c *context) constantKey(e typed.Expr) key {
	if t := c.typeIn(e); t != nil {
		return c.keyOf(t)
	}
	switch e := e.(type) {
	case *typed.Const:
		return c.keyOf(e.Int.String(), math.Float64bits(e.Float), e.Text)
	case *typed.Static:
		return c.constantKey(e.X)
	case *typed.Addr:
		return c.constantKey(e.X)
	case *typed.Convert:
		return c.constantKey(e.X)
	case *typed.FuncAddr:
		return c.keyOf(e.Func)
	case *typed.Bytes:
		return c.keyOf(string(e.Data))
	case *typed.Composite:
		items := make([]key, len(e.Items))
		for i, item := range e.Items {
			items[i] = c.keyOf(item.Field, item.Index, c.constantKey(item.Value))
		}
		return c.keyOf(items)
	}
	return c.keyOf(e)
}

func (c *context) constantKeys(list []typed.Expr) []key {
	keys := make([]key, len(list))
	for i, e := range list {
		keys[i] = c.constantKey(e)
	}
	return keys
}
