"""Project files: assessments with the user's stars and notes, whole in themselves."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from qa_gui.errors import Cancelled, InputError
from qa_gui.io import Entry, Origin, distinct_names, file_errors, open_origins, unpacked_name
from qa_gui.pipeline import (
    BATCH_RECORD,
    Assessment,
    Folder,
    from_json,
    read_groups,
    reading,
    version,
    write_groups,
    writing,
)
from qa_gui.problems import Problem
from qa_gui.progress import Progress, silent
from qa_gui.project.marks import Mark
from qa_gui.project.migration import read_format_1

SUFFIX = ".decoylens"
FORMAT = 2
"""Raised only for a change that earlier releases would misread. migration.py opens the earlier ones."""


@dataclass(frozen=True, eq=False)
class Project:
    groups: tuple[Assessment, ...]
    """One for each sequence, largest first."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    """By the model's name."""


def save_project(project: Project, path: Path, progress: Progress = silent) -> Path:
    """Write it atomically and return its path, to which SUFFIX is added if absent."""
    if path.suffix.lower() != SUFFIX:
        path = path.with_name(path.name + SUFFIX)
    marks = {name: asdict(mark) for name, mark in project.marks.items() if mark != Mark()}
    with writing(path) as folder:
        folder.write_json("project", {"format": FORMAT, "release": version(), "marks": marks})
        copies = _copy_files(folder, [entry for group in project.groups for entry in group.entries], progress)
        write_groups(folder, [_pointing_at(copies, group) for group in project.groups], progress)
    return path


def open_project(path: Path, progress: Progress = silent) -> Project:
    """Nothing is scored again, and no file but this one is read."""
    try:
        with reading(path) as folder:
            about = folder.read_json("project")
            if about["format"] > FORMAT:
                raise InputError(f"{path} was saved by the later DecoyLens {about['release']}. Upgrade to open it.")
            marks = {name: from_json(Mark, row) for name, row in about["marks"].items()}
            groups = (read_format_1 if about["format"] == 1 else read_groups)(folder, progress)
    except (InputError, Cancelled):
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror or error}).") from error
    except Exception as error:  # The zip, JSON and array readers each have errors of their own for damage.
        raise InputError(f"{path} is damaged, or is not a DecoyLens project ({error}).") from error
    home = str(path.absolute())
    inputs = groups[0].pool.inputs | {home}
    # Whatever the file says, its entries can only point into the file itself.
    moved = [_with_origins(group, lambda origin: replace(origin, path=home)) for group in groups]
    return Project(tuple(group.with_pool(inputs=inputs) for group in moved), marks)


def open_projects(paths: Sequence[Path], progress: Progress = silent) -> Project:
    """Several as one, such as those of a batch. Each model's name then starts with that of its pool."""
    if len(paths) == 1:
        return open_project(paths[0], progress)
    stems = [path.stem for path in paths]
    pools = stems if len(set(stems)) == len(stems) else [path.absolute().parent.name for path in paths]
    groups: list[Assessment] = []
    marks: dict[str, Mark] = {}
    for done, (path, pool) in enumerate(zip(paths, distinct_names(pools), strict=True)):
        progress("Opening", done, len(paths))
        project = open_project(path)
        groups += [_within_pool(group, pool) for group in project.groups]
        marks |= {f"{pool}/{name}": mark for name, mark in project.marks.items()}
    inputs = frozenset().union(*(group.pool.inputs for group in groups))
    return Project(tuple(group.with_pool(inputs=inputs) for group in groups), marks)


def saved_marks(path: Path) -> dict[str, Mark]:
    """The stars and notes in a project file; none if there is no such project."""
    try:
        with reading(path) as folder:
            return {
                name: Mark(row["starred"], row["note"]) for name, row in folder.read_json("project")["marks"].items()
            }
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        return {}


def find_projects(path: Path) -> list[Path]:
    """The project that a path names, or those in the output of a batch or of one of its pools. Else none."""
    if not path.is_dir():
        return [path] if path.suffix.lower() == SUFFIX else []
    if (path / BATCH_RECORD).is_file():
        return sorted(path.glob(f"*/*{SUFFIX}"))
    return sorted(path.glob(f"*{SUFFIX}")) if (path.absolute().parent / BATCH_RECORD).is_file() else []


def _within_pool(group: Assessment, pool: str) -> Assessment:
    renamed = group.renamed([f"{pool}/{entry.name}" for entry in group.entries], lambda name: f"{pool}/{name}")
    return renamed.with_pool(label=f"{pool} {group.pool.label}".strip())


def _needed(entry: Entry) -> list[Origin]:
    """The files that hold more than the entry does."""
    return [entry.pae_origin] if entry.pae_origin else []


def _copy_files(folder: Folder, entries: Sequence[Entry], progress: Progress) -> dict[Origin, Origin]:
    """Returns where in the project each origin now lies. One that can no longer be read is left out."""
    files = {origin: Origin(origin.path, origin.member) for entry in entries for origin in _needed(entry)}
    wanted = dict.fromkeys(files.values())
    members: dict[Origin, str] = {}
    for file, content in _contents(wanted):
        progress("Saving PAE", len(members), len(wanted))
        suffix = Path(unpacked_name(file.name).lower()).suffix
        # Named by content, a member keeps its name when the project is saved over itself while it is open.
        members[file] = f"files/{hashlib.sha256(content).hexdigest()[:20]}{suffix if suffix[1:].isalpha() else ''}"
        if members[file] not in folder.archive.NameToInfo:
            with folder.create(members[file]) as copy:
                copy.write(content)
    return {origin: replace(origin, path="", member=members[file]) for origin, file in files.items() if file in members}


def _contents(files: Iterable[Origin]) -> Iterator[tuple[Origin, bytes]]:
    """Of those that can still be read."""
    for _, together in groupby(sorted(files, key=attrgetter("path")), attrgetter("path")):
        with suppress(InputError), file_errors():
            for file, opener in open_origins(list(together)):
                with opener() as stream:
                    yield file, stream.read()


def _pointing_at(copies: Mapping[Origin, Origin], group: Assessment) -> Assessment:
    lost = [
        Problem("moved", entry.name, "its file had moved before the project was saved, so its PAE is lost", True)
        for entry in group.entries
        if any(origin not in copies for origin in _needed(entry))
    ]
    return _with_origins(group, copies.get).with_problems(*lost)


def _with_origins(group: Assessment, change: Callable[[Origin], Origin | None]) -> Assessment:
    entries = tuple(
        replace(
            entry,
            origin=entry.origin and change(entry.origin),
            pae_origin=entry.pae_origin and change(entry.pae_origin),
        )
        for entry in group.entries
    )
    return group.with_pool(entries=entries)
