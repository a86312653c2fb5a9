"""The Qt application around the windows: its set-up, its last resort for errors, and the screenshot."""

import gc
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication
from shiboken6 import delete

from qa_gui.pipeline import Settings
from qa_gui.storage import resource_path
from qa_gui.ui.jobs import collect_garbage_on_this_thread
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.pictures import write_image
from qa_gui.ui.preferences import recall_settings
from qa_gui.ui.theme import restyle_windows
from qa_gui.ui.window import MainWindow

_SWITCH_SECONDS = 0.0002
"""Each time the window needs the interpreter back from a worker, it waits this long at most."""
_POLL_MILLISECONDS = 100
_QUIET_POLLS = 4


def start_application() -> QApplication:
    """The one QApplication, made ready for our windows."""
    if QApplication.instance() is None:
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
        QApplication(["decoylens"])
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setApplicationName("DecoyLens")
    application.setDesktopFileName("decoylens")
    application.setWindowIcon(QIcon(str(resource_path("icons", "decoylens.svg"))))
    application.styleHints().colorSchemeChanged.connect(lambda: restyle_windows())
    restyle_windows()
    return application


def run(paths: list[Path], settings: Settings, *, demo: bool, screenshot: Path | None, given: frozenset[str]) -> int:
    application = start_application()
    sys.setswitchinterval(_SWITCH_SECONDS)
    collect_garbage_on_this_thread()
    window = MainWindow(recall_settings(settings, given), remembers=screenshot is None)
    failures: list[BaseException] = []
    if screenshot is None:
        sys.excepthook = show_unexpected_error
    else:
        sys.excepthook = lambda kind, error, traceback: failures.append(error)
        window.workbench.failed.disconnect()
        window.workbench.failed.connect(failures.append)
    signal.signal(signal.SIGINT, lambda *_: application.exit(130) if screenshot else application.closeAllWindows())

    def begin() -> None:
        gc.freeze()
        if demo:
            window.workbench.open_demo()
        elif paths:
            window.workbench.open(paths)
        elif screenshot is None:
            window.workbench.warm_up()
        if screenshot is not None:
            _exit_when_settled(window, failures)

    if sys.platform == "darwin":
        application.installEventFilter(_FinderOpening(window))
    window.show()
    application.processEvents()
    window.docks.build_front_panes(begin)
    status = application.exec()
    try:
        if failures:
            raise failures[0]
        if screenshot is not None and not status:
            write_image(window.grab().toImage(), screenshot)
    finally:
        window.workbench.jobs.close()
        delete(window)  # the embedded browser must end before the application does
    return status


class _FinderOpening(QObject):
    """macOS names a double-clicked file in an event, and not on the command line."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._commands = window.commands

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file().endswith(".decoylens"):
            self._commands.open_paths([Path(event.file())])
        return False


def show_unexpected_error(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """A `sys.excepthook` that keeps the window alive."""
    sys.__excepthook__(kind, error, traceback)
    for window in (QApplication.activeWindow(), *QApplication.topLevelWidgets()):
        if isinstance(window, PaneWindow) and window.isVisible():
            window.report(error)
            return


def _exit_when_settled(window: MainWindow, failures: list[BaseException]) -> None:
    quiet = 0

    def poll() -> None:
        nonlocal quiet
        quiet = quiet + 1 if window.idle else 0
        if failures or quiet == _QUIET_POLLS:
            QApplication.exit(0)

    timer = QTimer(window, interval=_POLL_MILLISECONDS)
    timer.timeout.connect(poll)
    timer.start()
