package comptime

import (
	"bytes"
	"maps"
	"math"
	"math/bits"

	"github.com/viper/viper/internal/ir"
)

// native is a function of the C library. The caller trims its result to the declared class.
type native struct {
	arity int // the least, for a variadic
	run   func(t *thread, args []uint64) uint64
}

// libc is the state of the C library.
type libc struct {
	streams [3]uint64 // the FILE of each of stdin, stdout and stderr, once it is asked for
	errno   uint64    // its address, likewise
}

// natives is all of the C library that interpreted code can call, by symbol.
var natives = func() map[string]*native {
	all := map[string]*native{}
	for _, part := range []map[string]*native{memoryNatives, textNatives, numberNatives, outputNatives, mathNatives()} {
		maps.Copy(all, part)
	}
	for _, name := range []string{"printf", "fprintf", "sprintf", "snprintf", "strtod", "strtof"} {
		all["__mingw_"+name] = all[name]
	}
	return all
}()

const (
	mallocAlign = 16
	errInvalid  = 22 // EINVAL
	errMemory   = 12 // ENOMEM
	errRange    = 34 // ERANGE
)

var memoryNatives = map[string]*native{
	"malloc": {1, func(t *thread, a []uint64) uint64 { return t.malloc(a[0], mallocAlign) }},
	"calloc": {2, func(t *thread, a []uint64) uint64 {
		overflow, size := bits.Mul64(a[0], a[1])
		return t.malloc(choose(overflow == 0, size, math.MaxUint64), mallocAlign)
	}},
	"aligned_alloc":   {2, func(t *thread, a []uint64) uint64 { return t.malloc(a[1], a[0]) }},
	"_aligned_malloc": {2, func(t *thread, a []uint64) uint64 { return t.malloc(a[0], a[1]) }},
	"posix_memalign":  {3, posixMemalign},
	"realloc":         {2, realloc},
	"free":            {1, free},
	"_aligned_free":   {1, free},

	"memcpy":  {3, memmove},
	"memmove": {3, memmove},
	"memset": {3, func(t *thread, a []uint64) uint64 {
		to := t.block(a[0], a[2], writing)
		for filled := copy(to, []byte{byte(a[1])}); filled < len(to); filled *= 2 {
			copy(to[filled:], to[:filled])
		}
		return a[0]
	}},
	"memcmp": {3, func(t *thread, a []uint64) uint64 {
		return uint64(bytes.Compare(t.block(a[0], a[2], reading), t.bytes(a[1], a[2], reading)))
	}},
	"memchr": {3, func(t *thread, a []uint64) uint64 {
		before := uint64(len(t.scanned(t.until(byte(a[1]), a[0], a[2]))))
		return choose(before < a[2], a[0]+before, 0)
	}},

	"__errno_location": {0, errnoAddress},
	"__error":          {0, errnoAddress},
	"_errno":           {0, errnoAddress},
	"__errno":          {0, errnoAddress},
}

