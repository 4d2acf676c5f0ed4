# Turning Viper's exceptions into Python's.

from __future__ import annotations

import struct
from typing import Any

from .values import Reply

ERROR_HEAD = struct.Struct("=Qq")

errors_by_hash: dict[int, Any] = {}


def read_error(reply: Reply) -> BaseException:
    type_hash, errno = reply.unpack(ERROR_HEAD)
    name, message, reason, filename = (reply.text() or "" for _ in range(4))
    cls = errors_by_hash.get(type_hash)
    if cls is None:  # the library was built with other flags than its bindings
        return RuntimeError(f"{name}: {message}")
    if issubclass(cls, (UnicodeDecodeError, UnicodeEncodeError)):
        cls = plain_error(cls)
    if issubclass(cls, OSError) and errno != 0:
        return cls(errno, reason, filename) if filename else cls(errno, reason)
    if not message:
        return cls()
    return cls(key_in(message) if issubclass(cls, KeyError) else message)


def plain_error(cls: Any) -> Any:
    """Python's errors of decoding need the text and a position, which Viper's do not have."""
    return type(cls.__name__, (cls,), {"__init__": Exception.__init__, "__str__": Exception.__str__})


class Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def key_in(message: str) -> Any:
    """The message of a KeyError is its key as repr writes it."""
    import ast  # here, since it is slow to load

    try:
        return ast.literal_eval(message)
    except (ValueError, SyntaxError, TypeError):
        return Verbatim(message)
