"""The panes, docked: their default layout, their tabs, and building each when it is first seen."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QEnterEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from qa_gui.ui.open_pool import OpenPool
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes import PANES, Corner, PaneKind
from qa_gui.ui.selection import Change
from qa_gui.ui.viewer import why_no_webgl
from qa_gui.ui.workbench import Workbench

_TOP, _BOTTOM = Qt.DockWidgetArea.TopDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
_TOP_SHARE, _TOP_LEFT_SHARE, _BOTTOM_LEFT_SHARE = 0.56, 0.55, 0.29
_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_FEW_MODELS = 8
_COLUMNS = {Corner.TOP_LEFT: _LEFT, Corner.BOTTOM_RIGHT: _LEFT, Corner.TOP_RIGHT: _RIGHT, Corner.BOTTOM_LEFT: _RIGHT}
"""With few models the panes stand in two columns, so that those under the table can take the room that it leaves."""
_ROWS = {Corner.TOP_LEFT: _TOP, Corner.TOP_RIGHT: _TOP, Corner.BOTTOM_LEFT: _BOTTOM, Corner.BOTTOM_RIGHT: _BOTTOM}
_LEFT_COLUMN_SHARE, _STRUCTURE_SHARE, _SCREEN_SHARE = 0.57, 0.62, 0.66


class _NoTitle(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(0, 0)


class Dock(QDockWidget):
    explained = Signal(str)

    def __init__(self, kind: PaneKind, workbench: Workbench, area: QMainWindow) -> None:
        super().__init__(kind.title)
        self.setObjectName(kind.name)
        self.kind, self._workbench, self._area = kind, workbench, area
        self.applies = True
        self.closed_by_user = False
        self.in_front = False
        self._pane: Pane | None = None
        self._no_title = _NoTitle(self)
        self.setWidget(QWidget())
        self.visibilityChanged.connect(self._visibility_changed)
        self.show_action = QAction(kind.title, self, statusTip=kind.description)

    @property
    def pane(self) -> Pane:
        if self._pane is None:
            self._pane = pkgutil.resolve_name(f"qa_gui.ui.{self.kind.source}")(self._workbench)
            self.widget().deleteLater()  # type: ignore[union-attr]
            self.setWidget(self._pane)
        return self._pane

    @property
    def busy(self) -> bool:
        return self.in_front and self._pane is not None and self._pane.busy

    def show_title(self, shown: bool) -> None:
        """A title bar is the handle by which a pane is moved, but takes room."""
        shown = shown or self.isFloating()
        self.setTitleBarWidget(None if shown else self._no_title)  # type: ignore[arg-type]
        self._no_title.setVisible(not shown)

    def explain(self) -> None:
        self.explained.emit(f"{self.kind.title}: {self.kind.description}.")

    def enterEvent(self, event: QEnterEvent) -> None:
        self.explain()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed_by_user = True
        super().closeEvent(event)

    def _visibility_changed(self, in_front: bool) -> None:
        # Qt calls a new tab visible until it has laid the tabs out, so the pane is told only after that.
        self.in_front = in_front
        QTimer.singleShot(0, self, self._update_pane)

    def _update_pane(self) -> None:
        """The dock of a covered pane keeps the focus, until one of the panes that share its place takes it."""
        if not self.in_front and self._pane is None:
            return
        focus = self.window().focusWidget()
        if not self.in_front and self.isAncestorOf(focus):
            self.setFocus()
        self.pane.set_in_front(self.in_front)
        tabbed = self._area.tabifiedDockWidgets(self)
        if self.in_front and (focus is self or any(dock.isAncestorOf(focus) for dock in tabbed)):
            self.pane.setFocus()


class Docks(QMainWindow):
    explained = Signal(str)
    """What the pane shows that the user has pointed at or brought forward."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setContentsMargins(6, 0, 6, 0)
        self._workbench = workbench
        self._movable = False
        self._needs_sizes = False
        self._screen: OpenPool | None = None
        """The open pool, once it is known to have several jobs."""
        self._in_columns = False
        self.adapts = True
        """Whether the layout follows the size of the pool, as it does until the user arranges it."""
        self.docks = {kind.name: Dock(kind, workbench, self) for kind in PANES}
        self._first_in_corner: dict[Corner, Dock] = {}
        for name, dock in self.docks.items():
            dock.show_action.triggered.connect(lambda _=False, name=name: self.show_pane(name))
            dock.topLevelChanged.connect(lambda: self.set_movable(self._movable))
            dock.explained.connect(self.explained)
            self._first_in_corner.setdefault(dock.kind.corner, dock)
        self._default_states = {True: self._arranged(_COLUMNS), False: self._arranged(_ROWS)}
        """By whether the panes stand in columns."""
        self.reset_layout()
        self.tabifiedDockWidgetActivated.connect(lambda dock: dock.explain())
        for name in ("table", "screen"):
            self.docks[name].visibilityChanged.connect(lambda: QTimer.singleShot(0, self, lambda: self._fit_table()))
        workbench.selection.changed.connect(self._selection_changed)
        workbench.state_changed.connect(self._state_changed)
        workbench.pane_wanted.connect(self.show_pane)

    @property
    def busy(self) -> bool:
        return any(dock.busy for dock in self.docks.values())

    def pane(self, name: str) -> Pane:
        return self.docks[name].pane

    def build_front_panes(self, then: Callable[[], object]) -> None:
        """Build them before they are needed, since doing it while a pool is scored would make the window pause.

        The window handles events between the steps. The slowest, importing pyqtgraph, makes no Qt object.
        """
        builders = [partial(self.pane, dock.kind.name) for dock in self._first_in_corner.values()]
        steps: list[Callable[[], object]] = [why_no_webgl, *builders, then]

        def advance() -> None:
            steps.pop(0)()
            if steps:
                QTimer.singleShot(1, self, advance)

        self._workbench.jobs.start(self, lambda _: import_module("pyqtgraph"), lambda _: advance())

    def bring_forward(self, name: str) -> None:
        dock = self.docks[name]
        if dock.applies:
            dock.closed_by_user = False
            dock.show()
            dock.raise_()

    def show_pane(self, name: str) -> None:
        """Bring it forward, and give it the keyboard."""
        self.bring_forward(name)
        dock = self.docks[name]
        if dock.applies:
            dock.pane.set_in_front(True)
            dock.pane.setFocus()
            dock.explain()
            dock.activateWindow()  # a floated pane is a window of its own

    def set_movable(self, movable: bool) -> None:
        self._movable = movable
        self.adapts &= not movable
        for dock in self.docks.values():
            dock.show_title(movable)

    def reset_layout(self) -> None:
        for dock in self.docks.values():
            dock.closed_by_user = False
        self._apply_default_layout(self._first_in_corner.values())
        self.adapts = not self._movable
        if self.isVisible():
            self.show_pane("table")

    def layout_state(self) -> dict[str, object]:
        closed = [name for name, dock in self.docks.items() if dock.closed_by_user]
        state = bytes(self.saveState().toBase64().data()).decode()
        manner = {"adapts": self.adapts, "in_columns": self._in_columns}
        return {} if self._needs_sizes else {"panes": list(self.docks), "closed": closed, "state": state, **manner}

    def restore_layout(self, layout: dict[str, Any]) -> None:
        """A layout of another release's panes is passed over."""
        if layout.get("panes") == list(self.docks) and self._restore(QByteArray.fromBase64(layout["state"].encode())):
            self._needs_sizes = False
            self.adapts, self._in_columns = layout.get("adapts", False), layout.get("in_columns", False)
            for name, dock in self.docks.items():
                dock.closed_by_user = name in layout["closed"]
            self.set_movable(self._movable)

    def event(self, event: QEvent) -> bool:
        """The only presses that this widget itself takes are on the dividers between its panes."""
        handled = super().event(event)
        if event.type() == QEvent.Type.MouseButtonPress and self.cursor().shape() != Qt.CursorShape.ArrowCursor:
            self.adapts = False
        return handled

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._needs_sizes:
            self._apply_default_sizes()
        self._describe_tabs()

    def _arranged(self, areas: dict[Corner, Qt.DockWidgetArea]) -> QByteArray:
        for dock in self.docks.values():
            self.removeDockWidget(dock)
        for corner, area in areas.items():
            first = self._first_in_corner[corner]
            self.addDockWidget(area, first)
            for dock in self.docks.values():
                if dock.kind.corner == corner and dock is not first:
                    self.tabifyDockWidget(first, dock)
        for dock in self.docks.values():
            dock.show()
        return self.saveState()

    def _has_few_models(self) -> bool:
        """The panes stay where they are while the user goes from one job's pool to another's."""
        assessment = self._workbench.selection.assessment
        if assessment is None or assessment.stage == "reading":
            return False
        return self._in_columns if self._workbench.pool.groups.is_several else len(assessment) <= _FEW_MODELS

    def _apply_default_layout(self, fronts: Iterable[Dock]) -> None:
        self._in_columns = self._has_few_models()
        self._restore(self._default_states[self._in_columns])
        for dock in self.docks.values():
            dock.setVisible(dock.applies and not dock.closed_by_user)
        for dock in (*self._first_in_corner.values(), *fronts):
            dock.raise_()
        self.set_movable(self._movable)
        self._needs_sizes = True
        if self.isVisible():
            self.layout().activate()  # type: ignore[union-attr]
            self._apply_default_sizes()

    def _fit_table(self) -> None:
        """The panes that share the table's place need more height than its few rows."""
        assessment = self._workbench.selection.assessment
        if self.adapts and self._in_columns and assessment is not None:
            self.layout().activate()  # type: ignore[union-attr]
            top, bottom = (self._front_of(corner) for corner in (Corner.TOP_LEFT, Corner.BOTTOM_RIGHT))
            room = top.height() + bottom.height()
            height = round((_SCREEN_SHARE if top.kind.name == "screen" else _TOP_SHARE) * room)
            jobs = self._workbench.pool.groups
            if rows := {"table": len(assessment), "screen": len(jobs) + jobs.waiting}.get(top.kind.name):
                height = min(height, top.pane.height_for(rows))  # type: ignore[attr-defined]
            self.resizeDocks([top, bottom], [height, room - height], Qt.Orientation.Vertical)

    def _front_of(self, corner: Corner) -> Dock:
        fronts = (dock for dock in self._fronts() if dock.kind.corner == corner)
        return next(fronts, self._first_in_corner[corner])

    def _fronts(self) -> list[Dock]:
        """Qt parks the others off the screen."""
        return [dock for dock in self.docks.values() if dock.geometry().right() >= 0 and not dock.isHidden()]

    def _restore(self, state: QByteArray) -> bool:
        """Qt can lose track of an old tab bar, which then lies over the panes. It shows those in use again."""
        for bar in self._tab_bars():
            bar.hide()
        return self.restoreState(state)

    def _tab_bars(self) -> list[QTabBar]:
        return list(self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly))

    def _apply_default_sizes(self) -> None:
        self._needs_sizes = False
        top_left, top_right, bottom_left, bottom_right = (self._first_in_corner[corner] for corner in Corner)
        sideways, upright = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        if self._in_columns:
            splits = [
                ([top_left, top_right], _LEFT_COLUMN_SHARE, sideways),
                ([top_right, bottom_left], _STRUCTURE_SHARE, upright),
            ]
        else:
            splits = [
                ([top_left, bottom_left], _TOP_SHARE, upright),
                ([top_left, top_right], _TOP_LEFT_SHARE, sideways),
                ([bottom_left, bottom_right], _BOTTOM_LEFT_SHARE, sideways),
            ]
        for docks, share, direction in splits:
            room = self.width() if direction == sideways else self.height()
            self.resizeDocks(docks, [round(share * room), round((1 - share) * room)], direction)
        QTimer.singleShot(0, self, self._fit_table)

    def _selection_changed(self, changes: Change) -> None:
        if changes & Change.SCORES:
            self._show_applicable_panes()

    def _state_changed(self) -> None:
        pool = self._workbench.pool
        before, self._screen = self._screen, pool if pool.groups.is_several else None
        if before is not self._screen:
            self._show_applicable_panes()
            if self._screen:
                self.bring_forward("screen_plot")
                self.bring_forward("screen")

    def _show_applicable_panes(self) -> None:
        if (assessment := self._workbench.selection.assessment) is None:
            return
        self.layout().activate()  # type: ignore[union-attr]
        fronts = self._fronts()
        for dock in self.docks.values():
            dock.applies = dock.kind.applies(assessment, self._workbench)
            dock.show_action.setEnabled(dock.applies)
            shown = dock.applies and not dock.closed_by_user
            if shown == dock.isHidden():
                # Left to itself, Qt puts a new tab in front, and replaces a lost one by any neighbour.
                tabbed = self.tabifiedDockWidgets(dock)
                others = [other for other in self.docks.values() if other in tabbed and not other.isHidden()]
                dock.setVisible(shown)
                if others:
                    next((other for other in others if other in fronts), others[0]).raise_()
        if self.adapts and self._in_columns != self._has_few_models():
            focus = self.window().focusWidget()
            self._apply_default_layout([dock for dock in fronts if dock.applies and self.isVisible()])
            if focus is not None:
                focus.setFocus()
        QTimer.singleShot(0, self, self._fit_table)
        QTimer.singleShot(0, self, self._describe_tabs)

    def _describe_tabs(self) -> None:
        descriptions = {kind.title: kind.description for kind in PANES}
        for bar in self._tab_bars():
            bar.setExpanding(False)
            bar.setDrawBase(False)
            for place in range(bar.count()):
                bar.setTabToolTip(place, descriptions.get(bar.tabText(place), ""))
