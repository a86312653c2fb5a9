"""Listing the files under a user's paths, opening those that hold models, and having their chunks parsed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.entry import Origin, SharedArrays
from qa_gui.io.files import Opener, archive_members, file_errors, is_archive, list_folder, open_file, unpacked_size
from qa_gui.io.parsing import Chunk, ScannedModel, ScanProblem, parse_chunk
from qa_gui.io.readers import HEAD_BYTES, OpenFile
from qa_gui.io.recognition import (
    find_format,
    is_from_casp,
    is_other_kind,
    is_own_output,
    looks_like_native,
    model_stem,
    named_casp_target,
    promises_models,
    signed_source,
)
from qa_gui.io.rosetta import SCORE_FILE_ENDINGS
from qa_gui.io.side_files import is_confidence_file
from qa_gui.problems import Problem
from qa_gui.progress import Progress

_STAGE = "Reading models"
_OWN_OUTPUT = "DecoyLens wrote it in an earlier run. To rank it, name the file itself"
_MODELS_BEFORE_COUNTING = 200
_FIRST_BYTES = 20 * 10**6
"""About 200 models of 150 residues."""

_Item = TypeVar("_Item")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Works as `map` does, perhaps in other processes."""


@dataclass
class Scan:
    """All that the paths hold. Names are relative to each path."""

    models: list[ScannedModel] = field(default_factory=list)
    problems: list[ScanProblem] = field(default_factory=list)
    score_files: list[Origin] = field(default_factory=list)
    """Rosetta's."""
    members: set[Origin] = field(default_factory=set)
    """Every file inside an archive."""
    confidence_files: dict[Origin, str] = field(default_factory=dict)
    """The name of each file that is called as a predictor's confidences are."""
    skipped: list[str] = field(default_factory=list)
    """Files that hold no model, if they are of no known kind or the user named them."""


def scan_paths(
    paths: Sequence[Path], progress: Progress, mapper: Mapper = map, on_first: Callable[[Scan], None] | None = None
) -> Scan:
    """Read the models. A file that cannot be read becomes a problem; only too many models stop the work.

    on_first: gets the scan so far, once, if there is much more to read.
    """
    scanner, arrays = _Scanner(progress), SharedArrays()
    scan, count = scanner.scan, 0
    for outcomes in mapper(parse_chunk, scanner.chunks(paths)):
        if on_first and scan.models and scanner.bytes_read > _FIRST_BYTES:
            on_first(scan)
            on_first = None
        _check_count(count := count + len(outcomes))
        for each in outcomes:
            if isinstance(each, ScannedModel):
                scan.models.append(each._replace(entry=arrays.share(each.entry)))
            else:
                scan.problems.append(each)
    return scan


def list_files(
    paths: Sequence[Path], problems: list[ScanProblem], progress: Progress
) -> Iterator[tuple[int, str, Path]]:
    """(which path, name, absolute path) of each file on disk, once however many of the paths lead to it."""
    seen: set[Path] = set()
    for root, path in sorted(enumerate(paths), key=lambda pair: (not pair[1].is_dir(), len(pair[1].resolve().parts))):
        is_folder = path.is_dir()
        folder = (path if is_folder else path.parent).resolve()
        errors: list[OSError] = []
        try:
            for name in list_folder(folder, errors.append) if is_folder else [path.name]:
                progress(_STAGE, 0, len(seen) + 1)
                if is_folder and is_own_output(folder, name):
                    problems.append(ScanProblem(root, Problem("own_output", name, _OWN_OUTPUT)))
                elif (file := folder / name) not in seen:
                    seen.add(file)
                    yield root, name, file
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        for failure in errors:
            name, cause = os.path.relpath(failure.filename, folder), f"the folder cannot be read ({failure.strerror})"
            problems.append(ScanProblem(root, Problem("unreadable", name, cause)))


def _check_count(models: int) -> None:
    if models > limits.MODELS:
        raise InputError(f"there are more models than the limit of {limits.MODELS:,}")


@dataclass(frozen=True)
class _ListedFile:
    root: int
    name: str
    origin: Origin
    open: Opener
    named: bool = False
    """Whether the user gave this very file, so that it is never passed over in silence."""


