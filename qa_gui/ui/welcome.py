"""The empty window, which says what the product is for and how to begin."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from qa_gui.ui.commands import Commands
from qa_gui.ui.preferences import recent_pools
from qa_gui.ui.widgets import STRETCH, button, column, escape_ampersands, label, row
from qa_gui.wording import pool_title

_PURPOSE = "Which predicted protein models to trust, where they are wrong, and what to do about it."
_HOW = "Drop files, folders or archives anywhere in this window."
_WHAT = (
    "It reads PDB, mmCIF and CASP files, and the output of AlphaFold, ColabFold, Boltz, Chai-1, Protenix and Rosetta. "
    "No experimental structure is needed, and your models stay on this computer.\n\n"
    "New to model assessment? The Learn menu has short lessons, and Help has a glossary."
)
_RECENT_SHOWN = 5


class Welcome(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._commands = commands
        icon = QLabel(pixmap=QApplication.windowIcon().pixmap(72, 72))
        name = label("DecoyLens")
        name.setStyleSheet(f"font-size: {round(2.6 * self.font().pointSizeF())}pt; font-weight: 600")
        self.open_folder = button("Open a folder…", commands.open_folder)
        self.open_files = button("Open files…", commands.open_files, "Models, an archive or a saved project")
        self.demo = button("Try the demo", commands.open_demo, "A small pool with its native. It needs no network.")
        for widget, role in ((self.open_folder, "primary"), (self.open_files, "large"), (self.demo, "large")):
            widget.setProperty("role", role)
        self._recent = QWidget()
        self._recent.setLayout(column(spacing=0))
        purpose, how, what = label(_PURPOSE, wrap=True), label(_HOW, wrap=True), label(_WHAT, "muted", wrap=True)
        for text in (icon, name, purpose, how, what):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, self.open_folder, self.open_files, self.demo, STRETCH, margin=14, spacing=10)
        card = QWidget()
        card.setLayout(column(STRETCH, icon, name, purpose, buttons, how, what, self._recent, STRETCH, spacing=12))
        card.setMaximumWidth(46 * self.fontMetrics().height())
        self.setLayout(row(card, margin=20))
        self.list_recent()

    def list_recent(self) -> None:
        for child in self._recent.findChildren(QWidget):
            child.hide()
            child.deleteLater()
        pools = recent_pools()[:_RECENT_SHOWN]
        links = [
            button(
                escape_ampersands(pool_title(paths)),
                partial(self._commands.open_paths, paths),
                str(paths[0]),
                flat=True,
            )
            for paths in pools
        ]
        layout = self._recent.layout()
        assert layout is not None
        for widget in [label("\nRecent", "muted"), *links] if pools else []:
            layout.addWidget(widget)
            layout.setAlignment(widget, Qt.AlignmentFlag.AlignHCenter)
