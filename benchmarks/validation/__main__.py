"""Run the studies and store their tables, or print the table that the p-value is read from."""

import argparse
import warnings
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.validation import calibration, studies
from symlib_book import results

parser = argparse.ArgumentParser(prog="python -m benchmarks.validation", description=__doc__)
task = parser.add_mutually_exclusive_group(required=True)
task.add_argument("suite", nargs="?", type=Path, help="the folder of the clustering suite")
task.add_argument("--calibrate", action="store_true", help="print significance.CRITICAL")
parser.add_argument("--only", nargs="+", choices=("level", "cutters", "power"))
options = parser.parse_args()
if options.suite and not any(options.suite.glob("*/*.data.gz")):
    parser.error(f"{options.suite} holds no BATTERY/NAME.data.gz")

warnings.simplefilter("ignore")  # a method that is asked for more clusters than it can find
with threadpool_limits(1):
    if options.calibrate:
        for band in calibration.BANDS:
            table = calibration.critical_values(band).round(2)
            print(table, f"{band} rows: {table.max(axis=1).tolist()}", sep="\n", flush=True)
    else:
        runs = {
            "level": studies.level,
            "cutters": studies.cutters,
            "power": lambda: studies.power(options.suite),
        }
        for name in options.only or runs:
            runs[name]().to_csv(results.FOLDER / f"validation-{name}.csv", index=False)
