# Calling a function, through its bridge or, where it has none, by its C symbol.

from __future__ import annotations

import ctypes
import functools
import struct
from typing import Any, Callable, NoReturn

from .callbacks import failures, take_failure
from .errors import read_error
from .library import flush_python, flush_viper, library
from .records import carry
from .values import ArgumentError, Call, Codec, CText, Fixed, Reply

# The Frame of std/_bridge.vp.
ROOM = 64
STATE_OFFSET = 96
WISHES_OFFSET = 97
OUTCOME = struct.Struct(f"={ROOM}xQqQ8xB")
UNCONVERTED, NO_LOANS = 1, 2
ON_HEAP = 2

RELEASE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def enter(function: Any, *arguments: Any) -> Any:
    flush_python()
    has_lock = library.lock.acquire(False) or library.wait_for_turn()
    try:
        return function(*arguments)
    finally:
        if has_lock:
            library.lock.release()


def explain(error: Exception, function: str, parameter: str) -> NoReturn:
    """Says which argument an error is about."""
    if type(error) not in (ArgumentError, TypeError, OverflowError, ValueError):
        raise error
    kind: Any = ArgumentError if isinstance(error, TypeError) else type(error)
    raise kind(f"{function}(), argument {parameter}: {error}") from None


class Bridge:
    """If it retains, the objects among its arguments may go on pointing into the others."""

    def __init__(
        self, symbol: str, name: str, result: Any, parameters: dict[str, Codec], wishes: int = 0, retains: bool = False
    ) -> None:
        self.symbol = symbol
        self.name = name
        self.result = result
        self.names = list(parameters)
        self.codecs = list(parameters.values())
        self.wishes = wishes
        self.retains = retains
        self.request = struct.Struct("=B" + "".join(codec.slot for codec in self.codecs))
        self.frame = ctypes.c_uint64 * ((WISHES_OFFSET + self.request.size + 7) // 8)
        self.every = [(index, codec.to_slot) for index, codec in enumerate(self.codecs)]
        self.conversions = [each for each in self.every if not getattr(self.codecs[each[0]], "is_native", False)]
        self.short_reply = self.layout_of_short_reply()

    def layout_of_short_reply(self) -> struct.Struct | None:
        """Reads the result and the state in one step, if the result always lies in the frame's room."""
        if self.result is None:
            return struct.Struct(f"=?{STATE_OFFSET - 1}xB")
        if not isinstance(self.result, Fixed) or isinstance(self.result, CText) or self.result.layout.size > ROOM:
            return None
        return struct.Struct(f"={self.result.code}{STATE_OFFSET - self.result.layout.size}xB")

    def call(self, *arguments: Any) -> Any:
        frame = self.frame()
        call = Call() if self.conversions else None
        values = arguments if call is None else self.convert(self.conversions, arguments, call)
        try:
            self.request.pack_into(frame, WISHES_OFFSET, self.wishes, *values)
        except (struct.error, TypeError, OverflowError):
            call = Call()
            self.request.pack_into(frame, WISHES_OFFSET, self.wishes, *self.convert(self.every, arguments, call))
        function = library.functions.get(self.symbol) or library.bind(self.symbol, ctypes.c_bool)
        succeeded = enter(function, frame)
        has_more_to_do = failures or call is not None and (call.afterwards or self.retains)
        if succeeded and self.short_reply and not has_more_to_do:
            packed, state = self.short_reply.unpack_from(frame)
            if state == 0:
                return self.result and self.result.lift(packed)
        return self.finish(succeeded, frame, arguments, call or Call())

    def convert(self, conversions: list[tuple[int, Any]], arguments: tuple[Any, ...], call: Call) -> list[Any]:
        values = list(arguments)
        for index, to_slot in conversions:
            try:
                values[index] = to_slot(values[index], call)
            except Exception as error:
                explain(error, self.name, self.names[index])
        return values

    def finish(self, succeeded: bool, frame: Any, arguments: tuple[Any, ...], call: Call) -> Any:
        failure = take_failure() if failures else None
        reply = Reply(take_reply(frame), call)
        result = None
        if not succeeded:
            error = read_error(reply)
            failure = failure or error
        elif self.result is not None:
            result = self.result.read(reply)
        if self.retains:
            for each in call.objects:
                each._owner.keep(call.kept)
        try:
            if call.afterwards or reply.at < len(reply.data):
                self.write_back(reply, arguments)
        finally:
            if failure is not None:
                raise failure
        return result

    def write_back(self, reply: Reply, arguments: tuple[Any, ...]) -> None:
        while reply.at < len(reply.data):
            index = reply.count()
            if index < 0:
                why = "the call put something in it that cannot be copied"
                explain(TypeError(why), self.name, self.names[-1 - index])
            codec = self.codecs[index]
            reply.call.afterwards.append(functools.partial(codec.merge, arguments[index], codec.read(reply)))
        run_afterwards(reply.call)


def take_reply(frame: Any) -> bytes:
    address, length, release, state = OUTCOME.unpack_from(frame)
    if not state & ON_HEAP:
        return bytes(frame)[:length]
    data = bytes((ctypes.c_char * length).from_address(address))
    RELEASE(release)(address)
    return data


def run_afterwards(call: Call) -> None:
    changed: set[int] = set()
    for action in call.afterwards:
        action(changed)


class Plain:
    """Each part of its signature is the kind that ctypes passes, and its codec."""

    def __init__(self, symbol: str, result: tuple[Any, Any], parameters: dict[str, tuple[Any, Fixed]]) -> None:
        self.symbol = symbol
        self.result_kind, self.result = result
        self.parameters = parameters

    def call(self, *arguments: Any) -> Any:
        call = Call()
        passed = []
        for (name, (kind, codec)), value in zip(self.parameters.items(), arguments):
            try:
                passed.append(carry(kind, codec.to_bytes(value, call)))
            except Exception as error:
                explain(error, self.symbol, name)
        result = enter(library.functions.get(self.symbol) or self.bind(), *passed)
        flush_viper()
        failure = take_failure()
        if failure is not None:
            raise failure
        run_afterwards(call)
        if self.result is None:
            return None
        if issubclass(self.result_kind, ctypes._SimpleCData):  # which ctypes has unwrapped
            result = self.result_kind(result)
        return self.result.from_bytes(bytes(result).ljust(self.result.layout.size, b"\0"))

    def bind(self) -> Any:
        return library.bind(self.symbol, self.result_kind, [kind for kind, _ in self.parameters.values()])


def impossible(why: str) -> Callable[..., NoReturn]:
    def call(*arguments: Any) -> NoReturn:
        raise TypeError(why)

    return call


def operate(method: Callable[..., Any], *operands: Any) -> Any:
    """Calls the method of an operator, which leaves an operand of another type for Python to deal with."""
    try:
        return method(*operands)
    except ArgumentError:
        return NotImplemented
