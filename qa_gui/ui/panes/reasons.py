"""Why this score: the evidence that raised or lowered an estimate of a model, or of one of its residues."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from qa_gui.export import scale_colours
from qa_gui.matching import region_interface
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated
from qa_gui.progress import Progress
from qa_gui.ui.colouring import residue_name
from qa_gui.ui.pane import STILL_SCORING, Pane
from qa_gui.ui.panes.residue_marks import position_at
from qa_gui.ui.plots import Figure, small_font
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import Choice, ElidedLabel, label, row, tooltip
from qa_gui.ui.workbench import Workbench

if TYPE_CHECKING:
    from qa_gui.scores.quality import Explanation

_LOWERS, _RAISES = scale_colours(np.array([0.15, 0.9])).tolist()
_LEAST_REACH = 0.05
_HINT = (
    "The start is the estimate before any of this evidence is weighed. Point at a bar to read its reason. "
    "Pick one residue to see why it has its own score."
)


class ReasonsPane(Pane):
    watches = Change.MODELS | Change.RESIDUES | Change.PART

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.explanation: Explanation | None = None
        self.figure = Figure(workbench, "reasons")
        self.figure.setToolTip(tooltip(_HINT))
        self.plot = self.figure.add_plot()
        self.plot.invertY()
        self.plot.hideAxis("bottom")
        self.plot.getAxis("left").hide_line()
        self.plot.vb.hovered.connect(lambda _, y: self._show_sentence(y))
        self.figure.pointer_left.connect(lambda: self._show_sentence(0))
        self.heading, self.sentence = ElidedLabel(), label(role="muted", wrap=True)
        self._wanted, self._follows_residue = "", False
        self.subject = Choice("The score to explain", self._choose)
        self.arrange(row(self.subject, self.heading, self.figure.save_button()), self.figure, self.sentence)

    def notice(self, assessment: Assessment) -> str | None:
        if not assessment.finished:
            return STILL_SCORING
        if is_outdated(assessment):
            return OUTDATED
        return super().notice(assessment) or (None if self._subjects(assessment) else "Quality was not computed.")

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.THEME:
            self.sentence.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        index, picked = self.selection.models[0], self.selection.residues
        subjects, part = self._subjects(assessment), self.selection.part or assessment.settings.region or ""
        is_residue = len(picked) == 1 and picked[0] in assessment.entries[index].model.position
        if changes & Change.RESIDUES:
            self._follows_residue = is_residue and "quality" in subjects
        wanted = "quality" if self._follows_residue else self._wanted
        subject = wanted if wanted in subjects else subjects[0]
        self.subject.offer([(name, assessment.column(name).title) for name in subjects], subject)
        self.subject.setVisible(len(subjects) > 1)

        def work(progress: Progress) -> tuple[str, "Explanation"]:
            from qa_gui.pipeline import best_link, explain_interface, explain_model, explain_pose

            if subject == "pose":
                return "", explain_pose(assessment, index)
            if subject == "interface" and (sides := region_interface(part, assessment.numbering)):
                return part, explain_interface(assessment, index, best_link(assessment, index, sides))
            if subject == "interface":
                return "Weakest" * (len(assessment.target.sequences) > 2), explain_interface(assessment, index)
            if is_residue:
                return f"{residue_name(assessment, picked[0])} has", explain_model(assessment, index, int(picked[0]))
            return "Quality" * (len(subjects) == 1), explain_model(assessment, index)

        self.heading.setText("Weighing the evidence…")
        self.compute(work, lambda outcome: self._draw(*outcome))

    def _subjects(self, assessment: Assessment) -> list[str]:
        """The columns that can be explained for the current model, with any that sets the ranks first."""
        values, index = assessment.values, self.selection.models[0]
        known = [
            name for name in ("interface", "quality", "pose") if name in values and np.isfinite(values[name][index])
        ]
        return sorted(known, key=lambda name: name != assessment.ranked_by)

    def _choose(self, subject: str) -> None:
        self._wanted, self._follows_residue = subject, False
        self._request_refresh(Change.MODELS)

    def _draw(self, subject: str, explanation: "Explanation") -> None:
        self.explanation = explanation
        start = f", from a start of {explanation.baseline:.2f}" * bool(explanation.baseline)
        self.heading.setText(f"{subject} {explanation.value:.2f}{start}".strip())
        effects = np.array([reason.effect for reason in explanation.reasons])
        places, reach = np.arange(len(effects)), max(np.abs(effects).max(), _LEAST_REACH)
        brushes = [pg.mkBrush(*(_RAISES if effect > 0 else _LOWERS)) for effect in effects]
        self.plot.clear()
        self.plot.addItem(pg.InfiniteLine(0, pen=current_theme().line))
        self.plot.addItem(pg.BarGraphItem(x0=0, x1=effects, y=places, height=0.62, brushes=brushes, pen=pg.mkPen(None)))
        for place, effect in enumerate(effects.tolist()):
            self.plot.add_text(f"{round(effect, 2) + 0:+.2f}", 0, place, (int(effect > 0), 0.5))
        labels = [reason.label for reason in explanation.reasons]
        self.plot.getAxis("left").setTicks([list(enumerate(labels))])
        self.plot.getAxis("left").setWidth(max(map(QFontMetrics(small_font()).horizontalAdvance, labels)) + 14)
        self.plot.vb.set_extent((-reach, reach), (-0.6, len(effects) - 0.4))
        self._show_sentence(0)

    def _show_sentence(self, place: float) -> None:
        if self.explanation is not None:
            reasons = self.explanation.reasons
            self.sentence.setText(reasons[position_at(place, len(reasons))].sentence)
