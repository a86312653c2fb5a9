"""The columns that come from the files themselves, and putting an assessment's columns and models in order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Array
from qa_gui.io import Entry
from qa_gui.pipeline.columns import (
    COMPLEX,
    MODEL,
    NATIVE,
    USER,
    Column,
    in_groups,
    known_columns,
    known_tracks,
)
from qa_gui.pipeline.plan import leading_column
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.table import Measurement, Table

_PREFERRED = ("quality", "quality_single", "integrated_rbf", "consensus", "rank_median", "cheng", "hmm_z")
"""The most accurate first. The first that a pool has sets its ranks."""
_RESERVED = ("starred", "note", "group")
_RESERVED_STARTS = ("chain_", "interface_", "_")


def described(assessment: Assessment) -> Assessment:
    """What was measured on each model, with what its file says. Columns that need the whole pool are dropped."""
    entries, target = assessment.entries, assessment.target
    table = Table(len(entries), len(target))
    for index, entry in enumerate(entries):
        table.put(index, entry.model.position, Measurement(dict(entry.figures)))
        if (plddt := entry.plddt) is not None:
            table.put(index, entry.model.position, Measurement({"plddt": plddt.mean()}, {"plddt": plddt}))
    values = table.values | {
        "model": np.array([entry.name for entry in entries]),
        "coverage": np.array([len(entry.model) for entry in entries]) / len(target),
    }
    for name in ("source", "copy_of"):
        if any(texts := [getattr(entry, name) for entry in entries]):
            values[name] = np.array(texts)
    own_columns = _user_columns(entries)
    return replace(
        assessment,
        columns=tuple(own_columns),
        values=values | {column.name: array for column, array in own_columns.items()} | assessment.own_values,
        local=table.local | assessment.own_local,
        sampling=None,
        finished=False,
    )


def listed(assessment: Assessment) -> Assessment:
    """With `columns` and `tracks` that match the arrays, and with the models ranked."""
    known = known_columns()
    names = {"rank", *assessment.values}
    particular = [column for column in assessment.columns if column.group in (COMPLEX, USER)]
    columns = [*known.values(), *(column for column in particular if column.name not in known)]
    assessment = replace(
        assessment,
        columns=in_groups([_reworded(column, assessment) for column in columns if column.name in names]),
        tracks=tuple(track for track in known_tracks().values() if track.name in assessment.local),
    )
    keys = _ranking_columns(assessment)
    worse = [assessment.values[key.name] * (-1 if key.better == "higher" else 1) for key in keys[:2]]
    # The sort is stable and puts NaN last, so models that tie on both keys stay in the order of their names.
    order = np.lexsort([*reversed(worse), ~assessment.scored])
    rank = np.empty(len(assessment))
    rank[order] = np.arange(1, len(assessment) + 1)
    return replace(assessment, values={**assessment.values, "rank": rank}, ranked_by=keys[0].name if keys else "")


def _reworded(column: Column, assessment: Assessment) -> Column:
    """Quality means something else for a region, and for a complex."""
    region = assessment.settings.residue_region
    if column.name in ("quality", "quality_single") and region:
        return replace(column, description=column.description.replace("GDT_TS", f"lDDT-CA over {region}"))
    if column.name == "quality" and len(assessment.target.sequences) > 1:
        return replace(column, description="The chains' expected GDT_TS, lowered where the interfaces are doubtful.")
    return column


def _ranking_columns(assessment: Assessment) -> list[Column]:
    """The columns that could set the ranks, best first. One that the user named beats one that it only needs."""
    usable = {
        column.name: column
        for column in assessment.columns
        if column.better
        and column.group not in (MODEL, NATIVE, USER)
        and np.isfinite(assessment.values[column.name]).any()
    }
    named = {leading_column(name) for name in assessment.settings.scores or ()}
    measured = [name for name in usable if name in assessment.measured]
    names = sorted(dict.fromkeys([*_PREFERRED, *measured, *usable]), key=lambda name: name not in named)
    return [usable[name] for name in ["region", *names] if name in usable]


def _user_columns(entries: Sequence[Entry]) -> dict[Column, Array]:
    titles = dict.fromkeys(name for entry in entries for name in entry.columns)
    taken = {*known_columns(), *known_tracks(), *_RESERVED}
    columns = {}
    for title in titles:
        name = title
        while name in taken or name.startswith(_RESERVED_STARTS) or (name != title and name in titles):
            name = f"user_{name}"
        taken.add(name)
        cells = [entry.columns.get(title) for entry in entries]
        if is_text := any(isinstance(cell, str) for cell in cells):
            array = np.array(["" if cell is None else str(cell) for cell in cells])
        else:
            array = np.array(cells, float)
        columns[Column(name, name, f"{title}, from your own file.", None, USER, None if is_text else 3)] = array
    return columns
