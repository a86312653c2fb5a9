"""A repair's before and after."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from qa_gui.arrays import Floats
from qa_gui.ui.plots import Figure, line_pen, padded_range
from qa_gui.ui.theme import current_theme, model_colour
from qa_gui.ui.widgets import STRETCH, Choice, Listing, button, column, label, row
from qa_gui.ui.workbench import Workbench

if TYPE_CHECKING:
    from qa_gui.refine import Refinement

_GAIN, _SHIFT, _QUALITY = ("gain", "Change in lDDT-CA"), ("shift", "Shift of CA, Å"), ("quality", "Quality")
_COLUMNS = {
    "": "",
    "Before": "The model as it was.",
    "After": "The new model, which has joined the pool.",
    "Change": "After, less before.",
}


class OutcomeView(QWidget):
    def __init__(
        self, workbench: Workbench, undo: Callable[[], object], keep: Callable[[], object], save: Callable[[], object]
    ) -> None:
        super().__init__()
        self._refinement: Refinement | None = None
        self.heading = label(wrap=True)
        self.morph = button("Morph", workbench.selection.morph, "Play the change from before to after in 3D")
        self.save = button("Save…", save, "Write the new model, and a table of what was done where, to a new folder")
        self.undo = button("Undo", undo, "Take the new model out of the pool again")
        self.keep = button("Keep it", keep, "Leave the new model in the pool, and see the advice on it")
        self.figures = Listing(_COLUMNS)
        self.figures.squeeze_first_column()
        self.plotted = Choice("For each residue", lambda _: self._draw())
        self.figure = Figure(workbench, "before and after")
        self.plot = self.figure.add_plot()
        self.plot.vb.clicked.connect(lambda x, _: self._pick(workbench, round(x)))
        buttons = row(self.morph, self.save, STRETCH, self.undo, self.keep)
        body = row(
            column(self.figures, buttons), column(self.figure, row(self.figure.legend, self.plotted)), spacing=14
        )
        body.setStretch(0, 4)
        body.setStretch(1, 5)
        self.setLayout(column(self.heading, body))

    def show_refinement(self, refinement: "Refinement") -> None:
        from qa_gui.refine import before_and_after

        is_new, self._refinement = refinement is not self._refinement, refinement
        self.heading.setText(refinement.summary)
        self.figures.fill(before_and_after(refinement))
        self.morph.setVisible(refinement.has_moved)
        options = [_GAIN] * (refinement.repair.residue_gains is not None) + [_SHIFT] * refinement.has_moved + [_QUALITY]
        self.plotted.offer(options, options[0][0] if is_new else None)
        self._draw()

    def _pick(self, workbench: Workbench, position: int) -> None:
        if self._refinement and 0 <= position < len(self._refinement.assessment.target):
            workbench.selection.pick_residues([position], zoom=True)

    def _draw(self) -> None:
        refinement, theme = self._refinement, current_theme()
        assert refinement is not None
        assessment, model = refinement.assessment, refinement.after.model
        pair = [refinement.repair.parent, refinement.index]
        lines: list[tuple[str, str, Floats]] = []
        self.plot.clear()
        if self.plotted.currentData() == _QUALITY[0]:
            before, after = assessment.local[str(assessment.main_track)][pair]
            lines, key, extent = [("before", model_colour(1), before), ("after", theme.accent, after)], [], (0.0, 1.0)
        else:
            gains = refinement.repair.residue_gains if self.plotted.currentData() == _GAIN[0] else None
            heights = np.nan_to_num(refinement.shifts if gains is None else gains)
            self.plot.addItem(
                pg.BarGraphItem(x=model.position, height=heights, width=1, brush=theme.accent, pen=pg.mkPen(None))
            )
            key = [] if gains is None else [("expected", theme.accent)]
            if gains is not None and "lddt_ca" in assessment.local:
                lines = [("true", theme.warning, np.diff(assessment.local["lddt_ca"][pair], axis=0)[0])]
            extent = padded_range(np.concatenate([[0, 0.02], heights, *(values for *_, values in lines)]))
        for _, colour, values in lines:
            self.plot.plot(values, pen=line_pen(colour, 1.4), connect="finite")
        self.plot.getAxis("bottom").show_residues(assessment.numbering)
        self.plot.vb.set_extent((-0.5, len(assessment.target) - 0.5), extent)
        self.figure.legend.show_swatches([*key, *((name, colour) for name, colour, _ in lines)])
