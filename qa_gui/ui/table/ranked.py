"""What the tables of models and of jobs have in common: a filter, stars, a choice of columns, sorting and selecting."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPushButton

from qa_gui.errors import InputError
from qa_gui.export import text_cell
from qa_gui.modelling import runs
from qa_gui.scores import Column
from qa_gui.ui.pane import Pane
from qa_gui.ui.table.cells import NOTE_COLUMN, STAR_COLUMN, TableCells
from qa_gui.ui.table.columns import fill_menu
from qa_gui.ui.table.rows import NOTE, STAR, Ranking, filter_rows, sorted_rows, stars_and_notes
from qa_gui.ui.table.view import ModelTable
from qa_gui.ui.widgets import ElidedLabel, button, tooltip
from qa_gui.ui.workbench import Workbench

_MEASURED_ROWS = 40
_MOST_RANGES = 500
"""Qt's selection is slow in the number of separate ranges, so a larger scattered one is not all painted."""


class RankedPane(Pane):
    """A subclass arranges the widgets, and says what is ranked, which columns to show and which rows are chosen."""

    needs_model = False
    noun = "model"
    """What a row is, and the column of their names."""
    marked_by = "model"
    """The column that names the model whose star and note a row shows."""

    def __init__(self, workbench: Workbench, example: str) -> None:
        """example: a comparison, for the filter."""
        super().__init__(workbench)
        self.cells = TableCells()
        self.toggled: dict[str, bool] = {}
        """The columns that the user has added to the view, or taken from it."""
        self._sort = "rank", False
        self._showing_selection = False
        """The table is being made to match the selection, so its signals are not the user's."""
        self._sending_selection = False
        self._name_width = 0
        self.filter = QLineEdit(placeholderText=f"Filter: a name, or {example}", clearButtonEnabled=True)
        rules = f"Comparisons test a column, as in {example} or rank<=20. A {self.noun} must meet them all."
        self.filter.setToolTip(tooltip(f"Words are looked for in names, sources and notes. {rules}"))
        self.filter.textChanged.connect(lambda: self.update_rows())
        self.starred = button("★", self.update_rows, f"List only the starred {self.noun}s")
        self.starred.setCheckable(True)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.more = QPushButton("Columns")
        self.more.setToolTip("Add or remove single columns")
        self.more.setProperty("role", "menu")
        self.more.setMenu(self._menu)
        self.status = ElidedLabel("warning")
        self.status.hide()
        self.table = ModelTable(self.cells, self.selection)
        self.table.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.table.selectionModel().selectionChanged.connect(self._send_selection)
        self.table.clicked.connect(self._clicked)
        QShortcut(QKeySequence.StandardKey.Copy, self.table, self._copy, context=Qt.ShortcutContext.WidgetShortcut)
        self.filter.returnPressed.connect(self.table.setFocus)

    @property
    def ranking(self) -> Ranking | None:
        raise NotImplementedError

    @property
    def chosen(self) -> Sequence[int]:
        """The indices of the selected rows, the current one first."""
        raise NotImplementedError

    def choose(self, indices: list[int]) -> None:
        raise NotImplementedError

    def usual_columns(self) -> set[str]:
        """The names of those that are shown unless the user says otherwise."""
        raise NotImplementedError

    def in_order(self, columns: list[Column]) -> list[Column]:
        return columns

    def reset(self) -> None:
        """Forget the user's filter, order and columns."""
        self.toggled, self._sort = {}, ("rank", False)
        self.filter.blockSignals(True)
        self.filter.clear()
        self.filter.blockSignals(False)
        self.starred.setChecked(False)

    def height_for(self, rows: int) -> int:
        """The height at which this many rows just fit, with room for a scroll bar."""
        table = self.table
        around = self.sizeHint().height() - table.sizeHint().height() + table.horizontalScrollBar().sizeHint().height()
        return around + table.horizontalHeader().sizeHint().height() + rows * self.row_height() + 2

    def row_height(self) -> int:
        return round(1.6 * self.fontMetrics().height())

    def sort_by(self, section: int) -> None:
        """Best first, then the reverse."""
        column = self.cells.columns[section]
        name, descending = self._sort
        self._sort = column.name, not descending if name == column.name else column.better == "higher"
        self.update_rows()
        self.table.scrollToTop()

    def step(self, rows: int) -> None:
        """Select the row that is this many rows down."""
        self._refresh_pending()
        order = self.cells.rows
        if len(order):
            here = np.flatnonzero(np.isin(order, self.chosen[:1]))
            self.choose([order[np.clip(here[0] + rows if len(here) else 0, 0, len(order) - 1)]])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def update_rows(self, *, measure: bool = False) -> None:
        if (ranking := self.ranking) is None:
            return
        values = {**ranking.values, **stars_and_notes(ranking.values[self.marked_by], self.workbench.pool.marks)}
        shown = self._shown()
        columns = self.in_order([STAR_COLUMN, *(column for column in ranking.columns if column.name in shown)])
        if any(mark.note for mark in self.workbench.pool.marks.values()):
            columns.append(NOTE_COLUMN)
        try:
            kept, mistake = filter_rows(ranking, values[NOTE], self.filter.text()), ""
        except InputError as error:
            kept, mistake = np.ones(len(ranking), bool), str(error)
        if self.starred.isChecked():
            kept &= values[STAR]
        if not any(column.name == self._sort[0] for column in columns):
            self._sort = "rank", False
        name, descending = self._sort
        rows = sorted_rows(ranking.order[kept[ranking.order]], values[name], descending)
        self._showing_selection = True
        reshaped = self.cells.show(ranking, columns, values, rows)
        self._showing_selection = False
        self.cells.mark_sorted(name, descending)
        if reshaped or measure:
            self._measure_columns()
        self.status.setText(mistake or f"{len(rows):,} of {len(ranking):,} {self.noun}s are listed.")
        self.status.setVisible(bool(mistake) or len(rows) < len(ranking))
        self.show_selection(scroll=False)

    def _shown(self) -> set[str]:
        return {name for name in self.usual_columns() | self.toggled.keys() if self.toggled.get(name, True)}

    def _fill_menu(self) -> None:
        def toggle(column: Column, shown: bool) -> None:
            self.toggled[column.name] = shown
            self.update_rows()

        if (ranking := self.ranking) is not None:
            fill_menu(self._menu, [each for each in ranking.columns if each.name != self.noun], self._shown(), toggle)

    def _measure_columns(self) -> None:
        """From a sample of rows: Qt's own measure asks for a thousand."""
        metrics = self.fontMetrics()
        self.table.verticalHeader().setDefaultSectionSize(self.row_height())
        sample = np.linspace(0, len(self.cells.rows) - 1, min(len(self.cells.rows), _MEASURED_ROWS)).astype(int)
        for section, column in enumerate(self.cells.columns):
            texts = [
                *f"{self.cells.title(column)} ▾".splitlines(),
                *(self.cells.shown_text(each, column) for each in self.cells.rows[sample]),
            ]
            width = max(map(metrics.horizontalAdvance, texts)) + 14
            if column.name == self.noun:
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
        if self.noun in names:
            section = names.index(self.noun)
            others = self.table.horizontalHeader().length() - self.table.columnWidth(section)
            room = self.width() - 16 - self.table.verticalScrollBar().sizeHint().width() - others
            self.table.setColumnWidth(section, max(room, min(self._name_width, 10 * self.fontMetrics().height())))

    def show_selection(self, *, scroll: bool) -> None:
        if self._sending_selection:
            return
        chosen = np.isin(self.cells.rows, self.chosen)
        ranges = QItemSelection()
        for start, stop in runs(chosen)[:_MOST_RANGES]:
            ranges.select(self.cells.index(start, 0), self.cells.index(stop - 1, len(self.cells.columns) - 1))
        self._showing_selection = True
        self.table.setAutoScroll(scroll)
        flags = QItemSelectionModel.SelectionFlag
        for place in np.flatnonzero(np.isin(self.cells.rows, self.chosen[:1])).tolist():
            self.table.selectionModel().setCurrentIndex(self.cells.index(place, 0), flags.NoUpdate)
        self.table.selectionModel().select(ranges, flags.ClearAndSelect)
        self.table.setAutoScroll(True)
        self._showing_selection = False

    def _send_selection(self) -> None:
        """Rows stay in the order in which they were chosen, so adding one recolours none of the others."""
        if self._showing_selection:
            return
        chosen = [
            each for span in self.table.selected_spans() for each in self.cells.rows[span.start : span.stop].tolist()
        ]
        members = set(chosen)
        self._sending_selection = True
        self.choose(list(dict.fromkeys([*(each for each in self.chosen if each in members), *chosen])))
        self._sending_selection = False

    def _clicked(self, index: QModelIndex) -> None:
        if self.cells.columns[index.column()] is STAR_COLUMN:
            row = int(self.cells.rows[index.row()])
            self.workbench.mark_named(
                [str(self.cells.values[self.marked_by][row])], starred=not self.cells.values[STAR][row]
            )
        elif not np.isin(self.chosen, self.cells.rows).all():
            self._send_selection()  # Qt sees no change where the filter hides all the other chosen rows.

    def _copy(self) -> None:
        columns = [column for column in self.cells.columns if column is not STAR_COLUMN]
        lines = [[text_cell(column.title) for column in columns]]
        for each in self.cells.rows[np.isin(self.cells.rows, self.chosen)]:
            cells = [(self.cells.text(each, column), column.digits) for column in columns]
            lines.append([text_cell(text) if digits is None else text for text, digits in cells])
        QApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in lines))
