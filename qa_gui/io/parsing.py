"""Turning a coordinate file into models."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

import gemmi
import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.cif_format import parse_cif
from qa_gui.io.cif_models import split_cif
from qa_gui.io.entry import Entry
from qa_gui.io.extraction import Extracted, extract_model
from qa_gui.io.files import explained, open_file
from qa_gui.io.pdb_format import parse_pdb, split_models
from qa_gui.structure import HAS_SLOT, Model, join_extras, split_extras

HEAD_BYTES = 2**16
"""How much of a file shows its format."""

_CIF_START = re.compile(rb"(?:[ \t\r\n]|#[^\r\n]*+)*+(data_|loop_)", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    """One model of a file. A PDB model is parsed on demand, so that a bad one does not stop the others."""

    content: bytes | gemmi.Structure

    @property
    def text(self) -> bytes:
        """Empty for mmCIF."""
        return self.content if isinstance(self.content, bytes) else b""

    def structure(self) -> gemmi.Structure:
        if isinstance(self.content, gemmi.Structure):
            return self.content
        with _gemmi_errors():
            return parse_pdb(self.content.removeprefix(codecs.BOM_UTF8))

    def extract(self) -> Extracted:
        with _gemmi_errors():
            extracted = extract_model(self.structure())
        if self.text[-200:].strip().rpartition(b"\n")[2].startswith(b"ATOM") and _stops_inside_residue(extracted.model):
            return extracted._replace(warning="the file may be truncated: it stops before its last residue is complete")
        return extracted


def is_cif(head: bytes) -> bool:
    """Whether a file that starts so is mmCIF."""
    return bool(_CIF_START.match(head.removeprefix(codecs.BOM_UTF8)))


def split_file(head: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    """The text of each model, or of a whole mmCIF file. The content sets the format.

    head: the first HEAD_BYTES, which have been read.
    """
    if not head.strip():
        raise InputError("the file is empty")
    if b"\0" in head[:512]:
        raise InputError("the file is binary or UTF-16, not plain PDB or mmCIF text")
    if not is_cif(head):
        yield from split_models(head, rest)
    elif len(text := head + rest.read(limits.MODEL_BYTES)) > limits.MODEL_BYTES:
        raise InputError(f"the file is larger than the limit of {limits.MODEL_BYTES // 10**6} MB for mmCIF")
    else:
        yield from split_cif(text)


def blocks_of(text: bytes) -> list[Block]:
    """The models in what `split_file` gave."""
    if not is_cif(text[:HEAD_BYTES]):
        return [Block(text)]
    with _gemmi_errors():
        return list(map(Block, parse_cif(text)))


def read_blocks(file: IO[bytes]) -> Iterator[Block]:
    """The models of a file."""
    for text in split_file(file.read(HEAD_BYTES), file):
        yield from blocks_of(text)


def read_first(path: Path) -> Model:
    """The first model of one file, with type -1 for amino acids of unknown kind. Ready for `matching.place`."""
    try:
        with explained(), open_file(path) as file:
            return next(read_blocks(file)).extract().model
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_model(path: Path) -> Model:
    """The first model of one file. Amino acids of unknown kind become alanine."""
    model = read_first(path)
    return replace(model, types=np.maximum(model.types, 0))


def with_file_atoms(entries: Sequence[Entry], content: bytes) -> list[Entry]:
    """Placed entries that have only their models, with all else that the file they were read from holds.

    content: the whole file, unpacked. Each entry's `origin.block` says which of its models it is.
    Raises `InputError` if an entry's atoms are not there.
    """
    wanted = [entry.origin.block if entry.origin else 0 for entry in entries]
    blocks = list(islice(read_blocks(io.BytesIO(content)), max(wanted) + 1))
    restored = []
    for entry, index in zip(entries, wanted, strict=True):
        try:
            read, extras, _ = blocks[index].extract()
            # A residue is known by its CA's coordinates, whatever has been done to the names and order of chains.
            rows = {point.tobytes(): row for row, point in enumerate(read.ca)}
            model = replace(
                entry.model, file_index=read.file_index[[rows[point.tobytes()] for point in entry.model.ca]]
            )
        except LookupError as error:
            raise InputError(f"{entry.name} is not in the file that it is said to come from") from error
        restored.append(replace(entry, model=model, extras=split_extras(join_extras(read, extras), model)))
    return restored


def _stops_inside_residue(model: Model) -> bool:
    complete = (model.present == HAS_SLOT[model.types]).all(axis=1)
    return bool(complete[:-1].all() and not complete[-1])


@contextmanager
def _gemmi_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"the coordinates cannot be read ({' '.join(str(error).split())[:160]})") from error
