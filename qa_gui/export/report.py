"""A report in one HTML file, with a 3D view that needs no network.

All that comes from the user travels as JSON, and the page's script only ever sets it as text.
"""

import base64
import hashlib
import json
from dataclasses import asdict
from string import Template
from typing import Any

import numpy as np

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.export.colours import SCALE
from qa_gui.export.coordinates import superposed_pdb
from qa_gui.export.methods import methods_paragraph
from qa_gui.export.request import Request
from qa_gui.io import load_pae
from qa_gui.pipeline import Assessment, verdict, version
from qa_gui.refine import advise
from qa_gui.scores import COMPLEX, MODEL, NATIVE, PREDICTOR, QUALITY
from qa_gui.storage import resource_path, write_text
from qa_gui.structure import check_geometry, residue_label
from qa_gui.wording import format_count, pool_title

_ROWS = 500
"""The table holds this many of the best models, and any other that is marked or is shown in 3D."""
_PROBLEMS = 200
_GEOMETRY_PROBLEMS = 12
_TABLES, _TABLE_ROWS = ("interfaces", "domains"), 100
_PAE_SIDE, _PAE_STEPS = 300, 8
"""Residues, and steps to the Å."""
_Table = list[tuple[str, str, list[str], bool]]
"""Each column's title, meaning and cells, and whether those are words."""
_FRONT_GROUPS = (MODEL, QUALITY, PREDICTOR, COMPLEX, NATIVE)


def write_report(request: Request) -> None:
    def text(*parts: str) -> str:
        return resource_path(*parts).read_text(encoding="utf-8")

    scripts = {"viewer": text("viewer", "3Dmol-min.js"), "script": text("report", "report.js")}
    digests = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts.values()]
    page = Template(text("report", "report.html")).substitute(
        scripts,
        allowed=" ".join(f"'sha256-{digest}'" for digest in digests),
        style=text("report", "report.css"),
        licence=text("viewer", "3Dmol-LICENSE.txt").replace("--", "- -"),
        data=json.dumps(_content(request), allow_nan=False).replace("<", r"\u003c"),
    )
    write_text(request.path, page)


def _content(request: Request) -> dict[str, Any]:
    assessment, estimate = request.assessment, request.estimate
    shown = set(request.models)
    leading = {"rank", "model", assessment.ranked_by, "p_correct", "cluster"}
    rows = [
        index
        for place, index in enumerate(assessment.order.tolist())
        if place < _ROWS or index in shown or request.mark(index).starred or request.mark(index).note
    ]
    return {
        "title": _title(assessment),
        "release": version(),
        "count": len(assessment),
        "chains": list(zip(assessment.numbering.chain_names, assessment.target.sequences, strict=True)),
        "verdict": verdict(assessment),
        "methods": methods_paragraph(assessment),
        "clusters": _clusters(assessment),
        "advice": _advice(request),
        "priors": assessment.priors_source,
        "rankedBy": assessment.column(assessment.ranked_by).title if assessment.ranked_by else "name",
        "region": assessment.settings.region,
        "estimate": estimate,
        "track": asdict(assessment.track(estimate)),
        "scale": SCALE.tolist(),
        "notes": assessment.notes,
        "problems": [asdict(problem) for problem in assessment.problems[:_PROBLEMS]],
        "problemCount": len(assessment.problems),
        "columns": [
            asdict(column) | {"front": column.group in _FRONT_GROUPS or column.name in leading}
            for column in sorted(assessment.columns, key=lambda column: column.name not in leading)
        ],
        "rows": [
            {
                "cells": {column.name: _plain(assessment.values[column.name][index]) for column in assessment.columns},
                "mark": asdict(request.mark(index)),
                "structure": _structure(request, index) if index in shown else None,
            }
            for index in rows
        ],
    }


