package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/viper/viper/internal/types"
)

// This file translates one use of a macro, whose parameters take their types from its arguments.
//
// A constant argument is written out as C's literal, so that it can be pasted and folded. Any other is a variable of
// the argument's type. The expansion is then read as a C compiler would read it, which finds its type, its value if
// that is constant, any misuse, and what it does to each variable. What is not constant becomes a function in a shim.
// That takes a variable by its address if the macro must reach the variable itself, and otherwise by value.

// Macro is translated anew for each use. It is a macro, or a variadic function that only the header defines.
type Macro struct {
	Name          string
	HasParameters bool

	header *Header
	passed []bool // for each parameter of one that is a function too: its type is that of a function's parameter
}

// PassesOn reports whether a macro that is a function too gives a parameter to another function. If not, it casts
// or masks that, and any number will do.
func (m *Macro) PassesOn(parameter int) bool { return m.passed[parameter] }

// Use is what a macro is given.
type Use struct {
	Site
	Arguments []Argument
	Wanted    types.Type // which an initialiser needs; or nil
	Checker   Checker
}

// Checker answers for the types that Viper declares.
type Checker interface {
	// Place lays out t, if it is not yet.
	Place(t types.Type)
	// IsManaged reports whether a copy of t is more than a copy of its bytes.
	IsManaged(t types.Type) bool
}

// Argument is one argument of a use: a type, a constant, or a value.
type Argument struct {
	Type   types.Type
	Source string // as the program spells it, for C's # operator
	IsType bool

	Const   *Const
	Untyped bool // the constant is a literal

	IsVariable                    bool // it has an address, and a store through that changes it
	IsIndirect                    bool // it is a pointer that stands for an object or for its elements, so its size says nothing
	IsFixed                       bool // evaluating it again would give the same, though it is no constant
	IsConst, IsVolatile, IsAtomic bool
}

// Passing says how a shim gets an argument.
type Passing uint8

// The ways of passing.
const (
	Omitted Passing = iota
	ByValue
	ByAddress
	ByReference // by its address, and it may be changed
)

// Expansion is what a use amounts to: a constant, or a call.
type Expansion struct {
	Type    types.Type
	Const   *Const
	Func    *Func
	Passing []Passing // for each argument
	Late    []int     // the arguments that C would evaluate only after the macro has done something

	Fills   bool // Func takes the address of storage for the result, before the arguments
	IsPlace bool // Type is a pointer, and the use is what that points to
}

// ErrNeedsType says that a macro is an initialiser, and that the use has no Wanted.
var ErrNeedsType = errors.New("it is a macro for an initialiser, which needs a declared type")

// ArgumentError is a misuse that one argument is to blame for.
type ArgumentError struct {
	Index  int
	Reason string
}

func (e *ArgumentError) Error() string { return e.Reason }

// useState is what the parser knows of the use that it reads.
type useState struct {
	mentions  []*givenArgument   // in the order in which they were read
	hidden    map[string]*entity // what the innermost block's declarations replace
	breakable int                // the loops and switches around this point
	hasActed  bool               // what has been read so far calls something, or changes what is not the macro's own
	lends     bool               // the address of something in the shim's frame is taken
}

// givenArgument is an argument that stands in the expansion under a name.
type givenArgument struct {
	Argument
	index   int
	typ     *ctype
	passing Passing
	isLate  bool // the macro acts before it first reads this
}

func (p *parser) noteMention(given *givenArgument) {
	if !slices.Contains(p.use.mentions, given) {
		given.isLate = p.use.hasActed
	}
	p.use.mentions = append(p.use.mentions, given)
}

func (p *parser) noteAction() {
	if p.use != nil {
		p.use.hasActed = true
	}
}

func (p *parser) failArgument(given *givenArgument, reason string) {
	panic(failure{&ArgumentError{given.index, "this argument " + reason}})
}

// noteAddress notes that a pointer into a place is made.
func (p *parser) noteAddress(v value) {
	switch root := v.root; {
	case root == nil || p.use == nil:
	case root.given != nil:
		root.given.passing = max(root.given.passing, ByAddress)
	case root.isLocal:
		p.use.lends = true
	}
}

// noteChange notes that a place may be changed, which a copy of an argument must not be.
func (p *parser) noteChange(v value, how string) {
	if v.root != nil && v.root.given != nil {
		p.needVariable(v.root.given, how)
		v.root.given.passing = ByReference
	}
}

func (p *parser) needVariable(given *givenArgument, how string) {
	if !given.IsVariable {
		p.failArgument(given, "must be a variable that C can point to, since the macro "+how)
	}
	given.passing = max(given.passing, ByAddress)
}

