"""The table's cells, as Qt asks for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from qa_gui.arrays import Array, Ints
from qa_gui.pipeline import Assessment
from qa_gui.scores import MODEL, Column
from qa_gui.ui.glossary import with_terms_explained
from qa_gui.ui.table.rows import NOTE, STAR, Ranking
from qa_gui.ui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex

STAR_COLUMN = Column(STAR, "★", "Click to star a model. Stars are kept in the project file.", "higher", MODEL, 0)
NOTE_COLUMN = Column(NOTE, "Note", "Your note on the model, written in the Notes pane.", None, MODEL, None)

_MOST_BESIDE_A_BAR = 10
_ROOT = QModelIndex()
_DISPLAY = int(Qt.ItemDataRole.DisplayRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
_TOOLTIP = int(Qt.ItemDataRole.ToolTipRole)
_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
_CENTRE = int(Qt.AlignmentFlag.AlignCenter)


class TableCells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.ranking: Ranking | None = None
        self.columns: Sequence[Column] = ()
        self.values: dict[str, Array] = {}
        self.rows: Ints = np.zeros(0, int)
        """The model in each row."""
        self.wraps_titles = False
        self._sorted = "rank", False

    def show(self, ranking: Ranking, columns: Sequence[Column], values: dict[str, Array], rows: Ints) -> bool:
        """Says whether the table changed shape, which makes Qt forget the columns' widths."""
        reshaped = columns != self.columns or len(rows) != len(self.rows)
        if reshaped:
            self.beginResetModel()
        self.ranking, self.columns, self.values, self.rows = ranking, columns, values, rows
        if reshaped:
            self.endResetModel()
        elif len(rows):
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(columns) - 1))
        return reshaped

    def mark_sorted(self, name: str, descending: bool) -> None:
        if self._sorted != (name, descending):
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
        if column.name == "rank" and self.ranking and not self.ranking.scored[model]:
            return ""
        return " ".join(column.text(value).splitlines())

    def shown_text(self, model: int, column: Column) -> str:
        return self.text(model, column) + (self.name_ending(model) if column.name == "model" else "")

    def name_ending(self, model: int) -> str:
        return "  (copy)" if "copy_of" in self.values and self.values["copy_of"][model] else ""

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or self.ranking is None:
            return None
        model, column = self.rows[index.row()], self.columns[index.column()]
        return self.shown_text(model, column) if role == _DISPLAY else self._tip(self.ranking, model, column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _TOOLTIP) or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == _TOOLTIP:
            return describe_column(column)
        if role == _ALIGNMENT:
            return self.alignment(column)
        name, descending = self._sorted
        return f"{self.title(column)} {'▾' if descending else '▴'}" if column.name == name else self.title(column)

    def title(self, column: Column) -> str:
        return column.title.replace(" ", "\n", 1) if self.wraps_titles and column.digits is not None else column.title

    def has_interval(self, column: Column) -> bool:
        """Whether it is drawn with its bar, for which a wide table has no room."""
        leading = "interface" if "interface_low" in self.values else "quality"
        return column.name == leading and f"{leading}_low" in self.values and len(self.columns) <= _MOST_BESIDE_A_BAR

    def alignment(self, column: Column) -> int:
        if column.name in (STAR, "rank", "coverage", "source", "site"):
            return _CENTRE
        return _LEFT if column.digits is None or self.has_interval(column) else _RIGHT

    def _tip(self, ranking: Ranking, model: int, column: Column) -> str | None:
        has_ends = column.name in ("quality", "interface") and f"{column.name}_low" in self.values
        if has_ends and np.isfinite(self.values[column.name][model]):
            low, high = (self.values[f"{column.name}_{end}"][model] for end in ("low", "high"))
            return tooltip(f"The true value lies between {low:.2f} and {high:.2f}, 8 times in 10.")
        if column.name == "model" and isinstance(ranking, Assessment) and (original := ranking.entries[model].copy_of):
            return tooltip(f"{ranking.entries[model].name}\nhas the same coordinates as {original}")
        text = str(self.values[column.name][model])
        return tooltip(text) if column.digits is None and text else None


def describe_column(column: Column) -> str:
    if column in (STAR_COLUMN, NOTE_COLUMN):
        return tooltip(column.description)
    return tooltip(f"{with_terms_explained(column.explanation)}\n\nIn filters and files: {column.name}", column.title)
