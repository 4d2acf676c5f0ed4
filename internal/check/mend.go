package check

import (
	"github.com/viper/viper/internal/diag"
)

func (k *Checker) mendVirtual(d *diag.Diagnostic, decl *typeDecl) {}
