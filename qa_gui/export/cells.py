"""CSV cells that a spreadsheet shows as they are."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from qa_gui.storage import atomic_file

Cell = str | float | int | None

_FORMULA_STARTS = ("=", "+", "-", "@")
_NEEDS_QUOTES = frozenset(',;"\t\r\n')


def text_cell(text: str) -> str:
    """Text that would be taken for a formula gets an apostrophe in front, which is the spreadsheets' mark of text."""
    if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")):
        text = "'" + text
    return text if _NEEDS_QUOTES.isdisjoint(text) else '"' + text.replace('"', '""') + '"'


def cell(value: Cell) -> str:
    if isinstance(value, str):
        return text_cell(value)
    return "" if value is None or not math.isfinite(value) else format(value + 0, ".15g")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Cell]]) -> None:
    """Write a table atomically. NaN and None are empty cells."""
    write_lines(path, header, (",".join(map(cell, row)) for row in rows))


def write_lines(path: Path, header: Sequence[str], lines: Iterable[str]) -> None:
    """Write a table from lines, or blocks of lines, that are already CSV."""
    with atomic_file(path) as file:
        file.write(encode(",".join(map(text_cell, header)) + "\n"))
        file.writelines(encode(line + "\n") for line in lines)


def encode(text: str) -> bytes:
    """UTF-8. A file's name may hold bytes that are not text; they are written as escapes."""
    return text.encode(errors="backslashreplace")
