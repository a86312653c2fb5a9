"""A folder within a zip file, holding JSON and .npy members. Nothing is ever pickled or unpacked to disk."""

import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np

from qa_gui.arrays import Array
from qa_gui.storage import atomic_file

_EXPANSION, _FREE_EXPANSION = 100, 200 * 10**6
"""Ours unpack to a few times their size. One that claims far more would exhaust the memory."""


@dataclass(frozen=True)
class Folder:
    archive: zipfile.ZipFile
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Folder":
        return replace(self, prefix=f"{self.prefix}{name}/")

    def create(self, name: str, *, compress: bool = True) -> IO[bytes]:
        self.archive.compression = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        return self.archive.open(self.prefix + name, "w", force_zip64=True)

    def write_json(self, name: str, content: Any) -> None:
        with self.create(f"{name}.json") as member:
            member.write(json.dumps(content).encode())

    def read_json(self, name: str) -> Any:
        return json.loads(self.archive.read(f"{self.prefix}{name}.json"))

    def write_arrays(self, arrays: Mapping[Any, Array]) -> None:
        for name, array in arrays.items():
            # Measured numbers hardly compress, and trying is slow.
            with self.create(f"{name}.npy", compress=array.dtype.kind != "f") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)

    def read_array(self, name: str) -> Array:
        with self.archive.open(f"{self.prefix}{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def read_arrays(self, names: Sequence[str]) -> dict[str, Array]:
        """Those that were written under their places in this list, since a user's column may be called anything."""
        return {name: self.read_array(str(place)) for place, name in enumerate(names)}

    def write_named_arrays(self, arrays: Mapping[str, Array]) -> None:
        self.write_json("arrays", list(arrays))
        self.write_arrays(arrays)

    def read_named_arrays(self) -> dict[str, Array]:
        return {name: self.read_array(name) for name in self.read_json("arrays")}


@contextmanager
def writing(path: Path) -> Iterator[Folder]:
    """The file appears, or replaces an older one, only once it is whole."""
    with atomic_file(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        yield Folder(archive)


@contextmanager
def reading(file: Path | BytesIO) -> Iterator[Folder]:
    size = file.stat().st_size if isinstance(file, Path) else file.getbuffer().nbytes
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > _FREE_EXPANSION + _EXPANSION * size:
            raise ValueError(f"it unpacks to more than {_EXPANSION} times its size")
        yield Folder(archive)
