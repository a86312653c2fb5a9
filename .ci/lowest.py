"""Prints the lowest version that pyproject.toml allows of what users and the tests need, for pip."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["ensembles"], *extras["cluster"], *extras["test"]):
    print(requirement.replace(">=", "==", 1))
