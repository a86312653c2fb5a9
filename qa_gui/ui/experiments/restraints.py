"""The restraints, each with its distance in the selected model, and drawn in 3D."""

import numpy as np
from PySide6.QtGui import QColor

from qa_gui.arrays import Floats, Ints
from qa_gui.pipeline import Assessment
from qa_gui.ui.experiments.pane import ExperimentPane
from qa_gui.ui.overlay import Line, Overlay
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import LIGHT, current_theme
from qa_gui.ui.widgets import Listing, label, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

MET, VIOLATED = "#0f9670", "#d6336c"
_MOST_SHOWN = 1000
_MOST_LABELLED = 12
_COLUMNS = {
    "From": "One residue of the restraint.",
    "To": "The other.",
    "Distance": "Between their CA atoms in this model.",
    "Limit": "The greatest distance that your experiment allows.",
    "State": "Whether this model keeps within the limit.",
}


class RestraintsPane(ExperimentPane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "restraints", "restraints", "proteins", "protein_chains", "binding")
        self._chosen: int | None = None
        self._order: Ints = np.zeros(0, int)
        """The restraints of the rows."""
        self._pairs: Ints = np.zeros((0, 2), int)
        self._distances: Floats = np.zeros(0)
        self.remark = label(role="warning", wrap=True)
        self.listing = Listing(_COLUMNS, self._choose)
        self.listing.setToolTip("Distances are from CA to CA. Click a restraint to see it in 3D.")
        self.arrange(row(self.heading, self.remove), self.remark, self.listing, focus=self.listing)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & (Change.POOL | Change.SCORES):
            self._chosen = None
        restraints, model = assessment.shared["restraints"], assessment.entries[self.selection.models[0]].model
        distances, chosen = restraints.measure(assessment.target.spread(model, model.ca))
        self._distances, self._pairs, limits = distances, restraints.pairs[chosen], restraints.limits
        excess, name = distances - limits, assessment.numbering.label
        self._order = np.argsort(-excess, kind="stable")[:_MOST_SHOWN]

        def cells(at: int) -> tuple[str, ...]:
            first, second = map(name, self._pairs[at])
            if restraints.binding[at]:
                second = "its partner" if np.isnan(excess[at]) else f"its partner, at {second}"
            if np.isnan(excess[at]):
                return first, second, "", f"{limits[at]:g} Å", "Residue missing"
            state = "Met" if excess[at] <= 0 else f"Violated by {max(excess[at], 0.1):.1f} Å"
            return first, second, f"{distances[at]:.1f} Å", f"{limits[at]:g} Å", state

        rows = self._order.tolist()
        self.listing.fill(map(cells, rows), rows.index(self._chosen) if self._chosen in rows else None)
        for place, at in enumerate(rows):
            colour = MET if excess[at] <= 0 else VIOLATED if excess[at] > 0 else current_theme().muted
            if item := self.listing.topLevelItem(place):
                item.setForeground(4, QColor(colour).lighter(100 if current_theme() is LIGHT else 135))
        met = f"Meets {np.count_nonzero(excess <= 0):,} of {format_count(len(restraints), 'restraint')}"
        self.heading.setText(f"{met}. In 3D, green is met and dashed red violated.")
        self.remark.setText(" ".join(assessment.notes_of("restraints")))
        self.remark.setVisible(bool(self.remark.text()))
        self._draw(assessment)

    def _choose(self, place: int) -> None:
        self._chosen = int(self._order[place])
        assert self.selection.assessment is not None
        self._draw(self.selection.assessment)
        self.selection.pick_residues(self._pairs[self._chosen], zoom=True)

    def _draw(self, assessment: Assessment) -> None:
        """The chosen restraint has its length written on it, and so have the worst if there are few."""
        model, limits = assessment.entries[self.selection.models[0]].model, assessment.shared["restraints"].limits
        ca = assessment.target.spread(model, model.ca)
        drawn = sorted(self._order[~np.isnan(self._distances[self._order])].tolist(), key=lambda at: at != self._chosen)

        def line(at: int) -> Line:
            violated = bool(self._distances[at] > limits[at])
            is_labelled = at == self._chosen or (self._chosen is None and len(drawn) <= _MOST_LABELLED)
            start, end = ca[self._pairs[at]]
            return Line(
                start, end, VIOLATED if violated else MET, f"{self._distances[at]:.1f} Å" * is_labelled, violated
            )

        self.show_in_3d(Overlay(model, tuple(map(line, drawn))))
