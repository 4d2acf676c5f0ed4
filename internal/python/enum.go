package python

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/syntax"
)

// This file rewrites a class that derives from Enum, IntEnum or StrEnum.

func (r *respeller) isEnumBase(base syntax.Expr) bool {
	return slices.Contains([]string{"Enum", "IntEnum", "StrEnum"}, r.meaning(base))
}

func (r *respeller) enum(d *syntax.TypeDecl) {
	d.Keyword = "enum"
	d.Traits = []string{Member, Opaque}
	for _, base := range d.Bases {
		switch word := r.meaning(base); {
		case word == "IntEnum":
			d.Traits = []string{Member, integer}
		case word == "StrEnum":
			d.Traits = []string{Member, bare, Text, Opaque}
		case r.isBuiltin(base, "str"):
			d.Traits = []string{Member, Text, Opaque}
		case word != "Enum":
			r.errorf(base, "an Enum has no other base").Hint("for members that are numbers, derive from IntEnum")
		}
	}
	d.Bases = nil
	for i, s := range d.Body {
		d.Body[i] = r.enumStatement(d, s)
	}
}

func (r *respeller) enumStatement(d *syntax.TypeDecl, s syntax.Stmt) syntax.Stmt {
	switch s := s.(type) {
	case *syntax.FuncDecl:
		r.refuseHook(s.Name)
	case *syntax.AnnAssign:
		if s.Value == nil {
			r.errorf(s, "an Enum has no fields, and a member needs a value")
			return &syntax.BadStmt{StmtNode: s.StmtNode}
		}
		return r.member(d, &syntax.Assign{StmtNode: s.StmtNode, Targets: []syntax.Expr{s.Target}, Value: s.Value})
	case *syntax.Assign:
		return r.member(d, s)
	}
	return s
}

// refuseHook reports a name such as _missing_, with which a Python program changes how its enum works.
func (r *respeller) refuseHook(name *syntax.Name) (isHook bool) {
	id := name.ID
	isHook = len(id) > 2 && id == "_"+strings.Trim(id, "_")+"_"
	if isHook {
		r.errorf(name, "Viper's enums do not support %s", id)
	}
	return isHook
}

func (r *respeller) member(d *syntax.TypeDecl, s *syntax.Assign) syntax.Stmt {
	call, isCall := syntax.Unparen(s.Value).(*syntax.Call)
	isAuto := isCall && r.meaning(call.Fun) == "auto"
	name, isName := s.Targets[0].(*syntax.Name)
	switch {
	case !isName: // the checker reports it
		return s
	case r.refuseHook(name):
	case strings.HasPrefix(name.ID, "__"):
		r.errorf(name, "%s would not be a member in Python, and an Enum holds only members and methods", name.ID).Hint("move it to the top level")
	case is[*syntax.StringLit](s.Value) && slices.Contains(d.Traits, integer):
		r.errorf(s.Value, "the values of an IntEnum are integers")
	case !isAuto:
		return s
	case len(call.Args) > 0 || len(s.Targets) > 1:
		r.errorf(s, "auto() takes no arguments, and gives a value to one name")
	case slices.Contains(d.Traits, bare):
		s.Value = &syntax.StringLit{ExprNode: name.ExprNode, Value: strings.ToLower(name.ID)}
		return s
	case slices.Contains(d.Traits, Text):
		r.errorf(call, "auto() gives text only in a StrEnum")
	default:
		return &syntax.ExprStmt{StmtNode: s.StmtNode, X: name}
	}
	return &syntax.BadStmt{StmtNode: s.StmtNode}
}
