# Python's functions as C's function pointers.

from __future__ import annotations

import _ctypes
import ctypes
import functools
import sys
import threading
from typing import Any, Callable

from .library import flush_python, library, viper_flusher
from .records import Whole, carry, codec_of
from .values import POINTER, Call, CText, Number, Pointer, refuse

ANY_THREAD = 0

# What callbacks have raised, until the call around them returns. Those on the library's own threads go to any caller.
failures: dict[int, BaseException] = {}


def take_failure() -> BaseException | None:
    return failures.pop(threading.get_ident(), None) or failures.pop(ANY_THREAD, None)


class Callback(Pointer):
    """Each part of its signature is the kind that ctypes passes, and the record that this stands for, if any."""

    def __init__(self, kind: Any, result: tuple[Any, Any], *parameters: tuple[Any, Any]) -> None:
        super().__init__(kind)
        self.result_kind, result_record = result
        self.result: Any = None
        if self.result_kind is not None:
            is_text = self.result_kind is ctypes.c_char_p
            self.result = CText(is_kept=True) if is_text else codec_of(result_record or self.result_kind)
        self.parameters = parameters
        self.has_carriers = any(record for _, record in parameters)
        self.depth = 1 if isinstance(self.result, Whole) else 0  # of run, below the frame that C calls
        self.flush_viper = viper_flusher()
        self.made: dict[Any, int] = {}
        # These last for good, since the library may keep a function, or a result that points to something.
        self.functions: list[Any] = []
        self.lasting: dict[int, Any] = {}

    def lower(self, value: Any, call: Call) -> int:
        if value is None:
            return 0
        is_pointer = isinstance(value, ctypes._CFuncPtr)  # type: ignore[attr-defined]
        if is_pointer or not callable(value) and self.kind is ctypes.c_void_p:
            self.lasting[id(value)] = value
            return ctypes.cast(value, ctypes.c_void_p).value or 0
        if not callable(value):
            refuse("a function", value)
        key = value if type(value).__hash__ is not None else id(value)
        if key not in self.made:
            self.made[key] = self.make_pointer(functools.partial(self.run, value))
        return self.made[key]

    def make_pointer(self, run: Callable[..., Any]) -> int:
        kinds = [kind for kind, _ in self.parameters]
        if isinstance(self.result, Whole):
            return make_closure(run, self.result_kind, kinds, self.functions)
        is_address = isinstance(self.result, Pointer)
        pointer = ctypes.CFUNCTYPE(ctypes.c_void_p if is_address else self.result_kind, *kinds)(run)
        self.functions.append(pointer)
        return int(POINTER.unpack(pointer)[0])

    def run(self, function: Callable[..., Any], *passed: Any) -> Any:
        if failures and threading.get_ident() in failures:
            return self.zero()
        is_visitor = sys._getframe(self.depth).f_back is None
        if is_visitor:
            library.visitors.add(threading.get_ident())
        try:
            self.flush_viper()
            value = function(*(self.unload_carriers(passed) if self.has_carriers else passed))
            return self.result.lower(value) if type(self.result) is Number else self.to_result(value)
        except BaseException as error:
            failures.setdefault(ANY_THREAD if is_visitor else threading.get_ident(), error)
            return self.zero()
        finally:
            if is_visitor:
                library.visitors.discard(threading.get_ident())
            flush_python()

    def unload_carriers(self, passed: tuple[Any, ...]) -> list[Any]:
        return [carry(record, bytes(value)) if record else value for value, (_, record) in zip(passed, self.parameters)]

    def to_result(self, value: Any) -> Any:
        if self.result is None:
            return None
        if isinstance(self.result, Pointer) and isinstance(value, int):
            return value
        call = Call()
        packed = self.result.lower(value, call)
        is_address = type(self.result) is Pointer and value is not None
        if is_address or any(getattr(thing, "_objects", None) for thing in (value, *call)):
            self.lasting.update({id(thing): thing for thing in (value, *call)})
        return packed

    def zero(self) -> Any:
        if isinstance(self.result, CText):
            return self.result.lower("", Call())
        return None if self.result is None else self.result.layout.unpack(bytes(self.result.layout.size))[0]


# Ctypes refuses to make a callback that returns a struct. The libffi that it is built on has no such limit.

FFI_STRUCT = 13
FFI_NAMES = {"f": "float", "d": "double"}


class FfiType(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("alignment", ctypes.c_ushort),
        ("code", ctypes.c_ushort),
        ("elements", ctypes.c_void_p),
    ]


@functools.lru_cache(maxsize=None)
def libffi() -> Any:
    """On Unix, a library gives the symbols of those that it needs. On Windows, libffi has been loaded by some name."""
    for name in (getattr(_ctypes, "__file__", None), "libffi-8", "libffi-7", "ffi-8", "ffi-7"):
        try:
            found = ctypes.CDLL(name)
            found.ffi_closure_alloc.restype = ctypes.c_void_p
            return found
        except (OSError, AttributeError, TypeError):
            continue
    raise TypeError("a callback that returns a struct needs libffi, which this Python does not share")


def describe_all(kinds: list[Any], kept: list[Any]) -> Any:
    """Gives an array of libffi's types, which ends in a null pointer."""
    described = (ctypes.c_void_p * (len(kinds) + 1))(*[describe(kind, kept) for kind in kinds])
    kept.append(described)
    return described


def describe(kind: Any, kept: list[Any]) -> int:
    if issubclass(kind, ctypes.Array):
        members = [kind._type_] * kind._length_
    elif issubclass(kind, ctypes.Structure):
        members = [field[1] for field in kind._fields_]
    else:
        name = FFI_NAMES.get(getattr(kind, "_type_", ""), f"uint{8 * ctypes.sizeof(kind)}")
        return ctypes.addressof(FfiType.in_dll(libffi(), "ffi_type_" + name))
    described = FfiType(0, 0, FFI_STRUCT, ctypes.addressof(describe_all(members, kept)))
    kept.append(described)
    return ctypes.addressof(described)


def make_closure(run: Callable[..., bytes], result: Any, parameters: list[Any], kept: list[Any]) -> int:
    def handle(interface: int, place: int, addresses: Any, context: int) -> None:
        data = run(*[passed_at(kind, addresses[i]) for i, kind in enumerate(parameters)])
        ctypes.memmove(place, data, len(data))

    ffi = libffi()
    interface = (ctypes.c_uint64 * 16)()  # more than any target's ffi_cif
    address = ctypes.c_void_p
    handler = ctypes.CFUNCTYPE(None, address, address, ctypes.POINTER(address), address)(handle)
    kept += (interface, handler)
    code = address()
    closure = address(ffi.ffi_closure_alloc(ctypes.c_size_t(256), ctypes.byref(code)))
    signature = (len(parameters), address(describe(result, kept)), describe_all(parameters, kept))
    is_prepared = bool(closure) and ffi.ffi_prep_cif(interface, library.ffi_abi, *signature) == 0
    if not is_prepared or ffi.ffi_prep_closure_loc(closure, interface, handler, None, code) != 0:
        raise TypeError("libffi cannot make this callback")
    return code.value or 0


def passed_at(kind: Any, address: int) -> Any:
    """Copies an argument, and gives it as ctypes would to a callback."""
    value = kind.from_buffer_copy(ctypes.string_at(address, ctypes.sizeof(kind)))
    return value.value if isinstance(value, ctypes._SimpleCData) else value
