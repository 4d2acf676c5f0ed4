package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// piece is part of some output: text if it has no value.
type piece struct {
	text        string
	value, spec typed.Expr
	repr        bool
	custom      bool // it is a field without a spec, whose value may have __format__
	optional    bool // its value is a pointer that stands for its target, as that of d.get(k) does
	mayChange   bool // its value is only held where it is
	due         int  // for a field of an f-string, how many steps have run when it must be formatted; otherwise 0
}

// pieces evaluates x into some steps, and appends the pieces that show it.
func (c *context) pieces(s *steps, list []piece, x syntax.Expr) []piece {
	if f, ok := syntax.Unparen(x).(*syntax.FString); ok {
		return c.formatted(s, list, f.Parts, f.Span)
	}
	return append(list, c.shown(s, x))
}

func (c *context) shown(s *steps, x syntax.Expr) piece {
	e := c.expr(x, nil)
	if t := c.typeIn(e); t != nil {
		return piece{value: textConst(t.String(), x.Range())}
	} else if _, isEmpty := e.(*emptyRef); isEmpty {
		return piece{text: map[types.Type]string{hole("list"): "[]", hole("dict"): "{}", hole("set"): "set()"}[e.Type()]}
	}
	if c.origins.IsLookup(e) {
		return piece{value: c.hold(s, e), optional: true, mayChange: true}
	}
	if k, ok := constInt(e); ok && isLiteral(e) && !inRange(k, e.Type()) {
		return piece{text: k.String()}
	}
	if isShared(e.Type()) && types.IsClass(objectType(e.Type())) {
		e = c.unwrapped(c.snapshot(s, e))
	} else if !types.IsClass(e.Type()) {
		e = c.storable(e)
	}
	value := c.snapshot(s, e)
	_, isLent := value.(*typed.Deref)
	isFollowed := isDataPointer(e.Type()) && types.IsAggregate(elemOf(e.Type()))
	return piece{value: value, mayChange: isLent && !isMade(e) || isFollowed}
}

func (c *context) formatted(s *steps, list []piece, parts []syntax.FPart, span source.Span) []piece {
	for _, part := range parts {
		if part.X == nil {
			list = append(list, piece{text: part.Text})
			continue
		}
		p := c.shown(s, part.X)
		if p.repr = part.Conversion == 'r' || part.Conversion == 'a'; part.Spec != nil {
			if p.value == nil || part.Conversion != 0 {
				p = piece{value: c.hold(s, c.joined([]piece{p}, span))}
			}
			p.value = c.unwrapped(p.value)
			p.spec = c.hold(s, c.convert(c.joined(c.formatted(s, nil, part.Spec, span), span), types.Str))
		}
		p.custom = part.Spec == nil && part.Conversion == 0 && p.value != nil && c.mayFormatItself(c.unwrapped(p.value))
		p.due = len(*s)
		list = append(list, p)
	}
	return list
}

// mayFormatItself reports whether the type that a value has at run time may have __format__.
func (c *context) mayFormatItself(e typed.Expr) bool {
	e = c.object(e)
	return c.method(e.Type(), "__format__") != nil || c.mayBeSubclass(e, e.Range(), "__format__")
}

// formatInTime makes text of each field of an f-string that a later step could change before it is written.
func (c *context) formatInTime(s *steps, list []piece) []piece {
	lastCall := len(*s) - 1
	for lastCall >= 0 && !typed.RunsCode((*s)[lastCall]) {
		lastCall--
	}
	early := map[int]steps{}
	for i, p := range list {
		if p.mayChange && p.due > 0 && p.due <= lastCall {
			before := early[p.due]
			list[i] = c.frozen(&before, p)
			early[p.due] = before
		}
	}
	var all steps
	for i, step := range *s {
		all = append(append(all, early[i]...), step)
	}
	*s = all
	return list
}

