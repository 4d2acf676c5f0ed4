package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

func parseText(text string) (*File, *source.Set, *diag.List) {
	files, diagnostics := &source.Set{}, &diag.List{}
	return Parse(files.Add("test.vp", text), diagnostics), files, diagnostics
}

// dump writes a tree as Type(fields), without positions and empty fields. A flag that is set shows as its name.
func dump(node any) string {
	switch n := node.(type) {
	case *Name:
		return n.ID
	case *IntLit:
		return n.Value.String()
	case *StringLit:
		return map[bool]string{true: "b"}[n.Bytes] + fmt.Sprintf("%q", n.Value)
	case *ExprStmt:
		return dump(n.X)
	case byte:
		return "!" + string(n)
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch {
			case field.Anonymous || value.IsZero() || field.Type == reflect.TypeFor[source.Pos]():
			case value.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, dump(value.Interface()))
			}
		}
		return v.Type().Name() + "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(node)
}

// dumpFile writes the statements of a file.
func dumpFile(f *File) string {
	text := dump(f.Body)
	return text[1 : len(text)-1]
}
