"""Which columns the table shows."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu

from qa_gui.pipeline import Assessment, overview_names
from qa_gui.scores import (
    COMPLEX,
    ENERGIES,
    EXPERIMENTAL,
    GEOMETRY,
    GROUPS,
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
    EXPERIMENTAL: (EXPERIMENTAL,),
    PREDICTOR: (PREDICTOR,),
    PAPERS: (PAPERS, ENERGIES),
    SAMPLING: (SAMPLING,),
    GEOMETRY: (GEOMETRY,),
    COMPLEX: (COMPLEX,),
    NATIVE: (NATIVE,),
    USER: (USER,),
}
_GUIDES = {
    "quality": "Quality, from 0 to 1, is how near the real structure a model should be. The bar is its likely range.",
    "interface": "Interface, from 0 to 1, is how well the chains are likely to be placed; Quality, how well folded.",
}


def views(assessment: Assessment) -> list[str]:
    groups = {column.group for column in assessment.columns}
    return [OVERVIEW, *(view for view, shown in _VIEWS.items() if groups.intersection(shown)), EVERY]


def view_columns(assessment: Assessment, view: str) -> set[str]:
    """The names of the columns of one of `views`."""
    if view == OVERVIEW:
        return overview_names(assessment)
    names = {column.name for column in assessment.columns if column.group in _VIEWS.get(view, GROUPS)}
    return names | {"rank", "model", assessment.ranked_by}


def ranking_guide(assessment: Assessment) -> str:
    """How to read the column that sets the ranks, in a line."""
    if assessment.ranked_by in _GUIDES and not assessment.settings.region:
        return _GUIDES[assessment.ranked_by]
    if not assessment.ranked_by:
        return ""
    column = assessment.column(assessment.ranked_by)
    return f"{column.title}: {column.explanation}"


def fill_menu(menu: QMenu, offered: list[Column], shown: set[str], toggle: Callable[[Column, bool], object]) -> None:
    menu.clear()
    for group in GROUPS:
        if columns := [column for column in offered if column.group == group]:
            submenu = menu.addMenu(escape_ampersands(group))
            submenu.setToolTipsVisible(True)
            for column in columns:
                action = submenu.addAction(escape_ampersands(column.title))
                action.setCheckable(True)
                action.setChecked(column.name in shown)
                action.setToolTip(describe_column(column))
                action.toggled.connect(lambda checked, column=column: toggle(column, checked))
