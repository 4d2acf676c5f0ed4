# Loading the library, and letting one thread into it at a time.

from __future__ import annotations

import ctypes
import functools
import os
import sys
import threading
import warnings
from typing import Any, Callable

PATIENCE = 1  # seconds that a call waits for another before it says so


class Library:
    def __init__(self) -> None:
        self.name = ""
        self.folder = ""
        self.ffi_abi = 0  # the FFI_DEFAULT_ABI of libffi on the target
        self.handle: Any = None
        self.is_concurrent = False
        self.plain_calls_overlap = False
        self.functions: dict[str, Any] = {}
        self.lock = threading.RLock()
        self.visitors: set[int] = set()  # the library's own threads that are running a callback

    def load(self, path: str | os.PathLike[str] | None = None, *, concurrent: bool = False) -> None:
        """Loads the library. The first call of a function does so too, from beside this file or the system's path.

        Calls from several threads take turns, unless concurrent says that the library is safe without that.
        """
        if path is None:
            file = {"win32": "%s.dll", "darwin": "lib%s.dylib"}.get(sys.platform, "lib%s.so") % self.name
            beside = os.path.join(self.folder, file)
            path = beside if os.path.exists(beside) else file
        self.handle = ctypes.CDLL(os.fspath(path))
        self.is_concurrent = self.plain_calls_overlap = concurrent
        self.functions.clear()

    def has(self, symbol: str) -> bool:
        if not self.handle:
            self.load()
        return hasattr(self.handle, symbol)

    def bind(self, symbol: str, result: Any, parameters: Any = None) -> Any:
        if not self.has(symbol):
            advice = "build it with --emit shared, from the source of these bindings"
            raise ImportError(f"the library {self.name} has no {symbol}: {advice}")
        function = self.handle[symbol]
        function.restype = result
        if parameters is not None:
            function.argtypes = parameters
        self.functions[symbol] = function
        return function

    def is_held_for_good(self) -> bool:
        """Whether Python is ending while a daemon thread, which will never run again, is in a call."""
        return sys.is_finalizing() and not self.lock.acquire(False)

    def wait_for_turn(self, is_plain: bool) -> bool:
        """Says whether it has taken the lock. A visitor does not, as the call that has it may be waiting for this.

        So may a call of C's types, as a serve() waits for a stop(). Once one has waited long, they go ahead as C's would.
        """
        may_overlap = self.plain_calls_overlap if is_plain else self.is_concurrent
        if may_overlap or threading.get_ident() in self.visitors:
            return False
        if self.lock.acquire(timeout=PATIENCE):
            return True
        advice = "if the library is safe for threads, call load(concurrent=True)"
        if not is_plain:
            warnings.warn(f"a call of {self.name} is waiting for another thread's to end; {advice}", RuntimeWarning)
            return self.lock.acquire()
        self.plain_calls_overlap = True
        warnings.warn(f"calls of {self.name} from several threads will overlap from now on; {advice}", RuntimeWarning)
        return False


library = Library()


def flush_python() -> None:
    """Python and Viper each have a buffer for the process's stdout, which must be empty when the other prints."""
    try:
        sys.__stdout__.flush()
    except (AttributeError, OSError, ValueError):  # there is none, or it is closed
        pass


@functools.lru_cache(maxsize=None)
def viper_flusher() -> Callable[[], None]:
    if sys.platform == "win32":  # where stdout has no symbol, so every file is flushed
        return functools.partial(ctypes.CDLL("msvcrt").fflush, None)
    process = ctypes.CDLL(None)
    stdout = ctypes.c_void_p.in_dll(process, "stdout" if hasattr(process, "stdout") else "__stdoutp")
    return functools.partial(process.fflush, stdout)
