"""How the other selected models, and the native, differ from the current one."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from qa_gui.arrays import Floats, Ints
from qa_gui.export import NO_VALUE, scale_colours
from qa_gui.matching import describe_region
from qa_gui.pipeline import Assessment, compare_models, describe_hinge
from qa_gui.structure import CORE_DISTANCE, Difference
from qa_gui.ui.colouring import residue_name
from qa_gui.ui.overlay import Line, Overlay
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.residue_marks import ResidueMarks, mark_chain_ends, position_at, positions_between
from qa_gui.ui.plots import Figure, line_pen, round_step
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme, model_colour
from qa_gui.ui.widgets import Choice, ElidedLabel, Listing, button, column, label, row, tooltip
from qa_gui.ui.workbench import Workbench

_NOTICE = "Ctrl-click a second model in the table, to see how it differs from the first."
_HINT = "Drag to pick a region, then fit on it."
_MAP_HINT = "Change of distance"
_MAP_HELP = (
    "For each two residues, how much nearer or farther apart they are than in the current model. "
    "No fit changes it. A pale square is a part that moves as one piece."
)
_COLUMNS = {
    "Model": "Click one to see its hinge and its map.",
    "RMSD": "In Å, between all the CA atoms that both have, after their best fit.",
    "Fitted": f"The fitted residues' RMSD and number. The common core is those within {CORE_DISTANCE:g} Å.",
    "Turn": "The angle by which the largest moving part turns against the rest.",
}
_TALL = 0.42
"""Height to width."""
_MOST_CELLS = 400
"""Along a side of the map."""
_SHADES = np.array([(35, 90, 180), (140, 185, 225), (250, 250, 250), (245, 160, 120), (190, 35, 40)], np.uint8)


class ComparePane(Pane):
    watches = Change.MODELS | Change.FIT | Change.RESIDUES | Change.HOVER

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.differences: list[Difference] = []
        """Empty while they are being found."""
        self._names: list[str] = []
        self._compared: tuple[int, ...] = ()
        self._row = 0
        self._fits: dict[str, Ints] = {}
        self._size = 1
        self.fit = Choice("The residues on which the models are laid on the current one", self._choose_fit)
        self.fit_picked = button(
            "Fit on picked", lambda: self.selection.fit_on(self.selection.residues), "Pick three residues or more first"
        )
        self.listing = Listing(_COLUMNS, self._choose_row)
        self.listing.setIconSize(QSize(9, 9))
        self.listing.shorten_names()
        self.hinge = label(wrap=True)
        self.show_hinge = button("Show", self._show_hinge, "Pick the moving part, and draw its axis in 3D", flat=True)
        self.curves, self.map = Figure(workbench, "deviation"), Figure(workbench, "distance differences")
        self.deviation, self.changes = self.curves.add_plot(left="Deviation (Å)"), self.map.add_plot()
        self.map.keep_square()
        self.changes.invertY()
        self.changes.hideAxis("left")
        self.image = pg.ImageItem()
        self.image.setZValue(-1)
        self.changes.vb.addItem(self.image, ignoreBounds=True)
        self._marks = ResidueMarks(self.deviation, self.selection)
        for figure, plot in ((self.curves, self.deviation), (self.map, self.changes)):
            plot.vb.drag_selects = True
            plot.vb.setMouseEnabled(True, plot is self.changes)
            plot.vb.dragged.connect(partial(self._pick, both_ways=plot is self.changes))
            figure.pointer_left.connect(self._leave)
        self.deviation.vb.hovered.connect(self._hover_curve)
        self.deviation.vb.clicked.connect(lambda x, y: self._pick(QPointF(x, y), QPointF(x, y), both_ways=False))
        self.changes.vb.hovered.connect(self._hover_map)
        self.readout, title = ElidedLabel("muted", _HINT), ElidedLabel("muted", _MAP_HINT)
        for widget in (title, self.map.legend):
            widget.setToolTip(tooltip(_MAP_HELP))
        self._side, square = QWidget(), QWidget()
        controls = row(label("Fit on"), self.fit, self.fit_picked)
        controls.setStretch(1, 1)
        self.fit.setMinimumWidth(1)
        footer = row(self.hinge, self.show_hinge, spacing=0)
        footer.setStretch(0, 1)
        self._side.setLayout(column(controls, self.listing, footer))
        square.setLayout(column(row(title, self.map.save_button()), self.map, self.map.legend, spacing=2))
        square.setSizePolicy(self.map.sizePolicy())
        curves = column(row(self.readout, self.curves.save_button()), self.curves, spacing=2)
        self._halves = row(self._side, curves, spacing=12)
        self._halves.setStretch(1, 1)
        self.arrange(row(self._halves, square, spacing=12))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a tall pane the curves go under the list, which leaves the map room to be square."""
        em, is_tall = self.fontMetrics().height(), self.height() > _TALL * self.width()
        self._halves.setDirection(QBoxLayout.Direction.TopToBottom if is_tall else QBoxLayout.Direction.LeftToRight)
        self._side.setMinimumWidth(0 if is_tall else 23 * em)
        self._side.setMaximumSize(*((self.width(), self.height() * 2 // 5) if is_tall else (23 * em, self.height())))

    def notice(self, assessment: Assessment) -> str | None:
        alone = len(self.selection.models) == 1 and assessment.native is None
        return _NOTICE if alone else super().notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & (Change.MODELS | Change.FIT | Change.SCORES | Change.THEME):
            self._offer_fits(assessment)
            self._row *= not changes & (Change.MODELS | Change.SCORES)
            self._compare(assessment)
        self._marks.refresh(changes)
        self.fit_picked.setEnabled(len(self.selection.residues) >= 3)

    def _offer_fits(self, assessment: Assessment) -> None:
        positions, names = np.arange(len(assessment.target)), assessment.numbering.chain_names
        self._fits = {"Common core": positions[:0], "All residues": positions}
        if len(names) > 1:
            self._fits |= {f"Chain {name}": positions[assessment.target.chain == at] for at, name in enumerate(names)}
        fit = np.array(self.selection.fit, int)
        chosen = next((title for title, each in self._fits.items() if np.array_equal(each, fit)), None)
        self._fits[chosen := chosen or describe_region(fit, assessment.numbering)] = fit
        self.fit.offer([(title, title) for title in self._fits], chosen)

    def _choose_fit(self, title: str) -> None:
        self.selection.fit_on(self._fits[title])

    def _compare(self, assessment: Assessment) -> None:
        current, *others = (assessment.entries[index] for index in self.selection.compared)
        models = [entry.model for entry in others] + ([assessment.native] if assessment.native else [])
        self.differences, self._size, self._compared = [], len(assessment.target), self.selection.compared
        self._names = [*(entry.name for entry in others), "native"][: len(models)]
        self.show_in_3d(None)
        self.compute(partial(compare_models, assessment.target, current.model, models, self.selection.fit), self._show)

    def _show(self, differences: list[Difference]) -> None:
        assessment = self.selection.assessment
        if assessment is None or self._compared != self.selection.compared:
            return
        self.differences = differences
        colours = [model_colour(place, self.selection.series) for place in range(1, len(self.selection.compared))]
        colours = [*colours, current_theme().text][: len(differences)]
        self.listing.fill(map(_cells, self._names, differences), self._row)
        for place, colour in enumerate(colours):
            self.listing.topLevelItem(place).setData(0, Qt.ItemDataRole.DecorationRole, QColor(colour))  # type: ignore[union-attr]
        self.curves.legend.show_swatches(list(zip(self._names, colours, strict=True)))
        extent = -0.5, self._size - 0.5
        for plot in (self.deviation, self.changes):
            plot.clear()
            mark_chain_ends(plot, assessment.target.starts)
            plot.getAxis("bottom").show_residues(assessment.numbering)
        mark_chain_ends(self.changes, assessment.target.starts, 0)
        for difference, colour in zip(differences, colours, strict=True):
            self.deviation.plot(self._along_target(difference), pen=line_pen(colour, width=1.4), connect="finite")
        self.deviation.vb.set_extent(
            extent, (0, 1.05 * max(float(each.deviation.max(initial=1)) for each in differences))
        )
        self.changes.vb.set_extent(extent, extent)
        self._choose_row(self._row)

    def _choose_row(self, place: int) -> None:
        if self.selection.assessment is None or not self.differences:
            return
        self._row, difference = place, self.differences[place]
        self.show_in_3d(None)
        self.hinge.setText(describe_hinge(difference.hinge, self.selection.assessment.numbering))
        self.show_hinge.setVisible(difference.hinge is not None)
        changes = difference.distance_changes(np.linspace(0, self._size - 1, min(self._size, _MOST_CELLS), dtype=int))
        limit = round_step(max(float(np.percentile(np.abs(np.nan_to_num(changes)), 95)), 2))
        shades = scale_colours(np.linspace(0, 1, 255), _SHADES)
        steps = np.nan_to_num(127 + 127 * np.clip(changes / limit, -1, 1), nan=255).round().astype(np.uint8)
        self.image.setImage(steps, levels=(0, 255), lut=np.vstack([shades, np.array(NO_VALUE, np.uint8)]))
        self.image.setRect(QRectF(-0.5, -0.5, self._size, self._size))
        self.map.legend.show_scale((f"{limit:g} Å nearer", "farther"), _SHADES)

    def _show_hinge(self) -> None:
        assessment = self.selection.assessment
        if assessment is not None and self.differences and (hinge := self.differences[self._row].hinge):
            axis = Line(hinge.axis[0], hinge.axis[1], current_theme().warning, f"{hinge.angle:.0f}°")
            self.selection.pick_residues(hinge.moving)
            self.show_in_3d(Overlay(assessment.entries[self.selection.models[0]].model, (axis,)))

    def _along_target(self, difference: Difference) -> Floats:
        values = np.full(self._size, np.nan)
        values[difference.positions] = difference.deviation
        return values

    def _hover_curve(self, x: float, y: float) -> None:
        if self.selection.assessment is not None and self.differences:
            position = position_at(x, self._size)
            values = [_angstroms(self._along_target(each)[position]) for each in self.differences]
            self.readout.setText(f"{residue_name(self.selection.assessment, position)}: {', '.join(values)}")
            self.selection.point_at(position)

    def _hover_map(self, x: float, y: float) -> None:
        if self.selection.assessment is not None and self.differences:
            pair = np.array([position_at(place, self._size) for place in (x, y)])
            change = self.differences[self._row].distance_changes(pair)[0, 1]
            way = "" if np.isnan(change) else " farther" if change > 0 else " nearer"
            names = " to ".join(residue_name(self.selection.assessment, position) for position in pair)
            self.readout.setText(f"{names}: {_angstroms(abs(change))}{way}")
            self.selection.point_at(int(pair[0]))

    def _leave(self) -> None:
        self.readout.setText(_HINT)
        self.selection.point_at(None)

    def _pick(self, start: QPointF, end: QPointF, both_ways: bool) -> None:
        down = positions_between(start.y(), end.y(), self._size) if both_ways else ()
        self.selection.pick_residues([*positions_between(start.x(), end.x(), self._size), *down])


def _cells(name: str, difference: Difference) -> list[str]:
    fitted = f"{_angstroms(difference.fitted_rmsd)} ({difference.fitted.sum():,})"
    return [name, _angstroms(difference.rmsd), fitted, f"{difference.hinge.angle:.0f}°" if difference.hinge else ""]


def _angstroms(value: float) -> str:
    return "none" if np.isnan(value) else f"{value:.1f} Å"
