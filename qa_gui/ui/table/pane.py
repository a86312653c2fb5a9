"""The ranked table, with its filter and its choice of columns."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPushButton

from qa_gui.errors import InputError
from qa_gui.export import text_cell
from qa_gui.modelling import runs
from qa_gui.pipeline import USERS_SHOWN, Assessment, ranking_first, user_columns
from qa_gui.scores import Column
from qa_gui.ui.pane import Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.table.cells import NOTE_COLUMN, STAR_COLUMN, TableCells
from qa_gui.ui.table.columns import (
    OVERVIEW,
    fill_menu,
    ranking_guide,
    view_columns,
    views,
)
from qa_gui.ui.table.rows import NOTE, STAR, filter_models, sorted_rows, stars_and_notes
from qa_gui.ui.table.view import ModelTable
from qa_gui.ui.widgets import Choice, ElidedLabel, button, row, tooltip
from qa_gui.ui.workbench import Workbench

_FILTER_HELP = (
    "Words are looked for in names, sources and notes. Comparisons test a column, as in quality>0.6 or rank<=20. "
    "A model must meet them all."
)
_MEASURED_ROWS = 40
_MOST_RANGES = 500
"""Qt's selection is slow in the number of separate ranges, so a larger scattered one is not all painted."""


class TablePane(Pane):
    watches = Change.ROWS | Change.MODELS | Change.MARKS
    needs_model = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.cells = TableCells()
        self._toggled: dict[str, bool] = {}
        """The columns that the user has added to the view, or taken from it."""
        self._sort = "rank", False
        self._showing_selection = False
        """The table is being made to match the selection, so its signals are not the user's."""
        self._sending_selection = False
        self._name_width = 0
        self.filter = QLineEdit(placeholderText="Filter: a name, or quality>0.6", clearButtonEnabled=True)
        self.filter.setToolTip(tooltip(_FILTER_HELP))
        self.filter.textChanged.connect(lambda: self._update_rows())
        self.starred = button("★", self._update_rows, "List only the starred models")
        self.starred.setCheckable(True)
        self.view = Choice("The set of columns", self.show_view)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        more = QPushButton("Columns")
        more.setToolTip("Add or remove single columns")
        more.setProperty("role", "menu")
        more.setMenu(self._menu)
        self.status = ElidedLabel("warning")
        self.status.hide()
        self.table = ModelTable(self.cells, self.selection)
        self.table.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.table.selectionModel().selectionChanged.connect(self._send_selection)
        self.table.clicked.connect(self._clicked)
        QShortcut(QKeySequence.StandardKey.Copy, self.table, self._copy, context=Qt.ShortcutContext.WidgetShortcut)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.guide = ElidedLabel("muted")
        tools = row(self.filter, self.starred, self.view, more)
        self.arrange(tools, self.status, self.table, self.guide, focus=self.table)

    def height_for(self, models: int) -> int:
        """The height at which this many rows just fit, with room for a scroll bar."""
        header, line = self.table.horizontalHeader(), self.fontMetrics().height()
        return self.filter.sizeHint().height() + header.sizeHint().height() + models * _row_height(line) + line + 42

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.POOL:
            self._toggled, self._sort = {}, ("rank", False)
            self.filter.blockSignals(True)
            self.filter.clear()
            self.filter.blockSignals(False)
            self.starred.setChecked(False)
        elif changes & Change.SCORES and self.cells.assessment is not None:
            added = [name for name in user_columns(assessment) if name not in self.cells.assessment.values]
            if assessment.settings.columns != self.cells.assessment.settings.columns:
                self._toggled |= dict.fromkeys(added[:USERS_SHOWN], True)
        if changes & Change.THEME:
            self.table.verticalHeader().setDefaultSectionSize(_row_height(self.fontMetrics().height()))
        if changes & ~Change.MODELS:
            self.view.offer(((view, view) for view in views(assessment)), OVERVIEW if changes & Change.POOL else None)
            self._update_rows(measure=bool(changes & (Change.POOL | Change.THEME)) or assessment.finished)
        if not self._sending_selection:
            self._show_selection(
                scroll=bool(changes & Change.MODELS) or (assessment.finished and bool(changes & Change.SCORES))
            )

    def show_view(self, view: str) -> None:
        self._toggled = {}
        self.view.setCurrentIndex(self.view.findData(view))
        self._update_rows()

    def show_columns(self, names: tuple[str, ...]) -> None:
        assert self.selection.assessment is not None
        self._toggled = {column.name: column.name in names for column in self.selection.assessment.columns}
        self._update_rows()

    def sort_by(self, section: int) -> None:
        """Best first, then the reverse."""
        column = self.cells.columns[section]
        name, descending = self._sort
        self._sort = column.name, not descending if name == column.name else column.better == "higher"
        self._update_rows()
        self.table.scrollToTop()

    def step(self, rows: int) -> None:
        """Select the model this many rows down."""
        self._refresh_pending()
        order = self.cells.rows
        if len(order):
            here = np.flatnonzero(np.isin(order, self.selection.models[:1]))
            self.selection.choose_models([order[np.clip(here[0] + rows if len(here) else 0, 0, len(order) - 1)]])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def _shown(self, assessment: Assessment) -> set[str]:
        names = view_columns(assessment, self.view.currentData() or OVERVIEW) | self._toggled.keys()
        return {name for name in names if self._toggled.get(name, True)}

    def _fill_menu(self) -> None:
        def toggle(column: Column, shown: bool) -> None:
            self._toggled[column.name] = shown
            self._update_rows()

        if (assessment := self.selection.assessment) is not None:
            fill_menu(self._menu, assessment, self._shown(assessment), toggle)

    def _update_rows(self, *, measure: bool = False) -> None:
        assessment = self.selection.assessment
        if assessment is None:
            return
        values = {**assessment.values, **stars_and_notes(assessment, self.workbench.pool.marks)}
        shown = self._shown(assessment)
        columns = [STAR_COLUMN, *(column for column in assessment.columns if column.name in shown)]
        if self.view.currentData() == OVERVIEW:
            columns = ranking_first(columns, assessment.ranked_by)
        if any(mark.note for mark in self.workbench.pool.marks.values()):
            columns.append(NOTE_COLUMN)
        try:
            kept, mistake = filter_models(assessment, values[NOTE], self.filter.text()), ""
        except InputError as error:
            kept, mistake = np.ones(len(assessment), bool), str(error)
        if self.starred.isChecked():
            kept &= values[STAR]
        if not any(column.name == self._sort[0] for column in columns):
            self._sort = "rank", False
        name, descending = self._sort
        rows = sorted_rows(assessment.order[kept[assessment.order]], values[name], descending)
        self._showing_selection = True
        reshaped = self.cells.show(assessment, columns, values, rows)
        self._showing_selection = False
        self.cells.mark_sorted(name, descending)
        if reshaped or measure:
            self._measure_columns()
        self.guide.setText(ranking_guide(assessment))
        self.status.setText(mistake or f"{len(rows):,} of {len(assessment):,} models are listed.")
        self.status.setVisible(bool(mistake) or len(rows) < len(assessment))
        if not self._sending_selection:
            self._show_selection(scroll=False)

    def _measure_columns(self) -> None:
        """From a sample of rows: Qt's own measure asks for a thousand."""
        metrics = self.fontMetrics()
        sample = np.linspace(0, len(self.cells.rows) - 1, min(len(self.cells.rows), _MEASURED_ROWS)).astype(int)
        for section, column in enumerate(self.cells.columns):
            texts = [f"{column.title} ▾", *(self.cells.shown_text(model, column) for model in self.cells.rows[sample])]
            width = max(map(metrics.horizontalAdvance, texts)) + 14
            if column.name == "model":
                self._name_width = width
            elif column is STAR_COLUMN:
                width = 2 * metrics.height()
            elif self.cells.has_interval(column):
                width = 10 * metrics.height()
            self.table.setColumnWidth(section, min(width, 12 * metrics.height()))
        self._fit_names()

    def _fit_names(self) -> None:
        """The names take the room that the other columns leave."""
        names = [column.name for column in self.cells.columns]
        if "model" in names:
            section = names.index("model")
            others = self.table.horizontalHeader().length() - self.table.columnWidth(section)
            room = self.width() - 16 - self.table.verticalScrollBar().sizeHint().width() - others
            self.table.setColumnWidth(section, max(room, min(self._name_width, 10 * self.fontMetrics().height())))

    def _show_selection(self, *, scroll: bool) -> None:
        chosen = np.isin(self.cells.rows, self.selection.models)
        ranges = QItemSelection()
        for start, stop in runs(chosen)[:_MOST_RANGES]:
            ranges.select(self.cells.index(start, 0), self.cells.index(stop - 1, len(self.cells.columns) - 1))
        self._showing_selection = True
        self.table.setAutoScroll(scroll)
        flags = QItemSelectionModel.SelectionFlag
        for place in np.flatnonzero(np.isin(self.cells.rows, self.selection.models[:1])).tolist():
            self.table.selectionModel().setCurrentIndex(self.cells.index(place, 0), flags.NoUpdate)
        self.table.selectionModel().select(ranges, flags.ClearAndSelect)
        self.table.setAutoScroll(True)
        self._showing_selection = False

    def _send_selection(self) -> None:
        """Models stay in the order in which they were chosen, so adding one recolours none of the others."""
        if self._showing_selection:
            return
        chosen = [
            model for span in self.table.selected_spans() for model in self.cells.rows[span.start : span.stop].tolist()
        ]
        members = set(chosen)
        self._sending_selection = True
        self.selection.choose_models([*(model for model in self.selection.models if model in members), *chosen])
        self._sending_selection = False

    def _clicked(self, index: QModelIndex) -> None:
        if self.cells.columns[index.column()] is STAR_COLUMN:
            self.workbench.toggle_stars([int(self.cells.rows[index.row()])])

    def _copy(self) -> None:
        columns = [column for column in self.cells.columns if column is not STAR_COLUMN]
        lines = [[text_cell(column.title) for column in columns]]
        for model in self.cells.rows[np.isin(self.cells.rows, self.selection.models)]:
            cells = [(self.cells.text(model, column), column.digits) for column in columns]
            lines.append([text_cell(text) if digits is None else text for text, digits in cells])
        QApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in lines))


def _row_height(line: int) -> int:
    return round(1.6 * line)
