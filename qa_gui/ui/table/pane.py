"""The ranked table of models."""

from collections.abc import Sequence

from qa_gui.pipeline import USERS_SHOWN, Assessment, ranking_first, user_columns
from qa_gui.scores import Column
from qa_gui.ui.selection import Change
from qa_gui.ui.table.columns import (
    OVERVIEW,
    ranking_guide,
    view_columns,
    views,
)
from qa_gui.ui.table.ranked import RankedPane
from qa_gui.ui.widgets import Choice, ElidedLabel, row
from qa_gui.ui.workbench import Workbench


class TablePane(RankedPane):
    watches = Change.ROWS | Change.MODELS | Change.MARKS

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "quality>0.6")
        self.view = Choice("The set of columns", self.show_view)
        self.guide = ElidedLabel("muted")
        tools = row(self.filter, self.starred, self.view, self.more)
        self.arrange(tools, self.status, self.table, self.guide, focus=self.table)

    @property
    def ranking(self) -> Assessment | None:
        return self.selection.assessment

    @property
    def chosen(self) -> Sequence[int]:
        return self.selection.models

    def choose(self, indices: list[int]) -> None:
        self.selection.choose_models(indices)

    def usual_columns(self) -> set[str]:
        assert self.ranking is not None
        return view_columns(self.ranking, self.view.currentData() or OVERVIEW)

    def in_order(self, columns: list[Column]) -> list[Column]:
        is_overview = self.view.currentData() == OVERVIEW
        return ranking_first(columns, self.ranking.ranked_by) if self.ranking and is_overview else columns

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.POOL:
            self.reset()
        elif changes & Change.SCORES and isinstance(before := self.cells.ranking, Assessment):
            added = [name for name in user_columns(assessment) if name not in before.values]
            if assessment.settings.columns != before.settings.columns:
                self.toggled |= dict.fromkeys(added[:USERS_SHOWN], True)
        if changes & ~Change.MODELS:
            self.view.offer(((view, view) for view in views(assessment)), OVERVIEW if changes & Change.POOL else None)
            self.update_rows(measure=bool(changes & (Change.POOL | Change.THEME)) or assessment.finished)
            self.guide.setText(ranking_guide(assessment))
        self.show_selection(
            scroll=bool(changes & Change.MODELS) or (assessment.finished and bool(changes & Change.SCORES))
        )

    def show_view(self, view: str) -> None:
        self.toggled = {}
        self.view.setCurrentIndex(self.view.findData(view))
        self.update_rows()

    def show_columns(self, names: tuple[str, ...]) -> None:
        assert self.selection.assessment is not None
        self.toggled = {column.name: column.name in names for column in self.selection.assessment.columns}
        self.update_rows()
