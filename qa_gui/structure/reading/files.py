"""Listing and opening the files in folders and archives. Archives are read in place: nothing is ever unpacked."""

import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from qa_gui.errors import InputError
from qa_gui.structure.pool import Origin
from qa_gui.structure.reading import limits

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_PIECE = 2**20


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failure to read or unpack into an `InputError` that gives the cause."""
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"the archive is truncated or damaged ({str(error).splitlines()[0].rstrip(':')})") from error
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror or error})") from error
    except (NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"the archive cannot be opened ({error})") from error


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *_TAR_ENDINGS))


def is_hidden(name: str) -> bool:
    """Whether a relative path has a part that file managers hide."""
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in name.split("/"))


def list_folder(root: Path, unreadable: Callable[[OSError], None]) -> Iterator[str]:
    """The paths of the visible files under a folder, relative to it. A linked folder is visited once."""
    visited = {os.path.realpath(root)}
    count = 0
    for folder, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        folders[:] = [name for name in sorted(folders) if not is_hidden(name)]
        for name in list(folders):
            path = Path(folder, name)
            real = os.path.realpath(path)
            leads_back = path.is_symlink() and (Path(real).is_relative_to(root) or root.is_relative_to(real))
            if real in visited or leads_back:
                folders.remove(name)
            visited.add(real)
        count += len(names)
        _check_count(count)
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (prefix + name for name in sorted(names) if not is_hidden(name))


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, unpacked if its name ends in .gz."""
    size = _checked_size(path)
    with path.open("rb") as file:
        yield _unpacked(file, path.name, _Allowance(size))


def archive_members(path: Path) -> Iterator[tuple[str, Opener]]:
    """The path and an opener of each visible file in an archive. An opener is valid until the next is yielded."""
    allowance = _Allowance(_checked_size(path))
    is_zip = not path.name.lower().endswith(_TAR_ENDINGS)
    members = _zip_members if is_zip else _tar_members
    for count, (name, opener) in enumerate(members(path, allowance), 1):
        _check_count(count)
        name = "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))
        if name and not is_hidden(name):
            yield name, partial(_open_member, opener, name, allowance)


def open_origins(origins: Collection[Origin]) -> Iterator[tuple[Origin, Opener]]:
    """An opener for each file that still exists, in one pass over each archive."""
    wanted: dict[str, dict[str, Origin]] = {}
    for origin in origins:
        if origin.member:
            wanted.setdefault(origin.path, {})[origin.member] = origin
        else:
            yield origin, partial(open_file, Path(origin.path))
    for path, members in wanted.items():
        for name, opener in archive_members(Path(path)):
            if name in members:
                yield members.pop(name), opener
            if not members:
                break


@contextmanager
def open_origin(origin: Origin) -> Iterator[IO[bytes]]:
    """The content of the file that something was read from."""
    with explained():
        for _, opener in open_origins([origin]):
            with opener() as file:
                yield file
            return
        raise InputError("it is no longer in the archive")


def read_origins(origins: Collection[Origin]) -> Iterator[tuple[Origin, bytes]]:
    """The text of each model, or the content of each whole file, that can still be read."""
    by_file: dict[str, dict[Origin, list[Origin]]] = {}
    for origin in origins:
        by_file.setdefault(origin.path, {}).setdefault(Origin(origin.path, origin.member), []).append(origin)
    for files in by_file.values():
        with suppress(InputError), explained():
            for whole, opener in open_origins(files):
                with opener() as file:
                    content = b"" if all(origin.stop for origin in files[whole]) else read_whole(file)
                    at = 0
                    for origin in sorted(set(files[whole]), key=lambda origin: origin.start):
                        if content:
                            yield origin, content[origin.start : origin.stop or None]
                        else:
                            yield origin, read_span(file, origin.start - at, origin.stop - origin.start)
                            at = origin.stop


def read_span(file: IO[bytes], skip: int, count: int) -> bytes:
    """The `count` bytes that follow the next `skip`."""
    if file.seekable():
        file.seek(skip, os.SEEK_CUR)
    else:
        while skip > 0 and (piece := file.read(min(skip, _PIECE))):
            skip -= len(piece)
    return file.read(min(max(count, 0), limits.MODEL_BYTES))


def read_whole(file: IO[bytes]) -> bytes:
    """All of a file, up to the limit."""
    content = file.read(limits.MODEL_BYTES + 1)
    if len(content) > limits.MODEL_BYTES:
        raise InputError(f"the file is larger than the limit of {limits.MODEL_BYTES // 10**6} MB")
    return content


class _Allowance:
    """How many more bytes a packed file may give."""

    def __init__(self, packed_bytes: int) -> None:
        self._left = limits.FREE_EXPANSION + limits.EXPANSION * packed_bytes

    def spend(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise InputError(f"it unpacks to more than the limit of {limits.EXPANSION} times its size")


class _Metered(io.BufferedIOBase):
    """A stream that is unpacked piece by piece, so that it stops as soon as its allowance is spent."""

    def __init__(self, stream: Any, allowance: _Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def read(self, size: int | None = -1) -> bytes:
        left = limits.FILE_BYTES if size is None or size < 0 else size
        pieces = []
        while left and (piece := self._stream.read(min(left, _PIECE))):
            self._allowance.spend(len(piece))
            left -= len(piece)
            pieces.append(piece)
        return b"".join(pieces)


def _unpacked(file: IO[bytes], name: str, allowance: _Allowance) -> IO[bytes]:
    if not name.lower().endswith(".gz"):
        return file
    return cast(IO[bytes], _Metered(gzip.GzipFile(fileobj=file, mode="rb"), allowance))


@contextmanager
def _open_member(opener: Opener, name: str, allowance: _Allowance) -> Iterator[IO[bytes]]:
    with opener() as file:
        yield _unpacked(file, name, allowance)


def _zip_members(path: Path, allowance: _Allowance) -> Iterator[tuple[str, Opener]]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename and not member.is_dir()]
        allowance.spend(sum(member.file_size for member in members))  # zipfile never reads past the stated size
        for member in members:
            locked = member.flag_bits & 1
            yield member.filename, _refusal("it needs a password") if locked else partial(archive.open, member)


def _tar_members(path: Path, allowance: _Allowance) -> Iterator[tuple[str, Opener]]:
    class MeteredHeader(tarfile.TarInfo):
        """Charges a member's size as its header is read, before tarfile loads a long name or skips the data."""

        @classmethod
        def frombuf(cls, buf: Any, encoding: str, errors: str) -> Any:
            header = super().frombuf(buf, encoding, errors)
            allowance.spend(tarfile.BLOCKSIZE + abs(header.size))
            return header

    with tarfile.open(path, tarinfo=MeteredHeader) as archive:
        for member in archive:
            if member.isfile() and not member.issparse():
                yield member.name, cast(Opener, partial(archive.extractfile, member))
            elif not member.isdir():
                yield member.name, _refusal("it is a link or a special file, which is not followed in an archive")


def _refusal(cause: str) -> Opener:
    def refuse() -> AbstractContextManager[IO[bytes]]:
        raise InputError(cause)

    return refuse


def _checked_size(path: Path) -> int:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("it is not an ordinary file")
    if size > limits.FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {limits.FILE_BYTES // 10**9} GB")
    return size


def _check_count(files: int) -> None:
    if files > limits.FILES:
        raise InputError(f"it holds more files than the limit of {limits.FILES:,}")
