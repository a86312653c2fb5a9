"""The current model's sampled ranks (the sampling paper's figure 3)."""

import numpy as np
import pyqtgraph as pg

from qa_gui.arrays import Ints
from qa_gui.pipeline import Assessment
from qa_gui.ui.pane import STILL_SCORING, Pane
from qa_gui.ui.plots import Caption, Figure, line_pen, round_step
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme, translucent
from qa_gui.ui.widgets import ElidedLabel, label, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_MOST_BARS = 250
_FEWEST_RANKS = 10
_NEGLIGIBLE = 0.03
_WHY_THEY_DIFFER = {
    "quality": "A second opinion, blind to pLDDT and consensus. Where it differs, go by the table.",
    "interface": "A second opinion, made for single chains and blind to ipTM. Where it differs, go by the table.",
}
"""By the column that ranks the table."""


def sampling_notice(assessment: Assessment) -> str | None:
    if not assessment.finished:
        return STILL_SCORING
    if len(assessment) == 1:
        return "A lone model is first under any weighting. Add more models to compare ranks."
    return "Ranks were not sampled for this pool." if assessment.sampling is None else None


class RanksPane(Pane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.figure = Figure(workbench, "sampled ranks")
        self.plot = self.figure.add_plot("Rank", "Share of weightings")
        self.plot.getAxis("bottom").integer_ticks = True
        self.plot.getAxis("left").highest_tick = 1
        self.bars, self._peak = (pg.BarGraphItem(x=[0], height=[0], width=1, pen=pg.mkPen(None)) for _ in range(2))
        self._guides, self.r_top, self.f_top = pg.PlotCurveItem(), Caption(), Caption()
        for item in (self.bars, self._peak, self._guides, self.r_top, self.f_top):
            self.plot.addItem(item, ignoreBounds=True)
        self.summary, self.remark = ElidedLabel(), label(role="muted", wrap=True)
        self.arrange(row(self.summary, self.figure.save_button()), self.figure, self.remark)

    def notice(self, assessment: Assessment) -> str | None:
        return sampling_notice(assessment) or super().notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        index = self.selection.models[0]
        self.compute(lambda _: assessment.sampled_ranks(index), lambda ranks: self._draw(assessment, index, ranks))

    def _draw(self, assessment: Assessment, index: int, ranks: Ints) -> None:
        theme = current_theme()
        r_top, f_top, low, high = (assessment.values[name][index] for name in ("r_top", "f_top", "rank_q1", "rank_q3"))
        margin = max(1, (_FEWEST_RANKS - np.ptp(ranks)) // 2, np.ptp(ranks) // 20)
        first = max(1, ranks.min() - margin)
        last = min(len(assessment), max(ranks.max() + margin, first + _FEWEST_RANKS - 1))
        width = max(1, int(round_step((last - first + 1) / _MOST_BARS)))
        shares = np.bincount((ranks - first) // width) / len(ranks)
        centres = first + width * np.arange(len(shares)) + (width - 1) / 2
        peak = int(r_top - first) // width
        thickness = width * (0.82 if last - first < 60 else 1)
        for item, bars, opacity in ((self.bars, slice(None), 0.45), (self._peak, slice(peak, peak + 1), 1)):
            item.setOpts(
                x=centres[bars], height=shares[bars], width=thickness, brush=translucent(theme.accent, opacity)
            )
        top, left, right = shares.max() * 1.22, first - 0.5, last + 0.5
        dashes = line_pen(theme.muted, dashed=True)
        x, y = np.transpose([(left, f_top), (right, f_top), (r_top, f_top), (r_top, top)])
        self._guides.setData(x, y, connect="pairs", pen=dashes)
        on_the_left = r_top < (first + last) / 2
        self.r_top.put(f"most often {r_top:,.0f} (r_top)", r_top, top, (int(not on_the_left), 0))
        self.f_top.put(f"{f_top:.0%} (f_top)", right if on_the_left else left, f_top, (int(on_the_left), 0))
        self.plot.vb.set_extent((first - 0.6, last + 0.6), (0, top))
        middle = f"rank {low:,.0f}" if low == high else f"ranks {low:,.0f} to {high:,.0f}"
        self.summary.setText(f"Classic scores: {middle} of {len(assessment):,}")
        missing = len(assessment.target) - len(assessment.entries[index].model)
        remarks = [_WHY_THEY_DIFFER.get(assessment.ranked_by, "")]
        if missing > _NEGLIGIBLE * len(assessment.target):
            remarks.append(f"It counts {format_count(missing, 'missing residue')} against this model.")
        self.remark.setText(" ".join(remarks).strip())
        self.remark.setVisible(any(remarks))
        assert assessment.sampling is not None
        scores = ", ".join(assessment.column(name).title for name in assessment.sampling.names)
        how = (
            f"The pool is ranked {len(ranks):,} times, each time with random weights on {scores}. A good model has a "
            "tall, narrow peak near rank 1. r_top is its most frequent rank, and f_top how often it gets it."
        )
        self.summary.setToolTip(tooltip(how))
        self.figure.setToolTip(tooltip(how))
