"""Project files: assessments with the user's stars and notes, whole in themselves."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from qa_gui.errors import Cancelled, InputError
from qa_gui.io import Entry, Origin, distinct_names, file_errors, natural_order, open_origins, unpacked_name
from qa_gui.pipeline import (
    BATCH_RECORD,
    Assessment,
    Folder,
    GroupSummary,
    Job,
    Screen,
    from_json,
    overview_html,
    read_groups,
    read_summaries,
    reading,
    version,
    write_groups,
    writing,
)
from qa_gui.problems import Problem
from qa_gui.progress import Progress, part, silent
from qa_gui.project.marks import Mark
from qa_gui.project.migration import read_format_1

SUFFIX = ".decoylens"
FORMAT = 2
"""Raised only for a change that earlier releases would misread. migration.py opens the earlier ones."""
_NOTEBOOK_GROUPS = 3


@dataclass(frozen=True, eq=False, init=False)
class Project:
    groups: Screen
    """An assessment for each sequence, largest first."""
    marks: Mapping[str, Mark]
    """By the model's name."""

    def __init__(self, groups: Sequence[Assessment], marks: Mapping[str, Mark] | None = None) -> None:
        vars(self).update(groups=Screen.of(groups), marks={} if marks is None else marks)

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        shown = "".join(overview_html(group) for group in islice(self.groups, _NOTEBOOK_GROUPS))
        hidden = len(self.groups) - _NOTEBOOK_GROUPS
        return shown + f"<p><code>.groups</code> has {hidden:,} more.</p>" * (hidden > 0)


def save_project(project: Project, path: Path, progress: Progress = silent) -> Path:
    """Write it atomically and return its path, to which SUFFIX is added if absent."""
    if path.suffix.lower() != SUFFIX:
        path = path.with_name(path.name + SUFFIX)
    marks = {name: asdict(mark) for name, mark in project.marks.items() if mark != Mark()}
    groups, origins = project.groups, []
    for done, group in enumerate(groups):
        part(progress, 0, 0.2)("Saving", done, len(groups))
        origins += [origin for entry in group.entries for origin in _needed(entry)]
    copied = 0.7 if origins else 0.2
    with writing(path) as folder:
        folder.write_json("project", {"format": FORMAT, "release": version(), "marks": marks})
        copies = _copy_files(folder, origins, part(progress, 0.2, copied))
        write_groups(folder, (_pointing_at(copies, group) for group in groups), len(groups), part(progress, copied, 1))
    return path


def open_project(path: Path, progress: Progress = silent) -> Project:
    """Nothing is scored again, and no file but this one is read."""
    with _project_file(path) as (folder, number, marks):
        groups = Screen.of((read_format_1 if number == 1 else read_groups)(folder, progress))
    home = str(path.absolute())
    inputs = groups[0].pool.inputs | {home}

    def moved(group: Assessment) -> Assessment:
        """Whatever the file says, its entries can only point into the file itself."""
        return _with_origins(group, lambda origin: replace(origin, path=home)).with_pool(inputs=inputs)

    return Project(groups.changed(moved), marks)


def open_projects(paths: Sequence[Path], progress: Progress = silent) -> Project:
    """Several as one screen, such as those of a batch. Each model's name then starts with that of its pool.

    Only their rows of the table are read now, and the rest of each when it is asked for.
    """
    if len(paths) == 1:
        return open_project(paths[0], progress)
    stems = [path.stem for path in paths]
    pools = stems if len(set(stems)) == len(stems) else [path.absolute().parent.name for path in paths]
    rows: list[tuple[Path, str, int, GroupSummary]] = []
    marks: dict[str, Mark] = {}
    files = {str(path.absolute()) for path in paths}
    for done, (path, pool) in enumerate(zip(paths, distinct_names(pools), strict=True)):
        progress("Opening", done, len(paths))
        with _project_file(path) as (folder, number, own_marks):
            summaries = Screen(read_format_1(folder, silent)).summaries if number == 1 else read_summaries(folder)
            files.update(folder.read_json("groups")["inputs"])
        rows += [(path, pool, *each) for each in enumerate(summaries)]
        marks |= {f"{pool}/{name}": mark for name, mark in own_marks.items()}
    inputs, latest = frozenset(files), lru_cache(maxsize=1)(open_project)

    def read(path: Path, pool: str, index: int) -> Assessment:
        return _within_pool(latest(path).groups[index], pool).with_pool(inputs=inputs)

    jobs = [Job(partial(read, path, pool, index), row.within(pool)) for path, pool, index, row in rows]
    return Project(Screen(jobs), marks)


@contextmanager
def _project_file(path: Path) -> Iterator[tuple[Folder, int, dict[str, Mark]]]:
    """With its format and its marks. Any failure to read it becomes an `InputError`."""
    try:
        with reading(path) as folder:
            about = folder.read_json("project")
            if about["format"] > FORMAT:
                raise InputError(f"{path} was saved by the later DecoyLens {about['release']}. Upgrade to open it.")
            yield folder, about["format"], {name: from_json(Mark, row) for name, row in about["marks"].items()}
    except (InputError, Cancelled):
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror or error}).") from error
    except Exception as error:  # The zip, JSON and array readers each have errors of their own for damage.
        raise InputError(f"{path} is damaged, or is not a DecoyLens project ({error}).") from error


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
        return sorted(path.glob(f"*/*{SUFFIX}"), key=lambda file: natural_order(str(file)))
    return sorted(path.glob(f"*{SUFFIX}")) if (path.absolute().parent / BATCH_RECORD).is_file() else []


def _within_pool(group: Assessment, pool: str) -> Assessment:
    renamed = group.renamed([f"{pool}/{entry.name}" for entry in group.entries], lambda name: f"{pool}/{name}")
    return renamed.with_pool(
        label=f"{pool} {group.pool.label}".strip(), job=f"{pool} {group.pool.job or group.pool.label}".strip()
    )


def _needed(entry: Entry) -> list[Origin]:
    """The files that hold more than the entry does."""
    return [entry.pae_origin] if entry.pae_origin else []


def _copy_files(folder: Folder, origins: Sequence[Origin], progress: Progress) -> dict[Origin, Origin]:
    """Returns where in the project each origin now lies. One that can no longer be read is left out."""
    files = {origin: Origin(origin.path, origin.member) for origin in origins}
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
