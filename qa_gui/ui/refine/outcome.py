"""A graft's before and after."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from qa_gui.arrays import Ints
from qa_gui.pipeline import Assessment
from qa_gui.refine import Advice, Graft, span_label
from qa_gui.ui.plots import Figure
from qa_gui.ui.theme import current_theme, model_colour, translucent
from qa_gui.ui.widgets import ElidedLabel, Listing, button, column, row
from qa_gui.ui.workbench import Workbench

_CHECKED = ("clashes", "chain_breaks")
_TRUE = ("lddt_ca", "gdt_ts")


@dataclass(frozen=True, eq=False)
class GraftOutcome:
    assessment: Assessment
    """With the hybrid as its last model."""
    advice: Advice
    grafts: tuple[Graft, ...]

    @property
    def models(self) -> tuple[int, int]:
        """The hybrid, and the model that it was made from."""
        return len(self.assessment) - 1, self.advice.index

    @property
    def positions(self) -> list[Ints]:
        """What each graft replaced."""
        return [self.advice.model.position[graft.donor.start : graft.donor.stop] for graft in self.grafts]


class OutcomeView(QWidget):
    def __init__(self, workbench: Workbench, undo: Callable[[], object], keep: Callable[[], object]) -> None:
        super().__init__()
        self.heading = ElidedLabel()
        self.undo = button("Undo", undo, "Take the hybrid out of the pool again")
        self.keep = button("Keep it", keep, "Leave the hybrid in the pool, and see the advice on it")
        self.figures = Listing(("", "Before", "After", "Change"))
        self.figure = Figure(workbench, "before and after")
        self.plot = self.figure.add_plot()
        body = row(self.figures, column(self.figure, self.figure.legend), spacing=14)
        body.setStretch(0, 4)
        body.setStretch(1, 5)
        self.setLayout(column(row(self.heading, self.undo, self.keep), body))

    def show_graft(self, grafted: GraftOutcome) -> None:
        assessment, model = grafted.assessment, grafted.advice.model
        donors = [graft.donor for graft in grafted.grafts]
        taken = ", ".join(f"{span_label(model, donor.start, donor.stop)} from {donor.name}" for donor in donors)
        self.heading.setText(f"The pool has a new model, with {taken}.")
        self.figures.fill(_rows(grafted))
        self.plot.clear()
        shade = translucent(current_theme().accent, 0.14)
        for span in grafted.positions:
            self.plot.addItem(
                pg.BarGraphItem(x0=[span[0] - 0.5], x1=[span[-1] + 0.5], height=1, brush=shade, pen=shade)
            )
        track = assessment.track(str(assessment.main_track))
        for place, index in reversed(list(enumerate(grafted.models))):
            self.plot.plot(
                assessment.local[track.name][index], pen=pg.mkPen(model_colour(place), width=1.6), connect="finite"
            )
        self.plot.name_axes("", track.title)
        self.plot.getAxis("bottom").show_residues(assessment.numbering)
        self.plot.vb.set_extent((-0.5, len(assessment.target) - 0.5), (0, 1))
        key = ("before", model_colour(1)), ("after", model_colour(0)), ("grafted", current_theme().highlight)
        self.figure.legend.show_swatches(key)


def _rows(grafted: GraftOutcome) -> Iterator[tuple[str, str, str, str]]:
    """Both models are scored in the pool as it now is."""
    assessment, pair = grafted.assessment, list(reversed(grafted.models))
    local = assessment.local[str(assessment.main_track)][pair][:, np.concatenate(grafted.positions)]
    figures = [("Grafted part", local.mean(axis=1), 3)]
    for name in (assessment.ranked_by, "rank", *_CHECKED, *_TRUE):
        if name in assessment.values and np.isfinite(values := assessment.values[name][pair]).all():
            shown = assessment.column(name)
            figures.append((f"True {shown.title}" if name in _TRUE else shown.title, values, shown.digits or 0))
    for title, values, digits in figures:
        before, after = (round(float(value), digits) for value in values)
        change = "" if after == before else f"{after - before:+.{digits}f}"
        yield title, f"{before:.{digits}f}", f"{after:.{digits}f}", change
