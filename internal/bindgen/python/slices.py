# Slices. A buffer of the right kind is shared with the callee, and anything else is copied.

from __future__ import annotations

import ctypes
import functools
import re
import struct
import sys
from typing import Any

from .records import Record, Whole, codec_of
from .values import POINTER_CODE, ArgumentError, Call, Fixed, Number, encode, refuse, standard_code

SLICE = struct.Struct("=" + POINTER_CODE + POINTER_CODE.lower())
NATIVE_ORDERS = "@=^" + ("<" if sys.byteorder == "little" else ">")


class SliceRecord(Record):
    data: Any
    len: int
    _element: Any

    def __iter__(self) -> Any:
        return iter(self.data[: self.len])


class BufferInfo(ctypes.Structure):
    """Python's Py_buffer."""

    _fields_ = [("address", ctypes.c_void_p), ("rest", ctypes.c_void_p * 15)]


def address_in(view: memoryview) -> int:
    if not view.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(view))
    info = BufferInfo()
    ctypes.pythonapi["PyObject_GetBuffer"](ctypes.py_object(view), ctypes.byref(info), 0)
    address = int(info.address)
    ctypes.pythonapi["PyBuffer_Release"](ctypes.byref(info))
    return address


@functools.lru_cache(maxsize=256)
def numbers_in(description: str) -> str:
    """Reduces a buffer's format to the codes of its numbers, without names, nesting and padding."""
    bare = re.sub(rf":[^:]*:|T{{|}}|\d*x|[{NATIVE_ORDERS}]", "", description)
    return "".join(map(standard_code, bare))


class Slice(Whole):
    def __init__(self, kind: Any, is_const: bool = False) -> None:
        super().__init__(kind)
        self.is_const = is_const
        self.element: Fixed = codec_of(kind._element)
        self.numbers = numbers_in(memoryview((kind._element * 1)()).format)

    def lower(self, value: Any, call: Call) -> bytes:
        if isinstance(value, self.kind):
            return bytes(value)
        if self.element.layout.size == 0:
            refuse(self.kind.__name__, value)
        if self.element.layout.size == 1:
            value = encode(value)
        view = view_of(value)
        if view is not None and self.can_share(value, view):
            address = address_in(view) if view.nbytes else 0
            if address % ctypes.alignment(self.kind._element) == 0:
                call.append(view)  # which stops its owner from resizing it
                return SLICE.pack(address, view.nbytes // view.itemsize)
        return self.copy(value, call)

    def can_share(self, value: Any, view: memoryview) -> bool:
        if not view.c_contiguous or view.readonly and not self.is_const:
            return False
        if isinstance(value, ctypes.Array):
            return value._type_ is self.kind._element or self.matches(view) and not isinstance(self.element, Whole)
        return self.matches(view)

    def matches(self, view: memoryview) -> bool:
        if view.itemsize != self.element.layout.size:
            return False
        numbers = numbers_in(view.format)
        if numbers == self.numbers:
            return True
        is_raw = isinstance(view.obj, (bytes, bytearray)) and numbers == "B"
        return is_raw or {numbers, self.numbers} in ({"c", "B"}, {"c", "b"})

    def copy(self, value: Any, call: Call) -> bytes:
        if not hasattr(value, "__len__") or isinstance(value, str):
            refuse("a sequence or a buffer", value)
        items = list(value)
        before = self.element.pack_all(items, call)
        storage = (self.kind._element * len(items)).from_buffer_copy(before)
        call += (storage, items)
        if not self.is_const:
            call.afterwards += (lambda changed: self.copy_back(value, before, bytes(storage), changed),)
        return SLICE.pack(ctypes.addressof(storage), len(items))

    def copy_back(self, value: Any, before: bytes, after: bytes, changed: set[int]) -> None:
        if after == before:
            return
        if not isinstance(value, list):
            wanted = f"a list, or a writable and contiguous buffer of {self.kind._element.__name__}"
            raise ArgumentError(f"the call changed a copy of a {type(value).__name__}; pass {wanted}")
        claim(value, changed)
        size = self.element.layout.size
        items = [self.element.from_bytes(after[at : at + size]) for at in range(0, len(after), size)]
        value[:] = items if isinstance(self.element, Number) else merge_items(self.element, value, items, changed)


def merge_items(element: Any, old: list[Any], new: list[Any], changed: set[int]) -> list[Any]:
    """Gives a list's items after a call. Where that has only moved them, or added some, none of them is written to."""

    def contents(item: Any) -> bytes:
        wire = bytearray()
        element.write(item, wire, Call())
        return bytes(wire)

    before, after = list(map(contents, old)), list(map(contents, new))
    if len(old) == len(new) and sorted(before) != sorted(after):
        return [element.merge(was, now, changed) for was, now in zip(old, new)]
    unmoved = dict(zip(before, old))
    return [unmoved.pop(now, item) for now, item in zip(after, new)]


def view_of(value: Any) -> memoryview | None:
    try:
        return memoryview(value)
    except (TypeError, ValueError):
        return None


def claim(argument: Any, changed: set[int]) -> None:
    if id(argument) in changed:
        raise ValueError(f"one {type(argument).__name__} was passed twice, and the call changed both copies")
    changed.add(id(argument))
