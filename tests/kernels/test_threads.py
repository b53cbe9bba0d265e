"""Threads, processes, compiling and progress."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import symlib
from benchmarks.speed import data
from symlib._kernels import jit as _jit
from symlib._kernels import threads as _threads

X, LABELS = data.make(data.Case("overlapping", 10, 3), 6_000)


def python(code, **env):
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"} | env
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=True)


def test_one_thread_and_several_agree_to_the_last_bit(monkeypatch):
    monkeypatch.setattr(_threads, "BLOCK_STEPS", 20_000)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        models = symlib.FuzzyCMeans(3, m=1.3), symlib.HarmonySearchClustering(3)
        fits = [m.set_params(max_iter=5, random_state=0).fit(X).cluster_centers_ for m in models]
        results.append(np.r_[symlib.scores(X, LABELS, list(symlib.INDICES)), np.ravel(fits)])
    np.testing.assert_array_equal(*results)


def test_small_blocks_change_no_value(monkeypatch):
    whole = symlib.scores(X, LABELS)
    monkeypatch.setattr(_threads, "BLOCK_STEPS", 20_000)
    np.testing.assert_allclose(symlib.scores(X, LABELS), whole, rtol=1e-10, atol=1e-14)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("start", ["threads", "fork", "spawn"])
def test_safe_from_threads_and_processes(monkeypatch, start):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    task = (X, LABELS, ["silhouette", "lsym_xb", "dunn"])
    expected = symlib.scores(*task)
    if start == "threads":
        with ThreadPoolExecutor(3) as pool:
            results = list(pool.map(lambda _: symlib.scores(*task), range(3)))
    else:
        with multiprocessing.get_context(start).Pool(1) as pool:
            results = [pool.apply_async(symlib.scores, task).get(timeout=120)]
    assert all(result.equals(expected) for result in results)


def test_an_interrupt_abandons_the_remaining_work(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    started, pause = [], threading.Event()

    def work(item):
        started.append(item)
        if item == 0:
            raise KeyboardInterrupt
        pause.wait(0.05)

    with pytest.raises(KeyboardInterrupt):
        _threads.in_parallel(work, range(2_000))
    assert len(started) < 1_000


def test_results_do_not_pile_up_before_a_slow_reader(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    started = []
    results = _threads.each_in_parallel(started.append, range(2_000))
    next(results)
    threading.Event().wait(0.1)
    assert len(started) < 100
    assert len(list(results)) == 1_999


def test_import_loads_nothing_heavy_and_progress_shows_only_on_long_work():
    done = python(
        "import sys, symlib\n"
        "assert not {'numpy', 'numba', 'pandas'} & set(sys.modules)\n"
        "import numpy as np, symlib._progress\n"
        "task = np.arange(2000.0), np.arange(2000) % 2\n"
        "symlib.score(*task, 'silhouette')\n"
        "print('quick work ends', file=sys.stderr)\n"
        "symlib._progress.QUIET_SECONDS = 0\n"
        "symlib.score(*task, 'silhouette')\n"
    )
    before, after = done.stderr.split("quick work ends")
    assert (done.stdout, before) == ("", "")
    assert "silhouette:" in after


def test_a_kernel_runs_where_nothing_can_be_cached():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # no source file, so no place for a cache
    assert _jit.kernel()(namespace["double"])(21) == 42
