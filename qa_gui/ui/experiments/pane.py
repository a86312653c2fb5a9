"""What the panes of the experiments have in common."""

from functools import partial

from qa_gui.pipeline import Assessment
from qa_gui.ui.pane import Pane
from qa_gui.ui.widgets import ElidedLabel, button
from qa_gui.ui.workbench import Workbench


class ExperimentPane(Pane):
    needs_final_scores = True

    def __init__(self, workbench: Workbench, shared: str, *options: str) -> None:
        """shared: the name under which the assessment has the experiment. options: those that give it."""
        super().__init__(workbench)
        self._shared = shared
        self.heading = ElidedLabel()
        remove = partial(workbench.change_settings, "Remove evidence", **dict.fromkeys(options))
        self.remove = button("Remove", remove, "Rank the pool without this experiment", flat=True)

    def notice(self, assessment: Assessment) -> str | None:
        return super().notice(assessment) or (None if self._shared in assessment.shared else "None has been given.")
