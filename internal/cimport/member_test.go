package cimport

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/types"
)

func TestMemberPath(t *testing.T) {
	s := NewSession()
	decl, err := mustImport(t, s, Request{Header: "members.h", From: "testdata", Target: linux}).Lookup("event")
	if err != nil {
		t.Fatal(err)
	}
	event := decl.(*TypeName).Type.(*types.Record)
	for name, want := range map[string]string{
		"key": "detail.keyboard.key", "typed": "detail.keyboard.code", "older": "newer", "foreign": "", "sum": "", "absent": "",
	} {
		if got := strings.Join(s.MemberPath(event, name), "."); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	lookalike := *event
	if path := s.MemberPath(&lookalike, "key"); path != nil {
		t.Errorf("a record that is not C's has %v", path)
	}
}
