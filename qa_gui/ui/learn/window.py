"""A lesson's window. It has a pool of its own and remembers nothing, so the user's work is never touched."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from qa_gui.lessons import Choices, Scene, SceneContent, lesson_files
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.ui.learn.controls import Controls
from qa_gui.ui.learn.menu import LearnMenu
from qa_gui.ui.learn.page import LessonPage
from qa_gui.ui.learn.scene_layout import SceneLayout
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import appearance_menu
from qa_gui.ui.widgets import STRETCH, button, column, label, row

if TYPE_CHECKING:
    from qa_gui.lessons import Lesson

_PREPARING = "Preparing the lesson…"
_ON_OWN_POOL = "The numbers are your own pool's, and may not bear out the text."


def open_lesson(path: Path, opener: PaneWindow, own: Assessment | None = None) -> "LessonWindow":
    """Begin a lesson, in the window of the last one if that is still open. own: a pool in place of the demo."""
    windows = [window for window in QApplication.topLevelWidgets() if isinstance(window, LessonWindow)]
    window = next((window for window in windows if window.isVisible()), None) or LessonWindow(opener)
    window.own = own
    window.begin(path)
    return window


class LessonWindow(PaneWindow):
    def __init__(self, opener: PaneWindow) -> None:
        super().__init__(opener.workbench.next_settings)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(opener.size())
        # Its embedded browser must end before the application does, as the opener's does.
        opener.destroyed.connect(self.close)
        self.path = Path()
        self.own: Assessment | None = None
        """The user's pool, if the lessons are to use it."""
        self.lesson: Lesson | None = None
        self.content: SceneContent | None = None
        self.step = 0
        self._choices: Choices = {}
        self._clicked: int | None = None
        self._entering = self._updating_selection = self._working = self._outdated = False
        self.page, self.scene_layout = LessonPage(self.go), SceneLayout(self)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.again = button("Try again", lambda: self.begin(self.path))
        self.use_demo = button("Use the demo", self._begin_on_demo)
        self._waiting_page, self._lesson_page, self._pages = QWidget(), QWidget(), QStackedWidget()
        self._waiting_page.setLayout(
            column(STRETCH, self.message, row(STRETCH, self.again, self.use_demo, STRETCH), STRETCH, margin=40)
        )
        layout = row(self.page, self.docks, spacing=0)
        layout.setContentsMargins(6, 4, 0, 0)
        self._lesson_page.setLayout(layout)
        self._pages.addWidget(self._waiting_page)
        self._pages.addWidget(self._lesson_page)
        self.set_contents(self._pages)
        self.status.priors.hide()
        self._add_menus()
        self.selection.changed.connect(self._selection_changed)
        self.workbench.failed.connect(lambda error: self.message.setText(str(error)))

    def begin(self, path: Path) -> None:
        """The file is read afresh."""
        settings, own = self.workbench.next_settings, self.own

        def work(progress: Progress) -> "Lesson":
            from qa_gui.lessons import prepare_lesson

            return prepare_lesson(path, settings, progress, own)

        def done(lesson: "Lesson") -> None:
            self.lesson, self._choices = lesson, lesson.activity.initial_choices
            self.workbench.pool.title = lesson.script.title
            self.status.explanation.setText(_ON_OWN_POOL if own else "")
            self._enter(0)

        self.path, self.lesson, self.content, self._working = path, None, None, False
        self.message.setText(_PREPARING)
        self._pages.setCurrentWidget(self._waiting_page)
        self.workbench.jobs.cancel(self.scene_layout)
        self.workbench.run("Preparing the lesson", work, done, self)
        self.show()
        self.raise_()
        self.activateWindow()

    def go(self, steps: int) -> None:
        """Past the last step lies the next lesson, or the end."""
        assert self.lesson is not None
        if self.step + steps < len(self.lesson.script.steps):
            self._enter(self.step + steps)
        elif following := self._following():
            self.begin(following)
        else:
            self.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._restyle()

    def show_state(self) -> None:
        super().show_state()
        stopped = self.lesson is None and self.workbench.job_status is None
        self.again.setVisible(stopped)
        self.use_demo.setVisible(stopped and self.own is not None)
        if stopped and self.message.text() == _PREPARING:
            self.message.setText("The lesson was not started.")

    @property
    def _scene(self) -> Scene:
        assert self.lesson is not None
        return self.lesson.activity.scenes[self.lesson.script.steps[self.step].scene]

    def _add_menus(self) -> None:
        """Nothing in them can replace the pool that the text is about."""
        self.learn_menu = LearnMenu(self, self.begin)
        self.learn_menu.addSeparator()
        self.learn_menu.addAction("&Read This Lesson Again", "Ctrl+R", lambda: self.begin(self.path))
        self.learn_menu.addAction("&Close the Lesson", "Ctrl+W", self.close)
        self.menuBar().addMenu(self.learn_menu)
        self.menuBar().addMenu(appearance_menu(self))

    def _begin_on_demo(self) -> None:
        self.own = None
        self.begin(self.path)

    def _following(self) -> Path | None:
        return next((path for path in lesson_files() if path > self.path), None)

    def _enter(self, step: int) -> None:
        assert self.lesson is not None
        self.step, self._clicked, self._entering = step, None, True
        self._choices = {**self._choices, **self._scene.start}
        controls = Controls(self._scene.controls, self._choices, self._change_choices)
        self.page.show_step(self.lesson.script, step, controls, "Next lesson" if self._following() else "Finish")
        self._working = False
        self._request()

    def _change_choices(self, changed: Choices) -> None:
        self._choices = {**self._choices, **changed}
        self.page.controls.show_choices(self._choices)
        self._request()

    def _request(self, *, update_pool: bool = True) -> None:
        """While a slider is dragged, each answer is shown before the newest position is asked for."""
        assert self.lesson is not None
        self._outdated = self._working
        if not self._working:
            self._working, scene = True, self.lesson.script.steps[self.step].scene
            work = partial(self.lesson.activity.content, scene, self._choices, self._clicked)
            self.workbench.jobs.start(self.scene_layout, work, partial(self._show, update_pool))

    def _show(self, update_pool: bool, content: SceneContent) -> None:
        """update_pool: whether the pool and the selection are to follow, as they need not after a click on a model."""
        assert self.lesson is not None
        self.content, self._working, self._updating_selection = content, False, True
        if self.selection.assessment is None:
            self.docks.docks["table"].setFocus()
        if update_pool:
            self.scene_layout.show_pool(content, new_step=self._entering)
        if self._entering:
            self._entering = False
            self.workbench.state_changed.emit()
            self._pages.setCurrentWidget(self._lesson_page)
            self.scene_layout.set_scene(self._scene)
            self._restyle()
        self._updating_selection = False
        self.scene_layout.show_diagrams(content)
        self.page.show_text(self.lesson.script.steps[self.step], content)
        if self._outdated:
            self._request()

    def _selection_changed(self, changes: Change) -> None:
        if self.content is None or self._updating_selection or self._entering:
            return
        if changes & Change.THEME:
            self._restyle()
            self.page.controls.show_choices(self._choices)
            self.scene_layout.show_diagrams(self.content)
        elif changes & Change.MODELS and self.selection.models:
            self._clicked = self.selection.models[0]
            self._request(update_pool=False)

    def _restyle(self) -> None:
        self.page.restyle(self.width())
        QTimer.singleShot(0, self, lambda: self.scene_layout.apply_sizes())
