"""Small widgets, made one way everywhere. Text that users supply is never read as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any, cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QStandardItemModel
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from qa_gui.ui.glossary import with_terms_explained
from qa_gui.ui.short_names import ShortNames

STRETCH = None
"""In a `row` or a `column`: the spare room goes here."""
SAVE_BUTTON = "save"
"""The object name of each `save_button`."""
Options = Iterable[tuple[str | None, str]]
"""(value, title). One with no value is a heading."""
LayoutPart = QWidget | QLayout | None


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is "muted", "warning" or "strong"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """One line of text that is cut short where there is no room, and whole in its tooltip."""

    def __init__(self, role: str = "", text: str = "", *, stretches: bool = True) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        width = QSizePolicy.Policy.Expanding if stretches else QSizePolicy.Policy.Maximum
        self.setSizePolicy(width, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def show_name(self, name: str, among: ShortNames) -> None:
        """A model's name, which keeps the words that tell it from the others."""
        self.setText(name)
        self._among: ShortNames | None = among

    def setText(self, text: str) -> None:
        self._among = None
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text) if text else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 2, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            # Strong lines are names, and those differ at the end.
            cut = Qt.TextElideMode.ElideMiddle if self.property("role") == "strong" else Qt.TextElideMode.ElideRight
            text = self._among.fitted(self.text(), self.fontMetrics(), self.width()) if self._among else self.text()
            text = self.fontMetrics().elidedText(text, cut, self.width())
            painter.drawText(self.contentsRect(), self.alignment(), text)


def tooltip(text: str, title: str = "") -> str:
    body = escape(text).replace("\n", "<br>")
    return f"<p><b>{escape(title)}</b><br>{body}</p>" if title else f"<p>{body}</p>"


def escape_ampersands(text: str) -> str:
    """For a button or a menu, where & would otherwise mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def button(text: str, action: Callable[[], object], tip: str = "", *, flat: bool = False) -> QPushButton:
    widget = QPushButton(text, flat=flat, autoDefault=False)
    widget.setToolTip(tooltip(tip) if tip else "")
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: action())
    return widget


def save_button(action: Callable[[], object], tip: str) -> QPushButton:
    widget = button("Save…", action, tip, flat=True)
    widget.setObjectName(SAVE_BUTTON)
    return widget


class Choice(QComboBox):
    """A drop-down list of (value, title). `chosen` is called when the user picks, never when the program does."""

    def __init__(self, tip: str, chosen: Callable[[str], object], options: Options = ()) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents, maxVisibleItems=30)
        self.setAccessibleName(tip)
        self.setToolTip(tip)
        self._options: list[tuple[str | None, str]] = []
        self.offer(options)
        self.activated.connect(lambda: self.currentData() is None or chosen(self.currentData()))

    def offer(self, options: Options, current: str | None = None) -> None:
        """Replace the options. The choice stays, if it is still there and no other is given."""
        current, options = current or self.currentData(), list(options)
        if options != self._options:
            self._options = options
            self.clear()
            for value, title in options:
                self.addItem(title, value)
                if value is None:
                    self._make_heading(self.count() - 1)
        first = next((place for place, (value, _) in enumerate(options) if value is not None), 0)
        self.setCurrentIndex(max(first, self.findData(current)))

    def _make_heading(self, place: int) -> None:
        font = self.font()
        font.setBold(True)
        self.setItemData(place, font, Qt.ItemDataRole.FontRole)
        cast(QStandardItemModel, self.model()).item(place).setEnabled(False)


class _ShortNameDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: Any, index: Any) -> None:
        super().initStyleOption(option, index)
        names = ShortNames(index.siblingAtRow(row).data() for row in range(index.model().rowCount()))
        room = option.rect.width() - option.decorationSize.width() * (not option.icon.isNull())
        option.text = names.fitted(option.text, option.fontMetrics, room - option.fontMetrics.height())


class Listing(QTreeWidget):
    """A short read-only table. `chosen` is called with a row's index when the user clicks it or moves to it."""

    def __init__(self, columns: Mapping[str, str], chosen: Callable[[int], object] | None = None) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.set_columns(columns)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setDefaultSectionSize(40)
        if chosen is None:
            self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        else:
            self.itemSelectionChanged.connect(lambda: self.selectedItems() and chosen(self.currentIndex().row()))

    def set_columns(self, columns: Mapping[str, str]) -> None:
        """By its title, the sentence that explains each."""
        self.setColumnCount(len(columns))
        self.setHeaderLabels(list(columns))
        for place, sentence in enumerate(columns.values()):
            self.headerItem().setToolTip(place, tooltip(with_terms_explained(sentence)) if sentence else "")

    def squeeze_first_column(self) -> None:
        """For a narrow place: the first column takes what the others leave, so that none is out of sight."""
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(header.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)

    def shorten_names(self) -> None:
        """For a first column of models' names, which keep what tells them apart."""
        self.squeeze_first_column()
        self.setItemDelegateForColumn(0, _ShortNameDelegate(self))

    def fill(self, rows: Iterable[Sequence[str]], current: int | None = None) -> None:
        self.blockSignals(True)
        self.clear()
        items = [QTreeWidgetItem([" ".join(cell.splitlines()) for cell in cells]) for cells in rows]
        for item in items:
            item.setSizeHint(self.columnCount() - 1, QSize(0, self.fontMetrics().height() + 7))
            for place in range(self.columnCount()):
                if len(item.text(place)) > 24:
                    item.setToolTip(place, tooltip(item.text(place)))
        self.addTopLevelItems(items)
        for place in range(self.columnCount() - 1):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, min(self.columnWidth(place) + 10, 18 * self.fontMetrics().height()))
        if current is not None:
            self.setCurrentItem(items[current])
        self.blockSignals(False)


def row(*parts: LayoutPart, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QHBoxLayout(), parts, margin, spacing)


def column(*parts: LayoutPart, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QVBoxLayout(), parts, margin, spacing)


def _box(layout: QBoxLayout, parts: Iterable[LayoutPart], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