// frozen returns a piece that shows what another does now.
func (c *context) frozen(s *steps, p piece) piece {
	t, span := p.value.Type(), p.value.Range()
	life := c.Lifecycle(objectType(t))
	switch {
	case !c.Freestanding || life.Drops:
		return piece{value: c.hold(s, c.joined([]piece{p}, span))}
	case types.IsAggregate(t) && life.Copyable && !isDynamic(t): // there may be no heap for text
		p.value = c.keep(s, &typed.Copy{Node: at(t, span), X: p.value})
	}
	return p
}

// merged joins neighbouring text, and turns simple constants into text.
func merged(list []piece) []piece {
	var result []piece
	var text strings.Builder
	for _, p := range list {
		k, _ := p.value.(*typed.Const)
		switch {
		case p.value == nil:
			text.WriteString(p.text)
		case k != nil && p.spec == nil && k.T == types.Str && k.Int == nil && !p.repr:
			text.WriteString(k.Text)
		case k != nil && p.spec == nil && types.IsInteger(k.T) && k.T != types.Char:
			text.WriteString(k.Int.String())
		default:
			if text.Len() > 0 {
				result = append(result, piece{text: text.String()})
				text.Reset()
			}
			result = append(result, p)
		}
	}
	if text.Len() > 0 {
		result = append(result, piece{text: text.String()})
	}
	return result
}

// write sends pieces to a sink.
func (c *context) write(s *steps, sink typed.Expr, list []piece, span source.Span) {
	for _, p := range list {
		var call typed.Expr
		if d, ok := p.value.(*typed.Deref); ok && !d.Trusted && types.IsClass(d.T) {
			p.value, p.optional = d.X, true
		}
		switch {
		case p.value == nil:
			call = c.callLibrary("_format", "put", span, sink, textConst(p.text, span), number(int64(len(p.text)), span))
		case isBad(p.value):
			call = c.bad(span)
		case p.optional:
			var none, some steps
			c.write(&none, sink, []piece{{text: "None"}}, span)
			c.write(&some, sink, []piece{{value: trusted(p.value), spec: p.spec, repr: p.repr, custom: p.custom}}, span)
			s.add(&typed.If{Span: span, Cond: isNull(p.value), Then: none, Else: some})
			continue
		case p.custom:
			var plain steps
			c.write(&plain, sink, []piece{{value: p.value}}, span)
			s.add(when(c.negation(c.callLibrary("_custom", "show_custom", p.value.Range(), sink, p.value, textConst("", span))), plain...))
			continue
		case p.spec != nil:
			_, isConstant := constText(p.spec)
			call = c.callLibrary("_spec", pick(isConstant, "show_constant_spec", "show_spec"), p.value.Range(), sink, p.value, p.spec)
		case types.IsAggregate(p.value.Type()):
			call = c.callLibrary("_format", "show_at", p.value.Range(), sink, c.lend(p.value), boolConst(p.repr, span))
		default:
			call = c.callLibrary("_format", pick(p.repr, "show_repr", "show"), p.value.Range(), sink, p.value)
		}
		s.add(&typed.Eval{Span: span, X: call})
	}
}

// joined returns pieces as one text: a constant if they all are, and otherwise a String.
func (c *context) joined(list []piece, span source.Span) typed.Expr {
	if list = merged(list); len(list) == 0 {
		return textConst("", span)
	} else if len(list) == 1 && list[0].value == nil {
		return textConst(list[0].text, span)
	}
	return c.building(c.zeroValue(c.stringType(span), span), func(s *steps, text typed.Expr) {
		c.write(s, addr(c.keep(s, c.callLibrary("_format", "to_string", span, addr(text)))), list, span)
	})
}

func (c *context) fstring(x *syntax.FString, want types.Type) typed.Expr {
	var s steps
	text := c.joined(c.formatInTime(&s, c.pieces(&s, nil, x)), x.Span)
	if !c.sandbox && want != types.Str {
		text = c.convert(text, c.stringType(x.Span))
	}
	return s.then(text)
}

