package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/viper/viper/internal/source"
)

const maxDocumentSize = 4 << 20

// document is a project file or a lock file: JSON whose every part knows its place, for messages and for edits.
type document struct {
	text     string
	encoding encoding.Encoding // that of the file, with its byte order mark
	files    source.Set
}

// value is a part of a document.
type value struct {
	doc        *document
	start, end int
}

// member is a key of an object, and its value.
type member struct {
	key   string
	keyAt value
	value
}

func readDocument(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(err))
	}
	data, err := io.ReadAll(io.LimitReader(f, maxDocumentSize+1))
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return data, nil
}

// parseDocument returns the whole of a file as a value. Rule says what the file must be, if it is not JSON.
func parseDocument(name string, data []byte, rule string) (value, error) {
	if len(data) > maxDocumentSize {
		return value{}, fmt.Errorf("%s:1:1: this file is larger than the limit of %d MiB", name, maxDocumentSize>>20)
	}
	doc := &document{encoding: encodingOf(data)}
	text, err := doc.encoding.NewDecoder().String(string(data))
	if err != nil {
		return value{}, fmt.Errorf("%s:1:1: cannot read this file: %w", name, err)
	}
	doc.text = doc.files.Add(name, text).Text
	if at := strings.IndexRune(doc.text, '\uFFFD'); at >= 0 {
		return value{}, value{doc, at, at}.errorf("this is not UTF-8: save the file in that encoding")
	}
	var whole json.RawMessage
	err = json.Unmarshal([]byte(doc.text), &whole)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := max(int(bad.Offset)-1, 0)
		return value{}, value{doc, at, at}.errorf("%s: %w", rule, err)
	}
	start := len(doc.text) - len(strings.TrimLeft(doc.text, jsonSpace))
	return value{doc, start, start + len(whole)}, err
}

const jsonSpace = " \t\r\n"

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return unicode.UTF8BOM
	}
	return unicode.UTF8
}

// String returns the value as it is written.
func (v value) String() string { return v.doc.text[v.start:v.end] }

func (v value) isNull() bool { return v.String() == "null" }

// decode reports whether the value fits a variable. A null fits any, and leaves it alone.
func (v value) decode(into any) bool { return json.Unmarshal([]byte(v.String()), into) == nil }

// parts returns what stands between a value's brackets: the items of a list, or an object's keys and values in turn.
// It is false if the value does not start with the bracket.
func (v value) parts(bracket byte) (list []value, ok bool) {
	if v.String()[0] != bracket {
		return nil, false
	}
	const separators = jsonSpace + ",:"
	rest := strings.TrimLeft(v.doc.text[v.start+1:v.end-1], separators)
	for rest != "" {
		var part json.RawMessage
		_ = json.NewDecoder(strings.NewReader(rest)).Decode(&part) // the text is valid
		start := v.end - 1 - len(rest)
		list = append(list, value{v.doc, start, start + len(part)})
		rest = strings.TrimLeft(rest[len(part):], separators)
	}
	return list, true
}

func (v value) items() (list []value, isList bool) { return v.parts('[') }

// members returns those of an object, in the order of the text.
func (v value) members() (list []member, isObject bool) {
	parts, isObject := v.parts('{')
	for pair := range slices.Chunk(parts, 2) {
		m := member{keyAt: pair[0], value: pair[1]}
		m.keyAt.decode(&m.key)
		list = append(list, m)
	}
	return list, isObject
}

// fields returns the members of an object by their keys. Of two with one key, the later counts.
func (v value) fields() (byKey map[string]member, isObject bool) {
	list, isObject := v.members()
	byKey = map[string]member{}
	for _, m := range list {
		byKey[m.key] = m
	}
	return byKey, isObject
}

// position gives the place as file:line:column.
func (v value) position() string {
	return v.doc.files.Position(v.doc.files.Files[0].Base + source.Pos(v.start)).String()
}

func (v value) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", v.position(), fmt.Errorf(format, args...))
}

// quote writes text as JSON.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // text always encodes
	return strings.TrimSpace(quoted.String())
}
