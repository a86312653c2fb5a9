"""Reading every model under a user's paths, before anything is known of their target."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.progress import Progress
from qa_gui.structure.model import Model
from qa_gui.structure.parsing import HEAD_BYTES, Block, is_cif, read_blocks
from qa_gui.structure.pool import Entry, Origin, Problem
from qa_gui.structure.reading import limits
from qa_gui.structure.reading.files import Opener, archive_members, explained, is_archive, list_folder, open_file
from qa_gui.structure.reading.recognition import (
    COORDINATE_ENDING,
    holds_models,
    is_other_kind,
    is_own_output,
    looks_like_native,
    signed_source,
)
from qa_gui.structure.reading.user_columns import rosetta_energies

STAGE = "Reading models"
OWN_OUTPUT = "DecoyLens wrote it in an earlier run. To rank it, name the file itself"

_Item = TypeVar("_Item")
_MODELS_BEFORE_COUNTING = 200
_LIKE_A_NATIVE = "it looks like an experimental structure. If it is the native, say so with --native or the Pool menu"


class Found(NamedTuple):
    """A model as its file has it, not yet placed."""

    root: int
    """Which of the user's paths led to it."""
    origin: Origin
    entry: Entry
    warning: str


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
        self._arrays: dict[tuple[str, bytes], Array] = {}

    def share(self, model: Model) -> Model:
        shared: dict[str, Any] = {}
        for name in ("present", "types", "chain", "position", "number", "insertion"):
            array = getattr(model, name)
            shared[name] = self._arrays.setdefault((name, array.tobytes()), array)
        return replace(model, **shared)


def scan_paths(paths: Sequence[Path], progress: Progress, on_read: Callable[[str], None]) -> Scan:
    """Read the models. A file that cannot be read becomes a problem; only too many models stop the work."""
    scanner = _Scanner(progress, on_read)
    files = list(_list_files(paths, scanner.scan.problems, progress))
    _check_count(sum(bool(COORDINATE_ENDING.search(name)) for _, name, _ in files))
    for done, (root, name, path) in enumerate(files):
        scanner.waiting = len(files) - done
        if is_archive(name):
            scanner.read_archive(root, name, path, prefix=f"{name}/" if paths[root].is_dir() else "")
        else:
            scanner.read_file(root, name, Origin(str(path)), partial(open_file, path), named=not paths[root].is_dir())
    return scanner.scan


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
                    problems.append((root, Problem(name, OWN_OUTPUT)))
                elif (file := folder / name) not in seen:
                    seen.add(file)
                    yield root, name, file
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        for failure in errors:
            cause = f"the folder cannot be read ({failure.strerror})"
            problems.append((root, Problem(os.path.relpath(failure.filename, folder), cause)))


def _check_count(models: int) -> None:
    if models > limits.MODELS:
        raise InputError(f"there are more models than the limit of {limits.MODELS:,}")


class _Scanner:
    def __init__(self, progress: Progress, on_read: Callable[[str], None]) -> None:
        self.scan = Scan()
        self.waiting = 0
        """Files, or models of the present file, still to be read."""
        self._progress, self._on_read = progress, on_read
        self._arrays = SharedArrays()
        self._done = 0

    def read_archive(self, root: int, name: str, path: Path, prefix: str) -> None:
        for member, opener in self._guarded(root, name, archive_members(path)):
            origin = Origin(str(path), member)
            self.scan.members.add(origin)
            self.read_file(root, prefix + member, origin, opener, named=False)

    def read_file(self, root: int, name: str, origin: Origin, opener: Opener, named: bool) -> None:
        """named: whether the user gave this very file, so that it is never passed over in silence."""
        self._progress(STAGE, self._done, self._done + self.waiting)
        if name.lower().endswith((".sc", ".fasc")):
            self.scan.score_files.append(origin)
        elif not is_other_kind(name):
            self._read_models(root, name, origin, opener, named)
        elif named:
            self.scan.skipped.append(name)

    def _guarded(self, root: int, name: str, items: Iterator[_Item]) -> Iterator[_Item]:
        """The items, until a failure to read them, which becomes a problem. The caller's own errors pass."""
        try:
            with explained():
                yield from items
        except InputError as error:
            self.scan.problems.append((root, Problem(name, str(error))))

    def _read_models(self, root: int, name: str, origin: Origin, opener: Opener, named: bool) -> None:
        blocks = self._guarded(root, name, self._blocks(name, opener, named))
        opening = list(islice(blocks, 2))
        for index, (head, block) in enumerate(chain(opening, blocks)):
            if index == _MODELS_BEFORE_COUNTING and not origin.member:
                self._count_ahead(opener, index)
            _check_count(self._done + 1)
            if len(opening) == 1:
                self._add(root, name, origin, head, block)
            else:
                span = replace(origin, block=index, start=block.start, stop=block.start + len(block.text))
                self._add(root, f"{name}#{index + 1}", span, head, block)
                self.waiting = max(1, self.waiting - (index >= _MODELS_BEFORE_COUNTING))
                self._progress(STAGE, self._done, self._done + self.waiting)

    def _count_ahead(self, opener: Opener, done: int) -> None:
        """Count the models of a long file, for the progress bar and to refuse it at once if they are too many."""
        left = -done
        with suppress(InputError), explained(), opener() as file:
            head = file.read(HEAD_BYTES)
            for _ in () if is_cif(head) else islice(read_blocks(head, file), limits.MODELS + 1):
                left += 1
                self._progress(STAGE, self._done, self._done + self.waiting + max(left, 0))
        _check_count(self._done + left)
        self.waiting += max(left, 0)

    def _blocks(self, name: str, opener: Opener, named: bool) -> Iterator[tuple[bytes, Block]]:
        if is_archive(name):
            raise InputError("an archive inside an archive is not opened: unpack the outer one")
        if named and name.lower().endswith(".decoylens"):
            raise InputError("it is a saved project, not a model: open it first (`api.load`), and add models to that")
        with opener() as file:
            head = file.read(HEAD_BYTES)
            if holds_models(name, head) or named:
                yield from ((head, block) for block in read_blocks(head, file))
            else:
                self.scan.skipped.append(name)

    def _add(self, root: int, name: str, origin: Origin, head: bytes, block: Block) -> None:
        self._done += 1
        try:
            model, warning, other_atoms = block.extract()
        except InputError as error:
            self.scan.problems.append((root, Problem(name, str(error))))
            return
        energies = rosetta_energies(block.text)
        source = signed_source(head) or ("Rosetta" if energies else "")
        if not source and looks_like_native(name, head):
            warning = warning or _LIKE_A_NATIVE
        entry = Entry(name, self._arrays.share(model), origin, source=source, columns=energies, other_atoms=other_atoms)
        self.scan.models.append(Found(root, origin, entry, warning))
        self._on_read(name)
