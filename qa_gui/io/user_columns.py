"""The user's own scores: a table in CSV, Rosetta's score file, or the energies in Rosetta's PDB files."""

import csv
import io
import math
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import dropwhile
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import read_whole
from qa_gui.io.origins import open_origin
from qa_gui.io.recognition import COORDINATE_ENDING

_ENERGY_TABLE = re.compile(rb"label ([^\r\n]+)\s+weights [^\r\n]+\s+pose ([^\r\n]+)")
_NAMED_NUMBER = re.compile(rb"^([A-Za-z_][\w.+-]*) ([-+\d.eE]+) *\r?$", re.MULTILINE)
_PREAMBLE = re.compile(r"\A(?:(?:sep=.|#[^\r\n]*| *)[\r\n])*+")
"""Blank lines, comments and the line in which Excel names the separator."""
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "-nan", "none", "null", "inf", "-inf"}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
"""A number with its thousands marked. Its decimals show which mark is which."""
_ONE_OF_SEVERAL = re.compile(r"#\d+$")
_ROWS_TO_FIND_NAMES = 2000


def rosetta_energies(text: bytes) -> dict[str, float]:
    """The pose's energies, and the named figures after them, from the text of a Rosetta PDB file."""
    start = text.rfind(b"#BEGIN_POSE_ENERGIES_TABLE")
    if start < 0 or not (table := _ENERGY_TABLE.search(text, start, start + 2**14)):
        return {}
    pairs = list(zip(table[1].split(), table[2].split(), strict=False))
    pairs += _NAMED_NUMBER.findall(text[start:].partition(b"#END_POSE_ENERGIES_TABLE")[2])
    cells = {name.decode(errors="replace"): _cell(value.decode(errors="replace"), False) for name, value in pairs}
    return {
        sys.intern("total_score" if name == "total" else name): value
        for name, value in cells.items()
        if isinstance(value, float)
    }


def join_columns(entries: Sequence[Entry], table: Path) -> tuple[list[Entry], list[str]]:
    """The entries with the table's columns added, and notes on the rows that fit no one model.

    Whichever column names most models is the key. It may give more or less of their paths, and no extension.
    """
    joined = list(entries)
    return joined, _join(joined, _name_index(entries, range(len(entries))), Origin(str(table)))


def join_score_files(entries: Sequence[Entry], files: Sequence[Origin]) -> tuple[list[Entry], list[str]]:
    """As `join_columns`, for Rosetta's files among the models. Each serves those under its folder, if any."""
    joined, notes = list(entries), []
    under: dict[Path, list[int]] = {Path(file.path, file.member).parent: [] for file in files}
    for at, entry in enumerate(entries if files else ()):
        for folder in Path(entry.origin.path, entry.origin.member).parents if entry.origin else ():
            under.get(folder, []).append(at)
    everyone = cache(lambda: _name_index(entries, range(len(entries))))
    index_of = cache(lambda folder: _name_index(entries, under[folder]) or everyone())
    for file in files:
        try:
            notes += _join(joined, index_of(Path(file.path, file.member).parent), file)
        except InputError as error:
            notes.append(f"{error}.")
    return joined, notes


