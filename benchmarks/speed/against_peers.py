"""symlib beside the fastest peer, one core against one core, through the public functions."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.data import CASES
from benchmarks.speed.environments import environment, python_of

# These compute another formula under the same name, so only their time is used.
OTHER_FORMULA = {("pycvi-lib", "db"), ("permetrics", "xb")}
# DBCV's spanning trees tie, and each program breaks the ties in its own way, so no two agree.
_DBCV_PEERS = ["hdbscan", "kdbcv", "dbcv-revisit"]


class Contest(NamedTuple):
    """Sizes and targets are pairs: for few columns, and for many."""

    work: str
    rows: tuple[int, int]
    targets: tuple[int, int]
    peers: list[str]


_ALL = ["scikit-learn", "genieclust", "permetrics", "pycvi-lib"]
_MILLION = (1_000_000, 1_000_000)
CONTESTS = [
    Contest("silhouette", (20_000, 20_000), (4, 3), ["genieclust"]),
    Contest("dunn", (20_000, 20_000), (20, 4), _ALL[1:]),
    Contest("db", _MILLION, (2, 3), _ALL),
    Contest("calinski_harabasz", _MILLION, (2, 3), _ALL),
    Contest("xb", _MILLION, (2, 3), _ALL[2:]),
    Contest("pbm", _MILLION, (2, 3), _ALL[3:]),
    Contest("sym_xb", (500_000, 20_000), (3, 2), ["neighbour search"]),
    Contest("lsym_xb", (500_000, 20_000), (3, 2), ["neighbour search"]),
    Contest("dbcv", (6_000, 6_000), (2, 2), _DBCV_PEERS),
    Contest("fcm", (20_000, 20_000), (3, 3), ["fuzzy-c-means", "scikit-fuzzy"]),
]


def measure(tiny: bool) -> Iterator[dict[str, Any]]:
    """A row for each piece of work, kind of data and peer. Raises if the values disagree."""
    with ExitStack() as stack:
        workers: dict[Path, subprocess.Popen[str]] = {}

        def ask(contender: str, *request: Any) -> tuple[float, Any]:
            python = python_of(contender)
            if python not in workers:
                workers[python] = stack.enter_context(_start_worker(python))
            worker = workers[python]
            assert worker.stdin and worker.stdout
            print(json.dumps([contender, *request]), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        for case in CASES[:1] if tiny else CASES:
            wide = case.columns > 3
            for work, rows, targets, peers in CONTESTS:
                n = 300 if tiny else rows[wide]
                ours, value = ask("symlib", work, case, n)
                for peer in peers:
                    if peer == "neighbour search":
                        peer = "scikit-learn" if wide else "scipy"
                    theirs, their_value = ask(peer, work, case, n)
                    if (peer, work) not in OTHER_FORMULA and peer not in _DBCV_PEERS:
                        np.testing.assert_allclose(
                            value, their_value, rtol=1e-6, atol=1e-6 * (work == "fcm"),
                            err_msg=f"{work} by {peer} on {case}",
                        )  # fmt: skip
                    yield {"work": work, **case._asdict(), "rows": n, "peer": peer} | {
                        "peer_seconds": theirs,
                        "seconds": ours,
                        "target": targets[wide],
                    }


def _start_worker(python: Path) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [python, "-m", "benchmarks.speed.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=environment(threads=1),
    )
