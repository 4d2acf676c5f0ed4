package comptime

import "github.com/viper/viper/internal/ir"

// An address is a plain integer from which its object can be computed. The address space is cut into
// regions, and a region into equal cells. Each object has a cell to itself, with unused addresses on
// both sides, so that an access that strays from it is caught, and can be blamed on it.
//
// A 64-bit target has one region of 4 GiB cells. A 32-bit target has a region for each size of cell.

type space struct {
	regions     [16]region
	regionShift uint8
	regionMask  uint64
	// firstHeapRegion is above 0 where allocations have addresses of their own.
	firstHeapRegion int

	used, limit int64 // bytes
}

type region struct {
	shift uint8 // a cell is 1<<shift bytes; 0 for a region that is not used
	cells []*object
	// The objects that have ended, oldest first.
	oldest, newest *object
	ended          int
}

type object struct {
	base uint64
	// readable and writable are the contents, each if that access needs no further check.
	readable, writable []byte

	size   uint64
	kind   kind
	ended  bool
	slot   *ir.Slot // of a local
	symbol ir.Value // of a global or a function
	next   *object  // the next to have ended
}

type kind uint8

const (
	local    kind = iota
	heap          // from malloc
	lent          // by the compiler or by the C library
	unloaded      // a global that has not been touched
	global
	routine
)

const (
	// quarantine is how many objects must end after one before its cell is used again.
	quarantine = 1 << 12
	// overhead is what the interpreter's own record of an object counts against the memory limit.
	overhead = 128
)

func (s *space) divide(pointerSize int64) {
	if pointerSize == 8 {
		s.regionShift = 60
		s.regions[0] = region{shift: 32, cells: []*object{nil}} // the first cell is around null
	} else {
		s.regionShift = 28
		for i, shift := range []uint8{0, 6, 6, 8, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 28} {
			s.regions[i].shift = shift
		}
	}
	s.regionMask = 1<<s.regionShift - 1
}

// find returns the object in whose cell an address lies, or nil.
func (s *space) find(address uint64) *object {
	r := &s.regions[address>>(s.regionShift&63)&15]
	if cell := address & s.regionMask >> (r.shift & 63); cell < uint64(len(r.cells)) {
		return r.cells[cell]
	}
	return nil
}

// reserve finds an address for an object, and gives it no contents.
func (s *space) reserve(k kind, size, align uint64) *object {
	first := 0
	if k == heap {
		first = s.firstHeapRegion
	}
	for i := first; i < len(s.regions); i++ {
		r := &s.regions[i]
		cell := uint64(1) << r.shift
		if r.shift == 0 || size > cell/2 || align > cell/4 {
			continue
		}
		start := uint64(len(r.cells)) * cell
		full := start > s.regionMask
		var o *object
		switch {
		case r.ended > quarantine || full && r.ended > 0:
			o = r.oldest
			r.oldest, r.ended = o.next, r.ended-1
			o.ended, o.slot, o.next = false, nil, nil
		case full:
			continue
		default:
			o = &object{base: uint64(i)<<s.regionShift + start + cell/4}
			r.cells = append(r.cells, o)
		}
		o.kind, o.size = k, size
		return o
	}
	fail("the interpreter has no addresses left for an object of %s", plural(size, "byte"))
	return nil
}

func (m *Machine) resetMemoryLimit() { m.limit = m.used + m.limits.Memory }

// afford fails unless size more bytes are within the memory limit.
func (m *Machine) afford(size uint64) {
	if size > uint64(max(m.limit-m.used, 0)) {
		if m.session != nil {
			fail("out of memory")
		}
		fail("compile-time code needs more than %s of memory; raise the limit with --comptime-memory",
			plural(uint64(m.limits.Memory), "byte"))
	}
}

// allocate makes a zeroed object.
func (m *Machine) allocate(k kind, size, align uint64) *object {
	m.afford(max(size, size+overhead)) // the sum may wrap
	o := m.reserve(k, size, align)
	m.used += int64(size) + overhead
	o.writable = make([]byte, size)
	o.readable = o.writable
	return o
}

// end makes every further access to an object fail.
func (s *space) end(o *object) {
	o.ended, o.readable, o.writable = true, nil, nil
	r := &s.regions[o.base>>s.regionShift]
	if r.ended == 0 {
		r.oldest = o
	} else {
		r.newest.next = o
	}
	r.newest = o
	r.ended++
}