class _Scanner:
    """Opens the files, and cuts those that hold models into chunks. All else that it meets goes into `scan`."""

    def __init__(self, progress: Progress) -> None:
        self.scan = Scan()
        self.bytes_read = 0
        self._progress = progress
        self._done = 0
        self._waiting = 0
        """Files, or models of the present file, still to be read."""

    def chunks(self, paths: Sequence[Path]) -> Iterator[Chunk]:
        for file in self._files(paths):
            self._report()
            if file.name.lower().endswith(SCORE_FILE_ENDINGS):
                self.scan.score_files.append(file.origin)
            elif is_confidence_file(file.name):
                self.scan.confidence_files[file.origin] = file.name
            elif not is_other_kind(file.name):
                yield from self._numbered(file)
            elif file.named:
                self.scan.skipped.append(file.name)

    def _files(self, paths: Sequence[Path]) -> Iterator[_ListedFile]:
        """With each archive's members in its place."""
        files = list(list_files(paths, self.scan.problems, self._progress))
        if len(files) > limits.MODELS:
            _check_count(sum(model_stem(name) != name for _, name, _ in files))
        is_folder = [path.is_dir() for path in paths]
        for done, (root, name, path) in enumerate(files):
            self._waiting = len(files) - done
            if not is_archive(name):
                yield _ListedFile(root, name, Origin(str(path)), partial(open_file, path), named=not is_folder[root])
                continue
            for member, opener in self._until_failure(root, name, archive_members(path)):
                self.scan.members.add(origin := Origin(str(path), member))
                yield _ListedFile(root, f"{name}/{member}" if is_folder[root] else member, origin, opener)

    def _numbered(self, file: _ListedFile) -> Iterator[Chunk]:
        """The file's chunks, each with its index if there are several."""
        chunks = self._until_failure(file.root, file.name, self._split(file))
        opening, bytes_before = list(islice(chunks, 2)), self.bytes_read
        for index, chunk in enumerate(chain(opening, chunks)):
            if index == _MODELS_BEFORE_COUNTING and not file.origin.member:
                self._count_ahead(file, index, self.bytes_read - bytes_before)
            self._done += 1
            self.bytes_read += len(chunk.content)
            if len(opening) == 1:
                yield chunk
            else:
                yield replace(chunk, index=index)
                self._waiting = max(1, self._waiting - (index >= _MODELS_BEFORE_COUNTING))
                self._report()

    def _split(self, file: _ListedFile) -> Iterator[Chunk]:
        name = file.name
        if is_archive(name):
            raise InputError("an archive inside an archive is not opened: unpack the outer one")
        if file.named and name.lower().endswith(".decoylens"):
            raise InputError("it is a saved project, not a model: open it first (`api.load`), and add models to that")
        with file.open() as stream:
            head = stream.read(HEAD_BYTES)
            reader = find_format(head)
            if promises_models(name) or file.named or reader.recognises(head):
                about = file.root, name, file.origin
                signs = signed_source(head), looks_like_native(name, head), is_from_casp(name, head)
                casp_target = named_casp_target(name, head)
                for content in reader.split(OpenFile(name, file.origin, head, stream)):
                    yield Chunk(content, reader.parse, *about, *signs, casp_target)
            else:
                self.scan.skipped.append(name)

    def _count_ahead(self, file: _ListedFile, done: int, done_bytes: int) -> None:
        """Judge from its size how many models a long file has left, for the progress bar.

        Only if they may be too many are they counted, so that such a file is refused at once.
        """
        left = 0
        with suppress(InputError), file_errors():
            left = done * unpacked_size(Path(file.origin.path)) // done_bytes - done
            if self._done + left > limits.MODELS / 2:
                left = -done
                for _ in islice(self._split(file), limits.MODELS + 1):
                    left += 1
                    self._report(max(left, 0))
        _check_count(self._done + left)
        self._waiting += max(left, 0)

    def _until_failure(self, root: int, name: str, items: Iterator[_Item]) -> Iterator[_Item]:
        """A failure to read the items becomes a problem. The caller's own errors pass."""
        try:
            with file_errors():
                yield from items
        except InputError as error:
            self.scan.problems.append(ScanProblem(root, Problem("unreadable", name, str(error))))

    def _report(self, more: int = 0) -> None:
        self._progress(_STAGE, self._done, self._done + self._waiting + more)
