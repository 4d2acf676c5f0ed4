package driver

import (
	"context"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/ospath"
	"github.com/viper/viper/internal/source"
)

// CheckAll checks each program whose root no earlier one has imported. It gives their diagnostics as one list, in
// which a mistake in a module that they share appears once. The set holds every one of the user's modules.
func (d *Driver) CheckAll(ctx context.Context, programs []frontend.Options) (*source.Set, *diag.List, error) {
	all := merger{files: &source.Set{}, list: &diag.List{}, known: map[fileKey]*source.File{}}
	checked := map[string]bool{}
	for _, o := range programs {
		if checked[ospath.Real(o.Root)] {
			continue
		}
		result, err := d.Compile(ctx, o)
		if err != nil {
			return nil, nil, err
		}
		for _, path := range result.Inputs {
			checked[ospath.Real(path)] = true
		}
		for _, f := range result.Files.Files {
			if !f.Library { // Inputs lacks the modules that came from the overlay
				checked[ospath.Real(f.Name)] = true
				all.file(f)
			}
		}
		all.add(result)
	}
	all.list.Sort(all.files)
	return all.files, all.list, nil
}

// merger moves the diagnostics of several compilations to one set of files.
type merger struct {
	files *source.Set
	list  *diag.List
	known map[fileKey]*source.File
}

// fileKey has the text, since a file may be saved between two compilations.
type fileKey struct{ path, text string }

func (m *merger) add(result *frontend.Result) {
	moved := map[*source.File]*source.File{}
	move := func(span *source.Span) {
		from := result.Files.File(span.Start)
		if from == nil {
			return
		}
		if moved[from] == nil {
			moved[from] = m.file(from)
		}
		shift := moved[from].Base - from.Base
		*span = source.Span{Start: span.Start + shift, End: span.End + shift}
	}
	for _, d := range result.Diagnostics.Items {
		move(&d.Span)
		for i := range d.Notes {
			move(&d.Notes[i].Span)
		}
		if d.Fix != nil {
			move(&d.Fix.Span)
		}
		for _, mend := range d.Mends {
			move(&mend.Span)
		}
		m.list.Items = append(m.list.Items, d)
	}
}

func (m *merger) file(from *source.File) *source.File {
	key := fileKey{ospath.Real(from.Name), from.Text}
	if m.known[key] == nil {
		m.known[key] = m.files.Add(from.Name, from.Text)
		m.known[key].Library, m.known[key].Package, m.known[key].Fetched = from.Library, from.Package, from.Fetched
	}
	return m.known[key]
}
