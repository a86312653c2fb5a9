"""Reading a user's paths into pools."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io import Entry, read_fasta
from qa_gui.matching import Pool, identical_chains, in_order_of_names, match_chains, read_pools
from qa_gui.pipeline.executors import Executor
from qa_gui.pipeline.model_steps import SECONDS_A_RESIDUE
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress
from qa_gui.scores.agreement import distinct_voters
from qa_gui.structure import Target

_RESIDUES_A_FILE = 100
"""A low guess, by which a large pool's worker processes start before its files have been read."""
_READING_SHARE = 1 / 3
"""Of the work. With only some scores, a process may have little to do but read."""


def read_paths(
    paths: Sequence[Path],
    settings: Settings,
    executor: Executor,
    progress: Progress,
    target: Target | None = None,
    on_first: Callable[[Pool], None] | None = None,
) -> list[Pool]:
    """A pool for each sequence, largest first. With a target, there is one, and models of anything else are problems.

    on_first: gets the first models of a large pool while the rest are read.
    """

    def reading(stage: str, done: int, total: int) -> None:
        executor.expect(total * _RESIDUES_A_FILE * SECONDS_A_RESIDUE * (_READING_SHARE if settings.scores else 1))
        progress(stage, done, total)

    pools = read_pools(
        paths,
        sequence=target or (read_fasta(settings.sequence) if settings.sequence else None),
        native=settings.native,
        columns=[settings.columns] if settings.columns else [],
        b_column=None if settings.b_column == "auto" else settings.b_column,
        progress=reading,
        mapper=executor.map_in_order,
        on_first=on_first and (lambda pool: on_first(replace(pool, paths=tuple(paths)))),
    )
    inputs = _files_read(paths, settings, pools)
    if target is None:
        pools = [replace(pool, entries=with_chains_matched(pool.entries, pool, executor, progress)) for pool in pools]
    return [replace(pool, paths=tuple(paths), inputs=inputs) for pool in pools]


def with_chains_matched(
    entries: Sequence[Entry], pool: Pool, executor: Executor, progress: Progress
) -> tuple[Entry, ...]:
    """The entries with their identical chains in the order that agrees with a typical model of the pool."""
    target = pool.target
    if len(identical_chains(target)) == len(target.sequences):
        return tuple(entries)
    by_size = [pool.entries[index].model for index in distinct_voters(pool.entries)]
    most = max(map(len, by_size))
    fullest = [model for model in by_size if len(model) == most]
    reference = fullest[len(fullest) // 2]
    # So that the chains are in the order of the files' names, and not the other way round, in plots and tables.
    reference = in_order_of_names(reference, target)

    def match(entry: Entry) -> Entry:
        return replace(entry, model=match_chains(entry.model, reference, target))

    return tuple(executor.map_on_threads(match, entries, progress, "Matching identical chains"))


def checked_paths(paths: Sequence[Path], settings: Settings) -> list[Path]:
    """Absolute paths, the same from whichever folder they were typed. A mistyped one is reported before any work."""
    if not paths:
        raise InputError("Name at least one file, folder or archive of models.")
    for path in (*paths, *settings.files):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
    # A link keeps its own name, which is the name that the user knows.
    return [path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name for path in paths]


def _files_read(paths: Sequence[Path], settings: Settings, pools: list[Pool]) -> frozenset[str]:
    entries = [entry for pool in pools for entry in pool.entries]
    read = {origin.path for entry in entries for origin in (entry.origin, entry.pae_origin) if origin}
    problems = (problem for pool in pools for problem in pool.problems if problem.code != "own_output")
    names = {problem.name.partition("#")[0] for problem in problems}
    set_apart = [root / name for path in paths if path.is_dir() for root in (path, path.parent) for name in names]
    return frozenset({*read, *map(str, (*paths, *settings.files, *filter(Path.is_file, set_apart)))})
