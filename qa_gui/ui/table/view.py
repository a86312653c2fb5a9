"""The table's widget. It paints its own cells.

Qt's painting calls into Python a dozen times a cell, and while a pool is scored each call waits for the interpreter.
"""

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QTableView

from qa_gui.export import scale_colours
from qa_gui.scores import Column
from qa_gui.ui.selection import Selection
from qa_gui.ui.table.cells import STAR_COLUMN, TableCells
from qa_gui.ui.table.rows import STAR
from qa_gui.ui.theme import current_theme

_STAR_COLOUR = "#e0a010"
_PADDING = 4


class ModelTable(QTableView):
    def __init__(self, cells: TableCells, selection: Selection) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Models")
        self._cells, self._selection = cells, selection
        self.setModel(cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setMinimumSectionSize(20)
        # With the table's own selection, painting the header asks about every selected row.
        header.setSelectionModel(QItemSelectionModel(cells, header))
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()

    def selected_spans(self) -> list[range]:
        ranges = self.selectionModel().selection()
        return [range(ranges.at(place).top(), ranges.at(place).bottom() + 1) for place in range(ranges.count())]

    def paintEvent(self, event: QPaintEvent) -> None:
        cells, first, spans = self._cells, self.rowAt(event.rect().top()), self.selected_spans()
        if first < 0:
            return
        places = [
            (self.columnViewportPosition(at), self.columnWidth(at), column) for at, column in enumerate(cells.columns)
        ]
        height, width = self.rowHeight(first), self.viewport().width()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in range(first, min(len(cells.rows), first + event.rect().height() // height + 2)):
                top = self.rowViewportPosition(row)
                if any(row in span for span in spans):
                    painter.fillRect(0, top, width, height, QColor(current_theme().highlight))
                for left, room, column in places:
                    if -room < left < width:
                        box = QRect(left + _PADDING, top, room - 2 * _PADDING, height)
                        self._paint_cell(painter, box, cells.rows[row], column)

    def _paint_cell(self, painter: QPainter, box: QRect, model: int, column: Column) -> None:
        cells, theme = self._cells, current_theme()
        assert cells.ranking is not None
        if column is STAR_COLUMN:
            colour = _STAR_COLOUR if cells.values[STAR][model] else theme.muted
        else:
            colour = theme.text if cells.ranking.scored[model] else theme.muted
        painter.setPen(QColor(colour))
        text, metrics = cells.shown_text(model, column), self.fontMetrics()
        if column.name == "model":
            ending = cells.name_ending(model)
            room = box.width() - metrics.horizontalAdvance(ending)
            text = self._selection.short_names.fitted(cells.text(model, column), metrics, room) + ending
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, cells.alignment(column), text)
        if cells.has_interval(column):
            track = QRectF(box).adjusted(self.fontMetrics().horizontalAdvance("0.000") + 10, 0, -4, 0)
            _paint_interval(painter, track, *(cells.values[column.name + end][model] for end in ("_low", "", "_high")))


def _paint_interval(painter: QPainter, track: QRectF, low: float, value: float, high: float) -> None:
    """On a line from 0 to 1."""
    if not np.isfinite(low + value + high):
        return
    zero, start, middle, end, one = (
        QPointF(track.left() + share * track.width(), track.center().y()) for share in (0, low, value, high, 1)
    )
    painter.setPen(QPen(QColor(current_theme().line), 1))
    painter.drawLine(zero, one)
    painter.setPen(
        QPen(QColor(*scale_colours(np.array(value)).tolist()), 6, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
    )
    painter.drawLine(start, end)
    painter.setPen(QPen(QColor(current_theme().text), 1.5))
    painter.drawLine(middle - QPointF(0, 4), middle + QPointF(0, 4))
