"""Keeping finished assessments, and what is predicted for each chain, on disk.

A file's name is a digest of all that its content depends on, so it cannot be stale. Any trouble with the cache, from
a damaged file to a full disk, only means that the work is done again.
"""

import hashlib
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from qa_gui.errors import Cancelled
from qa_gui.io import input_files
from qa_gui.matching import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.groups import GroupSummary
from qa_gui.pipeline.plan import fingerprint, make_plan
from qa_gui.pipeline.release import digest_of
from qa_gui.pipeline.screen import Screen, read_groups, write_groups
from qa_gui.pipeline.settings import Settings, all_options
from qa_gui.pipeline.stored import (
    Folder,
    PieceFile,
    Pieces,
    entry_to_json,
    read_shared,
    reading,
    write_shared,
    writing,
)
from qa_gui.progress import Progress
from qa_gui.scores import Step
from qa_gui.storage import cache_folder
from qa_gui.structure import Target

T = TypeVar("T")

LIMIT = 2 * 10**9
"""Bytes. Past it, the results that were used longest ago are removed."""

_LARGEST_READ = 64 * 10**6
"""Bytes. A larger file is known by its size, inode and times, of which the change time cannot be set back."""
_STAGE = "Checking the files"
_BYTES_A_RESIDUE = 250
_ABANDONED_SECONDS = 24 * 3600
_TRIM_EVERY = 0.02
"""Of the limit."""
_untrimmed: dict[Path, int] = {}
"""The bytes that this process has added to a cache since it last trimmed it."""


class Inputs:
    """The state of every file that an assessment will read."""

    def __init__(self, paths: Sequence[Path], settings: Settings, progress: Progress) -> None:
        self._progress = progress
        self._list = lambda: input_files([*paths, *settings.files], lambda *step: progress(_STAGE, 0, 0))
        self._files = self._list()
        self._stamps = list(map(_stamp, self._files))
        sizes = [stamp[:1] for stamp in self._stamps]
        self.outline = digest_of(_method(settings), paths, self._files, sizes)
        """Equal where the paths, the files' sizes, the settings and the release are. It needs no file to be read."""

    @cached_property
    def digest(self) -> str:
        """Equal where the outline and the files' content are."""
        contents = []
        for done, file in enumerate(self._files):
            self._progress(_STAGE, done, len(self._files))
            contents.append(_content(file))
        return f"{self.outline}-{digest_of(contents)}"

    def unchanged(self) -> bool:
        return self._stamps == list(map(_stamp, self._list()))


def load_groups(inputs: Inputs, progress: Progress) -> Screen | None:
    with suppress(OSError):
        if any(_folder().glob(f"{inputs.outline}-*.zip")):
            return _load(inputs.digest, lambda folder: read_groups(folder, progress))
    return None


def store_groups(inputs: Inputs, groups: Sequence[Assessment], progress: Progress) -> None:
    """Nothing is kept if a file changed while it was being scored."""
    if worth_caching(groups):
        name = inputs.digest  # before the check, which then covers what was read for it
        if inputs.unchanged():
            _store(name, lambda folder: write_groups(folder, groups, len(groups), progress, with_summaries=False))


def is_cacheable(settings: Settings) -> bool:
    return settings.cache and all(step.version for step in make_plan(settings).values())


def worth_caching(groups: Sequence[Assessment]) -> bool:
    """Not if they would crowd out all others, or if a model failed, which may have been for want of memory."""
    failed = any(problem.code == "failed" for group in groups for problem in group.pool.problems)
    return not failed and sum(len(group) * len(group.target) for group in groups) * _BYTES_A_RESIDUE < LIMIT / 2


def job_keys(groups: Sequence[Assessment]) -> list[str]:
    """For the unscored jobs of a screen; empty if they are not to be cached. Other jobs may come and go."""
    settings = groups[0].settings
    if not is_cacheable(settings):
        return [""] * len(groups)
    choice = groups[0].results.get("predictor")
    common = digest_of(_method(settings), files_digest(settings.files), choice and choice.digest)
    return [digest_of(common, _state(group.pool)) for group in groups]


