"""What the main window and a lesson's window share: a workbench, its docked panes and a status bar."""

from typing import Any

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QRhiWidget, QWidget

from qa_gui.pipeline import Settings
from qa_gui.ui.bars import StatusBar
from qa_gui.ui.dialogs import report_error
from qa_gui.ui.docks import Docks
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import theme_signals
from qa_gui.ui.workbench import Workbench


class PaneWindow(QMainWindow):
    """Each window has its own pool. A subclass places `docks` in the widget that it gives `set_contents`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._waits_to_close = False
        self.workbench = Workbench(settings)
        self.selection = self.workbench.selection
        self.docks = Docks(self.workbench)
        self.status = StatusBar(self.workbench)
        # Without a widget of this kind from the start, adding the 3D view later would close and reopen the window.
        if QApplication.platformName() != "offscreen":
            QRhiWidget(self).hide()
        self.workbench.state_changed.connect(self.show_state)
        self.workbench.failed.connect(self.report)
        theme_signals().changed.connect(self._restyle_panes)

    @property
    def idle(self) -> bool:
        """Whether all work has ended and everything is drawn."""
        return self.workbench.jobs.idle and not self.docks.busy

    def set_contents(self, central: QWidget) -> None:
        self.setCentralWidget(central)
        self.setStatusBar(self.status)  # last, since Qt gives the keyboard to widgets in the order of their adding

    def pane(self, name: str) -> Any:
        """The pane with this name in the catalogue."""
        return self.docks.pane(name)

    def report(self, error: BaseException) -> None:
        self._waits_to_close = False
        report_error(self, error)

    def show_state(self) -> None:
        """Follow a change in the workbench's state."""
        if self._waits_to_close and not self.workbench.writing:
            self.close()
        title = " ".join(self.workbench.pool.title.split()).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{title}[*] – DecoyLens" if title else "DecoyLens[*]")
        self.setWindowModified(self.workbench.pool.unsaved)

    def prepare_to_close(self) -> bool:
        """False keeps the window open."""
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        self._waits_to_close = self.workbench.writing
        if self._waits_to_close:
            self.workbench.message.emit("The window will close when the file has been written.")
            event.ignore()
        elif self.prepare_to_close():
            self.workbench.jobs.close()
        else:
            event.ignore()

    def _restyle_panes(self) -> None:
        self.selection.changed.emit(Change.THEME)
