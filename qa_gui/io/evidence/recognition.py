"""Telling the files of experiments from those of models."""

from collections.abc import Sequence
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.evidence.curves import looks_like_curve
from qa_gui.io.evidence.maps import MAP_SUFFIXES
from qa_gui.io.evidence.restraint_lists import looks_like_restraints
from qa_gui.io.text import decode_text

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".fit", ".sub", ".int")
_FASTA_SUFFIXES = (".fasta", ".fa", ".faa")
_OPENING_BYTES = 20_000


def split_evidence(paths: Sequence[Path], *, has_restraints: bool = False) -> tuple[dict[str, Path], list[Path]]:
    """The files that are evidence, by the name of their option, and the other paths.

    A FASTA file that comes with restraints, or after them, gives the sequences of their proteins.
    """
    kinds = {path: _kind(path) for path in paths}
    if has_restraints or "restraints" in kinds.values():
        kinds |= {path: "proteins" for path in paths if path.suffix.lower() in _FASTA_SUFFIXES}
    evidence: dict[str, Path] = {}
    for path, kind in kinds.items():
        if kind and evidence.setdefault(kind, path) != path:
            raise InputError(f"{evidence[kind].name} and {path.name} are of one kind, and a pool takes one of each.")
    return evidence, [path for path, kind in kinds.items() if not kind]


def _kind(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.name.lower().removesuffix(".gz").endswith(MAP_SUFFIXES):
        return "map"
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        return ""
    with path.open("rb") as file:
        opening = "\n".join(decode_text(file.read(_OPENING_BYTES)).splitlines())
    return "restraints" if looks_like_restraints(opening) else "saxs" if looks_like_curve(opening) else ""
