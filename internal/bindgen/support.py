import ctypes as _c
import enum as _enum
import os as _os
import struct as _struct
import sys as _sys

_library = None


def load(path=None):
    """Loads the library. The first call of a function does so too, from beside this file or the system's path."""
    global _library
    if path is None:
        pattern = {"win32": "%s.dll", "darwin": "lib%s.dylib"}.get(_sys.platform, "lib%s.so")
        path = _os.path.join(_os.path.dirname(_os.path.abspath(__file__)), pattern % _NAME)
        if not _os.path.exists(path):
            path = pattern % _NAME
    _library = _c.CDLL(_os.fspath(path))
    _Function.bound.clear()


class _Record(_c.Structure):
    _alignment = 1

    def __init__(self, *values, **named):
        if len(values) > len(self._names):
            raise TypeError("%s has only %d fields" % (type(self).__name__, len(self._names)))
        for name, value in [*zip(self._names, values), *named.items()]:
            if name not in self._names:
                raise TypeError("%s has no field %r" % (type(self).__name__, name))
            setattr(self, name, value)

    @classmethod
    def allocate(cls, extra=0):
        """Returns a zeroed record that is fully aligned, with extra bytes after it for a flexible array."""
        space = _c.create_string_buffer(_c.sizeof(cls) + extra + cls._alignment)
        return cls.from_buffer(space, -_c.addressof(space) % cls._alignment)


class _Slice(_Record):
    @classmethod
    def from_param(cls, items):
        """Takes a slice, a ctypes array or a bytearray as it is, and copies any other sequence."""
        if isinstance(items, cls):
            return items
        array = cls._element * len(items)
        if isinstance(items, bytearray) and _c.sizeof(cls._element) == 1:
            items = array.from_buffer(items)
        elif not isinstance(items, array):
            items = array(*map(_encode, items))
        result = cls(_c.cast(items, cls._fields_[0][1]), len(items))
        result._kept = items
        return result


class _At:
    """A field that ctypes cannot declare, because it overlaps another or is not aligned."""

    def __init__(self, kind, offset):
        self.holder = type("_Holder", (_c.Structure,), {"_fields_": [("value", kind)]})
        self.offset = offset

    def __get__(self, record, owner=None):
        return self if record is None else self.holder.from_buffer(record, self.offset).value

    def __set__(self, record, value):
        self.holder.from_buffer(record, self.offset).value = value
        vars(record).setdefault("_kept", {})[self.offset] = value


class _Bits:
    """A bit-field or a swapped number; with a count, a tuple of swapped numbers. Its code is the struct module's."""

    def __init__(self, code, start, width, order, count=None):
        self.code, self.start, self.width, self.order, self.count = code, start, width, order, count

    def locate(self, record, index):
        start = self.start + index * self.width
        size = (start % 8 + self.width + 7) // 8
        shift = 8 * size - start % 8 - self.width if self.order == "big" else start % 8
        return (_c.c_char * size).from_address(_c.addressof(record) + start // 8), shift

    def read(self, record, index):
        space, shift = self.locate(record, index)
        bits = int.from_bytes(space.raw, self.order) >> shift & (1 << self.width) - 1
        if self.code in "fd":
            return _struct.unpack("<" + self.code, bits.to_bytes(self.width // 8, "little"))[0]
        if self.code == "q":
            return bits - (bits >> self.width - 1 << self.width)
        return bool(bits) if self.code == "?" else bits

    def write(self, record, index, value):
        if self.code in "fd":
            value = int.from_bytes(_struct.pack("<" + self.code, value), "little")
        space, shift = self.locate(record, index)
        mask = (1 << self.width) - 1 << shift
        bits = (bool(value) if self.code == "?" else value) << shift & mask
        space.raw = (int.from_bytes(space.raw, self.order) & ~mask | bits).to_bytes(len(space), self.order)

    def __get__(self, record, owner=None):
        if record is None:
            return self
        return self.read(record, 0) if self.count is None else tuple(self.read(record, i) for i in range(self.count))

    def __set__(self, record, value):
        values = [value] if self.count is None else list(value)
        if len(values) != (self.count or 1):
            raise ValueError("expected %d values, not %d" % (self.count, len(values)))
        for index, each in enumerate(values):
            self.write(record, index, each)


def _flexible(kind, offset):
    return lambda record, count: (kind * count).from_address(_c.addressof(record) + offset)


def _verify(record, size, /, **offsets):
    found = {name: getattr(record, name).offset for name in offsets}
    if _c.sizeof(record) != size or found != offsets:
        raise ImportError("the layout of %s differs from the library's" % record.__name__)


def _carrier(*kinds):
    """A plain struct that travels in the same registers as some record that ctypes cannot describe."""
    return type("_Carrier", (_c.Structure,), {"_fields_": [("f%d" % i, kind) for i, kind in enumerate(kinds)]})


def _recast(value, source, wanted):
    if not isinstance(value, source):
        raise TypeError("expected %s, not %s" % (source.__name__, type(value).__name__))
    result = wanted()
    _c.memmove(_c.addressof(result), _c.addressof(value), min(_c.sizeof(source), _c.sizeof(wanted)))
    return result


def _encode(text):
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def _decode(data):
    return None if data is None else data.decode("utf-8", "surrogateescape")


_callbacks = {}


def _callback(function, kind):
    """Wraps a Python function once and for good, since the library may keep the pointer."""
    if function is None or isinstance(function, kind):
        return function or kind()
    if (function, kind) not in _callbacks:
        _callbacks[function, kind] = kind(function)
    return _callbacks[function, kind]


def _refuse(why):
    raise TypeError(why)


class _Function:
    bound = {}

    def __init__(self, symbol, result, *parameters):
        self.symbol, self.result, self.parameters = symbol, result, parameters

    def __call__(self, *arguments):
        if self not in self.bound:
            if _library is None:
                load()
            function = _library[self.symbol]
            function.restype, function.argtypes = self.result, self.parameters
            self.bound[self] = function
        return self.bound[self](*arguments)
