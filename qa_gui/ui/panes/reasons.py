"""Why this score: the evidence that raised or lowered the quality of a model, or of one of its residues."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from qa_gui.export import scale_colours
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated
from qa_gui.progress import Progress
from qa_gui.ui.colouring import residue_name
from qa_gui.ui.pane import STILL_SCORING, Pane
from qa_gui.ui.panes.residue_marks import position_at
from qa_gui.ui.plots import Figure, small_font
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import ElidedLabel, label, row, tooltip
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
    watches = Change.MODELS | Change.RESIDUES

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
        self.arrange(row(self.heading, self.figure.save_button()), self.figure, self.sentence)

    def notice(self, assessment: Assessment) -> str | None:
        if not assessment.finished:
            return STILL_SCORING
        if is_outdated(assessment):
            return OUTDATED
        return super().notice(assessment) if "quality" in assessment.values else "Quality was not computed."

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.THEME:
            self.sentence.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        index, picked = self.selection.models[0], self.selection.residues
        position = (
            int(picked[0]) if len(picked) == 1 and picked[0] in assessment.entries[index].model.position else None
        )

        def work(progress: Progress) -> "Explanation":
            from qa_gui.pipeline import explain_model

            return explain_model(assessment, index, position)

        self.heading.setText("Weighing the evidence…")
        self.compute(
            work, partial(self._draw, "Quality" if position is None else f"{residue_name(assessment, position)} has")
        )

    def _draw(self, subject: str, explanation: "Explanation") -> None:
        self.explanation = explanation
        self.heading.setText(f"{subject} {explanation.value:.2f}, from a start of {explanation.baseline:.2f}")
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
