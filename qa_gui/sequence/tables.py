"""Files with one row a residue: PSI-BLAST's PSSM, and the predictions of PSIPRED, SPINE-X, SPIDER and NetSurfP."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.sequence.annotation import Annotation
from qa_gui.sequence.profiles import COMPOSITION, MEAN_INDEL, with_pseudocounts
from qa_gui.structure import AMINO_ACIDS, LARGEST_AREA, encode

_LETTER_COLUMNS = {"aa", "seq"}
_PSIPRED_HEADER = ["index", "aa", "ss", "p(c)", "p(h)", "p(e)"]
_STATE_COLUMN = re.compile(r"p[(_\[](?:3-|q3_)?([hec])[)\]]?")
"""SPIDER's P(H), SPINE-X's P_H, SPOT-1D's P(3-H) and NetSurfP's p[q3_H]."""
_NETSURFP_HEADER = re.compile(r"(?=.*\bseq\b)(?=.*\bn\b).*\b(rsa|asa|q3_h)\b", re.IGNORECASE)
_PSSM_WIDTHS = (22, 24, 42, 44)
"""A number, a letter and 20 scores; then perhaps 20 percentages; then perhaps two statistics."""


@dataclass(frozen=True)
class ResidueTable:
    name: str
    header: list[str]
    """Lower case. Empty if the file has none."""
    lines: list[int]
    rows: list[list[str]]
    """All of one width, with the residue's letter second."""

    @property
    def sequence(self) -> str:
        return "".join(row[1] for row in self.rows).upper()

    @property
    def is_pssm(self) -> bool:
        return len(self.rows[0]) in _PSSM_WIDTHS and _LETTER_COLUMNS.isdisjoint(self.header)

    def numbers(self, columns: list[int], least: float, most: float) -> Floats:
        """(rows, columns), each checked to lie in a range."""
        values = np.array([[_number(row[column]) for column in columns] for row in self.rows])
        for row, column in np.argwhere(~((least <= values) & (values <= most)))[:1]:
            cell = self.rows[row][columns[column]]
            raise InputError(
                f"{self.name}, line {self.lines[row]}: {cell[:20]!r} is not a number from {least} to {most}"
            )
        return values


def read_residue_table(text: str, name: str) -> ResidueTable | None:
    """None if no line is a residue's row. Titles and footers are passed over, but a row never is."""
    header: list[str] = []
    lines: list[int] = []
    rows: list[list[str]] = []
    expected = None
    for line, cells in _lines_of_cells(text, name):
        number = _residue_number(cells)
        if number is None:
            words = [cell.lower() for cell in cells]
            names_residues = not _LETTER_COLUMNS.isdisjoint(words[1:3]) and len(words) > 3
            if not rows and (names_residues or sorted(cells[:20]) == sorted(AMINO_ACIDS)):
                header = words
            continue
        if rows and len(cells) != len(rows[0]):
            raise InputError(f"{name}, line {line} has {len(cells)} values, but line {lines[0]} has {len(rows[0])}")
        if expected is not None and number not in (expected, 1):
            raise InputError(f"{name}, line {line}: residue {number} stands where residue {expected} should be")
        expected = number + 1
        lines.append(line)
        rows.append(cells)
    return ResidueTable(name, header, lines, rows) if rows else None


