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
from qa_gui.export.colours import SCALE
from qa_gui.export.coordinates import superposed_pdb
from qa_gui.export.request import Request
from qa_gui.pipeline import verdict, version
from qa_gui.scores import COMPLEX, MODEL, NATIVE, PREDICTOR, QUALITY
from qa_gui.storage import resource_path, write_text
from qa_gui.structure import check_geometry, residue_label

_ROWS = 500
"""The table holds this many of the best models, and any other that is marked or is shown in 3D."""
_PROBLEMS = 200
_GEOMETRY_PROBLEMS = 12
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
    rows = [
        index
        for place, index in enumerate(assessment.order.tolist())
        if place < _ROWS or index in shown or request.mark(index).starred or request.mark(index).note
    ]
    return {
        "title": ", ".join(path.name for path in assessment.pool.paths)
        + f" ({assessment.pool.label})" * bool(assessment.pool.label),
        "release": version(),
        "count": len(assessment),
        "chains": list(zip(assessment.numbering.chain_names, assessment.target.sequences, strict=True)),
        "verdict": verdict(assessment),
        "priors": assessment.priors_source,
        "rankedBy": assessment.column(assessment.ranked_by).title if assessment.ranked_by else "name",
        "region": assessment.settings.region,
        "estimate": estimate,
        "track": asdict(assessment.track(estimate)),
        "scale": SCALE.tolist(),
        "notes": assessment.notes,
        "problems": [asdict(problem) for problem in assessment.problems[:_PROBLEMS]],
        "problemCount": len(assessment.problems),
        "columns": [asdict(column) | {"front": column.group in _FRONT_GROUPS} for column in assessment.columns],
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
    }


def _plain(value: Array) -> float | str | None:
    item = value.item()
    return item if isinstance(item, str) or np.isfinite(item) else None
