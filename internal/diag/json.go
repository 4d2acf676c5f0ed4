package diag

import (
	"encoding/json"
	"io"

	"github.com/viper/viper/internal/source"
)

type jsonPlace struct {
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	Message   string `json:"message"`
}

type jsonFix struct {
	jsonPlace
	Replacement string `json:"replacement"`
}

type jsonDiagnostic struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	jsonPlace
	Notes []jsonPlace `json:"notes"`
	Fix   *jsonFix    `json:"fix,omitempty"`
	Mends []jsonFix   `json:"mends,omitempty"`
}

// RenderJSON writes the diagnostics as one JSON array. Lines and columns count from 1, and ends are exclusive.
func RenderJSON(w io.Writer, files *source.Set, l *List) error {
	place := func(span source.Span, message string) jsonPlace {
		start, end := files.Position(span.Start), files.Position(max(span.Start, span.End))
		if start.File == nil {
			return jsonPlace{Message: message}
		}
		return jsonPlace{start.File.Name, start.Line, start.Column, end.Line, end.Column, message}
	}
	items := []jsonDiagnostic{}
	for _, d := range l.Items {
		item := jsonDiagnostic{d.Severity.String(), d.Code, place(d.Span, d.Message), []jsonPlace{}, nil, nil}
		for _, note := range d.Notes {
			item.Notes = append(item.Notes, place(note.Span, note.Message))
		}
		if d.Fix != nil {
			item.Fix = &jsonFix{place(d.Fix.Span, d.Fix.Message), d.Fix.Replacement}
		}
		for _, mend := range d.Mends {
			item.Mends = append(item.Mends, jsonFix{place(mend.Span, mend.Message), mend.Replacement})
		}
		items = append(items, item)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(items)
}
