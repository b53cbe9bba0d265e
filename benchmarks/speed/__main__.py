"""Run the speed benchmark and store its tables."""

import argparse
import os
import platform
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.speed import (
    against_peers,
    choosing,
    everyday,
    growth,
    kumar_tables,
    startup,
    validating,
)
from symlib_book import results

_NEED_REAL_DATA = ("real", "real-cores")


def machine() -> list[dict[str, Any]]:
    from llvmlite.binding import get_host_cpu_name

    facts = {"processor": f"{platform.machine()} {get_host_cpu_name()}", "cores": os.cpu_count()}
    facts["Python"] = platform.python_version()
    return [facts | {name: version(name) for name in ("numpy", "numba", "scipy", "scikit-learn")}]


def parts(real: Path, tiny: bool) -> dict[str, Callable[[], Iterable[dict[str, Any]]]]:
    return {
        "machine": machine,
        "peers": partial(against_peers.measure, tiny),
        "kumar": kumar_tables.measure,
        "small": everyday.small_input,
        "shared": everyday.shared_work,
        "cores": everyday.second_core,
        "growth": growth.measure,
        "sweep": partial(growth.default_sweep, tiny),
        "start-up": partial(startup.command, tiny),
        "first-call": partial(startup.first_call, tiny),
        "large": partial(choosing.on_large_data, tiny),
        "real": partial(choosing.on_real_data, real, tiny),
        "real-cores": partial(choosing.second_core, real, tiny),
        "validate": partial(validating.measure, tiny),
    }


def main() -> None:
    names = list(parts(Path(), tiny=False))
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="parts to run")
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="the real data sets")
    parser.add_argument("--tiny", action="store_true", help="a trial run, which stores nothing")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    os.environ["TQDM_DISABLE"] = "1"
    for name in options.only:
        if name in _NEED_REAL_DATA and options.real is None:
            print(name, "skipped: name the folder of real data sets with --real")
            continue
        os.environ["OMP_NUM_THREADS"] = "1"
        rows = []
        with threadpool_limits(1):
            for row in parts(options.real, options.tiny)[name]():
                print(
                    name,
                    *(f"{v:.4g}" if isinstance(v, float) else v for v in row.values()),
                    flush=True,
                )
                rows.append(row)
        if not options.tiny:
            path = results.FOLDER / f"speed-{name}.csv"
            pd.DataFrame(rows).to_csv(path, index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
