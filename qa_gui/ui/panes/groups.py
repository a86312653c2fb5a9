"""The overview of a folder of different sequences, such as designs or mutants."""

import numpy as np

from qa_gui.pipeline import Assessment, Screen
from qa_gui.ui.pane import STILL_SCORING, Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import Listing, label
from qa_gui.ui.workbench import Workbench

_HINT = "These files hold different sequences, so each is ranked apart. Choose one to see it in the other panes."


class GroupsPane(Pane):
    watches = Change.JOBS

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._groups: Screen = Screen()
        self._order: list[int] = []
        titles = "Sequence", "Score", "Models", "Residues", "Best model"
        self.listing = Listing(titles, lambda place: workbench.show_group(self._groups[self._order[place]]))
        self.arrange(label(_HINT, "muted", wrap=True), self.listing, focus=self.listing)

    def notice(self, assessment: Assessment) -> str | None:
        return None if assessment in self.workbench.pool.groups else STILL_SCORING

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if self.workbench.pool.groups is self._groups:
            return
        self._groups = self.workbench.pool.groups
        overview, score = self._groups.summaries, assessment.column(assessment.ranked_by or "rank")
        self._order = np.argsort([group.score * (1 if score.better == "lower" else -1) for group in overview]).tolist()
        rows = []
        for place, group in ((place, overview[place]) for place in self._order):
            name = f"{place + 1}  {group.label}"
            rows.append((name, f"{group.score:.3f}", f"{group.models:,}", f"{group.residues:,}", group.best))
        self.listing.headerItem().setText(1, score.title)
        self.listing.fill(rows, self._order.index(self._groups.index(assessment)))
