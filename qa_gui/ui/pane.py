"""What every pane has in common: it redraws when the selection changes, and only while it can be seen."""

from collections.abc import Callable
from threading import Event
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import QStackedLayout, QWidget

from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.ui.overlay import Overlay
from qa_gui.ui.selection import EVERYTHING, NOTHING, Change
from qa_gui.ui.widgets import LayoutPart, column, label
from qa_gui.ui.workbench import Workbench

T = TypeVar("T")

STILL_SCORING = "This appears when the whole pool has been scored."
_NO_MODEL = "Select a model in the table."
AFTER_PAINTING = 10
"""Milliseconds. A timer of this length fires once the panes are painted, so that slow work does not delay them."""
_LONGEST_PAINTING = 0.2
"""Seconds."""
_ALWAYS = Change.POOL | Change.SCORES | Change.THEME


class Pane(QWidget):
    """A subclass builds its widgets, passes them to `arrange`, and implements `refresh`."""

    watches = Change.MODELS
    """The changes that redraw it, besides POOL, SCORES and THEME."""
    needs_model = True
    needs_final_scores = False
    """Without these, it shows a notice in place of its widgets."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(autoFillBackground=True, enabled=False)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.workbench = workbench
        self.selection = workbench.selection
        self._in_front = False
        self._pending = EVERYTHING
        self._overlay: Overlay | None = None
        self._body = QWidget()
        self._notice = label(role="muted", wrap=True)
        self._notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._notice.setMargin(16)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._notice)
        self._pages.addWidget(self._body)
        self.selection.changed.connect(self._request_refresh)

    @property
    def busy(self) -> bool:
        """Whether it is still drawing after `refresh` has returned."""
        return False

    def arrange(self, *parts: LayoutPart, focus: QWidget | None = None) -> None:
        """Lay these out from top to bottom. `focus` is the widget among them that takes the pane's keys."""
        self._body.setLayout(column(*parts, margin=8))
        if focus is not None:
            self.setFocusProxy(focus)
            focus.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt gives `focus` the keys even while it is hidden, when they would act on what it last drew."""
        if not isinstance(event, QKeyEvent) or event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            return False
        return event.type() == QEvent.Type.KeyPress and isinstance(watched, QWidget) and not watched.isVisible()

    def notice(self, assessment: Assessment) -> str | None:
        """A sentence to show instead of the pane, where it has nothing to draw."""
        if self.needs_final_scores and not assessment.finished:
            return STILL_SCORING
        return _NO_MODEL if self.needs_model and not self.selection.models else None

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        """Draw. `changes` holds all that happened since the last call."""
        raise NotImplementedError

    def compute(self, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """Do slow work off the window's thread. A later call, or new scores, drop the answer."""
        painted = Event()

        def once_painted(progress: Progress) -> T:
            painted.wait(_LONGEST_PAINTING)
            return work(progress)

        # Older releases of PySide6 crash on a method of any object but the one that is given.
        QTimer.singleShot(AFTER_PAINTING, self, lambda: painted.set())
        self.workbench.jobs.start(self, once_painted, done)

    def show_in_3d(self, overlay: Overlay | None, *, zoom: bool = False) -> None:
        """Add lines, side chains, a density or colours to the 3D view, for as long as this pane is in front."""
        self._overlay = overlay
        self.selection.set_overlay(self, overlay if self._in_front else None, zoom=zoom)

    def set_in_front(self, in_front: bool) -> None:
        """Qt would let a covered pane take keys, which would act on what it last drew."""
        self._in_front = in_front
        self.setEnabled(in_front)
        self.setUpdatesEnabled(in_front)  # or it would flash grey as its tab is chosen
        self.show_in_3d(self._overlay)
        self._request_refresh(NOTHING)

    def _request_refresh(self, changes: Change) -> None:
        self._pending |= changes & (self.watches | _ALWAYS)
        if changes & (Change.POOL | Change.SCORES):
            self.workbench.jobs.cancel(self)
        if changes & Change.POOL:
            self._overlay = None
        if not self._in_front:
            self._pending &= EVERYTHING
        elif self._pending:
            self._refresh_pending()

    def _refresh_pending(self) -> None:
        assessment = self.selection.assessment
        notice = "No pool is open." if assessment is None else self.notice(assessment)
        self._notice.setText(notice or "")
        self._pages.setCurrentWidget(self._notice if notice else self._body)
        if assessment is not None and not notice:
            changes, self._pending = self._pending, NOTHING
            self.refresh(assessment, changes)
