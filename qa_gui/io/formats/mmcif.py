"""mmCIF text, down to files that hold only a few columns of atom_site."""

import re
from collections.abc import Iterator
from itertools import pairwise

import gemmi

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.cif_cutting import cut_into_models
from qa_gui.io.readers import FormatReader, OpenFile, ParsedModel
from qa_gui.io.text import decode_text

_START = re.compile(r"(?:[ \t\r\n]|#[^\r\n]*+)*+(data_|loop_)", re.IGNORECASE)
_LONG_BYTES = 10**6
"""gemmi takes about 30 ms over this much."""
_SAMPLED = 32
"""Rows, which show whether two polymers share an author's chain id."""
_PART = "\x7f"
"""Stands between a chain id and the number of its part, while gemmi reads them."""
_CATEGORY = "_atom_site."
_STAND_INS = {
    "label_asym_id": "auth_asym_id",
    "label_comp_id": "auth_comp_id",
    "label_atom_id": "auth_atom_id",
    "auth_seq_id": "label_seq_id",
}
_DEFAULTS = {
    "id": "1",
    "type_symbol": "?",
    "label_alt_id": ".",
    "label_asym_id": "A",
    "occupancy": "1",
    "B_iso_or_equiv": "0",
}


def _recognises(head: bytes) -> bool:
    return bool(_START.match(decode_text(head)))


def _split(file: OpenFile) -> Iterator[bytes]:
    """The mmCIF text of each model, or the whole text if it is not cut."""
    if len(text := file.head + file.rest.read(limits.MODEL_BYTES)) > limits.MODEL_BYTES:
        raise InputError(f"the file is larger than the limit of {limits.MODEL_BYTES // 10**6} MB for mmCIF")
    yield from cut_into_models(text) if len(text) > _LONG_BYTES else [text]


def parse_mmcif(text: bytes) -> list[ParsedModel]:
    """Each model of each data block."""
    try:
        document = gemmi.cif.read_string(decode_text(text), check_level=0)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"the mmCIF text is truncated or damaged ({error})") from error
    structures = [single for block in document for single in _split_models(block)]
    if not structures:
        raise InputError("the file has no atom_site table with coordinates, atom names and residue numbers")
    return list(map(ParsedModel, structures))


def _split_models(block: gemmi.cif.Block) -> list[gemmi.Structure]:
    loop = block.find_values(f"{_CATEGORY}Cartn_x").get_loop()
    if loop is None:
        return []
    _add_missing_columns(block, loop)
    whole = _read_parts(block) if _has_shared_ids(block) else gemmi.make_structure_from_block(block)
    if any(model.count_atom_sites() > limits.ATOMS for model in whole):
        raise InputError(f"one model has more atoms than the limit of {limits.ATOMS:,}")
    if len(whole) == 1:
        return [whole]
    singles = [gemmi.Structure() for _ in whole]
    for single, model in zip(singles, whole, strict=True):
        single.add_model(model)
    return singles


def _has_shared_ids(block: gemmi.cif.Block) -> bool:
    """Whether a polymer's label changes, or its numbers fall, under one author's id. gemmi would merge the two."""
    columns = ["auth_asym_id", "?pdbx_PDB_model_num", "label_asym_id", "auth_seq_id", "?group_PDB"]
    table = block.find(_CATEGORY, columns)
    rows = (table[at] for at in range(0, len(table), len(table) // _SAMPLED + 1))
    sample = [(row[0], row.get(1), row[2], row[3]) for row in rows if row.get(4) != "HETATM" and row[3].isdecimal()]
    return any(a[:2] == b[:2] and (a[2] != b[2] or int(a[3]) > int(b[3])) for a, b in pairwise(sample))


def _read_parts(block: gemmi.cif.Block) -> gemmi.Structure:
    """With a new chain, of the same name, at each new label and wherever an atom comes again."""
    identity = ["auth_seq_id", "label_atom_id", "label_alt_id", "?pdbx_PDB_ins_code"]
    part, label, seen = 0, "", set[tuple[str | None, ...]]()
    for row in block.find(_CATEGORY, ["auth_asym_id", "label_asym_id", *identity]):
        atom = tuple(row.get(column) for column in range(2, 6))
        if row[1] != label or atom in seen:
            part, label, seen = part + 1, row[1], set()
        seen.add(atom)
        row[0] = f"'{row.str(0)}{_PART}{part}'"
    structure = gemmi.make_structure_from_block(block)
    for model in structure:
        for chain in model:
            chain.name = chain.name.rpartition(_PART)[0]
    return structure


def _add_missing_columns(block: gemmi.cif.Block, loop: gemmi.cif.Loop) -> None:
    """Add the columns without which gemmi reads no atoms or invents values."""

    def has(column: str) -> bool:
        return bool(block.find_values(_CATEGORY + column))

    for column, other in _STAND_INS.items():
        if not has(column) and has(other):
            loop.add_columns([_CATEGORY + column], "?")
            added = block.find_values(_CATEGORY + column)
            for row, value in enumerate(block.find_values(_CATEGORY + other)):
                added[row] = value
    for column, default in _DEFAULTS.items():
        if not has(column):
            loop.add_columns([_CATEGORY + column], default)


READERS = (FormatReader(_recognises, _split, parse_mmcif, endings=("cif", "mmcif")),)
