package toolchain

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"os"
	"slices"
)

// COFF writes a weak definition as an undefined name with a fallback. GNU's linker forgets the fallback as soon as
// another object, or the table of exports, uses the name. So this file makes the linker's choice beforehand: the
// definition that wins becomes an ordinary one, and the others become ordinary uses.

// The storage classes of COFF symbols.
const (
	externalClass = 2
	weakClass     = 105
)

// coffObject is an object file whose symbols can be changed.
type coffObject struct {
	*pe.File
	path string
	data []byte
}

// settleWeakDefinitions rewrites those of the objects that the build made.
func (b *builder) settleWeakDefinitions(paths []string) error {
	var own []coffObject
	defined := map[string]bool{}
	for _, path := range slices.DeleteFunc(slices.Clone(paths), isArchive) {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := pe.NewFile(bytes.NewReader(data))
		if err != nil {
			continue // it is for the linker to judge
		}
		for _, s := range file.Symbols {
			isCommon := s.SectionNumber == 0 && s.Value > 0
			if s.StorageClass == externalClass && (s.SectionNumber != 0 || isCommon) {
				defined[s.Name] = true
			}
		}
		if b.isScratch(path) {
			own = append(own, coffObject{file, path, data})
		}
	}
	for _, object := range own {
		if err := object.settle(defined); err != nil {
			return err
		}
	}
	return nil
}

// settle lets each weak definition win whose name is not yet defined.
func (o coffObject) settle(defined map[string]bool) error {
	isChanged := false
	for i := 0; i < len(o.COFFSymbols); i += 1 + int(o.COFFSymbols[i].NumberOfAuxSymbols) {
		symbol := o.COFFSymbols[i]
		if symbol.StorageClass != weakClass || symbol.NumberOfAuxSymbols != 1 {
			continue
		}
		// The record after the symbol starts with the index of its fallback.
		records := o.data[int(o.PointerToSymbolTable)+i*pe.COFFSymbolSize:][:2*pe.COFFSymbolSize]
		fallback := o.COFFSymbols[binary.LittleEndian.Uint32(records[pe.COFFSymbolSize:])]
		name, err := symbol.FullName(o.StringTable)
		if err != nil || fallback.SectionNumber <= 0 {
			continue // a weak use, which falls back on 0
		}
		symbol.StorageClass, symbol.SectionNumber, symbol.Value = externalClass, 0, 0
		if !defined[name] {
			symbol.SectionNumber, symbol.Value = fallback.SectionNumber, fallback.Value
		}
		defined[name], isChanged = true, true
		clear(records)
		if _, err := binary.Encode(records, binary.LittleEndian, symbol); err != nil {
			return err
		}
	}
	if !isChanged {
		return nil
	}
	return os.WriteFile(o.path, o.data, 0o600)
}
