# How numbers, pointers and C's text cross. std/_bridge.vp describes the slots and the replies.

from __future__ import annotations

import ctypes
import operator
import struct
from typing import Any, Callable, NoReturn

ABSENT, ADDRESS, WIRE, TEXT = 1, 2, 3, 4
POINTER_CODE = "Q" if ctypes.sizeof(ctypes.c_void_p) == 8 else "I"
SLOT = struct.Struct("=BQq")
COUNT = struct.Struct("=q")
POINTER = struct.Struct("=" + POINTER_CODE)


class ArgumentError(TypeError, ctypes.ArgumentError):
    """A value is of the wrong type for its parameter."""


def refuse(wanted: str, value: Any) -> NoReturn:
    raise ArgumentError(f"expected {wanted}, not {type(value).__name__}")


class Call(list):  # type: ignore[type-arg]
    """Holds what the arguments of one call need until it ends. It is a list because that is quick to make."""

    objects: tuple[Any, ...] = ()  # the exported ones
    afterwards: tuple[Callable[[set[int]], None], ...] = ()  # each writes changes back, as merge does

    def address_of(self, data: bytes) -> Any:
        self.append(data)
        return POINTER.unpack(ctypes.c_char_p(data))[0]


class Reply:
    __slots__ = ("data", "at", "call")

    def __init__(self, data: bytes, call: Call) -> None:
        self.data = data
        self.at = 0
        self.call = call

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        self.at += layout.size
        return layout.unpack_from(self.data, self.at - layout.size)

    def count(self) -> int:
        return int(self.unpack(COUNT)[0])

    def text(self) -> str | None:
        length = self.count()
        if length < 0:
            return None
        self.at += length
        return decode(self.data[self.at - length : self.at])


class Codec:
    """Carries the values of one type."""

    slot = f"{SLOT.size}s"  # the struct module's format for what to_slot gives

    def to_slot(self, value: Any, call: Call) -> Any:
        wire = bytearray()
        self.write(value, wire, call)
        return SLOT.pack(WIRE, call.address_of(bytes(wire)), 0)

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        raise NotImplementedError

    def read(self, reply: Reply) -> Any:
        raise NotImplementedError

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        """Gives what is to stand in the place of old: itself with the contents of new, if it can take them.

        Changed has the ids of the objects that have been given contents, since each can hold only one.
        """
        return new


