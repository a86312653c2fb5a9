"""The few columns that say most about a pool, and the table of them that a notebook shows."""

from html import escape
from typing import Protocol

import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.pipeline.settings import Settings
from qa_gui.problems import Problem
from qa_gui.scores import MODEL, USER, Column
from qa_gui.wording import format_count

_OVERVIEW_COLUMNS = (
    "region",
    "interface",
    "restraints_met",
    "saxs_chi2",
    "map_cc",
    "p_correct",
    "quality",
    "pose",
    "ligand_rmsd",
    "nucleic_dockq",
    "gdt_ts",
    "dockq",
    "weakest_dockq",
    "compared_chains",
    "iptm",
    "iptm_ptm",
    "plddt",
    "p_best",
    "source",
    "ptm",
    "consensus",
)
_FALLBACK_COLUMNS = ("quality_single", "integrated_rbf", "hmm_z", "dfire", "rank_median")
"""These fill the overview of a pool that has little else, such as one that is still being scored."""
_FEWEST, _MOST = 3, 5
_NEARLY_WHOLE = 0.95
USERS_SHOWN = 2
"""How many of the user's own columns are shown unasked."""
_NOTEBOOK_ROWS = 20


class Ranked(Protocol):
    """What is read here of an `Assessment`, which shows itself through this module."""

    @property
    def columns(self) -> tuple[Column, ...]: ...
    @property
    def values(self) -> dict[str, Array]: ...
    @property
    def order(self) -> Ints: ...
    @property
    def ranked_by(self) -> str: ...
    @property
    def finished(self) -> bool: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def problems(self) -> tuple[Problem, ...]: ...


def overview_names(assessment: Ranked) -> set[str]:
    names = {"rank", "model", assessment.ranked_by}
    scores = [name for name in _OVERVIEW_COLUMNS if _is_informative(assessment, name)][:_MOST]
    scores += [name for name in _FALLBACK_COLUMNS if _is_informative(assessment, name)][: max(0, _FEWEST - len(scores))]
    users = [
        name for name in user_columns(assessment) if assessment.settings.columns or _is_informative(assessment, name)
    ]
    partial = ["coverage"] * bool(assessment.values["coverage"].min() < _NEARLY_WHOLE)
    return names | {*scores, *partial, *users[:USERS_SHOWN]}


def ranking_first(columns: list[Column], ranked_by: str) -> list[Column]:
    """What sets the ranks comes straight after the names, with the chance that goes with it."""
    leading = {ranked_by, "p_correct"}
    return sorted(columns, key=lambda column: (column.group != MODEL, column.name not in leading))


def user_columns(assessment: Ranked) -> list[str]:
    """Totals first, since Rosetta lists some twenty terms before their sum."""
    names = [column.name for column in assessment.columns if column.group == USER]
    return sorted(names, key=lambda name: "total" not in name and name != "score")


def _is_informative(assessment: Ranked, name: str) -> bool:
    """Whether the column exists and says something: it has a value for most models, and not one text for all."""
    if not any(column.name == name for column in assessment.columns):
        return False
    values = assessment.values[name]
    if values.dtype.kind != "f":
        return bool((values != values[0]).any() and (values != "").mean() >= 0.5)
    if name in ("p_best", "consensus") and len(values) == 1:
        return False
    return not assessment.finished or bool(np.isfinite(values).mean() >= 0.5)


def overview_html(assessment: Ranked) -> str:
    """The best rows. Each header explains its column when pointed at."""
    names = overview_names(assessment)
    columns = ranking_first([column for column in assessment.columns if column.name in names], assessment.ranked_by)
    header = "".join(f'<th title="{escape(column.explanation)}">{escape(column.title)}</th>' for column in columns)
    rows = [
        "".join(f"<td>{escape(column.text(assessment.values[column.name][index]))}</td>" for column in columns)
        for index in assessment.order[:_NOTEBOOK_ROWS]
    ]
    remarks = [f"{format_count(len(assessment.order), 'model')}, best first."]
    if len(assessment.order) > len(rows):
        remarks.append(f"These are the best {len(rows)}; <code>api.table</code> has them all.")
    if assessment.problems:
        remarks.append(f"See <code>.problems</code> for {format_count(len(assessment.problems), 'problem')}.")
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    return f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table><p>{' '.join(remarks)}</p>"
