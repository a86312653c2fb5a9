"""The commands that work on one model of a pool: their shared arguments, and finding that model."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qa_gui.cli.options import add_pool_argument, load_pool
from qa_gui.errors import InputError
from qa_gui.pipeline import is_outdated, updated
from qa_gui.progress import Progress

if TYPE_CHECKING:
    from qa_gui.pipeline import Assessment, Screen


def add_model_arguments(parser: argparse.ArgumentParser, written: str) -> None:
    add_pool_argument(parser)
    parser.add_argument(
        "--model", metavar="NAME", help="its name in ranking.csv, or its file (default: the best model)"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=f"where to write {written}")


def load_model(arguments: argparse.Namespace, progress: Progress) -> "tuple[Screen, Assessment, int]":
    """All the groups; the one with the model, as this release scores it; and the model's index."""
    from qa_gui.export import check_folder

    check_folder(arguments.out)
    groups = load_pool(arguments, progress).groups
    pool, index = find_model(groups, arguments.model)
    return groups, updated(pool, progress) if is_outdated(pool) else pool, index


def find_model(groups: "Sequence[Assessment]", typed: str | None) -> "tuple[Assessment, int]":
    """The model with this name; or else the only one in this file, or with this name but for folder and extension."""
    from qa_gui.io import model_stem

    if typed is None:
        return groups[0], int(groups[0].order[0])
    for problem in (problem for group in groups for problem in group.problems if not problem.ranked):
        if problem.name == typed:
            raise InputError(f"{problem.name} was not ranked: {problem.cause}")
    path = Path(typed).parent.resolve() / Path(typed).name
    models = [(group, index, entry) for group in groups for index, entry in enumerate(group.entries)]
    found = [(group, index) for group, index, entry in models if entry.name == typed] or [
        (group, index)
        for group, index, entry in models
        if (entry.origin and Path(entry.origin.path) == path)
        or any(f"/{name}".endswith(f"/{typed}") for name in (entry.name, model_stem(entry.name)))
    ]
    if not found and str(path) in groups[0].pool.inputs:
        # A project's entry has no path, but its name is the end of one.
        ends = [(group, index) for group, index, entry in models if path.as_posix().endswith(f"/{entry.name}")]
        found = sorted(ends, key=lambda each: len(each[0].entries[each[1]].name))[-1:]
    if len(found) > 1:
        names = " and ".join(group.entries[index].name for group, index in found[:2])
        raise InputError(f"{typed} could be any of {len(found):,} models, such as {names}. Name one of them.")
    return found[0] if found else (groups[0], groups[0].index(typed))
