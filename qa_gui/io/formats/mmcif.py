"""mmCIF text, down to files that hold only a few columns of atom_site.

A long text is cut into its models first. gemmi parses a text in one step, which holds every other thread still and can
be neither shared out nor cancelled.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import gemmi

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.readers import FormatReader, OpenFile, ParsedModel
from qa_gui.io.text import decode_text

_START = re.compile(r"(?:[ \t\r\n]|#[^\r\n]*+)*+(data_|loop_)", re.IGNORECASE)
_LONG_BYTES = 10**6
"""gemmi takes about 30 ms over this much."""
_NUMBER = b"_atom_site.pdbx_PDB_model_num"
_HEADER = re.compile(rb"loop_(?:\s+_atom_site\.\S+)++[ \t\r]*\n")
_DATA_BLOCK = re.compile(rb"^[^!-~\n]*data_", re.IGNORECASE | re.MULTILINE)
_AFTER_ROWS = re.compile(rb"(?:\s|#.*)*+(?:\Z|_|loop_|data_)", re.IGNORECASE)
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
    spans = _spans(text) if len(text) > _LONG_BYTES else []
    if len(spans) < 2:
        yield text
    else:
        yield from (opening + text[start:stop] for opening, start, stop in spans)


def _spans(text: bytes) -> list[tuple[bytes, int, int]]:
    """(opening, start, stop) of each model: its rows, or the whole data block if that has no other model.

    Empty unless each data block is known to have been taken apart in full.
    """
    starts, tables, at = [], [], 0
    while header := _HEADER.search(text, at):
        blocks = [block.start() for block in _DATA_BLOCK.finditer(text, at, header.start())]
        if len(blocks) != 1 or not (edges := _model_edges(text, header)):
            return []
        starts += blocks
        tables.append((b"data_model\n" + header[0], edges))
        at = edges[-1]
    if not tables or _DATA_BLOCK.search(text, at):
        return []
    spans = []
    for start, stop, (opening, edges) in zip(starts, [*starts[1:], len(text)], tables, strict=True):
        spans += [(b"", start, stop)] if len(edges) == 2 else [(opening, *span) for span in pairwise(edges)]
    return spans


def _model_edges(text: bytes, header: re.Match[bytes]) -> list[int]:
    """Where each model's rows start, and where the last end. Empty unless rows are lines and each model's adjoin."""
    columns = header[0].split()[1:]
    if _NUMBER not in columns:
        return []
    before = columns.index(_NUMBER)
    ending = rb"(?:[ \t]+\S+){%d}[ \t\r]*(?:\n|\Z)" % (len(columns) - before - 1)
    rows = re.compile(rb"[ \t]*(?:\S+[ \t]+){%d}(\d+)%b(?:.*[ \t]\1%b)*+" % (before, ending, ending))
    edges, numbers = [header.end()], set()
    while model := rows.match(text, edges[-1]):
        if int(model[1]) in numbers:
            return []
        numbers.add(int(model[1]))
        edges.append(model.end())
    if numbers and text.find(b"\n", edges[-1]) < 0:  # a file that is cut off loses only its last model
        edges[-1] = len(text)
    return edges if numbers and _AFTER_ROWS.match(text, edges[-1]) else []


def _parse(text: bytes) -> list[ParsedModel]:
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
    whole = gemmi.make_structure_from_block(block)
    if any(model.count_atom_sites() > limits.ATOMS for model in whole):
        raise InputError(f"one model has more atoms than the limit of {limits.ATOMS:,}")
    if len(whole) == 1:
        return [whole]
    singles = [gemmi.Structure() for _ in whole]
    for single, model in zip(singles, whole, strict=True):
        single.add_model(model)
    return singles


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


READERS = (FormatReader(_recognises, _split, _parse, endings=("cif", "mmcif", "bcif")),)
