"""Setting a scene: which of the window's panes are seen, beside which of the lesson's own pictures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QWidget

from qa_gui.guidance.lessons.activity import Exhibit, Scene
from qa_gui.ui.learn.boards import BarsView, BoardView, DotsView, NetworkView
from qa_gui.ui.learn.trace import TraceView
from qa_gui.ui.window import Window

_VIEWS = {"bars": BarsView, "dots": DotsView, "network": NetworkView, "trace": TraceView}
"""By the name of the kind of board that each draws."""
_AREAS = Qt.DockWidgetArea.TopDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
_TOP_SHARE = 0.58
_TABLE_LINES = 24
"""The width that the table needs, in heights of a line."""


class Stage:
    def __init__(self, window: Window) -> None:
        self._window, self._selection, self._area = window, window.selection, window.docks
        self.views: dict[str, BoardView] = {name: view(window.workbench) for name, view in _VIEWS.items()}
        self._docks: dict[str, QDockWidget] = dict(window.docks.docks)
        for name, view in self.views.items():
            self._docks[name] = dock = QDockWidget(self._area)
            dock.setTitleBarWidget(QWidget())
            dock.setWidget(view)
            dock.hide()
        self._rows: list[list[QDockWidget]] = []

    def set_scene(self, scene: Scene) -> None:
        rows = [[self._docks[name] for name in names.split()] for names in scene.layout.split("/")]
        if rows != self._rows:
            self._rows = rows
            for name, dock in self._area.docks.items():
                dock.closed_by_user = name not in scene.layout.split()
            for holder in self._docks.values():
                self._area.removeDockWidget(holder)
            for area, row in zip(_AREAS, rows, strict=False):
                for holder in row:
                    self._area.addDockWidget(area, holder)
                    holder.show()
        self._selection.colour_by(scene.colouring)
        structure = self._window.pane("structure")
        structure.native.setChecked(scene.native)
        structure.reset_view()

    def share_out(self) -> None:
        """The top row is a little the taller. The panes of a row are equally wide, unless the table needs more."""
        if len(self._rows) > 1:
            heights = [round(share * self._area.height()) for share in (_TOP_SHARE, 1 - _TOP_SHARE)]
            self._area.resizeDocks([row[0] for row in self._rows], heights, Qt.Orientation.Vertical)
        for row in self._rows:
            widths = [self._area.width() // len(row)] * len(row)
            if row[0] is self._docks["table"] and len(row) == 2:
                widths[0] = max(widths[0], _TABLE_LINES * self._area.fontMetrics().height())
                widths[1] = max(self._area.width() - widths[0], widths[1] // 2)
            self._area.resizeDocks(row, widths, Qt.Orientation.Horizontal)

    def show_pool(self, exhibit: Exhibit) -> None:
        self._selection.show(exhibit.assessment, same_pool=True)
        self._selection.choose_models([exhibit.model])
        self._selection.pick_residues(exhibit.picked)
        if exhibit.columns:
            pane = self._window.pane("table")
            pane.set_in_front(True)  # or it would catch up later, and go back to its usual columns
            pane.show_columns(("rank", "model", *exhibit.columns))
            pane.table.hideColumn(0)  # the stars
            pane.table.scrollToTop()
            pane.table.scrollTo(pane.table.currentIndex())

    def show_boards(self, exhibit: Exhibit) -> None:
        for board in exhibit.boards:
            self.views[type(board).__name__.lower()].show_board(board)
