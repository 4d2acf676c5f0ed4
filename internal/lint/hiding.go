package lint

import (
	"slices"

	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// Hiding warns of a member that does not override its namesake in a base, if the base's methods use that.
// It reports whether they do.
func (l Linter) Hiding(member *syntax.Name, base types.Type, methods []*syntax.FuncDecl) bool {
	isUsed := slices.ContainsFunc(methods, func(m *syntax.FuncDecl) bool { return usesMember(m, member.ID) })
	if isUsed {
		l.differs(member.Span, "the methods of %s keep using their own %s, where Python's would use this one", base, member.ID).
			Hint("make it a method of a virtual class")
	}
	return isUsed
}

// usesMember reports whether a method names a member of its first parameter.
func usesMember(method *syntax.FuncDecl, name string) (found bool) {
	if len(method.Params) == 0 || method.Params[0].Name == nil {
		return false
	}
	inspect(method.Body, func(n syntax.Node) {
		attr, ok := n.(*syntax.Attr)
		found = found || ok && attr.Name.ID == name && isName(attr.X, method.Params[0].Name.ID)
	})
	return found
}
