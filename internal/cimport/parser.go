package cimport

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/viper/viper/internal/target"
)

// maxNesting bounds the recursion over expressions, declarators and records.
const maxNesting = 500

// parser reads declarations and constant expressions. It gives up on one by panicking with a failure.
type parser struct {
	*scope
	tokens []token
	at     int
	depth  int
	inside []*ctype // the records and enums that the current declaration defines
	macro  bool     // the tokens are a macro's expansion, and have no useful positions
}

type failure struct{ error }

// try runs f, and returns the failure that stopped it.
func try(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// parse reads every declaration. One that makes no sense is an error unless it is in a system header, where
// it is more likely an extension that the program does not use.
func parse(u *unit, j *job, t *target.Target) (*scope, error) {
	p := &parser{scope: newScope(t, u.Files), tokens: u.Tokens}
	for p.at < len(p.tokens) {
		start := p.at
		p.depth, p.inside = 0, nil
		err := try(p.declaration)
		if err != nil {
			p.at = start
			p.skipDeclaration()
		}
		first, last := u.Files[p.tokens[start].File], u.Files[p.tokens[p.at-1].File]
		switch {
		case err != nil && (!j.isSystem(first) || !j.isSystem(last)):
			return nil, err
		case err != nil:
			for _, t := range p.tokens[start:p.at] {
				if isName(t.Text) && p.skipped[t.Text] == nil {
					p.skipped[t.Text] = err
				}
			}
		case first == j.Path || last == j.Path:
			p.declared = append(p.declared, p.inside...)
		}
	}
	return p.scope, nil
}

func (p *parser) skipDeclaration() {
	body := false
	for depth := 0; p.at < len(p.tokens); {
		text := p.tokens[p.at].Text
		if text == "{" && depth == 0 {
			body = p.at > 0 && p.tokens[p.at-1].Text == ")"
		}
		p.at++
		depth += nesting(text)
		if depth <= 0 && (text == ";" || text == "}" && body) {
			return
		}
	}
}

func nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// look returns the text of a coming token, or "" past the end.
func (p *parser) look(ahead int) string {
	if p.at+ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[p.at+ahead].Text
}

func (p *parser) peek() string { return p.look(0) }

func (p *parser) next() string {
	text := p.peek()
	if text == "" {
		p.unexpected("more")
	}
	p.at++
	return text
}

func (p *parser) accept(text string) bool {
	ok := p.peek() == text
	if ok {
		p.at++
	}
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *parser) name() string {
	if !isName(p.peek()) {
		p.unexpected("a name")
	}
	return p.next()
}

// errorf describes a fault at the current token.
func (p *parser) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p.macro || len(p.tokens) == 0 {
		return err
	}
	t := p.tokens[min(p.at, len(p.tokens)-1)]
	return fmt.Errorf("%s:%d:%d: %w", p.files[t.File], t.Line, t.Column, err)
}

func (p *parser) fail(format string, args ...any) { panic(failure{p.errorf(format, args...)}) }

// check fails with an error that is already complete.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (p *parser) unexpected(wanted string) {
	if p.peek() == "" {
		p.fail("expected %s at the end", wanted)
	}
	p.fail("expected %s before '%s'", wanted, p.peek())
}

// nest counts one level of recursion, until its result is called.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		p.fail("this nests more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

// until takes the tokens before one of the stops or a closing bracket, looking over bracketed groups.
func (p *parser) until(stops ...string) []token {
	start := p.at
	for depth := 0; p.at < len(p.tokens); p.at++ {
		text := p.peek()
		if depth == 0 && (nesting(text) < 0 || slices.Contains(stops, text)) {
			break
		}
		depth += nesting(text)
	}
	return p.tokens[start:p.at]
}

// group takes a bracketed group, and returns what is inside.
func (p *parser) group(open, closing string) []token {
	p.expect(open)
	inner := p.until()
	p.expect(closing)
	return inner
}

// within runs f on other tokens, which it must use up. A failure there does not stop p.
func (p *parser) within(tokens []token, f func(*parser)) error {
	q := &parser{scope: p.scope, tokens: tokens, depth: p.depth, macro: p.macro}
	return try(func() {
		f(q)
		if q.peek() != "" {
			q.fail("unexpected '%s'", q.peek())
		}
	})
}

func isName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && (first == '_' || first == '$' || unicode.IsLetter(first)) &&
		!strings.ContainsAny(text, `"'`) && keywords[text] == ""
}

// keywords maps each spelling of a keyword to its usual one. The spelling "ignored" changes nothing for a caller.
var keywords = func() map[string]string {
	all := map[string]string{}
	for line := range strings.SplitSeq(`void, char __int8, short __int16, int __int32, long, __int64, __int128, float, double, _Bool,
		signed __signed __signed__, unsigned, _Complex __complex __complex__, struct, union, enum, _Atomic,
		const __const __const__, volatile __volatile __volatile__, typedef, static, _Thread_local __thread thread_local,
		_Noreturn, _Alignas alignas, _Alignof alignof, __alignof__ __alignof, sizeof, typeof __typeof __typeof__,
		asm __asm __asm__, __attribute__ __attribute, __declspec, _Static_assert static_assert,
		ignored extern auto register inline __inline __inline__ __forceinline restrict __restrict __restrict__ __extension__
		_Nonnull _Nullable _Null_unspecified _Nullable_result __cdecl __stdcall __fastcall __unaligned __ptr64`, ",") {
		spellings := strings.Fields(line)
		for _, s := range spellings {
			all[s] = spellings[0]
		}
	}
	delete(all, "ignored")
	return all
}()

// keyword returns the usual spelling of the current token if it is a keyword.
func (p *parser) keyword() string { return keywords[p.peek()] }