def load_job(key: str, pieces: PieceFile) -> tuple[GroupSummary, str] | None:
    """Its summary and the name of its first piece, once all of its pieces have been added to these."""
    row = _load(key, lambda folder: folder.read_json("job"))
    if row is None:
        return None
    for name in (name for name in row["pieces"] if name not in pieces):
        if (content := _load(name, lambda folder: folder.archive.read("piece"))) is None:
            return None
        pieces.add({name: content})
    return GroupSummary.from_json(row["summary"]), row["pieces"][0]


def store_job(key: str, summary: GroupSummary, pieces: Pieces) -> None:
    for name, content in pieces.items():
        try:
            os.utime(_folder() / f"{name}.zip")
        except OSError:
            _store(name, partial(_write_piece, content))
    _store(key, lambda folder: folder.write_json("job", {"summary": asdict(summary), "pieces": list(pieces)}))


def _write_piece(content: bytes, folder: Folder) -> None:
    folder.archive.writestr("piece", content)


def _state(pool: Pool) -> list[Any]:
    origins = (origin for entry in pool.entries for origin in (entry.origin, entry.pae_origin) if origin)
    stamps = [_stamp(Path(path)) for path in dict.fromkeys(origin.path for origin in origins)]
    entries = [(entry_to_json(entry), entry.digest, entry.model.b_column.sum()) for entry in pool.entries]
    return [pool.target.sequences, pool.job, pool.label, pool.problems, pool.notes, pool.table_notes, entries, stamps]


def load_shared(step: Step, key: str, sequence: str) -> dict[str, Any] | None:
    """What a step of the scope `sequence` gave for this chain, if it can all be stored."""
    shared = _load(digest_of(key, sequence), lambda folder: read_shared(folder, step, Target((sequence,))))
    return shared if shared and len(shared) == len(step.shares) else None


def store_shared(step: Step, key: str, sequence: str, shared: Mapping[str, Any]) -> None:
    _store(digest_of(key, sequence), lambda folder: write_shared(folder, step, shared, Target((sequence,))))


def files_digest(paths: Sequence[Path]) -> str:
    """Changes with any file under these paths."""
    return digest_of([_stamp(file) for file in input_files([path for path in paths if path.exists()])])


def _load(name: str, read: Callable[[Folder], T]) -> T | None:
    path = _folder() / f"{name}.zip"
    try:
        with reading(path) as folder:
            found = read(folder)
    except Cancelled:
        raise
    except Exception:  # Absent, removed by another instance, or damaged in any of many ways.
        with suppress(OSError):
            path.unlink()
        return None
    with suppress(OSError):
        os.utime(path)
    return found


def _store(name: str, write: Callable[[Folder], None]) -> None:
    with suppress(OSError):
        with writing(_folder() / f"{name}.zip") as folder:
            write(folder)
        _trim_now_and_then((_folder() / f"{name}.zip").stat().st_size)


def _trim_now_and_then(added: int) -> None:
    """It looks at every file, which a screen cannot afford for each of its jobs."""
    folder = _folder()
    _untrimmed[folder] = _untrimmed.get(folder, LIMIT) + added
    if _untrimmed[folder] > LIMIT * _TRIM_EVERY:
        _untrimmed[folder] = 0
        _trim()


def _trim() -> None:
    total = 0
    files = [(path.stat(), path) for pattern in ("*.zip", ".*.part") for path in _folder().glob(pattern)]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        if path.suffix == ".zip":
            total += status.st_size
        if total > LIMIT if path.suffix == ".zip" else time.time() - status.st_mtime > _ABANDONED_SECONDS:
            path.unlink(missing_ok=True)


def _method(settings: Settings) -> str:
    choices = {name: value for name, value in settings.to_json().items() if all_options()[name].changes_results}
    return digest_of(fingerprint(settings), choices)


def _folder() -> Path:
    return cache_folder() / "results"


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _content(file: Path) -> Any:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _LARGEST_READ:
            return hashlib.sha256(file.read_bytes()).hexdigest()
    return _stamp(file)
