"""The one way in which symlib compiles a function."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import njit
from numba.core import event

# Permissions for kernels whose last bit may differ between processors. None of them lets the
# compiler assume that values are finite.
FUSED = frozenset({"contract"})
REORDERED = frozenset({"contract", "reassoc"})


def kernel[Function: Callable[..., Any]](
    fastmath: frozenset[str] = frozenset(), *, brief: bool = False
) -> Callable[[Function], Function]:
    """Compile on first call, and cache on disk where there is room to write.

    A kernel releases the GIL unless it is ``brief``: getting it back would take longer than it did.
    """
    options: dict[str, Any] = {
        "nogil": not brief,
        "error_model": "numpy",
        "fastmath": set(fastmath) or False,
        "no_cfunc_wrapper": True,
    }

    def decorate(function: Any) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache is writable
            return njit(**options)(function)

    return decorate


class _Compiling(event.Listener):
    def __init__(self, line: str) -> None:
        self.line, self.has_paused = line, False

    def on_start(self, event: Any) -> None:
        print(self.line, end="", file=sys.stderr)
        self.line, self.has_paused = "", self.has_paused or gc.isenabled()
        gc.disable()

    def on_end(self, event: Any) -> None:
        """Nothing more needs saying."""


@contextmanager
def announce_compiling(enabled: bool) -> Iterator[None]:
    """Say why the work is slow if a kernel must be compiled. ``TQDM_DISABLE=1`` hides the line.

    The garbage collector then rests until the end, since it would add a tenth to the wait.
    """
    shown = enabled and not os.environ.get("TQDM_DISABLE")
    listener = _Compiling("symlib is compiling. That takes a few seconds, once.\n" if shown else "")
    try:
        with event.install_listener("numba:compile", listener):
            yield
    finally:
        if listener.has_paused:
            gc.enable()
