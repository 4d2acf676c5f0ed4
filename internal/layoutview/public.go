package layoutview

import (
	"strings"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Public is a layout for documentation. Its private fields take their room, and show neither name nor type.
type Public struct {
	target *target.Target
	view   view
}

// NewPublic describes a record or an enum.
func NewPublic(t *target.Target, typ types.Type) (*Public, error) {
	views, err := describeAll(t, []types.Type{typ}, nil)
	if err != nil {
		return nil, err
	}
	v := views[0]
	v.Better = nil // advice for its author
	hidePrivate(v.Fields)
	for _, each := range v.Variants {
		hidePrivate(each.Fields)
	}
	return &Public{t, v}, nil
}

func hidePrivate(fields []field) {
	for i := range fields {
		f := &fields[i]
		isSpecial := f.Name == "_" || f.Name == "__tag" // reserved bits, and which variant a renum holds
		if strings.HasPrefix(f.Name, "_") && !isSpecial && f.Embedded == "" {
			f.Name, f.Type, f.From, f.BigEndian = "(private)", "", "", f.BigEndian && f.BitField
		}
		hidePrivate(f.Fields)
	}
}

// Summary gives the size and the alignment.
func (p *Public) Summary() string { return p.view.summary() }

// SVG returns the diagram.
func (p *Public) SVG() string { return draw(p.target, []view{p.view}) }

// Table returns the table of offsets.
func (p *Public) Table() string {
	var text strings.Builder
	p.view.writeTable(&text)
	return text.String()
}
