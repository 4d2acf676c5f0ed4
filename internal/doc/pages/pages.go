// Package pages turns documentation into static HTML, with a search that needs no server.
//
// All the files lie in one folder: a page for each module, the home page, a style sheet and two scripts. Users' text
// reaches HTML only through html/template, and a script only as JSON, which the search shows as text nodes.
package pages

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/viper/viper/internal/doc"
)

// The files that are not a module's page.
const (
	Home       = "index.html"
	styleFile  = "viper-doc.css"
	searchFile = "viper-doc.js"
	namesFile  = "viper-doc-names.js"
)

// signatureWidth is the most columns that a signature takes before each parameter gets a line.
const signatureWidth = 92

//go:embed page.html viper-doc.css viper-doc.js
var assets embed.FS

// Files holds the contents of files, by their names.
type Files map[string][]byte

type renderer struct {
	index    *doc.Index
	layouts  *doc.Layouts
	names    map[*doc.Entry]string   // of each module's file
	page     *doc.Entry              // the module being written, or nil
	drawings map[*doc.Entry]*drawing // of its types
}

// Render makes every file of the documentation.
func Render(index *doc.Index, layouts *doc.Layouts) (Files, error) {
	r := &renderer{index: index, layouts: layouts, names: fileNames(index)}
	templates := template.Must(template.New("").Funcs(r.functions()).ParseFS(assets, "page.html"))
	files := Files{}
	render := func(name, kind string, data any) error {
		var page bytes.Buffer
		err := templates.ExecuteTemplate(&page, kind, data)
		files[name] = page.Bytes()
		return err
	}
	for _, group := range index.Groups {
		for _, r.page = range group.Modules {
			if err := r.layOut(r.page); err != nil {
				return nil, err
			}
			if err := render(r.names[r.page], "module", r.page); err != nil {
				return nil, err
			}
		}
	}
	r.page = nil
	if err := render(Home, "home", index.Groups); err != nil {
		return nil, err
	}
	for _, name := range []string{styleFile, searchFile} {
		files[name], _ = assets.ReadFile(name) // it is embedded
	}
	files[namesFile] = r.searchIndex()
	return files, nil
}

// fileNames gives each module a name that any file system takes, and that differs from the others in more than case.
func fileNames(index *doc.Index) map[*doc.Entry]string {
	const longest = 120
	names := map[*doc.Entry]string{}
	taken := map[string]bool{Home: true}
	for _, group := range index.Groups {
		for _, module := range group.Modules {
			stem := strings.Map(safeInFileName, module.Name)
			stem = strings.ToValidUTF8(stem[:min(len(stem), longest)], "")
			if group.Origin == doc.Library {
				stem = group.Name + "." + stem
			}
			name := stem + ".html"
			for n := 2; taken[folded(name)]; n++ {
				name = fmt.Sprintf("%s-%d.html", stem, n)
			}
			taken[folded(name)] = true
			names[module] = name
		}
	}
	return names
}

func safeInFileName(r rune) rune {
	if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
		return r
	}
	return '_'
}

// folded returns a file's name as the systems that ignore case and the composition of accents compare it.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// link returns the address of an entry from the page being written, or "" for nil.
func (r *renderer) link(e *doc.Entry) string {
	if e == nil {
		return ""
	}
	address := url.URL{Fragment: e.Path()}
	if e.Module() != r.page || e.Parent == nil {
		address.Path = r.names[e.Module()]
	}
	return address.String()
}

func (r *renderer) functions() template.FuncMap {
	return template.FuncMap{
		"link":      r.link,
		"target":    func(piece doc.Piece) string { return r.link(r.index.Target(piece, r.page)) },
		"code":      func(form *doc.Form) doc.Code { return form.Code(signatureWidth) },
		"inherited": r.index.Inherited,
		"drawing":   func(e *doc.Entry) *drawing { return r.drawings[e] },
		"site":      func() string { return groupTitle(r.index.Groups[0]) },
		"title":     groupTitle,
		"sorted":    alphabetical,
		"text":      doc.Printable,
		"prose":     paragraphs,
		"spans":     spans,
	}
}

func alphabetical(entries []*doc.Entry) []*doc.Entry {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b *doc.Entry) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
}

func groupTitle(g *doc.Group) string {
	switch g.Origin {
	case doc.Library:
		return "Standard library"
	case doc.Package:
		return "Package " + doc.Printable(g.Name)
	}
	return doc.Printable(g.Name)
}

// drawing is the layout of a type.
type drawing struct {
	Summary string
	SVG     template.HTML
}

// layOut draws the types of a module.
func (r *renderer) layOut(module *doc.Entry) error {
	r.drawings = map[*doc.Entry]*drawing{}
	for _, e := range module.Members {
		layout, err := r.layouts.Of(e)
		if err != nil {
			return err
		}
		if layout != nil {
			r.drawings[e] = &drawing{layout.Summary(), template.HTML(layout.SVG())} // layoutview escapes all its text
		}
	}
	return nil
}

// searchIndex is a script, since a page that is opened from a file may not fetch data.
func (r *renderer) searchIndex() []byte {
	var script bytes.Buffer
	script.WriteString("// Each row has a name, its kind, its address, its summary, and 0, 1 or 2 for the project, a package or the library.\n")
	script.WriteString("const viperNames = [\n")
	for e := range r.index.All() {
		row, _ := json.Marshal([]any{doc.Printable(e.Title()), e.Kind, r.link(e), doc.Printable(e.Summary()), e.Group.Origin}) // all are plain values
		script.Write(row)
		script.WriteString(",\n")
	}
	script.WriteString("];\n")
	return script.Bytes()
}
