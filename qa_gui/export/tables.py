"""ranking.csv, residues.csv, geometry.csv, and the tables that steps declare."""

from collections.abc import Iterator, Sequence

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.export.cells import Cell, text_cell, write_csv, write_lines
from qa_gui.export.request import Request
from qa_gui.pipeline import Assessment, of_models
from qa_gui.project import Mark
from qa_gui.scores import USER, Column, in_table_order, known_columns
from qa_gui.structure import RESIDUE_NAMES, check_geometry

_FIXED_COLUMNS = ("plddt", "source", "ptm", "iptm", "ipsae", "interface")
"""Written even where they are empty, so that a script can count on them."""
_DECIMALS = 6
_RESIDUE_DECIMALS = 4
_ROWS_AT_ONCE = 50_000


def write_ranking(request: Request) -> None:
    """One row a model. Stars and notes get columns if there are any."""
    assessment, models = request.assessment, request.models
    cells = {column.name: column_cells(column, assessment.values[column.name][models]) for column in assessment.columns}
    fixed = (
        [*_FIXED_COLUMNS, *(["dockq", "weakest_dockq"] if assessment.native else [])]
        if assessment.settings.scores is None
        else []
    )
    columns = {column.name: column for column in known_columns().values() if column.name in {*cells, *fixed}}
    header = [column.name for column in in_table_order([*(columns | {c.name: c for c in assessment.columns}).values()])]
    table = [cells.get(name, [None] * len(models)) for name in header]
    marks = [request.mark(index) for index in models]
    if any(mark != Mark() for mark in marks):
        header += ["starred", "note"]
        table += [[int(mark.starred) for mark in marks], [mark.note for mark in marks]]
    write_csv(request.path, header, zip(*table, strict=True))


def write_residues(request: Request) -> None:
    """One row for each residue of each model, numbered as in the model's file."""
    assessment, models = request.assessment, request.models
    tracks = [track.name for track in assessment.tracks if track.exported]

    def blocks() -> Iterator[str]:
        step = max(1, _ROWS_AT_ONCE // len(assessment.target))
        for start in range(0, len(models), step):
            request.progress("Writing residues", start, len(models))
            yield _residue_lines(assessment, models[start : start + step], tracks)

    write_lines(request.path, ["model", "chain", "number", "insertion", "residue", *tracks], blocks())


def write_geometry(request: Request) -> None:
    """One row for each fault, at the first of the residues concerned."""

    def rows() -> Iterator[list[Cell]]:
        for done, index in enumerate(request.models):
            request.progress("Checking geometry", done, len(request.models))
            entry = request.assessment.entries[index]
            model = entry.model
            for fault in check_geometry(model):
                row = fault.rows[0]
                place = model.chain_names[model.chain[row]], int(model.number[row]), str(model.insertion[row])
                yield [entry.name, *place, fault.check.name, fault.sentence]

    write_csv(request.path, ["model", "chain", "number", "insertion", "check", "fault"], rows())


def write_table(request: Request, name: str) -> None:
    """One of `Assessment.tables`, model by model."""
    assessment = request.assessment
    rows, columns = of_models(assessment.tables[name], np.array(request.models)), assessment.table_columns(name)
    cells = [assessment.values["model"][request.models][rows["model"]].tolist()]
    cells += [column_cells(column, rows[column.name]) for column in columns]
    write_csv(request.path, ["model", *(column.name for column in columns)], zip(*cells, strict=True))


def column_cells(column: Column, values: Array) -> list[Cell]:
    return (values if column.digits is None or column.group == USER else values.round(_DECIMALS)).tolist()


def _residue_lines(assessment: Assessment, indices: Sequence[int], tracks: list[str]) -> str:
    entries = [assessment.entries[index] for index in indices]
    models = [entry.model for entry in entries]
    lengths = [len(model) for model in models]
    cells = np.repeat(indices, lengths), np.concatenate([model.position for model in models])
    names = [_objects([f"{text_cell(e.name)},{text_cell(chain)}" for chain in e.model.chain_names]) for e in entries]
    table = [
        np.concatenate([name[model.chain] for name, model in zip(names, models, strict=True)]),
        _formatted(np.concatenate([model.number for model in models]), 0),
        _texts(np.concatenate([model.insertion for model in models])),
        _objects(RESIDUE_NAMES)[np.concatenate([model.types for model in models])],
    ]
    for name in tracks:
        values = assessment.local[name][cells]
        letters = assessment.track(name).letters
        table.append(_objects([*letters, ""])[values] if letters else _formatted(values, _RESIDUE_DECIMALS))
    return "\n".join(map(",".join, zip(*(column.tolist() for column in table), strict=True)))


def _formatted(values: Floats, decimals: int) -> Array:
    """Each distinct value is formatted once, which is most of the speed of writing this table."""
    distinct, which = np.unique(values.astype(float).round(decimals) + 0, return_inverse=True)
    return _objects([f"{value:.{decimals}f}" if value == value else "" for value in distinct.tolist()])[which]


def _texts(values: Array) -> Array:
    distinct, which = np.unique(values, return_inverse=True)
    return _objects([text_cell(text) for text in distinct.tolist()])[which]


def _objects(texts: Sequence[str]) -> Array:
    return np.array(texts, dtype=object)
