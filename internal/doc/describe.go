package doc

import (
	"github.com/viper/viper/internal/load"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

// Describer answers questions about single names, and reads only the modules that those lead to.
type Describer struct{ index *Index }

// NewDescriber returns a describer whose loader reads into files. With a nil loader it knows only the library.
func NewDescriber(files *source.Set, loader *load.Loader) *Describer {
	return &Describer{newIndex(files, loader)}
}

// Describe says what a name, or a dotted one, means at the top level of a module. With a nil module it must be built in.
// The entry has no members and no parent, and is nil for an unknown name.
func (d *Describer) Describe(in *load.Module, name syntax.Expr) *Entry {
	x := d.index
	f := x.prelude
	if in != nil {
		f = x.file(in)
	}
	m := x.meaningOf(name, &site{scope: f.top})
	if m.module != nil {
		return &Entry{Name: m.module.Name, Kind: Module, Forms: []*Form{x.moduleForm(m.module)}}
	}
	first := m.first()
	if first == nil {
		return nil
	}
	return &Entry{Name: first.name.ID, Kind: x.kindOf(first), Forms: x.forms(m.declarations, first.name.ID, false)}
}
