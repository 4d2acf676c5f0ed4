# Calling a function, through its bridge or, where it has none, by its C symbol.

from __future__ import annotations

import ctypes
import functools
import struct
from typing import Any, Callable, NoReturn

from .callbacks import failures, take_failure
from .containers import read_only
from .errors import read_error
from .library import flush_python, library, viper_flusher
from .records import carry
from .values import ArgumentError, Call, Codec, CText, Fixed, Number, Reply

# The Frame of std/_bridge.vp.
ROOM = 64
STATE_OFFSET = 96
WISHES_OFFSET = 97
OUTCOME = struct.Struct(f"={ROOM}xQqQ8xB")
UNCONVERTED, NO_LOANS, KEEP_COPIES = 1, 2, 4
ON_HEAP = 2

RELEASE = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def explain(error: Exception, function: str, parameter: str) -> NoReturn:
    """Says which argument an error is about."""
    if type(error) not in (ArgumentError, TypeError, OverflowError, ValueError):
        raise error
    kind: Any = ArgumentError if isinstance(error, TypeError) else type(error)
    raise kind(f"{function}(), argument {parameter}: {error}") from None


class Bridge:
    def __init__(
        self,
        symbol: str,
        name: str,
        result: Any,
        parameters: dict[str, Codec],
        wishes: int = 0,
        retains: bool = False,  # the objects among its arguments may go on pointing into the others
        may_point: bool = False,  # its result may point into its arguments
        is_plain: bool = False,  # it takes and gives only C's types
        is_read_only: bool = False,  # its result is a copy of a field, and must not seem to be the field
        make_plain: Callable[[], Any] | None = None,  # for a library that was linked from --emit obj, without bridges
    ) -> None:
        self.make_plain = make_plain and functools.lru_cache(maxsize=None)(make_plain)
        self.symbol = symbol
        self.name = name
        self.result = result
        self.names = list(parameters)
        self.codecs = list(parameters.values())
        self.wishes = wishes
        self.retains = retains
        self.may_point = may_point
        self.is_plain = is_plain
        self.is_read_only = is_read_only
        self.request = struct.Struct("=B" + "".join(codec.slot for codec in self.codecs))
        self.call = self.make_call()

    def layout_of_short_reply(self) -> struct.Struct | None:
        """Reads the result and the state in one step, if the result always lies in the frame's room."""
        if self.result is None:
            return struct.Struct(f"=?{STATE_OFFSET - 1}xB")
        if not isinstance(self.result, Fixed) or isinstance(self.result, CText) or self.result.layout.size > ROOM:
            return None
        return struct.Struct(f"={self.result.code}{STATE_OFFSET - self.result.layout.size}xB")

    def make_call(self) -> Callable[..., Any]:
        """Every call runs this closure, so it looks up little, and calls few functions."""
        new_frame = ctypes.c_uint64 * ((WISHES_OFFSET + self.request.size + 7) // 8)
        pack, wishes, symbol, retains = self.request.pack_into, self.wishes, self.symbol, self.retains
        conversions = [(i, codec.to_slot) for i, codec in enumerate(self.codecs) if not isinstance(codec, Number)]
        short_reply = self.layout_of_short_reply()
        lift = self.result.lift if short_reply and self.result and self.result.needs_lifting() else None
        is_void = self.result is None
        always_finishes = retains or self.is_read_only or self.may_point
        functions, acquire, release = library.functions, library.lock.acquire, library.lock.release
        nothing = Call()

        def call(*arguments: Any) -> Any:
            function = functions.get(symbol)
            if function is None:
                if self.make_plain and not library.has(symbol):
                    return self.make_plain()(*arguments)
                function = library.bind(symbol, ctypes.c_bool)
            frame = new_frame()
            values: Any = arguments
            held = nothing
            if conversions:
                values, held = list(arguments), Call()
                try:
                    for index, to_slot in conversions:
                        values[index] = to_slot(values[index], held)
                except Exception as error:
                    explain(error, self.name, self.names[index])
            try:
                pack(frame, WISHES_OFFSET, wishes, *values)
            except (struct.error, TypeError, OverflowError):
                pack(frame, WISHES_OFFSET, wishes, *self.lower_numbers(values))
            flush_python()
            has_lock = acquire(False) or library.wait_for_turn(self.is_plain)
            try:
                succeeded = function(frame)
            finally:
                if has_lock:
                    release()
            has_more_to_do = failures or held.afterwards or always_finishes
            if succeeded and short_reply and not has_more_to_do:
                packed, state = short_reply.unpack_from(frame)
                if state == 0:
                    if is_void:
                        return None
                    return lift(packed) if lift else packed
            return self.finish(succeeded, frame, arguments, held if conversions else Call())

        return call

    def lower_numbers(self, values: Any) -> list[Any]:
        """Converts the numbers that the struct module has refused, or says what is wrong with them."""
        lowered = []
        for name, codec, value in zip(self.names, self.codecs, values):
            try:
                lowered.append(codec.lower(value) if isinstance(codec, Number) else value)
            except Exception as error:
                explain(error, self.name, name)
        return lowered

    def finish(self, succeeded: bool, frame: Any, arguments: tuple[Any, ...], call: Call) -> Any:
        failure = take_failure() if failures else None
        reply = Reply(take_reply(frame), call)
        result = None
        if not succeeded:
            error = read_error(reply)
            failure = failure or error
        elif self.result is not None:
            result = self.result.read(reply)
        if self.may_point and isinstance(result, (ctypes.Structure, ctypes._Pointer)):
            vars(result)["_arguments"] = call
        if self.retains:
            for each in call.objects:
                each._owner.keep(call)
        try:
            if call.afterwards or reply.at < len(reply.data):
                self.write_back(reply, arguments)
        finally:
            if failure is not None:
                raise failure
        is_argument = any(result is each for each in arguments)
        return read_only(result) if self.is_read_only and not is_argument else result

    def write_back(self, reply: Reply, arguments: tuple[Any, ...]) -> None:
        while reply.at < len(reply.data):
            index = reply.count()
            if index < 0:
                why = "the call put something in it that cannot be copied"
                explain(TypeError(why), self.name, self.names[-1 - index])
            codec = self.codecs[index]
            reply.call.afterwards += (functools.partial(codec.merge, arguments[index], codec.read(reply)),)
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
        function = library.functions.get(self.symbol) or self.bind()
        flush_python()
        has_lock = library.lock.acquire(False) or library.wait_for_turn(is_plain=True)
        try:
            result = function(*passed)
        finally:
            if has_lock:
                library.lock.release()
        viper_flusher()()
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
