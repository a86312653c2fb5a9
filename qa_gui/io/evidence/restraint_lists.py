"""Cross-links, distances and binding residues: the plain table, and the lists of xiNET, xiVIEW and PyXlinkViewer."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats, Strings
from qa_gui.errors import InputError
from qa_gui.io.tables import TextTable, parse_cell, parse_table, table_of_rows
from qa_gui.io.text import read_text

MOST_RESTRAINTS = 20_000
_LONGEST = 1000
"""Å. A larger limit is a mistake."""

_TITLES = {
    "protein": ("chain#", "protein#", "prot#", "proteinid#", "pep#accession", "accession#"),
    "residue": ("residue#", "res#", "resid#", "resi#", "seqpos#", "abspos#", "position#", "pos#", "pep#xlinkedaa"),
    "link": ("linkpos#",),
    "peptide": ("peppos#",),
    "decoy": ("decoy#", "isdecoy"),
    "limit": ("maxdistance", "maxdistancea", "maxdist", "threshold", "cutoff"),
}
"""In lower-case letters and digits, with # for the number of the link's end."""
_BARRED = re.compile(r"(-?\d+[A-Za-z]?)\s*\|([^|]*)(?:\|\s*(-?\d+[A-Za-z]?)\s*\|([^|]*))?[|\s]*")
"""PyXlinkViewer's and XLM-Tools' `251|A|405|A|`, or a mono-link."""
_RESIDUE = re.compile(r"(?:[A-Za-z]|[A-Za-z]{3})? ?(-?\d{1,9})(?:[.,]0+)?([A-Za-z]?)")
"""A number with any insertion code, perhaps after the amino acid, as in K52."""
_DECOY = re.compile(r"(rev|ran|decoy)[_:-]", re.IGNORECASE)

_Row = tuple[tuple[str, str, str, str], float]


@dataclass(frozen=True, eq=False)
class RestraintList:
    """K different restraints, as the file names them."""

    ends: Strings
    """(K, 4): a protein or chain and its residue, then the other's. Alternatives are parted by semicolons. A residue
    that is known to bind has no second residue, and may have no second protein."""
    limits: Floats
    """(K,), Å from CA to CA. NaN where the file gives none."""


def read_restraints(path: Path) -> tuple[RestraintList, int]:
    """With how many mono-links and decoy matches were passed over."""
    text = read_text(path)
    rows = list(_barred_rows(text, path.name) if _is_barred(text) else _table_rows(_table(text, path.name)))
    limits: dict[tuple[str, str, str, str], float] = {}
    for ends, limit in filter(None, rows):
        limits[ends] = float(np.fmin(limit, limits.get(ends, math.nan)))
    if not limits:
        raise InputError(f"{path.name} holds only mono-links and decoys, which say nothing of a distance.")
    if len(limits) > MOST_RESTRAINTS:
        raise InputError(f"{path.name} has {len(limits):,} restraints, and the limit is {MOST_RESTRAINTS:,}.")
    return RestraintList(np.array(list(limits)), np.array(list(limits.values()))), rows.count(None)


def looks_like_restraints(opening: str) -> bool:
    """By a file's first lines."""
    titles = {_plain(cell) for cell in re.split(r"[,;\t\n]", opening) + opening.split()}
    has_links = not titles.isdisjoint([*_spellings("residue", "2"), "linkpos2", "residue1"])
    return (
        has_links
        or _plain(opening.partition("\n")[0]) == "chainresidue"
        or _is_barred(opening)
        or bool(_bare_rows(opening))
    )


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def _is_barred(text: str) -> bool:
    lines = _lines(text)
    return 2 * sum(bool(_BARRED.fullmatch(line)) and "," not in line for line in lines) > len(lines)


def _barred_rows(text: str, name: str) -> Iterator[_Row | None]:
    for line in _lines(text):
        if match := _BARRED.fullmatch(line):
            yield ((match[2].strip(), match[1], match[4].strip(), match[3]), math.nan) if match[3] else None
        elif "|" in line and re.search(r"\d", line):
            raise InputError(f"{name}: '{line[:40]}' is not a link. Write it as residue|chain|residue|chain|.")


