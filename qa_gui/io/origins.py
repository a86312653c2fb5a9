"""Opening again the files that hold models' confidences and scores."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from qa_gui.errors import InputError
from qa_gui.io.entry import Origin
from qa_gui.io.files import Opener, archive_members, file_errors, is_tar, open_file
from qa_gui.progress import Progress

_MOST_SEARCHES = 20
_copies: dict[Origin, Origin] = {}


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
def unpack_tar_members(origins: Collection[Origin], progress: Progress) -> Iterator[Mapping[Origin, Origin]]:
    """While inside, `open_origin` reaches these files at once. Yields the copies, for other processes to read.

    A tar file is searched from its start for each member, so many members are first copied to a temporary folder in
    one pass. One that cannot be copied is searched for after all, which reports what is wrong with it.
    """
    in_tar = {origin for origin in origins if origin.member and is_tar(origin.path)} - _copies.keys()
    with ExitStack() as stack:
        if len(in_tar) > _MOST_SEARCHES:
            with suppress(InputError), file_errors():
                folder = Path(stack.enter_context(TemporaryDirectory(prefix="decoylens-")))
                for number, (origin, opener) in enumerate(open_origins(in_tar)):
                    progress("Unpacking the predictor's files", number, len(in_tar))
                    with (
                        suppress(InputError),
                        file_errors(),
                        opener() as file,
                        (folder / str(number)).open("wb") as copy,
                    ):
                        shutil.copyfileobj(file, copy)
                        copy.flush()
                        _copies[origin] = Origin(copy.name)
                        stack.callback(_copies.pop, origin, None)
        yield _copies


@contextmanager
def open_origin(origin: Origin) -> Iterator[IO[bytes]]:
    """The content of the file that something was read from."""
    with file_errors():
        for _, opener in open_origins([_copies.get(origin, origin)]):
            with opener() as file:
                yield file
            return
        raise InputError("it is no longer in the archive")
