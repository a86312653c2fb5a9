"""From a user's paths to named entries: list, open and parse the files, then attach confidences and scores."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry
from qa_gui.io.formats import possible_topologies
from qa_gui.io.naming import distinct_names, natural_order, path_prefixes, valid_text
from qa_gui.io.parsing import with_chains_parted
from qa_gui.io.runs import attach_confidences, side_files_of
from qa_gui.io.scan import Mapper, Scan, list_files, scan_paths
from qa_gui.io.user_columns import join_columns, join_score_files
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent


@dataclass(frozen=True)
class Contents:
    """What a user's paths hold, before anything is known of a target."""

    entries: list[Entry]
    """At least one, in order of name and not yet placed."""
    problems: list[Problem]
    notes: tuple[str, ...]
    table_notes: dict[str, tuple[str, ...]]
    """On each table of the user's own scores, by its file's name."""


def read_contents(
    paths: Sequence[Path],
    native: Path | None = None,
    tables: Sequence[Path] = (),
    progress: Progress = silent,
    mapper: Mapper = map,
    on_first: Callable[[Contents], None] | None = None,
) -> Contents:
    """Read files, folders and archives. Raises `InputError` if they hold no model.

    native: a file that is left out if it is among them.
    tables: of the user's own scores.
    on_first: gets the first few hundred models, if many follow. An `InputError` of its own is passed over.
    """

    def show_first(scan: Scan) -> None:
        with suppress(InputError):  # The rest may mend it, or else the whole reports it.
            if on_first:
                on_first(_contents(scan, paths, native, (), silent))

    return _contents(scan_paths(paths, progress, mapper, on_first and show_first), paths, native, tables, progress)


def input_files(paths: Sequence[Path], progress: Progress = silent) -> list[Path]:
    """Every file on disk that reading these paths may open, in a fixed order."""
    named = [path.parent.resolve() / path.name for path in paths if path.is_file()]
    beside = side_files_of(named) + [file for path in named for file in possible_topologies(path)]
    return sorted({*(file for _, _, file in list_files(paths, [], progress)), *beside}, key=str)


def left_out_as_native(name: str) -> Problem:
    return Problem("is_native", name, "it is the native")


def _contents(
    scan: Scan, paths: Sequence[Path], native: Path | None, tables: Sequence[Path], progress: Progress
) -> Contents:
    models, notes = attach_confidences(replace(scan, models=with_chains_parted(scan.models)), progress)
    if renamed := [scanned.entry for scanned in models if scanned.renamed]:
        notes.append(
            f"In {len(renamed)} of the models, several chains have one id or none. They are told apart by spare "
            f"letters: {renamed[0].name} has {', '.join(renamed[0].model.chain_names)}."
        )
    names = [(scanned.root, scanned.entry.name) for scanned in models]
    prefix = path_prefixes(paths, names + [(root, problem.name) for root, problem in scan.problems])
    problems = [
        replace(each, name=valid_text(prefix[root] + each.name), cause=valid_text(" ".join(each.cause.split())))
        for root, each in scan.problems
    ]
    entries = []
    for scanned, name in zip(models, distinct_names([prefix[root] + name for root, name in names]), strict=True):
        if scanned.entry.is_from(native):
            problems.append(left_out_as_native(name))
            continue
        entries.append(scanned.entry if name == scanned.entry.name else replace(scanned.entry, name=name))
        if scanned.warning:
            problems.append(Problem("doubtful", name, scanned.warning, ranked=True))
    if not entries:
        raise _nothing_readable(paths, problems)
    entries.sort(key=lambda entry: natural_order(entry.name))

    entries, remarks = join_score_files(entries, scan.score_files)
    notes += remarks
    table_notes = {}
    for table in tables:
        entries, remarks = join_columns(entries, table)
        table_notes[table.name] = tuple(map(valid_text, remarks))
    if scan.skipped:
        more = f" and {len(scan.skipped) - 3} more" if len(scan.skipped) > 3 else ""
        notes.append(f"Passed over, as holding no model: {', '.join(scan.skipped[:3])}{more}.")
    return Contents(entries, problems, tuple(dict.fromkeys(map(valid_text, notes))), table_notes)


def _nothing_readable(paths: Sequence[Path], problems: list[Problem]) -> InputError:
    if not problems:
        return InputError(f"{', '.join(map(str, paths[:3]))}: no PDB, mmCIF or CASP model was found")
    others = f" ({len(problems) - 1} more could not be used)" if len(problems) > 1 else ""
    return InputError(f"no model could be read. {problems[0].name}: {problems[0].cause}{others}")