class Fixed(Codec):
    """A type that crosses by its bytes. Lower gives what the struct module packs, and lift takes what it unpacks."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.slot = "x" + code
        self.to_slot = self.lower  # type: ignore[assignment]
        self.layout = struct.Struct("=" + code)

    def lower(self, value: Any, call: Call) -> Any:
        raise NotImplementedError

    def lift(self, packed: Any) -> Any:
        return packed

    def needs_lifting(self) -> bool:
        return type(self).lift is not Fixed.lift

    def to_bytes(self, value: Any, call: Call) -> bytes:
        return self.layout.pack(self.lower(value, call))

    def from_bytes(self, data: bytes) -> Any:
        return self.lift(self.layout.unpack_from(data)[0])

    def pack_all(self, values: Any, call: Call) -> bytes:
        return b"".join([self.to_bytes(value, call) for value in values])

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        wire += self.to_bytes(value, call)

    def read(self, reply: Reply) -> Any:
        return self.lift(reply.unpack(self.layout)[0])


def bounds(width: int, is_signed: bool) -> tuple[int, int]:
    least = -(1 << width - 1) if is_signed else 0
    return least, least + (1 << width) - 1


def fit(value: Any, width: int, is_signed: bool) -> int:
    """Gives an integer that some bits can hold."""
    if not hasattr(value, "__index__"):
        refuse("an integer", value)
    number = operator.index(value)
    least, most = bounds(width, is_signed)
    if not least <= number <= most:
        raise OverflowError(f"{number} is not between {least} and {most}")
    return number


class Number(Fixed):
    """The struct module converts and checks most numbers without lower, which is slower and says more."""

    def __init__(self, kind: Any) -> None:
        super().__init__(standard_code(kind._type_))
        self.kind = kind
        self.is_integer = self.code not in "?fd"
        self.least, self.most = bounds(8 * self.layout.size, self.code.islower())

    def lower(self, value: Any, call: Call | None = None) -> Any:
        if type(value) is int and self.is_integer and self.least <= value <= self.most:
            return value
        if isinstance(value, self.kind):
            return value.value
        if self.code == "?":
            return bool(value)
        if self.is_integer:
            return fit(value, 8 * self.layout.size, self.code.islower())
        if not hasattr(value, "__float__") and not hasattr(value, "__index__"):
            refuse("a number", value)
        number = float(value)
        self.layout.pack(number)  # which raises if it is too large
        return number

    def pack_all(self, values: Any, call: Call) -> bytes:
        try:
            return struct.pack(f"={len(values)}{self.code}", *values)
        except (struct.error, TypeError, OverflowError):
            return super().pack_all(values, call)


def standard_code(code: str) -> str:
    """Replaces a format whose size depends on the machine."""
    if code not in ("l", "L", "n", "N"):
        return code
    signed = "q" if struct.calcsize(code) == 8 else "i"
    return signed if code.islower() else signed.upper()


class Member(Number):
    """A member of an enum, or any other number of its base type."""

    def __init__(self, kind: Any, members: Any) -> None:
        super().__init__(kind)
        self.members = {int(member): member for member in members}

    def lift(self, packed: Any) -> Any:
        return self.members.get(packed, packed)


class Character(Fixed):
    def __init__(self) -> None:
        super().__init__("c")

    def lower(self, value: Any, call: Call | None = None) -> bytes:
        if isinstance(value, ctypes.c_char):
            return value.value
        if isinstance(value, int):
            return bytes([fit(value, 8, value < 0) & 0xFF])
        data = encode(value)
        if not isinstance(data, (bytes, bytearray)) or len(data) != 1:
            refuse("one byte", value)
        return bytes(data)


class Pointer(Fixed):
    """Takes whatever ctypes takes for its kind."""

    def __init__(self, kind: Any) -> None:
        super().__init__(POINTER_CODE)
        self.kind = kind
        # A memmove of no bytes returns its first argument, as ctypes has converted it.
        prototype: Any = ctypes.PYFUNCTYPE(ctypes.c_void_p, kind, ctypes.c_void_p, ctypes.c_size_t)
        self.echo: Any = prototype(ctypes.cast(ctypes.memmove, ctypes.c_void_p).value)  # type: ignore[arg-type]

    def lower(self, value: Any, call: Call) -> Any:
        call.append(value)
        if type(value) is self.kind:
            return POINTER.unpack(value)[0]
        if isinstance(value, str):
            return self.lower(encode(value), call)
        if self.kind is ctypes.c_void_p and isinstance(value, int):
            fit(value, 8 * POINTER.size, value < 0)
        try:
            return self.echo(value, None, 0) or 0
        except ctypes.ArgumentError:
            refuse(self.kind.__name__, value)

    def lift(self, packed: Any) -> Any:
        if self.kind is ctypes.c_void_p:
            return packed or None
        return self.kind.from_buffer_copy(POINTER.pack(packed))


class CText(Pointer):
    """Viper's str. If the library may keep it, each distinct text lasts as long as the process."""

    lasting: dict[bytes, bytes] = {}

    def __init__(self, is_kept: bool = False) -> None:
        super().__init__(ctypes.c_char_p)
        self.is_kept = is_kept

    def lower(self, value: Any, call: Call) -> Any:
        if isinstance(value, str):
            if "\0" in value:
                raise ValueError("a str of Viper's cannot hold a NUL")
            value = encode(value)
        elif not isinstance(value, bytes):
            return super().lower(value, call)
        return call.address_of(self.lasting.setdefault(value, value) if self.is_kept else value)

    def lift(self, packed: Any) -> str | None:
        return decode(ctypes.string_at(packed)) if packed else None

    def read(self, reply: Reply) -> str | None:
        return reply.text()


class ByAddress(Codec):
    """An object of a class that is not exported, which Python knows only by a pointer."""

    def __init__(self, kind: Any, may_be_none: bool = False) -> None:
        self.pointer = Pointer(kind)
        self.may_be_none = may_be_none

    def to_slot(self, value: Any, call: Call) -> bytes:
        address = self.pointer.lower(value, call)
        if address == 0 and not self.may_be_none:
            raise ArgumentError("expected an object, not a null pointer")
        return SLOT.pack(ADDRESS, address, 0)


class Default:
    """Stands for a default that only the library can work out."""

    def __repr__(self) -> str:
        return "..."


DEFAULT = Default()


class Defaulted(Codec):
    def __init__(self, given: Codec) -> None:
        self.given = given

    def to_slot(self, value: Any, call: Call) -> Any:
        if value is DEFAULT:
            return SLOT.pack(ABSENT, 0, 0)
        if isinstance(self.given, Fixed):
            return SLOT.pack(ADDRESS, call.address_of(self.given.to_bytes(value, call)), 0)
        return self.given.to_slot(value, call)

    def read(self, reply: Reply) -> Any:
        return self.given.read(reply)

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        return self.given.merge(old, new, changed)


def encode(text: Any) -> Any:
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
