"""The manual's window. It shows the pages that are installed with the program, so it needs no network."""

import re
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from qa_gui.scores import known_columns
from qa_gui.storage import manual_folder
from qa_gui.ui.panes import PANES
from qa_gui.ui.theme import current_theme, theme_signals
from qa_gui.ui.widgets import button, column, row

COLUMNS_PAGE = "columns.md"
"""It has no file: it is made from what the steps and the panes say of themselves."""
_FIRST_PAGES = ("start.md", "glossary.md", COLUMNS_PAGE, "tutorials.md", "window.md", "results.md", "inputs.md")
_PICTURE_LINES, _CONTENTS_LINES = 48, 14
"""Widths, in heights of a line."""


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("DecoyLens manual")
        folder = manual_folder()
        names = dict.fromkeys([*_FIRST_PAGES, *sorted(path.name for path in folder.glob("*.md"))])
        self._pages = {folder / name: _read_page(folder / name) for name in names}
        self._history: list[tuple[Path, str]] = []
        self.contents = QListWidget()
        self.contents.setSpacing(3)
        self.contents.setAccessibleName("Pages")
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.contents.currentRowChanged.connect(self._show_listed)
        self.search = QLineEdit(placeholderText="Search; Enter finds the next", clearButtonEnabled=True)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._find_next)
        self.back = button("Back", self._go_back)
        self.text = QTextBrowser(openLinks=False)
        self.text.anchorClicked.connect(self._follow)
        side = QWidget()
        side.setLayout(column(self.search, self.contents, self.back))
        side.setFixedWidth(_CONTENTS_LINES * self.fontMetrics().height())
        self.setLayout(row(side, self.text, margin=8, spacing=8))
        self.resize(min(parent.width(), 70 * self.fontMetrics().height()), round(0.92 * parent.height()))
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        theme_signals().changed.connect(self._restyle)

    def open(self, link: str) -> None:
        """link: a page's file, perhaps with a heading, as in `results.md#complexes`."""
        name, _, anchor = link.partition("#")
        self.search.clear()
        self.show()
        self.show_page(manual_folder() / name, anchor)
        self.raise_()
        self.activateWindow()

    def show_page(self, path: Path, anchor: str = "") -> None:
        self._history.append((path, anchor))
        self.back.setEnabled(len(self._history) > 1)
        self.contents.blockSignals(True)
        self.contents.setCurrentRow([*self._pages].index(path) if path in self._pages else -1)
        self.contents.blockSignals(False)
        document, markdown = self.text.document(), self._pages.get(path) or _read_page(path)
        document.setMarkdown(markdown, QTextDocument.MarkdownFeature.MarkdownDialectGitHub)
        ratio = self.devicePixelRatioF()
        for link in re.findall(r"!\[[^]]*\]\(([^)]+)\)", markdown):
            width = round(_PICTURE_LINES * self.fontMetrics().height() * ratio)
            picture = QImage(str(path.parent / link)).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(link), picture)
        _style(document)
        heading = next((block for block in _blocks(document) if _anchor(block) == anchor), None)
        self.text.setTextCursor(QTextCursor(heading or document.firstBlock()))
        top = document.documentLayout().blockBoundingRect(heading).top() if heading else 0
        self.text.verticalScrollBar().setValue(round(top))

    def _show_listed(self, place: int) -> None:
        if place >= 0:
            self.show_page([*self._pages][place])

    def _follow(self, url: QUrl) -> None:
        here = self._history[-1][0]
        if url.isRelative():
            self.show_page((here.parent / url.path()).resolve() if url.path() else here, url.fragment())
        else:
            QDesktopServices.openUrl(url)

    def _go_back(self) -> None:
        self._history.pop()
        self.show_page(*self._history.pop())

    def _restyle(self) -> None:
        if self._history:
            self.show_page(*self._history.pop())

    def _search(self, words: str) -> None:
        """Only the pages that hold the words stay listed."""
        for place, text in enumerate(self._pages.values()):
            self.contents.setRowHidden(place, words.lower() not in " ".join(text.lower().split()))
        if words:
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        """Past a page's last match comes the next page's first."""
        words, count = self.search.text(), len(self._pages)
        places = [(self.contents.currentRow() + step) % count for step in range(1, count + 1)]
        listed = [place for place in places if not self.contents.isRowHidden(place)]
        if words and not self.text.find(words) and listed:
            self._show_listed(listed[0])
            self.text.find(words)


def _read_page(path: Path) -> str:
    return _columns_and_panes() if path.name == COLUMNS_PAGE else path.read_text("utf-8")


def _columns_and_panes() -> str:
    lines = ["# Panes and columns", "", "The [glossary](glossary.md) explains the terms.", "", "## Panes", ""]
    lines += ["| Pane | Shows |", "|---|---|", *(f"| **{kind.title}** | {kind.description} |" for kind in PANES)]
    for group, columns in groupby(known_columns().values(), lambda each: each.group):
        lines += ["", f"## {group}", "", "| Column | In files | Meaning |", "|---|---|---|"]
        lines += [f"| **{each.title}** | `{each.name}` | {each.explanation} |" for each in columns]
    return "\n".join(lines)


def _blocks(document: QTextDocument) -> list[QTextBlock]:
    return [document.findBlockByNumber(number) for number in range(document.blockCount())]


def _anchor(block: QTextBlock) -> str | None:
    """What a link calls this heading. Qt's Markdown has no anchors."""
    return (
        re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-") if block.blockFormat().headingLevel() else None
    )


def _style(document: QTextDocument) -> None:
    """Qt applies no style sheet to Markdown."""
    theme, editing = current_theme(), QTextCursor(document)
    editing.beginEditBlock()
    document.setDocumentMargin(16)
    for block in _blocks(document):
        form = block.blockFormat()
        if form.headingLevel():
            form.setTopMargin(18)
            form.setBottomMargin(6)
        elif form.hasProperty(form.Property.BlockCodeFence):
            form.setBackground(QColor(theme.window))
            form.setNonBreakableLines(False)
        QTextCursor(block).setBlockFormat(form)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            grid = table.format()
            grid.setBorderCollapse(True)
            grid.setBorder(1)
            grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            grid.setBorderBrush(QColor(theme.line))
            grid.setCellPadding(5)
            grid.setTopMargin(6)
            table.setFormat(grid)
    editing.endEditBlock()
