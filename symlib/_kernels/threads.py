"""Run kernels on a pool of threads.

Numba's own parallel layers are unsafe under either fork or Python threads. A pool that lives for
one call is safe under both.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, reduce
from itertools import chain
from math import ceil
from typing import Any

import numpy as np
lazy from joblib import cpu_count

from symlib._kernels.distances import WIDTH
from symlib._progress import progress
from symlib._types import Floats

# About a millisecond of arithmetic: enough to pay for handing it to a thread.
BLOCK_STEPS = 4_000_000
CELLS_PER_TASK = 150_000  # for a few passes of NumPy, which then stay in the cache
TASKS_AHEAD = 32  # per thread; more would pile up results for a slow reader

_inside_worker = ContextVar("inside_worker", default=False)


@cache
def _usable_cores() -> int:
    return int(cpu_count())


def thread_count() -> int:
    """Every usable core, or ``OMP_NUM_THREADS``, which joblib and Dask set in their workers."""
    if _inside_worker.get():
        return 1
    requested = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(requested)) if requested.isdigit() else _usable_cores()


@contextmanager
def as_worker() -> Iterator[None]:
    """Mark this thread as one of several, so that nothing it calls starts more."""
    token = _inside_worker.set(True)
    try:
        yield
    finally:
        _inside_worker.reset(token)


def blocks(n: int, steps_each: float, multiple: int = 1) -> list[tuple[int, int]]:
    """Cut ``range(n)`` into tasks. The cuts ignore the thread count, so sums do too."""
    if n * steps_each <= BLOCK_STEPS:
        return [(0, n)]
    count = 2 * ceil(n * steps_each / BLOCK_STEPS / 2)  # even and equal, for two threads to share
    size = multiple * ceil(n / count / multiple)
    return [(start, min(start + size, n)) for start in range(0, n, size)]


def slices(n: int, most: int) -> list[slice]:
    """Cut ``range(n)`` into equal tasks of at most so many, whatever the thread count."""
    size = most if n <= most else ceil(n / (2 * ceil(n / most / 2)))  # an even number of them
    return [slice(start, start + size) for start in range(0, n, size)]


def each_in_parallel[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item],
    description: str | None = None,
    *,
    worthwhile: bool = True,
) -> Iterator[Result]:
    """Yield ``function(item)`` in order; with a description, long work shows a progress bar."""
    shown = description is not None and not _inside_worker.get()
    threads = min(thread_count(), len(items)) if worthwhile and len(items) > 1 else 1
    step = TASKS_AHEAD * threads
    rounds = (
        _shared(function, items[at : at + step], threads) for at in range(0, len(items), step)
    )
    results = map(function, items) if threads == 1 else chain.from_iterable(rounds)
    yield from progress(results, len(items), description, enabled=shown)


def _shared[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Each thread takes the next item. This one does too: waking it for each result is slower."""
    outcomes = [Future[Result]() for _ in items]
    waiting = iter(list(zip(items, outcomes, strict=True)))

    def work(until: Future[Result]) -> None:
        with as_worker():
            while not until.done() and (task := next(waiting, None)):
                try:
                    task[1].set_result(function(task[0]))
                except BaseException as error:  # raised in its turn; nothing more is started
                    task[1].set_exception(error)
                    list(waiting)

    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            for _ in range(threads - 1):
                pool.submit(work, until=Future())
            for outcome in outcomes:
                work(until=outcome)
                yield outcome.result()
        finally:
            list(waiting)  # an interrupt waits for the running tasks only


def in_parallel[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item],
    description: str | None = None,
    *,
    worthwhile: bool = True,
) -> list[Result]:
    """The results of ``each_in_parallel`` as a list."""
    if not worthwhile:
        return [function(item) for item in items]
    return list(each_in_parallel(function, items, description))


def by_columns(function: Callable[[Floats], Floats], X: Floats) -> Floats:
    """``function(X)``, for one that has an entry in its last axis for each column by itself."""
    parts = slices(X.shape[1], 1 + CELLS_PER_TASK // len(X))
    return np.concatenate(in_parallel(lambda part: function(X[:, part]), parts), axis=-1)


def add_over_rows(
    add: Callable[..., None], shape: tuple[int, int], steps_each: float, X: Floats, *args: Any
) -> Floats:
    """Run the kernel ``add(X, start, stop, totals, *args)`` over all rows; return the totals."""
    if len(X) * steps_each <= BLOCK_STEPS:  # iterative fits on small data are mostly this call
        totals = np.zeros(shape)
        add(X, 0, len(X), totals, *args)
        return totals

    def add_block(block: tuple[int, int]) -> Floats:
        totals = np.zeros(shape)
        add(X, *block, totals, *args)
        return totals

    # Whole packets, and enough rows to outweigh the totals that each block makes.
    multiple = WIDTH * (1 + shape[0] // 8)
    return reduce(np.add, each_in_parallel(add_block, blocks(len(X), steps_each, multiple)))
