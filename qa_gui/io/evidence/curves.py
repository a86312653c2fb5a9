"""Scattering curves: rows of q, the intensity and perhaps its error, between any titles and remarks."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io.tables import parse_cell
from qa_gui.io.text import read_text

FEWEST_POINTS = 10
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
    lines = [line.strip() for line in read_text(path).split("\n")]
    rows = {number: row for number, line in enumerate(lines) if (row := _numbers(line))}
    if len(rows) < FEWEST_POINTS:
        raise InputError(f"{path.name} is not a scattering curve: it needs rows of q, the intensity and its error.")
    for number in range(min(rows), max(rows)):
        if number not in rows and number - 1 in rows and number + 1 in rows and re.match(r"[\d.]", lines[number]):
            raise InputError(f"{path.name}, line {number + 1}: '{lines[number][:40]}' is not a row of numbers.")
    points = np.array([[*row, np.nan][:3] for row in rows.values()])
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
    q = [row[0] for line in opening.splitlines()[:-1] if (row := _numbers(line.strip()))]
    return len(q) >= FEWEST_POINTS and 0 <= q[0] < 1 and bool((np.diff(q) > 0).mean() > 0.9)


def _numbers(line: str) -> list[float]:
    """Of a row that is two or more numbers, and else none. A comma parts them only where nothing else does."""
    line = line.partition("#")[0]
    if not re.match(r"""["' ,;\t]*[-+.,\d]""", line):
        return []
    for cells in (re.split(r"[;\s]+", line.replace('"', "")), next(csv.reader([line[:1000]], skipinitialspace=True))):
        values = [parse_cell(cell.strip(), decimal_comma=True) for cell in cells if cell.strip()]
        if len(values) > 1 and isinstance(values[0], float) and not any(isinstance(each, str) for each in values[:3]):
            return [each if isinstance(each, float) else np.nan for each in values[:3]]
    return []
