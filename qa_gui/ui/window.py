"""The main window."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QRhiWidget, QStackedWidget, QWidget

from qa_gui.pipeline import Settings
from qa_gui.ui.bars import Heading, StatusBar
from qa_gui.ui.commands import Commands
from qa_gui.ui.dialogs import ask, present, report_error
from qa_gui.ui.docks import Docks
from qa_gui.ui.menus import Menus
from qa_gui.ui.preferences import recall, remember, remember_pool
from qa_gui.ui.selection import Change
from qa_gui.ui.settings_dialog import SettingsDialog
from qa_gui.ui.theme import apply_theme
from qa_gui.ui.welcome import Welcome
from qa_gui.ui.widgets import column
from qa_gui.ui.workbench import Workbench

_SIZE = QSize(1440, 900)


class Window(QMainWindow):
    """Each window has its own pool. One that does not `remember` neither reads nor changes the saved layout."""

    def __init__(self, settings: Settings, *, remembers: bool = True, in_front: Sequence[str] = ()) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._remembers = remembers
        self._may_close = self._waits_to_close = False
        self.workbench = Workbench(settings)
        self.selection = self.workbench.selection
        self.commands = Commands(self, self.workbench)
        self.docks = Docks(self.workbench)
        self.welcome = Welcome(self.commands)
        self.heading = Heading(self.workbench, self.show_pane)
        self.status = StatusBar(self.workbench, self.show_settings)
        self.menus = Menus(self)
        self._pool_page = QWidget()
        self._pool_page.setLayout(column(self.heading, self.docks, spacing=0))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._pool_page)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        # Without a widget of this kind from the start, adding the 3D view later would close and reopen the window.
        if not (offscreen := QApplication.platformName() == "offscreen"):
            QRhiWidget(self).hide()
        self.resize(_SIZE if offscreen else _SIZE.boundedTo(self.screen().availableSize()))
        if remembers:
            self.restoreGeometry(QByteArray.fromBase64(recall("geometry", "").encode()))
            self.docks.restore_layout(recall("layout", {}))
            self.workbench.opened.connect(remember_pool)
        for name in in_front:
            self.docks.bring_forward(name)
        self.workbench.state_changed.connect(self._show_state)
        self.workbench.failed.connect(self.report)
        self._show_state()

    @property
    def idle(self) -> bool:
        """Whether all work has ended and everything is drawn."""
        return self.workbench.jobs.idle and not self.docks.busy

    def pane(self, name: str) -> Any:
        """The pane with this name in the catalogue."""
        return self.docks.pane(name)

    def show_pane(self, name: str) -> None:
        self.docks.bring_forward(name, focus=True)

    def show_settings(self) -> None:
        dialog = SettingsDialog(self, self.workbench)
        dialog.accepted.connect(self.status.refresh)
        present(dialog)

    def set_appearance(self, appearance: str) -> None:
        remember("appearance", appearance)
        restyle_windows()

    def report(self, error: BaseException) -> None:
        self._may_close = self._waits_to_close = False
        report_error(self, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if self.workbench.pool.groups and not self.workbench.pool.is_demo and not self.workbench.scoring:
            answers = {
                "Open as a new pool": lambda: self.commands.open_paths(paths),
                "Add to this pool": lambda: self.commands.add_paths(paths),
            }
            ask(self, "What should be done with the dropped files?", answers)
        else:
            self.commands.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._waits_to_close = self.workbench.writing
        if self._waits_to_close:
            event.ignore()
            self.workbench.said.emit("The window will close when the file has been written.")
            return
        if self.workbench.pool.unsaved and not self._may_close:
            event.ignore()
            self.commands.after_keeping_marks(self._close_anyway)
            return
        if self._remembers:
            remember("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
            if layout := self.docks.layout_state():
                remember("layout", layout)
        self.workbench.jobs.close()
        event.accept()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def _show_state(self) -> None:
        if self._waits_to_close and not self.workbench.writing:
            self.close()
        title = " ".join(self.workbench.pool.title.split()).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{title}[*] – DecoyLens" if title else "DecoyLens[*]")
        self.setWindowModified(self.workbench.pool.unsaved)
        page = self.welcome if self.selection.assessment is None else self._pool_page
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if page is self.welcome:
                self.welcome.list_recent()
            else:
                self.docks.docks["table"].setFocus()


def restyle_windows() -> None:
    """Apply the remembered appearance, and the application's present font, to every window."""
    apply_theme(recall("appearance", "system"))
    for window in QApplication.topLevelWidgets():
        if isinstance(window, Window):
            window.selection.changed.emit(Change.THEME)
