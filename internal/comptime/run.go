package comptime

import (
	"bufio"
	"cmp"
	"io"

	"github.com/viper/viper/internal/ir"
)

// The limits of a whole program.
const (
	programSteps  = 20_000_000_000
	programMemory = 2 << 30
	programDepth  = 1_000_000
)

// process is what a whole program has, and compile-time code lacks.
type process struct {
	stdout  *bufio.Writer
	stderr  io.Writer
	exports map[string]ir.Value
}

// Run interprets an open program from its exported main, and returns its exit status. The arguments
// follow the program's name in argv. A fault that would crash a compiled program is an *Error.
func Run(p *ir.Program, stdout, stderr io.Writer, arguments ...string) (status int, err error) {
	m := New(p.Target, p.Files, Limits{Steps: programSteps, Memory: programMemory})
	m.maxDepth = programDepth
	m.process = &process{stdout: bufio.NewWriter(stdout), stderr: stderr}
	ended, err := m.runProgram(p, arguments)
	return ended.Status, cmp.Or(err, m.process.stdout.Flush())
}

// runProgram returns how a program exits, unless it fails.
func (m *Machine) runProgram(p *ir.Program, arguments []string) (ended Exit, err error) {
	m.process.exports = map[string]ir.Value{}
	for _, root := range p.Roots {
		if name, linkage := symbolOf(root); linkage == ir.Export {
			m.process.exports[name] = root
		}
	}
	main, ok := m.process.exports["main"].(*ir.Func)
	if !ok {
		return ended, &Error{Message: "the program has no main"}
	}
	var argv uint64
	if err := attempt(func() { argv = m.vector(append([]string{"main"}, arguments...)) }); err != nil {
		return ended, err
	}

	for _, f := range []*ir.Func{p.Init, main, p.Fini} {
		if f == nil {
			continue
		}
		args := []uint64{uint64(len(arguments)) + 1, argv}
		result, stopped := m.call(f, args[:min(len(f.Params), len(args))])
		switch {
		case stopped != nil && stopped.err != nil:
			return ended, stopped.err
		case stopped != nil:
			return stopped.Exit, nil
		case f == main:
			ended.Status = int(uint8(result))
		}
	}
	return ended, nil
}

// vector makes a null-terminated array of C strings.
func (m *Machine) vector(texts []string) uint64 {
	size := m.sizeOf(ir.Ptr)
	array := m.allocate(lent, uint64(len(texts)+1)*size, size)
	for i, text := range texts {
		m.storeBits(array.base+uint64(i)*size, size, m.lend(text))
	}
	return array.base
}

// lend makes a C string that the program does not own.
func (m *Machine) lend(text string) uint64 {
	o := m.allocate(lent, uint64(len(text))+1, 1)
	copy(o.writable, text)
	return o.base
}

// definition returns what the program itself exports under the name of an extern, and otherwise v.
func (m *Machine) definition(v ir.Value) ir.Value {
	if name, linkage := symbolOf(v); linkage == ir.Extern && m.process != nil && m.process.exports[name] != nil {
		if export := m.process.exports[name]; isFunc(export) == isFunc(v) {
			return export
		}
	}
	return v
}

func isFunc(v ir.Value) bool {
	_, ok := v.(*ir.Func)
	return ok
}

func symbolOf(v ir.Value) (string, ir.Linkage) {
	switch v := v.(type) {
	case *ir.Func:
		return v.Name, v.Linkage
	case *ir.Global:
		return v.Name, v.Linkage
	}
	return "", ir.Internal
}
