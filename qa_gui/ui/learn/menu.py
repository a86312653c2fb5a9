"""The Learn menu. It is on the window's start-up path, so the lessons themselves are imported only when chosen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QMenu

from qa_gui.errors import InputError
from qa_gui.lessons import lesson_files, lesson_folder, read_script
from qa_gui.pipeline import Assessment
from qa_gui.ui.learn.presentation import is_presenting, set_presenting
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.widgets import escape_ampersands


class LearnMenu(QMenu):
    def __init__(self, window: PaneWindow, open_lesson: Callable[[Path], object], *, offers_pool: bool = False) -> None:
        super().__init__("&Learn", window)
        self._window, self._open_lesson = window, open_lesson
        self.lessons: list[QAction] = []
        self._end_of_lessons = self.addSeparator()
        self.uses_pool = self.addAction("&Use the Open Pool")
        self.uses_pool.setCheckable(True)
        self.uses_pool.setVisible(offers_pool)
        self.uses_pool.setStatusTip("Run the lessons on the pool in this window, and not on the demo")
        self.presenting = self.addAction("&Presentation Mode", "F5", lambda: set_presenting(not is_presenting()))
        self.presenting.setCheckable(True)
        self.presenting.setStatusTip("Larger type in every window, for a projector")
        self.addAction("&Edit the Lessons…", self._show_folder).setStatusTip(f"Show the folder {lesson_folder()}")
        self.aboutToShow.connect(self._list)

    @property
    def own_pool(self) -> Assessment | None:
        """The window's pool, if it is scored and the lessons are to use it."""
        return self._window.selection.assessment if self.uses_pool.isChecked() and self._has_scored_pool() else None

    def _has_scored_pool(self) -> bool:
        assessment = self._window.selection.assessment
        return assessment is not None and assessment.finished

    def _choose(self, path: Path) -> None:
        try:
            read_script(path)
        except (InputError, OSError) as error:
            self._window.report(error)
        else:
            self._open_lesson(path)

    def _list(self) -> None:
        """Afresh each time, so that a teacher's edits need no restart."""
        self.presenting.setChecked(is_presenting())
        self.uses_pool.setEnabled(self._has_scored_pool())
        for action in self.lessons:
            self.removeAction(action)
            action.deleteLater()
        self.lessons = []
        for number, path in enumerate(lesson_files(), 1):
            action = QAction(f"&{number}  {escape_ampersands(_title(path))}", self)
            action.triggered.connect(partial(self._choose, path))
            self.lessons.append(action)
        self.insertActions(self._end_of_lessons, self.lessons)

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(lesson_folder()))
        self._window.workbench.message.emit(f"The lessons are the text files in {lesson_folder()}")


def _title(path: Path) -> str:
    try:
        return read_script(path).title
    except (InputError, OSError):
        return f"{path.name} (has a mistake)"
