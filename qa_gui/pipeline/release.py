"""Which DecoyLens this is."""

import hashlib
import json
import secrets
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from qa_gui.scores import Step
from qa_gui.storage import parameter_folder

READING_VERSION = 4
"""As a step's version, for reading files and matching their models to a target."""


@cache
def version() -> str:
    try:
        return metadata.version("decoylens")
    except metadata.PackageNotFoundError:
        return "checkout"


def digest_of(*parts: Any) -> str:
    """Of anything that JSON can hold, and of paths."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:40]


def edition_of(step: Step) -> str:
    """Equal wherever the step gives the same results. One with no version is itself only in this process."""
    return digest_of(step.name, step.version or _token(step), _parameters(parameter_folder()))


@cache
def _token(step: Step) -> str:
    return secrets.token_hex()


@cache
def _parameters(folder: Path) -> str:
    files = sorted(folder.glob("[!.]*.*"))
    return digest_of(*(hashlib.sha256(path.read_bytes()).hexdigest() for path in files))
