"""Run a sweep's fits on whatever joblib is set to use, and outlive workers that die."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
lazy from distributed import KilledWorker, wait

from symlib._types import Floats

_RESTART_SECONDS = 60  # how long a Dask cluster may be without any worker


def configured_jobs(n_jobs: int | None) -> int | None:
    """``n_jobs``, or else what ``joblib.parallel_config`` asks for; None if neither says."""
    backend, configured = get_active_backend()
    if n_jobs is None and configured is None and backend.default_n_jobs != 1:
        return int(backend.default_n_jobs)  # a cluster, all of which is there to be used
    return configured if n_jobs is None else n_jobs


def run_tasks[Task, Result](
    function: Callable[[Floats, Task], Result], data: Floats, tasks: Sequence[Task], n_jobs: int
) -> Iterator[Result]:
    """Yield ``function(data, task)`` in any order, but nothing for a task that kills its worker.

    A dying worker takes innocent tasks with it, so each lost task gets another try on its own.
    """
    backend = get_active_backend()[0]
    attempt = _on_dask if hasattr(backend, "client") and n_jobs != 1 else _on_joblib
    lost = dict(enumerate(tasks))
    for number, result in attempt(backend, function, data, lost.copy(), n_jobs):
        del lost[number]
        yield result
    for number, task in lost.items():
        for _, result in attempt(backend, function, data, {number: task}, n_jobs):
            yield result


def _numbered[Result](
    function: Callable[..., Result], number: int, *arguments: Any
) -> tuple[int, Result]:
    return number, function(*arguments)


def _on_joblib[Result](
    backend: Any, function: Callable[..., Result], data: Floats, tasks: dict[int, Any], n_jobs: int
) -> Iterator[tuple[int, Result]]:
    parallel = Parallel(
        n_jobs,
        prefer="threads",
        return_as="generator_unordered" if backend.supports_return_generator else "list",
        batch_size=1,
    )
    with suppress(BrokenProcessPool):
        yield from parallel(delayed(_numbered)(function, n, data, t) for n, t in tasks.items())


def _on_dask[Result](
    backend: Any, function: Callable[..., Result], data: Floats, tasks: dict[int, Any], n_jobs: int
) -> Iterator[tuple[int, Result]]:
    """Use the client directly.

    joblib would hang on a task that Dask gives up on, and would run tasks in the caller's own
    process whenever the cluster is down to one thread.
    """
    client, options = backend.client, {"pure": False} | backend.submit_kwargs
    with warnings.catch_warnings():
        # As a task, unlike scattered data, it can be sent again if its worker dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(data.view, **options)
    pending = {
        client.submit(_numbered, function, n, shared, t, **options) for n, t in tasks.items()
    }
    try:
        with backend.retrieval_context():
            while pending:
                try:
                    done, pending = wait(pending, timeout=1, return_when="FIRST_COMPLETED")
                except TimeoutError:
                    client.wait_for_workers(1, timeout=_RESTART_SECONDS)
                    continue
                for future in done:
                    with suppress(KilledWorker):
                        yield future.result()
    finally:
        client.cancel([shared, *pending])
