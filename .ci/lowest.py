"""Print requirements.txt with each runtime dependency at the lowest version that we allow."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]

project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
needs = [*project["dependencies"], *extras["course"], *extras["notebooks"]]
lowest = dict(need.split(">=") for need in needs)
lowest["pyparsing"] = "3.1"  # later ones warn at the names that Matplotlib 3.9 calls them by
for line in (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines():
    if line.partition("==")[0] not in lowest:
        print(line)
for name, version in lowest.items():
    print(f"{name}=={version}")