// checkMeasured refuses the size of an argument that is only a pointer to what the program gave.
func (p *parser) checkMeasured(t *ctype) {
	if p.use == nil {
		return
	}
	for _, given := range p.use.mentions {
		if given.IsIndirect && given.typ == t {
			p.failArgument(given, "crosses to C as a pointer, so the macro cannot take its size")
		}
	}
}

// ifUsable returns a macro without parameters, or says why no use of it could work.
func (m *Macro) ifUsable() (Decl, error) {
	_, err := m.expand(Use{})
	return m, err
}

// takes reports whether values of some of C's types make a valid use. A use is held to stricter rules than a function's body.
func (m *Macro) takes(params []types.Type) bool {
	var use Use
	for _, t := range params {
		use.Arguments = append(use.Arguments, Argument{Type: t})
	}
	_, err := m.attempt(use, asLiterals, nil)
	return err == nil
}

// Expand translates a use.
func (m *Macro) Expand(use Use) (*Expansion, error) {
	x, err := m.expand(use)
	if err != nil {
		return nil, m.header.unusable(m.Name, err)
	}
	return x, nil
}

func (m *Macro) expand(use Use) (*Expansion, error) {
	if err := m.checkCount(len(use.Arguments)); err != nil {
		return nil, err
	}
	hasConstant := slices.ContainsFunc(use.Arguments, func(a Argument) bool { return a.Const != nil })
	if !hasConstant { // so every spelling is the same
		return m.attempt(use, asLiterals, nil)
	}
	var first error
	pasted := m.pastedTo(use)
	for _, how := range []spelling{asLiterals, asCharacters, asWords} {
		x, err := m.attempt(use, how, pasted)
		if err == nil || errors.Is(err, ErrNeedsType) {
			return x, err
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (m *Macro) checkCount(given int) error {
	definition := m.header.macros[m.Name]
	if m.HasParameters && !definition.Function {
		return nil // it is a function, whose call is checked as any other
	}
	wanted := len(definition.Params)
	if definition.Variadic && wanted > 0 && !strings.Contains(definition.Text, ",...)") {
		wanted-- // the last parameter is the dots, or names them
	}
	switch {
	case given < wanted && definition.Variadic:
		return fmt.Errorf("it takes (%s, …), and is given %d", strings.Join(definition.Params[:wanted], ", "), given)
	case given != wanted && !definition.Variadic:
		return fmt.Errorf("it takes (%s), and is given %d", strings.Join(definition.Params, ", "), given)
	}
	return nil
}

// reading is one attempt to read a use.
type reading struct {
	*parser
	*mirrors
	Use
	name  string
	given []*givenArgument // nil for a constant
}

func (m *Macro) attempt(use Use, how spelling, pasted []string) (x *Expansion, err error) {
	h := m.header
	r := &reading{Use: use, name: m.Name, mirrors: &mirrors{Header: h, checker: use.Checker, known: map[types.Type]*ctype{}}}
	if r.parser, err = h.expand(m.call(r.spellArguments(how, pasted)), &use.Site); err != nil {
		return nil, err
	}
	if callee := h.frameUser(r.tokens); callee != "" {
		return nil, needsFrame(callee)
	}
	err = try(func() {
		r.declareArguments()
		x = r.translate()
	})
	if _, isArguments := errors.AsType[*ArgumentError](err); err != nil && !isArguments && !errors.Is(err, ErrNeedsType) {
		return nil, fmt.Errorf("it is a macro for %s: %w", excerpt(r.shown()), err)
	}
	return x, err
}

// declareArguments gives the use a scope of its own, which has its arguments.
func (r *reading) declareArguments() {
	r.names, r.tags, r.records = maps.Clone(r.names), maps.Clone(r.tags), nil
	r.use = &useState{}
	for i, given := range r.given {
		if given == nil {
			continue
		}
		given.typ = r.of(given.Type).qualified(given.IsConst, given.IsVolatile).atomic(given.IsAtomic)
		e := &entity{name: argumentName(i), typ: given.typ, given: given}
		switch {
		case given.IsType:
			e.kind, e.given = typedef, nil
		case types.IsAggregate(given.Type), given.IsVariable && (given.IsVolatile || given.IsAtomic):
			given.passing = ByAddress
		default:
			given.passing = ByValue
		}
		r.names[e.name] = e
		r.settleText(given)
	}
}

// settleText gives the # operator an argument's source, and refuses to paste one that is not a constant.
func (r *reading) settleText(given *givenArgument) {
	name := argumentName(given.index)
	for i, t := range r.tokens {
		switch {
		case t.Text == name || !strings.Contains(t.Text, name):
		case strings.HasSuffix(t.Text, `"`):
			quoted := quote(given.Source)
			r.tokens[i].Text = strings.ReplaceAll(t.Text, name, quoted[1:len(quoted)-1])
		default:
			r.failArgument(given, "must be a constant number or word, since the macro pastes it")
		}
	}
}

// shown returns the expansion as a message gives it.
func (r *reading) shown() []token {
	return r.substituted(func(given *givenArgument) string { return given.Source })
}

func (r *reading) substituted(text func(*givenArgument) string) []token {
	tokens := slices.Clone(r.tokens)
	for i, t := range tokens {
		for _, given := range r.given {
			if given != nil && t.Text == argumentName(given.index) {
				tokens[i].Text = text(given)
			}
		}
	}
	return tokens
}

func (r *reading) translate() *Expansion {
	if r.isInitialiser() {
		return r.initialiser()
	}
	var v value
	statements := append(slices.Clip(r.tokens), token{Text: ";"})
	check(r.within(statements, func(q *parser) { v = q.expansion() }))
	if v.why != nil && !errors.Is(v.why, errRuntime) {
		check(v.why)
	}
	if v.isText() {
		return r.constant(v)
	}
	if r.outlastsShim(v) {
		return r.placeOf(v)
	}
	isCallsResult := v.returned
	v = r.load(v)
	if v.why == nil {
		return r.constant(v)
	}
	if v.typ.kind == pointer && r.use.lends && !isCallsResult {
		r.fail("it gives the address of something that ends with it")
	}
	return r.computed(v.typ)
}

// isInitialiser tells braces around values from those around statements.
func (r *reading) isInitialiser() bool {
	isEnd := func(t token) bool { return t.Text == ";" }
	return r.peek() == "{" && !slices.ContainsFunc(r.tokens, isEnd) && (len(r.tokens) > 2 || r.Wanted != nil)
}

// outlastsShim reports whether a value is a place that is still there when the shim has returned.
func (r *reading) outlastsShim(v value) bool {
	isCopy := v.root != nil && (v.root.isLocal || v.root.given != nil)
	return v.place && !isCopy && !r.use.lends && !v.typ.isVoid() && v.typ.kind != function
}

func (r *reading) constant(v value) *Expansion {
	decl, err := r.Header.constant(v)
	check(err)
	k := decl.(*Const)
	return &Expansion{Type: k.Type, Const: k}
}

func (r *reading) placeOf(v value) *Expansion {
	r.viperType(v.typ)
	address := value{typ: pointerTo(v.typ), n: v.n}
	var x *Expansion
	if v.why == nil {
		x = r.constant(address)
	} else {
		x = r.shimmed(address.typ, "return (void *)&(%s);")
	}
	x.IsPlace = true
	return x
}

func (r *reading) computed(t *ctype) *Expansion {
	switch {
	case t.isVoid():
		return r.shimmed(t, "%s;")
	case t.kind == pointer:
		return r.shimmed(t, "return (void *)(%s);")
	case t.kind == scalar:
		return r.shimmed(t, "return (%s);")
	}
	r.checkCopy(t)
	return r.filling(t, "(%s)")
}

func (r *reading) initialiser() *Expansion {
	if r.Wanted == nil {
		panic(failure{ErrNeedsType})
	}
	t := r.completed(r.of(r.Wanted), r.tokens)
	if r.invented != nil {
		r.fail("it initialises only C's types, and is given one of Viper's")
	}
	bytes := r.initialised(t, r.tokens)
	if r.use.lends {
		r.fail("it holds the address of something that ends with it")
	}
	if bytes != nil && types.IsAggregate(r.Wanted) {
		k := &Const{Type: r.viperType(t), Bytes: bytes}
		return &Expansion{Type: k.Type, Const: k}
	}
	return r.filling(t, "%s")
}

// filling makes a shim that copies its result to the address that it is given.
func (r *reading) filling(t *ctype, initialiser string) *Expansion {
	body := r.spell(t.unqualified()) + " viper_value = " + initialiser + "; __builtin_memcpy(viper_result, &viper_value, sizeof viper_value);"
	x := r.shimmed(nil, body)
	x.Type, x.Fills = r.viperType(t), true
	return x
}

func (r *reading) viperType(t *ctype) types.Type {
	v, err := r.variable("", t)
	check(err)
	return v.Type
}
