"""Rosetta's scores: its score file, and the energies at the end of its PDB files."""

import re
import sys

from qa_gui.io.tables import TextTable, parse_cell, table_of_rows
from qa_gui.io.text import decode_text

SCORE_FILE_ENDINGS = (".sc", ".fasc")

_ENERGY_TABLE = re.compile(r"label ([^\r\n]+)\s+weights [^\r\n]+\s+pose ([^\r\n]+)")
_NAMED_NUMBER = re.compile(r"^([A-Za-z_][\w.+-]*) ([-+\d.eE]+) *\r?$", re.MULTILINE)


def pose_energies(pdb: bytes) -> dict[str, float]:
    """The pose's energies, and the named figures after them. Empty unless Rosetta wrote this PDB text."""
    start = pdb.rfind(b"#BEGIN_POSE_ENERGIES_TABLE")
    text = decode_text(pdb[start:]) if start >= 0 else ""
    if not (table := _ENERGY_TABLE.search(text, 0, 2**14)):
        return {}
    pairs = list(zip(table[1].split(), table[2].split(), strict=False))
    pairs += _NAMED_NUMBER.findall(text.partition("#END_POSE_ENERGIES_TABLE")[2])
    cells = {sys.intern("total_score" if name == "total" else name): parse_cell(value) for name, value in pairs}
    return {name: value for name, value in cells.items() if isinstance(value, float)}


def parse_score_file(content: bytes, name: str) -> TextTable | None:
    """None for any other table. Rosetta appends to the file, header and all, so a model's last row is what holds."""
    if not (text := decode_text(content)).startswith(("SEQUENCE:", "SCORE:")):
        return None
    header: list[str] = []
    models: dict[str, dict[str, str]] = {}
    for line in text.splitlines():
        label, *cells = line.split() or [""]
        if label == "SCORE:" and "description" in cells:
            header = cells
        elif label == "SCORE:" and cells and len(cells) == len(header):
            row = dict(zip(header, cells, strict=True))
            models[row["description"]] = row
    names = list(dict.fromkeys(column for row in models.values() for column in row))
    return table_of_rows([names, *([row.get(column, "") for column in names] for row in models.values())], name, " ")