def _lines_of_cells(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. Below NetSurfP's header, in any order, the residue's number and letter go first."""
    order: list[int] = []
    separator = None
    for line, content in enumerate(text.split("\n"), 1):
        if not order and _NETSURFP_HEADER.match(content):
            separator = next((mark for mark in ",;\t" if mark in content), None)
            words = [word.lower() for word in _split(content, separator)]
            order = np.lexsort(([word != "seq" for word in words], [word != "n" for word in words])).tolist()
        if not order:
            yield line, _cells(content)
        elif len(cells := _split(content, separator)) == len(order):
            yield line, [cells[column] for column in order]
        elif len(cells) > 1 and not content.startswith("#"):
            raise InputError(f"{name}, line {line} has {len(cells)} values, but the header has {len(order)}")


def _split(line: str, separator: str | None) -> list[str]:
    return [cell.strip() for cell in line.replace('"', "").split(separator)]


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").replace("\u2212", "-").strip()
    by_commas = re.match(r"[^\s;,]*\s*,", line)
    # PSI-BLAST's columns are three wide, so a score of -10 touches the one before it.
    return re.sub(r"(?<=\d)-(?=\d)", " -", line).replace("," if by_commas else ";", " ").split()


def _residue_number(cells: list[str]) -> int | None:
    """A residue's row starts with its number and its letter."""
    is_row = len(cells) > 2 and re.fullmatch("[0-9]{1,9}", cells[0]) and re.fullmatch("[A-Za-z]", cells[1])
    return int(cells[0]) if is_row else None


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def pssm_profile(table: ResidueTable) -> Annotation:
    """From the weighted percentages where the file has them, else from the scores, which are in half bits."""
    order = "".join(table.header[:20]).upper() or AMINO_ACIDS
    columns = [2 + order.index(letter) for letter in AMINO_ACIDS]
    profile = COMPOSITION * 2 ** (table.numbers(columns, -99, 99) / 2)
    profile /= profile.sum(axis=1, keepdims=True)
    if len(table.rows[0]) >= 42:
        percentages = table.numbers([column + 20 for column in columns], 0, 100)
        totals = percentages.sum(axis=1)
        seen = totals > 0
        if seen.any():
            profile[seen] = with_pseudocounts(percentages[seen] / totals[seen, None])
    return Annotation(table.sequence, {"profile": profile, "indel": np.full(len(profile), MEAN_INDEL)})


def predicted_structure(table: ResidueTable) -> Annotation:
    """Whichever of secondary structure and accessibility the table has."""
    width = len(table.rows[0])
    header = table.header or (_PSIPRED_HEADER if width == len(_PSIPRED_HEADER) else [])
    # A leading '#' stands for the residue number in SPIDER's header, and for nothing in SPINE-X's.
    header = header[1:] if len(header) > width and header[0] == "#" else header
    if header and (len(header) != width or header[1] not in _LETTER_COLUMNS):
        raise InputError(f"{table.name}: the header does not name the {width} columns of line {table.lines[0]}")
    columns = {word: column for column, word in enumerate(header)}
    states = {found[1]: column for word, column in columns.items() if (found := _STATE_COLUMN.fullmatch(word))}
    values = {}
    if len(states) == 3:
        chances = table.numbers([states[state] for state in "hec"], 0, 100) + 1e-4
        values["secondary"] = chances / chances.sum(axis=1, keepdims=True)
    if "rsa" in columns:
        values["accessibility"] = table.numbers([columns["rsa"]], 0, 2)[:, 0].clip(0, 1)
    elif "asa" in columns:
        areas = table.numbers([columns["asa"]], -20, 500)[:, 0]
        values["accessibility"] = (areas / LARGEST_AREA[encode(table.sequence)]).clip(0, 1)
    return Annotation(table.sequence, values)


def psipred_horizontal(text: str, name: str) -> Annotation:
    """PSIPRED's .horiz, whose confidence from 0 to 9 is the lead of the predicted state over the next."""
    confidence, states, sequence = (
        "".join(re.findall(rf"^[ \t]*{label}:[ \t]*({letters}*)", text, re.MULTILINE))
        for label, letters in (("Conf", "[0-9]"), ("Pred", "[HEC]"), ("AA", "[A-Z]"))
    )
    if not len(confidence) == len(states) == len(sequence) > 0:
        raise InputError(f"{name}: the Conf, Pred and AA lines differ in length")
    lead = (np.array(list(confidence), int)[:, None] + 0.5) / 10
    return Annotation(sequence, {"secondary": (1 - lead) / 3 + lead * np.eye(3)[list(map("HEC".index, states))]})