def _structure(request: Request, index: int) -> dict[str, Any]:
    model = request.assessment.entries[index].model
    geometry = check_geometry(model)
    return {
        "pdb": superposed_pdb(request, index),
        "trace": not model.has_backbone,
        "positions": model.position.tolist(),
        "labels": [residue_label(model, row) for row in range(len(model))],
        "values": np.nan_to_num(request.assessment.residue_values(request.estimate, index))
        .astype(float)
        .round(3)
        .tolist(),
        "geometry": [problem.sentence for problem in geometry[:_GEOMETRY_PROBLEMS]],
        "geometryCount": len(geometry),
        "pae": _pae(request.assessment, index),
        "tables": {
            name: _table(request.assessment, name, index) for name in _TABLES if name in request.assessment.tables
        },
    }


def _title(assessment: Assessment) -> str:
    entry, paths, chains = assessment.entries[0], assessment.pool.paths, len(assessment.target.sequences)
    name = entry.casp_target or (pool_title(paths).removesuffix("/models") if paths else "")
    subject = f"a complex of {chains} chains" if chains > 1 else f"a protein of {len(assessment.target):,} residues"
    name = ", ".join(filter(None, [name, assessment.pool.label]))
    return f"{name}{': ' * bool(name)}{format_count(len(assessment), 'model')} of {subject}"


def _pae(assessment: Assessment, index: int) -> dict[str, Any] | str | None:
    """A sample of it, with a byte for each pair; or else why it cannot be read."""
    entry = assessment.entries[index]
    try:
        errors = load_pae(entry)
    except InputError as error:
        return str(error)
    if errors is None:
        return None
    rows = np.linspace(0, len(errors) - 1, min(len(errors), _PAE_SIDE), dtype=int)
    steps = (np.nan_to_num(errors[np.ix_(rows, rows)], nan=np.inf) * _PAE_STEPS).clip(0, 255).round().astype(np.uint8)
    edges = np.flatnonzero(np.diff(entry.model.chain[rows])) + 1
    return {
        "rows": rows.tolist(),
        "edges": edges.tolist(),
        "steps": _PAE_STEPS,
        "errors": base64.b64encode(steps.tobytes()).decode(),
    }


def _table(assessment: Assessment, name: str, index: int) -> _Table:
    """One model's rows, without the columns that are empty in them."""
    table = assessment.tables[name]
    rows = np.flatnonzero(table["model"] == index)[:_TABLE_ROWS]
    cells = {column: list(map(column.text, table[column.name][rows])) for column in assessment.table_columns(name)}
    return [
        (column.title, column.description, texts, column.digits is None)
        for column, texts in cells.items()
        if any(texts)
    ]


def _clusters(assessment: Assessment) -> _Table:
    clusters = assessment.values.get("cluster", np.zeros(0))
    numbers, sizes = np.unique(clusters[np.isfinite(clusters)], return_counts=True)
    if len(assessment) < 2 or not len(numbers):
        return []
    bests = [assessment.order[np.argmax(clusters[assessment.order] == number)] for number in numbers]
    table: _Table = [
        ("Cluster", "", [f"{each:.0f}" for each in numbers], False),
        ("Models", "", [f"{each:,}" for each in sizes], False),
    ]
    for name, title in {"model": "Its best model", "rank": "", assessment.ranked_by or "rank": ""}.items():
        column = assessment.column(name)
        table.append(
            (
                title or column.title,
                column.description,
                list(map(column.text, assessment.values[name][bests])),
                column.digits is None,
            )
        )
    return table


def _advice(request: Request) -> dict[str, Any]:
    """For the first model alone, since finding grafts takes seconds."""
    index = request.models[0]
    name = request.assessment.entries[index].name
    try:
        advice = advise(request.assessment, index, request.progress)
    except InputError as error:
        return {"model": name, "verdict": str(error), "segments": []}
    segments = advice.segments
    actions = [f"{each.action}, from {each.graft.donor.name}" if each.graft else str(each.action) for each in segments]
    table: _Table = [
        ("Residues", "", [each.label for each in segments], True),
        ("Quality", "Their mean expected lDDT-CA.", [f"{each.quality:.2f}" for each in segments], False),
        ("What to do", "", actions, True),
        ("Why", "", [" ".join(each.reasons) for each in segments], True),
    ]
    return {"model": name, "verdict": advice.verdict, "segments": table if segments else []}


def _plain(value: Array) -> float | str | None:
    item = value.item()
    return item if isinstance(item, str) or np.isfinite(item) else None
