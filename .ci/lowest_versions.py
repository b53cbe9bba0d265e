"""Print pip constraints that hold each runtime dependency at its lowest declared version."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]

for requirement in project["dependencies"] + project["optional-dependencies"]["dask"]:
    if ">=" not in requirement:
        sys.exit(f"{requirement} declares no lowest version.")
    print(requirement.replace(">=", "=="))
