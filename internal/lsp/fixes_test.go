package lsp

import (
	"testing"

	"go.lsp.dev/protocol"

	"github.com/viper/viper/internal/diag"
	"github.com/viper/viper/internal/fix"
	"github.com/viper/viper/internal/frontend"
	"github.com/viper/viper/internal/source"
)

func TestMendIsOfferedOnce(t *testing.T) {
	s := single(t, "print(\"😀\\d\")\n")
	actions, err := s.CodeAction(s.ctx, &protocol.CodeActionParams{TextDocument: s.id("main.vp")})
	s.ok(err)
	if len(actions) != 1 {
		t.Fatalf("got the actions %v", actions)
	}
	edits := actions[0].(*protocol.CodeAction).Edit.Changes[s.uri("main.vp")]
	s.equal("fixed", s.edited("main.vp", edits), "print(\"😀\\\\d\")\n")
}

func TestMendAcrossFilesIsPreferred(t *testing.T) {
	s := &session{T: t, folder: t.TempDir(), texts: map[string]string{"main.vp": "x = y\n", "box.vp": "class Box:\r\n    pass\r\n"}}
	files := &source.Set{}
	main := files.Add(s.uri("main.vp").FsPath(), s.texts["main.vp"])
	box := files.Add(s.uri("box.vp").FsPath(), s.texts["box.vp"])
	x := source.Span{Start: main.Base, End: main.Base + 1}
	d := &diag.Diagnostic{Span: x}
	d.Replace(x, "w", "guess")
	d.Mend(x, "z", "rename it")
	d.Mend(source.Span{Start: box.Base, End: box.Base}, "\nshared ", "share it")

	e := &editor{encoding: inUTF16, takesActions: true, prefersActions: true}
	p := &program{Result: &frontend.Result{Files: files}, workspace: &workspace{editor: *e}}
	offers := p.offers(d, fix.NewJudge(files))
	if len(offers) != 2 || offers[1].isPreferred {
		t.Fatalf("got the offers %v", offers)
	}
	got, err := (&server{editor: e}).action(p, d, offers[0], nil)
	s.ok(err)
	action := got.(*protocol.CodeAction)
	s.equal("title", action.Title, "rename it; share it")
	s.equal("preferred", action.IsPreferred, new(true))
	s.equal("main", s.edited("main.vp", action.Edit.Changes[s.uri("main.vp")]), "z = y\n")
	s.equal("box", s.edited("box.vp", action.Edit.Changes[s.uri("box.vp")]), "\r\nshared class Box:\r\n    pass\r\n")
}
