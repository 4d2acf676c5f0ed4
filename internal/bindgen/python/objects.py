# The objects of exported classes.

from __future__ import annotations

import struct
import weakref
from typing import Any, Iterator, NoReturn

from .library import library
from .values import ADDRESS, POINTER, SLOT, ArgumentError, Call, Codec, Reply, refuse

OBJECT_ADDRESS = struct.Struct("=Q")
OBJECT_REPLY = struct.Struct("=Q?Q")

classes_by_hash: dict[int, Any] = {}
shared_objects: weakref.WeakValueDictionary[int, Object] = weakref.WeakValueDictionary()


class Owner:
    """Ends an object once no name for it, or for a part of it, is left. It also holds what the object points into."""

    __slots__ = ("address", "drop", "kept", "holders")

    def __init__(self, address: int, drop: Any) -> None:
        self.address = address
        self.drop = drop
        self.kept: dict[int, Any] = {}
        self.holders: list[Owner] = []  # for a view: those of the objects that it may lie in

    def keep(self, things: list[Any]) -> None:
        others = [thing for thing in things if thing is not self]
        self.kept.update({id(thing): thing for thing in others})
        for holder in self.holders:  # which outlast the view
            holder.keep(others)

    def __del__(self) -> None:
        if self.drop is not None and not library.is_held_for_good():
            self.drop(self.address)


class Object:
    __slots__ = ("_address", "_owner", "_kind", "__weakref__")
    _address: int
    _owner: Owner
    _kind: Any  # the class that the library made, which a class of Python's may have among other bases
    _drop: Any
    _is_shared = False
    _borrows = False  # it has a slice or a pointer, which may lead into the arguments that it was made from
    _offsets: dict[type, int]  # of its exported bases

    def __init__(self, *arguments: Any, **named: Any) -> None:
        raise TypeError(f"only the library can make a {type(self).__name__}")

    @property
    def contents(self) -> Object:
        """Lets an object stand where a pointer of ctypes would."""
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} lives in the library, and cannot be copied or pickled")


def register(cls: Any, type_hash: int, offsets: dict[type, int], drop: Any) -> None:
    cls._offsets = offsets
    cls._drop = staticmethod(drop)
    classes_by_hash[type_hash] = cls


def initialize(target: Object, made: Object) -> None:
    """Has the object that __init__ was called on take the place of the one that the library gave."""
    target._address = made._address
    target._owner = made._owner
    target._kind = made._kind
    if target._is_shared:
        shared_objects[target._address] = target


def field_view(holder: Object, cls: Any, kind: Any, offset: int) -> Any:
    """Gives a struct that lies in an object, so that a change to it is a change to the object."""
    view = kind.from_address(Instance(cls).address_of(holder, Call()) + offset)
    view._owner = holder._owner
    return view


def items_of(sequence: Any) -> Iterator[Any]:
    """Python would index until that raises, but an index out of range is a panic."""
    index = 0
    while index < len(sequence):
        yield sequence[index]
        index += 1


class Instance(Codec):
    def __init__(self, cls: Any, may_be_none: bool = False) -> None:
        self.cls = cls
        self.may_be_none = may_be_none

    def address_of(self, value: Any, call: Call) -> Any:
        if value is None and self.may_be_none:
            return 0
        if not isinstance(value, self.cls):
            refuse(self.cls.__name__, value)
        if not hasattr(value, "_address"):
            raise ArgumentError(f"the __init__ of {self.cls.__name__} has not been called")
        if not issubclass(value._kind, self.cls):
            raise ArgumentError(f"the library made this as a {value._kind.__name__}, which is no {self.cls.__name__}")
        call.objects += (value,)
        call.append(value._owner)
        return value._address + value._kind._offsets.get(self.cls, 0)

    def to_slot(self, value: Any, call: Call) -> bytes:
        address = self.address_of(value, call)
        if self.cls._is_shared:  # whose value is a handle
            address = call.address_of(POINTER.pack(address))
        return SLOT.pack(ADDRESS, address, 0)

    def write(self, value: Any, wire: bytearray, call: Call) -> None:
        wire += (POINTER if self.cls._is_shared else OBJECT_ADDRESS).pack(self.address_of(value, call))

    def read(self, reply: Reply) -> Any:
        address, is_owned, type_hash = reply.unpack(OBJECT_REPLY)
        if address == 0:
            return None
        cls = classes_by_hash.get(type_hash, self.cls)
        owner = Owner(address, cls._drop if is_owned else None)
        known = self.find(address, reply.call) if cls._is_shared or not is_owned else None
        if known is not None:
            return known
        if cls._borrows or not is_owned:
            owner.keep(reply.call)
        if not is_owned:
            owner.holders = [each._owner for each in reply.call.objects]
        made = object.__new__(cls)
        made._kind = cls
        made._address = address
        made._owner = owner
        if cls._is_shared and is_owned:
            shared_objects[address] = made
        return made

    def find(self, address: int, call: Call) -> Any:
        if self.cls._is_shared:
            return shared_objects.get(address)
        for known in call.objects:
            if isinstance(known, self.cls) and known._address + known._kind._offsets.get(self.cls, 0) == address:
                return known
        return None


class SharedByAddress(Instance):
    """A pointer to a shared object, which unlike its handle holds no count."""

    def to_slot(self, value: Any, call: Call) -> bytes:
        return SLOT.pack(ADDRESS, self.address_of(value, call), 0)


class Dropped(Codec):
    """The parameter of a class's drop, which is the address of an object that Python no longer has."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls

    def to_slot(self, value: Any, call: Call) -> bytes:
        return SLOT.pack(ADDRESS, call.address_of(POINTER.pack(value)) if self.cls._is_shared else value, 0)
