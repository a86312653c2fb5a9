"""Laying tables of scores or of truth over a pool's models and residues."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io import join_columns, open_table
from qa_gui.pipeline import Assessment

_RESIDUE_KEYS = ("model", "chain", "number", "insertion", "residue")


def model_table(assessment: Assessment, path: Path) -> tuple[dict[str, Floats], list[str]]:
    """(M,) for each column of numbers in a user's table, and notes on the rows that name no model."""
    entries, notes = join_columns([replace(entry, columns={}) for entry in assessment.entries], path)
    names = dict.fromkeys(name for entry in entries for name in entry.columns)
    cells = {name: [entry.columns.get(name) for entry in entries] for name in names}
    numbers = {name: [cell if isinstance(cell, float) else np.nan for cell in column] for name, column in cells.items()}
    return {name: np.array(column) for name, column in numbers.items() if np.isfinite(column).any()}, notes


def ranking_table(assessment: Assessment, path: Path, names: Collection[str]) -> dict[str, Floats]:
    """(M,) for each of these columns in a ranking.csv, which has to be of this very pool."""
    index, columns, seen = _model_index(assessment), {}, set()
    table = open_table(path, ["model"], index)
    for row in table.rows:
        if row["model"] not in index:
            raise InputError(f"{path} is of another pool: it ranks {row['model']}, which this one lacks.")
        seen.add(index[row["model"]])
        for name in (name for name, cell in row.items() if cell and name in names):
            if name not in columns:
                columns[name] = np.full(len(assessment), np.nan)
            columns[name][index[row["model"]]] = table.number(row[name])
    if len(seen) < len(assessment):
        absent = assessment.entries[min(set(range(len(assessment))) - seen)].name
        raise InputError(f"{path} does not rank the whole pool: it lacks {absent}. Rank the pool again.")
    return columns


def residue_table(assessment: Assessment, path: Path, names: Collection[str] | None = None) -> dict[str, Floats]:
    """(M, N) for each of these columns, or for all. Rows give model and number, and may add chain and insertion."""
    index, columns = _model_index(assessment), {}
    positions: dict[int, dict[tuple[str, ...], int]] = {}
    table = open_table(path, ["model", "number"], index)
    for row in table.rows:
        if (model := index.get(row["model"])) is None:
            continue
        keys = [key for key in _RESIDUE_KEYS[1:4] if key in row]
        if model not in positions:
            positions[model] = _positions(assessment, model, keys, path)
        if (position := positions[model].get(tuple(row[key].removeprefix("'") for key in keys))) is None:
            continue
        for name, cell in row.items():
            if cell and (name in names if names is not None else name not in _RESIDUE_KEYS):
                if name not in columns:
                    columns[name] = np.full((len(assessment), len(assessment.target)), np.nan, np.float32)
                columns[name][model, position] = table.number(cell)
    if not positions:
        raise InputError(f"{path} names none of the pool's models, such as {assessment.entries[0].name}.")
    return columns


def _model_index(assessment: Assessment) -> dict[str, int]:
    """By name: as it is, behind the apostrophe that guards a CSV cell, and from the folder above the models."""
    prefixes = (f"{assessment.pool.paths[0].name}/", "'", "")
    return {prefix + entry.name: index for prefix in prefixes for index, entry in enumerate(assessment.entries)}


def _positions(assessment: Assessment, index: int, keys: list[str], path: Path) -> dict[tuple[str, ...], int]:
    model = assessment.entries[index].model
    labels = {
        "chain": [model.chain_names[chain].strip() for chain in model.chain],
        "number": list(map(str, model.number.tolist())),
        "insertion": model.insertion.tolist(),
    }
    positions = dict(zip(zip(*(labels[key] for key in keys), strict=True), model.position.tolist(), strict=True))
    if len(positions) < len(model) and len(keys) < len(labels):
        raise InputError(f"{path} needs the columns chain and insertion, as a number alone names several residues.")
    return positions
