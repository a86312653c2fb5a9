"""Which files of an output folder an earlier run wrote, and so go when the next run's come."""

import json
from pathlib import Path

from qa_gui.project import SUFFIX

RECORD = "run.json"
PROJECT_FILE = f"project{SUFFIX}"
_NAMES = ("ranking.csv", "residues.csv", RECORD, "casp_qa.txt", "pymol.pml", "chimerax.cxc", "report.html")
_IN_EACH_GROUP = (*_NAMES, "models/rank[0-9]*_*", "chimerax_models/rank[0-9]*_*")
_PATTERNS = ("groups.csv", *(f"{group}{name}" for group in ("", "groups/[0-9]*/") for name in _IN_EACH_GROUP))
"""What a run has written if its record does not list the files."""


def earlier_results(folder: Path, *, edited: bool = False) -> list[str]:
    """The relative paths of the files that the folder's record lists, or else of those that have been edited since.

    A project counts as edited, since it may hold stars, notes and grafts.
    """
    try:
        record = json.loads((folder / RECORD).read_bytes())
        listed = dict(record.get("files", {})) if "fingerprint" in record else None
    except (OSError, ValueError, TypeError, AttributeError):
        listed = None
    if listed is None:
        return []
    found = [path for pattern in _PATTERNS for path in folder.glob(pattern)] if not listed else [folder / RECORD]
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in found if path.is_file()}
    return sorted(
        name
        for name, size in (listed | sizes | {PROJECT_FILE: None}).items()
        if _lies_in(folder, name) and edited == ((folder / name).stat().st_size != size)
    )


def _lies_in(folder: Path, name: str) -> bool:
    path = folder.resolve() / name
    return path.is_file() and path.resolve() == path and path.is_relative_to(folder.resolve())
