"""Which columns the table shows."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QMenu

from qa_gui.pipeline import Assessment
from qa_gui.scores import (
    COMPLEX,
    ENERGIES,
    GEOMETRY,
    GROUPS,
    MODEL,
    NATIVE,
    PAPERS,
    PREDICTOR,
    QUALITY,
    SAMPLING,
    USER,
    Column,
)
from qa_gui.ui.table.cells import describe_column
from qa_gui.ui.widgets import escape_ampersands

OVERVIEW, EVERY = "Overview", "All columns"
_VIEWS = {
    QUALITY: (QUALITY,),
    PREDICTOR: (PREDICTOR,),
    PAPERS: (PAPERS, ENERGIES),
    SAMPLING: (SAMPLING,),
    GEOMETRY: (GEOMETRY,),
    COMPLEX: (COMPLEX,),
    NATIVE: (NATIVE,),
    USER: (USER,),
}
_OVERVIEW_COLUMNS = (
    "region",
    "interface",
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
_GUIDES = {
    "quality": "Quality, from 0 to 1, is how near the real structure a model should be. The bar is its likely range.",
    "interface": "Interface, from 0 to 1, is how well the chains are likely to be placed; Quality, how well folded.",
}
_FEWEST, _MOST = 3, 5
_NEARLY_WHOLE = 0.95
USERS_SHOWN = 2
"""How many of the user's own columns are shown unasked."""


def views(assessment: Assessment) -> list[str]:
    groups = {column.group for column in assessment.columns}
    return [OVERVIEW, *(view for view, shown in _VIEWS.items() if groups.intersection(shown)), EVERY]


def view_columns(assessment: Assessment, view: str) -> set[str]:
    """The names of the columns of one of `views`."""
    names = {"rank", "model", assessment.ranked_by}
    if view != OVERVIEW:
        return names | {column.name for column in assessment.columns if column.group in _VIEWS.get(view, GROUPS)}
    scores = [name for name in _OVERVIEW_COLUMNS if _is_informative(assessment, name)][:_MOST]
    scores += [name for name in _FALLBACK_COLUMNS if _is_informative(assessment, name)][: max(0, _FEWEST - len(scores))]
    users = [
        name for name in user_columns(assessment) if assessment.settings.columns or _is_informative(assessment, name)
    ]
    partial = ["coverage"] * bool(assessment.values["coverage"].min() < _NEARLY_WHOLE)
    return names | {*scores, *partial, *{"impossible"}.intersection(assessment.values), *users[:USERS_SHOWN]}


def ranking_first(columns: list[Column], ranked_by: str) -> list[Column]:
    """What sets the ranks comes straight after the names, with the chance that goes with it."""
    leading = {ranked_by, "p_correct"}
    return sorted(columns, key=lambda column: (column.group != MODEL, column.name not in leading))


def ranking_guide(assessment: Assessment) -> str:
    """How to read the column that sets the ranks, in a line."""
    if assessment.ranked_by in _GUIDES and not assessment.settings.region:
        return _GUIDES[assessment.ranked_by]
    if not assessment.ranked_by:
        return ""
    column = assessment.column(assessment.ranked_by)
    return f"{column.title}: {column.explanation}"


def user_columns(assessment: Assessment) -> list[str]:
    """Totals first, since Rosetta lists some twenty terms before their sum."""
    names = [column.name for column in assessment.columns if column.group == USER]
    return sorted(names, key=lambda name: "total" not in name and name != "score")


def fill_menu(menu: QMenu, assessment: Assessment, shown: set[str], toggle: Callable[[Column, bool], object]) -> None:
    menu.clear()
    for group in GROUPS:
        if columns := [column for column in assessment.columns if column.group == group and column.name != "model"]:
            submenu = menu.addMenu(escape_ampersands(group))
            submenu.setToolTipsVisible(True)
            for column in columns:
                action = submenu.addAction(escape_ampersands(column.title))
                action.setCheckable(True)
                action.setChecked(column.name in shown)
                action.setToolTip(describe_column(column))
                action.toggled.connect(lambda checked, column=column: toggle(column, checked))


def _is_informative(assessment: Assessment, name: str) -> bool:
    """Whether the column exists and says something: it has a value for most models, and not one text for all."""
    if not any(column.name == name for column in assessment.columns):
        return False
    values = assessment.values[name]
    if values.dtype.kind != "f":
        return bool((values != values[0]).any() and (values != "").mean() >= 0.5)
    if name in ("p_best", "consensus") and len(assessment) == 1:
        return False
    return not assessment.finished or bool(np.isfinite(values).mean() >= 0.5)
