"""Which DecoyLens this is."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

import qa_gui
from qa_gui.storage import parameter_folder

_COMPUTING = ("storage", "structure", "scores")


@cache
def version() -> str:
    try:
        return metadata.version("decoylens")
    except metadata.PackageNotFoundError:
        return "checkout"


@cache
def fingerprint() -> str:
    """A digest of the code and the fitted parameters. Where it is the same, so is every score."""
    package = Path(qa_gui.__file__).parent
    code = [path for folder in _COMPUTING for path in sorted((package / folder).rglob("*.py"))]
    digest = hashlib.sha256()
    for path in [*code, *sorted(parameter_folder().glob("[!.]*.*"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
