package doc

import (
	"fmt"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/layoutview"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Layouts finds the types that entries declare, laid out. That takes the checker, which it runs once for each module.
type Layouts struct {
	Target *target.Target
	// Check checks the module at a path, as the root of a program.
	Check func(path string) (*frontend.Result, error)
	// Warnings names each module whose errors have left it without layouts.
	Warnings []string

	checked map[*file]map[int]types.Type // by the offset of the type's name in its file
}

// Of returns the layout of an entry, or nil if it has none to show. The library's layouts are its own affair.
func (l *Layouts) Of(e *Entry) (*layoutview.Public, error) {
	if e.SameAs != nil {
		return nil, nil
	}
	for _, d := range e.sites { // of the arms of a cif, the checker takes one
		f := d.scope.file
		t, isType := d.node.(*syntax.TypeDecl)
		hasLayout := isType && t.TypeParams == nil && e.Kind != Interface
		if !hasLayout || f.Library || d.scope.owner != nil {
			continue
		}
		declared, err := l.typesOf(f)
		if err != nil {
			return nil, err
		}
		if found := declared[int(d.name.Start-f.File.Source.Base)]; found != nil {
			return layoutview.NewPublic(l.Target, found)
		}
	}
	return nil, nil
}

func (l *Layouts) typesOf(f *file) (map[int]types.Type, error) {
	if declared, known := l.checked[f]; known {
		return declared, nil
	}
	result, err := l.Check(f.Path)
	if err != nil {
		return nil, err
	}
	if l.checked == nil {
		l.checked = map[*file]map[int]types.Type{}
	}
	declared := map[int]types.Type{}
	l.checked[f] = declared
	if result.Diagnostics.HasErrors() {
		l.warn(f, result)
		return declared, nil
	}
	root := result.Files.Files[0]
	for _, t := range result.Types {
		if at := declaredAt(t); result.Files.File(at.Start) == root {
			declared[int(at.Start-root.Base)] = t
		}
	}
	return declared, nil
}

// declaredAt returns the name in the declaration of a type, or nothing for one that has no layout.
func declaredAt(t types.Type) source.Span {
	switch t := t.(type) {
	case *types.Enum:
		return t.Span
	case *types.Record:
		if t.Placed && !t.Opaque {
			return t.Span
		}
	}
	return source.Span{}
}

func (l *Layouts) warn(f *file, result *frontend.Result) {
	for _, d := range result.Diagnostics.Items {
		if d.Severity != diag.Error {
			continue
		}
		cause := d.Message
		if at := result.Files.Position(d.Span.Start); at.File != nil {
			cause = at.String() + ": " + cause
		}
		l.Warnings = append(l.Warnings, Printable(fmt.Sprintf("the layouts of %s are left out, since it has errors: %s", f.File.Source.Name, cause)))
		return
	}
}
