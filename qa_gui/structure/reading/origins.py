"""Opening again the files that models and their figures came from."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from qa_gui.errors import InputError
from qa_gui.structure.pool import Origin
from qa_gui.structure.reading import limits
from qa_gui.structure.reading.files import PIECE, Opener, archive_members, explained, open_file


def open_origins(origins: Collection[Origin]) -> Iterator[tuple[Origin, Opener]]:
    """An opener for each file that still exists, in one pass over each archive."""
    wanted: dict[str, dict[str, Origin]] = {}
    for origin in origins:
        if origin.member:
            wanted.setdefault(origin.path, {})[origin.member] = origin
        else:
            yield origin, partial(open_file, Path(origin.path))
    for path, members in wanted.items():
        for name, opener in archive_members(Path(path), list(members)):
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


def read_span(file: IO[bytes], skip: int, count: int) -> bytes:
    """The `count` bytes that follow the next `skip`."""
    if file.seekable():
        file.seek(skip, os.SEEK_CUR)
    else:
        while skip > 0 and (piece := file.read(min(skip, PIECE))):
            skip -= len(piece)
    return file.read(min(max(count, 0), limits.MODEL_BYTES))