def _bare_rows(text: str) -> list[list[str]]:
    """Rows of a chain, a residue, a chain, a residue and perhaps a distance need no header."""
    rows = [re.split(r"\s*[,;\t]\s*|\s+", line) for line in _lines(text)]
    are_links = all(len(row) in (4, 5) and (row[0] + row[2]).isalpha() and row[1].isdecimal() for row in rows)
    return rows if are_links else []


def _table(text: str, name: str) -> TextTable:
    if rows := _bare_rows(text):
        return table_of_rows([["chain1", "residue1", "chain2", "residue2", "max_distance"], *rows], name, ",")
    return parse_table(text.encode(), name, str.isdecimal)


def _plain(title: str) -> str:
    return re.sub(r"[^a-z0-9]", "", title.lower())


def _spellings(kind: str, end: str) -> list[str]:
    """The first end may go without its number."""
    return [title.replace("#", mark) for mark in {"1": ("1", "a", ""), "2": ("2", "b")}[end] for title in _TITLES[kind]]


def _table_rows(table: TextTable) -> Iterator[_Row | None]:
    """None for a mono-link or a decoy."""
    titles = {_plain(title): title for title in reversed(table.header)}
    columns = {
        kind + end: found[0]
        for kind in _TITLES
        for end in "12"
        if (found := [titles[spelling] for spelling in _spellings(kind, end) if spelling in titles])
    }
    has_residue = [bool(columns.keys() & {f"residue{end}", f"link{end}"}) for end in "12"]
    if not has_residue[0] or not (has_residue[1] or len(table.header) <= 4):
        raise InputError(
            f"{table.name} has no column residue{1 + has_residue[0]}. Restraints need the columns chain1, residue1, "
            "chain2 and residue2, or those of xiNET, xiVIEW or PyXlinkViewer."
        )
    is_plain = "link1" not in columns and _plain(columns["residue1"]).startswith("res")
    for row in table.rows:
        if not any(
            re.search(r"\d", cell) for title, cell in row.items() if cell != title
        ):  # units, or the header again
            continue
        cells = {
            kind: "" if row[title].lower() in ("-", "na", "n/a", "nan") else row[title]
            for kind, title in columns.items()
        }
        protein1, protein2 = cells.get("protein1", ""), cells.get("protein2", "")
        residue1, residue2 = (_residues(cells, end, table.name) for end in "12")
        is_decoy = any(
            cells.get(f"decoy{end}", "").lower() in ("true", "1", "t", "yes") or _DECOY.match(protein)
            for end, protein in zip("12", (protein1, protein2), strict=True)
        )
        if not residue1:
            raise InputError(f"{table.name}: the row '{' '.join(row.values()).strip()[:40]}' has no first residue.")
        if is_decoy or not (residue2 or is_plain):
            yield None
        else:
            ends = protein1, residue1, protein2 or (protein1 if residue2 else ""), residue2
            yield ends, _limit(cells.get("limit1", ""), table.name)


def _residues(cells: Mapping[str, str], end: str, name: str) -> str:
    """xiNET counts LinkPos within the peptide where PepPos gives its start, and else within the protein."""

    def numbers(kind: str) -> list[re.Match[str]]:
        cell = cells.get(kind, "")
        found = [_RESIDUE.fullmatch(part.strip()) for part in cell.replace("−", "-").split(";") if cell]
        if not all(found):
            raise InputError(f"{name}: '{cell[:40]}' is not a residue's number.")
        return list(filter(None, found))

    if residues := numbers(f"residue{end}"):
        return ";".join(f"{int(each[1])}{each[2].upper()}" for each in residues)
    is_loop = end == "2" and not cells.get("protein2")
    links = [int(each[1]) for each in numbers(f"link{end}") if int(each[1]) >= 0]
    starts = [int(each[1]) for each in numbers("peptide1" if is_loop else f"peptide{end}")] or [1]
    return ";".join(str(start + max(link, 1) - 1) for start in starts for link in links)


def _limit(cell: str, name: str) -> float:
    value = parse_cell(re.sub(r"\s*[ÅÅA]$", "", cell), decimal_comma=True)
    if isinstance(value, str) or (value is not None and not 0 < value < _LONGEST):
        raise InputError(f"{name}: '{cell[:40]}' is not a distance in Å.")
    return math.nan if value is None else value
