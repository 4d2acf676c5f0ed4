# Records as ctypes structures, whose fields refuse a number that does not fit.

from __future__ import annotations

import ctypes
import functools
import struct
from typing import Any, Callable

from .values import Call, Character, CText, Fixed, Number, Pointer, encode, fit, refuse


def is_number(kind: Any) -> bool:
    return issubclass(kind, ctypes._SimpleCData) and kind._type_ not in "czP"


@functools.lru_cache(maxsize=None)
def check_for(kind: Any) -> Any:
    """Gives a function that makes a value fit a field or an element, or None where ctypes loses nothing."""
    if kind in (ctypes.c_double, ctypes.c_bool):
        return None
    if is_number(kind) or kind is ctypes.c_char:
        return codec_of(kind).lower
    is_array = issubclass(kind, ctypes.Array)
    if kind is ctypes.c_char_p or is_array and kind._type_ is ctypes.c_char:
        return encode
    if is_array:
        return lambda value: value if isinstance(value, kind) else kind(*value)
    return None


@functools.lru_cache(maxsize=None)
def array(element: Any, length: int) -> Any:
    """Is element * length, but checks what is stored in it."""

    def store(self: Any, index: Any, value: Any) -> None:
        base.__setitem__(self, index, [check(each) for each in value] if isinstance(index, slice) else check(value))

    base = element * length
    check = check_for(element)
    if check is None or element is ctypes.c_char:
        return base
    return type(base.__name__, (base,), {"_type_": element, "_length_": length, "__setitem__": store})


class Record(ctypes.Structure):
    _alignment = 1
    _names: tuple[str, ...] = ()
    _kinds: dict[str, Any] = {}  # of the fields that ctypes knows
    _is_plain = False  # ctypes knows all its fields

    def __init__(self, /, *values: Any, **named: Any) -> None:
        if len(values) > len(self._names):
            raise TypeError(f"{type(self).__name__} has only {len(self._names)} fields")
        if self._is_plain and not named:
            ctypes.Structure.__init__(self, *values)
            return
        for name, value in [*zip(self._names, values), *named.items()]:
            if name not in self._names:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)

    def __repr__(self) -> str:
        # Reading text follows a pointer, which may be stale or another member of a union.
        shown = [name for name in self._names if self._kinds.get(name, ctypes.c_char_p) is not ctypes.c_char_p]
        parts = [f"{name}={getattr(self, name)!r}" for name in shown]
        if len(shown) < len(self._names):
            parts.append("...")
        return f"{type(self).__name__}({', '.join(parts)})"

    @classmethod
    def allocate(cls, extra: int = 0) -> Any:
        """Returns a zeroed record that is fully aligned, with extra bytes after it for a flexible array."""
        space = ctypes.create_string_buffer(ctypes.sizeof(cls) + extra + cls._alignment)
        return cls.from_buffer(space, -ctypes.addressof(space) % cls._alignment)


def complete(record: Any, size: int, /, **offsets: int) -> None:
    """Ends the declaration of a record, and checks its layout."""

    def store(self: Any, name: str, value: Any) -> None:
        check = checks.get(name)
        store_unchecked(self, name, value if check is None else check(value))

    record._kinds = dict(record._fields_)
    record._is_plain = tuple(record._kinds) == record._names
    checks = {name: check_for(kind) for name, kind in record._fields_}
    store_unchecked = ctypes.Structure.__setattr__
    if any(checks.values()):
        record.__setattr__ = store
    found = {name: getattr(record, name).offset for name in offsets}
    if ctypes.sizeof(record) != size or found != offsets:
        raise ImportError(f"the layout of {record.__name__} differs from the library's")


class Whole(Fixed):
    """A record or an array that crosses by value."""

    def __init__(self, kind: Any) -> None:
        super().__init__(f"{ctypes.sizeof(kind)}s")
        self.kind = kind

    def lower(self, value: Any, call: Call) -> bytes:
        if not isinstance(value, self.kind):
            is_array = issubclass(self.kind, ctypes.Array) and isinstance(value, (list, ctypes.Array))
            if not isinstance(value, tuple) and not is_array:
                refuse(self.kind.__name__, value)
            value = self.kind(*value)
            call.append(value)  # for what its fields point to
        return bytes(value)

    def lift(self, packed: Any) -> Any:
        return self.kind.from_buffer_copy(packed)

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        if not isinstance(old, self.kind) or id(old) in changed:
            return new
        changed.add(id(old))
        ctypes.memmove(ctypes.addressof(old), ctypes.addressof(new), self.layout.size)
        return old


