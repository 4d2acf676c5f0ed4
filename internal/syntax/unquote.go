package syntax

import (
	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/source"
)

// Unquote parses a quoted type, or returns nil. Its nodes have the positions of the text between the quotes.
func Unquote(x *StringLit) Expr {
	var faults diag.List
	file := &source.File{Text: "_:" + x.Value, Base: max(x.Start-1, 1)}
	body := Parse(file, &faults).Body
	if len(body) != 1 || faults.HasErrors() {
		return nil
	}
	if s, ok := body[0].(*AnnAssign); ok && s.Value == nil {
		return s.Type
	}
	return nil
}
