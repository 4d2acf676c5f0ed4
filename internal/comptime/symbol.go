package comptime

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/types"
)

// constant returns the bits of an operand that is the same in every frame.
func (m *Machine) constant(v ir.Value) uint64 {
	switch v := v.(type) {
	case ir.Const:
		return v.Bits & m.maskOf(v.Of)
	case ir.TypeID:
		return uint64(m.Number(v.Type))
	}
	v = m.definition(v)
	address, ok := m.symbols[v]
	if ok {
		return address
	}
	switch v := v.(type) {
	case ir.Where:
		address = m.constant(m.place(v.Pos))
	case *ir.Global:
		o := m.reserveGlobal(v)
		o.symbol, address = v, o.base
	case *ir.Func:
		o := m.reserve(routine, 0, 1)
		o.symbol, address = v, o.base
	default:
		fail("a %T has no address outside its function", v)
	}
	m.symbols[v] = address
	return address
}

func (m *Machine) positionText(pos source.Pos) string {
	return m.files.Position(pos).String()
}

func (m *Machine) place(pos source.Pos) *ir.Global {
	text := m.positionText(pos)
	return &ir.Global{
		Name: fmt.Sprintf("where#%d", len(m.symbols)), Constant: true,
		Data: []byte(text), Size: int64(len(text)) + 1, Align: 1,
	}
}

// load gives a global its first contents. Its relocations need only addresses, so only a setter loads others.
func (m *Machine) load(o *object) {
	g := o.symbol.(*ir.Global)
	var setter func() error
	if g.Dynamic && m.process == nil {
		setter = m.setterOf(g)
	}
	if g.Linkage == ir.Extern {
		o.size = max(o.size, m.sizeOf(ir.Ptr))
	}
	m.afford(o.size)
	data := make([]byte, o.size)
	copy(data, g.Data)
	if g.Linkage == ir.Extern {
		putBits(data, m.externVariable(g.Name))
	}
	for _, r := range g.Relocs {
		putBits(data[r.Offset:][:m.sizeOf(r.Value.Class())], m.constant(r.Value)+uint64(r.Addend))
	}
	m.used += int64(o.size)
	o.kind, o.readable = global, data
	if !g.Constant {
		o.writable = data
	}
	m.noteLoaded(o)
	if setter == nil {
		return
	}
	if err, failed := errors.AsType[*Error](setter()); failed {
		panic(stop{err: err})
	}
}

// unloadLibraryState resets the run time's own globals after code has stopped halfway, since they may point into its frames.
func (m *Machine) unloadLibraryState() {
	for symbol, address := range m.symbols {
		g, isGlobal := symbol.(*ir.Global)
		if !isGlobal || g.Constant || !m.isInLibrary(g.Pos) {
			continue
		}
		if o := m.find(address); o.kind == global {
			m.used -= int64(o.size)
			o.kind, o.readable, o.writable = unloaded, nil, nil
		}
	}
}

func (m *Machine) isInLibrary(pos source.Pos) bool {
	file := m.files.Position(pos).File
	return file != nil && file.Library
}

func (m *Machine) setterOf(g *ir.Global) (setter func() error) {
	if m.Setter != nil {
		setter = m.Setter(g)
	}
	if setter == nil {
		fail("compile-time code cannot use the global '%s', which is set when the program starts", g.Name)
	}
	return setter
}

// function is a function as the machine calls it. It has neither code nor native before its first call.
type function struct {
	*ir.Func
	code   *code
	native *native
}

func displayName(f *ir.Func) string { return cmp.Or(f.Display, f.Name) }

func (m *Machine) function(f *ir.Func) *function {
	f = m.definition(f).(*ir.Func)
	fn := m.functions[f]
	if fn == nil {
		fn = &function{Func: f}
		m.functions[f] = fn
	}
	return fn
}

func (m *Machine) functionAt(address uint64) *function {
	if address == 0 {
		fail("call through a null pointer")
	}
	o := m.find(address)
	if o == nil || o.kind != routine || address != o.base {
		fail("call of address %#x, where there is no function", address)
	}
	return m.function(o.symbol.(*ir.Func))
}

// prepare makes a function ready to call.
func (m *Machine) prepare(fn *function) {
	if fn.Linkage == ir.Extern {
		fn.native = natives[fn.Name]
		if m.session != nil {
			fn.native = cmp.Or(sessionNatives[fn.Name], fn.native)
		}
		if fn.native == nil {
			failForeign("call the C function '%s'", cmp.Or(fn.Display, fn.Name))
		}
		return
	}
	fn.Define()
	if fn.Broken {
		panic(stop{err: &Error{Message: fmt.Sprintf("'%s' has errors", displayName(fn.Func)), Broken: true}})
	}
	if m.Prepare != nil {
		m.Prepare(fn.Func)
	}
	fn.code = m.compile(fn.Func)
}

// query remembers the answers to an ir.Query, by the number of their type.
type query struct {
	*ir.Query
	answers []*answer
}

type answer struct {
	value  ir.Value  // nil for none
	target *function // if value is a function
}

var noAnswer = &answer{}

func (m *Machine) query(question *ir.Query) *query {
	q := m.queries[question]
	if q == nil {
		q = &query{Query: question}
		m.queries[question] = q
	}
	return q
}

// ask returns what the type with a number answers. The number may be anything.
func (m *Machine) ask(q *query, number uint64) *answer {
	if number < uint64(len(q.answers)) && q.answers[number] != nil {
		return q.answers[number]
	}
	t := m.TypeOf(uint32(number))
	if t == nil {
		return noAnswer
	}
	a := &answer{}
	if class, ok := t.(*types.Record); q.Root == nil || ok && class.Inherits(q.Root) {
		a.value = q.Answer(t)
	}
	if f, ok := a.value.(*ir.Func); ok {
		a.target = m.function(f)
	}
	for uint64(len(q.answers)) <= number {
		q.answers = append(q.answers, nil)
	}
	q.answers[number] = a
	return a
}

// mustAsk is ask for a type that should have an answer.
func (m *Machine) mustAsk(q *query, number uint64) *answer {
	a := m.ask(q, number)
	if a.value == nil {
		if t := m.TypeOf(uint32(number)); t != nil {
			fail("an object of type '%s' has no '%s'", t, q.Name)
		}
		fail("'%s' is asked of something that is not a live object", q.Name)
	}
	return a
}
