"""mmCIF text, down to files that hold only a few columns of atom_site."""

import gemmi

from qa_gui.errors import InputError
from qa_gui.io import limits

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


def parse_cif(text: bytes) -> list[gemmi.Structure]:
    """One structure for each model of each data block."""
    try:
        document = gemmi.cif.read_string(text.decode("utf-8-sig", "replace"), check_level=0)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"the mmCIF text is truncated or damaged ({error})") from error
    structures = [single for block in document for single in _models(block)]
    if not structures:
        raise InputError("the file has no atom_site table with coordinates, atom names and residue numbers")
    return structures


def _models(block: gemmi.cif.Block) -> list[gemmi.Structure]:
    loop = block.find_values(f"{_CATEGORY}Cartn_x").get_loop()
    if loop is None:
        return []
    _complete(block, loop)
    whole = gemmi.make_structure_from_block(block)
    if any(model.count_atom_sites() > limits.ATOMS for model in whole):
        raise InputError(f"one model has more atoms than the limit of {limits.ATOMS:,}")
    if len(whole) == 1:
        return [whole]
    singles = [gemmi.Structure() for _ in whole]
    for single, model in zip(singles, whole, strict=True):
        single.add_model(model)
    return singles


def _complete(block: gemmi.cif.Block, loop: gemmi.cif.Loop) -> None:
    """Add the columns without which gemmi reads no atoms or invents values."""

    def has(column: str) -> bool:
        return bool(block.find_values(_CATEGORY + column))

    for column, other in _STAND_INS.items():
        if not has(column) and has(other):
            loop.add_columns([_CATEGORY + column], "?")
            added = block.find_values(_CATEGORY + column)
            for row, value in enumerate(block.find_values(_CATEGORY + other)):
                added[row] = value
    if missing := [column for column in _DEFAULTS if not has(column)]:
        for column in missing:
            loop.add_columns([_CATEGORY + column], _DEFAULTS[column])
