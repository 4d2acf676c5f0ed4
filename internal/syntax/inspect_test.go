package syntax

import (
	"reflect"
	"testing"
)

// reachable finds every expression and statement below v by reflection, except the names that Inspect passes over.
func reachable(v reflect.Value, found map[Node]bool) {
	switch v.Kind() {
	case reflect.Interface:
		reachable(v.Elem(), found)
	case reflect.Pointer:
		switch n := v.Interface().(type) {
		case Expr, Stmt:
			found[n.(Node)] = !v.IsNil()
		}
		reachable(v.Elem(), found)
	case reflect.Slice:
		for i := range v.Len() {
			reachable(v.Index(i), found)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			if field.IsExported() && name != "Attr.Name" && name != "Arg.Name" && name != "New.Words" && field.Name != "Prefixes" {
				reachable(value, found)
			}
		}
	}
}

func TestInspectVisitsEverythingInOrder(t *testing.T) {
	tree, files, _ := parseText(readTour(t))
	missing := map[Node]bool{}
	reachable(reflect.ValueOf(tree.Body), missing)
	last := tree.Range()
	Inspect(tree, func(n Node) bool {
		if name, ok := n.(*Name); ok {
			if name.Start < last.Start || files.Text(name.Span) != name.ID {
				t.Errorf("%s is visited at %v, after %v", name.ID, name.Span, last)
			}
			last = name.Span
		}
		delete(missing, n)
		return true
	})
	for n, real := range missing {
		if real {
			t.Errorf("%s is not visited", dump(n))
		}
	}
}
