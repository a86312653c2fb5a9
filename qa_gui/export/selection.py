"""Which models an export holds, what they are called in it, and where it may be written."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from qa_gui.errors import InputError
from qa_gui.pipeline import Assessment
from qa_gui.project import Mark

TOP = 5


def best_and_starred(assessment: Assessment, marks: Mapping[str, Mark], top: int | None = None) -> list[int]:
    """Best first."""
    starred = {name for name, mark in marks.items() if mark.starred}
    order = assessment.order.tolist()
    return [i for place, i in enumerate(order) if place < (top or TOP) or assessment.entries[i].name in starred]


def safe_name(assessment: Assessment, index: int) -> str:
    """A name such as `rank3_model_07` that is unique in the pool, and harmless in any file system or script."""
    stem = re.sub(r"(\.(pdb|ent|cif|mmcif|gz))+(?=$|#)", "", PurePosixPath(assessment.entries[index].name).name)
    words = re.sub("[^A-Za-z0-9]+", "_", stem)[:80].strip("_")
    return f"rank{assessment.values['rank'][index]:.0f}_{words}".rstrip("_")


def models_beside(script: Path, assessment: Assessment, models: Sequence[int]) -> list[Path]:
    """Where the models go for a script that cannot hold coordinates: in a folder beside it."""
    folder = script.parent / (re.sub(r"[^A-Za-z0-9]+", "_", script.stem) + "_models")
    return [folder / f"{safe_name(assessment, index)}.pdb" for index in models]


def refuse_input(assessment: Assessment, path: Path) -> None:
    if is_input(assessment, path):
        raise InputError(f"{path} is one of the inputs, which are never overwritten. Choose another place.")


def is_input(assessment: Assessment, path: Path) -> bool:
    """Whether the path is a file that the assessment was made from, under any of its names."""
    if path.is_file():
        for other in _by_file_name(assessment.pool.inputs).get(path.resolve().name.casefold(), ()):
            with suppress(OSError):
                if path.samefile(other):
                    return True
    return False


@lru_cache(maxsize=1)
def _by_file_name(inputs: frozenset[str]) -> dict[str, list[Path]]:
    """Links are followed. With this index, checking many outputs against many inputs takes linear time."""
    index: dict[str, list[Path]] = {}
    for path in map(Path, inputs):
        index.setdefault((path.resolve() if path.is_symlink() else path).name.casefold(), []).append(path)
    return index
