// Package cimport translates the declarations of C headers into Viper's types.
package cimport

import (
	"errors"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/types"
)

// Request names a header and says how to read it.
type Request struct {
	Header   string
	From     string // the folder of the importing file, which is searched first
	Includes []string
	Defines  map[string]string
	Target   *target.Target
	CacheDir string // empty for no cache
}

// Session imports the headers of one compilation.
type Session struct{}

// NewSession returns a session that has imported nothing.
func NewSession() *Session { return &Session{} }

// Import reads a header in a session of its own.
func Import(req Request) (*Header, error) { return NewSession().Import(req) }

// Import reads a header.
func (s *Session) Import(req Request) (*Header, error) {
	return nil, errors.New("cannot read " + req.Header)
}

// Header is what a C file that includes one header would see.
type Header struct {
	Inputs []string // every file that was read
}

// Names lists the names that Lookup knows, sorted.
func (h *Header) Names() []string { return nil }

// Lookup translates one name. It gives nil, nil for a name that the header lacks.
func (h *Header) Lookup(name string) (Decl, error) { return nil, nil }

// Types lists the records and enums that the header itself declares.
func (h *Header) Types() []types.Type { return nil }