@functools.lru_cache(maxsize=None)
def codec_of(kind: Any) -> Any:
    """Gives the codec of a type of ctypes."""
    if is_number(kind):
        return Number(kind)
    if kind is ctypes.c_char:
        return Character()
    if kind is ctypes.c_char_p:
        return CText()
    return Whole(kind) if issubclass(kind, (ctypes.Structure, ctypes.Array)) else Pointer(kind)


class At:
    """A field that ctypes cannot declare, because it overlaps another or is not aligned."""

    def __init__(self, kind: Any, offset: int) -> None:
        self.holder: Any = type("Holder", (ctypes.Structure,), {"_fields_": [("value", kind)]})
        self.check = check_for(kind)
        self.offset = offset

    def __get__(self, record: Any, owner: Any = None) -> Any:
        return self if record is None else self.holder.from_buffer(record, self.offset).value

    def __set__(self, record: Any, value: Any) -> None:
        if self.check is not None:
            value = self.check(value)
        self.holder.from_buffer(record, self.offset).value = value
        vars(record).setdefault("_kept", {})[self.offset] = value


class Bits:
    """A bit-field or a swapped number; with a count, a tuple of swapped numbers. Its code is the struct module's."""

    def __init__(self, code: str, start: int, width: int, order: Any, count: int | None = None) -> None:
        self.code, self.start, self.width, self.order, self.count = code, start, width, order, count

    def locate(self, record: Any, index: int) -> tuple[Any, int]:
        start = self.start + index * self.width
        size = (start % 8 + self.width + 7) // 8
        shift = 8 * size - start % 8 - self.width if self.order == "big" else start % 8
        return (ctypes.c_char * size).from_address(ctypes.addressof(record) + start // 8), shift

    def read(self, record: Any, index: int) -> Any:
        space, shift = self.locate(record, index)
        bits = int.from_bytes(space.raw, self.order) >> shift & (1 << self.width) - 1
        if self.code in "fd":
            return struct.unpack("<" + self.code, bits.to_bytes(self.width // 8, "little"))[0]
        if self.code == "q":
            return bits - (bits >> self.width - 1 << self.width)
        return bool(bits) if self.code == "?" else bits

    def bits_of(self, value: Any) -> int:
        if self.code in "fd":
            return int.from_bytes(struct.pack("<" + self.code, value), "little")
        return bool(value) if self.code == "?" else fit(value, self.width, self.code == "q")

    def write(self, record: Any, index: int, bits: int) -> None:
        space, shift = self.locate(record, index)
        mask = (1 << self.width) - 1 << shift
        others = int.from_bytes(space.raw, self.order) & ~mask
        space.raw = (others | bits << shift & mask).to_bytes(len(space), self.order)

    def __get__(self, record: Any, owner: Any = None) -> Any:
        if record is None:
            return self
        return self.read(record, 0) if self.count is None else tuple(self.read(record, i) for i in range(self.count))

    def __set__(self, record: Any, value: Any) -> None:
        values = [value] if self.count is None else list(value)
        if len(values) != (self.count or 1):
            raise ValueError(f"expected {self.count} values, not {len(values)}")
        for index, bits in enumerate([self.bits_of(each) for each in values]):
            self.write(record, index, bits)


def flexible(kind: Any, offset: int) -> Callable[[Any, int], Any]:
    return lambda record, count: array(kind, count).from_address(ctypes.addressof(record) + offset)


def carrier(*kinds: Any) -> Any:
    """A plain struct that travels in the same registers as some record that ctypes cannot describe."""
    return type("Carrier", (ctypes.Structure,), {"_fields_": [(f"f{i}", kind) for i, kind in enumerate(kinds)]})


def carry(kind: Any, data: bytes) -> Any:
    """Makes a value of ctypes from bytes, which may be fewer than a carrier has."""
    return kind.from_buffer_copy(data.ljust(ctypes.sizeof(kind), b"\0"))
