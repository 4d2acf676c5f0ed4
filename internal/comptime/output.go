package comptime

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
)

const (
	stdin = iota
	stdout
	stderr
)

const (
	abortStatus = 134 // as a shell reports SIGABRT
	// maxComplaint bounds what is kept of compile-time code's stderr.
	maxComplaint = 1 << 14
	outputCost   = 100 // in steps, of formatting or writing
	fileSize     = 4   // the library reads a FILE's flags, to tell whether it is glibc's
)

var outputNatives = map[string]*native{
	"printf":  {1, func(t *thread, a []uint64) uint64 { return t.write(stdout, t.format(a[0], a[1:])) }},
	"fprintf": {2, func(t *thread, a []uint64) uint64 { return t.write(t.descriptor(a[0]), t.format(a[1], a[2:])) }},
	"sprintf": {2, func(t *thread, a []uint64) uint64 {
		text := t.format(a[1], a[2:])
		t.put(a[0], append(text, 0))
		return uint64(len(text))
	}},
	"snprintf": {3, func(t *thread, a []uint64) uint64 {
		text := t.format(a[2], a[3:])
		if a[1] > 0 {
			t.put(a[0], append(text[:min(uint64(len(text)), a[1]-1)], 0))
		}
		return uint64(len(text))
	}},
	"puts":    {1, func(t *thread, a []uint64) uint64 { return t.write(stdout, append(slices.Clip(t.cString(a[0])), '\n')) }},
	"fputs":   {2, func(t *thread, a []uint64) uint64 { return t.write(t.descriptor(a[1]), t.cString(a[0])) }},
	"putchar": {1, func(t *thread, a []uint64) uint64 { return t.writeByte(stdout, byte(a[0])) }},
	"fputc":   {2, fputc},
	"putc":    {2, fputc},
	"fwrite": {4, func(t *thread, a []uint64) uint64 {
		return t.write(t.descriptor(a[3]), t.block(a[0], a[1]*a[2], reading)) / max(a[1], 1)
	}},
	"fflush": {1, func(t *thread, _ []uint64) uint64 {
		if t.process != nil {
			t.check(t.process.stdout.Flush())
		}
		return 0
	}},
	// There is only one thread.
	"flockfile":    {1, func(*thread, []uint64) uint64 { return 0 }},
	"funlockfile":  {1, func(*thread, []uint64) uint64 { return 0 }},
	"_lock_file":   {1, func(*thread, []uint64) uint64 { return 0 }},
	"_unlock_file": {1, func(*thread, []uint64) uint64 { return 0 }},
	// No file is a console of Windows.
	"_fileno": {1, func(t *thread, a []uint64) uint64 { return uint64(t.descriptor(a[0])) }},
	"_isatty": {1, func(*thread, []uint64) uint64 { return 0 }},
	// A write that fails stops the interpreter, so no file is ever marked.
	"ferror":          {1, func(*thread, []uint64) uint64 { return 0 }},
	"__acrt_iob_func": {1, func(t *thread, a []uint64) uint64 { return t.stream(int(min(a[0], stderr))) }},

	"sigaltstack": {2, sigaltstack},

	"exit":  {1, exit},
	"_exit": {1, exit},
	"_Exit": {1, exit},
	"abort": {0, func(t *thread, _ []uint64) uint64 { panic(t.ending(abortStatus, "abort()")) }},
}

// externVariable returns the contents of a global of the C library.
func (m *Machine) externVariable(symbol string) uint64 {
	switch symbol {
	case "stdin", "__stdinp":
		return m.stream(stdin)
	case "stdout", "__stdoutp":
		return m.stream(stdout)
	case "stderr", "__stderrp":
		return m.stream(stderr)
	}
	if symbol == "environ" && m.session != nil {
		return m.environment()
	}
	if name, isImport := strings.CutPrefix(symbol, "__imp_"); isImport { // on Windows, the address of a DLL's function
		return m.constant(&ir.Func{Name: name, Linkage: ir.Extern})
	}
	failForeign("use the C variable '%s'", symbol)
	return 0
}

// stream returns the FILE of a standard descriptor.
func (m *Machine) stream(descriptor int) uint64 {
	if m.streams[descriptor] == 0 {
		m.streams[descriptor] = m.allocate(lent, fileSize, fileSize).base
	}
	return m.streams[descriptor]
}

func (m *Machine) descriptor(file uint64) int {
	if m.session != nil {
		return int(m.handle(file))
	}
	descriptor := slices.Index(m.streams[:], file)
	if file == 0 || descriptor <= stdin {
		fail("write to a file that is not open for writing")
	}
	return descriptor
}

// write returns the number of bytes.
func (t *thread) write(descriptor int, data []byte) uint64 {
	t.spend(outputCost)
	if t.session != nil {
		return t.askToWrite(descriptor, data)
	}
	var err error
	switch p := t.process; {
	case p != nil && descriptor == stdout:
		_, err = p.stdout.Write(data)
	case p != nil:
		_, err = p.stderr.Write(data)
	case descriptor == stdout:
		fail("compile-time code cannot write to stdout")
	default:
		// A panic's text comes last, so that is the end to keep.
		if t.complaint = append(t.complaint, data...); len(t.complaint) > 2*maxComplaint {
			t.complaint = slices.Clone(t.complaint[len(t.complaint)-maxComplaint:])
		}
	}
	t.check(err)
	return uint64(len(data))
}

func (t *thread) writeByte(descriptor int, b byte) uint64 {
	t.write(descriptor, []byte{b})
	return uint64(b)
}

func fputc(t *thread, a []uint64) uint64 { return t.writeByte(t.descriptor(a[1]), byte(a[0])) }

func (t *thread) check(err error) {
	if err != nil {
		panic(stop{err: &Error{Message: "cannot write the program's output: " + err.Error(), cause: err}})
	}
}

// sigaltstack fails, which tells a starting program that there are no faults to watch for.
func sigaltstack(t *thread, _ []uint64) uint64 {
	if t.process == nil {
		failForeign("call the C function 'sigaltstack'")
	}
	return math.MaxUint64
}

func exit(t *thread, a []uint64) uint64 {
	panic(t.ending(int(uint8(a[0])), fmt.Sprintf("exit(%d)", int32(a[0]))))
}

// ending ends a whole program. At compile time it is an error, which what went to stderr explains.
func (t *thread) ending(status int, call string) stop {
	if t.process != nil {
		return stop{Exit: Exit{Status: status, Panicked: t.isPanicking(), Stack: shorten(t.stack())}}
	}
	message := strings.TrimSpace(strings.ToValidUTF8(string(t.complaint), "\uFFFD"))
	if message == "" {
		message = "compile-time code called " + call
	}
	return stop{err: &Error{Message: message}}
}
