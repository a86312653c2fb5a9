"""Listing and opening the files in folders and archives. Archives are read in place: nothing is ever unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any, cast

from qa_gui.errors import InputError
from qa_gui.io import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst")
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": zstd.open,
}
PACKING = rf"\.(?:{'|'.join(_UNPACKERS)})"
"""A pattern for the endings of single files that are unpacked as they are read."""
_PACKED = re.compile(f"{PACKING}$", re.IGNORECASE)
_UNPACKING_ERRORS = EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, gzip.BadGzipFile
_STEP = 2**20
"""Bytes unpacked at a time."""


@contextmanager
def file_errors() -> Iterator[None]:
    """Turn a failure to read or unpack into an `InputError` that gives the cause."""
    try:
        yield
    except (*_UNPACKING_ERRORS, zipfile.BadZipFile, tarfile.TarError) as error:
        detail = str(error).partition("\n")[0].rstrip(":") or "it ends too soon"
        raise InputError(f"the archive is truncated or damaged ({detail})") from error
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror or error})") from error
    except (NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"the archive cannot be opened ({error})") from error


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *_TAR_ENDINGS))


def is_tar(name: str) -> bool:
    return name.lower().endswith(_TAR_ENDINGS)


def unpacked_name(name: str) -> str:
    return _PACKED.sub("", name)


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
    """A file's content, unpacked if its name has one of the endings of PACKING."""
    size = _checked_size(path)
    with path.open("rb") as file:
        yield _unpacked(file, path.name, _UnpackingLimit(size))


def unpacked_size(path: Path) -> int:
    """In bytes. That of a packed file is estimated from how its start unpacks."""
    size = _checked_size(path)
    with path.open("rb") as file:
        return len(_unpacked(file, path.name, _UnpackingLimit(size)).read(4 * _STEP)) * size // max(file.tell(), 1)


def archive_members(path: Path, wanted: Collection[str] | None = None) -> Iterator[tuple[str, Opener]]:
    """The path and an opener of each visible file in an archive, or of the wanted ones at least.

    An opener is valid until the next is yielded. Anything not named as a tar file is read as a zip file.
    """
    limit = _UnpackingLimit(_checked_size(path))
    members = _tar_members(path, limit) if is_tar(path.name) else _zip_members(path, limit, wanted)
    for count, (name, opener) in enumerate(members, 1):
        _check_count(count)
        if name and not is_hidden(name):
            yield name, partial(_open_member, opener, name, limit)


def read_whole(file: IO[bytes]) -> bytes:
    """All of a file, up to the limit."""
    content = file.read(limits.MODEL_BYTES + 1)
    if len(content) > limits.MODEL_BYTES:
        raise InputError(f"the file is larger than the limit of {limits.MODEL_BYTES // 10**6} MB")
    return content


class _UnpackingLimit:
    """How many more bytes a packed file may give."""

    def __init__(self, packed_bytes: int) -> None:
        self._left = limits.FREE_EXPANSION + limits.EXPANSION * packed_bytes

    def count(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(f"it unpacks to more than the limit of {limits.EXPANSION} times its size")


class _LimitedStream(io.BufferedIOBase):
    """A stream that is unpacked piece by piece, so that it stops as soon as the limit is passed."""

    def __init__(self, stream: Any, limit: _UnpackingLimit) -> None:
        self._stream, self._limit = stream, limit

    def read(self, size: int | None = -1) -> bytes:
        left = limits.FILE_BYTES if size is None or size < 0 else size
        pieces = []
        while left and (piece := self._stream.read(min(left, _STEP))):
            self._limit.count(len(piece))
            left -= len(piece)
            pieces.append(piece)
        return b"".join(pieces)


def _unpacked(file: IO[bytes], name: str, limit: _UnpackingLimit) -> IO[bytes]:
    if not (packing := _PACKED.search(name)):
        return file
    return cast(IO[bytes], _LimitedStream(_UNPACKERS[packing[0][1:].lower()](file), limit))


@contextmanager
def _open_member(opener: Opener, name: str, limit: _UnpackingLimit) -> Iterator[IO[bytes]]:
    with opener() as file:
        yield _unpacked(file, name, limit)


def _member_path(name: str) -> str:
    return "/".join(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


class _ReopenedFile(io.RawIOBase):
    """A file that is open only during each read, so that a cached directory of an archive does not lock it."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._at = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("the archive is damaged")
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        if self._at >= self._size:
            return b""
        with self._path.open("rb") as file:
            file.seek(self._at)
            content = file.read(min(size, self._size))
        self._at += len(content)
        return content


@lru_cache(maxsize=4)
def _zip_directory(path: Path, size: int, changed: int) -> tuple[zipfile.ZipFile, dict[str, list[zipfile.ZipInfo]]]:
    """Cached, since reading each model's PAE would otherwise list the whole archive again."""
    archive = zipfile.ZipFile(_ReopenedFile(path, size))
    members: dict[str, list[zipfile.ZipInfo]] = {}
    for member in archive.infolist():
        if member.filename and not member.is_dir():
            members.setdefault(_member_path(member.filename), []).append(member)
    return archive, members


def _zip_members(path: Path, limit: _UnpackingLimit, wanted: Collection[str] | None) -> Iterator[tuple[str, Opener]]:
    status = path.stat()
    archive, directory = _zip_directory(path, status.st_size, status.st_ctime_ns)
    members = [
        (name, member) for name in (directory if wanted is None else wanted) for member in directory.get(name, ())
    ]
    limit.count(sum(member.file_size for _, member in members))  # zipfile never gives more than the stated size
    for name, member in members:
        if member.flag_bits & 1:
            yield name, _refusing_opener("it needs a password")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others cannot be limited
            yield name, _refusing_opener("it is packed by an unusual method: unpack the archive first")
        else:
            yield name, partial(archive.open, member)


def _tar_members(path: Path, limit: _UnpackingLimit) -> Iterator[tuple[str, Opener]]:
    class CountedHeader(tarfile.TarInfo):
        """Counts a member's size as its header is read, before tarfile loads a long name or skips the data."""

        @classmethod
        def frombuf(cls, buf: Any, encoding: str, errors: str) -> Any:
            header = super().frombuf(buf, encoding, errors)
            limit.count(tarfile.BLOCKSIZE + abs(header.size))
            return header

    is_zstd = path.name.lower().endswith(".zst")  # tarfile knows it only from Python 3.14
    with (
        zstd.open(path) if is_zstd else nullcontext() as stream,
        tarfile.open(path, fileobj=stream, tarinfo=CountedHeader) as archive,
    ):
        for member in archive:
            if member.isfile() and not member.issparse():
                yield _member_path(member.name), cast(Opener, partial(archive.extractfile, member))
            elif not member.isdir():
                yield (
                    _member_path(member.name),
                    _refusing_opener("it is a link or a special file, which is not followed in an archive"),
                )


def _refusing_opener(cause: str) -> Opener:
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
