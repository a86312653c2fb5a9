"""The table's cells, as Qt asks for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from qa_gui.arrays import Array, Ints
from qa_gui.assessment.columns import MODEL, Column
from qa_gui.assessment.result import Assessment
from qa_gui.export.colours import scale_colours
from qa_gui.ui.table.rows import NOTE, STAR
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex

STAR_COLUMN = Column(STAR, "★", "Click to star a model. Stars are kept in the project file.", "higher", MODEL, 0)
NOTE_COLUMN = Column(NOTE, "Note", "Your note on the model, written in the Notes pane.", None, MODEL, None)

_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT, _FOREGROUND, _TOOLTIP = (
    int(Qt.ItemDataRole[f"{name}Role"]) for name in ("Display", "TextAlignment", "Foreground", "ToolTip")
)
_LEFT, _RIGHT, _CENTRE = (
    int(Qt.AlignmentFlag[side] | Qt.AlignmentFlag.AlignVCenter) for side in ("AlignLeft", "AlignRight", "AlignHCenter")
)
_STAR_COLOUR = "#e0a010"


class Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.assessment: Assessment | None = None
        self.columns: Sequence[Column] = ()
        self.values: dict[str, Array] = {}
        self.rows: Ints = np.zeros(0, int)
        """The model in each row."""
        self._sorted = "rank", False

    def show(self, assessment: Assessment, columns: Sequence[Column], values: dict[str, Array], rows: Ints) -> bool:
        """Says whether the table changed shape, which makes Qt forget the columns' widths."""
        reshaped = columns != self.columns or len(rows) != len(self.rows)
        if reshaped:
            self.beginResetModel()
        self.assessment, self.columns, self.values, self.rows = assessment, columns, values, rows
        if reshaped:
            self.endResetModel()
        elif len(rows):
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(columns) - 1))
        return reshaped

    def mark_sorted(self, name: str, descending: bool) -> None:
        self._sorted = name, descending
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.columns) - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def text(self, model: int, column: Column) -> str:
        value = self.values[column.name][model]
        if column is STAR_COLUMN:
            return "★" if value else "☆"
        return " ".join(column.text(value).splitlines())

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _FOREGROUND, _TOOLTIP) or self.assessment is None:
            return None
        model, column = self.rows[index.row()], self.columns[index.column()]
        if role == _DISPLAY:
            copy = column.name == "model" and self.assessment.entries[model].copy_of
            return self.text(model, column) + "  (copy)" * bool(copy)
        if role == _ALIGNMENT:
            return self._alignment(column)
        if role == _TOOLTIP:
            return self._tip(self.assessment, model, column)
        if column is STAR_COLUMN:
            return QColor(_STAR_COLOUR if self.values[STAR][model] else current_theme().muted)
        return None if self.assessment.scored[model] else QColor(current_theme().muted)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _TOOLTIP) or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == _TOOLTIP:
            return describe_column(column)
        if role == _ALIGNMENT:
            return self._alignment(column)
        name, descending = self._sorted
        return f"{column.title} {'▾' if descending else '▴'}" if column.name == name else column.title

    def has_interval(self, column: Column) -> bool:
        return column.name == "quality" and "quality_low" in self.values

    def _alignment(self, column: Column) -> int:
        if column.name in (STAR, "rank"):
            return _CENTRE
        return _LEFT if column.digits is None or self.has_interval(column) else _RIGHT

    def _tip(self, assessment: Assessment, model: int, column: Column) -> str | None:
        if self.has_interval(column) and np.isfinite(self.values["quality"][model]):
            low, high = self.values["quality_low"][model], self.values["quality_high"][model]
            return tooltip(f"The true value lies between {low:.2f} and {high:.2f}, 8 times in 10.")
        if column.name == "model" and (original := assessment.entries[model].copy_of):
            return tooltip(f"{assessment.entries[model].name}\nhas the same coordinates as {original}")
        text = str(self.values[column.name][model])
        return tooltip(text) if column.digits is None and text else None


def describe_column(column: Column) -> str:
    if column in (STAR_COLUMN, NOTE_COLUMN):
        return tooltip(column.description)
    direction = f" {column.better.capitalize()} is better." if column.better and column.name != "rank" else ""
    return tooltip(f"{column.description}{direction}\nIn filters and files: {column.name}", column.title)


class IntervalDelegate(QStyledItemDelegate):
    """Beside the quality, draws its interval on a line from 0 to 1."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        cells = index.model()
        assert isinstance(cells, Cells)
        model = cells.rows[index.row()]
        values = np.array([cells.values[name][model] for name in ("quality_low", "quality", "quality_high")])
        if not np.isfinite(values).all():
            return
        track = QRectF(option.rect).adjusted(option.fontMetrics.horizontalAdvance("0.000") + 14, 0, -8, 0)
        low, value, high = (QPointF(track.left() + share * track.width(), track.center().y()) for share in values)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(current_theme().line), 1))
        painter.drawLine(QPointF(track.left(), low.y()), QPointF(track.right(), low.y()))
        colour = QColor(*scale_colours(values[1]).tolist())
        painter.setPen(QPen(colour, 6, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawLine(low, high)
        painter.setPen(QPen(QColor(current_theme().text), 1.5))
        painter.drawLine(value - QPointF(0, 4), value + QPointF(0, 4))
        painter.restore()
