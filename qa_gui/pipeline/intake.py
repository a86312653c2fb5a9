"""Reading a user's paths into assessments that have no scores yet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import read_fasta
from qa_gui.matching import Pool, check_region, read_pools
from qa_gui.pipeline.complexes import matched
from qa_gui.pipeline.misfits import going_without
from qa_gui.pipeline.processes import standing_by
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress
from qa_gui.scores.interfaces import VALIDATION
from qa_gui.structure import Target

_RESIDUES_A_FILE = 100
"""A low guess, by which a large pool's child processes start before its files have been read."""
_BYTES_A_BUNDLE = 10**6
_CHEAPER_THAN_SCORING = 3
"""With only some scores, a process may have little to do but read."""


def read_groups(
    paths: Sequence[Path],
    settings: Settings,
    progress: Progress,
    target: Target | None = None,
    on_first: Callable[[Assessment], None] | None = None,
) -> list[Assessment]:
    """One for each sequence, largest first. With a target, there is one, and models of anything else are problems.

    on_first: gets the first models of a large pool while the rest are read.
    """

    def unscored(pools: list[Pool]) -> list[Assessment]:
        inputs = _inputs(paths, settings, pools)
        return [
            Assessment(
                paths=tuple(paths),
                settings=settings,
                target=pool.target,
                entries=pool.entries,
                problems=pool.problems,
                label=pool.label,
                inputs=inputs,
                native=pool.native,
                scored=np.zeros(len(pool.entries), bool),
                reading_notes=pool.notes
                + sum(pool.table_notes.values(), ())
                + (VALIDATION,) * (len(pool.target.sequences) > 1),
            )
            for pool in pools
        ]

    def reading(stage: str, done: int, total: int) -> None:
        crew.expect(total * _RESIDUES_A_FILE // (1 if settings.scores is None else _CHEAPER_THAN_SCORING))
        progress(stage, done, total)

    with standing_by(settings) as crew:
        pools = read_pools(
            paths,
            sequence=target or (read_fasta(settings.sequence) if settings.sequence else None),
            native=settings.native,
            columns=[settings.columns] if settings.columns else [],
            b_column=None if settings.b_column == "auto" else settings.b_column,
            progress=reading,
            mapper=partial(crew.map, load=lambda chunk: len(chunk.content) / _BYTES_A_BUNDLE),
            on_first=on_first and (lambda pool: on_first(replace(unscored([pool])[0], all_read=False))),
        )
    groups = unscored(pools)
    if target is None:
        groups = [replace(group, entries=matched(group.entries, group, progress)) for group in groups]
    if settings.region:
        check_region(settings.region, groups[0].numbering)
        groups[1:] = [_with_usable_region(group, settings.region) for group in groups[1:]]
    return groups


def checked_paths(paths: Sequence[Path], settings: Settings) -> list[Path]:
    """Absolute paths, the same from whichever folder they were typed. A mistyped one is reported before any work."""
    if not paths:
        raise InputError("Name at least one file, folder or archive of models.")
    for path in (*paths, *settings.files):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
    # A link keeps its own name, which is the name that the user knows.
    return [path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name for path in paths]


def _with_usable_region(group: Assessment, region: str) -> Assessment:
    try:
        check_region(region, group.numbering)
    except InputError as error:
        return going_without(group, "region", error)
    return group


def _inputs(paths: Sequence[Path], settings: Settings, pools: list[Pool]) -> frozenset[str]:
    entries = [entry for pool in pools for entry in pool.entries]
    read = {origin.path for entry in entries for origin in (entry.origin, entry.pae_origin) if origin}
    problems = (problem for pool in pools for problem in pool.problems if problem.code != "own_output")
    names = {problem.name.partition("#")[0] for problem in problems}
    set_apart = [root / name for path in paths if path.is_dir() for root in (path, path.parent) for name in names]
    return frozenset({*read, *map(str, (*paths, *settings.files, *filter(Path.is_file, set_apart)))})
