"""Reading every model under a user's paths, before anything is known of their target."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import Opener, archive_members, explained, is_archive, list_folder, open_file
from qa_gui.io.parsing import HEAD_BYTES, split_file
from qa_gui.io.pieces import Found, Piece, read_piece
from qa_gui.io.recognition import (
    COORDINATE_ENDING,
    holds_models,
    is_other_kind,
    is_own_output,
    looks_like_native,
    signed_source,
)
from qa_gui.problems import Problem
from qa_gui.progress import Progress
from qa_gui.structure import Extras, Model

STAGE = "Reading models"
_OWN_OUTPUT = "DecoyLens wrote it in an earlier run. To rank it, name the file itself"

_Holder = TypeVar("_Holder", Model, Extras)
_Item = TypeVar("_Item")
_MODELS_BEFORE_COUNTING = 200
_FIRST_BYTES = 20 * 10**6
"""About 200 models of 150 residues."""

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Works as `map` does, perhaps in other processes."""


@dataclass
class Scan:
    """All that the paths hold. Names are relative to each path."""

    models: list[Found] = field(default_factory=list)
    problems: list[tuple[int, Problem]] = field(default_factory=list)
    score_files: list[Origin] = field(default_factory=list)
    """Rosetta's."""
    members: set[Origin] = field(default_factory=set)
    """Every file inside an archive."""
    skipped: list[str] = field(default_factory=list)
    """Files that hold no model, if they are of no known kind or the user named them."""


class SharedArrays:
    """Keeps one copy of each array that a pool's models have in common."""

    def __init__(self) -> None:
        self._arrays: dict[tuple[str, tuple[int, ...], int], Array] = {}

    def share(self, entry: Entry) -> Entry:
        model = self._shared(
            entry.model, ("present", "types", "chain", "position", "number", "insertion", "file_index")
        )
        extras = entry.extras and self._shared(entry.extras, ("chain_names", "residues", "atoms", "occupancy"))
        return replace(entry, model=model, extras=extras)

    def _shared(self, holder: _Holder, names: Iterable[str]) -> _Holder:
        shared: dict[str, Any] = {}
        for name in names:
            array = getattr(holder, name)
            # A hash for a key, as the bytes themselves would double the memory where models have nothing in common.
            content = array.tobytes()
            known = self._arrays.setdefault((name, array.shape, zlib.crc32(content)), array)
            shared[name] = known if known is array or known.tobytes() == content else array
        return replace(holder, **shared)


def scan_paths(
    paths: Sequence[Path], progress: Progress, mapper: Mapper = map, on_first: Callable[[Scan], None] | None = None
) -> Scan:
    """Read the models. A file that cannot be read becomes a problem; only too many models stop the work.

    on_first: gets the scan so far, once, if there is much more to read.
    """
    scanner, arrays = _Scanner(progress), SharedArrays()
    scan, count = scanner.scan, 0
    for outcomes in mapper(read_piece, scanner.pieces(paths)):
        if on_first and scan.models and scanner.bytes_read > _FIRST_BYTES:
            on_first(scan)
            on_first = None
        _check_count(count := count + len(outcomes))
        for each in outcomes:
            if isinstance(each, Found):
                scan.models.append(each._replace(entry=arrays.share(each.entry)))
            else:
                scan.problems.append(each)
    return scan


def listed_files(paths: Sequence[Path], progress: Progress) -> list[Path]:
    """The files on disk that `scan_paths` goes through."""
    return [path for _, _, path in _list_files(paths, [], progress)]


def _list_files(
    paths: Sequence[Path], problems: list[tuple[int, Problem]], progress: Progress
) -> Iterator[tuple[int, str, Path]]:
    """(which path, name, absolute path) of each file, once however many of the paths lead to it."""
    seen: set[Path] = set()
    for root, path in sorted(enumerate(paths), key=lambda pair: (not pair[1].is_dir(), len(pair[1].resolve().parts))):
        is_folder = path.is_dir()
        folder = (path if is_folder else path.parent).resolve()
        errors: list[OSError] = []
        try:
            for name in list_folder(folder, errors.append) if is_folder else [path.name]:
                progress(STAGE, 0, len(seen) + 1)
                if is_folder and is_own_output(folder, name):
                    problems.append((root, Problem("own_output", name, _OWN_OUTPUT)))
                elif (file := folder / name) not in seen:
                    seen.add(file)
                    yield root, name, file
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        for failure in errors:
            cause = f"the folder cannot be read ({failure.strerror})"
            problems.append((root, Problem("unreadable", os.path.relpath(failure.filename, folder), cause)))


