"""Turning one piece of a file into entries. This is most of the work of reading, and any process can do it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.parsing import Block, blocks_of
from qa_gui.io.user_columns import rosetta_energies
from qa_gui.problems import Problem

_LIKE_A_NATIVE = "it looks like an experimental structure. If it is the native, say so with --native or the Pool menu"


@dataclass(frozen=True)
class Piece:
    """One model of a file, or the whole of an mmCIF file that is not cut."""

    root: int
    """Which of the user's paths led to it."""
    name: str
    origin: Origin
    """Of the file."""
    source: str
    like_a_native: bool
    text: bytes
    index: int | None
    """Its place among the file's pieces; None if there is no other."""


class Found(NamedTuple):
    """A model as its file has it, not yet placed."""

    root: int
    origin: Origin
    entry: Entry
    warning: str


def read_piece(piece: Piece) -> list[Found | tuple[int, Problem]]:
    """Each of its models, or the root and the reason why that one cannot be read."""
    try:
        blocks = blocks_of(piece.text)
    except InputError as error:
        return [(piece.root, Problem("unreadable", _name(piece, piece.index), str(error)))]
    return [_read_block(piece, block, at if len(blocks) > 1 else piece.index) for at, block in enumerate(blocks)]


def _name(piece: Piece, index: int | None) -> str:
    return piece.name if index is None else f"{piece.name}#{index + 1}"


def _read_block(piece: Piece, block: Block, index: int | None) -> Found | tuple[int, Problem]:
    name, origin = _name(piece, index), piece.origin
    if index is not None:
        origin = replace(origin, block=index)
    try:
        model, extras, warning = block.extract()
    except InputError as error:
        return piece.root, Problem("unreadable", name, str(error))
    energies = rosetta_energies(block.text)
    source = piece.source or ("Rosetta" if energies else "")
    if piece.like_a_native and not source:
        warning = warning or _LIKE_A_NATIVE
    entry = Entry(name, model, origin, source=source, columns=energies, extras=extras)
    return Found(piece.root, origin, entry, warning)