func (c *context) print(call *syntax.Call, _ types.Type) typed.Expr {
	var s steps
	var items [][]piece
	options := map[string][]piece{"sep": {{text: " "}}, "end": {{text: "\n"}}}
	sink, flush := typed.Expr(null(types.None, call.Span)), typed.Expr(boolConst(false, call.Span))
	var starred typed.Expr
	for _, arg := range call.Args {
		switch done, _ := arg.Value.(*checked); {
		case arg.Name == nil && done != nil && done.x.Type() == marker("a starred sequence") && items == nil && starred == nil:
			starred = c.hold(&s, done.x.(*spreading).items)
		case arg.Name == nil && starred != nil:
			return c.fail("call", arg.Value.Range(), "print takes a starred list or slice only by itself")
		case arg.Name == nil:
			items = append(items, c.pieces(&s, nil, arg.Value))
		case isKeyword(arg.Value, "None") && arg.Name.ID != "flush":
		case options[arg.Name.ID] != nil:
			options[arg.Name.ID] = c.pieces(&s, []piece{}, arg.Value)
		case arg.Name.ID == "file":
			if sink = c.callLibrary("_format", "to_file", arg.Value.Range(), c.value(arg.Value, nil)); isBad(sink) {
				return sink
			}
			sink = addr(c.keep(&s, sink))
		case arg.Name.ID == "flush":
			flush = c.hold(&s, c.truth(c.value(arg.Value, nil)))
		default:
			suggest(c.errorf("call", arg.Name.Span, "print has no parameter named %s", arg.Name.ID), arg.Name, []string{"sep", "end", "file", "flush"})
		}
	}
	var list []piece
	for i, item := range items {
		if i > 0 {
			list = append(list, options["sep"]...)
		}
		list = append(list, item...)
	}
	list = c.formatInTime(&s, list)
	var line steps
	if starred != nil {
		c.printEach(&line, sink, starred, options["sep"], call.Span)
	}
	list = merged(append(list, options["end"]...))
	c.write(&line, sink, list, call.Span)
	isOneWrite := starred == nil && len(list) <= 1 && !slices.ContainsFunc(list, hasValue)
	if !isOneWrite && !c.Freestanding {
		line = c.wholeLine(sink, line, starred != nil || slices.ContainsFunc(list, mayRaise), call.Span)
	}
	s.add(line...)
	if k, ok := constInt(flush); !ok || k.Sign() != 0 {
		s.add(when(flush, eval(c.callLibrary("_format", "flush", call.Span, sink))))
	}
	if !c.Freestanding {
		s.add(eval(c.reportFailedWrite(call.Span)))
	}
	return s.done(call.Span)
}

func hasValue(p piece) bool { return p.value != nil }

// mayRaise reports whether showing a piece may run the user's code, or refuse its format.
func mayRaise(p piece) bool {
	isPlain := func(t types.Type) bool {
		return types.IsNumber(t) || t == types.Bool || t == types.Str || types.IsText(t)
	}
	return p.value != nil && (p.spec != nil || !isPlain(p.value.Type()))
}

// wholeLine keeps the output of other threads out of some writes.
func (c *context) wholeLine(sink typed.Expr, writes steps, mayRaise bool, span source.Span) steps {
	var s steps
	file := c.keep(&s, c.callLibrary("_format", "begin_line", span, sink))
	unlock := eval(c.callLibrary("_stream", "unlock_file", span, file))
	if mayRaise {
		return steps{block(append(s, &typed.Defer{Span: span, Body: steps{unlock}}, block(writes...))...)}
	}
	return append(append(s, writes...), unlock)
}

func (c *context) printEach(s *steps, sink, items typed.Expr, sep []piece, span source.Span) {
	s.add(c.counting(intConst(c.word(true), 0, span), c.hold(s, c.convert(c.length(items), c.word(true))), func(i typed.Expr) typed.Stmt {
		var between, item steps
		c.write(&between, sink, merged(sep), span)
		c.write(&item, sink, []piece{{value: c.hold(&item, c.element(items, i, span))}}, span)
		return block(when(compare(">", i, intConst(i.Type(), 0, span)), between...), block(item...))
	}))
}
