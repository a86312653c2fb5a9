"""One assessment as a few pieces named by their content, so that what a screen's jobs share is stored once."""

import hashlib
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import IO

import numpy as np

from qa_gui.arrays import Array
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.stored.assessments import read_group, write_group
from qa_gui.pipeline.stored.folder import Folder, reading
from qa_gui.progress import silent

Pieces = dict[str, bytes]
"""The first is a zip file. Any others are large arrays that it names, such as the target's predicted distances."""

_LARGE_BYTES = 2**18


def pack_group(group: Assessment) -> Pieces:
    file, large = BytesIO(), Pieces()
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        write_group(_PackedFolder(archive, large=large), group, silent)
    return {_name(content := file.getvalue()): content} | large


def unpack_group(name: str, read: Callable[[str], bytes]) -> Assessment:
    """name: that of its first piece."""
    with reading(BytesIO(read(name))) as folder:
        return read_group(_PackedFolder(folder.archive, read=read), frozenset(), silent)


class PieceFile:
    """Pieces in a temporary file, which goes with this object or with the process, however that ends."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = Lock()

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="decoylens-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def add(self, pieces: Pieces) -> None:
        with self._lock:
            for name in pieces.keys() - self._places.keys():
                self._places[name] = self._file.seek(0, 2), self._file.write(pieces[name])

    def read(self, name: str) -> bytes:
        start, size = self._places[name]
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


@dataclass(frozen=True)
class _PackedFolder(Folder):
    large: Pieces = field(default_factory=dict)
    read: Callable[[str], bytes] = Pieces().__getitem__

    def write_named_arrays(self, arrays: Mapping[str, Array]) -> None:
        pieces: dict[str, str | None] = dict.fromkeys(arrays)
        for name, array in arrays.items():
            if array.nbytes < _LARGE_BYTES:
                self.write_arrays({name: array})
                continue
            np.lib.format.write_array(file := BytesIO(), array, allow_pickle=False)
            pieces[name] = piece = _name(content := file.getvalue())
            self.large[piece] = content
        self.write_json("arrays", pieces)

    def read_named_arrays(self) -> dict[str, Array]:
        return {
            name: np.lib.format.read_array(BytesIO(self.read(piece)), allow_pickle=False)
            if piece
            else self.read_array(name)
            for name, piece in self.read_json("arrays").items()
        }


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:40]
