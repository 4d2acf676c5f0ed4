package check

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/types"
)

// This file reads @role, with which the library says what a class or a function means to the compiler.

// declaredRole returns the argument of the @role among some decorators, or "".
func declaredRole(decorators []syntax.Expr) (role string, at syntax.Expr) {
	for _, x := range decorators {
		if name, args := decoratorName(x); name == "role" {
			if word, ok := firstArgument(args).(*syntax.Name); ok {
				return word.ID, x
			}
			return "?", x
		}
	}
	return "", nil
}

func firstArgument(args []syntax.Expr) syntax.Expr {
	if len(args) != 1 {
		return nil
	}
	return args[0]
}

// roleIn returns the role that some decorators declare, after reporting one that is not among the known.
func roleIn[R ~string](c *context, decorators []syntax.Expr, known []R) R {
	role, at := declaredRole(decorators)
	if role == "" || slices.Contains(known, R(role)) {
		return R(role)
	}
	c.errorf("attribute", at.Range(), "this is not a role that applies here").Hint("the choices are %v", known)
	return ""
}

// The roles that the user's own containers and allocators may declare. The others have more duties than a mark can show.
var (
	usersClassRoles = []types.Role{types.Arena}
	usersFuncRoles  = []ir.FuncRole{ir.RoleReset, ir.RoleEmpty, ir.RoleUnsafe}
)

func (c *context) declareRecordRole(r *types.Record, d *typeDecl) {
	r.Role = roleIn(c, d.syntax.Decorators, pick(r.Library, types.Roles, usersClassRoles))
	r.Owner = slices.Contains([]types.Role{types.Text, types.List, types.Store, types.Arena, types.Thread}, r.Role)
}

func (c *context) declareFuncRole(f *function) {
	d := f.decl
	f.Role = roleIn(c, d.syntax.Decorators, pick(f.Library, ir.DeclaredRoles, usersFuncRoles))
	switch {
	case f.Role != "":
	case d == c.main():
		f.Role = ir.RoleMain
	case types.IsText(f.self) && types.IsClass(f.result):
		f.Role = ir.RoleFresh // text is a value, so its methods never return a part of it
	}
}
