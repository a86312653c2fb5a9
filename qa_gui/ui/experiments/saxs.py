"""The selected models' curves over the measured one, with their residuals."""

import numpy as np
import pyqtgraph as pg

from qa_gui.io import Curve
from qa_gui.pipeline import Assessment
from qa_gui.scores.evidence import CurveFit, fit_curve, guinier_radius
from qa_gui.ui.experiments.pane import ExperimentPane
from qa_gui.ui.plots import Figure, line_pen, padded_range
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import row, tooltip
from qa_gui.ui.workbench import Workbench

_HINT = (
    "Above, your curve and the model's, with its hydration layer fitted. Below, their difference in units of the "
    "error: a good fit scatters evenly within about ±2. The sample's Rg includes its hydration layer, which adds 1 to "
    "2 Å to the model's."
)


class SaxsPane(ExperimentPane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "curve", "saxs")
        self.fits: list[CurveFit] = []
        self.figure = Figure(workbench, "saxs")
        self.figure.setToolTip(tooltip(_HINT))
        self.curves = self.figure.add_plot(left="log I")
        self.residuals = self.figure.add_plot("q (1/Å)", "Δ/σ", row=1)
        self.curves.hideAxis("bottom")
        for place, (plot, share) in enumerate(((self.curves, 3), (self.residuals, 2))):
            plot.getAxis("left").setWidth(4 * self.fontMetrics().height())
            self.figure.ci.layout.setRowStretchFactor(place, share)
        self.arrange(row(self.heading, self.remove, self.figure.save_button()), self.figure, self.figure.legend)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        curve, entries = assessment.shared["curve"], [assessment.entries[index] for index in self.selection.compared]
        self.compute(
            lambda _: ([fit_curve(entry, curve) for entry in entries], guinier_radius(curve)),
            lambda found: self._draw(curve, [entry.name for entry in entries], *found),
        )

    def _draw(self, curve: Curve, names: list[str], fits: list[CurveFit], radius: float) -> None:
        self.fits, theme = fits, current_theme()
        measured = f", and the sample's {radius:.1f} Å" * bool(np.isfinite(radius))
        self.heading.setText(f"χ² {fits[0].chi2:.2f}. The model's Rg is {fits[0].radius:.1f} Å{measured}.")
        self.curves.clear()
        self.residuals.clear()
        shown = curve.intensity > 0
        heights, dots = np.log10(curve.intensity[shown]), pg.mkColor(theme.muted)
        dots.setAlphaF(0.5)
        self.curves.addItem(pg.ScatterPlotItem(curve.q[shown], heights, size=3.5, pen=pg.mkPen(None), brush=dots))
        self.residuals.addItem(pg.InfiniteLine(0, 0, pen=line_pen(theme.muted)))
        colours = [theme.model_colour(place, current=theme.accent) for place in range(len(fits))]
        fitted = np.log10(np.abs([fit.intensity for fit in fits]))
        residuals = np.array([(curve.intensity - fit.intensity) / curve.error for fit in fits])
        for place in reversed(range(len(fits))):
            self.curves.addItem(pg.PlotCurveItem(curve.q, fitted[place], pen=line_pen(colours[place], 2)))
            self.residuals.addItem(pg.PlotCurveItem(curve.q, residuals[place], pen=line_pen(colours[place])))
        span, reach = (0, 1.01 * curve.q[-1]), max(3, 1.1 * np.abs(residuals).max())
        self.curves.vb.set_extent(span, padded_range(np.append(fitted, heights.clip(min=fitted.min() - 0.5))))
        self.residuals.vb.set_extent(span, (-reach, reach))
        self.figure.legend.show_swatches([("Your curve", theme.muted), *zip(names, colours, strict=True)])
