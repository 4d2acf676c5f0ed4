package comptime

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/viper/viper/internal/ir"
)

type access string

const (
	reading access = "read"
	writing access = "write"
)

// nearNull is how far from null an address is taken for a member of a null pointer.
const nearNull = 1 << 20

// bytes returns the memory at an address, to read or to write.
func (m *Machine) bytes(address, size uint64, how access) []byte {
	if size == 0 {
		return nil
	}
	o := m.open(address, how)
	offset := address - o.base
	if offset > o.size || size > o.size-offset {
		fail("%s of %s at offset %d is outside %s, which has %s",
			how, plural(size, "byte"), int64(offset), o.describe(), plural(o.size, "byte"))
	}
	return o.readable[offset : offset+size]
}

// open returns the object at an address, if it allows an access.
func (m *Machine) open(address uint64, how access) *object {
	o := m.find(address)
	switch {
	case address < nearNull:
		fail("%s through a null pointer", how)
	case o == nil:
		fail("%s at address %#x, where there is no object", how, address)
	case o.ended && o.kind == local:
		fail("%s of %s after its function returned", how, o.describe())
	case o.ended:
		fail("%s of memory that was freed", how)
	case o.kind == routine:
		fail("%s of the code of %s", how, o.describe())
	case o.kind == unloaded:
		m.load(o)
	}
	if g, ok := o.symbol.(*ir.Global); ok && g.Constant && how == writing {
		fail("write to a constant")
	}
	return o
}

// text returns the bytes at an address up to a NUL, or limit bytes if there is none among them.
func (m *Machine) text(address, limit uint64) []byte { return m.until(0, address, limit) }

func (m *Machine) until(end byte, address, limit uint64) []byte {
	if limit == 0 {
		return nil
	}
	m.bytes(address, 1, reading)
	o := m.find(address)
	rest := o.readable[address-o.base:]
	rest = rest[:min(uint64(len(rest)), limit)]
	if n := bytes.IndexByte(rest, end); n >= 0 {
		return rest[:n]
	}
	if uint64(len(rest)) < limit {
		fail("text runs past the end of %s, which has %s", o.describe(), plural(o.size, "byte"))
	}
	return rest
}

func (m *Machine) loadBits(address, size uint64) uint64 {
	var word [8]byte
	copy(word[:], m.bytes(address, size, reading))
	return binary.LittleEndian.Uint64(word[:])
}

func (m *Machine) storeBits(address, size, bits uint64) {
	putBits(m.bytes(address, size, writing), bits)
}

func putBits(to []byte, bits uint64) {
	for i := range to {
		to[i] = byte(bits >> (8 * i))
	}
}

func (o *object) describe() string {
	switch symbol := o.symbol.(type) {
	case *ir.Func:
		return "'" + displayName(symbol) + "'"
	case *ir.Global:
		if symbol.Constant {
			return "a constant"
		}
		return "the global '" + symbol.Name + "'"
	}
	switch {
	case o.kind == local && o.slot.Name != "":
		return "the local '" + o.slot.Name + "'"
	case o.kind == local:
		return "a temporary"
	}
	return "an allocation"
}

func plural(n uint64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (m *Machine) sizeOf(of ir.Class) uint64 { return uint64(of.Size(m.target.PointerSize)) }

// maskOf returns the bits that a value of a class may have set.
func (m *Machine) maskOf(of ir.Class) uint64 {
	if of == ir.Bool {
		return 1
	}
	return 1<<(8*m.sizeOf(of)) - 1
}
