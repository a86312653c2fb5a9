"""Tables of text with a header row, as people, spreadsheets and scripts save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.text import decode_text

_PREAMBLE = re.compile(r"(?:(?:sep=.|#[^\r\n]*| *)[\r\n])*+")
"""Blank lines, comments and the line in which Excel names the separator."""
_LINE = re.compile(r"[^\r\n]*[\r\n]+|.+")
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "-nan", "none", "null", "inf", "-inf"}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
"""A number with its thousands marked. Its decimals show which mark is which."""
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[ ']\d{3})+")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
"""Digits that would not come back from a number."""
_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SURE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}(?:(?:\1\d{3})+|(?:\1\d{3})*(?!\1)[.,]\d+)")
_DECIMALS = re.compile(r"[-+−]?\d*([.,])\d+(?:[eE][-+]?\d+)?")

Cell = float | str | None


@dataclass(frozen=True)
class TextTable:
    name: str
    """What messages call it."""
    header: list[str]
    """Distinct names."""
    rows: Iterator[dict[str, str]]
    """Each has every column. They are parsed as they are taken, so they come once and may raise `InputError`."""
    delimiter: str

    def number(self, cell: str) -> float:
        """NaN for a missing value. Raises `InputError` for text."""
        with suppress(ValueError):
            return float(cell)
        if isinstance(value := parse_cell(cell, self.delimiter != ","), str):
            raise InputError(f"{self.name} has {cell!r} where a number belongs.")
        return math.nan if value is None else value


def open_table(path: Path, required: Iterable[str] = (), keys: Container[str] = ()) -> TextTable:
    """`parse_table` of a file that must have the required columns. keys: such as the names of models."""
    table = parse_table(path.read_bytes(), str(path), keys.__contains__)
    if lacking := [name for name in required if name not in table.header]:
        raise InputError(f"{path} has no column named {lacking[0]}.")
    return table


def parse_table(content: bytes, name: str, is_key: Callable[[str], object]) -> TextTable:
    """Of cells parted by commas, semicolons, tabs or spaces, below any title or comments.

    is_key: whether a cell is one that a row should have, such as a model's name. It settles what is ambiguous.
    """
    try:
        text = decode_text(content, strict=True)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    body = _PREAMBLE.sub("", text, count=1)
    delimiter = _find_delimiter(body, is_key)
    rows = _split_rows(body, delimiter, name)
    opening = list(islice(rows, 1))
    comments = re.findall(r"#[^\r\n]*", text.removesuffix(body))

    def is_value(cell: str) -> bool:
        return bool(is_key(cell)) or isinstance(parse_cell(cell, True), float)

    if comments and any(map(is_value, chain(*opening))):
        # Values follow at once, so the last comment is the header, as NumPy writes it.
        (header,) = _split_rows(comments[-1].rstrip(" "), delimiter, name)
        opening.insert(0, header[1:] if header[0] == "#" and len(header) > len(opening[0]) else header)
    opening += islice(rows, 1)
    if len(opening) > 1 and opening[0].count("") > 1 and all(opening[1]) and not any(map(is_value, opening[1])):
        del opening[0]  # titles that span several columns
    return table_of_rows(chain(opening, rows), name, delimiter)


def table_of_rows(rows: Iterable[list[str]], name: str, delimiter: str) -> TextTable:
    """The header is the first row that has more than one cell, which a title has not."""
    rows = dropwhile(lambda row: not any(row[1:]), rows)
    opening = list(islice(rows, 2))
    if len(opening) < 2:
        raise InputError(f"{name}: it needs a row of column names and at least one row of values")
    header: dict[str, str] = {}
    for number, title in enumerate(opening[0], 1):
        header[title if title and title not in header else f"{title or 'column'} ({number})"] = ""

    def by_name(row: list[str]) -> dict[str, str]:
        if any(row[len(header) :]):
            raise InputError(f"{name}: the row that starts '{row[0]}' has more cells than there are column names")
        return header | dict(zip(header, row, strict=False))

    return TextTable(name, list(header), map(by_name, chain(opening[1:], rows)), delimiter)


def parse_columns(table: TextTable, columns: Mapping[str, Sequence[str]]) -> dict[str, list[Cell]]:
    """The values of some of a table's columns, each read as a whole. One of names or codes stays as it was typed.

    Raises `InputError` for a number such as 1.200 if the table leaves open whether the mark parts thousands.
    """
    values = {}
    marks = {name: _decimal_marks(cells) for name, cells in columns.items()}
    for name, cells in columns.items():
        parsed = [parse_cell(cell, table.delimiter != ",") for cell in cells]
        words = sum(isinstance(value, str) and value[0].isalnum() and any(map(str.isalpha, value)) for value in parsed)
        if any(map(_IDENTIFIER.fullmatch, cells)) or 2 * words > len(parsed) - parsed.count(None):
            parsed = [value if value is None else cell for cell, value in zip(cells, parsed, strict=True)]
        else:
            mark = _thousands_mark(table, name, cells, marks)
            for at, cell in enumerate(cells if mark else ()):
                if (grouped := _THOUSANDS.fullmatch(cell)) and grouped[1] == mark:
                    parsed[at] = parse_cell(cell.replace(mark, ""))
        values[name] = parsed
    return values


def _decimal_marks(cells: Iterable[str]) -> set[str]:
    """Those that stand where they cannot part thousands."""
    return {found[1] for cell in cells if (found := _DECIMALS.fullmatch(cell)) and not _AMBIGUOUS.fullmatch(cell)}


def _thousands_mark(table: TextTable, name: str, cells: Sequence[str], marks: Mapping[str, set[str]]) -> str:
    """The mark that parts a column's thousands, or ''. marks: each column's `_decimal_marks`."""
    doubtful = {found[1]: cell for cell in reversed(cells) if (found := _AMBIGUOUS.fullmatch(cell))}
    for cell in cells:
        if (grouped := _SURE_THOUSANDS.fullmatch(cell)) and grouped[1] not in marks[name]:
            return grouped[1]
    shown = marks[name] or set().union(*marks.values())
    if not shown and table.delimiter == ";":
        # Such tables mostly have a decimal comma, so points beside whole numbers may well part thousands.
        shown = {","} if any(cell.lstrip("-").isdecimal() for cell in cells) else set(doubtful)
    for mark, cell in doubtful.items():
        if (shown or {"."}) != {mark}:
            whole, _, decimals = cell.partition(mark)
            raise InputError(
                f"{table.name}: '{cell}' in the column {name} may be {whole}{decimals} or a number with three "
                "decimals. Save the table with one decimal mark, and no mark between thousands"
            )
    return ""


def parse_cell(text: str, decimal_comma: bool = False) -> Cell:
    """A finite number, the text if it is no number, or None for a missing value."""
    if text.lower() in _MISSING:
        return None
    number = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _SPACED.fullmatch(number):
        number = re.sub("[ ']", "", number)
    elif grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped["mark"], "").replace(",", ".")
    try:
        value = float(number.replace(",", ".") if decimal_comma and _DECIMAL_COMMA.fullmatch(number) else number)
    except ValueError:
        return text
    return value if math.isfinite(value) and "_" not in text else text


def _find_delimiter(text: str, is_key: Callable[[str], object]) -> str:
    """One that most lines have. If several are, as with `A12G;K30R` in a CSV, the one that sets the keys apart."""
    lines = [line for line in re.sub(r'"[^"]*"', "", text[:10_000]).splitlines() if line.strip()]
    common = [each for each in "\t;," if sum(each in line for line in lines) > len(lines) / 2]

    def frees_keys(delimiter: str) -> bool:
        return any(is_key(cell.strip()) for line in lines for cell in line.split(delimiter))

    return max(common, key=frees_keys, default=" ")


def _split_rows(text: str, delimiter: str, name: str) -> Iterator[list[str]]:
    lines = (line[0] for line in _LINE.finditer(text))
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            if any(cells := list(map(str.strip, row))):
                yield cells
    except csv.Error as error:
        raise InputError(f"{name}: it is not a table ({error})") from error