var textNatives = map[string]*native{
	"strlen":  {1, func(t *thread, a []uint64) uint64 { return uint64(len(t.cString(a[0]))) }},
	"strnlen": {2, func(t *thread, a []uint64) uint64 { return uint64(len(t.scanned(t.text(a[0], a[1])))) }},
	"strcmp":  {2, func(t *thread, a []uint64) uint64 { return uint64(bytes.Compare(t.cString(a[0]), t.cString(a[1]))) }},
	"strncmp": {3, func(t *thread, a []uint64) uint64 {
		return uint64(bytes.Compare(t.scanned(t.text(a[0], a[2])), t.scanned(t.text(a[1], a[2]))))
	}},
	"strchr": {2, func(t *thread, a []uint64) uint64 {
		return found(a[0], bytes.IndexByte(t.terminated(a[0]), byte(a[1])))
	}},
	"strrchr": {2, func(t *thread, a []uint64) uint64 {
		return found(a[0], bytes.LastIndexByte(t.terminated(a[0]), byte(a[1])))
	}},
	"strstr": {2, func(t *thread, a []uint64) uint64 { return found(a[0], bytes.Index(t.cString(a[0]), t.cString(a[1]))) }},
	"strcpy": {2, func(t *thread, a []uint64) uint64 {
		t.put(a[0], t.terminated(a[1]))
		return a[0]
	}},
	"strncpy": {3, func(t *thread, a []uint64) uint64 {
		to := t.block(a[0], a[2], writing)
		clear(to[copy(to, t.text(a[1], a[2])):])
		return a[0]
	}},
	"strcat": {2, func(t *thread, a []uint64) uint64 {
		t.put(a[0]+uint64(len(t.cString(a[0]))), t.terminated(a[1]))
		return a[0]
	}},
	"strdup": {1, func(t *thread, a []uint64) uint64 {
		text := t.terminated(a[0])
		address := t.malloc(uint64(len(text)), mallocAlign)
		t.put(address, text)
		return address
	}},
}

// malloc gives a whole program null when there is no memory. At compile time that is an error.
func (t *thread) malloc(size, align uint64) uint64 {
	var o *object
	if t.process == nil {
		o = t.allocate(heap, size, align)
	} else if attempt(func() { o = t.allocate(heap, size, align) }) != nil {
		return 0
	}
	t.spend(nativeCost + int64(size/bytesPerStep))
	return o.base
}

func posixMemalign(t *thread, a []uint64) uint64 {
	if bits.OnesCount64(a[1]) != 1 || a[1] < t.sizeOf(ir.Ptr) {
		return errInvalid
	}
	address := t.malloc(a[2], a[1])
	if address == 0 {
		return errMemory
	}
	t.storeBits(a[0], t.sizeOf(ir.Ptr), address)
	return 0
}

// realloc always moves the object, so that a pointer kept across it is caught.
func realloc(t *thread, a []uint64) uint64 {
	if a[0] == 0 {
		return t.malloc(a[1], mallocAlign)
	}
	old := t.allocation(a[0])
	address := t.malloc(a[1], mallocAlign)
	if address != 0 {
		copy(t.find(address).writable, old.readable)
		free(t, a)
	}
	return address
}

func free(t *thread, a []uint64) uint64 {
	if a[0] != 0 {
		o := t.allocation(a[0])
		t.used -= int64(o.size) + overhead
		t.end(o)
	}
	return 0
}

// allocation returns the object at an address that is about to be freed.
func (t *thread) allocation(address uint64) *object {
	o := t.find(address)
	switch {
	case o == nil || o.kind != heap || o.base != address:
		fail("free of an address that malloc did not give")
	case o.ended:
		fail("free of memory that was already freed")
	}
	return o
}

func memmove(t *thread, a []uint64) uint64 {
	t.move(a[0], a[1], a[2])
	return a[0]
}

func errnoAddress(t *thread, _ []uint64) uint64 { return t.errnoLocation() }

func (m *Machine) errnoLocation() uint64 {
	if m.errno == 0 {
		m.errno = m.allocate(lent, 4, 4).base
	}
	return m.errno
}

func (m *Machine) setErrno(code uint64) { m.storeBits(m.errnoLocation(), 4, code) }

// scanned pays for having read some bytes.
func (t *thread) scanned(data []byte) []byte {
	t.spend(int64(len(data) / bytesPerStep))
	return data
}

func (t *thread) cString(address uint64) []byte { return t.scanned(t.text(address, math.MaxUint64)) }

// terminated is cString with its NUL.
func (t *thread) terminated(address uint64) []byte {
	return t.bytes(address, uint64(len(t.cString(address)))+1, reading)
}

func (t *thread) put(address uint64, data []byte) {
	copy(t.block(address, uint64(len(data)), writing), data)
}

func found(address uint64, index int) uint64 { return choose(index >= 0, address+uint64(index), 0) }
