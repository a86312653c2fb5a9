"""The main window."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from qa_gui.pipeline import Settings
from qa_gui.ui.bars import Heading
from qa_gui.ui.commands import Commands
from qa_gui.ui.learn import LearnMenu
from qa_gui.ui.menus import Menus
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.preferences import recall, remember, remember_pool
from qa_gui.ui.welcome import Welcome
from qa_gui.ui.widgets import column

_SIZE = QSize(1440, 900)


class MainWindow(PaneWindow):
    """One that does not `remember` neither reads nor changes the saved layout."""

    def __init__(self, settings: Settings, *, remembers: bool = True) -> None:
        super().__init__(settings)
        self.setAcceptDrops(True)
        self._remembers = remembers
        self._may_close = False
        self.lesson_window: PaneWindow | None = None
        """The last one opened from here. It has no parent, so this keeps it alive."""
        self.commands = Commands(self, self.workbench, self.docks.bring_forward)
        self.welcome = Welcome(self.commands)
        self.heading = Heading(self.workbench, self.docks.show_pane, lambda: self.commands.show_manual("glossary.md"))
        self.learn_menu = LearnMenu(self, self._open_lesson, offers_pool=True)
        self.menus = Menus(self, self.commands, self.learn_menu)
        self.docks.explained.connect(self.status.explanation.setText)
        self.status.priors_clicked.connect(self.commands.show_settings)
        self._pool_page = QWidget()
        self._pool_page.setLayout(column(self.heading, self.docks, spacing=0))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._pool_page)
        self.set_contents(self._pages)
        offscreen = QApplication.platformName() == "offscreen"
        self.resize(_SIZE if offscreen else _SIZE.boundedTo(self.screen().availableSize()))
        if remembers:
            self.restoreGeometry(QByteArray.fromBase64(recall("geometry", "").encode()))
            self.docks.restore_layout(recall("layout", {}))
            self.workbench.opened.connect(remember_pool)
        self.show_state()

    def report(self, error: BaseException) -> None:
        self._may_close = False
        super().report(error)

    def show_state(self) -> None:
        super().show_state()
        page = self.welcome if self.selection.assessment is None else self._pool_page
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if page is self.welcome:
                self.welcome.list_recent()
                self.status.explanation.clear()
            else:
                self.docks.docks["table"].explain()
                self.docks.docks["table"].setFocus()

    def prepare_to_close(self) -> bool:
        if self.workbench.pool.unsaved and not self._may_close:
            self.commands.ask_to_save_before(self._close_anyway)
            return False
        if self._remembers:
            remember("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
            if layout := self.docks.layout_state():
                remember("layout", layout)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.commands.open_or_add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def _open_lesson(self, path: Path) -> None:
        from qa_gui.ui.learn import open_lesson  # it brings the lessons, which start-up does without

        self.lesson_window = open_lesson(path, self, self.learn_menu.own_pool)
