"""Replacing a set of files as one, in a folder that may hold others.

No file system renames several files at once, but it does one link. So for a moment each name is a link that leads
through `current`, which is turned from the old files to the new. The files then take the places of their links.
Whenever the process dies, all the names give the old content or all give the new.

Where links cannot be made, all the old files go before any new one comes, so that the two are never mixed.
"""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qa_gui.storage.atomic import PART_PATTERN

_WORK = ".decoylens-"


@contextmanager
def replacing_files(folder: Path, earlier: Callable[[], Iterable[str]] = tuple, record: str = "") -> Iterator[Path]:
    """Yield an empty folder. If the block finishes, what it wrote there moves into `folder`, and else nothing does.

    earlier: gives the relative paths of the files that go even if no new one has their name.
    record: the file that lists the others, and so must be there whenever any of them is.
    """
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    work = folder / f"{_WORK}{secrets.token_hex(6)}"
    with _locked(folder):
        _clear(folder)
        try:
            (work / "new").mkdir(parents=True)
            yield work / "new"
            new = _files(work / "new")
            old = {name for name in (*new, *earlier()) if os.path.lexists(folder / name)}
            names = sorted({*new, *old}, key=lambda name: (name != record, name))
            for name in names:
                _check_place(folder / name, work)
            if _start_links(work):
                _switch(folder, work, names, old)
            else:
                for name in (name for name in reversed(names) if name in old):
                    _remove(folder / name, folder)
                for name in (name for name in names if name in new):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (work / "new" / name).replace(folder / name)
        finally:
            _settle(folder, work)


def clear_unfinished(folder: Path) -> None:
    """Tidy what a process that was killed while it wrote here has left."""
    if folder.is_dir():
        with _locked(folder):
            _clear(folder.resolve())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait for any other process that is writing here, where the system can tell."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _clear(folder: Path) -> None:
    for work in folder.glob(_WORK + "[0-9a-f]" * 12):
        _settle(folder, work)
    for part in folder.glob(PART_PATTERN):
        part.unlink(missing_ok=True)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def _check_place(path: Path, work: Path) -> None:
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    home = next(parent for parent in path.parents if parent.exists())
    if not home.is_dir() or home.stat().st_dev != work.stat().st_dev:
        raise OSError(errno.ENOTDIR, "Not a folder on the same disk as the other results", str(home))


def _start_links(work: Path) -> bool:
    try:
        (work / "old").mkdir()
        (work / "probe").touch()
        (work / "probe twin").hardlink_to(work / "probe")
        (work / "next").symlink_to("new", target_is_directory=True)
        (work / "current").symlink_to("old", target_is_directory=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return os.name == "posix"  # Windows does not rename one link to a folder over another.


def _switch(folder: Path, work: Path, names: list[str], old: set[str]) -> None:
    for name in names:
        path = folder / name
        if name in old:
            (work / "old" / name).parent.mkdir(parents=True, exist_ok=True)
            os.link(path, work / "old" / name, follow_symlinks=False)
        path.parent.mkdir(parents=True, exist_ok=True)
        (work / "link").symlink_to(os.path.relpath(work / "current" / name, path.parent.resolve()))
        (work / "link").replace(path)
    (work / "next").replace(work / "current")


def _settle(folder: Path, work: Path) -> None:
    """Put the current files in the places of their links, and remove the rest. This can be stopped and run again."""
    for name in sorted(_files(work / "old") | _files(work / "new")):
        path, file = folder / name, work / "current" / name
        if path.is_symlink() and work.name in path.readlink().parts:
            if os.path.lexists(file):
                file.replace(path)
            else:
                _remove(path, folder)
    shutil.rmtree(work, ignore_errors=True)


def _remove(path: Path, folder: Path) -> None:
    """With any folders that it leaves empty."""
    path.unlink()
    with suppress(OSError):
        for parent in path.relative_to(folder).parents[:-1]:
            (folder / parent).rmdir()
