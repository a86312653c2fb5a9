"""The user's own atoms of an entry, read again from its file: ligands, nucleic acids, hydrogens and all."""

from itertools import islice
from typing import IO, NamedTuple

import gemmi
import numpy as np

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.io.cif_models import opening_of
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.origins import open_origin, read_span
from qa_gui.io.parsing import HEAD_BYTES, Block, blocks_of, is_cif, read_blocks
from qa_gui.io.writing import pdb_text
from qa_gui.structure import Model


class UserAtoms(NamedTuple):
    structure: gemmi.Structure
    """One model."""
    rows: Ints
    """For each residue of `structure[0]`, chain after chain, its row in the entry's model, or -1."""


def user_atoms(entry: Entry) -> UserAtoms:
    """The structure that an entry was read from. Raises `InputError` if its file has gone or changed.

    An entry that has no file gives its model's atoms.
    """
    if entry.origin is None:
        return UserAtoms(_structure_of(entry.model), np.arange(len(entry.model)))
    try:
        structure = _read_again(entry.origin)
        rows = _match_rows(structure, entry.model)
    except InputError as error:
        raise InputError(f"{entry.name}: {error}") from error
    return UserAtoms(structure, rows)


def _structure_of(model: Model) -> gemmi.Structure:
    """Its chains have the user's names, which PDB text may not hold, wherever those tell them apart."""
    structure = Block(pdb_text(model).encode()).structure()
    names = [model.chain_names[index] for index in np.unique(model.chain)]
    if len(set(names)) == len(names):
        for chain, name in zip(structure[0], names, strict=True):
            chain.name = name
    return structure


def _read_again(origin: Origin) -> gemmi.Structure:
    with open_origin(origin) as file:
        if origin.stop:
            return blocks_of(_text_of(origin, file))[0].structure()
        for block in islice(read_blocks(file), origin.block, None):
            return block.structure()
    raise InputError("the file has changed since it was read")


def _text_of(origin: Origin, file: IO[bytes]) -> bytes:
    """Of one model of several. Rows of an mmCIF table need its header."""
    before = file.read(min(origin.start, HEAD_BYTES))
    if is_cif(before):
        before += read_span(file, 0, origin.start - len(before))
    text = read_span(file, origin.start - len(before), origin.stop - origin.start)
    return opening_of(before) + text if is_cif(before) and not is_cif(text) else text


def _match_rows(structure: gemmi.Structure, model: Model) -> Ints:
    """A residue is known by its CA's coordinates, which hold whatever was done to chain names and order."""
    waiting = {point.tobytes(): row for row, point in enumerate(model.ca)}
    rows = []
    for chain in structure[0]:
        for residue in chain:
            points = [np.array(atom.pos.tolist(), np.float32).tobytes() for atom in residue if atom.name == "CA"]
            rows.append(next((waiting.pop(point) for point in points if point in waiting), -1))
    if waiting:
        raise InputError("the file has changed since it was read")
    return np.array(rows)
