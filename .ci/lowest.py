"""Prints the lowest version that pyproject.toml allows of each package that users install, for pip."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["ensembles"], *extras["cluster"]):
    print(requirement.replace(">=", "==", 1))
