"""Laying out a scene: which of the window's panes are seen, beside which of the lesson's own diagrams."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QPushButton, QWidget

from qa_gui.lessons import BarChart, NetworkDiagram, Scene, SceneContent, StateShape, TruthScatter
from qa_gui.ui.learn.diagrams import BarChartView, DiagramView, NetworkView, TruthScatterView
from qa_gui.ui.learn.presentation import is_presenting
from qa_gui.ui.learn.state_shape import StateShapeView
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.widgets import SAVE_BUTTON

_VIEWS = {"bars": BarChartView, "dots": TruthScatterView, "network": NetworkView, "trace": StateShapeView}
_VIEW_NAMES = {BarChart: "bars", TruthScatter: "dots", NetworkDiagram: "network", StateShape: "trace"}
"""What a scene's layout calls each kind of diagram."""
_AREAS = Qt.DockWidgetArea.TopDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
_TOP_SHARE = 0.58
_TABLE_SHARE = 0.42
_INTERVAL_LINES, _TABLE_MARGIN_LINES = 6, 2
"""In heights of a line: a column that has interval bars, and the table's margins with its scroll bar."""
_ARROW_PIXELS = 40
"""A drop-down list's arrow and padding."""


class SceneLayout:
    def __init__(self, window: PaneWindow) -> None:
        self._window, self._selection, self._area = window, window.selection, window.docks
        self._area.adapts = False
        self.views: dict[str, DiagramView] = {name: view(window.workbench) for name, view in _VIEWS.items()}
        self._docks: dict[str, QDockWidget] = dict(window.docks.docks)
        for name, view in self.views.items():
            self._docks[name] = dock = QDockWidget(self._area)
            dock.setTitleBarWidget(QWidget())
            dock.setWidget(view)
            dock.hide()
        self._rows: list[list[QDockWidget]] = []
        self._model = ""
        window.pane("structure").colour.currentTextChanged.connect(lambda _: self._fit_colourings())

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

    def apply_sizes(self) -> None:
        """The top row is a little the taller. A row's panes are equally wide, but the table takes what it needs."""
        self._show_tools(not is_presenting())
        if len(self._rows) > 1:
            heights = [round(share * self._area.height()) for share in (_TOP_SHARE, 1 - _TOP_SHARE)]
            self._area.resizeDocks([row[0] for row in self._rows], heights, Qt.Orientation.Vertical)
        room = self._area.contentsRect().width()
        for row in self._rows:
            widths = [room // len(row)] * len(row)
            if row[0] is self._docks["table"] and len(row) == 2:
                widths[0] = max(round(_TABLE_SHARE * room), self._fit_columns())
                widths[1] = max(room - widths[0], widths[1] // 2)
            self._area.resizeDocks(row, widths, Qt.Orientation.Horizontal)
        QTimer.singleShot(0, self._area, lambda: self._scroll_to_model())  # once the table has its new height

    def show_pool(self, content: SceneContent, *, new_step: bool) -> None:
        """new_step: later models are superposed on this one, and not on one from an earlier step."""
        self._selection.show(content.assessment, same_pool=not new_step)
        self._selection.choose_models([content.model])
        self._selection.pick_residues(content.picked)
        shown, self._model = self._model, content.assessment.entries[content.model].name
        structure = self._window.pane("structure")
        if content.columns and shown != self._model and structure.native.isChecked():
            structure.reset_view()  # a wrong fold and the native together outgrow the last winner's frame
        if content.columns:
            pane = self._window.pane("table")
            pane.set_in_front(True)  # or it would catch up later, and go back to its usual columns
            pane.show_columns(("rank", "model", *content.columns))
            pane.table.hideColumn(0)  # the stars
            if self._fit_columns() > pane.width() and not new_step:
                self.apply_sizes()
            self._scroll_to_model()

    def show_diagrams(self, content: SceneContent) -> None:
        for diagram in content.diagrams:
            self.views[_VIEW_NAMES[type(diagram)]].show_diagram(diagram)

    def _show_tools(self, shown: bool) -> None:
        """No step needs these, and in large type they crowd out the captions and the keys."""
        table, structure = self._window.pane("table"), self._window.pane("structure")
        panes = [self._window.pane(name) for name, dock in self._area.docks.items() if not dock.closed_by_user]
        saves = [tool for pane in panes for tool in pane.findChildren(QPushButton, SAVE_BUTTON)]
        for tool in (table.filter, table.view, *table.findChildren(QPushButton), *saves):
            tool.setVisible(shown)
        table.guide.hide()
        structure.drawing_style.setVisible(shown)
        structure.switches.setVisible(shown)
        self._fit_colourings()

    def _fit_colourings(self) -> None:
        """The list is only as wide as its present choice until it is opened, which leaves room for the model's name."""
        colour = self._window.pane("structure").colour
        metrics = colour.fontMetrics()
        colour.setFixedWidth(metrics.horizontalAdvance(colour.currentText()) + _ARROW_PIXELS)
        colour.view().setMinimumWidth(colour.sizeHint().width())

    def _fit_columns(self) -> int:
        """Shortens the interval bars in favour of the names. Gives the width that the table's pane needs."""
        pane = self._window.pane("table")
        table, cells, metrics = pane.table, pane.cells, pane.fontMetrics()
        if cells.ranking is None:
            return 0
        for section, column in enumerate(cells.columns):
            if cells.has_interval(column):
                table.setColumnWidth(section, _INTERVAL_LINES * metrics.height())
        names = [column.name for column in cells.columns].index("model")
        others = table.horizontalHeader().length() - table.columnWidth(names)
        longest = max(metrics.horizontalAdvance(name) for name in cells.values["model"].tolist())
        widest = longest + metrics.height() // 2
        margins = _TABLE_MARGIN_LINES * metrics.height()
        table.setColumnWidth(names, max(widest, pane.width() - margins - others))
        return others + widest + margins

    def _scroll_to_model(self) -> None:
        table = self._window.pane("table").table
        table.scrollToTop()
        table.scrollTo(table.currentIndex().siblingAtColumn(1))  # Qt does not scroll to a cell of the hidden stars