def _check_count(models: int) -> None:
    if models > limits.MODELS:
        raise InputError(f"there are more models than the limit of {limits.MODELS:,}")


class _Scanner:
    """Opens the files, and cuts those that hold models into pieces. All else that it meets goes into `scan`."""

    def __init__(self, progress: Progress) -> None:
        self.scan = Scan()
        self.bytes_read = 0
        self._progress = progress
        self._done = 0
        self._waiting = 0
        """Files, or models of the present file, still to be read."""

    def pieces(self, paths: Sequence[Path]) -> Iterator[Piece]:
        files = list(_list_files(paths, self.scan.problems, self._progress))
        _check_count(sum(bool(COORDINATE_ENDING.search(name)) for _, name, _ in files))
        is_folder = [path.is_dir() for path in paths]
        for done, (root, name, path) in enumerate(files):
            self._waiting = len(files) - done
            if is_archive(name):
                yield from self._of_archive(root, name, path, prefix=f"{name}/" if is_folder[root] else "")
            else:
                yield from self._of_file(root, name, Origin(str(path)), partial(open_file, path), not is_folder[root])

    def _of_archive(self, root: int, name: str, path: Path, prefix: str) -> Iterator[Piece]:
        for member, opener in self._guarded(root, name, archive_members(path)):
            origin = Origin(str(path), member)
            self.scan.members.add(origin)
            yield from self._of_file(root, prefix + member, origin, opener, named=False)

    def _of_file(self, root: int, name: str, origin: Origin, opener: Opener, named: bool) -> Iterator[Piece]:
        """named: whether the user gave this very file, so that it is never passed over in silence."""
        self._progress(STAGE, self._done, self._done + self._waiting)
        if name.lower().endswith((".sc", ".fasc")):
            self.scan.score_files.append(origin)
        elif not is_other_kind(name):
            yield from self._numbered(self._guarded(root, name, self._split(root, name, origin, opener, named)), opener)
        elif named:
            self.scan.skipped.append(name)

    def _guarded(self, root: int, name: str, items: Iterator[_Item]) -> Iterator[_Item]:
        """The items, until a failure to read them, which becomes a problem. The caller's own errors pass."""
        try:
            with explained():
                yield from items
        except InputError as error:
            self.scan.problems.append((root, Problem("unreadable", name, str(error))))

    def _numbered(self, pieces: Iterator[Piece], opener: Opener) -> Iterator[Piece]:
        opening = list(islice(pieces, 2))
        for index, piece in enumerate(chain(opening, pieces)):
            if index == _MODELS_BEFORE_COUNTING and not piece.origin.member:
                self._count_ahead(opener, index)
            self._done += 1
            self.bytes_read += len(piece.text)
            if len(opening) == 1:
                yield piece
            else:
                yield replace(piece, index=index)
                self._waiting = max(1, self._waiting - (index >= _MODELS_BEFORE_COUNTING))
                self._progress(STAGE, self._done, self._done + self._waiting)

    def _count_ahead(self, opener: Opener, done: int) -> None:
        """Count the models of a long file, for the progress bar and to refuse it at once if they are too many."""
        left = -done
        with suppress(InputError), explained(), opener() as file:
            for _ in islice(split_file(file.read(HEAD_BYTES), file), limits.MODELS + 1):
                left += 1
                self._progress(STAGE, self._done, self._done + self._waiting + max(left, 0))
        _check_count(self._done + left)
        self._waiting += max(left, 0)

    def _split(self, root: int, name: str, origin: Origin, opener: Opener, named: bool) -> Iterator[Piece]:
        if is_archive(name):
            raise InputError("an archive inside an archive is not opened: unpack the outer one")
        if named and name.lower().endswith(".decoylens"):
            raise InputError("it is a saved project, not a model: open it first (`api.load`), and add models to that")
        with opener() as file:
            head = file.read(HEAD_BYTES)
            if holds_models(name, head) or named:
                about = root, name, origin, signed_source(head), looks_like_native(name, head)
                yield from (Piece(*about, text, None) for text in split_file(head, file))
            else:
                self.scan.skipped.append(name)