def _join(entries: list[Entry], index: dict[str, int], origin: Origin) -> list[str]:
    """Add one table's columns to the entries, in place, and return the notes."""
    title = Path(origin.member or origin.path).name
    try:
        with open_origin(origin) as file:
            header, rows, decimal_comma = _parse_table(read_whole(file), index)
        sample = rows[:: len(rows) // _ROWS_TO_FIND_NAMES + 1]
        fits = [len({_look_up(row[at], index) for row in sample} - {None}) for at in range(len(header))]
        key = fits.index(max(fits))
        matches = [_look_up(row[key], index) for row in rows]
        if not any(matches):
            raise InputError(f"no column holds the names of the models, such as {entries[0].name}")
        if _look_up(header[key], index):
            raise InputError("its first row must name the columns")
    except InputError as error:
        raise InputError(f"{title}: {error}") from error

    claims: dict[int, list[tuple[int, list[str]]]] = {}
    for match, row in zip(matches, rows, strict=True):
        if match:
            claims.setdefault(match[0], []).append((match[1], row))
    notes, disputed = [], []
    numeric: set[str] = set()
    texts: dict[str, str] = {}
    for at, claimed in claims.items():
        closest = max(depth for depth, _ in claimed)
        first, *others = (row for depth, row in claimed if depth == closest)
        if any(row != first for row in others):
            disputed.append(entries[at].name)
            continue
        cells = {name: _cell(first[column], decimal_comma) for column, name in enumerate(header) if column != key}
        added = {name: value for name, value in cells.items() if value is not None}
        numeric |= {name for name, value in added.items() if isinstance(value, float)}
        texts |= {name: value for name, value in added.items() if isinstance(value, str)}
        entries[at] = replace(entries[at], columns={**entries[at].columns, **added})
    notes += [f"{title}: {name} has '{text}' among its numbers." for name, text in texts.items() if name in numeric]
    if unmatched := [row[key] for row, match in zip(rows, matches, strict=True) if not match]:
        notes.append(f"{title}: {len(unmatched)} of its rows name no one model, the first being '{unmatched[0]}'.")
    if disputed:
        notes.append(
            f"{title}: rows that disagree are left out for {len(disputed)} of the models, such as {disputed[0]}."
        )
    return notes


def _parse_table(content: bytes, index: dict[str, int]) -> tuple[list[str], list[list[str]], bool]:
    """Distinct column names, rows of as many cells, and whether a comma in a number is its decimal point."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text: save it as 'CSV UTF-8'") from error
    delimiter = " "
    if text.startswith(("SEQUENCE:", "SCORE:")):
        rows = _score_file_rows(text)
    else:
        body = _PREAMBLE.sub("", text)
        delimiter = _delimiter(body, index)
        rows = _rows(body, delimiter)
        comments = re.findall(r"#[^\r\n]*", text.removesuffix(body))
        if comments and rows and any(_look_up(cell, index) or isinstance(_cell(cell, True), float) for cell in rows[0]):
            # Scores follow at once, so the last comment is the header, as NumPy writes it.
            (header,) = _rows(comments[-1].rstrip(" "), delimiter)
            rows.insert(0, header[1:] if header[0] == "#" and len(header) > len(rows[0]) else header)
    rows = list(dropwhile(lambda row: not any(row[1:]), rows))  # a title has one cell
    if len(rows) < 2:
        raise InputError("it needs a row of column names and at least one row of scores")
    width = len(rows[0])
    if long := next((row for row in rows if any(row[width:])), None):
        raise InputError(f"the row that starts '{long[0]}' has more cells than there are column names")
    names: dict[str, None] = {}
    for number, name in enumerate(rows[0], 1):
        names[name if name and name not in names else f"{name or 'column'} ({number})"] = None
    return list(names), [row + [""] * (width - len(row)) for row in rows[1:]], delimiter != ","


def _delimiter(text: str, index: dict[str, int]) -> str:
    """One that most lines have. If several are, as with `A12G;K30R` in a CSV, the one that sets models' names apart."""
    lines = [line for line in re.sub(r'"[^"]*"', "", text[:10_000]).splitlines() if line.strip()]
    common = [each for each in "\t;," if sum(each in line for line in lines) > len(lines) / 2]

    def names_models(delimiter: str) -> bool:
        return any(_look_up(cell.strip(), index) for line in lines for cell in line.split(delimiter))

    return max(common, key=names_models, default=" ")


def _rows(text: str, delimiter: str) -> list[list[str]]:
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        return [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"it is not a table ({error})") from error


def _score_file_rows(text: str) -> list[list[str]]:
    """Rosetta appends to its score file, header and all, so the last row for a model is the one that holds."""
    header: list[str] = []
    models: dict[str, dict[str, str]] = {}
    for line in text.splitlines():
        label, *cells = line.split() or [""]
        if label == "SCORE:" and "description" in cells:
            header = cells
        elif label == "SCORE:" and cells and len(cells) == len(header):
            row = dict(zip(header, cells, strict=True))
            models[row["description"]] = row
    names = list(dict.fromkeys(name for row in models.values() for name in row))
    return [names, *([row.get(name, "") for name in names] for row in models.values())]


def _cell(text: str, decimal_comma: bool) -> float | str | None:
    if text.lower() in _MISSING:
        return None
    number = unicodedata.normalize("NFKC", text).replace("−", "-")
    if grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped["mark"], "").replace(",", ".")
    try:
        value = float(number.replace(",", ".") if decimal_comma and _DECIMAL_COMMA.fullmatch(number) else number)
    except ValueError:
        return text
    return value if math.isfinite(value) and "_" not in text else text


def _tails(path: str) -> Iterator[str]:
    """A path less more and more of its leading folders."""
    parts = path.replace("\\", "/").split("/")
    return ("/".join(parts[start:]) for start in range(max(0, len(parts) - 6), len(parts)))


def _name_index(entries: Sequence[Entry], chosen: Sequence[int]) -> dict[str, int]:
    """Every way to write each model's name, giving its index; -1 where several models share it."""
    index: dict[str, int] = {}
    for at in chosen:
        entry = entries[at]
        paths = {entry.name}
        if entry.origin and not _ONE_OF_SEVERAL.search(entry.name):
            paths.add(f"{entry.origin.path}/{entry.origin.member}".rstrip("/"))
        for path in paths | {COORDINATE_ENDING.sub("", path) for path in paths}:
            for tail in _tails(path):
                index[tail] = at if index.get(tail, at) == at else -1
    return index | {entries[at].name: at for at in chosen}


def _look_up(cell: str, index: dict[str, int]) -> tuple[int, int] | None:
    """The model that a cell names, and how many folders of its path agree."""
    for path in (cell, COORDINATE_ENDING.sub("", cell)):
        for tail in _tails(path):
            if index.get(tail, -1) >= 0:
                return index[tail], tail.count("/")
    return None
