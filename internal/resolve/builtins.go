package resolve

import "strings"

// Builtin is a name that the compiler itself defines. The other names that every file has are in std/builtins.vp.
type Builtin struct {
	Name     string
	Kind     Kind // Type, Function, Constant or Module
	Everyday bool // it is no second spelling, and is not only for reflection or for the library
}

var builtins = []struct {
	kind     Kind
	everyday bool
	names    string
}{
	{Type, true, `any bool bytes callable char double float int int8 int16 int32 int64 long short size_t slice ssize_t
		str tuple uint uint8 uint16 uint32 uint64 void shared weak Optional Callable Iterator AsyncIterator Iterable Sequence`},
	{Type, false, `array float32 float64 intptr_t longlong rawarray rawptr sizet type uchar uintptr_t ulong ulonglong
		ushort CPtr`},
	{Function, true, `alignof bytes_of enumerate isinstance len offsetof print range reversed sizeof static_assert super
		typeid typeinfo typename typeof zip`},
	{Function, false, `apply defined element fields getattr hasattr is_virtual kind make_struct methods move setattr
		variants __llvmir__`},
	{Function, false, `__copyable__ __destroy__ __drop__ __dynamic__ __iterable__ __moved__ __needs_drop__ __parameters__
		__borrows__ __enclosing__ __omits__ __ordered__ __payload__ __put__ __replace__ __result__
		__reallocated__ __reordered__ __sqrt__ __swap__ __take__ __target__ __vacate__`},
	{Constant, false, `NotImplemented __doc__ __name__ __where__`},
	{Module, false, `c t`},
}

// Builtins returns every name that the compiler defines.
func Builtins() []Builtin {
	var list []Builtin
	for _, group := range builtins {
		for name := range strings.FieldsSeq(group.names) {
			list = append(list, Builtin{Name: name, Kind: group.kind, Everyday: group.everyday})
		}
	}
	return list
}
