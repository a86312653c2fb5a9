"""f_top and r_top of every model (the sampling paper's figure 4)."""

import numpy as np

from qa_gui.pipeline import Assessment
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.model_dots import ModelDots
from qa_gui.ui.panes.ranks import sampling_notice
from qa_gui.ui.plots import Figure
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import ElidedLabel, row
from qa_gui.ui.workbench import Workbench

_HINT = "A dot for each model. The classic scores agree most (high f_top) on the best and the worst."
_AXES = {"f_top": "Agreement (f_top)", "r_top": "Usual rank (r_top)"}


class PoolRanksPane(Pane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.figure = Figure(workbench, "f_top and r_top")
        self.plots = {name: self.figure.add_plot(column=place) for place, name in enumerate(("f_top", "r_top"))}
        self.dots = {name: ModelDots(self.figure, plot, self.selection) for name, plot in self.plots.items()}
        self.arrange(row(ElidedLabel("muted", _HINT), self.figure.save_button()), self.figure)

    def notice(self, assessment: Assessment) -> str | None:
        return sampling_notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes == Change.MODELS:
            for dots in self.dots.values():
                dots.show_selected()
            return
        title, ranks = "Rank in the table", assessment.values["rank"]
        if "gdt_ts" in assessment.values:
            truth = -assessment.values["gdt_ts"]
            title, ranks = "True rank, by GDT_TS", 1 + np.searchsorted(np.sort(truth), truth)
        for name, plot in self.plots.items():
            plot.name_axes(title, _AXES[name])
            plot.getAxis("bottom").integer_ticks = True
            self.dots[name].draw(np.column_stack([ranks, assessment.values[name]]))
        self.plots["r_top"].getAxis("left").integer_ticks = True
