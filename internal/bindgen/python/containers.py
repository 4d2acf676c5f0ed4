# String, list, set, dict, tuple and optionals, which cross as copies. std/_bridgewire.vp has the other side.

from __future__ import annotations

import ctypes
import functools
import operator
import struct
from typing import Any

from .slices import claim, merge_items
from .values import ADDRESS, COUNT, SLOT, TEXT, ArgumentError, Call, Codec, Fixed, Number, Reply, encode, refuse

FLAG = struct.Struct("=?")


class String(Codec):
    def to_bytes(self, value: Any) -> bytes:
        if not isinstance(value, (str, bytes, bytearray)):
            refuse("str", value)
        return bytes(encode(value))

    def to_slot(self, value: Any, call: Call) -> bytes:
        data = self.to_bytes(value)
        return SLOT.pack(TEXT, call.address_of(data), len(data))

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        data = self.to_bytes(value)
        wire += COUNT.pack(len(data))
        wire += data

    def read(self, reply: Reply) -> Any:
        return reply.text()


class List(Codec):
    def __init__(self, element: Codec) -> None:
        self.element = element
        self.number_code = element.code if type(element) is Number else ""

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        if not hasattr(value, "__iter__") or isinstance(value, (str, dict)):
            refuse(type(self).__name__.lower(), value)
        items = list(value)
        call.append(items)
        wire += COUNT.pack(len(items))
        if isinstance(self.element, Fixed):
            wire += self.element.pack_all(items, call)
            return
        for item in items:
            self.element.write(item, wire, call)

    def read(self, reply: Reply) -> Any:
        count = reply.count()
        if self.number_code:
            return list(reply.unpack(struct.Struct(f"={count}{self.number_code}")))
        return [self.element.read(reply) for _ in range(count)]

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        if not isinstance(old, (list, bytearray)) or id(old) in changed:
            return new
        changed.add(id(old))
        old[:] = new if self.number_code else merge_items(self.element, list(old), new, changed)
        return old


class Set(List):
    def read(self, reply: Reply) -> Any:
        return set(super().read(reply))

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        return refill(old, new, changed) if isinstance(old, set) else new


class Dict(Codec):
    def __init__(self, key: Codec, value: Codec) -> None:
        self.key = key
        self.value = value
        self.entries = List(Tuple(key, value))

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        if not hasattr(value, "items"):
            refuse("dict", value)
        self.entries.write(value.items(), wire, call)

    def read(self, reply: Reply) -> Any:
        return dict(self.entries.read(reply))

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        if not isinstance(old, dict) or id(old) in changed:
            return new
        kept = [key for key in new if key in old]
        new.update(zip(kept, merge_items(self.value, [old[key] for key in kept], [new[key] for key in kept], changed)))
        return refill(old, new, changed)


def refill(old: Any, new: Any, changed: set[int]) -> Any:
    if id(old) in changed:
        return new
    changed.add(id(old))
    old.clear()
    old.update(new)
    return old


class Tuple(Codec):
    def __init__(self, *items: Codec) -> None:
        self.items = items

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        if not isinstance(value, (tuple, list)):
            refuse("tuple", value)
        if len(value) != len(self.items):
            raise ArgumentError(f"expected {len(self.items)} items, not {len(value)}")
        for codec, item in zip(self.items, value):
            codec.write(item, wire, call)

    def read(self, reply: Reply) -> Any:
        return tuple([codec.read(reply) for codec in self.items])

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        return tuple([codec.merge(a, b, changed) for codec, a, b in zip(self.items, old, new)]) if old else new


class Optional(Codec):
    def __init__(self, held: Codec) -> None:
        self.held = held

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        wire += FLAG.pack(value is not None)
        if value is not None:
            self.held.write(value, wire, call)

    def read(self, reply: Reply) -> Any:
        return self.held.read(reply) if reply.unpack(FLAG)[0] else None

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        return new if old is None or new is None else self.held.merge(old, new, changed)


class Parameter(Codec):
    """A converted type as a parameter. It also takes the record or the pointer that the C function takes."""

    def __init__(self, converted: Codec, kind: Any = (), may_be_none: bool = False) -> None:
        self.converted = converted
        self.kinds = (kind, kind._type_) if kind and issubclass(kind, ctypes._Pointer) else kind
        self.may_be_none = may_be_none

    def to_slot(self, value: Any, call: Call) -> Any:
        if value is None and self.may_be_none:
            return SLOT.pack(ADDRESS, 0, 0)
        if not isinstance(value, self.kinds):
            return self.converted.to_slot(value, call)
        return SLOT.pack(ADDRESS, ctypes.addressof(value.contents if isinstance(value, ctypes._Pointer) else value), 0)

    def read(self, reply: Reply) -> Any:
        return self.converted.read(reply)

    def merge(self, old: Any, new: Any, changed: set[int]) -> Any:
        claim(old, changed)
        changed.remove(id(old))  # for merge to add
        if self.converted.merge(old, new, changed) is not old:
            raise ArgumentError(f"the call changed a copy of a {type(old).__name__}; pass a {type(new).__name__}")
        return old


class WithFields(Codec):
    """A tuple or an optional number as a result. It also has the fields of the record that the C function gives."""

    def __init__(self, converted: Codec, base: type, kind: Any) -> None:
        self.converted = converted
        members: dict[str, Any] = {"__slots__": (), "__reduce__": lambda self: (base, (base(self),))}
        if base is tuple:
            members.update({name: property(operator.itemgetter(i)) for i, name in enumerate(kind._names)})
        else:
            members.update(tag=1, Some_value=property(base))
        self.result = type(base.__name__, (base,), members)

    def read(self, reply: Reply) -> Any:
        value = self.converted.read(reply)
        return None if value is None else self.result(value)


def refuse_change(*arguments: Any, **named: Any) -> None:
    raise TypeError("this is a copy of what the library holds, so a change would be lost; assign to the property instead")


def without_changes(base: Any, changers: str) -> Any:
    """Makes a kind of list, set or dict that cannot change. An operator such as += gives a new one of the usual kind."""
    members: dict[str, Any] = dict.fromkeys(changers.split(), refuse_change)

    def on_copy(name: str) -> Any:
        return lambda self, other: getattr(base(self), name)(other)

    in_place = ("__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "__ixor__")
    members.update({name: on_copy(name) for name in in_place if hasattr(base, name)})
    members.update(__slots__=(), __reduce__=lambda self: (base, (base(self),)), __repr__=lambda self: repr(base(self)))
    return type(base.__name__, (base,), members)


ReadOnlyList = without_changes(list, "__setitem__ __delitem__ append clear extend insert pop remove reverse sort")
ReadOnlyDict = without_changes(dict, "__setitem__ __delitem__ clear pop popitem setdefault update")
ReadOnlySet = without_changes(
    set, "add clear difference_update discard intersection_update pop remove symmetric_difference_update update"
)


@functools.lru_cache(maxsize=None)
def without_stores(cls: Any) -> Any:
    return type(cls.__name__, (cls,), {"__slots__": (), "__setattr__": refuse_change, "__module__": cls.__module__})


def read_only(value: Any) -> Any:
    is_copied_object = not getattr(value, "_is_shared", True) and value._owner.drop is not None
    if is_copied_object or isinstance(value, ctypes.Structure):
        value.__class__ = without_stores(type(value))
    if isinstance(value, list):
        return ReadOnlyList(map(read_only, value))
    if isinstance(value, dict):
        return ReadOnlyDict({key: read_only(item) for key, item in value.items()})
    if isinstance(value, tuple):
        return tuple(map(read_only, value))
    return ReadOnlySet(value) if isinstance(value, set) else value
