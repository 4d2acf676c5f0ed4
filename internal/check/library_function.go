package check

// This file lets the library give its functions what Python's have.

// functionAttribute returns what f.name means for a function of the library: the function f__name beside it, or nil.
func functionAttribute(f *funcDecl, name string) *funcDecl {
	if !f.scope.module.Library || f.owner != nil {
		return nil
	}
	attribute, _ := f.scope.module.scope.names[f.name()+"__"+name].(*funcDecl)
	return attribute
}
