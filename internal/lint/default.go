package lint

import (
	"slices"

	"github.com/viper/viper/internal/resolve"
	"github.com/viper/viper/internal/syntax"
)

// ChangingDefault warns of a default that calls one of the user's functions, or reads a global that is assigned again.
func (l Linter) ChangingDefault(x syntax.Expr) {
	l.differs(x.Range(), "this default is evaluated at each call, where Python evaluates it once")
}

// ContainerDefault warns of a default container that the function changes, which Python would share between calls.
func (l Linter) ContainerDefault(p *syntax.Param, body []syntax.Stmt) {
	isChanged := false
	inspect(body, func(n syntax.Node) { isChanged = isChanged || changes(n, p.Name.ID) })
	if isChanged {
		l.differs(p.Default.Range(), "each call gets a new default here, where Python's calls share one")
	}
}

var changingMethods = []string{"append", "add", "extend", "insert", "update", "setdefault", "clear"}

// changes reports whether a node plainly changes the container that a name refers to.
func changes(n syntax.Node, name string) bool {
	switch n := n.(type) {
	case *syntax.Attr:
		return isName(n.X, name) && slices.Contains(changingMethods, n.Name.ID)
	case syntax.Stmt:
		return slices.ContainsFunc(resolve.Targets(n), func(target syntax.Expr) bool {
			element, ok := target.(*syntax.Index)
			return ok && isName(element.X, name)
		})
	}
	return false
}
