"""Scattering curves: rows of q, the intensity and perhaps its error, between any titles and remarks."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io.tables import TextTable, parse_cell, parse_columns
from qa_gui.io.text import read_text

FEWEST_POINTS = 10
_LONGEST_ROW = 1000
_MOST_Q = 50
"""Beyond any curve, in either unit."""


@dataclass(frozen=True, eq=False)
class Curve:
    """(P,) arrays, by ascending q."""

    q: Floats
    intensity: Floats
    error: Floats
    """NaN throughout if the file gives none."""


def read_curve(path: Path) -> Curve:
    """q is in the file's own unit. Points with no intensity, or with an error of 0 among others, are left out."""
    lines = [line.partition("#")[0].strip(" \t,;") for line in read_text(path).split("\n")]
    rows = {number: cells for number, cells in enumerate(map(_cells, lines)) if _is_point(cells)}
    if len(rows) < FEWEST_POINTS:
        raise InputError(f"{path.name} is not a scattering curve: it needs rows of q, the intensity and its error.")
    for number, line in enumerate(lines):
        if number not in rows and line and number - 1 in rows and number + 1 in rows:
            raise InputError(f"{path.name}, line {number + 1}: '{line[:40]}' is not a row of numbers.")
    titles = ["q", "intensity", "error"]
    columns = {title: [[*cells, ""][place] for cells in rows.values()] for place, title in enumerate(titles)}
    values = parse_columns(TextTable(path.name, titles, iter(()), " "), columns).values()
    points = np.array([[each if isinstance(each, float) else np.nan for each in column] for column in values]).T
    points = points[np.isfinite(points[:, 1])]
    if (points[:, 2] > 0).mean() > 0.5:
        points = points[points[:, 2] > 0]
    else:
        points[:, 2] = np.nan
    rises = np.diff(points[:, 0]) > 0
    if (
        len(points) < FEWEST_POINTS
        or 0.1 < rises.mean() < 0.9
        or not 0 <= points[:, 0].min() < points[:, 0].max() < _MOST_Q
    ):
        raise InputError(f"{path.name} is not a scattering curve: its first column is not q, in 1/Å or 1/nm.")
    return Curve(*points[np.argsort(points[:, 0], kind="stable")].T.copy())


def looks_like_curve(opening: str) -> bool:
    """By a file's first lines."""
    rows = filter(_is_point, map(_cells, opening.splitlines()))
    q = np.array([parse_cell(cells[0], decimal_comma=True) for cells in rows])
    return len(q) >= FEWEST_POINTS and 0 <= q[0] < q[FEWEST_POINTS - 1] < 2 and bool((np.diff(q) > 0).mean() > 0.9)


def _cells(line: str) -> list[str]:
    """Parted by the first separator that sets a number apart at the start of the line."""
    line = line[:_LONGEST_ROW].strip()
    for delimiter in ";\t ,":
        text = line if delimiter == "\t" else line.replace("\t", " ")
        cells = [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])]
        if len(cells) > 1 and _is_number(cells[0]) and (delimiter != "\t" or _is_point(cells)):
            return cells
    return []


def _is_number(cell: str) -> bool:
    return isinstance(parse_cell(cell, decimal_comma=True), float)


def _is_point(cells: list[str]) -> bool:
    return bool(cells) and not any(isinstance(parse_cell(cell, decimal_comma=True), str) for cell in cells[:3])
